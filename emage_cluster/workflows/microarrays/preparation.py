"""Making a table ready for an analysis: the fill, the steps, and which way round it stands."""

from dataclasses import dataclass, replace

import numpy as np

from emage_cluster.arrays import impute
from emage_cluster.arrays.steps import apply_step
from emage_cluster.clustering.checks import checked_values
from emage_cluster.clustering.clustered import rearranged
from emage_cluster.core.errors import UserError, counted, listing
from emage_cluster.core.microarray_options import FILLS, Preparation, Step
from emage_cluster.core.progress import Progress, silent
from emage_cluster.core.table import Table

USUAL_FILL = "knn"
"""For the gaps that a preparation leaves, where an analysis has no fill of its own."""


@dataclass(frozen=True, eq=False)
class Prepared:
    """A table, and what the user should know of how it came to be."""

    table: Table
    notes: list[str]

    def complete(
        self, fill: str = USUAL_FILL, neighbours: int = 10, progress: Progress = silent
    ) -> "Prepared":
        """Fill any gaps. Rows are taken for genes."""
        values = self.table.values
        if not np.isnan(values).any():
            return self
        if fill == "knn":
            filled = impute.fill_knn(values, neighbours, progress)
        else:
            by_mean = {"gene": impute.fill_row_means, "array": impute.fill_column_means}
            filled = by_mean.get(fill, impute.fill_zero)(values)
        note = f"Filled {counted(filled.cells, 'missing cell')} with {FILLS[fill]}"
        for count, mean in [
            (filled.by_row_mean, "gene"),
            (filled.by_column_mean, "array"),
            (filled.by_table_mean, "table"),
        ]:
            if count:
                note += f"; {count:,} had none, and took the {mean}'s mean"
        return Prepared(replace(self.table, values=filled.values), [*self.notes, note + "."])


def transform_table(
    table: Table, preparation: Preparation, progress: Progress = silent
) -> Prepared:
    """Fill a table of genes by arrays, if a fill is chosen, and then apply each step in order."""
    values = checked_values(table.values, table.rows.ids, table.columns.ids)
    prepared = Prepared(replace(table, values=values), [])
    if preparation.fill:
        prepared = prepared.complete(preparation.fill, preparation.neighbours, progress)
    table = prepared.table
    for number, text in enumerate(preparation.steps, 1):
        table = apply_step(table, Step.parse(text), f"step {number} ({text})")
    steps = [f"Applied {' and then '.join(preparation.steps)}."] if preparation.steps else []
    return Prepared(table, [*prepared.notes, *steps])


def without_empty(table: Table) -> Prepared:
    """Leave out the genes and arrays that have no value at all, which a fill could only invent."""
    present = ~np.isnan(checked_values(table.values, table.rows.ids, table.columns.ids))
    if not present.any():
        raise UserError("found only missing cells; expected a table of numbers")
    rows, columns, notes = present.any(axis=1), present.any(axis=0), []
    for noun, axis, kept in ("gene", table.rows, rows), ("array", table.columns, columns):
        if empty := [repr(axis.ids[item]) for item in np.flatnonzero(~kept).tolist()]:
            notes.append(f"Left out {counted(len(empty), noun)} with no values ({listing(empty)}).")
    if notes:
        table = rearranged(table, np.flatnonzero(rows), np.flatnonzero(columns))
    return Prepared(table, notes)


def complete_table(table: Table, preparation: Preparation, progress: Progress) -> Prepared:
    """Leave out empty genes and arrays, transform the rest, and fill any gaps that remain."""
    measured = without_empty(table)
    prepared = transform_table(measured.table, preparation, progress)
    prepared = prepared.complete(neighbours=preparation.neighbours, progress=progress)
    return Prepared(prepared.table, [*measured.notes, *prepared.notes])


def by_case(table: Table, on: str) -> Table:
    """Turn a table of genes by arrays so that the cases, `genes` or `arrays`, are its rows.

    Doing so twice turns it back.
    """
    if on == "genes":
        return table
    return Table(np.ascontiguousarray(table.values.T), table.columns, table.rows, table.corner)
