"""The cells below a header, as Polars columns of text or of numbers."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
import polars as pl

from emage_cluster.core.errors import UserError, counted
from emage_cluster.core.threads import blocks, parallel_map
from emage_cluster.formats.table.cells import COMMA_NUMBER, MISSING, POINT_NUMBER, is_value
from emage_cluster.formats.table.layout import Layout
from emage_cluster.formats.table.sheets import Sheet, TextSheet, quoted

_BATCH_CELLS = 2**20


@dataclass(frozen=True)
class Grid:
    """Columns of String (never null) or Float64, and the means to name a cell in a message."""

    name: str
    titles: Sequence[str]
    columns: Sequence[pl.Series]
    place: Callable[[int], str]
    separator: str = ""
    comments: int = 0

    def __len__(self) -> int:
        return len(self.columns[0])

    def title(self, column: int) -> str:
        """Name a column by its number, and by its title if it has one."""
        title = self.titles[column].strip()
        return f"column {column + 1}" + (f" ({quoted(title)})" if title else "")

    def error(self, row: int, column: int, expected: str) -> UserError:
        """Make the error for one cell."""
        found = quoted(str(self.columns[column][int(row)]))
        where = f"{self.place(int(row))}, {self.title(column)}"
        return UserError(f"found {found}; expected {expected}", where=where)


def load_grid(sheet: Sheet, layout: Layout, text_columns: set[int]) -> Grid:
    """Load the rows of values. The `text_columns` stay as typed; others may come as numbers."""

    def place(index: int) -> str:
        rows = (row for row in sheet.rows(layout.sample[0]) if not row.is_comment)
        return sheet.place(next(islice(rows, index, None)).line)

    # Each way is slower than the one before, and copes with more.
    loaded = None
    if isinstance(sheet, TextSheet) and not sheet.is_spaced:
        if numeric := _plain_columns(layout, sheet.separator) - text_columns - {0}:
            loaded = _parse_regular(sheet, layout, numeric)
        loaded = loaded or _parse_regular(sheet, layout, set())
    frame, comments = loaded or _gather(sheet, layout)
    return Grid(sheet.name, layout.titles, frame.get_columns(), place, sheet.separator, comments)


def _plain_columns(layout: Layout, separator: str) -> set[int]:
    """Find the columns that start with numbers, if the decimal mark is plainly the point."""
    columns = list(zip(*(row.cells for row in layout.sample), strict=False))
    numeric = {index for index, cells in enumerate(columns) if all(map(is_value, cells))}
    cells = [cell for index in numeric for cell in columns[index]]
    if any("," in cell for cell in cells):
        return set()
    if separator == ";" and not any(
        re.match(POINT_NUMBER, cell) and not re.match(COMMA_NUMBER, cell) for cell in cells
    ):
        return set()
    return numeric


def _parse_regular(
    sheet: TextSheet, layout: Layout, numeric: set[int]
) -> tuple[pl.DataFrame, int] | None:
    """Parse text in which each row is one full line, and count its comments; or give None."""
    width, start = len(layout.titles), layout.sample[0].offset
    line_end = sheet.content[start - 1 : start]
    schema = {str(i): pl.Float64 if i in numeric else pl.String for i in range(width)}
    try:
        frame = pl.read_csv(
            sheet.content,
            has_header=False,
            skip_lines=sheet.content.count(line_end, 0, start),
            eol_char=line_end.decode(),
            separator=sheet.separator,
            quote_char='"' if sheet.has_quoting else None,
            schema=schema,
            null_values=dict.fromkeys(map(str, numeric), _usual_gap(layout)),
            empty_string_is_null=False,
        )
    # Polars takes text that starts `x^` for zlib, and panics at a last cell of one quote.
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
        return None
    if any(frame[str(i)].has_nulls() for i in range(width) if i not in numeric):  # from `""`
        frame = frame.with_columns(pl.col(pl.String).fill_null(""))
    is_aside = frame["0"].str.contains(r"^([#!^]|\s*$)")
    comments = 0
    if is_aside.any():  # blank lines and comments, or else rows that need a closer look
        asides = frame.filter(is_aside).cast(pl.String).fill_null("")
        if (pl.concat(asides.get_columns()[1:]) != "").any():
            return None
        comments = int((asides["0"].str.strip_chars() != "").sum())
        frame = frame.filter(~is_aside)
    # Polars pads a short row with gaps, which only a count of the separators reveals.
    texts = pl.concat([frame[str(i)] for i in range(width) if i not in numeric])
    inner = int(texts.str.count_matches(sheet.separator, literal=True).sum())
    is_full = _count(sheet.content, start, sheet.separator) - inner == len(frame) * (width - 1)
    return (frame, comments) if is_full and not texts.str.contains("[\r\n]").any() else None


def _usual_gap(layout: Layout) -> str:
    cells = {cell for row in layout.sample for cell in row.cells}
    return next((word for word in MISSING[1:] if word in cells), "NA")


def _count(content: bytes, start: int, character: str) -> int:
    codes = np.frombuffer(content, np.uint8, offset=start)
    return sum(
        parallel_map(
            lambda block: int(np.count_nonzero(codes[block] == ord(character))),
            blocks(len(codes), 2**20),
        )
    )


def _gather(sheet: Sheet, layout: Layout) -> tuple[pl.DataFrame, int]:
    """Check and collect rows one by one, and count the comments among them."""
    titles, rows = layout.titles, sheet.rows(layout.sample[0])
    width = len(titles)
    titled = max((index for index, title in enumerate(titles) if title.strip()), default=0) + 1
    batches, comments = [], 0
    while batch := list(islice(rows, _BATCH_CELLS // width + 1)):
        cells: list[str] = []
        for row in batch:
            if row.is_comment:
                comments += 1
                continue
            if len(row.cells) < titled or any(map(str.strip, row.cells[width:])):
                raise UserError(
                    f"found {counted(len(row.cells), 'cell')} in the row {quoted(row.cells[0])}; "
                    f"expected {titled}, as in the header",
                    where=sheet.place(row.line),
                )
            cells += row.padded(width)
        batches.append(pl.Series(cells, dtype=pl.String))
    flat = pl.concat(batches, rechunk=True)
    return pl.DataFrame({str(i): flat.gather_every(width, i) for i in range(width)}), comments
