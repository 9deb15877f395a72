"""Workbooks (.xlsx, .xls and .ods), as rows of text.

An error cell keeps its text, such as `#DIV/0!`, so that it cannot pass for a gap.
"""

import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import zip_longest
from typing import Any
from xml.parsers import expat

import numpy as np
import polars as pl

from emage_cluster.core.errors import UserError
from emage_cluster.core.limits import Limit
from emage_cluster.formats.table.sheets import Row, Sheet

# The position of a cell that is not empty, however the XML is spelt.
_FILLED_CELL = re.compile(rb"""r(?<=\sr)\s*=\s*["']([A-Za-z]+)([0-9]+)["'](?![^<>]{0,200}/>)""")
_ERROR_CELL = re.compile(rb'(<c [^<>]{0,80}t=)"e"')
_UNCOMPUTED_CELL = re.compile(rb'(<c r="\w+"(?: s="\d+")?)><f>[^<]*</f><v(?: ?/|></v)>')
_NO_RESULT = "\ue000"  # stands in such a cell; a private-use character, which no one types
_ODS_PARTS = ("content.xml", "META-INF/manifest.xml")
_ODS_TAG = re.compile(rb"<table:(table|table-row|(?:covered-)?table-cell)(\s[^<>]*)?>")
_ODS_REPEATS = re.compile(rb"""repeated\s*=\s*["']\+?([0-9]+)""")
_COLUMN_LETTERS = 3
_CELL_BYTES = 32
_SPARE_CELLS = 2**22
_MOST_CELLS_A_BYTE = 4
_LAST_DAY = 2_900_000  # near the year 9999; a larger number only wears a date's format
_DATE = r"^\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d"


def workbook_sheets(content: bytes, name: str) -> Iterator[Sheet]:
    """Yield the visible sheets, loading each only when it is asked for."""
    try:
        yield from (_zipped_sheets if content.startswith(b"PK") else _xls_sheets)(content, name)
    except (UserError, MemoryError):
        raise
    except Exception as error:  # damaged bytes make the libraries raise almost anything
        raise UserError(
            "found an archive, or a workbook that is damaged or has a password; expected a table",
            where=name,
        ) from error


class _WorkbookSheet(Sheet):
    unit = "row"

    def __init__(self, name: str, texts: pl.DataFrame, margin: int = 0) -> None:
        self.name = name
        self._margin = margin  # the empty columns on the left, which `texts` leaves out
        self._is_date = texts.select(pl.all().str.contains(_DATE).fill_null(False)).to_numpy()
        self._cells = texts.select(
            pl.all().str.replace(r"^(\d{4}-\d\d-\d\d) 00:00:00$", "$1").fill_null("")
        )
        self._is_filled = self._cells.select(pl.all().str.contains(r"\S")).to_numpy()
        if len(found := np.argwhere(self._cells.select(pl.all() == _NO_RESULT).to_numpy())):
            raise UserError(
                "found a formula without a saved result; open the workbook in a spreadsheet "
                "program and save it",
                where=self._cell(*found[0]),
            )

    def rows(self, start: Row | None = None) -> Iterator[Row]:
        indices = np.flatnonzero(self._is_filled.any(axis=1))
        indices = indices[indices + 1 >= (start.line if start else 1)]
        for index, cells in zip(indices.tolist(), self._cells[indices].iter_rows(), strict=True):
            yield Row(index + 1, [""] * self._margin + list(cells))

    def check_names(self, lines: slice, columns: Sequence[int], *, may_be_dates: bool) -> None:
        inside = [column - self._margin for column in columns]
        dates = np.argwhere(self._is_date[lines, inside]).tolist()
        if dates and not (may_be_dates and len(dates) == self._is_filled[lines, inside].sum()):
            row, column = lines.start + dates[0][0], inside[dates[0][1]]
            raise UserError(
                f"found the date {self._cells[row, column]}; expected a name. Excel turns names "
                "such as SEPT2 and 4-6 into dates: format the cell as text and type the name again",
                where=self._cell(row, column),
            )

    def _cell(self, row: int, column: int) -> str:
        return f"{self.place(row + 1)}, column {self._margin + column + 1}"


def _sheet_name(name: str, title: str, sheets: int) -> str:
    return f"{name}, sheet {title!r}" if sheets > 1 else name


def _check_extent(height: int, width: int, stored_bytes: int, name: str) -> None:
    """A sheet is loaded as a full rectangle, so one far cell could exhaust the memory."""
    if height * width > _SPARE_CELLS + _MOST_CELLS_A_BYTE * stored_bytes:
        raise UserError(
            f"found a sheet with cells as far as row {height:,} and column {width:,}, and almost "
            "none between. Delete the stray cells, which Ctrl-End finds on each sheet",
            where=name,
        )
    Limit.TABLE_BYTES.check(height * width * _CELL_BYTES, name)


def _xls_sheets(content: bytes, name: str) -> Iterator[Sheet]:
    """Through xlrd, because fastexcel would give errors as empty and cannot be told the extent."""
    import xlrd.compdoc

    def text(cell: Any) -> str:
        match cell.ctype:
            case xlrd.XL_CELL_DATE if 0 <= cell.value < _LAST_DAY:
                return str(xlrd.xldate_as_datetime(cell.value, book.datemode))
            case xlrd.XL_CELL_NUMBER | xlrd.XL_CELL_DATE:
                return np.format_float_positional(cell.value, trim="-")
            case xlrd.XL_CELL_BOOLEAN:
                return "true" if cell.value else "false"
            case xlrd.XL_CELL_ERROR:
                return str(xlrd.error_text_from_code.get(cell.value, "#ERROR!"))
        return str(cell.value)

    _check_short_chain(xlrd.compdoc.CompDoc(content, logfile=io.StringIO()))
    book = xlrd.open_workbook(
        file_contents=content, logfile=io.StringIO(), on_demand=True, ragged_rows=True
    )
    for sheet in book:
        if sheet.ncols and not sheet.visibility:
            _check_extent(sheet.nrows, sheet.ncols, len(content), name)
            columns = zip_longest(*(map(text, row) for row in sheet))
            texts = pl.DataFrame([pl.Series(values=cells, dtype=pl.String) for cells in columns])
            yield _WorkbookSheet(_sheet_name(name, sheet.name, book.nsheets), texts)


def _check_short_chain(container: Any) -> None:
    """In a small file whose sectors lead round in a circle, xlrd would follow them for ever."""
    following = dict(enumerate(container.SSAT))
    for stream in container.dirlist:
        if stream.name.lower().endswith("book") and stream.tot_size < container.min_size_std_stream:
            sector = stream.first_SID
            while sector >= 0:
                sector = following.pop(sector)


def _zipped_sheets(content: bytes, name: str) -> Iterator[Sheet]:
    import fastexcel

    book = fastexcel.read_excel(_prepare(content, name))
    for title in book.sheet_names:
        texts = book.load_sheet(title, header_row=None, skip_rows=0, dtypes="string")
        if texts.width and texts.visible == "visible":
            numbers = book.load_sheet(title, header_row=None, skip_rows=0, dtypes="float")
            yield _WorkbookSheet(
                _sheet_name(name, title, len(book.sheet_names)),
                pl.DataFrame(list(map(_in_full, texts.to_polars(), numbers.to_polars()))),
                texts.available_columns()[0].absolute_index,
            )


def _in_full(texts: pl.Series, numbers: pl.Series) -> pl.Series:
    """Restore the digits that fastexcel rounds away when it writes a number as text."""
    is_rounded = (texts.cast(pl.Float64, strict=False) != numbers).fill_null(False)
    return numbers.cast(pl.String).zip_with(is_rounded, texts)


def _prepare(content: bytes, name: str) -> bytes:
    """Check the size, and retype as text the cells that fastexcel would give as empty."""
    prepared = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as archive, zipfile.ZipFile(prepared, "w") as copy:
        Limit.TABLE_BYTES.check(sum(part.file_size for part in archive.infolist()), name)
        for part in dict.fromkeys(archive.namelist()):
            xml = archive.read(part)
            if part.lower().endswith("workbook.bin"):
                raise UserError("found a binary workbook (.xlsb); save it as .xlsx", where=name)
            if part in _ODS_PARTS:  # fastexcel would wait for ever for a missing end tag
                expat.ParserCreate().Parse(xml, True)
            if b"sheetData" in xml:
                _check_extent(*_xlsx_extent(xml), len(xml), name)
                xml = _ERROR_CELL.sub(rb'\1"str"', xml) if b't="e"' in xml else xml
                if b"<f>" in xml:  # a script writes formulas without their results
                    xml = _UNCOMPUTED_CELL.sub(rf'\1 t="str"><v>{_NO_RESULT}</v>'.encode(), xml)
            if part == "content.xml":
                _check_extent(*_ods_extent(xml), len(xml), name)
            copy.writestr(part, xml)
    return prepared.getvalue()


def _xlsx_extent(xml: bytes) -> tuple[int, int]:
    cells = _FILLED_CELL.findall(xml)
    columns = {column.upper() for column, _ in cells}
    letters = max(columns, key=lambda column: (len(column), column), default=b"")
    if len(letters) > _COLUMN_LETTERS:
        raise ValueError("a cell lies beyond any sheet")
    width = reduce(lambda total, letter: 26 * total + letter - ord("A") + 1, letters, 0)
    return max(map(int, {row for _, row in cells}), default=0), width


def _ods_extent(xml: bytes) -> tuple[int, int]:
    height = width = row = column = 0
    for found in _ODS_TAG.finditer(xml):
        tag, attributes = found.groups(b"")
        count = int(repeats[1]) if (repeats := _ODS_REPEATS.search(attributes)) else 1
        if tag == b"table":
            row = 0
        elif tag == b"table-row":
            row, column = row + count, 0
        else:
            column += count
            if b"value" in attributes or b"formula" in attributes:
                height, width = max(height, row), max(width, column)
    return height, width
