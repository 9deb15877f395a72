"""Uploaded tables: what was read, Cluster 3.0's analyses, and the viewer."""

import math
import shlex
from pathlib import PurePosixPath

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from emage_cluster.clustering.triangle import triangle_bytes
from emage_cluster.core.cache import remembered
from emage_cluster.core.cluster3_options import Measure
from emage_cluster.core.errors import NotFoundError, UserError
from emage_cluster.core.limits import Limit
from emage_cluster.jobs.cluster3 import analyse_table
from emage_cluster.jobs.entries import Entry
from emage_cluster.jobs.table_views import EntryView
from emage_cluster.jobs.tables import TABLE, UPLOAD, read_upload, table_among, table_entry
from emage_cluster.web import fields, workspaces
from emage_cluster.web.expression import microarray_form
from emage_cluster.web.expression.cluster3_form import ANALYSES, flags_of, options_of, title_of
from emage_cluster.web.expression.table_viewer import table_viewer
from emage_cluster.workflows.tables.opening import usual_measures
from emage_cluster.workflows.tables.view import TableView

routes = Blueprint("tables", __name__, url_prefix="/tables")

_RESULT = "Cluster 3.0"


@routes.get("")
def start() -> str:
    return render_template("tables/start.html")


@routes.post("")
def upload() -> ResponseReturnValue:
    entry = workspaces.receive("files", UPLOAD)
    try:
        return _read(entry)
    except UserError:
        workspaces.current().remove(entry)
        raise


@routes.post("/<int:number>/columns")
def choose_columns(number: int) -> ResponseReturnValue:
    return _read(workspaces.current().entry(number, TABLE))


@routes.get("/<int:number>")
def table(number: int) -> str:
    entry = workspaces.current().entry(number, TABLE)
    return render_template(
        "tables/table.html",
        entry=entry,
        analyses=ANALYSES,
        microarray_analyses=microarray_form.ANALYSES,
        measures=Measure,
        usual_measures=usual_measures,
    )


@routes.post("/<int:number>/cluster3")
def cluster3(number: int) -> ResponseReturnValue:
    facts = table_entry(workspaces.current(), number).facts
    options = options_of(request.form)
    for axis, count in zip(("rows", "columns"), facts["shape"], strict=True):
        if options.analysis == "hierarchical" and axis in options.measures:
            advice = f"a tree of {count:,} {axis} (leave them unclustered, or use k-means)"
            Limit.JOB_MEMORY.check(triangle_bytes(count), advice)
    name, flags = PurePosixPath(facts["file"]).name, flags_of(options)
    choices = [
        f"--{key.replace('_', '-')}={text}" for key, text in facts["choices"].items() if text
    ]
    is_viewable = options.analysis != "pca" and all(
        found <= limit.most for limit, found in _viewing_costs(facts["shape"]).items()
    )
    return workspaces.start(
        analyse_table,
        _RESULT,
        title_of(options, name),
        "tables.viewer.page" if is_viewable else "",
        table=number,
        options=options,
        command=shlex.join(["emage-cluster", "cluster3", "-f", name, *choices, *flags]),
    )


def _viewing_costs(shape: list[int]) -> dict[Limit, int]:
    """The viewer works in the server's own memory, where a name takes far more than a cell."""
    return {Limit.VIEWED_CELLS: math.prod(shape), Limit.VIEWED_NAMES: sum(shape)}


def _open_view(number: int) -> TableView:
    entry = workspaces.current().entry(number)
    if entry.state != "done" or not (
        entry.page == "tables.viewer.page" or entry.facts.get("is_set")
    ):
        raise NotFoundError(f"{entry.title} is no clustered table")
    for limit, found in _viewing_costs(entry.facts["shape"]).items():
        limit.check(found, entry.title)
    return remembered((entry.folder, "view"), lambda: EntryView(workspaces.current(), entry))


def _read(source: Entry) -> ResponseReturnValue:
    name = PurePosixPath(table_among(source.names())).name
    ids, data = (fields.text(key) or None for key in ("id_column", "data_columns"))
    return workspaces.start(
        read_upload,
        TABLE,
        f"{name} (chosen columns)" if ids or data else name,
        "tables.table",
        source=source.number,
        id_column=ids,
        data_columns=data,
    )


routes.register_blueprint(
    table_viewer("viewer", "/<int:number>/view", _open_view, "tables/result.html")
)
