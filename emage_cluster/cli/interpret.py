"""`clusters`, `territories` and `methods`: what a tree or a space says, and how far to trust it."""

from typing import TYPE_CHECKING, Any

import click

from emage_cluster.cli.parameters import (
    OUTPUT_FOLDER,
    clusters_option,
    levels_option,
    space_option,
    territories_option,
    with_database,
)
from emage_cluster.cli.results import stored_result
from emage_cluster.cli.terminal import json_option, show_rows

if TYPE_CHECKING:
    from emage_cluster.store.database import Database

_NAMED = 10  # genes or terms in a cell of the table; JSON has them all


@click.command()
@click.argument("analysis", type=int)
@clusters_option
@click.option(
    "--seed", type=click.IntRange(0), default=0, show_default=True, help="Seeds the subsamples."
)
@json_option
@with_database()
def clusters(db: "Database", analysis: int, clusters: int | None, seed: int, as_json: bool) -> None:
    """Describe each cluster: its trust, genes and enriched terms.

    \b
    Example:
      emage-cluster clusters 4 --clusters 12
    """
    from emage_cluster.workflows.spatial.overview import describe_clusters

    with stored_result(db, analysis) as result:
        _show(describe_clusters(result, clusters, seed), as_json)


@click.command()
@space_option
@territories_option
@levels_option
@click.option("--out", type=OUTPUT_FOLDER, help="Write the genes × territories table and map here.")
@json_option
@with_database()
def territories(db: "Database", as_json: bool, **choices: Any) -> None:
    """Cluster the embryo's positions by the genes there.

    \b
    Example:
      emage-cluster territories --space bdgp --count 8 --out territories
    """
    from emage_cluster.workflows.spatial import territories as workflow
    from emage_cluster.workflows.spatial.overview import describe_territories

    _show(describe_territories(workflow.territories(db, **choices)), as_json)


@click.command()
@click.argument("analysis", type=int)
@clusters_option
@with_database()
def methods(db: "Database", analysis: int, clusters: int | None) -> None:
    """Print a methods paragraph, and the command to reproduce it."""
    from emage_cluster.workflows.spatial.methods import methods_text

    with stored_result(db, analysis) as result:
        click.echo(methods_text(result, clusters), nl=False)


def _show(records: list[dict[str, Any]], as_json: bool) -> None:
    if not as_json:
        records = [
            {
                title: cell[:_NAMED] if isinstance(cell, list) else cell
                for title, cell in row.items()
            }
            for row in records
        ]
    show_rows(list(records[0]), records, as_json)
