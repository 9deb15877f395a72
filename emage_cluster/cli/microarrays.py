"""Cleaver's commands on one table: `transform`, `kmeans` and `pca`."""

from pathlib import Path
from typing import Any

import click

from emage_cluster.cli.cluster3_flags import column_options, seed_option
from emage_cluster.cli.microarray_parameters import (
    Finish,
    on_option,
    preparation_options,
    read_noting,
    with_finish,
)
from emage_cluster.cli.parameters import INPUT_FILE, choice_option
from emage_cluster.cli.terminal import json_option, note, progress_bar, show_rows
from emage_cluster.core.microarray_options import METRICS, KMeansOptions, PcaOptions, Preparation
from emage_cluster.formats.output import Chunks

_table = click.argument("source", metavar="TABLE", type=INPUT_FILE)


@click.command(no_args_is_help=True)
@_table
@column_options
@preparation_options
@json_option
def transform(
    source: Path, id_column: str | None, data_columns: str | None, as_json: bool, **choices: Any
) -> None:
    """Fill a table's gaps and transform its values.

    \b
    Example:
      emage-cluster transform raw.gct --step clip:100,16000 --step log > logs.tsv
    """
    preparation = Preparation(**choices)
    from emage_cluster.formats.number_tables import table_chunks, table_json
    from emage_cluster.workflows.microarrays.preparation import transform_table

    table = read_noting(source, id_column, data_columns)
    with progress_bar() as progress:
        prepared = transform_table(table, preparation, progress)
    for text in prepared.notes:
        note(text)
    _show((table_json if as_json else table_chunks)(prepared.table))


@click.command(no_args_is_help=True)
@_table
@click.option("-k", "--clusters", type=int, required=True, metavar="K", help="How many clusters.")
@on_option
@choice_option("--metric", tuple(METRICS), KMeansOptions.metric, "How distance is measured.")
@click.option(
    "--iterations", default=KMeansOptions.iterations, show_default=True, help="The most in one run."
)
@click.option(
    "--starts", "--restarts", default=KMeansOptions.starts, show_default=True, help="Runs to try."
)
@seed_option
@column_options
@preparation_options
@json_option
@with_finish
def kmeans(
    source: Path,
    id_column: str | None,
    data_columns: str | None,
    as_json: bool,
    finish: Finish,
    **choices: Any,
) -> None:
    """Sort genes or arrays into K clusters.

    The ratios are a case's distance to its own centre over that to the nearest other centre, and
    over the mean to all the others. The lower, the more representative.

    \b
    Example:
      emage-cluster kmeans yeast.txt -k 8 --metric correlation --out clusters
    """
    options = KMeansOptions(**choices)
    from emage_cluster.workflows.microarrays.partition import MEMBER_COLUMNS, kmeans_table

    table = read_noting(source, id_column, data_columns)
    with progress_bar() as progress:
        result = kmeans_table(table, options, progress)
    finish(result)
    show_rows(MEMBER_COLUMNS, result.rows(), as_json)


@click.command(no_args_is_help=True)
@_table
@on_option
@click.option("--components", type=int, metavar="N", help="Keep the first N. [default: all]")
@column_options
@preparation_options
@json_option
@with_finish
def pca(
    source: Path,
    id_column: str | None,
    data_columns: str | None,
    as_json: bool,
    finish: Finish,
    **choices: Any,
) -> None:
    """Place genes or arrays on their principal components.

    \b
    Example, which also writes the coefficients, the variances and a scatter plot:
      emage-cluster pca yeast.txt --components 3 --out components
    """
    options = PcaOptions(**choices)
    from emage_cluster.workflows.microarrays.components import pca_table

    table = read_noting(source, id_column, data_columns)
    with progress_bar() as progress:
        result = pca_table(table, options, progress)
    finish(result)
    shares = zip(result.names[:3], result.components.shares, strict=False)
    note(f"Share of the variance: {', '.join(f'{name} {share:.1%}' for name, share in shares)}.")
    if as_json:
        show_rows(["id", *result.names], result.rows(), as_json)
    else:
        _show(result.files()["scores.tsv"]())


def _show(chunks: Chunks) -> None:
    for chunk in chunks:
        click.echo(bytes(chunk), nl=False)
