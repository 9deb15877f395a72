"""Stored spaces.

A workspace adds to one of the site's spaces through a row of its own, with the same name and
frame. The two rows are read as one space, whose tokens are the site's followed by the workspace's.
"""

import json
from dataclasses import dataclass
from typing import Any

from emage_cluster.core.errors import NotFoundError, listing
from emage_cluster.spatial.space import Space
from emage_cluster.store.blobs import from_blobs, to_blobs
from emage_cluster.store.database import Database, schemas
from emage_cluster.store.revisions import new_token

_FRAME_COLUMNS = (
    "shape",
    "origin",
    "voxel_size",
    "orientation",
    "template_bricks",
    "template_words",
)


@dataclass(frozen=True, eq=False)
class StoredSpace:
    """A space under its name.

    `revision` is a random token that changes whenever its assays do. `lineage` changes only
    when one is replaced or removed, which is what makes an earlier tree wrong. `keys` holds its
    row in each schema that has a part of it, the site's first.
    """

    keys: dict[str, int]
    name: str
    note: str
    revision: str
    lineage: str
    frame: Space


def add_space(db: Database, name: str, frame: Space, note: str) -> StoredSpace:
    """Store a space that has no assays yet."""
    bricks, words = to_blobs(frame.packed_template)
    db.table("spaces").insert(
        {
            "name": name,
            "note": note,
            "shape": json.dumps(frame.shape),
            "origin": json.dumps(frame.origin),
            "voxel_size": json.dumps(frame.voxel_size),
            "orientation": frame.orientation,
            "revision": new_token(),
            "lineage": new_token(),
            "template_bricks": bricks,
            "template_words": words,
        }
    )
    return get_space(db, name)


def space_names(db: Database, schema: str | None = None) -> list[str]:
    """The name of every space, or of those in one schema: a workspace's first, then by age."""
    names = (
        name
        for part in ([schema] if schema else reversed(schemas(db)))
        for (name,) in db.execute(f"select name from {part}.spaces order by key")
    )
    return list(dict.fromkeys(names))


def get_space(db: Database, name: str) -> StoredSpace:
    """The space of this name."""
    rows = {
        schema: row
        for schema in schemas(db)
        for row in db.query(f"select * from {schema}.spaces where name = ?", [name])
    }
    if not rows:
        known = listing(space_names(db)) or "none"
        raise NotFoundError(f"there is no space named {name!r}; the database has {known}")
    if len({tuple(row[column] for column in _FRAME_COLUMNS) for row in rows.values()}) > 1:
        del rows["site"]  # the site has since given this name to something else
    return _from_rows(rows)


def own_key(db: Database, space: StoredSpace) -> int:
    """The key that new rows refer to. A workspace gets its row for a site's space on first use."""
    if "main" in space.keys:
        return space.keys["main"]
    columns = ", ".join(("name", "note", *_FRAME_COLUMNS))
    db.execute(
        f"insert or ignore into main.spaces ({columns}, revision, lineage) "
        f"select {columns}, '', '' from site.spaces where name = ?",
        [space.name],
    )
    return int(db.execute("select key from main.spaces where name = ?", [space.name]).fetchone()[0])


def record_change(db: Database, space: StoredSpace, *, only_added: bool) -> None:
    """Note that a space's assays changed, so that its analyses no longer pass as current."""
    changes = {"revision": new_token()} | ({} if only_added else {"lineage": new_token()})
    db.table("spaces").update(own_key(db, space), changes)


def set_note(db: Database, space: StoredSpace, note: str) -> None:
    """Change the text that is shown with a space."""
    db.table("spaces").update(own_key(db, space), {"note": note})


def delete_space(db: Database, space: StoredSpace) -> None:
    """Delete a space with its assays and analyses. Of a site's space, only what was added goes."""
    db.execute("delete from main.spaces where name = ?", [space.name])


def _from_rows(rows: dict[str, dict[str, Any]]) -> StoredSpace:
    *_, row = rows.values()
    voxel_size = json.loads(row["voxel_size"])
    frame = Space(
        tuple(json.loads(row["shape"])),
        tuple(json.loads(row["origin"])),
        voxel_size and tuple(voxel_size),
        from_blobs(row["template_bricks"], row["template_words"]),
        row["orientation"],
    )
    return StoredSpace(
        {schema: part["key"] for schema, part in rows.items()},
        row["name"],
        row["note"],
        "".join(part["revision"] for part in rows.values()),
        "".join(part["lineage"] for part in rows.values()),
        frame,
    )
