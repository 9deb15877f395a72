"""The pages. Each is a template, and most have a script that reads the JSON API."""

from flask import Blueprint, current_app, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from emage_cluster.core.levels import EXPRESSED
from emage_cluster.core.options import SEARCH_SIMILARITY, SIMILARITIES, one_of
from emage_cluster.spatial.region import default_margin
from emage_cluster.store.analyses import find_analyses
from emage_cluster.store.datasets import dataset_places
from emage_cluster.store.spaces import space_names
from emage_cluster.web import arguments
from emage_cluster.web.context import database, open_analysis, open_assay, open_atlas
from emage_cluster.workflows.spatial import catalogue, search
from emage_cluster.workflows.spatial.atlas import Atlas
from emage_cluster.workflows.spatial.genes import replicates
from emage_cluster.workflows.spatial.meaning import has_gene_sets

routes = Blueprint("pages", __name__)


@routes.get("/")
def home() -> ResponseReturnValue:
    if not current_app.config["DATABASE"]:
        return method()
    db = database()
    spaces = catalogue.list_spaces(db)
    if not spaces and dataset_places(db):
        return redirect(url_for("compendium.search"))
    examples = open_atlas(spaces[0]["name"]).commonest_genes(4) if spaces else []
    return render_template(
        "spatial/home.html", spaces=spaces, analyses=find_analyses(db), examples=examples
    )


@routes.get("/spaces/<space>")
def space(space: str) -> str:
    return _in_space(
        "spatial/space.html",
        open_atlas(space),
        query=arguments.optional("q"),
        per_gene=arguments.flag("per_gene"),
    )


@routes.get("/analyses/<int:number>")
def analysis(number: int) -> str:
    result = open_analysis(number)
    return _in_space(
        "spatial/analysis.html",
        result.atlas,
        result=result,
        analysis=result.analysis,
        has_terms=has_gene_sets(result.atlas),
    )


@routes.get("/assay")
def assay() -> str:
    atlas, found = open_assay(arguments.required("id"))
    return _in_space("spatial/assay.html", atlas, assay=catalogue.assay_details(atlas, found))


@routes.get("/spaces/<space>/gene")
def gene(space: str) -> str:
    atlas = open_atlas(space)
    assays = atlas.gene_assays(arguments.required("name"))
    return _in_space(
        "spatial/gene.html",
        atlas,
        gene=assays[0].gene,
        assays=assays,
        replicates=replicates(atlas, assays, EXPRESSED),
    )


@routes.get("/similar")
def similar() -> ResponseReturnValue:
    name, space = arguments.optional("name"), arguments.optional("space")
    queries = (
        search.find_queries(database(), name, space, arguments.flag("as_gene")) if name else []
    )
    if len(queries) != 1:
        choices = queries or search.suggest_queries(database(), name or "", space)
        page = render_template(
            "spatial/choose.html", name=name, choices=choices, ambiguous=bool(queries)
        )
        return page, 404 if name and not queries else 200
    similarity = arguments.optional("similarity") or SEARCH_SIMILARITY
    return _in_space(
        "spatial/similar.html",
        queries[0].atlas,
        query=queries[0],
        similarities=SIMILARITIES,
        similarity=one_of(SIMILARITIES, similarity, "similarity"),
        chosen=arguments.levels(),
        complementary=arguments.flag("complementary"),
        per_gene=arguments.flag("per_gene"),
    )


@routes.get("/region")
def any_region() -> ResponseReturnValue:
    first = [*space_names(database()), None][0]
    return redirect(url_for(".region", space=first) if first else url_for(".home"))


@routes.get("/spaces/<space>/region")
def region(space: str) -> str:
    atlas = open_atlas(space)
    return _in_space(
        "spatial/region.html",
        atlas,
        spaces=space_names(database()),
        margin=default_margin(atlas.frame),
        chosen=arguments.levels(),
    )


@routes.get("/method")
def method() -> str:
    return render_template("method.html")


def _in_space(template: str, atlas: Atlas, **context: object) -> str:
    analyses = find_analyses(database(), atlas.space.name)
    space = catalogue.space_details(atlas)
    return render_template(template, space=space, analyses=analyses, **context)
