"""Options that several commands share, each defined once."""

import functools
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

import click

from emage_cluster.core.imports import import_without
from emage_cluster.core.mask_rules import MaskRules

Command = Callable[..., None]

INPUT_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
OUTPUT_FILE = click.Path(dir_okay=False, path_type=Path)
OUTPUT_FOLDER = click.Path(file_okay=False, path_type=Path)


class Numbers(click.ParamType[tuple[Any, ...]]):
    """Numbers with commas between them."""

    name = "numbers"

    def __init__(self, kind: type) -> None:
        self.kind = kind

    def convert(self, value: Any, param: Any, ctx: Any) -> tuple[Any, ...]:
        try:
            return tuple(self.kind(part) for part in value.split(","))
        except ValueError:
            whole = "whole " if self.kind is int else ""
            self.fail(f"found {value!r}; expected {whole}numbers split by commas", param, ctx)


def default_database() -> Path:
    """The database that is used when `--db` is not given."""
    from platformdirs import user_data_path

    named = os.environ.get("EMAGE_CLUSTER_DB")
    return Path(named).expanduser() if named else user_data_path("emage-cluster") / "emage.db"


db_option = click.option(
    "--db",
    type=OUTPUT_FILE,
    help="The database. [default: $EMAGE_CLUSTER_DB, or a file in your data folder]",
)


def with_database(*, create: bool = False) -> Callable[[Command], Command]:
    """Add `--db`, and pass the open database as `db`."""

    def decorate(command: Command) -> Command:
        @db_option
        @functools.wraps(command)
        def run(db: Path | None, **parameters: Any) -> None:
            import_without("emage_cluster.store.database", "pandas")  # sqlite-utils looks for it
            from emage_cluster.store.database import open_database

            with open_database(db or default_database(), create=create) as database:
                command(db=database, **parameters)

        return run

    return decorate


def with_mask_rules(command: Command) -> Command:
    """Add `--labels` and `--inside`, and pass them as `rules`."""

    @click.option("--labels", metavar="all|N,N", help="Which of a mask's several labels count.")
    @click.option(
        "--inside",
        type=click.Choice(["nonzero", "zero"], case_sensitive=False),
        help="Which side of a mask is the pattern, where that is in doubt.",
    )
    @functools.wraps(command)
    def run(labels: str | None, inside: Literal["nonzero", "zero"] | None, **others: Any) -> None:
        command(rules=_mask_rules(labels, inside), **others)

    return run


def _mask_rules(labels: str | None, inside: Literal["nonzero", "zero"] | None) -> MaskRules:

    if labels is None:
        return MaskRules(None, inside)
    chosen = "all" if labels.lower() == "all" else Numbers(int).convert(labels, None, None)
    return MaskRules(chosen, inside)  # type: ignore[arg-type]


space_option = click.option("--space", required=True, metavar="NAME", help="The space.")
levels_option = click.option(
    "--levels",
    default="strong,moderate,weak",
    show_default=True,
    help="The levels that count as expression; `possible` can be added.",
)
per_gene_option = click.option(
    "--per-gene", is_flag=True, help="Use one pattern a gene: the consensus of its assays."
)
top_option = click.option(
    "--top", type=click.IntRange(1), default=20, show_default=True, help="How many hits to list."
)
branch_option = click.option(
    "--branch", metavar="NODE", help="A branch, as the site and the GTR file name it: NODE12X."
)
clusters_option = click.option(
    "--clusters", type=click.IntRange(1), metavar="N", help="Cut the tree into this many clusters."
)


territories_option = click.option(
    "--count", type=click.IntRange(1), metavar="N", help="How many territories. [default: 8]"
)


def choice_option(
    name: str, choices: tuple[str, ...], default: str, text: str
) -> Callable[[Command], Command]:
    """An option that takes one of a few words."""
    kind = click.Choice(choices, case_sensitive=False)
    return click.option(name, type=kind, default=default, show_default=True, help=text)
