"""Tables of numbers as text: to be read again, as JSON, or as a report."""

from collections.abc import Sequence

import msgspec
import polars as pl

from emage_cluster.core.arrays import Floats
from emage_cluster.core.table import Table
from emage_cluster.core.threads import blocks
from emage_cluster.formats.decimals import join_cells, row_chunks, text_line
from emage_cluster.formats.output import Chunks
from emage_cluster.formats.report import report_label

_BLOCK_CELLS = 2**20


def table_chunks(table: Table) -> Chunks:
    """A table with its row labels, weights and order. Every digit is kept, and gaps are empty."""
    rows, columns = table.rows, table.columns
    labels = {**rows.labels}
    for title, numbers in ("GWEIGHT", rows.weights), ("GORDER", rows.order):
        if numbers is not None:
            labels[title] = list(map(str, numbers.tolist()))
    yield text_line([table.corner, *labels, *columns.ids])
    for title, numbers in ("EWEIGHT", columns.weights), ("EORDER", columns.order):
        if numbers is not None:
            yield text_line([title, *[""] * len(labels), *map(str, numbers.tolist())])
    starts = [join_cells(cells).decode() for cells in zip(rows.ids, *labels.values(), strict=True)]
    for block in blocks(len(rows), max(_BLOCK_CELLS // len(columns), 1)):
        frame = pl.DataFrame(table.values[block], orient="row", nan_to_null=True)
        frame.insert_column(0, pl.Series("labels", starts[block]))
        yield frame.write_csv(separator="\t", include_header=False, quote_style="never").encode()


def table_json(table: Table) -> Chunks:
    """`columns`, and `rows` that each have an `id` and `values`, null where missing."""
    pairs = zip(table.rows.ids, table.values.tolist(), strict=True)
    rows = [{"id": name, "values": values} for name, values in pairs]
    yield msgspec.json.encode({"columns": table.columns.ids, "rows": rows}) + b"\n"


def matrix_report(corner: str, rows: Sequence[str], columns: Sequence[str], body: Floats) -> Chunks:
    """What `format_report` would write of a labelled matrix, but quickly."""
    yield text_line(map(report_label, [corner, *columns]))
    yield from row_chunks([list(map(report_label, rows))], body)
