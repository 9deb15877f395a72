"""Cleaver's and Brown's analyses: a form and a result page for each."""

import shutil
from functools import partial
from urllib.parse import urlencode

from flask import Blueprint, Response, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.datastructures import MultiDict

from emage_cluster.core import microarray_options
from emage_cluster.core.errors import UserError
from emage_cluster.formats.archive import zip_chunks
from emage_cluster.formats.bundled import bundled
from emage_cluster.jobs.entries import Entry
from emage_cluster.jobs.microarrays import CLASSES, VIEW, result_files, run_analysis
from emage_cluster.jobs.queue import submit
from emage_cluster.jobs.tables import TABLE, UPLOAD, read_upload, readable_tables
from emage_cluster.render.scales import PALETTES, Scale
from emage_cluster.web import responses, workspaces
from emage_cluster.web.arrivals import arrivals
from emage_cluster.web.context import visited_workspace
from emage_cluster.web.expression.microarray_form import (
    ANALYSES,
    Form,
    files_needed,
    inputs_of,
    options_of,
)

routes = Blueprint("microarrays", __name__, url_prefix="/microarrays")

_NAME = f"/<any({', '.join(ANALYSES)}):name>"
_EXAMPLE_TABLE, _EXAMPLE_CLASSES = "Golub’s leukaemia arrays", "Golub’s diagnoses"


@routes.get(_NAME)
def form(name: str) -> str:
    workspace = visited_workspace()
    return render_template(
        "microarrays/form.html",
        name=name,
        analysis=ANALYSES[name],
        analyses=ANALYSES,
        given=request.args,
        choices=microarray_options,
        tables=readable_tables(workspace) if workspace else [],
        class_files=workspace.entries(CLASSES) if workspace else [],
    )


@routes.post(_NAME)
def start(name: str) -> ResponseReturnValue:
    given = MultiDict(request.form)
    options_of(ANALYSES[name], given)  # a mistake is refused before any file is kept
    needed = files_needed(ANALYSES[name], given)
    for field in needed:
        if not arrivals(f"{field}_file") and given.get(field, type=int) is None:
            what = {"table": "table", "classes": "class file or class column"}
            raise UserError(f"found no {what.get(field, f'{field} table')}; choose one")
    for field in needed:
        if arrivals(f"{field}_file"):
            is_table = field != "classes"
            entry = workspaces.receive(f"{field}_file", UPLOAD if is_table else CLASSES)
            given[field] = str((_read(entry) if is_table else entry).number)
    return _start(name, given)


@routes.post(f"{_NAME}/example")
def example(name: str) -> ResponseReturnValue:
    given = MultiDict(ANALYSES[name].example)
    table = _earlier(TABLE, _EXAMPLE_TABLE) or _read(_copy(UPLOAD, _EXAMPLE_TABLE, "golub.tsv.gz"))
    given["table"] = str(table.number)
    if ANALYSES[name].has_classes:
        classes = _earlier(CLASSES, _EXAMPLE_CLASSES) or _copy(
            CLASSES, _EXAMPLE_CLASSES, "golub.cls"
        )
        given["classes"] = str(classes.number)
    return _start(name, given)


@routes.get("/results/<int:number>")
def result(number: int) -> str:
    name, entry = _finished(number)
    return render_template(
        f"microarrays/results/{name}.html",
        entry=entry,
        name=name,
        view=url_for("workspace.file", number=number, name=VIEW),
        files=list(result_files(entry)),
        palettes=PALETTES,
    )


@routes.get("/results/<int:number>/files/<name>")
def file(number: int, name: str) -> Response:
    return responses.one_file(result_files(_finished(number)[1]), name)


@routes.get("/results/<int:number>/files.zip")
def archive(number: int) -> Response:
    name, entry = _finished(number)
    files = ((file, make()) for file, make in result_files(entry).items())
    return responses.download(f"{name}_{number}.zip", zip_chunks(files))


def _finished(number: int) -> tuple[str | None, Entry]:
    """A result, and its analysis's name."""
    workspace = workspaces.current()
    kinds = {analysis.title: name for name, analysis in ANALYSES.items()}
    name = kinds.get(workspace.entry(number).kind)
    return name, workspace.entry(number, ANALYSES[name].title if name else "microarray result")


def _start(name: str, given: Form) -> ResponseReturnValue:
    analysis, workspace = ANALYSES[name], workspaces.current()
    entries = [workspace.entry(int(given[field])) for field in files_needed(analysis, given)]
    again = urlencode(list(given.items(multi=True)))
    return workspaces.start(
        run_analysis,
        analysis.title,
        f"{analysis.title}: {entries[0].title}",
        "microarrays.result",
        back=f"{url_for('.form', name=name)}?{again}",
        inputs=inputs_of(analysis, given),
        options=options_of(analysis, given),
        colours=Scale().changed(colours=given.get("colours")).colours,
        again=again,
    )


def _read(upload: Entry) -> Entry:
    """Queue an upload's reading as a table. Jobs run in order, so the analysis will find it."""
    work = partial(read_upload, source=upload.number, id_column=None, data_columns=None)
    return submit(workspaces.current(), work, TABLE, upload.title, "tables.table", "")


def _earlier(kind: str, title: str) -> Entry | None:
    return next(
        (entry for entry in workspaces.current().entries(kind) if entry.title == title), None
    )


def _copy(kind: str, title: str, name: str) -> Entry:
    with workspaces.current().adding(kind, title, "") as entry:
        shutil.copyfile(bundled("data") / "golub" / name, entry.folder / name)
    return entry
