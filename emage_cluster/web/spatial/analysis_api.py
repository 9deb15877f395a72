"""JSON for stored analyses."""

from flask import Blueprint, Response

from emage_cluster.compendium.gene_sets import Enriched
from emage_cluster.store.analyses import LeftOut, get_analysis
from emage_cluster.web import arguments, responses
from emage_cluster.web.context import database, open_analysis
from emage_cluster.workflows.records import Record
from emage_cluster.workflows.spatial import catalogue
from emage_cluster.workflows.spatial.meaning import enriched_terms
from emage_cluster.workflows.spatial.methods import methods_paragraph, reproducing_command
from emage_cluster.workflows.spatial.overview import branch_record, describe_clusters
from emage_cluster.workflows.spatial.results import Result
from emage_cluster.workflows.spatial.trust import Trust, judge_clusters

routes = Blueprint("analysis_api", __name__, url_prefix="/api/analyses")


@routes.get("")
def analyses() -> Response:
    records = catalogue.list_analyses(database(), arguments.optional("space"))
    return responses.listed("analyses", records, dict)


@routes.get("/<int:number>")
def analysis(number: int) -> Record:
    return catalogue.analysis_record(get_analysis(database(), number))


@routes.get("/<int:number>/tree")
def tree(number: int) -> Record:
    result = open_analysis(number)
    return responses.tree_record(result.tree) | {
        "ids": [assay.id for assay in result.members],
        "genes": [assay.gene for assay in result.members],
        "has_image": [assay.has_image for assay in result.members],
    }


@routes.get("/<int:number>/cut")
def cut(number: int) -> Record:
    return {"branches": _cut(open_analysis(number))}


@routes.get("/<int:number>/clusters")
def clusters(number: int) -> Response:
    result = open_analysis(number)
    if arguments.optional("format") == "tsv":  # the table waits for what a page loads later
        rows = describe_clusters(result, arguments.whole_number("clusters"))
        return responses.listed("cluster_overview", rows, dict)
    return responses.listed(
        "cluster_overview",
        list(enumerate(_cut(result), 1)),
        lambda entry: {"cluster": entry[0]} | branch_record(result.summary(entry[1])),
    )


@routes.get("/<int:number>/trust")
def trust(number: int) -> Response:
    judged = judge_clusters(open_analysis(number), arguments.whole_number("clusters"))
    return responses.listed("cluster_trust", judged, Trust._asdict)


@routes.get("/<int:number>/terms")
def terms(number: int) -> Response:
    result = open_analysis(number)
    genes = [assay.gene for assay in result.assays(arguments.optional("branch"))]
    return responses.listed("terms", enriched_terms(result.atlas, genes), Enriched._asdict)


@routes.get("/<int:number>/methods")
def methods(number: int) -> Record:
    result, clusters = open_analysis(number), arguments.whole_number("clusters")
    return {
        "paragraph": methods_paragraph(result, clusters),
        "command": reproducing_command(result, clusters),
    }


@routes.get("/<int:number>/branch")
def branch(number: int) -> Record:
    return branch_record(open_analysis(number).summary(arguments.optional("branch")))


@routes.get("/<int:number>/assays")
def assays(number: int) -> Response:
    result, branch = open_analysis(number), arguments.optional("branch")
    found = result.assays(branch)
    if query := arguments.optional("q"):
        wanted = {
            result.members[leaf].id for match in result.search(query) for leaf in match.leaves
        }
        found = [assay for assay in found if assay.id in wanted]
    return responses.listed(f"{branch or 'tree'}_assays", found, catalogue.assay_record)


@routes.get("/<int:number>/search")
def search(number: int) -> Record:
    matches = open_analysis(number).search(arguments.required("q"))
    return {"matches": [match._asdict() for match in matches]}


@routes.get("/<int:number>/left-out")
def left_out(number: int) -> Response:
    return responses.listed("left_out", open_analysis(number).left_out, LeftOut._asdict)


@routes.get("/<int:number>/matrix")
def matrix(number: int) -> Response:
    result = open_analysis(number)
    return responses.matrix(result.matrix(*arguments.window(len(result.tree), len(result.tree))))


def _cut(result: Result) -> list[str]:
    return result.cut(arguments.whole_number("clusters", result.default_clusters))
