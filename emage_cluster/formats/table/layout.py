"""Where a table's header is, and what the rows around it say about its columns."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise, takewhile

from emage_cluster.core.errors import UserError
from emage_cluster.core.names import folded
from emage_cluster.formats.table import geo
from emage_cluster.formats.table.cells import is_number, is_value, titles_names
from emage_cluster.formats.table.sheets import Row, Sheet

_SAMPLE_ROWS = 200
_SAMPLE_CELLS = 20_000


@dataclass
class Layout:
    """The top of a table.

    Attributes
    ----------
    sample
        The first rows of values.
    label_columns
        The columns that the format itself declares to be IDs or labels.
    declared_rows
        The count that a GCT file promises.
    """

    titles: list[str]
    header_line: int = 0
    skipped_lines: int = 0
    sample: list[Row] = field(default_factory=list)
    annotations: list[geo.Annotation] = field(default_factory=list)
    label_columns: set[int] = field(default_factory=set)
    declared_rows: int | None = None

    def find(self, keyword: str) -> int | None:
        """Find one of Cluster 3.0's special columns. They never come first."""
        titles = enumerate(self.titles)
        return next((i for i, title in titles if i and title.strip().upper() == keyword), None)

    @property
    def has_numbers(self) -> bool:
        """Whether most of the first rows hold a number."""
        return 2 * sum(any(map(is_number, row.cells)) for row in self.sample) > len(self.sample)

    @property
    def has_gid(self) -> bool:
        """Whether the first column holds a CDT file's leaf names."""
        return folded(self.titles[0]) == "gid" and (
            self.find("GWEIGHT") is not None
            or any(re.fullmatch(r"GENE\d+X", row.cells[0]) for row in self.sample)
        )


def find_layout(sheet: Sheet, id_column: object) -> Layout | None:
    """Read the top of a sheet, or give None where nothing has the shape of a table."""
    rows = _top_rows(sheet)
    counts = _gct_counts(rows)
    start = 2 if counts else _header_index(sheet, rows, id_column)
    if start is None:
        return None
    header = rows[start]
    below = [row for row in rows[start + 1 :] if not row.is_comment]
    titles = _titles(header, below)
    layout = Layout(titles, header.line, 0 if counts else start, below)
    layout.annotations = geo.sample_annotations(rows[:start], titles)
    described = _annotation_rows(below)
    if counts:
        layout.declared_rows = counts[0]
        labels, described = counts[2:] or (1, 0)
        layout.label_columns = set(range(min(labels + 1, len(titles))))
    elif start and rows[start - 1].cells[0] == "!dataset_table_begin":
        layout.label_columns = {i for i, title in enumerate(titles) if not title.startswith("GSM")}
    elif layout.has_gid:
        layout.label_columns = set(range(layout.find("GWEIGHT") or 2))
    for row in below[:described]:
        title = "AID" if folded(row.cells[0]) == "aid" else row.cells[0]
        layout.annotations.append((title, row.padded(len(titles))))
    layout.sample = below[described:]
    return layout


def _top_rows(sheet: Sheet) -> list[Row]:
    """Take any amount of preamble, and enough rows after it to judge the table by."""
    rows, plain_rows, valued_rows, cells = [], 0, 0, 0
    for row in sheet.rows():
        rows.append(row)
        if not row.is_marked:
            plain_rows += 1
            valued_rows += any(map(is_number, row.cells[-20:]))
            cells += len(row.cells)
        if plain_rows >= _SAMPLE_ROWS or (cells > _SAMPLE_CELLS and valued_rows > 5):
            break
    return rows


def _gct_counts(rows: Sequence[Row]) -> list[int]:
    """Rows and columns and, from version 1.3, the annotations of each. Empty if not a GCT."""
    if len(rows) < 3 or len(rows[2].cells) < 3 or rows[0].cells[0].strip() not in ("#1.2", "#1.3"):
        return []
    counts = " ".join(rows[1].cells).split()
    is_valid = len(counts) in (2, 4) and all(re.fullmatch("[0-9]{1,9}", n) for n in counts)
    return [int(count) for count in counts] if is_valid else []


def _header_index(sheet: Sheet, rows: Sequence[Row], id_column: object) -> int | None:
    """Find the header below any titles, and make sure that it is not a row of values."""
    for index, row in enumerate(rows[:-1]):
        if row.cells[0] in geo.TABLE_STARTS:
            return index + 1
    found = _fullest_heading(rows)
    if found is None or found == len(rows) - 1:
        return None
    header, above = rows[found], rows[found - 1]
    if id_column in header.cells or not _is_shaped_like(header, rows[found + 1]):
        return found
    if found and above.is_marked and len(above.cells) == len(header.cells) < 2 * len(above.filled):
        return found - 1  # a header that starts with `#`
    if _are_numbered_titles(header, rows[found + 1]):
        return found
    raise UserError(
        "found numbers where the column titles should be; add a header row or, if this is one, "
        f"choose {header.cells[min(header.filled)]!r} as the ID column",
        where=sheet.place(header.line),
    )


def _fullest_heading(rows: Sequence[Row]) -> int | None:
    """Take the first row that spans half the table, unless a fuller row of words soon follows."""
    unmarked = {index: row.filled for index, row in enumerate(rows) if not row.is_marked}
    used = set().union(*unmarked.values())
    if len(used) < 2:
        return None
    best, best_span, valued_rows = None, 0.0, 0
    first, last = min(used), max(used)
    for index, filled in unmarked.items():
        row = rows[index]
        # The first title may be empty, or left out as R does.
        span = len(filled - {first}) + (0.5 if len(row.cells) == last else 0)
        if 2 * span < len(used) - 1:
            continue
        has_values = any(is_value(row.cells[column]) for column in filled)
        is_worded = not has_values or titles_names(row.cells[min(filled)])
        is_set_apart = not valued_rows and row.line > rows[index - 1].line + 1
        if best is None or (is_worded and span + is_set_apart / 4 > best_span):
            best, best_span = index, span
        valued_rows += has_values
        if valued_rows > 3:
            break
    return best


def _is_shaped_like(header: Row, row: Row) -> bool:
    """Whether a header has no familiar title, and numbers wherever the next row has them."""
    over = [a for a, b in zip(header.cells[1:], row.cells[1:], strict=False) if is_number(b)]
    return (
        min(header.filled) <= min(row.filled)
        and len(header.cells) >= len(row.cells)
        and not any(titles_names(cell) or cell == "GWEIGHT" for cell in header.cells)
        and all(map(is_value, over))
        and any(map(is_number, over))
    )


def _are_numbered_titles(header: Row, row: Row) -> bool:
    """Recognise the rising times of a time course, and whole numbers above fractions."""
    titles = [cell.strip() for cell in header.cells[1:] if is_number(cell)]
    if len(titles) < 3 or not all(re.fullmatch(r"[0-9]+(\.[27]?5)?", title) for title in titles):
        return False
    fractions = [cell for cell in row.cells[1:] if re.fullmatch(r"-?[0-9]*[.,][0-9]+", cell)]
    return all(a < b for a, b in pairwise(map(float, titles))) or (
        len(set(titles)) == len(titles) < 2 * len(fractions)
    )


def _titles(header: Row, below: Sequence[Row]) -> list[str]:
    """Give every column a title, allowing for R's short header and for trailing separators."""
    titles = header.cells
    if not below:
        return titles
    [(width, _)] = Counter(len(row.cells) for row in below).most_common(1)
    if width == len(titles) + 1 and 2 * sum(width - 1 in row.filled for row in below) > len(below):
        # Unquoted decimal commas add a cell too, but then there is a title for the IDs.
        seconds = [row.cells[1] for row in below if len(row.cells) > 1]
        if not (titles_names(titles[0]) and all(map(is_number, seconds))):
            return ["", *titles]
    used = max(max(row.filled) for row in below) + 1
    if used > len(titles):
        return titles
    return (titles + [""] * width)[: max(width, used, max(header.filled) + 1)]


def _annotation_rows(below: Sequence[Row]) -> int:
    """Count a CDT file's rows of text about its columns: AID, and any others above EWEIGHT."""
    worded = list(
        takewhile(
            lambda row: not (is_value(row.cells[-1]) or any(map(is_number, row.cells))), below
        )
    )
    if len(worded) < len(below) and folded(below[len(worded)].cells[0]) == "eweight":
        return len(worded)
    # AID is also the name of a gene.
    return sum(folded(row.cells[0]) == "aid" and "ARRY" in "".join(row.cells) for row in below[:1])
