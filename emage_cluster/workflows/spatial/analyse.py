"""Clustering a space: patterns → similarity matrix → tree."""

import os
from collections.abc import Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext
from pathlib import Path
from typing import NamedTuple, cast

import numpy as np

from emage_cluster.clustering.linkage import MatrixLinkage
from emage_cluster.clustering.similarity_rows import cluster_rows
from emage_cluster.core.arrays import Mask
from emage_cluster.core.errors import UserError, counted
from emage_cluster.core.options import AnalysisOptions
from emage_cluster.core.progress import Progress, silent
from emage_cluster.core.workers import HERE, Workers
from emage_cluster.formats.output import write_files
from emage_cluster.spatial.bricks import as_mask, pack
from emage_cluster.spatial.similarity import Patterns, millionths_by_slab
from emage_cluster.store.analyses import (
    Analysis,
    LeftOut,
    Outcome,
    get_analysis,
    get_region,
    save_analysis,
)
from emage_cluster.store.assays import Assay
from emage_cluster.store.database import Database, reading, writing
from emage_cluster.store.spaces import get_space
from emage_cluster.workflows.spatial.atlas import Atlas
from emage_cluster.workflows.spatial.downloads import cluster3_files, membership_file
from emage_cluster.workflows.spatial.streaming import open_source
from emage_cluster.workflows.spatial.subset import choose_subset, rows_to_cluster


class Analysed(NamedTuple):
    """A stored analysis, what it found, and the listed genes and IDs that the space lacks."""

    analysis: Analysis
    outcome: Outcome
    unknown: list[str]


def analyse(
    db: Database,
    space: str,
    options: AnalysisOptions | None = None,
    *,
    region: Mask | None = None,
    out: str | os.PathLike[str] | None = None,
    clusters: int | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> Analysed:
    """Cluster a space's assays and store the tree, replacing one made with the same options.

    Parameters
    ----------
    region
        Compare the patterns inside this mask only.
    out
        A folder for the similarity matrix and Cluster 3.0's CDT, GTR and ATR files.
    clusters
        Also write `clusters.tsv` there, for the tree cut into this many clusters.
    scheduler
        The address of a Dask scheduler, whose workers then do the arithmetic. The result is the
        same, to the byte.
    """
    options = options or AnalysisOptions()
    with _workers(scheduler) as workers:
        with ExitStack() as scratch:
            with reading(db):
                atlas = Atlas.open(db, space)
                if region is not None:
                    region = atlas.frame.place(as_mask(region, "region"))
                subset = choose_subset(atlas, options)
                atlas, positions = rows_to_cluster(atlas, options, subset)
                chosen = list(map(atlas.assays.__getitem__, positions))
                opening = open_source(atlas, positions, options, region, progress)
                source = scratch.enter_context(opening)
            kept, left_out = _sift(source.patterns, chosen, options, region is not None)
            _check_counts(len(kept), left_out, clusters)
            slabs = source.slabs(kept, to_send=scheduler is not None)
            if out is not None:
                Path(out).mkdir(parents=True, exist_ok=True)
            matrix = millionths_by_slab(len(kept), slabs, progress, workers)
        tree = cluster_rows(matrix, cast(MatrixLinkage, options.linkage), progress, workers)
    members = [chosen[at] for at in kept]
    outcome = Outcome([assay.id for assay in members], left_out, tree)
    with writing(db):
        if get_space(db, space).lineage != atlas.space.lineage:
            raise UserError(f"space {space} changed during the analysis; run it again")
        packed_region = None if region is None else pack(region)
        analysis = save_analysis(db, atlas.space, options, packed_region, outcome)
    if out is not None:
        files = cluster3_files(options.similarity, lambda: matrix, members, tree)
        if all(Path(out, name).exists() for name in [*files, "clusters.tsv"]):
            clusters = clusters or tree.natural_cut()  # the old one belongs to the replaced tree
        write_files({**files, **membership_file(members, tree, clusters)}, Path(out), progress)
    return Analysed(analysis, outcome, subset.unknown)


def analyse_again(db: Database, analysis_id: int, progress: Progress = silent) -> Analysed:
    """Run a stored analysis on its space as that is now."""
    analysis = get_analysis(db, analysis_id)
    region = get_region(db, analysis)
    return analyse(db, analysis.space, analysis.options, region=region, progress=progress)


def _workers(scheduler: str | None) -> AbstractContextManager[Workers]:
    if scheduler is None:
        return nullcontext(HERE)
    try:
        from emage_cluster.core.dask_workers import dask_workers
    except ImportError as error:
        raise UserError("a scheduler needs an extra: pip install 'emage-cluster[dask]'") from error
    return dask_workers(scheduler)


def _sift(
    patterns: Patterns, assays: Sequence[Assay], options: AnalysisOptions, in_region: bool
) -> tuple[list[int], list[LeftOut]]:
    """The places of the patterns to cluster, and the others with their reasons."""
    sizes, min_size = patterns.sizes, options.min_size
    shared = " that half of their assays share" if options.per_gene else ""
    place = " in the region" if in_region else ""
    reasons = np.select(
        [sizes == 0, sizes < min_size, patterns.undefined()],
        [
            f"no expression{shared} at these levels{place}",
            f"fewer than {min_size:,} voxels",
            "the same level everywhere",
        ],
        "",
    ).tolist()
    left_out = [LeftOut(a.id, a.gene, why) for a, why in zip(assays, reasons, strict=True) if why]
    return [at for at, reason in enumerate(reasons) if not reason], left_out


def _check_counts(count: int, left_out: list[LeftOut], clusters: int | None) -> None:
    if count < 2:
        why = f" ({len(left_out):,} left out: {left_out[0].reason})" if left_out else ""
        raise UserError(f"found {counted(count, 'pattern')} to cluster{why}; expected 2 or more")
    if clusters is not None and not 1 <= clusters <= count:
        problem = f"found {clusters}; expected 1 to {count:,}, the number of patterns"
        raise UserError(problem, where="--clusters")
