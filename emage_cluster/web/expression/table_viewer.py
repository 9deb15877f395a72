"""The viewer's page, JSON API and downloads, for any clustered table."""

import re
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import numpy as np
from flask import Blueprint, Flask, Response, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from emage_cluster.render.scales import PALETTES
from emage_cluster.web import arguments, responses
from emage_cluster.workflows.records import Record
from emage_cluster.workflows.tables.exports import table_file
from emage_cluster.workflows.tables.view import Selection, ShownAxis, TableView


def table_viewer(
    name: str,
    url_prefix: str,
    open_view: Callable[..., TableView],
    template: str = "tables/viewer.html",
) -> Blueprint:
    """The viewer's routes, under a prefix whose variables are passed to `open_view`.

    `open_view` runs for every request, so it should remember what is slow to load. `template` may
    extend `tables/viewer.html`.
    """
    routes = Blueprint(name, __name__, url_prefix=url_prefix)

    def add(rule: str, endpoint: str, answer: Callable[..., ResponseReturnValue]) -> None:
        def respond(**place: Any) -> ResponseReturnValue:
            own = [place.pop("file_type")] if "file_type" in place else []
            return answer(open_view(**place), *own)

        routes.add_url_rule(rule, endpoint, respond)

    add("/", "page", lambda view: render_template(template, view=view))
    add("/export.<file_type>", "export", _export)
    for answer in _table, _matrix, _rows, _profiles, _search, _names:
        endpoint = answer.__name__.lstrip("_")
        add(f"/api/{endpoint}", endpoint, answer)
    return routes


def viewer_app(view: TableView) -> Flask:
    """A site that shows one table, and needs no database."""
    from emage_cluster.web.app import create_app

    app = create_app(None)
    app.register_blueprint(table_viewer("view", "/view", lambda: view))
    app.view_functions["pages.home"] = lambda: redirect(url_for("view.page"))
    return app


def _table(view: TableView) -> Record:
    lowest = float(np.fmin.reduce(view.values, axis=None))
    return {
        "name": view.name,
        "notes": list(view.notes),
        "rows": _axis_record(view.rows),
        "columns": _axis_record(view.columns),
        "scale": asdict(view.scale),
        "palettes": PALETTES,
        "lowest": None if np.isnan(lowest) else lowest,
    }


def _axis_record(side: ShownAxis) -> Record:
    order = side.order.tolist()
    return {
        "ids": [side.axis.ids[item] for item in order],
        "names": [side.detail(item) for item in order],
        "tree": responses.tree_record(side.tree) if side.tree else None,
    }


def _matrix(view: TableView) -> Response:
    return responses.matrix(view.matrix(*arguments.window(*view.values.shape)))


def _rows(view: TableView) -> Response:
    rows = view.rows

    def record(item: int) -> Record:
        return {
            "position": int(rows.positions[item]),
            "id": rows.axis.ids[item],
            "name": rows.detail(item),
        }

    return responses.listed(f"{view.name}_rows", view.chosen(_selection())[0].tolist(), record)


def _profiles(view: TableView) -> Record:
    return view.profiles(_selection(), tree_order=arguments.flag("tree_order"))


def _search(view: TableView) -> Record:
    return {"matches": [match._asdict() for match in view.search(arguments.required("q"))]}


def _names(view: TableView) -> Record:
    return {"items": [{"name": name} for name in view.names.complete(arguments.required("q"))]}


def _export(view: TableView, file_type: str) -> Response:
    selection = _selection()
    scale = view.scale.changed(
        arguments.number("centre"), arguments.number("contrast"), arguments.optional("colours")
    )
    rows = selection.branch or (selection.search and "found")
    stem = re.sub(
        r"[^\w+-]+", "_", "_".join(filter(None, [view.name, rows, selection.column_branch]))
    )
    return responses.download(
        f"{stem}.{file_type}", table_file(view, file_type, selection, scale, stem)
    )


def _selection() -> Selection:
    return Selection(*map(arguments.optional, ["branch", "column_branch", "q"]))
