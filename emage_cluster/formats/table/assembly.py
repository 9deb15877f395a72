"""From a grid of cells to a table with its axes, and the report of what was read."""

from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np
import polars as pl

from emage_cluster.core.arrays import Floats, Indices
from emage_cluster.core.errors import UserError, counted
from emage_cluster.core.names import folded
from emage_cluster.core.table import Axis, Table
from emage_cluster.formats.table.grid import Grid
from emage_cluster.formats.table.layout import Layout
from emage_cluster.formats.table.numbers import Numbers, as_matrix
from emage_cluster.formats.table.roles import Roles
from emage_cluster.formats.table.summary import ReadReport, summarise

_TOTALS = {"total", "totals", "grandtotal", "sum", "mean", "average"}


def assemble(
    grid: Grid, layout: Layout, roles: Roles, numbers: Numbers
) -> tuple[Table, ReadReport]:
    """Build the table. Special rows and columns go to its axes."""
    parsed, has_commas = numbers.parse([*roles.data, *roles.special.values()])
    values = as_matrix(grid, roles.data, parsed)
    special = _special_rows(grid, 0 if layout.has_gid else roles.ids, values)
    kept = _other_rows(len(grid), set(special.values()))
    by_row = {key: as_matrix(grid, [i], parsed)[kept, 0] for key, i in roles.special.items()}
    by_column = {key: values[row] for key, row in special.items()}
    rows = _axis(
        _ids(grid, roles.ids, kept),
        _row_labels(grid, layout, roles.labels, kept),
        by_row.get("GWEIGHT"),
        by_row.get("GORDER"),
    )
    columns = _axis(
        [grid.titles[i] for i in roles.data],
        ((title, [cells[i] for i in roles.data]) for title, cells in layout.annotations),
        by_column.get("EWEIGHT"),
        by_column.get("EORDER"),
    )
    if not len(rows):
        raise UserError("found no rows of values", where=grid.name)
    if layout.declared_rows not in (None, len(rows)):
        raise UserError(
            f"found {counted(len(rows), 'row')}; "
            f"expected {layout.declared_rows:,}, as the second line says",
            where=grid.name,
        )
    table = Table(values[kept], rows, columns, grid.titles[roles.ids])
    remarks = ["numbers have decimal commas"] if has_commas else []
    if "totals" in special:
        remarks.append("the last row sums up the others and is left out")
    return table, summarise(table, grid, roles.ids, layout.skipped_lines + grid.comments, remarks)


def _special_rows(grid: Grid, column: int, values: Floats) -> dict[str, int]:
    """Find Cluster 3.0's EWEIGHT and EORDER, which may stand anywhere, and a closing total."""
    cells = grid.columns[column]
    special: dict[str, int] = {}
    for row in cells.str.contains(r"(?i)^\s*E(WEIGHT|ORDER)\s*$").arg_true():
        if special.setdefault(cells[row].strip().upper(), row) != row:
            raise grid.error(row, column, "only one such row")
    if len(cells) and ends_with_totals(cells[-1], values):
        special["totals"] = len(values) - 1
    return special


def ends_with_totals(last_name: str, values: Floats) -> bool:
    """Whether the last row is named as the others' sums or means, and is so, perhaps rounded."""
    if len(values) <= 2 or folded(last_name) not in _TOTALS:
        return False
    last, others = values[-1], values[:-1]
    given = ~np.isnan(last)
    with np.errstate(over="ignore", invalid="ignore"):
        sums = np.nansum(others, axis=0)
        means = sums / np.maximum(np.count_nonzero(~np.isnan(others), axis=0), 1)
        return bool(given.any()) and any(
            np.allclose(last[given], summary[given], atol=0.01) for summary in (sums, means)
        )


def _other_rows(count: int, special: set[int]) -> slice | Indices:
    """Special rows usually come first, and then the rest need no copy."""
    if special == set(range(len(special))):
        return slice(len(special), None)
    return np.delete(np.arange(count), list(special))


def _ids(grid: Grid, column: int, kept: slice | Indices) -> list[str]:
    cells: pl.Series = grid.columns[column][kept]
    if len(blank := (cells.str.strip_chars() == "").arg_true()):
        row = np.arange(len(grid))[kept][blank[0]]
        raise grid.error(row, column, "an ID. Fill it in, or choose another ID column")
    return cells.to_list()


def _row_labels(
    grid: Grid, layout: Layout, columns: Iterable[int], kept: slice | Indices
) -> Iterator[tuple[str, list[str]]]:
    keywords = {layout.find("NAME"): "NAME", 0 if layout.has_gid else None: "GID"}
    for column in columns:
        title = grid.titles[column] if grid.titles[column].strip() else grid.title(column)
        yield keywords.get(column, title), grid.columns[column][kept].to_list()


def _axis(
    ids: list[str],
    labels: Iterable[tuple[str, list[str]]],
    weights: Floats | None,
    order: Floats | None,
) -> Axis:
    """Number repeated titles (`call`, `call (2)`). An empty weight is 1, and an empty order 0."""
    distinct: dict[str, list[str]] = {}
    repeats: Counter[str] = Counter()
    for title, cells in labels:
        name = title
        while name in distinct:
            repeats[title] += 1
            name = f"{title} ({repeats[title] + 1})"
        distinct[name] = cells
    return Axis(
        ids,
        distinct,
        None if weights is None else np.nan_to_num(weights, nan=1.0),
        None if order is None else np.nan_to_num(order, nan=0.0),
    )
