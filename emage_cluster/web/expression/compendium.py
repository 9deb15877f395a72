"""The compendium's pages."""

from flask import Blueprint, Response, render_template, request
from flask.typing import ResponseReturnValue

from emage_cluster.compendium.coverage import GROUPS, SIGNIFICANT_Q
from emage_cluster.core import compendium_options as choices
from emage_cluster.core.cache import remembered
from emage_cluster.core.compendium_options import DatasetOptions, EvaluationOptions, TermOptions
from emage_cluster.core.errors import UserError
from emage_cluster.jobs import compendium as jobs
from emage_cluster.store.datasets import dataset_places
from emage_cluster.web import arguments, fields, responses, workspaces
from emage_cluster.web.arrivals import arrivals
from emage_cluster.web.context import database, visited_workspace
from emage_cluster.web.expression import compendium_api
from emage_cluster.web.expression.table_viewer import table_viewer
from emage_cluster.workflows.compendium import catalogue
from emage_cluster.workflows.compendium.coverage import functional_coverage
from emage_cluster.workflows.compendium.gene_sets import list_gene_sets
from emage_cluster.workflows.compendium.loaded import Compendium
from emage_cluster.workflows.compendium.query import example_queries, read_query, typeable_name
from emage_cluster.workflows.compendium.search import HEAT_MAP_DATASETS, Search
from emage_cluster.workflows.tables.view import TableView

routes = Blueprint("compendium", __name__, url_prefix="/compendium")


@routes.get("/")
def search() -> ResponseReturnValue:
    if not _can_search():
        return datasets()
    options, typed = compendium_api.search_options(), arguments.optional("q")
    compendium = Compendium.open(database(), options.tags)
    query = read_query(compendium, typed or "")
    context = {"typed": typed or "", "options": options, "query": query}
    if not query.genes:
        examples = example_queries(compendium) if not typed else []
        return _page("start", examples=examples, **context), 404 if typed else 200
    found = Search(compendium, query, options)
    shown = [compendium.genes[n] for n in [*query.genes, *found.order[: options.top].tolist()]]
    return _page(
        "search",
        found=found,
        rows=[(gene, typeable_name(compendium, gene)) for gene in shown],
        ranked=found.datasets(),
        columns=HEAT_MAP_DATASETS,
        heat_map=compendium_api.heat_map_record(found),
        collection=_collection(options.collection),
        **context,
    )


@routes.get("/datasets")
def datasets() -> str:
    return _page("datasets")


@routes.get("/dataset")
def dataset() -> str:
    facts = catalogue.find_dataset(database(), arguments.required("name"))
    collection = _collection(arguments.optional("sets")) if facts.is_searched else None
    return _page("dataset", facts=facts, collection=collection)


@routes.get("/coverage")
def coverage() -> str:
    collection = _collection(arguments.optional("sets"))
    return _page("coverage", collection=collection, groups=GROUPS)


def _coverage_view(collection: str, test: str) -> TableView:
    result = functional_coverage(database(), TermOptions(collection))
    return remembered((result, test), lambda: result.view(test))


routes.register_blueprint(
    table_viewer(
        "matrix", "/coverage/<collection>/<test>", _coverage_view, "compendium/matrix.html"
    )
)


@routes.get("/evaluation")
def evaluation_form() -> str:
    return _page("evaluation_form", collection=_collection(None))


@routes.post("/evaluation")
def evaluate() -> ResponseReturnValue:
    form = request.form
    terms = TermOptions(form.get("sets") or None, form.getlist("tag"))
    Compendium.open(database(), terms.tags).terms(terms)  # a refusal is better under the form
    queries = fields.whole_number("queries")
    options = EvaluationOptions(
        form.getlist("methods"),
        fields.numbers("sizes", int),
        EvaluationOptions.queries if queries is None else queries,
    )
    return workspaces.start(
        jobs.evaluate, jobs.EVALUATION, "Comparison of search methods", "compendium.evaluation",
        terms=terms, options=options,
    )  # fmt: skip


@routes.get("/evaluations/<int:number>")
def evaluation(number: int) -> str:
    return _page("evaluation", entry=workspaces.current().entry(number, jobs.EVALUATION))


@routes.get("/evaluations/<int:number>/curves.svg")
def curves(number: int) -> Response:
    entry = workspaces.current().entry(number, jobs.EVALUATION)
    return responses.download("curves.svg", entry.file("curves.svg").read_bytes())


@routes.post("/datasets")
def add() -> ResponseReturnValue:
    given = fields.options(DatasetOptions, request.form)
    given |= {name: request.form.getlist(name) for name in ("tags", "blank")}
    options = DatasetOptions(**given)
    upload = workspaces.receive("files", "upload")
    notes = workspaces.receive("annotations", "upload").number if arrivals("annotations") else None
    return workspaces.start(
        jobs.add_upload, jobs.DATASETS, f"Add {upload.title} to the compendium", "compendium.added",
        upload=upload.number, annotations=notes, options=options,
    )  # fmt: skip


@routes.post("/datasets/remove")
def remove() -> ResponseReturnValue:
    name = catalogue.find_dataset(database(), request.form.get("name", "")).name
    if name not in _own_names():
        raise UserError(f"{name} is the site's dataset; only your own can be removed")
    title = f"Remove {name} from the compendium"
    return workspaces.start(
        jobs.remove_dataset, jobs.DATASETS, title, "compendium.added", name=name
    )


@routes.get("/added/<int:number>")
def added(number: int) -> str:
    return _page("datasets", added=workspaces.current().entry(number, jobs.DATASETS).facts["names"])


def _page(name: str, **context: object) -> str:
    every = catalogue.list_datasets(database())
    return render_template(
        f"compendium/{name}.html",
        datasets=every,
        own=_own_names(),
        tags=catalogue.tag_counts(every),
        collections=[each.name for each in list_gene_sets(database())],
        choices=choices,
        most_q=SIGNIFICANT_Q,
        **context,
    )


def _own_names() -> set[str]:
    places = dataset_places(database()) if visited_workspace() else {}
    return {name for name, schema in places.items() if schema == "main"}


def _can_search() -> bool:
    return any(facts.is_searched for facts in catalogue.list_datasets(database()))


def _collection(named: str | None) -> str | None:
    """The gene sets that a page uses, if there are datasets and sets that suit them."""
    bound = Compendium.open(database()).sets(named) if _can_search() else None
    return bound.collection if bound else None
