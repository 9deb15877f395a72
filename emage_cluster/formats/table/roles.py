"""Which column holds the IDs, which the values and which the labels."""

from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from emage_cluster.core.errors import UserError, listing
from emage_cluster.core.names import folded
from emage_cluster.formats.table.cells import counts_rows, is_value, titles_names
from emage_cluster.formats.table.choices import Plan
from emage_cluster.formats.table.grid import Grid
from emage_cluster.formats.table.layout import Layout
from emage_cluster.formats.table.numbers import Numbers
from emage_cluster.formats.table.sheets import quoted


class Roles(NamedTuple):
    """The columns, from 0, that hold the IDs, the values, the labels, and GWEIGHT and GORDER."""

    ids: int
    data: list[int]
    labels: list[int]
    special: dict[str, int]


def assign_roles(grid: Grid, layout: Layout, plan: Plan) -> tuple[Roles, Numbers]:
    """Settle the rest by the cells themselves."""
    weights = list(plan.special.values())
    unweighted = [column for column in range(len(grid.titles)) if column not in weights]
    open_columns = [column for column in unweighted if column not in plan.text_columns]
    numbers = Numbers(grid, [*open_columns, *weights])
    data = plan.data_columns or _find_data_columns(grid, numbers, open_columns)
    if not data:
        titles = listing(map(quoted, grid.titles))
        raise UserError(f"found no column of numbers among {titles}", where=grid.name)

    def is_label(column: int) -> bool:
        if column not in plan.text_columns:
            return not numbers.is_empty(column)
        return bool(grid.titles[column].strip() or grid.columns[column].str.contains(r"\S").any())

    labels = list(filter(is_label, sorted(set(unweighted) - set(data))))
    ids = plan.id_column
    if ids is None:
        ids = _find_id_column(grid, layout, plan.first, labels)
    return Roles(ids, data, [column for column in labels if column != ids], plan.special), numbers


def _find_data_columns(grid: Grid, numbers: Numbers, candidates: Sequence[int]) -> list[int]:
    """Keep the columns of numbers, and the named ones without values, so that indices match."""
    titled = max((i for i, title in enumerate(grid.titles) if title.strip()), default=0)
    data: list[int] = []
    for column in candidates:
        title = grid.titles[column]
        is_stray = column == titled and title in grid.titles[:column]
        if (is_stray or not title.strip()) and numbers.is_empty(column):
            continue
        if numbers.is_text(column, follows_values=bool(data)):
            continue
        if column > titled:  # the mark of a row with a cell too many
            filled = grid.columns[column].cast(pl.String).str.contains(r"\S").arg_true()
            raise grid.error(filled[0], column, "nothing beyond the last title")
        data.append(column)
    return data


def _find_id_column(grid: Grid, layout: Layout, first: int, labels: Sequence[int]) -> int:
    """Take the first column, unless it numbers or describes rows that the second one names."""
    cells, title = grid.columns[first], grid.titles[first]
    if first in layout.label_columns:  # the format says so
        return first
    is_pcl = layout.find("GWEIGHT") is not None or "NAME" in grid.titles[first + 1 :]
    if (
        not is_pcl
        and first + 1 in labels
        and "description" not in folded(grid.titles[first + 1])
        and ("description" in folded(title) or counts_rows(cells))
        and grid.columns[first + 1].str.contains(r"\S").all()
    ):
        return first + 1
    if title.strip() and not titles_names(title) and all(map(is_value, cells)):
        # Numbers under an unfamiliar title may be values, with the IDs elsewhere or nowhere.
        doubtful = cells.str.contains(r"[-−.,]").arg_true()
        is_named_later = first + 1 not in labels and any(
            titles_names(grid.titles[i]) for i in labels
        )
        if len(doubtful) or (is_named_later and not counts_rows(cells)):
            expected = "an ID. Add a column of IDs, or choose the ID column, even if it is this one"
            raise grid.error(next(iter(doubtful), 0), first, expected)
    return first
