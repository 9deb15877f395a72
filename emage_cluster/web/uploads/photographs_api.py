"""What the photograph pages fetch and save. Every change is saved as it is made."""

from dataclasses import asdict

import numpy as np
from flask import Blueprint, Response, request

from emage_cluster.core.errors import UserError
from emage_cluster.core.photo_options import Staining
from emage_cluster.formats.raw_image import as_rgb, thumbnail
from emage_cluster.jobs.photo_queue import PhotoQueue, Review, parsed
from emage_cluster.render.photographs import photograph_image
from emage_cluster.spatial.space import Space
from emage_cluster.store.spaces import get_space
from emage_cluster.web import arguments, responses
from emage_cluster.web.context import database
from emage_cluster.web.uploads.photographs import open_queue
from emage_cluster.workflows.records import Record

routes = Blueprint("photographs_api", __name__, url_prefix="/api/photographs/<int:number>")

_OUTLINE_POINTS = 200
_LONGEST_SIDE = 1_024


@routes.get("")
def batch(number: int) -> Record:
    queue = open_queue(number)
    reviews = [queue.review(index) for index in range(len(queue))]
    return {"shared": asdict(queue.shared), "reviews": list(map(asdict, reviews))}


@routes.post("/staining")
def share(number: int) -> Record:
    open_queue(number).share(staining=parsed(request.get_data(), Staining))
    return {}


@routes.get("/table.tsv")
def table(number: int) -> Response:
    return responses.download("photographs.tsv", open_queue(number).manifest())


@routes.get("/<int:index>")
def result(number: int, index: int) -> Record:
    from emage_cluster.spatial.photos.outline import spread_along
    from emage_cluster.workflows.spatial.photographs import coverage, final_codes

    queue = open_queue(number)
    specimen, adjustments = queue.specimen(index), queue.review(index).adjustments
    outline = spread_along(specimen.outline, _OUTLINE_POINTS) if specimen.embryo.any() else None
    record: Record = {
        "size": specimen.shape[::-1],
        "outline": [] if outline is None else outline[:, ::-1].round(1).tolist(),
        "is_drawn": specimen.drawn is not None,
    }
    space = _space(queue)
    try:
        fit = queue.fit(index, adjustments, space)
        record |= fit.pose._asdict() | {"doubts": fit.doubts}
        codes = final_codes(fit, adjustments, queue.shared.staining)
    except UserError as error:
        return record | {"problem": str(error)}
    return record | {"coverage": coverage(codes, space)}


@routes.post("/<int:index>")
def decide(number: int, index: int) -> Record:
    open_queue(number).decide(index, parsed(request.get_data(), Review))
    return result(number, index)


@routes.get("/<int:index>/raw")
def raw(number: int, index: int) -> Response:
    image = thumbnail(open_queue(number).image(index).data, _size())
    return Response(image.data, mimetype=image.media_type)


@routes.get("/<int:index>/fitted.png")
def fitted(number: int, index: int) -> Response:
    from emage_cluster.workflows.spatial.photographs import final_codes

    queue = open_queue(number)
    space, adjustments, size = _space(queue), queue.review(index).adjustments, _size()
    colours, codes = np.full((*space.shape, 3), 200, np.uint8), None
    try:
        fit = queue.fit(index, adjustments, space)
        colours = as_rgb(fit.picture(size))
        if arguments.flag("levels"):
            codes = final_codes(fit, adjustments, queue.shared.staining)
    except UserError:
        pass  # `result` says why, and the bare template still takes landmarks
    return responses.picture(photograph_image(space, colours, codes))


@routes.get("/<int:index>/level")
def level(number: int, index: int) -> Record:
    return open_queue(number).specimen(index).level_pose(arguments.flag("flip"))._asdict()


@routes.get("/<int:index>/template.png")
def template(number: int, index: int) -> Response:
    from emage_cluster.spatial.photos.pose import Pose
    from emage_cluster.workflows.spatial.photographs import template_image

    pose = Pose(arguments.number("angle") or 0, arguments.flag("flip"))
    return responses.picture(template_image(open_queue(number).specimen(index), pose, _size()))


def _space(queue: PhotoQueue) -> Space:
    if (name := queue.shared.space) is None:
        raise UserError("this batch has no template yet")
    return get_space(database(), name).frame


def _size() -> int:
    return min(arguments.view().size, _LONGEST_SIDE)
