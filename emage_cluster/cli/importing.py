"""`import` and `example`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from emage_cluster.cli.parameters import (
    INPUT_FILE,
    Numbers,
    space_option,
    with_database,
    with_mask_rules,
)
from emage_cluster.cli.terminal import json_option, note, progress_bar, show_rows
from emage_cluster.core.errors import counted, listing

if TYPE_CHECKING:
    from emage_cluster.store.database import Database
    from emage_cluster.workflows.spatial.storing import Imported

replace_option = click.option(
    "--replace", is_flag=True, help="Replace assays whose IDs are already stored."
)


def _array_order(context: Any, parameter: Any, xyz: tuple[float, ...] | None) -> Any:
    return xyz and xyz[::-1]


@click.command("import")
@click.argument("manifest", type=INPUT_FILE)
@space_option
@click.option("--template", type=INPUT_FILE, help="A mask of the embryo, for a new space.")
@click.option(
    "--thresholds",
    type=Numbers(float),
    metavar="W,M,S",
    help="Read `mask` as intensities, with these cuts for weak, moderate and strong.",
)
@with_mask_rules
@click.option(
    "--voxel-size",
    type=Numbers(float),
    metavar="X,Y[,Z]",
    callback=_array_order,
    help="For a new space whose files do not say.",
)
@click.option(
    "--origin",
    type=Numbers(int),
    metavar="X,Y[,Z]",
    callback=_array_order,
    help="Where a new space's first voxel lies in Woolz coordinates.",
)
@click.option(
    "--orientation", type=str.upper, metavar="RAS", help="Where a new space's axes point."
)
@click.option("--note", help="Text to show with the space: its stage, view or source.")
@replace_option
@json_option
@with_database(create=True)
def import_(db: "Database", manifest: Path, space: str, as_json: bool, **options: Any) -> None:
    """Store the assays of a manifest, all or none.

    A manifest is a table with the columns id, gene, and either annotation, mask, or one column a
    level (strong, moderate, weak, ...). The column image holds the raw photograph.

    \b
    Example:
      emage-cluster import manifest.tsv --space TS17 --template embryo.png
    """
    from emage_cluster.workflows.spatial.importing import import_manifest
    from emage_cluster.workflows.spatial.loading import ImportOptions

    with progress_bar() as progress:
        imported = import_manifest(db, manifest, space, ImportOptions(**options), progress)
    show_imported(db, imported, as_json)


def show_imported(db: "Database", imported: "Imported", as_json: bool) -> None:
    """Print what an import stored."""
    show_rows(("space", "added", "replaced"), [imported._asdict()], as_json)
    note_consequences(db, imported)


def note_consequences(db: "Database", imported: "Imported") -> None:
    """Name the empty patterns, and say if analyses need running again."""
    from emage_cluster.store.analyses import find_analyses

    if imported.empty:
        note(f"No expression in {counted(len(imported.empty), 'assay')}: {listing(imported.empty)}")
    if find_analyses(db, imported.space):
        note("This space's analyses are now out of date; `emage-cluster refresh` runs them again.")


@click.command()
@click.option("--simulated", is_flag=True, help="Import the simulated 3-D example instead.")
@json_option
@with_database(create=True)
def example(db: "Database", simulated: bool, as_json: bool) -> None:
    """Import and analyse 1,640 BDGP fly embryos, as space bdgp."""
    from emage_cluster.cli.manage import show_analyses
    from emage_cluster.workflows.spatial.catalogue import list_analyses
    from emage_cluster.workflows.spatial.example import BDGP, SIMULATED, import_example

    space = SIMULATED if simulated else BDGP
    with progress_bar() as progress:
        import_example(db, space, progress)
    show_analyses(list_analyses(db, space), as_json)
