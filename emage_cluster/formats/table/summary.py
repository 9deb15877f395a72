"""What the reader tells the user about a table that it has read."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from emage_cluster.core.errors import counted, listing
from emage_cluster.core.table import Table
from emage_cluster.formats.table.grid import Grid
from emage_cluster.formats.table.sheets import quoted


@dataclass(frozen=True)
class ReadReport:
    """What was read, with every choice that the reader made. `str` puts it in a sentence."""

    source: str
    rows: int
    columns: int
    missing: int
    id_column: str
    label_columns: Sequence[str]
    skipped_lines: int
    remarks: Sequence[str]

    def __str__(self) -> str:
        size = f"{counted(self.rows, 'row')} and {counted(self.columns, 'column')}"
        choices = [f"IDs are from {self.id_column}"]
        if self.label_columns:
            choices.append(f"taken as labels: {listing(self.label_columns, 6)}")
        if self.skipped_lines:
            choices.append(f"{counted(self.skipped_lines, 'title or comment line')} skipped")
        return (
            f"Read {size} from {self.source}, with {counted(self.missing, 'missing cell')}. "
            f"{'; '.join([*choices, *self.remarks])}."
        )


def summarise(table: Table, grid: Grid, ids: int, skipped: int, remarks: list[str]) -> ReadReport:
    """Count what is in a table, and add its rows and columns without values to the remarks."""
    gaps = np.isnan(table.values)
    missing = int(np.count_nonzero(gaps))
    for noun, axis, along in (("columns", table.columns, 0), ("rows", table.rows, 1)):
        if missing and (empty := np.flatnonzero(gaps.all(along)).tolist()):
            names = listing((quoted(axis.ids[index]) for index in empty), 5)
            remarks.append(f"{noun} without values: {names}")
    rows, columns = table.values.shape
    labels = list(table.rows.labels)
    return ReadReport(grid.name, rows, columns, missing, grid.title(ids), labels, skipped, remarks)
