"""Uploading values at points: tables, or AnnData."""

from flask import Blueprint, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from emage_cluster.core.point_options import PointOptions
from emage_cluster.web import fields, workspaces
from emage_cluster.web.arrivals import arrivals
from emage_cluster.workflows.spatial.framing import check_space_name

routes = Blueprint("points", __name__, url_prefix="/points")

_KIND = "points"


@routes.get("")
def start() -> str:
    return render_template("workspace/points.html")


@routes.post("")
def upload() -> ResponseReturnValue:
    from emage_cluster.jobs.points import import_uploaded_points

    cuts = fields.numbers("cuts", float, label="thresholds")
    check_space_name(space := fields.text("space"), "name")
    are_quantiles = fields.text("scale") == "quantiles"
    options = PointOptions(
        fields.numbers("voxel_size", float)[::-1],
        thresholds=() if are_quantiles else cuts,
        quantiles=cuts if are_quantiles else (),
        coordinates=[title for title in fields.text("coordinates").split(",") if title.strip()],
        layer=fields.text("layer") or None,
    )
    values = workspaces.receive("values", "uploaded values").number
    positions = None
    if arrivals("positions"):
        positions = workspaces.receive("positions", "uploaded positions").number
    return workspaces.start(
        import_uploaded_points,
        _KIND,
        space,
        "points.imported",
        values=values,
        positions=positions,
        space=space,
        options=options,
    )


@routes.get("/<int:number>")
def imported(number: int) -> ResponseReturnValue:
    space = workspaces.current().entry(number, _KIND).facts["space"]
    return redirect(url_for("pages.space", space=space))
