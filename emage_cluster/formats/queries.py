"""A file of searches: one query a line, its genes split by spaces or commas."""

from pathlib import Path

from emage_cluster.core.errors import UserError
from emage_cluster.core.names import folded
from emage_cluster.formats.table.files import FilePath, open_sheets
from emage_cluster.formats.table.records import rows_of_names

_HEADINGS = ("query", "queries", "gene", "genes")


def read_queries(path: FilePath) -> list[str]:
    """Each query's text. Blank lines, comments and a heading such as `Query` are left out."""
    for sheet in open_sheets(path):
        # Joined as they were, since a comma may be part of a name.
        queries = [(sheet.separator or " ").join(row.cells) for row in rows_of_names(sheet)]
        if queries := queries[1:] if queries and folded(queries[0]) in _HEADINGS else queries:
            return queries
    raise UserError("found no query; expected genes, one query a line", where=Path(path).name)
