"""`similar` and `region`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from emage_cluster.cli.parameters import (
    INPUT_FILE,
    choice_option,
    levels_option,
    per_gene_option,
    space_option,
    top_option,
    with_database,
    with_mask_rules,
)
from emage_cluster.cli.terminal import json_option, show_rows
from emage_cluster.core.mask_rules import MaskRules
from emage_cluster.core.options import SEARCH_SIMILARITY, SIMILARITIES

if TYPE_CHECKING:
    from emage_cluster.store.database import Database


@click.command()
@click.argument("name", metavar="ID|GENE")
@click.option("--space", metavar="NAME", help="Where to look, if several spaces have the gene.")
@choice_option("--similarity", SIMILARITIES, SEARCH_SIMILARITY, "How to compare patterns.")
@levels_option
@click.option("--gene", "as_gene", is_flag=True, help="The name is a gene's, though an ID matches.")
@click.option("--complementary", is_flag=True, help="Find the patterns most like its opposite.")
@per_gene_option
@top_option
@json_option
@with_database()
def similar(db: "Database", name: str, as_json: bool, **choices: Any) -> None:
    """Find the patterns most like an assay's or a gene's.

    \b
    Example:
      emage-cluster similar sna --top 10
    """
    from emage_cluster.workflows.spatial import search

    hits = search.similar(db, name, **choices)
    show_rows(search.Hit._fields, [hit._asdict() for hit in hits], as_json)


@click.command()
@click.argument("mask", type=INPUT_FILE)
@space_option
@click.option("--absent", type=INPUT_FILE, help="A mask of where expression must be absent.")
@click.option(
    "--margin",
    type=click.FloatRange(0),
    metavar="VOXELS",
    help="How far around the region to look. [default: 6% of the space's length]",
)
@levels_option
@with_mask_rules
@per_gene_option
@top_option
@json_option
@with_database()
def region(
    db: "Database",
    mask: Path,
    space: str,
    absent: Path | None,
    rules: MaskRules,
    as_json: bool,
    **choices: Any,
) -> None:
    """Find the patterns expressed in a region of the embryo.

    \b
    Example:
      emage-cluster region forelimb.png --space TS17 --absent hindlimb.png
    """
    from emage_cluster.workflows.spatial.painting import read_region
    from emage_cluster.workflows.spatial.search import RegionHit, search_region

    present = read_region(db, space, mask, rules)
    free = None if absent is None else read_region(db, space, absent, rules)
    hits = search_region(db, space, present, free, **choices)
    show_rows(RegionHit._fields, [hit._asdict() for hit in hits], as_json)
