"""A table of genes' values with a table of positions. docs/points.md gives the rules.

These tables often have no column of IDs, so they are put together here from the table reader's
parts.
"""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from emage_cluster.core.arrays import Floats
from emage_cluster.core.errors import UserError, counted, listing
from emage_cluster.core.names import folded
from emage_cluster.formats.table.assembly import ends_with_totals
from emage_cluster.formats.table.cells import counts_rows, titles_names
from emage_cluster.formats.table.files import open_sheets
from emage_cluster.formats.table.grid import Grid, load_grid
from emage_cluster.formats.table.layout import find_layout
from emage_cluster.formats.table.numbers import Numbers, as_matrix
from emage_cluster.formats.table.sheets import Sheet, TextSheet
from emage_cluster.spatial.points import Points

_AXIS_TITLE = (
    "(cent(er|re|roid)|coord|pos|position|global|spatial)?{}(coord|centroid|pos|position)?"
)
_AXIS_TITLES = [  # as `folded` spells them: µm is mum
    re.compile(f"{_AXIS_TITLE.format('x')}(um|mum)?|pxlcolinfullres|imagecol"),
    re.compile(f"{_AXIS_TITLE.format('y')}(um|mum)?|pxlrowinfullres|imagerow"),
    re.compile(f"{_AXIS_TITLE.format('z')}(um|mum)?"),
]
_ID_TITLE = re.compile("(cell|spot|nucleus|point|bin)?s?(id|barcode|label|index|number)?s?")
_WORDS = re.compile(rb'"[^"\r\n]*"|( +)')


class _Table(NamedTuple):
    grid: Grid
    numbers: Numbers
    ids: list[str] | None
    columns: list[int]
    """Those that hold numbers, other than IDs."""

    def titles(self, columns: Sequence[int]) -> list[str]:
        return [self.grid.titles[column].strip() for column in columns]

    def matrix(self, columns: Sequence[int]) -> Floats:
        return as_matrix(self.grid, columns, self.numbers.parse(columns)[0])


def read_point_tables(values: Path, positions: Path | None, coordinates: Sequence[str]) -> Points:
    """Read values, with points in rows or columns. Without `positions`, they hold those too."""
    table = _read(values)
    places = table if positions is None else _read(positions)
    axes = _axes(places, coordinates)
    where = places.matrix(axes[::-1])
    # Only in its own table is `x` a position: elsewhere `z` is the fly's gene zeste.
    repeats_axes = set(places.titles(axes)) <= set(table.titles(table.columns))
    taken = places.titles(axes) if repeats_axes else []
    columns = [column for column in table.columns if table.titles([column])[0] not in taken]
    if not columns:
        raise UserError("found no column of genes' values", where=table.grid.name)
    matrix, titles, names = table.matrix(columns), table.titles(columns), table.ids
    if names and ends_with_totals(names[-1], matrix):
        matrix, names = matrix[:-1], names[:-1]
    ids: list[str] | None
    if names is not None and _has_genes_in_rows(names, titles, places):
        genes, ids = names, titles
    else:
        genes, ids, matrix = titles, names, matrix.T
    rows = (
        range(matrix.shape[1]) if places is table else _rows(ids, matrix.shape[1], places, values)
    )
    for point, axis in np.argwhere(np.isnan(where[rows]))[:1]:
        cell = f"{places.grid.place(rows[point])}, {places.grid.title(axes[::-1][axis])}"
        raise UserError("found no number; expected a position", where=cell)
    return Points(where[rows], genes, lambda gene: np.asarray(matrix[gene]))


def _read(path: Path) -> _Table:
    for sheet in map(_split_by_spaces, open_sheets(path)):
        if (layout := find_layout(sheet, None)) and layout.sample:
            grid = load_grid(sheet, layout, set())
            numbers = Numbers(grid, range(len(grid.columns)))
            columns = [
                column
                for column, title in enumerate(grid.titles)
                if not numbers.is_text(column, follows_values=False)
                and (title.strip() or not numbers.is_empty(column))
            ]
            title = grid.titles[0]
            if 0 in columns and not (titles_names(title) or _ID_TITLE.fullmatch(folded(title))):
                return _Table(grid, numbers, None, columns)
            ids = grid.columns[0].str.strip_chars().to_list()
            return _Table(grid, numbers, ids, [column for column in columns if column])
    raise UserError("found no rows of values; expected a header, then numbers", where=path.name)


def _split_by_spaces(sheet: Sheet) -> Sheet:
    """R's `write.table` and NumPy's `savetxt` put spaces between cells."""
    if not isinstance(sheet, TextSheet) or sheet.separator.encode() in sheet.content:
        return sheet
    trimmed = re.sub(rb"(?m)^ +| +(?=\r?$)", b"", sheet.content)
    if b'"' in trimmed:
        return TextSheet(sheet.name, _WORDS.sub(lambda at: b"\t" if at[1] else at[0], trimmed))
    return TextSheet(sheet.name, re.sub(b" +", b"\t", trimmed))


def _axes(table: _Table, coordinates: Sequence[str]) -> list[int]:
    """The columns of x, y and perhaps z."""
    patterns = [re.compile(re.escape(folded(title))) for title in coordinates] or _AXIS_TITLES
    found = [
        [
            column
            for column, title in enumerate(table.grid.titles)
            if pattern.fullmatch(folded(title))
        ]
        for pattern in patterns
    ]
    found = found if coordinates or found[2] else found[:2]
    if any(len(columns) != 1 for columns in found):
        raise UserError(
            f"found the columns {listing(table.grid.titles)}; expected one each for "
            f"{listing(coordinates) or 'x, y and perhaps z'}. Name them with --coordinates",
            where=table.grid.name,
        )
    return [column for (column,) in found]


def _has_genes_in_rows(ids: list[str], titles: list[str], places: _Table) -> bool:
    known = set(map(_spelling, places.ids or ()))
    in_rows, in_titles = (len(known.intersection(map(_spelling, names))) for names in (ids, titles))
    return in_titles > in_rows or (not in_rows and len(ids) != len(places.grid) == len(titles))


def _rows(ids: list[str] | None, count: int, places: _Table, values: Path) -> Sequence[int]:
    """Each point's row of positions: by ID if both tables have real ones, or else in order."""
    if ids is not None and places.ids is not None:
        rows = {_spelling(name): row for row, name in enumerate(places.ids)}
        if not (counts_rows(places.ids) and rows.keys().isdisjoint(map(_spelling, ids))):
            for names, table in (places.ids, places.grid.name), (ids, values.name):
                [(name, times)] = Counter(map(_spelling, names)).most_common(1)
                if times > 1:
                    raise UserError(f"found the ID {name!r} {times} times", where=table)
            if lost := [name for name in ids if _spelling(name) not in rows]:
                problem = f"found no position for {listing(lost, 4)} of {values.name}"
                raise UserError(problem, where=places.grid.name)
            return [rows[_spelling(name)] for name in ids]
    if count != len(places.grid):
        raise UserError(
            f"found {counted(len(places.grid), 'position')} for {counted(count, 'point')} in "
            f"{values.name}; expected as many, or a first column of IDs in both tables",
            where=places.grid.name,
        )
    return range(count)


def _spelling(name: str) -> str:
    """R rewrites the barcode `AACG-1` as `AACG.1` when it titles a column."""
    return name.replace("-", ".")
