"""`genes`: names, gene sets and enrichment."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from emage_cluster.cli.parameters import INPUT_FILE, with_database
from emage_cluster.cli.terminal import json_option, note, show_rows
from emage_cluster.core.errors import counted, listing

if TYPE_CHECKING:
    from emage_cluster.store.database import Database
    from emage_cluster.store.genes import Collection

sets_option = click.option(
    "--sets",
    "collection",
    metavar="NAME",
    help="The gene sets to use. [default: those that know most of the genes]",
)


@click.group()
def genes() -> None:
    """Load gene names and gene sets, and test a list for enrichment."""


@genes.command()
@click.argument("table", type=INPUT_FILE)
@with_database(create=True)
def names(db: "Database", table: Path) -> None:
    """Store genes' names and aliases, in place of any earlier ones.

    The table has the columns systematic and standard, and perhaps aliases and description.
    SGD_features.tab is read as it is.
    """
    from emage_cluster.workflows.compendium.gene_sets import load_gene_names

    note(f"Stored the names of {counted(load_gene_names(db, table), 'gene')}.")


@genes.command()
@click.argument("gaf", type=INPUT_FILE)
@click.argument("obo", type=INPUT_FILE)
@click.option("--name", default="go", show_default=True, help="How the collections' names begin.")
@json_option
@with_database(create=True)
def go(db: "Database", gaf: Path, obo: Path, name: str, as_json: bool) -> None:
    """Store Gene Ontology annotations, as one collection an aspect.

    \b
    Example:
      emage-cluster genes go sgd.gaf.gz go-basic.obo
    """
    from emage_cluster.workflows.compendium.gene_sets import load_go

    loaded = load_go(db, gaf, obo, name)
    _show_collections(loaded.collections, as_json)
    for kind, terms in ("obsolete", loaded.obsolete), ("unknown", loaded.unknown):
        if terms:
            note(f"Left out {counted(len(terms), f'{kind} term')}: {listing(terms)}")


@genes.command()
@click.argument("file", type=INPUT_FILE)
@click.option("--name", help="The collection's name. [default: the file's]")
@json_option
@with_database(create=True)
def gmt(db: "Database", file: Path, name: str | None, as_json: bool) -> None:
    """Store the gene sets of a GMT file."""
    from emage_cluster.workflows.compendium.gene_sets import load_gmt

    _show_collections(load_gmt(db, file, name).collections, as_json)


@genes.command("list")
@json_option
@with_database()
def list_(db: "Database", as_json: bool) -> None:
    """List the collections of gene sets."""
    from emage_cluster.workflows.compendium.gene_sets import list_gene_sets

    _show_collections(list_gene_sets(db), as_json)


@genes.command()
@click.argument("name")
@with_database()
def remove(db: "Database", name: str) -> None:
    """Delete a collection of gene sets."""
    from emage_cluster.workflows.compendium.gene_sets import remove_gene_sets

    remove_gene_sets(db, name)
    note(f"Removed {name}.")


@genes.command()
@click.argument("listed", metavar="LIST", type=INPUT_FILE)
@click.option(
    "--background", type=INPUT_FILE, required=True, help="Every gene that could have been listed."
)
@sets_option
@json_option
@with_database()
def enrich(
    db: "Database", listed: Path, background: Path, collection: str | None, as_json: bool
) -> None:
    """Find the gene sets in which a list of genes is enriched.

    Each file holds only names: one a line, or split by commas.

    \b
    Example:
      emage-cluster genes enrich cluster.txt --background measured.txt
    """
    from emage_cluster.compendium.gene_sets import Enriched
    from emage_cluster.workflows.compendium import gene_sets

    chosen, everyone = gene_sets.read_gene_list(listed), gene_sets.read_gene_list(background)
    found = gene_sets.enrichment(db, chosen, everyone, collection)
    bound = gene_sets.background_sets(db, everyone, collection)
    assert bound is not None  # or the test would have been refused
    note(
        f"Tested {counted(len(set(chosen)), 'gene')} among {len(set(everyone)):,}, of which "
        f"{bound.collection} knows {bound.sets.annotated:,}. "
        f"Found {counted(len(found), 'enriched set')}."
    )
    show_rows(Enriched._fields, [each._asdict() for each in found], as_json)


def _show_collections(collections: "list[Collection]", as_json: bool) -> None:
    show_rows(("name", "sets", "genes", "source"), [c._asdict() for c in collections], as_json)
