"""Stored assays, with their levels and raw images."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from emage_cluster.core.errors import NotFoundError
from emage_cluster.core.levels import Level
from emage_cluster.core.memory import check_memory
from emage_cluster.core.threads import blocks
from emage_cluster.formats.raw_image import RawImage
from emage_cluster.spatial.annotation import PackedLevels
from emage_cluster.spatial.bricks import BRICK_BYTES, BRICK_WORDS
from emage_cluster.store.blobs import from_blobs, to_blobs
from emage_cluster.store.database import Database, schemas
from emage_cluster.store.spaces import StoredSpace, own_key

if TYPE_CHECKING:
    from emage_cluster.spatial.domains import Domains

_ROWS_AT_ONCE = 32  # SQLite keeps a statement of each length, with its last values


class NewAssay(NamedTuple):
    """An assay on its way in."""

    id: str
    gene: str
    columns: Mapping[str, str]
    levels: PackedLevels
    image: RawImage | None


class Assay(NamedTuple):
    """A stored assay."""

    space: str
    id: str
    gene: str
    columns: Mapping[str, str]
    has_image: bool


def put_assays(db: Database, space: StoredSpace, assays: Sequence[NewAssay]) -> None:
    """Store assays of distinct IDs. One whose ID is stored replaces that, and keeps its place."""
    ids = json.dumps([assay.id for assay in assays])
    listed = "id in (select value from json_each(?))"
    for table in "domains", "images":
        db.execute(
            f"delete from {table} where assay in (select key from assays where {listed})", [ids]
        )
    key = own_key(db, space)
    _insert(
        db,
        "assays (space, id, gene, columns)",
        [(key, assay.id, assay.gene, json.dumps(assay.columns)) for assay in assays],
        "on conflict (id) do update set gene = excluded.gene, columns = excluded.columns",
    )
    keys = dict(db.execute(f"select id, key from assays where {listed}", [ids]))
    levels = [
        (keys[assay.id], level.value, *to_blobs(packed))
        for assay in assays
        for level, packed in assay.levels.items()
    ]
    _insert(db, "domains", levels)
    _insert(
        db, "images", [(keys[a.id], a.image.media_type, a.image.data) for a in assays if a.image]
    )


def _insert(db: Database, table: str, rows: Sequence[Sequence[object]], ending: str = "") -> None:
    """Many rows a statement, as each takes the interpreter's lock from the threads that decode."""
    for block in blocks(len(rows), _ROWS_AT_ONCE):
        marks = ", ".join(f"({', '.join('?' * len(row))})" for row in rows[block])
        cells = [cell for row in rows[block] for cell in row]
        db.execute(f"insert into {table} values {marks} {ending}", cells)


def delete_assay(db: Database, assay: Assay) -> None:
    """Delete an assay with its levels and image."""
    db.execute("delete from main.assays where id = ?", [assay.id])


def spaces_by_id(db: Database, schema: str | None = None) -> dict[str, str]:
    """The name of the space that holds each ID, in every schema or in one."""
    return {
        assay_id: name
        for part in ([schema] if schema else schemas(db))
        for assay_id, name in db.execute(
            f"select id, name from {part}.assays join {part}.spaces on space = spaces.key"
        )
    }


def count_assays(db: Database, space: StoredSpace) -> tuple[int, int]:
    """How many assays a space has, and of how many genes."""
    genes = " union all ".join(
        f"select gene from {schema}.assays where {members}" for schema, members in parts(space)
    )
    assays, distinct = db.execute(
        f"select count(*), count(distinct gene) from ({genes})"
    ).fetchone()
    return assays, distinct


def space_levels(db: Database, space: StoredSpace) -> set[Level]:
    """The levels that any of a space's assays has."""
    return {
        Level(level)
        for schema, members in parts(space)
        for (level,) in db.execute(
            f"select distinct level from {schema}.assays cross join {schema}.domains "
            f"on assay = key where {members}"
        )
    }


def space_assays(db: Database, space: StoredSpace) -> list[Assay]:
    """A space's assays, in the order of import."""
    return [assay for schema, members in parts(space) for assay in _select(db, schema, members)]


def get_assay(db: Database, assay_id: str) -> Assay:
    """The assay with exactly this ID."""
    for schema in reversed(schemas(db)):
        for assay in _select(db, schema, "id = ?", assay_id):
            return assay
    raise NotFoundError(f"there is no assay with the ID {assay_id!r}")


def assay_levels(db: Database, assay: Assay) -> PackedLevels:
    """One assay's annotation."""
    schema, key = _locate(db, assay)
    rows = db.execute(f"select level, bricks, words from {schema}.domains where assay = ?", [key])
    return {Level(level): from_blobs(bricks, words) for level, bricks, words in rows}


def assay_image(db: Database, assay: Assay) -> RawImage:
    """One assay's raw image."""
    schema, key = _locate(db, assay)
    for row in db.execute(f"select data, media_type from {schema}.images where assay = ?", [key]):
        return RawImage(*row)
    raise NotFoundError(f"assay {assay.id} has no raw image")


def space_domains(db: Database, space: StoredSpace, levels: Sequence[Level]) -> "Domains":
    """Each assay's union of some levels, in the order of import. Call within a transaction."""
    from emage_cluster.spatial.domains import Domains  # brings Numba, which an import never needs

    chosen = f"assay = key and level in ({', '.join(str(level.value) for level in levels)})"
    lengths = [
        length
        for schema, members in parts(space)
        for (length,) in db.execute(
            f"select (select total(length(bricks)) from {schema}.domains where {chosen}) "
            f"from {schema}.assays where {members} order by key"
        )
    ]
    entries = np.array(lengths, np.int64) // 4
    check_memory(int(entries.sum()) * BRICK_BYTES, f"loading space {space.name}")
    bricks = np.empty(entries.sum(), np.int32)
    words = np.empty((len(bricks), BRICK_WORDS), np.uint64)
    filled = 0
    for schema, members in parts(space):
        for row in db.execute(
            f"select bricks, words from {schema}.assays cross join {schema}.domains on {chosen} "
            f"where {members} order by key"
        ):
            part = from_blobs(*row)
            span = slice(filled, filled + len(part.bricks))
            bricks[span], words[span] = part
            filled = span.stop
    return Domains.from_parts(space.frame.shape, entries, bricks, words)


def parts(space: StoredSpace) -> Iterator[tuple[str, str]]:
    """Each schema that has assays of a space, and the condition that picks them there."""
    for schema, key in space.keys.items():
        members = f"space = {key}"
        if schema == "site" and "main" in space.keys:  # the site may since have taken an ID
            members += (
                f" and id not in (select id from main.assays where space = {space.keys['main']})"
            )
        yield schema, members


def _locate(db: Database, assay: Assay) -> tuple[str, int]:
    for schema in reversed(schemas(db)):
        for (key,) in db.execute(
            f"select assays.key from {schema}.assays join {schema}.spaces on space = spaces.key "
            "where id = ? and name = ?",
            [assay.id, assay.space],
        ):
            return schema, key
    raise NotFoundError(f"there is no assay with the ID {assay.id!r}")


def _select(db: Database, schema: str, condition: str, *values: object) -> list[Assay]:
    rows = db.execute(
        "select name, id, gene, columns, "
        f"exists (select 1 from {schema}.images where assay = assays.key) "
        f"from {schema}.assays join {schema}.spaces on space = spaces.key "
        f"where {condition} order by assays.key",
        values,
    )
    return [
        Assay(space, assay_id, gene, json.loads(columns), bool(has_image))
        for space, assay_id, gene, columns, has_image in rows
    ]
