"""The pages for photographs: upload, template, review and result."""

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from emage_cluster.core.errors import UserError, counted
from emage_cluster.core.photo_options import Staining, check_angle
from emage_cluster.jobs.photo_queue import KIND, STORED, PhotoQueue
from emage_cluster.store.spaces import get_space, space_names
from emage_cluster.web import fields, workspaces
from emage_cluster.web.context import database, open_atlas
from emage_cluster.workflows.spatial.catalogue import space_details
from emage_cluster.workflows.spatial.framing import check_space_name

routes = Blueprint("photographs", __name__, url_prefix="/photographs")

_TEMPLATE = "template"


def open_queue(number: int) -> PhotoQueue:
    """A batch in the request's workspace."""
    return PhotoQueue.open(workspaces.current(), number)


@routes.get("")
def start() -> str:
    return render_template("photographs/start.html")


@routes.post("")
def upload() -> ResponseReturnValue:
    from emage_cluster.jobs.photographs import prepare_batch

    staining, rules = Staining(fields.text("signal") or Staining.signal), fields.mask_rules()
    files = workspaces.receive("files", "uploaded photographs")
    return workspaces.start(
        prepare_batch,
        KIND,
        f"Review of {files.title}",
        "photographs.review",
        upload=files.number,
        staining=staining,
        rules=rules,
    )


@routes.get("/<int:number>")
def review(number: int) -> ResponseReturnValue:
    queue = open_queue(number)
    if (name := queue.shared.space) is None or name not in space_names(database()):
        return redirect(url_for(".template", number=number))
    return render_template(
        "photographs/review.html", entry=queue.entry, space=space_details(open_atlas(name))
    )


@routes.get("/<int:number>/template")
def template(number: int) -> str:
    queue, taken = open_queue(number), space_names(database())
    return render_template(
        "photographs/template.html",
        entry=queue.entry,
        chosen=queue.shared.space,
        ids=[queue.review(index).id for index in range(len(queue))],
        spaces=[name for name in taken if _has_outline(name)],
        suggestion=fields.free_name("my embryos", taken),
    )


@routes.post("/<int:number>/template")
def choose_template(number: int) -> ResponseReturnValue:
    from emage_cluster.jobs import photographs
    from emage_cluster.spatial.photos.mapping import check_template
    from emage_cluster.spatial.photos.pose import Pose

    queue, form = open_queue(number), request.form
    if name := form.get("space"):
        check_template(get_space(database(), name).frame)
        photographs.choose_space(queue, name)
        return workspaces.show(queue.entry)
    check_space_name(name := fields.text("name"), "name")
    job = _TEMPLATE, f"Template {name}", "photographs.templated"
    if (index := form.get("photograph", type=int)) is None:
        mask = workspaces.receive("mask", "uploaded template").number
        return workspaces.start(
            photographs.template_from_mask, *job, batch=number, name=name, upload=mask
        )
    if (angle := form.get("angle", type=float)) is None:
        raise UserError("expected degrees", where="angle")
    check_angle(angle)
    pose = Pose(angle, "flip" in form)
    return workspaces.start(
        photographs.template_from_photograph, *job, batch=number, name=name, index=index, pose=pose
    )


@routes.get("/templates/<int:number>")
def templated(number: int) -> ResponseReturnValue:
    batch = workspaces.current().entry(number, _TEMPLATE).facts["batch"]
    return redirect(url_for(".review", number=batch))


@routes.post("/<int:number>/store")
def store(number: int) -> ResponseReturnValue:
    from emage_cluster.jobs.photographs import store_batch

    queue = open_queue(number)
    kept = sum(queue.review(index).state != "left out" for index in range(len(queue)))
    title = f"{counted(kept, 'photograph')} in {queue.shared.space}"
    return workspaces.start(store_batch, STORED, title, "photographs.stored", batch=number)


@routes.get("/stored/<int:number>")
def stored(number: int) -> str:
    entry = workspaces.current().entry(number, STORED)
    space = space_details(open_atlas(entry.facts["space"]))
    return render_template("photographs/stored.html", entry=entry, space=space)


def _has_outline(name: str) -> bool:
    from emage_cluster.spatial.photos.mapping import check_template

    try:
        check_template(get_space(database(), name).frame)
    except UserError:
        return False
    return True
