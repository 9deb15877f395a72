"""`compendium`: building it, and searching it."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from emage_cluster.cli.cluster3_flags import column_options
from emage_cluster.cli.compendium_quality import coverage, evaluate, out_option, save, tags_option
from emage_cluster.cli.genes import sets_option
from emage_cluster.cli.parameters import (
    INPUT_FILE,
    OUTPUT_FILE,
    choice_option,
    top_option,
    with_database,
)
from emage_cluster.cli.terminal import json_option, note, progress_bar, show_rows
from emage_cluster.core.compendium_options import (
    SEARCH_METHODS,
    VALUE_KINDS,
    DatasetOptions,
    SearchOptions,
)
from emage_cluster.core.errors import UserError, counted, listing

if TYPE_CHECKING:
    from emage_cluster.store.database import Database
    from emage_cluster.workflows.compendium.search import Search
    from emage_cluster.workflows.records import Record


@click.group(commands=[coverage, evaluate])
def compendium() -> None:
    """Search many expression datasets by a few genes, as SPELL does."""


@compendium.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=INPUT_FILE)
@click.option("--name", help="The dataset's name. [default: the file's]")
@click.option("--title", help="What the experiment was.")
@click.option("--citation", default="", help="Whom to credit.")
@click.option("--tag", "tags", multiple=True, help="A word to search within. Repeat it for more.")
@choice_option("--values", VALUE_KINDS, "auto", "Logs, or which kind of unlogged values.")
@click.option(
    "--blank",
    multiple=True,
    metavar="FLAG,...|none",
    help="The flags of suspect cells. [default: absent or bad]",
)
@click.option("--split", metavar="ANNOTATION", help="Make a dataset for each of its values.")
@click.option("--replicates", metavar="ANNOTATION", help="Average the columns that share a value.")
@click.option("--annotations", type=INPUT_FILE, help="A table with a row for each data column.")
@column_options
@click.option("--replace", is_flag=True, help="Replace datasets of the same name.")
@json_option
@with_database(create=True)
def add(
    db: "Database", files: tuple[Path, ...], annotations: Path | None, as_json: bool, **options: Any
) -> None:
    """Prepare and store one dataset for each file, all or none.

    \b
    Example:
      emage-cluster compendium add heat.pcl cold.pcl --tag stress
    """
    from emage_cluster.workflows.compendium.adding import add_datasets
    from emage_cluster.workflows.compendium.catalogue import dataset_record

    with progress_bar() as progress:
        added = add_datasets(db, files, DatasetOptions(**options), annotations, progress)
    for facts, _ in added:
        note("\n  ".join([f"{facts.name}:", *facts.steps]))
    rows = [dataset_record(facts) | {"values": kind} for facts, kind in added]
    show_rows(("name", "genes", "conditions", "values", "searched"), rows, as_json)


@compendium.command()
@json_option
@with_database(create=True)
def example(db: "Database", as_json: bool) -> None:
    """Store a small simulated compendium."""
    from emage_cluster.workflows.compendium.example import import_compendium_example

    import_compendium_example(db)
    _show_datasets(db, as_json)
    note("These data are simulated. Try `compendium search SUGR1 SUGR2` on this database.")


@compendium.command("list")
@json_option
@with_database()
def list_(db: "Database", as_json: bool) -> None:
    """List the datasets."""
    _show_datasets(db, as_json)


@compendium.command()
@click.argument("name")
@click.option("--out", type=OUTPUT_FILE, help="Save its prepared values here.")
@click.option("--histogram", type=OUTPUT_FILE, help="Draw its correlations: SVG, PDF or PNG.")
@with_database()
def show(db: "Database", name: str, out: Path | None, histogram: Path | None) -> None:
    """Say how a dataset was prepared."""
    from emage_cluster.formats.output import write_whole
    from emage_cluster.workflows.compendium import catalogue
    from emage_cluster.workflows.compendium.files import histogram_figure, prepared_file

    facts = catalogue.find_dataset(db, name)
    click.echo("\n".join(filter(None, [facts.title, facts.citation, *facts.steps])))
    if histogram:
        drawn = histogram_figure(catalogue.dataset_histograms(db, name), histogram.suffix[1:])
        write_whole(histogram, [drawn])
    if out:
        write_whole(out, prepared_file(catalogue.dataset_table(db, name)))
    if written := listing(filter(None, [histogram, out])):
        note(f"Wrote {written}.")


@compendium.command()
@click.argument("names", metavar="NAME...", nargs=-1, required=True)
@with_database()
def remove(db: "Database", names: tuple[str, ...]) -> None:
    """Delete datasets."""
    from emage_cluster.workflows.compendium.catalogue import remove_datasets

    remove_datasets(db, names)
    note(f"Removed {counted(len(set(names)), 'dataset')}.")


@compendium.command()
@click.argument("genes", metavar="[GENE]...", nargs=-1)
@click.option("--queries", type=INPUT_FILE, help="A file with one query a line.")
@choice_option("--method", SEARCH_METHODS, SEARCH_METHODS[0], "How to rank genes.")
@tags_option
@top_option
@choice_option("--show", ("genes", "datasets", "enrichment"), "genes", "What to list.")
@sets_option
@out_option
@json_option
@with_database()
def search(
    db: "Database",
    genes: tuple[str, ...],
    queries: Path | None,
    show: str,
    out: Path | None,
    as_json: bool,
    **choices: Any,
) -> None:
    """Find the genes that are expressed like a few others.

    \b
    Example:
      emage-cluster compendium search GAL1 GAL10 --top 10
    """
    from emage_cluster.formats.queries import read_queries
    from emage_cluster.workflows.compendium.loaded import Compendium
    from emage_cluster.workflows.compendium.query import read_query
    from emage_cluster.workflows.compendium.search import LISTS, Search

    if bool(genes) == bool(queries):
        raise click.UsageError("give either genes or --queries FILE")
    options = SearchOptions(**choices)
    texts = read_queries(queries) if queries else [" ".join(genes)]
    opened = Compendium.open(db, options.tags)
    rows: list[Record] = []
    searched = 0
    for number, text in enumerate(texts, 1):
        query, place = read_query(opened, text), f"Query {number}: " if queries else ""
        if queries and not query.genes:  # one bad line does not lose the others
            note(" ".join([f"{place}No gene to search by.", *query.problems]))
            continue
        found, searched = Search(opened, query, options), searched + 1
        for remark in [*query.problems, *found.notes]:
            note(place + remark)
        rows += [{"query": number} | row for row in _listed(found, show)]
        if out:
            from emage_cluster.workflows.compendium.files import search_files

            save(search_files(found), out / f"query_{number}" if queries else out)
    if not searched:
        raise UserError("found no gene to search by in any query", where=queries)
    show_rows(("query", *LISTS[show]), rows, as_json)


def _listed(found: "Search", what: str) -> "list[Record]":
    from emage_cluster.workflows.compendium.gene_sets import no_gene_sets

    if what == "genes":
        return [hit._asdict() for hit in found.genes]
    if what == "datasets":
        return [hit._asdict() for hit in found.datasets(found.options.top)]
    if found.enrichment is None:
        raise no_gene_sets()
    return found.enrichment


def _show_datasets(db: "Database", as_json: bool) -> None:
    from emage_cluster.workflows.compendium import catalogue

    rows = [catalogue.dataset_record(facts) for facts in catalogue.list_datasets(db)]
    show_rows(catalogue.DATASET_COLUMNS, rows, as_json)
