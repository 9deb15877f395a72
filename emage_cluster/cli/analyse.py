"""`analyse` and `refresh`."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from emage_cluster.cli.manage import show_analyses
from emage_cluster.cli.parameters import (
    INPUT_FILE,
    OUTPUT_FOLDER,
    choice_option,
    clusters_option,
    levels_option,
    per_gene_option,
    space_option,
    with_database,
    with_mask_rules,
)
from emage_cluster.cli.terminal import json_option, note, progress_bar
from emage_cluster.core.errors import UserError, counted, raise_together
from emage_cluster.core.mask_rules import MaskRules
from emage_cluster.core.options import LINKAGES, PRESETS, SIMILARITIES, AnalysisOptions

if TYPE_CHECKING:
    from emage_cluster.store.database import Database
    from emage_cluster.workflows.spatial.analyse import Analysed


@click.command()
@space_option
@levels_option
@choice_option("--preset", tuple(PRESETS), "emage", "EMAGE's method, or the best one measured.")
@click.option(
    "--similarity", type=click.Choice(SIMILARITIES, False), help="Overrides the preset's."
)
@click.option("--linkage", type=click.Choice(LINKAGES, False), help="Overrides the preset's.")
@per_gene_option
@click.option("--genes", metavar="FILE|A,B", help="Only these genes, listed here or in a file.")
@click.option("--ids", type=INPUT_FILE, help="Only the assays in this table's `id` column.")
@click.option(
    "--where",
    multiple=True,
    metavar="COLUMN=VALUE",
    help="Only assays with this value in a manifest column. Repeat to allow several.",
)
@click.option("--branch", metavar="ANALYSIS:NODE", help="Only a branch of a stored analysis.")
@click.option(
    "--min-size",
    type=click.IntRange(1),
    default=AnalysisOptions.min_size,
    metavar="VOXELS",
    help="Leave out smaller patterns.",
)
@click.option("--region", type=INPUT_FILE, help="Compare patterns inside this mask only.")
@with_mask_rules
@clusters_option
@click.option("--out", type=OUTPUT_FOLDER, help="Write the matrix, CDT, GTR and ATR files here.")
@click.option("--scheduler", metavar="ADDRESS", help="Compute on this Dask scheduler's workers.")
@json_option
@with_database()
def analyse(
    db: "Database",
    space: str,
    preset: str,
    genes: str | None,
    ids: Path | None,
    where: Sequence[str],
    branch: str | None,
    region: Path | None,
    rules: MaskRules,
    clusters: int | None,
    out: Path | None,
    scheduler: str | None,
    as_json: bool,
    **choices: Any,
) -> None:
    """Cluster a space's patterns, and store the tree.

    By default this is EMAGE's method: the Jaccard index of every pair, then uncentred correlation
    and complete linkage. `--preset recommended` is correlation with Ward's linkage.

    \b
    Example:
      emage-cluster analyse --space bdgp --levels strong,moderate --clusters 12 --out results
    """
    from emage_cluster.workflows.spatial import analyse as workflow
    from emage_cluster.workflows.spatial.catalogue import analysis_record

    if clusters and not out:
        raise click.UsageError("--clusters writes clusters.tsv, so it needs --out")
    options = AnalysisOptions.from_preset(
        preset,
        genes=() if genes is None else _gene_list(genes),
        where=_conditions(where),
        ids=_chosen_ids(db, ids, branch),
        **{name: value for name, value in choices.items() if value is not None},
    )
    mask = None
    if region:
        from emage_cluster.workflows.spatial.painting import read_region

        mask = read_region(db, space, region, rules)
    with progress_bar() as progress:
        analysed = workflow.analyse(
            db,
            space,
            options,
            region=mask,
            out=out,
            clusters=clusters,
            scheduler=scheduler,
            progress=progress,
        )
    _note_omissions(analysed)
    show_analyses([analysis_record(analysed.analysis)], as_json)


@click.command()
@click.option("--space", metavar="NAME", help="Only this space's analyses.")
@json_option
@with_database()
def refresh(db: "Database", space: str | None, as_json: bool) -> None:
    """Run again the analyses whose assays have changed."""
    from emage_cluster.workflows.spatial.analyse import analyse_again
    from emage_cluster.workflows.spatial.catalogue import list_analyses

    failures = []
    with progress_bar() as progress:
        for analysis in list_analyses(db, space):
            try:
                if analysis["status"] != "current":
                    analyse_again(db, analysis["id"], progress)
            except UserError as error:
                failures.append(f"analysis {analysis['id']}: {error}")
    show_analyses(list_analyses(db, space), as_json)
    raise_together("some analyses could not run again:", failures)


def _gene_list(given: str) -> list[str]:
    from emage_cluster.formats.table import read_names

    is_file = len(given) < 250 and Path(given).is_file()
    names = read_names(Path(given)) if is_file else re.findall(r"[^,\s](?:[^,\n]*[^,\s])?", given)
    if not names:
        raise UserError("found no names", where="--genes")
    return names


def _conditions(conditions: Sequence[str]) -> dict[str, list[str]]:
    values = defaultdict(list)
    for condition in conditions:
        column, equals, value = condition.partition("=")
        if not equals:
            raise UserError(f"found {condition!r}; expected COLUMN=VALUE", where="--where")
        values[column.strip()].append(value.strip())
    return values


def _chosen_ids(db: "Database", file: Path | None, branch: str | None) -> list[str]:
    if file and branch:
        raise click.UsageError("give --ids or --branch, not both")
    if file:
        from emage_cluster.formats.table import read_records

        if ids := [row.cells["id"] for row in read_records(file, required=["id"])]:
            return ids
        raise UserError("found no IDs", where=file)
    return [] if branch is None else _branch_ids(db, branch)


def _branch_ids(db: "Database", given: str) -> list[str]:
    from emage_cluster.workflows.spatial.results import open_result

    number, _, branch = given.partition(":")
    if not number.isdecimal() or not branch:
        raise UserError(f"found {given!r}; expected a form such as 1:NODE12X", where="--branch")
    with open_result(db, int(number)) as result:
        return result.source_ids(branch)


def _note_omissions(analysed: "Analysed") -> None:
    if analysed.unknown:
        note(f"Not in this space: {', '.join(analysed.unknown)}")
    noun = analysed.analysis.options.noun
    by_reason = defaultdict(list)
    for entry in analysed.outcome.left_out:
        by_reason[entry.reason].append(entry.id)
    for reason, ids in by_reason.items():
        note(f"Left out {counted(len(ids), noun)} with {reason}: {', '.join(ids)}")
