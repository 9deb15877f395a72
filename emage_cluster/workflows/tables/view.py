"""Looking at a clustered table: its branches, rows, profiles and matrix."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from emage_cluster.clustering.clustered import ClusteredTable
from emage_cluster.clustering.pruning import part_of
from emage_cluster.clustering.tree import Tree
from emage_cluster.core.arrays import Floats, Indices
from emage_cluster.core.errors import NotFoundError, listing
from emage_cluster.core.names import NameIndex
from emage_cluster.core.table import Axis
from emage_cluster.formats.branches import branch_named
from emage_cluster.formats.cdt import row_names
from emage_cluster.render.scales import Scale
from emage_cluster.workflows.tables.profiles import profile_record

_SYMBOL = re.compile(r"\S+$|[^\W\d]\S*\d\S*")  # a name of one word, or one that opens like `RPL3`


class Selection(NamedTuple):
    """A part of a table; by default, all of it.

    A branch is a node of the tree files, such as `NODE12X`, or displayed positions from 1, such
    as `20-45`. Without `branch`, `search` chooses the rows that it finds.
    """

    branch: str | None = None
    column_branch: str | None = None
    search: str | None = None


class TableMatch(NamedTuple):
    """What one search term found, as display positions, or else close names."""

    term: str
    rows: list[int]
    columns: list[int]
    suggestions: list[str]


@dataclass(frozen=True, eq=False)
class ShownAxis:
    """A table's rows or columns as they are displayed. `names` are in the table's order."""

    noun: str
    axis: Axis
    names: Sequence[str]
    tree: Tree | None

    @cached_property
    def order(self) -> Indices:
        """The item at each display position."""
        return self.tree.order if self.tree else np.arange(len(self.axis))

    @cached_property
    def positions(self) -> Indices:
        """Each item's display position."""
        return np.argsort(self.order)

    @property
    def labels(self) -> dict[str, Sequence[str]]:
        """The labels that mean something to a reader, as the leaf names of a CDT do not."""
        labels = self.axis.labels
        return {title: labels[title] for title in labels if title not in ("GID", "AID")}

    def detail(self, item: int) -> str:
        """An item's name on one line, unless it only repeats the ID."""
        name = self.names[item]
        return "" if name == self.axis.ids[item] else " ".join(name.split())

    def items(self, branch: str | None) -> Indices:
        """A branch's items, in display order."""
        if not branch:
            return self.order
        stretch = re.fullmatch(r"\s*(\d{1,9})[-–](\d{1,9})\s*", branch)
        if self.tree and not stretch:
            return self.tree.leaves(branch_named(self.tree, branch.upper().replace("ARRY", "GENE")))
        if stretch and 1 <= int(stretch[1]) <= int(stretch[2]) <= len(self.axis):
            return self.order[int(stretch[1]) - 1 : int(stretch[2])]
        raise NotFoundError(
            f"found the branch {branch!r}; expected {self.noun} within 1-{len(self.axis)}"
            + ("" if self.tree else ", as they have no tree")
        )


class TableView:
    """A clustered table under a name, with `notes` on where it came from.

    `scale` is the colour scale to open with; by default, one that suits the values.
    """

    def __init__(
        self,
        clustered: ClusteredTable,
        name: str = "table",
        notes: Sequence[str] = (),
        scale: Scale | None = None,
    ) -> None:
        self.clustered, self.name, self.notes = clustered, name, notes
        table = clustered.table
        self.values = table.values
        self.scale = scale or Scale.suiting(table.values)
        self.rows = ShownAxis("rows", table.rows, _row_names(table.rows), clustered.row_tree)
        titles = table.columns.labels.get("title", table.columns.names)  # GEO's
        self.columns = ShownAxis("columns", table.columns, titles, clustered.column_tree)

    @property
    def nbytes(self) -> int:
        """Roughly the memory held, with the labels and their index."""
        return self.values.nbytes + 2_000 * sum(self.values.shape)

    @cached_property
    def names(self) -> NameIndex:
        """The rows and then the columns, by ID or symbol, or else by the words of any label."""
        ids, symbols, notes = list[str](), list[str](), list[str]()
        for side in self.rows, self.columns:
            ids += side.axis.ids
            for item, name in enumerate(side.names):
                symbol = _SYMBOL.match(name.strip())
                symbols.append(symbol[0] if symbol else side.axis.ids[item])
            notes += map(" ".join, zip(side.axis.ids, *side.labels.values(), strict=True))
        return NameIndex([ids, symbols], [notes])

    def search(self, query: str) -> list[TableMatch]:
        """Find rows and columns."""
        count, matches = len(self.values), []
        for term, items, suggestions in self.names.search(query):
            found = np.array(items, np.int64)
            rows = np.sort(self.rows.positions[found[found < count]])
            columns = np.sort(self.columns.positions[found[found >= count] - count])
            matches.append(TableMatch(term, rows.tolist(), columns.tolist(), suggestions))
        return matches

    def chosen(self, selection: Selection) -> tuple[Indices, Indices]:
        """The rows and the columns of a selection, in display order. A search may find no rows."""
        rows = self.rows.items(selection.branch)
        if selection.search and not selection.branch:
            found = {at for match in self.search(selection.search) for at in match.rows}
            rows = rows[sorted(found)]
        return rows, self.columns.items(selection.column_branch)

    def part(self, selection: Selection) -> ClusteredTable:
        """A selection as a table of its own, with what joins it of both trees."""
        rows, columns = self.chosen(selection)
        if not len(rows):
            matches = self.search(selection.search or "")
            close = [name for match in matches for name in match.suggestions]
            hint = f"; did you mean {listing(close)}?" if close else ""
            raise NotFoundError(f"found no row for the search {selection.search!r}{hint}")
        return part_of(self.clustered, np.sort(rows), np.sort(columns))

    def profiles(self, selection: Selection, *, tree_order: bool = False) -> dict[str, Any]:
        """A selection's profiles. Columns keep the table's order, which a time course needs."""
        rows, columns = self.chosen(selection)
        columns = columns if tree_order else np.sort(columns)
        titles = [self.columns.names[column] for column in columns.tolist()]
        return profile_record(self.values[np.ix_(rows, columns)], titles)

    def matrix(self, rows: slice, columns: slice) -> Floats:
        """A window on the values, whose axes are in display order."""
        return self.values[np.ix_(self.rows.order[rows], self.columns.order[columns])]


def captions(axis: Axis) -> list[str]:
    """Each ID, followed by its name if it has one."""
    pairs = zip(axis.ids, row_names(axis), strict=True)
    return [key if name in (key, "") else f"{key} {name}" for key, name in pairs]


def _row_names(rows: Axis) -> Sequence[str]:
    """What a CDT would hold under NAME or, failing that, the first label with letters in it."""
    others = (cells for title, cells in rows.labels.items() if title != "GID")
    worded = (cells for cells in others if any(map(str.isalpha, "".join(cells))))
    return next(worded, rows.ids) if (names := row_names(rows)) is rows.ids else names
