"""A CDT file with its GTR and ATR, read from any program that writes them.

`formats.cdt` shows the layout. Node and leaf names are arbitrary, and a child is a leaf of the
CDT or a node from an earlier line. A tree file may have Java TreeView's header line, and further
columns such as colours.
"""

import math
import os
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from emage_cluster.clustering.clustered import ClusteredTable
from emage_cluster.clustering.tree import Tree
from emage_cluster.core.errors import NotFoundError, UserError, counted, listing
from emage_cluster.formats.table import read_table
from emage_cluster.formats.table.files import open_sheets
from emage_cluster.formats.table.sheets import Row, quoted

_HEADER = ["NODEID", "LEFT", "RIGHT", "CORRELATION"]


def read_clustered(
    path: str | os.PathLike[str], note: Callable[[str], None] | None = None
) -> ClusteredTable:
    """Read a CDT file, and the tree files of the same name that it calls for.

    The table is in the file's order, and heights are 1 − the files' values. A table without a GID
    column has no row tree, and one without an AID row has no column tree. `path` may also name
    the GTR or ATR. A tree file that is absent is an error unless `note` is there to hear of it.
    """
    path = Path(path)
    if _without_gz(path).suffix.lower() in (".gtr", ".atr"):
        path = _companion(path, ".cdt", "is a tree")
    table, _ = read_table(path)

    def tree(leaves: Sequence[str] | None, suffix: str, reason: str) -> Tree | None:
        if not leaves:
            return None
        try:
            return _read_tree(_companion(path, suffix, reason), leaves, path.name)
        except NotFoundError as error:
            if note is None:
                raise
            note(f"{error}, so it is shown without that tree.")
            return None

    return ClusteredTable(
        table,
        tree(table.rows.labels.get("GID"), ".gtr", "has a GID column"),
        tree(table.columns.labels.get("AID"), ".atr", "has an AID row"),
    )


def _without_gz(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def _companion(path: Path, suffix: str, reason: str) -> Path:
    for ending in (suffix, suffix.upper(), suffix + ".gz"):
        if (found := _without_gz(path).with_suffix(ending)).is_file():
            return found
    expected = _without_gz(path).with_suffix(suffix).name
    raise NotFoundError(f"this file {reason}, but found no {expected} beside it", where=path.name)


def _read_tree(path: Path, leaves: Sequence[str], cdt_name: str) -> Tree:
    unjoined = {name.strip(): leaf for leaf, name in enumerate(leaves)}
    if len(unjoined) < len(leaves):
        [(name, times)] = Counter(map(str.strip, leaves)).most_common(1)
        raise UserError(f"found the leaf {quoted(name)} {times} times", where=cdt_name)
    sheet = next(open_sheets(path))
    rows = [row for row in sheet.rows() if not row.is_marked]
    titles = [cell.strip().upper() for cell in rows[0].cells] if rows else []
    # Java TreeView also takes TIME, which like a correlation grows towards the leaves.
    is_timed = "NODEID" in titles and "TIME" in titles and "CORRELATION" not in titles
    columns = [0, 1, 2, 3]
    if "NODEID" in titles:
        wanted = [*_HEADER[:3], "TIME"] if is_timed else _HEADER
        columns = [titles.index(name) if name in titles else at for at, name in enumerate(wanted)]
        del rows[0]

    children, levels = np.empty((len(rows), 2), np.int64), np.empty(len(rows))
    for merge, row in enumerate(rows):
        place = sheet.place(row.line)
        node, pair, levels[merge] = _parse(row, columns, place)
        for side, child in enumerate(pair):
            if child not in unjoined:
                raise UserError(
                    f"found {quoted(child)}; expected a leaf of {cdt_name} or a node from an "
                    "earlier line, not yet joined",
                    where=place,
                )
            children[merge, side] = unjoined.pop(child)
        if unjoined.setdefault(node, len(leaves) + merge) != len(leaves) + merge:
            raise UserError(f"found the name {quoted(node)} a second time", where=place)
    if len(unjoined) > 1:
        raise UserError(
            f"found {counted(len(rows), 'merge')}; expected {len(leaves) - 1:,} for the leaves of "
            f"{cdt_name}. Left unjoined: {listing(unjoined, 4)}",
            where=path.name,
        )
    return Tree.from_merges(children, (levels.max(initial=0) if is_timed else 1) - levels)


def _parse(row: Row, columns: Sequence[int], place: str) -> tuple[str, list[str], float]:
    if len(row.cells) <= max(columns):
        found = counted(len(row.cells), "cell")
        raise UserError(f"found {found}; expected a node, two children and a number", where=place)
    node, *pair, text = (row.cells[column].strip() for column in columns)
    try:
        level = float(text.replace(",", ".").replace("−", "-"))
    except ValueError:
        level = math.nan
    if not math.isfinite(level):
        raise UserError(f"found {quoted(text)}; expected a finite number", where=place)
    return node, pair, level
