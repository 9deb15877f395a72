"""The columns that the user chooses, and those that the header alone settles."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from emage_cluster.core.errors import UserError, listing
from emage_cluster.core.names import folded
from emage_cluster.formats.table.cells import counts_rows, titles_names
from emage_cluster.formats.table.layout import Layout
from emage_cluster.formats.table.sheets import quoted

ColumnChoice = str | int | Iterable[str | int]
"""Titles, numbers from 1 and ranges, in a list or joined by commas: `"3-9,12,heat shock"`."""


def choose_columns(choice: ColumnChoice, titles: Sequence[str], where: str) -> list[int]:
    """Find the chosen columns, from 0, in the order given."""
    if not isinstance(choice, Iterable):
        parts: list[str | int] = [choice]
    elif isinstance(choice, str):
        parts = [choice] if choice in titles else [*choice.split(",")]
    else:
        parts = list(choice)
    return list(dict.fromkeys(index for part in parts for index in _find(part, titles, where)))


def _find(part: str | int, titles: Sequence[str], where: str) -> Sequence[int]:
    text = str(part).strip()
    numbered = range(0)
    if span := re.fullmatch(r"#?([0-9]{1,9})(\s*[-–:]\s*([0-9]{0,9}))?", text):
        first, last = int(span[1]), int(span[3] or len(titles)) if span[2] else int(span[1])
        numbered = range(first - 1, last) if 1 <= first <= last <= len(titles) else range(0)
    titled = [
        i for i, title in enumerate(titles) if title.strip() == text and isinstance(part, str)
    ]
    if titled and numbered and titled != list(numbered):
        raise UserError(
            f"{text!r} is both a position and the title of column {titled[0] + 1}; "
            f"write #{text} for the one or #{titled[0] + 1} for the other",
            where=where,
        )
    alike = (i for i, title in enumerate(titles) if folded(title) == folded(text) != "")
    if found := titled or numbered or ([] if span else list(alike)):
        return found
    raise UserError(
        f"found no column {quoted(text)}; expected a number or range within 1-{len(titles)}, "
        f"or one of {listing(map(quoted, titles))}",
        where=where,
    )


@dataclass(frozen=True)
class Plan:
    """What is settled before any values are read. Columns count from 0.

    Attributes
    ----------
    first
        The first column after any empty margin or GID.
    special
        GWEIGHT and GORDER, where present.
    text_columns
        Those that are no values, and so must be loaded as typed.
    """

    id_column: int | None
    data_columns: list[int] | None
    first: int
    special: dict[str, int]
    text_columns: set[int]


def plan_columns(
    layout: Layout, id_column: str | int | None, data_columns: ColumnChoice | None, where: str
) -> Plan:
    """Apply the user's choices, and mark the columns whose text must be kept."""
    titles = layout.titles
    ids = [] if id_column is None else choose_columns([id_column], titles, where)
    if len(ids) > 1:
        found = listing(index + 1 for index in ids)
        raise UserError(f"{id_column!r} means columns {found}; expected one ID column", where=where)
    # Spreadsheets often have empty columns to the left of a table.
    margin = min((min(row.filled) for row in layout.sample), default=0)
    first = 1 if layout.has_gid else 0 if any(titles[:margin]) else margin
    weights = {key: i for key in ("GWEIGHT", "GORDER") if (i := layout.find(key)) is not None}
    for key, index in weights.items():
        if index == (ids[0] if ids else first):
            problem = f"column {index + 1} is Cluster 3.0's {key}; choose another ID column"
            raise UserError(problem, where=where)
    if data_columns is None:
        data = None
        text = {index for index, title in enumerate(titles) if titles_names(title)}
        text |= {*layout.label_columns, *range(first), *(ids or [first])}
        firsts = [row.cells[first] for row in layout.sample if len(row.cells) > first]
        if counts_rows(firsts) or not any(titles[: first + 1]):  # row numbers, as R writes them
            text.add(first)
    else:
        data = choose_columns(data_columns, titles, where)
        data = [index for index in data if index not in weights.values()]
        if not data:
            raise UserError("found no data column among those chosen", where=where)
        if (taken := ids[0] if ids else first) in data:
            raise UserError(
                f"column {taken + 1} holds the IDs; leave it out of the data columns, "
                "or choose another ID column",
                where=where,
            )
        text = set(range(len(titles))) - set(data)
    return Plan(ids[0] if ids else None, data, first, weights, text - set(weights.values()))
