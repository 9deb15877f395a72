"""From a table as published to a complete matrix of logs, in SPELL's order of steps."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from emage_cluster.arrays.impute import fill_knn
from emage_cluster.compendium.dataset import varying_rows
from emage_cluster.compendium.value_kinds import DESCRIPTIONS, judge_values
from emage_cluster.core.arrays import Array, Floats, Mask
from emage_cluster.core.errors import UserError, counted

Key = TypeVar("Key")
Note = Callable[[str], None]


class Prepared(NamedTuple):
    """Logs of shape (genes, conditions) without gaps, and a sentence for each step taken."""

    values: Floats
    genes: list[str]
    conditions: list[str]
    kind: str
    steps: list[str]


def prepare(
    values: Floats,
    genes: Sequence[str],
    conditions: Sequence[str],
    *,
    kind: str = "auto",
    flagged: Mask | None = None,
    replicates: Sequence[str] | None = None,
) -> Prepared:
    """Blank, filter, impute, average and log a dataset.

    Parameters
    ----------
    values : shape (rows, columns)
        NaN where missing.
    genes
        One per row. Rows of one gene are averaged.
    kind
        `log`, `ratio` (logged first, as two-colour data are), `intensity` or `counts` (logged
        last), or `auto` to judge.
    replicates
        One per column. Columns that share one are averaged, and take it as their title.
    """
    steps: list[str] = []
    if np.isnan(values).all():
        raise UserError("found only missing cells; expected values")
    kind, reason = judge_values(values) if kind == "auto" else (kind, "as you said")
    steps.append(f"Took the values as {DESCRIPTIONS[kind]}: {reason}.")
    values = _blanked(values, kind, flagged, steps.append)
    if kind == "ratio":
        values = np.log2(values)
        steps.append("Took log2 of the ratios.")

    rows, columns = _well_measured(values, steps.append)
    filled = fill_knn(values[rows][:, columns])
    values = filled.values
    if filled.cells:
        step = f"Imputed {counted(filled.cells, 'missing cell')} from the 10 nearest genes"
        if filled.by_row_mean:
            step += f", {filled.by_row_mean:,} of them by the gene's mean"
        steps.append(f"{step}.")

    titles = [(replicates or conditions)[column] for column in columns]
    if replicates:
        titles, transposed = averaged(titles, values.T)
        values = transposed.T
        steps.append(f"Averaged {len(columns):,} replicates into {len(titles):,} conditions.")
    kept, values = averaged([genes[row] for row in rows], values)
    if len(kept) < len(rows):
        steps.append(f"Averaged repeated rows: {len(rows):,} became {counted(len(kept), 'gene')}.")

    if kind in ("intensity", "counts"):
        values = np.log2(values + (kind == "counts"))
        steps.append(
            "Took log2 of the " + ("counts plus 1." if kind == "counts" else "intensities.")
        )
    if constant := int((~varying_rows(values)).sum()):
        steps.append(f"Counted {counted(constant, 'constant gene')} as not measured.")
    return Prepared(values, kept, titles, kind, steps)


def averaged(keys: Sequence[Key], values: Array) -> tuple[list[Key], Array]:
    """Each distinct key in order of appearance, and the mean of its rows."""
    if len(set(keys)) == len(keys):
        return list(keys), values
    numbers: dict[Key, int] = {}
    groups = [numbers.setdefault(key, len(numbers)) for key in keys]
    sums = np.zeros((len(numbers), values.shape[1]))
    np.add.at(sums, groups, values)
    return list(numbers), sums / np.bincount(groups)[:, None]


def _blanked(values: Floats, kind: str, flagged: Mask | None, note: Note) -> Floats:
    if flagged is not None and (count := int((flagged & ~np.isnan(values)).sum())):
        values = np.where(flagged, np.nan, values)
        note(f"Blanked {counted(count, 'flagged cell')}.")
    if kind != "log":
        impossible = values < 0 if kind == "counts" else values <= 0
        if count := int(impossible.sum()):
            values = np.where(impossible, np.nan, values)
            note(f"Blanked {counted(count, 'cell')} too low to have a logarithm.")
    if np.nanmax(np.abs(values), initial=0) > np.finfo(np.float32).max ** 0.4:
        raise UserError(f"found a value of {np.nanmax(np.abs(values)):.3g}; expected expression")
    return values


def _well_measured(values: Floats, note: Note) -> tuple[list[int], list[int]]:
    present = ~np.isnan(values)
    conditions = int(present.any(axis=0).sum())
    rows = np.flatnonzero(2 * present.sum(axis=1) >= max(conditions, 1))
    if not len(rows):
        raise UserError("found no gene with values in half of the conditions")
    columns = np.flatnonzero(present[rows].any(axis=0))
    if dropped := values.shape[1] - len(columns):
        note(f"Dropped {counted(dropped, 'column')} without values.")
    if dropped := len(values) - len(rows):
        note(f"Dropped {counted(dropped, 'row')} present in under half of the conditions.")
    return rows.tolist(), columns.tolist()
