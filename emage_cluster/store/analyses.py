"""Stored analyses. The tree is kept; the matrix is cheap to recompute and large to keep."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Literal, NamedTuple

import numpy as np

from emage_cluster.clustering.tree import Tree
from emage_cluster.core.arrays import Mask
from emage_cluster.core.errors import NotFoundError
from emage_cluster.core.options import AnalysisOptions
from emage_cluster.core.release import RELEASE
from emage_cluster.spatial.bricks import Packed, unpack
from emage_cluster.store.blobs import from_blobs, to_blobs
from emage_cluster.store.database import Database, schemas
from emage_cluster.store.spaces import StoredSpace, get_space, own_key


class LeftOut(NamedTuple):
    """An assay that is not in the tree, and why."""

    id: str
    gene: str
    reason: str


class Outcome(NamedTuple):
    """What an analysis found. Leaf i of the tree is the assay with ID `members[i]`."""

    members: list[str]
    left_out: list[LeftOut]
    tree: Tree


@dataclass(frozen=True, eq=False)
class Analysis:
    """How and when a space was clustered.

    The status is `behind` once assays have been added to the space, and `stale` once any has
    been replaced or removed. `revision` is the space's revision at the time, and `fingerprint`
    a hash of the options and region. `is_the_sites` marks one of the site's trees in a
    workspace that has assays or trees of its own in that space.
    """

    id: int
    space: str
    options: AnalysisOptions
    region: Packed | None
    release: str
    created: str
    revision: str
    fingerprint: str
    status: Literal["current", "behind", "stale"]
    member_count: int
    left_out_count: int
    is_the_sites: bool

    @property
    def run(self) -> str:
        """Equal only for equal options on equal data, and so for equal results."""
        return self.revision + self.fingerprint[:16]

    @property
    def title(self) -> str:
        """The options in a few words."""
        return f"{self.options.method} · {self.scope}"

    @property
    def scope(self) -> str:
        """What was clustered, in a few words."""
        region = f" · a region of {self.region.size:,} voxels" if self.region else ""
        owner = " · the site's" if self.is_the_sites else ""
        return self.options.scope + region + owner


def save_analysis(
    db: Database,
    space: StoredSpace,
    options: AnalysisOptions,
    region: Packed | None,
    outcome: Outcome,
) -> Analysis:
    """Store an analysis. One with the same options is replaced, and keeps its number."""
    options_json = json.dumps(options.changed(), sort_keys=True)
    bricks, words = to_blobs(region) if region else (None, None)
    identity = options_json.encode() + (bricks or b"") + (words or b"")
    fingerprint = hashlib.sha256(identity).hexdigest()
    space_key = own_key(db, space)
    earlier = db.execute(
        "select key from analyses where space = ? and fingerprint = ?", [space_key, fingerprint]
    ).fetchone()
    row = {
        "key": earlier and earlier[0],
        "space": space_key,
        "fingerprint": fingerprint,
        "options": options_json,
        "release": RELEASE,
        "created": datetime.now(UTC).isoformat(timespec="seconds"),
        "revision": space.revision,
        "lineage": space.lineage,
        "member_count": len(outcome.members),
        "left_out_count": len(outcome.left_out),
        "region_bricks": bricks,
        "region_words": words,
        "members": json.dumps(outcome.members),
        "left_out": json.dumps(outcome.left_out),
        "children": outcome.tree.children.astype("<i4").tobytes(),
        "heights": outcome.tree.heights.astype("<f8").tobytes(),
    }
    key = db.table("analyses").insert(row, replace=True).last_rowid
    assert key is not None
    return get_analysis(db, key)


def find_analyses(db: Database, space: str | None = None) -> list[Analysis]:
    """The analyses of one space or of all: a workspace's first, then by age."""
    return _select(db, "? in (name, '')", space or "")


def leading(analyses: Iterable[Analysis]) -> Analysis | None:
    """The analysis to open first: a whole space's by the recommended method, if there is one."""
    usable = (analysis for analysis in analyses if analysis.status != "stale")
    best = AnalysisOptions.from_preset("recommended")
    return min(usable, key=lambda each: bool(each.options != best or each.region), default=None)


def get_analysis(db: Database, analysis_id: int) -> Analysis:
    """The analysis with this number."""
    for analysis in _select(db, "analyses.key = ?", str(analysis_id)):  # as text: any size binds
        return analysis
    raise NotFoundError(f"there is no analysis number {analysis_id}")


def get_outcome(db: Database, analysis: Analysis) -> Outcome:
    """An analysis's members and tree."""
    row = next(
        row
        for schema in reversed(schemas(db))
        for row in db.query(f"select * from {schema}.analyses where key = ?", [analysis.id])
    )
    children = np.frombuffer(row["children"], "<i4").astype(np.int64).reshape(-1, 2)
    tree = Tree.from_merges(children, np.frombuffer(row["heights"], "<f8").copy())
    left_out = [LeftOut(*entry) for entry in json.loads(row["left_out"])]
    return Outcome(json.loads(row["members"]), left_out, tree)


def get_region(db: Database, analysis: Analysis) -> Mask | None:
    """The mask that an analysis compared its patterns in, if it had one."""
    if analysis.region is None:
        return None
    return unpack(analysis.region, get_space(db, analysis.space).frame.shape)


def delete_analysis(db: Database, analysis: Analysis) -> None:
    """Delete an analysis. Its number is not used again."""
    db.table("analyses").delete(analysis.id)


def _select(db: Database, condition: str, value: object) -> list[Analysis]:
    found = []
    for schema in reversed(schemas(db)):
        for row in db.query(
            f"""select analyses.key as id, name as space, options, region_bricks, region_words,
                release, created, analyses.revision, analyses.lineage, fingerprint, member_count,
                left_out_count
            from {schema}.analyses join {schema}.spaces on space = spaces.key
            where {condition} order by analyses.key""",
            [value],
        ):
            space, lineage = get_space(db, row["space"]), row.pop("lineage")
            # What a workspace does to its own assays cannot make one of the site's trees wrong.
            holds = lineage == space.lineage or (
                schema == "site" and space.lineage.startswith(lineage)
            )
            # One more assay can change a gene's consensus.
            holds = holds and not json.loads(row["options"]).get("per_gene")
            current = row["revision"] == space.revision
            row["status"] = "current" if current else "behind" if holds else "stale"
            row["is_the_sites"] = schema == "site" and "main" in space.keys
            found.append(_from_row(row))
    return found


def _from_row(row: dict[str, Any]) -> Analysis:
    bricks, words = row.pop("region_bricks"), row.pop("region_words")
    options = AnalysisOptions(**json.loads(row.pop("options")))
    return Analysis(**row, options=options, region=from_blobs(bricks, words) if bricks else None)
