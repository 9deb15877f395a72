"""The options that commands on tables share: Cluster 3.0's flags, the columns and the seed.

Each flag's parameter is named after the field of `Cluster3Options` that it fills.
"""

from collections.abc import Callable, Mapping
from typing import Any

import click

from emage_cluster.cli.parameters import Command
from emage_cluster.core.cluster3_options import Measure

Decorator = Callable[[Command], Command]

_CENTRES = {"a": "mean", "m": "median"}
_LINKAGES = {"m": "complete", "s": "single", "c": "centroid", "a": "average"}
_MEASURES = ", ".join(f"{measure.value} {measure.key}" for measure in Measure)


def _lettered(flag: str, name: str, words: Mapping[str, str], **settings: Any) -> Decorator:
    """An option that takes Cluster 3.0's letter, or the word that it stands for."""
    return click.option(
        flag,
        name,
        type=click.Choice([*words, *words.values()], case_sensitive=False),
        metavar="|".join(words),
        callback=lambda _context, _parameter, value: words.get(value, value),
        **settings,
    )


def together(*options: Decorator) -> Decorator:
    """Several options as one, listed in this order."""

    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


adjustment_options = together(
    click.option("-l", "log", is_flag=True, help="Take base-2 logarithms."),
    _lettered("-cg", "centre_rows", _CENTRES, help="Centre rows on their mean (a) or median (m)."),
    click.option("-ng", "normalise_rows", is_flag=True, help="Scale rows to unit length."),
    _lettered("-ca", "centre_columns", _CENTRES, help="Centre columns likewise."),
    click.option("-na", "normalise_columns", is_flag=True, help="Scale columns likewise."),
)

tree_options = together(
    click.option("-g", "row_measure", metavar="N", help=f"Cluster rows by: {_MEASURES}."),
    click.option("-e", "column_measure", metavar="N", help="Cluster columns likewise."),
    _lettered(
        "-m",
        "linkage",
        _LINKAGES,
        default="m",
        help="Linkage: complete (m, the default), single (s), centroid (c) or average (a).",
    ),
)

column_options = together(
    click.option("--id-column", metavar="COLUMN", help="The IDs' column, by title or number."),
    click.option(
        "--data-columns",
        metavar="COLUMNS",
        help="The values' columns, by title, number or range: 3-9,12.",
    ),
)
"""These two fill the arguments of `read_table`."""

seed_option = click.option("--seed", default=0, show_default=True, help="Seeds every random step.")
