"""The `cluster3` command."""

from pathlib import Path
from typing import Any

import click

from emage_cluster.cli.cluster3_flags import (
    adjustment_options,
    column_options,
    seed_option,
    tree_options,
)
from emage_cluster.cli.terminal import note, progress_bar
from emage_cluster.core.cluster3_options import Cluster3Options
from emage_cluster.core.errors import listing
from emage_cluster.core.release import RELEASE


@click.command(no_args_is_help=True)
@click.option(
    "-f",
    "source",
    type=click.Path(path_type=Path),
    metavar="FILE",
    required=True,
    help="The table.",
)
@click.option("-u", "job", metavar="JOB", help="How the results' names start; by default as FILE.")
@column_options
@adjustment_options
@tree_options
@click.option("-k", "clusters", type=int, metavar="K", help="Run k-means with K clusters.")
@click.option("-r", "starts", default=1, metavar="R", help="Keep the best of R k-means starts.")
@click.option("-pg", "pca_rows", is_flag=True, help="Find the rows' principal components.")
@click.option("-pa", "pca_columns", is_flag=True, help="Find the columns' principal components.")
@click.option("-s", "som", is_flag=True, help="Train a self-organising map.")
@click.option("-x", "som_width", default=2, metavar="X", show_default=True, help="The map's width.")
@click.option("-y", "som_height", default=1, metavar="Y", show_default=True, help="Its height.")
@seed_option
@click.version_option(RELEASE, "-v", "--version", prog_name="emage-cluster")
def cluster3(
    source: Path,
    job: str | None,
    id_column: str | None,
    data_columns: str | None,
    pca_rows: bool,
    pca_columns: bool,
    **flags: Any,
) -> None:
    """Cluster a table, with Cluster 3.0's flags and files.

    The adjustments run in the order listed. Then one analysis runs: -k, else -pg, else -pa, else
    -s, else hierarchical clustering. Without any, the adjusted table is written to JOB.nrm.

    \b
    Example, which writes yeast.cdt, yeast.gtr and yeast.atr:
      emage-cluster cluster3 -f yeast.pcl -cg m -g 2 -e 2 -m a
    """
    options = Cluster3Options(
        pca="rows" if pca_rows else "columns" if pca_columns else None, **flags
    )
    from emage_cluster.workflows.tables.cluster3 import run_cluster3

    with progress_bar() as progress:
        paths = run_cluster3(
            source,
            options,
            job,
            id_column=id_column,
            data_columns=data_columns,
            progress=progress,
            note=note,
        )
    note(f"Wrote {listing(paths)}.")
