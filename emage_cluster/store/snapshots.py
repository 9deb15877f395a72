"""A workspace as one database that needs no other: its own rows, the site's that they use, and
its files.

The files lie in two tables that only such a database has. `saved_entries` holds each entry's
record as JSON, and `saved_files` the pieces of its files, in order.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path

from emage_cluster.formats.output import Chunks
from emage_cluster.store.assays import parts
from emage_cluster.store.database import Database, open_database, writing
from emage_cluster.store.datasets import copy_site_compendium
from emage_cluster.store.spaces import get_space, space_names

SavedEntry = tuple[int, bytes, Iterable[tuple[str, Chunks]]]
"""An entry's number, its record, and its files by name."""


def _copy_site_assays(db: Database) -> None:
    """Fill in each space that the workspace has added to or clustered."""
    # Keys give the order of import, so the site's assays move below all of the workspace's.
    (shift,) = db.execute("select coalesce(max(key), 0) + 1 from site.assays").fetchone()
    for name in space_names(db, "main"):
        space = get_space(db, name)
        if "site" not in space.keys:
            continue
        own = space.keys["main"]
        db.execute(
            "insert or ignore into main.assays select key - ?, ?, id, gene, columns "
            f"from site.assays where {dict(parts(space))['site']}",
            [shift, own],
        )
        for table, columns in ("domains", "level, bricks, words"), ("images", "media_type, data"):
            db.execute(
                f"insert into main.{table} select assay - :shift, {columns} from site.{table} "
                "where assay in "
                "(select key + :shift from main.assays where space = :own and key < 0)",
                {"shift": shift, "own": own},
            )
        db.table("spaces").update(own, {"revision": space.revision, "lineage": space.lineage})


def write_snapshot(db: Database, site: Path, entries: Iterable[SavedEntry], path: Path) -> None:
    """Write a workspace's database, with these entries, to a new file."""
    with open_database(path, site=site) as copy:
        db.conn.backup(copy.conn)
        copy.execute("pragma main.journal_mode = off")  # a failure discards the file anyway
        with writing(copy):
            copy.execute("drop table main.finished_jobs")
            _copy_site_assays(copy)
            copy_site_compendium(copy)
            _save_entries(copy, entries)
        copy.execute("pragma main.journal_mode = wal")


def saved_records(db: Database) -> dict[int, bytes]:
    """The records of the entries that a database was saved with, by number. Most have none."""
    if not db.table("saved_entries").exists():
        return {}
    return dict(db.execute("select number, record from saved_entries order by number"))


def saved_pieces(db: Database, number: int) -> Iterator[tuple[str, bytes]]:
    """The pieces of one entry's files, each with its file's name."""
    yield from db.execute(
        "select name, piece from saved_files where entry = ? order by rowid", [number]
    )


def _save_entries(db: Database, entries: Iterable[SavedEntry]) -> None:
    db.execute("create table main.saved_entries (number integer primary key, record blob not null)")
    db.execute("create table main.saved_files (entry integer, name text, piece blob)")
    db.execute("create index main.saved_files_by_entry on saved_files (entry)")
    for number, record, files in entries:
        db.execute("insert into main.saved_entries values (?, ?)", [number, record])
        for name, chunks in files:
            for piece in chunks:
                db.execute("insert into main.saved_files values (?, ?, ?)", [number, name, piece])
