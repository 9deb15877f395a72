"""`list`, `export` and `remove`, each for spaces, assays and analyses."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from emage_cluster.cli.parameters import (
    OUTPUT_FOLDER,
    clusters_option,
    levels_option,
    space_option,
    with_database,
)
from emage_cluster.cli.results import stored_result
from emage_cluster.cli.terminal import json_option, note, progress_bar, show_rows
from emage_cluster.core.errors import counted

if TYPE_CHECKING:
    from emage_cluster.store.database import Database

_in_space = click.option("--space", metavar="NAME", help="Only this space's.")
_out = click.option("--out", type=OUTPUT_FOLDER, required=True, help="The folder to write.")
_yes = click.option("--yes", "-y", is_flag=True, help="Do not ask first.")


def show_analyses(records: Sequence[dict[str, Any]], as_json: bool) -> None:
    """Print analyses, as every command that makes or lists them does."""
    columns = ("id", "space", "title", "assays", "left_out", "status")
    show_rows(list(records[0]) if as_json and records else columns, records, as_json)


@click.group("list")
def list_() -> None:
    """List spaces, assays, genes or analyses."""


@list_.command("spaces")
@json_option
@with_database()
def list_spaces(db: "Database", as_json: bool) -> None:
    """List the spaces. Sizes are x first in the table, and in array order in JSON."""
    from emage_cluster.spatial.space import extent
    from emage_cluster.workflows.spatial import catalogue

    records = catalogue.list_spaces(db)
    if not as_json:
        for record in records:
            record["shape"] = extent(record["shape"])
            record["voxel_size"] = extent(record["voxel_size"] or ())
            record["origin"] = "({})".format(", ".join(map(str, reversed(record["origin"]))))
    columns = ("name", "assays", "genes", "shape", "origin", "voxel_size", "note")
    show_rows(columns, records, as_json)


@list_.command("assays")
@_in_space
@json_option
@with_database()
def list_assays(db: "Database", space: str | None, as_json: bool) -> None:
    """List the assays, in the order of import."""
    from emage_cluster.workflows.spatial import catalogue

    rows = [catalogue.flattened(record) for record in catalogue.list_assays(db, space)]
    columns = dict.fromkeys(["id", "gene", "space", *(title for row in rows for title in row)])
    show_rows(list(columns), rows, as_json)


@list_.command("genes")
@space_option
@levels_option
@json_option
@with_database()
def list_genes(db: "Database", space: str, levels: str, as_json: bool) -> None:
    """List a space's genes, how well their replicates agree, and the odd ones."""
    from emage_cluster.workflows.spatial import genes

    rows = [each._asdict() for each in genes.list_genes(db, space, levels)]
    show_rows(genes.Replicates._fields, rows, as_json)


@list_.command("analyses")
@_in_space
@json_option
@with_database()
def list_analyses(db: "Database", space: str | None, as_json: bool) -> None:
    """List the analyses, and whether each is current."""
    from emage_cluster.workflows.spatial import catalogue

    show_analyses(catalogue.list_analyses(db, space), as_json)


@click.group()
def export() -> None:
    """Write a space, assays or an analysis to a folder."""


@export.command("space")
@click.argument("name")
@_out
@with_database()
def export_space(db: "Database", name: str, out: Path) -> None:
    """Write a space's manifest, template, annotations and images."""
    from emage_cluster.workflows.spatial import exporting

    with progress_bar() as progress:
        command = exporting.export_space(db, name, out, progress)
    note(f"To import it again: {command}")


@export.command("assays")
@click.argument("ids", nargs=-1, required=True)
@_out
@with_database()
def export_assays(db: "Database", ids: Sequence[str], out: Path) -> None:
    """Write some assays of one space, as `export space` does."""
    from emage_cluster.workflows.spatial import exporting

    note(f"To import them again: {exporting.export_assays(db, ids, out)}")


@export.command("analysis")
@click.argument("number", type=int)
@_out
@clusters_option
@with_database()
def export_analysis(db: "Database", number: int, out: Path, clusters: int | None) -> None:
    """Write an analysis's matrix, Cluster 3.0 files, Newick tree and omissions."""
    from emage_cluster.workflows.spatial import exporting

    with stored_result(db, number), progress_bar() as progress:
        names = exporting.export_analysis(db, number, out, clusters, progress)
    note(f"Wrote {', '.join(names)} in {out}")


@click.group()
def remove() -> None:
    """Remove a space, assays or an analysis."""


@remove.command("space")
@click.argument("name")
@_yes
@with_database()
def remove_space(db: "Database", name: str, yes: bool) -> None:
    """Remove a space with all its assays and analyses."""
    from emage_cluster.workflows.spatial import catalogue

    assays = counted(len(catalogue.list_assays(db, name)), "assay")
    if not yes:
        click.confirm(f"Remove space {name} and its {assays}?", abort=True, err=True)
    catalogue.remove_space(db, name)
    note(f"Removed space {name} and its {assays}.")


@remove.command("assays")
@click.argument("ids", nargs=-1, required=True)
@with_database()
def remove_assays(db: "Database", ids: Sequence[str]) -> None:
    """Remove assays by their exact IDs."""
    from emage_cluster.workflows.spatial import catalogue

    catalogue.remove_assays(db, ids)
    note(f"Removed {counted(len(set(ids)), 'assay')}. `emage-cluster refresh` updates analyses.")


@remove.command("analysis")
@click.argument("number", type=int)
@with_database()
def remove_analysis(db: "Database", number: int) -> None:
    """Remove an analysis. Its assays stay."""
    from emage_cluster.workflows.spatial import catalogue

    catalogue.remove_analysis(db, number)
    note(f"Removed analysis {number}.")
