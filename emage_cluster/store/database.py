"""Opening the file, and its transactions."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path

from sqlite_utils import Database

from emage_cluster.core.errors import NotFoundError, UserError
from emage_cluster.store.schema import APPLICATION_ID, MIGRATIONS

__all__ = ["Database", "open_database", "reading", "schemas", "writing"]

_BUSY_SECONDS = 60
_WRITE_FAILURES = {f"SQLITE_IOERR_{kind}" for kind in ("WRITE", "SHMOPEN", "SHMSIZE", "TRUNCATE")}


@contextmanager
def open_database(
    path: str | os.PathLike[str],
    *,
    create: bool = True,
    read_only: bool = False,
    site: Path | None = None,
) -> Iterator[Database]:
    """Open a database for one thread, bringing an older format up to date.

    A file from a newer release, or from another program, is refused before anything is written.
    The contents of the database `site` are read in place beside this one's, and never changed.
    """
    path = Path(path)
    if create and not read_only:
        path.parent.mkdir(parents=True, exist_ok=True)
    elif not path.exists():
        problem = "there is no database here yet; `import` or `compendium add` makes one"
        raise NotFoundError(problem, where=path)
    try:
        address = _address(path, "ro" if read_only else "rwc")
        with closing(sqlite3.connect(address, _BUSY_SECONDS, uri=True)) as connection:
            db = Database(connection, execute_plugins=False)
            db.execute("pragma foreign_keys = on")
            if _format_version(db, path) < len(MIGRATIONS):
                _migrate(db, path)
            if site:
                db.execute("attach ? as site", [_address(site, "ro")])
            yield db
    except sqlite3.DatabaseError as error:
        # Its subclasses other than this one are faults in the program, not in the file or disk.
        if type(error) not in (sqlite3.DatabaseError, sqlite3.OperationalError):
            raise
        is_write = getattr(error, "sqlite_errorname", "") in _WRITE_FAILURES
        hint = "; the disk or your quota may be full" if is_write else ""
        raise UserError(f"{error}{hint}", where=path) from error


def schemas(db: Database) -> list[str]:
    """Where to read: `site`, if there is one, then `main`. A table's bare name means `main`."""
    attached = db.execute("select 1 from pragma_database_list where name = 'site'").fetchone()
    return ["site", "main"] if attached else ["main"]


def reading(db: Database) -> AbstractContextManager[Database]:
    """See one state of the database throughout, whatever others commit meanwhile."""
    return db.atomic()


@contextmanager
def writing(db: Database) -> Iterator[None]:
    """Store all or nothing."""
    with db.atomic():
        # Queue for the write lock now: SQLite will not wait for it once we have read.
        db.execute("delete from spaces where false")
        yield


def _address(path: Path, mode: str) -> str:
    return f"{path.absolute().as_uri()}?mode={mode}"


def _format_version(db: Database, path: Path) -> int:
    application, version, tables = db.execute(
        "select application_id, user_version, (select count(*) from sqlite_master) "
        "from pragma_application_id, pragma_user_version"
    ).fetchone()
    if application != APPLICATION_ID and (tables or application or version):
        raise UserError("this SQLite file is not an emage-cluster database", where=path)
    if version > len(MIGRATIONS):
        raise UserError(
            f"found format version {version}, from a newer release; this one reads up to "
            f"{len(MIGRATIONS)}. Upgrade emage-cluster to open it",
            where=path,
        )
    return int(version)


def _migrate(db: Database, path: Path) -> None:
    db.execute("pragma page_size = 16384")  # takes effect in a new file; bricks load faster
    db.enable_wal()
    db.execute("begin immediate")
    # Asked again, because another process may have migrated while we waited.
    for migration in MIGRATIONS[_format_version(db, path) :]:
        migration(db)
    db.execute(f"pragma application_id = {APPLICATION_ID}")
    db.execute(f"pragma user_version = {len(MIGRATIONS)}")
    db.commit()
