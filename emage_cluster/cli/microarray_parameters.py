"""The options that the microarray commands share. Each is named after the field that it fills."""

import functools
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from emage_cluster.cli.cluster3_flags import together
from emage_cluster.cli.parameters import INPUT_FILE, OUTPUT_FOLDER, Command, choice_option
from emage_cluster.cli.terminal import note
from emage_cluster.core.errors import listing
from emage_cluster.core.microarray_options import CASES, FILLS, STEPS, Preparation

if TYPE_CHECKING:
    from emage_cluster.core.table import Table
    from emage_cluster.workflows.microarrays.records import Result

Finish = Callable[["Result"], None]

on_option = choice_option("--on", CASES, "genes", "The cases: the table's rows, or its columns.")
preparation_options = together(
    click.option(
        "--fill",
        type=click.Choice(list(FILLS), case_sensitive=False),
        help="Fill missing cells, before any step.",
    ),
    click.option(
        "--neighbours", default=Preparation.neighbours, show_default=True, help="For the knn fill."
    ),
    click.option(
        "--step",
        "steps",
        multiple=True,
        metavar="NAME",
        help=f"Applied in order: {', '.join(STEPS)}:LO,HI.",
    ),
)


def with_finish(command: Command) -> Command:
    """Add `--out` and its settings. Pass `finish`, which gives a result's notes and saves it."""

    @click.option("--out", type=OUTPUT_FOLDER, help="Write all the text and figures here.")
    @choice_option("--figure-type", ("svg", "pdf", "png"), "svg", "For --out.")
    @choice_option("--colours", ("blue-red", "green-red"), "blue-red", "For --out. Red is high.")
    @functools.wraps(command)
    def run(out: Path | None, figure_type: str, colours: str, **others: Any) -> None:
        def finish(result: "Result") -> None:
            for text in result.notes:
                note(text)
            if out:
                from emage_cluster.workflows.microarrays.figures import save_result

                paths = save_result(result, out, figure_type, colours)
                note(f"Wrote {listing(path.name for path in paths)} in {out}.")

        command(finish=finish, **others)

    return run


def with_case_files(command: Command) -> Command:
    """Add the options that say where the cases are, and pass them as `files`."""

    @click.option("--positive", type=INPUT_FILE, help="A table of cases in the class.")
    @click.option("--negative", type=INPUT_FILE, help="A table of cases outside it.")
    @click.option("--table", type=INPUT_FILE, help="Or one table of all the cases, with:")
    @click.option("--classes", type=INPUT_FILE, help="A list of members, a table or a CLS file.")
    @click.option("--class-column", metavar="TITLE", help="In --classes, or else in --table.")
    @click.option("--test", type=INPUT_FILE, help="A table of cases to score.")
    @functools.wraps(command)
    def run(**parameters: Any) -> None:
        from emage_cluster.workflows.microarrays.labelling import CaseFiles

        files = CaseFiles(**{field.name: parameters.pop(field.name) for field in fields(CaseFiles)})
        command(files=files, **parameters)

    return run


def read_noting(source: Path, id_column: str | None, data_columns: str | None) -> "Table":
    """Read a table, and say what was read."""
    from emage_cluster.formats.table import read_table

    table, report = read_table(source, id_column=id_column, data_columns=data_columns)
    note(str(report))
    return table
