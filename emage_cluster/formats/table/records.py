"""Tables of text, such as manifests, and plain lists of names."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from emage_cluster.core.errors import UserError, listing
from emage_cluster.core.names import folded
from emage_cluster.formats.table.files import FilePath, open_sheets
from emage_cluster.formats.table.sheets import Row, Sheet, quoted

_MOST_TITLE_ROWS = 1_000
_LIST_TITLES = {
    "gene", "genes", "geneid", "genename", "genenames", "genesymbol",
    "symbol", "name", "names", "id", "orf", "yorf", "uniqid",
}  # fmt: skip


class Record(NamedTuple):
    """One row: its line or sheet row, from 1, and a cell, perhaps empty, for every column."""

    line: int
    cells: dict[str, str]


@dataclass(frozen=True)
class Records:
    """The titles of a table's columns, and its rows."""

    columns: list[str]
    rows: list[Record]

    def __iter__(self) -> Iterator[Record]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)


def read_records(
    source: FilePath, *, required: Sequence[str], aliases: Mapping[str, str] = {}
) -> Records:
    """Read every cell as text, without surrounding space. A header alone gives no records.

    The header is the first row that has all the `required` columns. `aliases` maps other
    spellings to canonical names. These titles match in any case, spacing or punctuation, and
    come back canonical; the others come back as typed.
    """
    canonical = {folded(name): name for name in [*aliases.values(), *required]}
    canonical |= {folded(spelling): name for spelling, name in aliases.items()}
    nearest: tuple[list[str], str, Row] | None = None
    for sheet in open_sheets(source):
        for row in islice(sheet.rows(), _MOST_TITLE_ROWS):
            titles = [canonical.get(folded(cell), cell.strip()) for cell in row.cells]
            absent = [name for name in required if name not in titles]
            if not absent:
                return _records(sheet, row, titles, set(canonical.values()))
            if nearest is None or len(absent) < len(nearest[0]):
                nearest = absent, sheet.place(row.line), row
    if nearest is None:
        expected = f"expected the columns {listing(required)}"
        raise UserError(f"found an empty file; {expected}", where=Path(source).name)
    absent, place, row = nearest
    raise UserError(
        f"found no column {' or '.join(map(repr, absent))} among "
        f"{listing(quoted(cell) for cell in row.cells if cell)}; "
        f"expected a header with {listing(required)}",
        where=place,
    )


def _records(sheet: Sheet, header: Row, titles: list[str], known: set[str]) -> Records:
    columns = {title: index for index, title in enumerate(titles) if title}
    for title, count in Counter(filter(None, titles)).items():
        if count > 1:
            typed = [cell for cell, name in zip(header.cells, titles, strict=True) if name == title]
            raise UserError(
                f"found {count} columns for {title!r} ({listing(map(quoted, typed))}); "
                "expected one",
                where=sheet.place(header.line),
            )
        sheet.check_names(
            slice(header.line, None), [columns[title]], may_be_dates=title not in known
        )
    # R and pandas write row numbers under an empty first title.
    allowed = {0, *columns.values()}
    heading = list(map(folded, header.cells))
    records = []
    for row in sheet.rows(header):
        if row.is_comment or list(map(folded, row.cells)) == heading:  # joined files repeat it
            continue
        if stray := row.filled - allowed:
            raise UserError(
                f"found {quoted(row.cells[min(stray)])} in column {min(stray) + 1}, which has no "
                "title; give it one, or quote a cell that holds the separator",
                where=sheet.place(row.line),
            )
        cells = row.padded(len(titles))
        records.append(Record(row.line, {title: cells[i].strip() for title, i in columns.items()}))
    return Records(list(columns), records)


def rows_of_names(sheet: Sheet) -> list[Row]:
    """The rows other than comments, in a sheet whose every cell is a name and so never a date."""
    rows = [row for row in sheet.rows() if not row.is_marked]
    columns = sorted(set().union(*(row.filled for row in rows)))
    sheet.check_names(slice(0, None), columns, may_be_dates=False)
    return rows


def read_names(path: FilePath) -> list[str]:
    """Read names in order: one a line, or split by commas, semicolons or tabs.

    Comment lines and a heading such as `Gene` are left out. An empty file gives no names.
    """
    for sheet in open_sheets(path):
        cells = (cell for row in rows_of_names(sheet) for cell in row.cells)
        parts = (part for cell in cells for part in re.split("[\t\n,;]", cell))
        if names := [part.strip() for part in parts if part.strip()]:
            return names[1:] if folded(names[0]) in _LIST_TITLES else names
    return []
