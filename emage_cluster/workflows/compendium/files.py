"""The compendium's results as files, the same on the command line and on the site."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from emage_cluster.clustering.clustered import ClusteredTable
from emage_cluster.compendium.evaluation import PROTOCOLS, RECALLS
from emage_cluster.compendium.histograms import R_EDGES, Z_EDGES, Histograms
from emage_cluster.core.compendium_options import COVERAGE_TESTS, METHODS
from emage_cluster.core.table import Table
from emage_cluster.formats.cdt import cdt_chunks, clustered_files
from emage_cluster.formats.output import Chunks, one_chunk
from emage_cluster.formats.output import Files as Files
from emage_cluster.formats.report import Row, format_report
from emage_cluster.render.scales import Scale
from emage_cluster.workflows.compendium import coverage, evaluation
from emage_cluster.workflows.compendium.search import LISTS, DatasetHit, Search
from emage_cluster.workflows.tables.exports import table_file
from emage_cluster.workflows.tables.view import Selection, TableView, captions

HEAT_SCALE = Scale(0, 2)


def search_files(search: Search) -> Files:
    """Every gene and dataset in order, the enrichment, and the heat map as a table and a figure."""
    hits = (search.hit(place)._asdict() for place in range(len(search.order)))
    return {
        "genes.tsv": lambda: _report(LISTS["genes"], hits),
        "datasets.tsv": lambda: _report(
            LISTS["datasets"], map(DatasetHit._asdict, search.datasets())
        ),
        "enrichment.tsv": lambda: _report(LISTS["enrichment"], search.enrichment or []),
        "heatmap.tsv": lambda: _table(TableView(ClusteredTable(search.heat_map)), "tsv"),
        "heatmap.svg": lambda: one_chunk(_heat_map_figure(search.heat_map)),
    }


def coverage_files(result: coverage.CoverageResult) -> Files:
    """The terms' groups, every figure, and each test's matrix as a table, picture and CDT set."""
    files: dict[str, Callable[[], Chunks]] = {
        "terms.tsv": lambda: _report(coverage.TERM_COLUMNS, result.summary),
        "tests.tsv": lambda: _report(coverage.CELL_COLUMNS, map(result.cell, result.cells())),
    }
    for test in COVERAGE_TESTS:
        view = result.view(test)
        files |= {f"{test}.{kind}": partial(_table, view, kind) for kind in ("tsv", "png")}
        for ending, chunks in clustered_files(view.clustered).items():
            files[test + ending] = partial(iter, chunks)
    return files


def evaluation_files(result: evaluation.Evaluation) -> Files:
    """Average precisions overall and by term, and the precision-recall curves."""
    return {
        "summary.tsv": lambda: _report(evaluation.SUMMARY_COLUMNS, result.summary()),
        "terms.tsv": lambda: _report(evaluation.TERM_COLUMNS, result.by_term()),
        "curves.tsv": lambda: _report(evaluation.CURVE_COLUMNS, result.curves()),
        "curves.svg": lambda: one_chunk(curves_figure(result, "svg")),
    }


def curves_figure(result: evaluation.Evaluation, file_type: str) -> bytes:
    """The overall precision-recall curves: a panel for each protocol and size of query."""
    from emage_cluster.render.charts import precision_figure
    from emage_cluster.render.figures import figure_bytes

    rows: dict[str, dict[str, dict[str, Sequence[float]]]] = {each: {} for each in PROTOCOLS}
    for trial in result.precisions:
        title = f"{trial.query_size}-gene queries, {trial.protocol.replace('_', ' ')}"
        panel = rows[trial.protocol].setdefault(title, {})
        panel[METHODS[trial.method]] = result.overall(trial).curve.tolist()
    return figure_bytes(precision_figure(RECALLS, list(rows.values())), file_type)


def histogram_figure(histograms: Histograms, file_type: str) -> bytes:
    """A dataset's correlations before and after Fisher's transform."""
    from emage_cluster.render.charts import fisher_figure
    from emage_cluster.render.figures import figure_bytes

    rows = {"As measured": histograms[:2], "Balanced": histograms[2:]}
    return figure_bytes(fisher_figure(R_EDGES, Z_EDGES, rows), file_type)


def prepared_file(table: Table) -> Chunks:
    """A dataset's prepared values, as a PCL file."""
    return cdt_chunks(ClusteredTable(table))


def _heat_map_figure(table: Table) -> bytes:
    from emage_cluster.render.figures import figure_bytes
    from emage_cluster.render.table_figure import heat_map_figure

    genes, columns = captions(table.rows), table.columns
    figure = heat_map_figure(
        table.values, genes, columns.ids, HEAT_SCALE, column_groups=columns.labels["dataset"]
    )
    return figure_bytes(figure, "svg")


def _report(columns: Sequence[str], rows: Iterable[Row]) -> Chunks:
    yield format_report(columns, rows).encode()


def _table(view: TableView, file_type: str) -> Chunks:
    return table_file(view, file_type, Selection(), None, view.name)
