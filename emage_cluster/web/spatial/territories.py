"""A space's territories: the page, its JSON, pictures and downloads."""

from flask import Blueprint, Response, render_template

from emage_cluster.compendium.gene_sets import Enriched
from emage_cluster.core.limits import Limit
from emage_cluster.render.colours import css, territory_colour
from emage_cluster.web import arguments, responses
from emage_cluster.web.context import database
from emage_cluster.workflows.spatial.catalogue import space_details
from emage_cluster.workflows.spatial.meaning import enriched_terms
from emage_cluster.workflows.spatial.overview import describe_territories
from emage_cluster.workflows.spatial.territories import TerritoryMap, territories

routes = Blueprint("territories", __name__)


@routes.get("/spaces/<space>/territories")
def page(space: str) -> str:
    cut = territories(database(), space, levels=arguments.levels())
    most = min(Limit.TERRITORIES.most, cut.found.tree.distinct_leaves)
    return render_template(
        "spatial/territories.html",
        space=space_details(cut.atlas),
        cut=cut,
        most=most,
        chosen=arguments.levels(),
    )


@routes.get("/api/spaces/<space>/territories")
def listing(space: str) -> Response:
    return responses.listed(
        "territories",
        describe_territories(_cut(space)),
        lambda record: record | {"colour": css(territory_colour(record["territory"]))},
    )


@routes.get("/api/spaces/<space>/territories/<int:number>/terms")
def terms(space: str, number: int) -> Response:
    cut = _cut(space)
    found = enriched_terms(cut.atlas, cut.territory(number).markers)
    return responses.listed(f"territory_{number}_terms", found, Enriched._asdict)


@routes.get("/pictures/spaces/<space>/territories.png")
def picture(space: str) -> Response:
    return responses.picture(
        _cut(space).image(arguments.view(), arguments.whole_number("territory"))
    )


@routes.get("/spaces/<space>/territories/files/<name>")
def file(space: str, name: str) -> Response:
    return responses.one_file(_cut(space).files(), name)


@routes.get("/spaces/<space>/territories/figure.<file_type>")
def figure(space: str, file_type: str) -> Response:
    from emage_cluster.workflows.spatial.figures import territory_figure

    content = territory_figure(_cut(space), file_type, arguments.figure_width())
    return responses.download(f"territories.{file_type}", content)


def _cut(space: str) -> TerritoryMap:
    return territories(
        database(), space, arguments.whole_number("count"), levels=arguments.levels()
    )
