"""`compendium coverage` and `compendium evaluate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from emage_cluster.cli.cluster3_flags import seed_option, together
from emage_cluster.cli.genes import sets_option
from emage_cluster.cli.parameters import OUTPUT_FOLDER, Numbers, with_database
from emage_cluster.cli.terminal import json_option, note, progress_bar, show_rows
from emage_cluster.core.compendium_options import METHODS, EvaluationOptions, TermOptions
from emage_cluster.core.errors import counted, listing
from emage_cluster.formats.output import Files, write_files

if TYPE_CHECKING:
    from emage_cluster.store.database import Database

tags_option = click.option(
    "--tag", "tags", multiple=True, help="Use only datasets with this tag. Repeat it for more."
)
out_option = click.option("--out", type=OUTPUT_FOLDER, help="Write every table and figure here.")

_term_options = together(
    sets_option,
    tags_option,
    click.option("--smallest", default=10, show_default=True, help="The fewest genes in a term."),
    click.option(
        "--largest",
        type=int,
        help="The most genes in a term. [default: 300 among over 500 terms, or else any]",
    ),
    seed_option,
)


def save(files: Files, folder: Path) -> None:
    """Write a result's files, and say so."""
    write_files(files, folder)
    note(f"Wrote {listing(files)} in {folder}.")


@click.command()
@_term_options
@click.option("--dataset", metavar="NAME", help="List each term's figures in this dataset alone.")
@out_option
@json_option
@with_database()
def coverage(
    db: "Database", dataset: str | None, out: Path | None, as_json: bool, **choices: Any
) -> None:
    """Count the datasets in which each term's genes are expressed together.

    --out adds the dataset × term matrix of each test as a table, a picture and a CDT set.
    """
    from emage_cluster.workflows.compendium import coverage as workflow
    from emage_cluster.workflows.compendium.files import coverage_files

    with progress_bar() as progress:
        result = workflow.functional_coverage(db, TermOptions(**choices), dataset, progress)
    terms, datasets = counted(len(result.terms), "term"), counted(len(result.datasets), "dataset")
    note(f"Tested {terms} of {result.collection} in {datasets}.")
    if out:
        save(coverage_files(result), out)
    if dataset:
        show_rows(workflow.CELL_COLUMNS, [result.cell(each) for each in result.cells()], as_json)
    else:
        show_rows(workflow.TERM_COLUMNS, result.summary, as_json)


@click.command()
@_term_options
@click.option(
    "--method",
    "methods",
    multiple=True,
    type=click.Choice(list(METHODS), case_sensitive=False),
    help="Repeat it for more. [default: all]",
)
@click.option(
    "--sizes", type=Numbers(int), default="1,2,5,10", show_default=True, help="Genes in a query."
)
@click.option("--queries", default=10, show_default=True, help="Of each size, from each term.")
@click.option("--terms", default=200, show_default=True, help="The most terms to draw.")
@out_option
@json_option
@with_database()
def evaluate(db: "Database", out: Path | None, as_json: bool, **choices: Any) -> None:
    """Compare the search methods by how early they find the rest of a term's genes.

    --out adds each term's average precision, and the precision-recall curves.
    """
    from emage_cluster.workflows.compendium.evaluation import SUMMARY_COLUMNS, evaluate_search
    from emage_cluster.workflows.compendium.files import evaluation_files

    own = {name: choices.pop(name) for name in ("methods", "sizes", "queries", "terms")}
    with progress_bar() as progress:
        result = evaluate_search(db, TermOptions(**choices), EvaluationOptions(**own), progress)
    note(
        f"Used {len(result.terms):,} of {counted(result.eligible, 'term')} in {result.collection}."
    )
    if out:
        save(evaluation_files(result), out)
    show_rows(SUMMARY_COLUMNS, result.summary(), as_json)
