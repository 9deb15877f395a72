"""Listing and removing what a database holds."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from emage_cluster.core.levels import Level
from emage_cluster.store import analyses, assays, spaces
from emage_cluster.store.analyses import Analysis
from emage_cluster.store.assays import Assay
from emage_cluster.store.database import Database, reading, writing
from emage_cluster.workflows.records import Record

if TYPE_CHECKING:  # it brings Numba, which listing and removing never need
    from emage_cluster.workflows.spatial.atlas import Atlas


def list_spaces(db: Database) -> list[Record]:
    """Every space, oldest first."""
    with reading(db):
        return [space_record(db, spaces.get_space(db, name)) for name in spaces.space_names(db)]


def list_assays(db: Database, space: str | None = None) -> list[Record]:
    """The assays of one space or of all, in the order of import."""
    with reading(db):
        return [
            assay_record(assay)
            for name in (spaces.space_names(db) if space is None else [space])
            for assay in assays.space_assays(db, spaces.get_space(db, name))
        ]


def list_analyses(db: Database, space: str | None = None) -> list[Record]:
    """The analyses of one space or of all, oldest first."""
    if space:
        spaces.get_space(db, space)  # a mistyped name is an error, not an empty list
    return [analysis_record(analysis) for analysis in analyses.find_analyses(db, space)]


def remove_space(db: Database, name: str) -> None:
    """Remove a space with its assays and analyses."""
    with writing(db):
        spaces.delete_space(db, spaces.get_space(db, name))


def remove_assays(db: Database, ids: Iterable[str]) -> None:
    """Remove all of these assays or none. Their spaces' analyses become stale."""
    with writing(db):
        doomed = [assays.get_assay(db, assay_id) for assay_id in dict.fromkeys(ids)]
        for assay in doomed:
            assays.delete_assay(db, assay)
        for name in {assay.space for assay in doomed}:
            spaces.record_change(db, spaces.get_space(db, name), only_added=False)


def remove_analysis(db: Database, analysis_id: int) -> None:
    """Remove an analysis."""
    with writing(db):
        analyses.delete_analysis(db, analyses.get_analysis(db, analysis_id))


def space_record(db: Database, space: spaces.StoredSpace) -> Record:
    """A space's facts. Shape, origin and voxel size are in array order."""
    assay_count, gene_count = assays.count_assays(db, space)
    return {
        "name": space.name,
        "assays": assay_count,
        "genes": gene_count,
        "shape": space.frame.shape,
        "origin": space.frame.origin,
        "voxel_size": space.frame.voxel_size,
        "orientation": space.frame.orientation,
        "note": space.note,
        "revision": space.revision,
    }


def space_details(atlas: "Atlas") -> Record:
    """A space's facts, with what it takes to draw it."""
    present = atlas.remember("levels", lambda: assays.space_levels(atlas.db, atlas.space))
    return atlas.remember("record", lambda: space_record(atlas.db, atlas.space)) | {
        "note": atlas.space.note,
        "levels": [level.key for level in Level if level in present],
        "spacing": atlas.frame.spacing,
        "default_axis": atlas.camera.default_axis,
        "has_images": any(assay.has_image for assay in atlas.assays),
    }


def assay_details(atlas: "Atlas", assay: Assay) -> Record:
    """An assay's facts, with the number of voxels at each level."""
    levels = assays.assay_levels(atlas.db, assay)
    voxels = {level.key: levels[level].size if level in levels else 0 for level in Level}
    return assay_record(assay) | {"voxels": voxels}


def assay_record(assay: Assay) -> Record:
    """An assay's facts."""
    return {
        "id": assay.id,
        "gene": assay.gene,
        "space": assay.space,
        "has_image": assay.has_image,
        "columns": assay.columns,
    }


def flattened(record: Record) -> Record:
    """A record as a table's row: an assay's other columns stand beside its own."""
    own = {title: value for title, value in record.items() if title != "columns"}
    others = record.get("columns", {})
    return own | {
        f"{title} (manifest)" if title in own else title: others[title] for title in others
    }


def analysis_record(analysis: Analysis) -> Record:
    """An analysis's facts."""
    options = analysis.options
    return {
        "id": analysis.id,
        "space": analysis.space,
        "title": analysis.title,
        "levels": [level.key for level in options.chosen_levels],
        "similarity": options.similarity,
        "linkage": options.linkage,
        "assays": analysis.member_count,
        "left_out": analysis.left_out_count,
        "status": analysis.status,
        "run": analysis.run,
        "created": analysis.created,
        "release": analysis.release,
    }
