"""From a file to a table that can be viewed: a CDT set as it stands, or any table, clustered."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from emage_cluster.clustering.clustered import ClusteredTable
from emage_cluster.clustering.pruning import part_of
from emage_cluster.clustering.triangle import triangle_bytes
from emage_cluster.core.arrays import Indices
from emage_cluster.core.cluster3_options import Cluster3Options, Measure
from emage_cluster.core.memory import check_memory
from emage_cluster.core.progress import Progress, silent
from emage_cluster.workflows.tables.view import TableView

_CLUSTERED_NAME = re.compile(r"\.(cdt|gtr|atr)(\.gz)?$", re.IGNORECASE)


def view_table(
    source: str | os.PathLike[str],
    *,
    id_column: str | int | None = None,
    data_columns: str | None = None,
    progress: Progress = silent,
    **options: Any,
) -> TableView:
    """Open a CDT, GTR and ATR set, or read any other table and cluster it.

    `options` are those of `Cluster3Options`, but each axis is clustered unless its measure is 0.
    Given any option or choice of columns, a CDT too is clustered afresh.
    """
    path = Path(source)
    if clustered_suffix(path.name) and not (options or id_column or data_columns):
        notes: list[str] = []
        return TableView(open_set(path, notes.append), table_name(path.name), notes)
    from emage_cluster.formats.table import read_table
    from emage_cluster.workflows.tables.cluster3 import cluster_table

    Cluster3Options(**options)  # refuse a bad option before a long read
    table, report = read_table(path, id_column=id_column, data_columns=data_columns)
    chosen = Cluster3Options(**{**usual_measures(table.values.shape), **options})
    if chosen.row_measure:
        check_memory(
            triangle_bytes(len(table.rows)),
            f"-g 0 would show the rows unclustered. A tree of {len(table.rows):,} rows",
        )
    notes = [str(report), *_describe_trees(chosen)]
    clustered = cluster_table(table, chosen, progress, notes.append)
    return TableView(clustered, table_name(path.name), notes)


def clustered_suffix(file_name: str) -> str | None:
    """`cdt`, `gtr` or `atr`, if a file's name says that it belongs to a CDT set."""
    found = _CLUSTERED_NAME.search(file_name)
    return found[1].lower() if found else None


def table_name(file_name: str) -> str:
    """A file's name without its extension: `yeast.pcl.gz` is `yeast`."""
    return Path(re.sub(r"(?i)\.gz$", "", file_name)).stem


def usual_measures(shape: Sequence[int]) -> Mapping[str, Measure]:
    """Pearson's correlation, except between items of one or two values, where it says nothing."""
    rows, columns = (Measure.PEARSON if length > 2 else Measure.EUCLIDEAN for length in shape[::-1])
    return {"row_measure": rows, "column_measure": columns}


def _describe_trees(options: Cluster3Options) -> list[str]:
    """A sentence on how the trees are made, if there are any."""
    axes = " and ".join(f"{axis} by {measure.key}" for axis, measure in options.measures.items())
    return [f"Clustered {axes}, with {options.linkage} linkage."] if axes else []


def open_set(path: Path, note: Callable[[str], None] = lambda text: None) -> ClusteredTable:
    """Read a CDT set, and number its items as its leaf names do: in their order before clustering.

    The display stays the same, but `GENE7X` names the file's own leaf, and a time course's
    profiles run in time. An axis whose tree file is absent keeps the CDT's order, with a `note`.
    """
    from emage_cluster.formats.cdt_reader import read_clustered

    clustered = read_clustered(path, note)
    rows, columns = clustered.table.rows, clustered.table.columns
    return part_of(
        clustered,
        _input_order(rows.labels.get("GID") if clustered.row_tree else None, len(rows)),
        _input_order(columns.labels.get("AID") if clustered.column_tree else None, len(columns)),
    )


def _input_order(leaves: Sequence[str] | None, count: int) -> Indices:
    found = [re.fullmatch(r"(?:GENE|ARRY)(\d{1,9})X", leaf.strip()) for leaf in leaves or ()]
    numbers = [int(match[1]) for match in found if match]
    return np.argsort(numbers, kind="stable") if len(numbers) == count else np.arange(count)
