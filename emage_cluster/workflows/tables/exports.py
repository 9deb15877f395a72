"""A table, or a selection from it, as a spreadsheet, a CDT set or a figure."""

import os
from pathlib import Path

from emage_cluster.core.options import one_of
from emage_cluster.formats.archive import zip_chunks
from emage_cluster.formats.cdt import clustered_files
from emage_cluster.formats.output import Chunks, write_together
from emage_cluster.formats.report import format_report, guarded
from emage_cluster.render.scales import Scale
from emage_cluster.workflows.tables.view import Selection, ShownAxis, TableView

FILE_TYPES = ("svg", "pdf", "png", "tsv", "zip")

_EVERYTHING = Selection()
_BLOCK_CELLS = 1_000_000


def export_table(
    view: TableView,
    path: str | os.PathLike[str],
    selection: Selection = _EVERYTHING,
    scale: Scale | None = None,
) -> list[Path]:
    """Save a selection, and return the paths written. The name decides the type.

    `.svg`, `.pdf` and `.png` are figures, and `.tsv` is a table for a spreadsheet. `.cdt` comes
    with its tree files beside it, and `.zip` holds the same set.
    """
    path = Path(path)
    file_type = export_type(path)
    if file_type == "cdt":
        parts = clustered_files(view.part(selection))
        files = {path.with_suffix(ending): chunks for ending, chunks in parts.items()}
    else:
        files = {path: table_file(view, file_type, selection, scale, path.stem)}
    write_together(files.items())
    return list(files)


def export_type(path: Path) -> str:
    """The type of file that a name asks for."""
    return one_of((*FILE_TYPES, "cdt"), path.suffix[1:], f"the extension of {path.name}")


def table_file(
    view: TableView, file_type: str, selection: Selection, scale: Scale | None, stem: str
) -> Chunks:
    """One of the `FILE_TYPES`. The names in a ZIP start with `stem`."""
    file_type = one_of(FILE_TYPES, file_type, "file type")
    part = TableView(view.part(selection), scale=scale or view.scale)
    if file_type == "tsv":
        return _spreadsheet(part)
    if file_type == "zip":
        files = clustered_files(part.clustered)
        return zip_chunks((stem + ending, chunks) for ending, chunks in files.items())
    return iter([_figure(part, file_type)])


def _spreadsheet(view: TableView) -> Chunks:
    """The table in display order, with all its rows' labels and every digit."""
    import polars as pl

    rows, columns = view.rows, view.columns
    titles = [columns.axis.ids[column] for column in columns.order.tolist()]
    yield format_report([view.clustered.table.corner, *rows.labels, *titles], []).encode()
    step = max(_BLOCK_CELLS // len(titles), 1)
    for start in range(0, len(rows.order), step):
        block = slice(start, start + step)
        items = rows.order[block].tolist()
        labels = [
            pl.Series(f"label {at}", [guarded(cells[item]) or None for item in items], pl.String)
            for at, cells in enumerate([rows.axis.ids, *rows.labels.values()])
        ]
        numbers = pl.from_numpy(view.matrix(block, slice(None)), orient="row").fill_nan(None)
        frame = pl.DataFrame([*labels, *numbers])
        yield frame.write_csv(separator="\t", include_header=False).encode()


def _figure(view: TableView, file_type: str) -> bytes:
    from emage_cluster.render.figures import figure_bytes
    from emage_cluster.render.table_figure import heat_map_figure

    rows, columns = view.rows, view.columns
    values = view.matrix(slice(None), slice(None))
    figure = heat_map_figure(
        values, _captions(rows), _captions(columns), view.scale, rows.tree, columns.tree
    )
    return figure_bytes(figure, file_type)


def _captions(side: ShownAxis) -> list[str]:
    ids = side.axis.ids
    return [" ".join(f"{ids[item]} {side.detail(item)}".split()) for item in side.order.tolist()]
