"""An uploaded table: reading it once to say what it holds, and again for each analysis."""

import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from emage_cluster.core.errors import UserError, counted, listing
from emage_cluster.core.table import Table
from emage_cluster.jobs.entries import Entry
from emage_cluster.jobs.job import Facts, Job
from emage_cluster.jobs.workspace import Workspace
from emage_cluster.workflows.tables.opening import clustered_suffix

TABLE = "table"
UPLOAD = "upload"

_PREVIEW_ROWS, _PREVIEW_LABELS, _PREVIEW_COLUMNS = 5, 3, 100
_LONGEST_CELL = 40


def table_among(names: list[str]) -> str:
    """The file to read: the only one, or else the only CDT."""
    tables = [name for name in names if clustered_suffix(name) not in ("gtr", "atr")]
    found = [name for name in tables if clustered_suffix(name)] or tables
    if len(found) != 1:
        raise UserError(
            f"found {counted(len(found), 'table')} in {listing(names, 5)}; "
            "expected one table, or one CDT together with its GTR and ATR"
        )
    return found[0]


def read_upload(job: Job, source: int, id_column: str | None, data_columns: str | None) -> Facts:
    """Take over an upload's files, or copy an earlier table's, and say what they hold.

    A table that cannot be read is kept too, with its `problem`: a choice of columns may solve it.
    """
    earlier = job.workspace.entry(source)
    shutil.copytree(earlier.folder, job.folder, dirs_exist_ok=True)
    name = table_among(job.entry.names())
    path, choices = job.folder / name, {"id_column": id_column, "data_columns": data_columns}
    facts: dict[str, Any] = {"file": name, "choices": choices, "head": [], "problem": ""}
    job.progress("Reading the table", 0, 1)
    try:
        facts |= _contents(job, path, choices)
    except UserError as error:
        facts["problem"] = job.workspace.without_paths(str(error))
    with suppress(UserError):  # then it is the problem already
        facts["head"] = _head(path)
    if earlier.kind == UPLOAD:
        job.supersede(earlier)
    return facts


def readable_tables(workspace: Workspace) -> list[Entry]:
    """A workspace's tables that can be analysed, oldest first."""
    return [entry for entry in workspace.entries(TABLE) if not entry.facts["problem"]]


def table_entry(workspace: Workspace, number: int) -> Entry:
    """A table that can be analysed."""
    entry = workspace.entry(number, TABLE)
    if entry.facts["problem"]:
        raise UserError(entry.facts["problem"])
    return entry


def load_table(workspace: Workspace, number: int) -> Table:
    """Read a table with the columns that its owner chose."""
    from emage_cluster.formats.table import read_table

    entry = table_entry(workspace, number)
    return read_table(entry.file(entry.facts["file"]), **entry.facts["choices"])[0]


def _contents(job: Job, path: Path, choices: dict[str, Any]) -> dict[str, Any]:
    from emage_cluster.formats.cdt_reader import read_clustered
    from emage_cluster.formats.table import read_table

    table, report = read_table(path, **choices)
    is_set = False
    if clustered_suffix(path.name) and not any(choices.values()):
        try:
            read_clustered(path, job.note)
            is_set = True
        except UserError as error:
            job.note(f"The trees cannot be shown, but the table can be analysed. {error}.")
    return {
        "report": str(report),
        "shape": table.values.shape,
        "is_set": is_set,
        "preview": _preview(table),
    }


def _preview(table: Table) -> dict[str, Any]:
    """The top left corner as it was understood. The first `labels` columns are text."""
    labels = dict(list(table.rows.labels.items())[:_PREVIEW_LABELS])
    rows = [[table.corner, *labels, *table.columns.ids[:_PREVIEW_COLUMNS]]]
    for at, values in enumerate(table.values[:_PREVIEW_ROWS, :_PREVIEW_COLUMNS].tolist()):
        numbers = ["" if np.isnan(value) else f"{value:.10g}" for value in values]
        rows.append([table.rows.ids[at], *(cells[at] for cells in labels.values()), *numbers])
    return {"labels": 1 + len(labels), "rows": [_shortened(row) for row in rows]}


def _head(path: Path) -> list[list[str]]:
    """The header and the first rows as they stand in the file."""
    from emage_cluster.formats.table.reader import first_table

    _, layout = first_table(path, None)
    rows = [layout.titles, *(row.cells for row in layout.sample[:_PREVIEW_ROWS])]
    return [_shortened(row[:_PREVIEW_COLUMNS]) for row in rows]


def _shortened(cells: list[str]) -> list[str]:
    return [cell if len(cell) <= _LONGEST_CELL else cell[:_LONGEST_CELL] + "…" for cell in cells]
