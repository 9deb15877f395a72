"""The `classify` and `compare-methods` commands."""

from typing import TYPE_CHECKING, Any

import click

from emage_cluster.cli.cluster3_flags import column_options, seed_option
from emage_cluster.cli.microarray_parameters import (
    Finish,
    on_option,
    preparation_options,
    with_case_files,
    with_finish,
)
from emage_cluster.cli.parameters import choice_option
from emage_cluster.cli.terminal import json_option, note, progress_bar, show_rows
from emage_cluster.core.errors import UserError
from emage_cluster.core.microarray_options import METHODS, ClassifyOptions, CompareOptions

if TYPE_CHECKING:
    from emage_cluster.workflows.microarrays.labelling import CaseFiles

_folds_option = click.option(
    "--folds",
    default=str(ClassifyOptions.folds),
    show_default=True,
    metavar="N|loo",
    callback=lambda _context, _option, text: int(text) if text.isdecimal() else text.lower(),
    help="Stratified folds, or loo to leave out one case at a time.",
)


@click.command(no_args_is_help=True)
@with_case_files
@click.option("--cross-validate", is_flag=True, help="Score the known cases, each without itself.")
@click.option("--class", "name", metavar="NAME", help="The positive class, of several.")
@on_option
@choice_option("--method", tuple(METHODS), ClassifyOptions.method, "The classifier.")
@click.option("--penalty", type=float, help="For pda. [default: chosen by cross-validation]")
@_folds_option
@seed_option
@column_options
@preparation_options
@json_option
@with_finish
def classify(
    files: "CaseFiles",
    cross_validate: bool,
    name: str | None,
    as_json: bool,
    finish: Finish,
    **choices: Any,
) -> None:
    """Learn a class of genes or arrays, and score cases.

    It scores the --test table; or with --cross-validate, the known cases; or else those in --table
    that have no class.

    \b
    Examples:
      emage-cluster classify --positive ribo.txt --negative rest.txt --test new.txt
      emage-cluster classify --table all.gct --classes all.cls --on arrays --cross-validate
    """
    options = ClassifyOptions(**choices)
    if cross_validate and files.test:
        raise UserError("found both --test and --cross-validate; expected one of them")
    from emage_cluster.workflows.microarrays import classification
    from emage_cluster.workflows.microarrays.labelling import read_cases

    cases = read_cases(files, options.on)
    with progress_bar() as progress:
        result = classification.classify(
            cases, options, name, cross_validated=cross_validate, progress=progress
        )
    finish(result)
    if result.is_checked:
        note(
            "Accuracy {accuracy:.1%}: FP {fp}, FN {fn}, TP {tp}, TN {tn}. Savings {savings}, ROC "
            "area {roc_area:.3f}, average precision {average_precision:.3f}.".format_map(
                result.performance()
            )
        )
    show_rows(classification.SCORE_COLUMNS, result.rows(), as_json)


@click.command(no_args_is_help=True)
@with_case_files
@click.option(
    "--class", "names", multiple=True, metavar="NAME", help="Repeat it for more. [default: all]"
)
@on_option
@click.option(
    "--method",
    "methods",
    type=click.Choice(list(METHODS), case_sensitive=False),
    multiple=True,
    default=CompareOptions.methods,
    help="Repeat it for more. [default: all]",
)
@_folds_option
@click.option(
    "--repeats", default=CompareOptions.repeats, show_default=True, help="Each with a new seed."
)
@seed_option
@choice_option(
    "--show", ("performance", "misclassified", "predicted"), "performance", "The list to print."
)
@column_options
@preparation_options
@json_option
@with_finish
def compare_methods(
    files: "CaseFiles",
    names: tuple[str, ...],
    show: str,
    as_json: bool,
    finish: Finish,
    **choices: Any,
) -> None:
    """Cross-validate several classifiers on several classes.

    It also lists the cases that are misclassified again and again, and those without a class that
    are predicted to belong.

    \b
    Example:
      emage-cluster compare-methods --table yeast.txt --classes functions.tsv --out study
    """
    options = CompareOptions(**choices)
    from emage_cluster.workflows.microarrays import comparison
    from emage_cluster.workflows.microarrays.labelling import read_cases

    cases = read_cases(files, options.on)
    with progress_bar() as progress:
        result = comparison.compare_methods(cases, options, names, progress)
    finish(result)
    show_rows(comparison.COLUMNS[show], result.lists[show], as_json)
