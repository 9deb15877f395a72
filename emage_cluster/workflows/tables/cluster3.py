"""What Cluster 3.0 does: adjust a table, run one analysis on it and write the files."""

import os
import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from emage_cluster.arrays.adjust import centre_rows, log2, normalise_rows
from emage_cluster.clustering.checks import checked_values
from emage_cluster.clustering.clustered import ClusteredTable, rearranged
from emage_cluster.clustering.hierarchical import hierarchical
from emage_cluster.clustering.pca import pca
from emage_cluster.clustering.tree import Tree
from emage_cluster.clustering.triangle import check_triangle_fits
from emage_cluster.core.arrays import Indices
from emage_cluster.core.cluster3_options import Cluster3Options
from emage_cluster.core.errors import UserError, counted
from emage_cluster.core.progress import Progress, silent
from emage_cluster.core.table import Table
from emage_cluster.formats import cluster3_results as results
from emage_cluster.formats.cdt import cdt_chunks, clustered_files
from emage_cluster.formats.output import Chunks, write_together
from emage_cluster.workflows.tables.cluster3_groups import kmeans_files, som_files
from emage_cluster.workflows.tables.cluster3_sides import Side
from emage_cluster.workflows.tables.opening import table_name

Note = Callable[[str], None]
"""Called with each thing that the user should know, such as how many cells were dropped."""


def _warn(text: str) -> None:
    warnings.warn(text, stacklevel=2)


def run_cluster3(
    source: str | os.PathLike[str],
    options: Cluster3Options,
    job: str | os.PathLike[str] | None = None,
    *,
    id_column: str | int | None = None,
    data_columns: str | None = None,
    progress: Progress = silent,
    note: Note | None = None,
) -> list[Path]:
    """Read a table, analyse it and write Cluster 3.0's files. Returns their paths.

    Their names start with `job`, by default the source's path without its extension. The source
    itself is never overwritten. `note` also hears what was read; without it, notes on the analysis
    are warnings.
    """
    from emage_cluster.formats.table import read_table

    source = Path(source)
    prefix = str(source.parent / table_name(source.name)) if job is None else _checked_job(job)
    table, report = read_table(source, id_column=id_column, data_columns=data_columns)
    if note:
        note(str(report))
    by_ending = cluster3_files(table, options, progress, note or _warn)
    files = {Path(prefix + ending): chunks for ending, chunks in by_ending.items()}
    if any(path.exists() and path.samefile(source) for path in files):
        raise UserError("the results would overwrite this file; name the job (-u)", where=source)
    write_together(files.items())
    return list(files)


def cluster3_files(
    table: Table, options: Cluster3Options, progress: Progress = silent, note: Note = _warn
) -> dict[str, Chunks]:
    """Run the analysis that the options choose. Gives each file by the ending of its name."""
    if options.analysis == "hierarchical":
        return clustered_files(cluster_table(table, options, progress, note))
    if options.analysis == "none":
        return {".nrm": cdt_chunks(cluster_table(table, options, progress, note))}
    table = adjust_table(table, options, note)
    if options.analysis == "pca":
        return _pca_files(table, options, note)
    for side in Side.both(table):
        if side.name in options.measures:
            _note_empty_items(side, note)
    return (kmeans_files if options.analysis == "k-means" else som_files)(table, options, progress)


def adjust_table(table: Table, options: Cluster3Options, note: Note = _warn) -> Table:
    """Apply the options' adjustments, in Cluster 3.0's order: -l, -cg, -ng, -ca, -na."""
    values = checked_values(table.values, table.rows.ids, table.columns.ids)
    if options.log:
        if dropped := int(np.count_nonzero(values <= 0)):
            if not (values > 0).any():
                raise UserError("found no value above 0 to take the logarithm of", where="log (-l)")
            note(f"The logarithm turned {counted(dropped, 'value')} of 0 or less into gaps.")
        values = log2(values)
    if options.centre_rows:
        values = centre_rows(values, options.centre_rows)
    if options.normalise_rows:
        values = normalise_rows(values)
    if options.centre_columns:
        values = centre_rows(values.T, options.centre_columns).T
    if options.normalise_columns:
        values = normalise_rows(values.T).T
    return replace(table, values=np.ascontiguousarray(values))


def cluster_table(
    table: Table, options: Cluster3Options, progress: Progress = silent, note: Note = _warn
) -> ClusteredTable:
    """Adjust a table, and build a tree for each axis that has a measure.

    The result is what Cluster 3.0's files hold: Euclidean and city-block heights are divided by
    the largest, and an axis without a tree is sorted by its GORDER or EORDER. An axis of one
    item gets no tree.
    """
    if options.analysis not in ("hierarchical", "none"):
        raise UserError(f"found options for {options.analysis}; expected hierarchical clustering")
    for name in options.measures:
        check_triangle_fits(len(getattr(table, name)), name.removesuffix("s"))
    table = adjust_table(table, options, note)
    rows, columns = sides = Side.both(table)
    row_tree = _tree(rows, options, progress, note)
    if row_tree and options.row_measure == options.column_measure and rows.mirrors(columns):
        column_tree: Tree | None = Tree.from_merges(
            row_tree.children, row_tree.heights, columns.keys
        )
    else:
        column_tree = _tree(columns, options, progress, note)
    orders = [None if side.name in options.measures else side.order() for side in sides]
    return ClusteredTable(rearranged(table, *orders), row_tree, column_tree)


def _tree(side: Side, options: Cluster3Options, progress: Progress, note: Note) -> Tree | None:
    if not (measure := options.measures.get(side.name)):
        return None
    if len(side.axis) == 1:  # Java TreeView cannot read an empty tree file
        note(f"There is no tree for just {side.describe(np.arange(1))}.")
        return None
    tree = hierarchical(
        side.values,
        measure,
        options.linkage,
        weights=side.weights,
        order=side.keys,
        progress=progress,
        on_strangers=partial(_note_strangers, side, note),
    )
    highest = tree.heights.max(initial=0)
    if measure.is_correlation or not highest:
        return tree
    return replace(tree, heights=tree.heights / highest)


def _note_strangers(side: Side, note: Note, strangers: Indices) -> None:
    worst = np.flatnonzero(2 * strangers > strangers.max())
    note(
        f"Gave the largest distance to {counted(int(strangers.sum()) // 2, 'pair')} of {side.name} "
        f"with no cell in common. Most affected: {side.describe(worst)}."
    )


def _note_empty_items(side: Side, note: Note) -> None:
    empty = np.flatnonzero(np.isnan(side.values[:, side.weights > 0]).all(axis=1))
    if len(empty):
        note(f"With no values to go by, the placing of {side.describe(empty)} means nothing.")


def _pca_files(table: Table, options: Cluster3Options, note: Note) -> dict[str, Chunks]:
    if gaps := int(np.count_nonzero(np.isnan(table.values))):
        mean = "column" if options.pca == "rows" else "row"
        note(f"PCA filled {counted(gaps, 'missing cell')} with the {mean}'s mean.")
    if options.pca == "rows":
        return results.row_pca_files(table, pca(table.values))
    return results.column_pca_files(table, pca(table.values.T))


def _checked_job(job: str | os.PathLike[str]) -> str:
    prefix = os.fspath(job)
    folder = Path(prefix + ".cdt").parent
    if not prefix or prefix.endswith(("/", os.sep)):
        raise UserError(f"found {prefix!r}; expected the start of a file's name", where="job (-u)")
    if not folder.is_dir():
        raise UserError(f"found no folder {str(folder)!r}", where="job (-u)")
    return prefix
