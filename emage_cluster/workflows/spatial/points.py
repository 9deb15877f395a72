"""Importing values that were measured at points: tables, or AnnData."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from emage_cluster.core.errors import UserError
from emage_cluster.core.point_options import PointOptions
from emage_cluster.core.progress import Progress, silent
from emage_cluster.core.threads import parallel_map
from emage_cluster.formats.h5ad import is_h5ad, read_h5ad
from emage_cluster.formats.point_tables import read_point_tables
from emage_cluster.spatial.points import Bins, Points, level_codes
from emage_cluster.store.assays import NewAssay
from emage_cluster.store.database import Database, writing
from emage_cluster.workflows.spatial.framing import space_with_frame
from emage_cluster.workflows.spatial.storing import Imported, store_assays


def import_points(
    db: Database,
    values: str | os.PathLike[str],
    positions: str | os.PathLike[str] | None,
    space: str,
    options: PointOptions,
    *,
    replace: bool = False,
    progress: Progress = silent,
) -> Imported:
    """Store each gene as the assay `SPACE:GENE`, in the space of voxels that hold a point."""
    points = _read(Path(values), Path(positions) if positions else None, options)
    bins, ids = Bins(points.positions, options.voxel_size), list(_ids(space, points.genes))

    def assay(gene: int) -> NewAssay:
        name, measured = points.genes[gene], points.values(gene)
        if not (options.thresholds or options.quantiles):
            for value in measured[(measured != 0) & (measured != 1) & ~np.isnan(measured)][:1]:
                raise UserError(
                    f"found the value {value:g} for {name}; expected 0 or 1. "
                    "Pass --thresholds or --quantiles",
                    where=Path(values).name,
                )
        codes = level_codes(bins.means(measured), options)
        return NewAssay(ids[gene], name, {}, bins.packed(codes), None)

    with writing(db):
        stored = space_with_frame(db, space, bins.space, "the voxels that these points occupy")
        assays = parallel_map(assay, range(len(ids)))
        names = list(zip(ids, points.genes, strict=True))
        return store_assays(db, stored, names, assays, replace, progress)


def _read(values: Path, positions: Path | None, options: PointOptions) -> Points:
    if is_h5ad(values):
        if positions or options.coordinates:
            problem = "an .h5ad file has its positions in obsm['spatial']; give no others"
            raise UserError(problem, where=values)
        return read_h5ad(values, options.layer)
    if options.layer:
        raise UserError("applies to .h5ad files, and this is a table", where="--layer")
    return read_point_tables(values, positions, options.coordinates)


def _ids(space: str, genes: Sequence[str]) -> Iterator[str]:
    seen: Counter[str] = Counter()
    for gene in genes:
        seen[gene] += 1
        yield f"{space}:{gene}" + f" ({seen[gene]})" * (seen[gene] > 1)
