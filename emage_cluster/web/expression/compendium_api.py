"""JSON and downloads for the compendium."""

from flask import Blueprint, Response, request

from emage_cluster.compendium.coverage import GROUPS
from emage_cluster.compendium.histograms import R_EDGES, Z_EDGES
from emage_cluster.core.compendium_options import SearchOptions, TermOptions
from emage_cluster.core.limits import Limit
from emage_cluster.core.options import one_of
from emage_cluster.formats.archive import zip_chunks
from emage_cluster.jobs.compendium import EVALUATION
from emage_cluster.render.scales import MISSING, PALETTES
from emage_cluster.web import arguments, responses, workspaces
from emage_cluster.web.context import database
from emage_cluster.workflows.compendium import catalogue, files
from emage_cluster.workflows.compendium.coverage import CoverageResult, functional_coverage
from emage_cluster.workflows.compendium.gene_sets import list_gene_sets, no_gene_sets
from emage_cluster.workflows.compendium.loaded import Compendium
from emage_cluster.workflows.compendium.search import (
    HEAT_MAP_DATASETS,
    DatasetHit,
    Search,
    search_compendium,
)
from emage_cluster.workflows.records import Record

routes = Blueprint("compendium_api", __name__, url_prefix="/api/compendium")


def search_options() -> SearchOptions:
    """The request's `method`, `tag`, `top` and `sets`."""
    top = arguments.whole_number("top", SearchOptions.top)
    Limit.PAGE_ROWS.check(top, "top")
    method = arguments.optional("method") or SearchOptions.method
    return SearchOptions(method, request.args.getlist("tag"), top, arguments.optional("sets"))


def heat_map_record(found: Search) -> Record:
    """The heat map with its colours. A value is null where a gene is not measured."""
    table = found.heat_map
    return {
        "genes": table.rows.ids,
        "datasets": table.columns.labels["dataset"],
        "conditions": table.columns.labels["condition"],
        "values": [[None if v != v else v for v in row] for row in table.values.tolist()],
        "contrast": files.HEAT_SCALE.contrast,
        "palettes": PALETTES,
        "missing": MISSING,
    }


@routes.get("/names")
def names() -> Record:
    index = Compendium.open(database()).genes.index
    return {"items": [{"name": name} for name in index.complete(arguments.required("q"))]}


@routes.get("/sets")
def gene_sets() -> Response:
    return responses.listed("gene_sets", list_gene_sets(database()), lambda each: each._asdict())


@routes.get("/search")
def search() -> Record:
    found = _search()
    query, genes = found.query, found.compendium.genes
    return {
        "query": [{"gene": genes[n].id, "name": genes[n].name} for n in query.genes],
        "unknown": query.unknown,
        "ambiguous": {name: [gene.id for gene in may] for name, may in query.ambiguous.items()},
        "unmeasured": query.unmeasured,
        "notes": [*query.problems, *found.notes],
        "method": found.options.method,
        "genes": [hit._asdict() for hit in found.genes],
        "datasets": [hit._asdict() for hit in found.datasets(HEAT_MAP_DATASETS)],
    }


@routes.get("/search/genes")
def ranked_genes() -> Response:
    found = _search()
    return responses.listed("genes", range(len(found.order)), lambda at: found.hit(at)._asdict())


@routes.get("/search/datasets")
def ranked_datasets() -> Response:
    return responses.listed("datasets", _search().datasets(), DatasetHit._asdict)


@routes.get("/search/enrichment")
def enrichment() -> Response:
    if (terms := _search().enrichment) is None:
        raise no_gene_sets()
    return responses.listed("enrichment", terms, dict)


@routes.get("/search/heatmap")
def heat_map() -> Record:
    return heat_map_record(_search())


@routes.get("/search/files/<name>")
def search_file(name: str) -> Response:
    return _file(files.search_files(_search()), name, "search")


@routes.get("/datasets")
def datasets() -> Response:
    return responses.listed(
        "datasets", catalogue.list_datasets(database()), catalogue.dataset_record
    )


@routes.get("/dataset")
def dataset() -> Record:
    facts = catalogue.find_dataset(database(), arguments.required("name"))
    details = {"source": facts.source, "steps": facts.steps, "condition_titles": facts.conditions}
    return catalogue.dataset_record(facts) | details


@routes.get("/dataset/values.pcl")
def values() -> Response:
    name = arguments.required("name")
    table = catalogue.dataset_table(database(), name)
    return responses.download(f"{name}.pcl", files.prepared_file(table))


@routes.get("/dataset/histograms")
def histograms() -> Record:
    found = catalogue.dataset_histograms(database(), arguments.required("name"))
    arrays = {"r_edges": R_EDGES, "z_edges": Z_EDGES, **found._asdict()}
    return {name: array.round(6).tolist() for name, array in arrays.items()}


@routes.get("/dataset/histograms.<file_type>")
def histogram_figure(file_type: str) -> Response:
    name = arguments.required("name")
    content = files.histogram_figure(catalogue.dataset_histograms(database(), name), file_type)
    return responses.download(f"{name}_correlations.{file_type}", content)


@routes.get("/coverage")
def coverage() -> Response:
    group = (group := arguments.optional("group")) and one_of(GROUPS, group, "group")
    words = (arguments.optional("q") or "").casefold().split()
    terms = [
        term
        for term in _coverage().summary
        if group in (None, term["group"])
        and all(word in f"{term['term']} {term['title']}".casefold() for word in words)
    ]
    return responses.listed("coverage", terms, dict)


@routes.get("/coverage/tests")
def coverage_tests() -> Response:
    result = _coverage()
    cells = result.cells()
    if arguments.flag("significant"):
        is_significant = result.is_significant
        cells = [cell for cell in cells if is_significant[cell]]
    return responses.listed("coverage_tests", cells, result.cell)


@routes.get("/coverage/files/<name>")
def coverage_file(name: str) -> Response:
    return _file(files.coverage_files(_coverage()), name, "coverage")


@routes.get("/evaluations/<int:number>")
def evaluation(number: int) -> Record:
    return dict(workspaces.current().entry(number, EVALUATION).facts)


def _search() -> Search:
    return search_compendium(database(), arguments.required("q"), search_options())


def _coverage() -> CoverageResult:
    options = TermOptions(arguments.optional("sets"))
    return functional_coverage(database(), options, arguments.optional("dataset"))


def _file(made: files.Files, name: str, stem: str) -> Response:
    if name == "all.zip":
        # Begun now, while the database is open.
        return responses.download(f"{stem}.zip", zip_chunks([(n, made[n]()) for n in made]))
    return responses.one_file(made, name)
