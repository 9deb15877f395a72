"""`import-points`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from emage_cluster.cli.importing import replace_option, show_imported
from emage_cluster.cli.parameters import INPUT_FILE, Numbers, space_option, with_database
from emage_cluster.cli.terminal import json_option, progress_bar
from emage_cluster.core.point_options import PointOptions

if TYPE_CHECKING:
    from emage_cluster.store.database import Database


@click.command("import-points")
@click.argument("values", type=INPUT_FILE)
@click.argument("positions", type=INPUT_FILE, required=False)
@space_option
@click.option(
    "--voxel-size",
    type=Numbers(float),
    required=True,
    metavar="SIZE|X,Y[,Z]",
    help="The size of a bin, in the positions' units.",
)
@click.option(
    "--thresholds",
    type=Numbers(float),
    metavar="CUT|W,M,S",
    help="The least value that is expression, or that is weak, moderate and strong.",
)
@click.option(
    "--quantiles",
    type=Numbers(float),
    metavar="CUT|W,M,S",
    help="The same, as quantiles of each gene's own values: 0.8,0.9,0.95.",
)
@click.option("--coordinates", metavar="X,Y[,Z]", help="The titles of the positions' columns.")
@click.option("--layer", metavar="NAME", help="The layer of an .h5ad file to read in place of X.")
@replace_option
@json_option
@with_database(create=True)
def import_points(
    db: "Database", values: Path, positions: Path | None, space: str, as_json: bool, **given: Any
) -> None:
    """Store genes measured at points: nuclei, cells or spots.

    VALUES is a table or an AnnData .h5ad file. POSITIONS is a table with the columns x, y and
    perhaps z; leave it out if VALUES holds them. Without cuts, values must be 0 or 1.

    \b
    Example:
      emage-cluster import-points section.h5ad --space section --voxel-size 50 --quantiles 0.9
    """
    from emage_cluster.workflows.spatial import points

    options = PointOptions(
        given["voxel_size"][::-1],
        given["thresholds"] or (),
        given["quantiles"] or (),
        given["coordinates"].split(",") if given["coordinates"] else (),
        given["layer"],
    )
    with progress_bar() as progress:
        imported = points.import_points(
            db, values, positions, space, options, replace=given["replace"], progress=progress
        )
    show_imported(db, imported, as_json)
