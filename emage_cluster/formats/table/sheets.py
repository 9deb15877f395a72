"""Rows of text cells, numbered as the user sees them."""

import csv
import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from emage_cluster.core.errors import UserError

_SEPARATORS = "\t;,"  # the less likely inside a cell, the earlier
_COMMENT_STARTS = ("#", "!", "^")  # the last two are GEO's
_ROW_LINES = 100  # how far a closing quote is looked for
_LINE = re.compile(rb"(?!\Z)([^\r\n]*)(?:\r\n?|\n|\Z)")
# A CDT that no spreadsheet has saved again, and so quoted: that would shorten the weights.
_CLUSTER3_OUTPUT = re.compile(
    rb"(GID\t)?[^\t\n]*\tNAME\tGWEIGHT\t.*\n(AID\t.*\n)?EWEIGHT\t+-?[0-9]+\.[0-9]{6}\s"
)


class Row(NamedTuple):
    """The cells that start on a line, counted from 1. In text, `offset` is their first byte."""

    line: int
    cells: list[str]
    offset: int = 0

    @property
    def filled(self) -> set[int]:
        """The positions of the cells that hold more than space."""
        return {index for index, cell in enumerate(self.cells) if cell.strip()}

    def padded(self, width: int) -> list[str]:
        """Exactly `width` cells, with empty ones added at the end."""
        return self.cells[:width] + [""] * (width - len(self.cells))

    @property
    def is_blank(self) -> bool:
        return not any(map(str.strip, self.cells))

    @property
    def is_marked(self) -> bool:
        """Whether it starts as a comment does."""
        return self.cells[0].startswith(_COMMENT_STARTS)

    @property
    def is_comment(self) -> bool:
        """Whether it is a remark, and not a row named `#7`."""
        return self.is_marked and (self.cells[0].startswith("# ") or self.filled == {0})


class Sheet(ABC):
    """A text file, or one sheet of a workbook."""

    name: str
    separator = ""
    unit = "line"

    @abstractmethod
    def rows(self, start: Row | None = None) -> Iterator[Row]:
        """Yield the rows that are not blank, from the top or from `start`."""

    def place(self, line: int) -> str:
        """Name a line for a message."""
        return f"{self.name}, {self.unit} {line}"

    def check_names(self, lines: slice, columns: Sequence[int], *, may_be_dates: bool) -> None:
        """Refuse dates that a spreadsheet has put in place of names. Text is as it was typed.

        `lines` count from 0. With `may_be_dates`, cells that are all dates are taken as meant.
        """
        return


class TextSheet(Sheet):
    """UTF-8 text with any line ends, split by the separator that divides it most evenly."""

    def __init__(self, name: str, content: bytes) -> None:
        self.name = name
        self.content = content
        self.has_quoting = not _CLUSTER3_OUTPUT.match(content)
        lines = (text.strip(" ") for text in self.lines())
        unmarked = (line for line in lines if line and not line.startswith(_COMMENT_STARTS))
        sample = [re.sub(r'"[^"]*"', "_", line) for line in islice(unmarked, 50)]
        self.separator = mark = max(_SEPARATORS, key=lambda mark: _evenness(sample, mark))
        # Hand-typed files have a space after every comma, which is no part of a cell.
        self.is_spaced = mark != "\t" and all(
            line.rstrip(mark).count(mark) == line.count(mark + " ") for line in sample[-5:]
        )

    def rows(self, start: Row | None = None) -> Iterator[Row]:
        line, offset = (start.line, start.offset) if start else (1, 0)
        while offset < len(self.content):
            text, end = next(self._lines(offset))
            cells, line_count = text.split(self.separator), 1
            needs_parsing = self.is_spaced or (self.has_quoting and '"' in text)
            if needs_parsing and (unquoted := self._unquote(text, offset)):
                cells, line_count = unquoted
                *_, (_, end) = islice(self._lines(offset), line_count)
            elif self.separator != "\t" and text.count('"') % 2 and text[0] not in _COMMENT_STARTS:
                raise UserError("found a quote that is never closed", where=self.place(line))
            row = Row(line, cells, offset)
            if not row.is_blank:
                yield row
            line, offset = line + line_count, end

    def lines(self) -> Iterator[str]:
        """Yield every line, blank or not, without its end."""
        return (text for text, _ in self._lines(0))

    def _lines(self, offset: int) -> Iterator[tuple[str, int]]:
        """Yield each line's text, and the offset of the next."""
        for line in _LINE.finditer(self.content, offset):
            try:
                text = line[1].decode()
            except UnicodeDecodeError as error:
                raise UserError(
                    "found text in another encoding; expected UTF-8, as in the lines above",
                    where=self.place(len(self.content[: line.end(1)].splitlines())),
                ) from error
            yield text, line.end()

    def _unquote(self, first: str, offset: int) -> tuple[list[str], int] | None:
        """Give a row's cells and its count of lines, or None if its quotes are mere characters.

        Cluster 3.0 and its kin know no quoting, and a stray quote must not swallow rows.
        """
        lines = (text.rstrip(" ") + "\n" for text, _ in islice(self._lines(offset), _ROW_LINES))
        strict = self.separator == "\t" or first.count('"') % 2 == 1
        reader = csv.reader(
            lines, delimiter=self.separator, skipinitialspace=self.is_spaced, strict=strict
        )
        try:
            cells = next(reader)
        except csv.Error:
            return None
        row_separators = max(len(cells) - 1, 1)
        if any("\n" in cell and cell.count(self.separator) >= row_separators for cell in cells):
            return None
        return cells, reader.line_num


def _evenness(lines: list[str], separator: str) -> int:
    """Count the lines that a separator divides, and again those that it divides alike."""
    counts = Counter(line.count(separator) for line in lines if separator in line.strip())
    return counts.total() + max(counts.values(), default=0)


def quoted(cell: str) -> str:
    """Show a cell in a message, however long it is."""
    return repr(cell if len(cell) <= 40 else cell[:39] + "…")
