"""A file that gives cases their classes: a list of members, or a table of cases and classes."""

from collections.abc import Callable

from emage_cluster.core.errors import UserError
from emage_cluster.formats.table.files import FilePath, open_sheets
from emage_cluster.formats.table.records import read_names
from emage_cluster.formats.table.sheets import Row, Sheet, quoted

IsCase = Callable[[str], bool]
Columns = dict[str, list[str]]


def read_class_file(source: FilePath, is_case: IsCase) -> tuple[list[str], Columns]:
    """Give the cases' names, and each further column's cells by its title. A list has none.

    `is_case` tells names from other text: a table may lack a header, or start with row numbers.
    """
    for sheet in open_sheets(source):
        rows = _rows(sheet, is_case)
        if not rows:
            continue
        wide = [row for row in rows if len(row.filled) > 1]
        if len(rows) == 1 or not wide or _is_list(wide, is_case):
            break
        # Lines of one cell above the table are its title.
        first = next(row for row in rows if row is wide[0] or is_case(row.cells[0].strip()))
        return _columns(sheet, rows[rows.index(first) :], is_case)
    names = read_names(source)
    return [word for name in names for word in ([name] if is_case(name) else name.split())], {}


def _rows(sheet: Sheet, is_case: IsCase) -> list[Row]:
    """Names may hold spaces, so spaces split cells only where that uncovers the names."""
    rows = [row for row in sheet.rows() if not row.is_comment]
    if any(row.filled != {0} or is_case(row.cells[0].strip()) for row in rows):
        return rows
    return [row._replace(cells=row.cells[0].split()) for row in rows]


def _is_list(rows: list[Row], is_case: IsCase) -> bool:
    """With several names to a line, first and later cells alike are mostly cases, each once."""
    lines = [[row.cells[column].strip() for column in sorted(row.filled)] for row in rows]
    first, later = [line[0] for line in lines], [cell for line in lines for cell in line[1:]]
    return all(2 * sum(map(is_case, set(cells))) > len(cells) for cells in (first, later))


def _columns(sheet: Sheet, rows: list[Row], is_case: IsCase) -> tuple[list[str], Columns]:
    width = max(len(row.cells) for row in rows)
    cells = [[cell.strip() for cell in row.padded(width)] for row in rows]
    if {len(rows[0].cells) + 1} == {len(row.cells) for row in rows[1:]} and not is_case(
        cells[0][0]
    ):
        cells[0] = ["", *cells[0][:-1]]  # R leaves out the corner
    columns = [list(column) for column in zip(*cells, strict=True) if any(column)]
    named = max(range(len(columns)), key=lambda place: sum(map(is_case, set(columns[place]))))
    names, *others = columns[named:] if named < len(columns) - 1 else [columns[-1], *columns[:-1]]
    if is_case(names[0]):
        titles = ["class"] if len(others) == 1 else [f"column {n + 2}" for n in range(len(others))]
        return names, dict(zip(titles, others, strict=True))
    titles = [column[0] for column in others]
    for title in titles:
        if titles.count(title) > 1:
            problem = f"found {titles.count(title)} columns titled {quoted(title)}; expected one"
            raise UserError(problem, where=sheet.place(rows[0].line))
    return names[1:], {column[0] or "class": column[1:] for column in others}
