"""`heatmap` and `figure`. The name of the output file decides its type."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from emage_cluster.cli.parameters import (
    OUTPUT_FILE,
    branch_option,
    choice_option,
    clusters_option,
    levels_option,
    space_option,
    territories_option,
    with_database,
)
from emage_cluster.cli.results import stored_result
from emage_cluster.core.options import FIGURE_WIDTH
from emage_cluster.formats.output import write_whole

if TYPE_CHECKING:
    from emage_cluster.store.database import Database

_analysis = click.argument("analysis", type=int)
_width = click.option("--width", default=FIGURE_WIDTH, show_default=True, help="In millimetres.")
_figure_file = click.option(
    "--out", type=OUTPUT_FILE, required=True, help="An .svg, .pdf or .png file."
)


@click.command()
@_analysis
@branch_option
@click.option(
    "--out",
    type=OUTPUT_FILE,
    required=True,
    help="A .png picture, or a .tif or .npy file of the shares themselves.",
)
@click.option(
    "--axis", type=click.Choice(["x", "y", "z"], False), help="In 3-D, look along this axis."
)
@click.option("--slice", type=int, help="In 3-D, show this plane. [default: a projection]")
@click.option("--size", default=1024, show_default=True, help="The picture's length in pixels.")
@with_database()
def heatmap(db: "Database", analysis: int, branch: str | None, out: Path, **view: Any) -> None:
    """Save where a branch's assays are expressed.

    \b
    Example:
      emage-cluster heatmap 1 --branch NODE1500X --out branch.png
    """
    from emage_cluster.render.views import View
    from emage_cluster.workflows.spatial.pictures import heat_map_file

    with stored_result(db, analysis) as result:
        write_whole(out, [heat_map_file(result, branch, out.suffix[1:], View(**view))])


@click.group()
def figure() -> None:
    """Draw an analysis for a paper."""


@figure.command()
@_analysis
@clusters_option
@click.option(
    "--name", "names", multiple=True, metavar="N=TEXT", help="Name a cluster. Repeatable."
)
@_width
@_figure_file
@with_database()
def tree(db: "Database", analysis: int, names: Sequence[str], out: Path, **choices: Any) -> None:
    """Draw the tree with a heat map for each cluster.

    \b
    Example:
      emage-cluster figure tree 1 --clusters 12 --out tree.pdf
    """
    from emage_cluster.workflows.spatial.figures import tree_figure

    named = dict(name.partition("=")[::2] for name in names)
    if not all(number.isdecimal() and text for number, text in named.items()):
        raise click.UsageError("--name takes a cluster's number and its name, as in 3=mesoderm")
    with stored_result(db, analysis) as result:
        write_whole(out, [tree_figure(result, out.suffix[1:], names=named, **choices)])


@figure.command()
@_analysis
@branch_option
@choice_option("--show", ("annotation", "raw"), "annotation", "Which picture of each assay.")
@click.option("--columns", default=8, show_default=True, help="Pictures to a row.")
@_width
@_figure_file
@with_database()
def grid(db: "Database", analysis: int, out: Path, **choices: Any) -> None:
    """Draw a branch's assays in tree order."""
    from emage_cluster.workflows.spatial.figures import grid_figure

    with stored_result(db, analysis) as result:
        write_whole(out, [grid_figure(result, out.suffix[1:], **choices)])


@figure.command()
@space_option
@territories_option
@levels_option
@_width
@_figure_file
@with_database()
def territories(db: "Database", out: Path, width: int, **choices: Any) -> None:
    """Draw a space's territories with their markers."""
    from emage_cluster.workflows.spatial.figures import territory_figure
    from emage_cluster.workflows.spatial.territories import territories

    write_whole(out, [territory_figure(territories(db, **choices), out.suffix[1:], width)])
