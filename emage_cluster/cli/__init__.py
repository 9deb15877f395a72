"""The command line: each command parses, calls one workflow and presents the result."""

import atexit
import errno
import gc
from collections import UserDict
from importlib import import_module
from typing import Any

import click

from emage_cluster.core.errors import UserError
from emage_cluster.core.release import RELEASE

# Each command's module and function, under its heading in `--help`.
_SECTIONS = {
    "Start here": {"serve": "serve:serve", "example": "importing:example"},
    "Store patterns": {
        "import": "importing:import_",
        "import-points": "points:import_points",
        "map": "photographs:map_",
        "template": "photographs:template",
        "list": "manage:list_",
        "export": "manage:export",
        "remove": "manage:remove",
    },
    "Cluster and search patterns": {
        "analyse": "analyse:analyse",
        "refresh": "analyse:refresh",
        "clusters": "interpret:clusters",
        "territories": "interpret:territories",
        "similar": "search:similar",
        "region": "search:region",
        "heatmap": "pictures:heatmap",
        "figure": "pictures:figure",
        "methods": "interpret:methods",
    },
    "Analyse expression tables": {
        "cluster3": "cluster3:cluster3",
        "view": "view:view",
        "transform": "microarrays:transform",
        "kmeans": "microarrays:kmeans",
        "pca": "microarrays:pca",
        "classify": "classify:classify",
        "compare-methods": "classify:compare_methods",
        "compendium": "compendium:compendium",
        "genes": "genes:genes",
    },
}


class _ImportedOnUse(UserDict[str, Any]):
    """Commands by name. Only the module of the one that runs is imported."""

    def __getitem__(self, name: str) -> click.Command:
        module, function = self.data[name].split(":")
        command: click.Command = getattr(import_module(f"{__name__}.{module}"), function)
        return command


class _Commands(click.Group):
    def __call__(self, *arguments: Any, **settings: Any) -> Any:
        # Imports make very many lasting objects. Searching them for garbage, as they load and
        # again at exit, would be a quarter of a small job.
        gc.set_threshold(200_000)
        atexit.register(gc.freeze)
        return super().__call__(*arguments, **settings)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.commands))
        for heading, names in _SECTIONS.items():
            with formatter.section(heading):
                formatter.write_dl(
                    [
                        (name.ljust(width), self.commands[name].get_short_help_str(200))
                        for name in names
                    ]
                )

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except UserError as error:
            raise click.ClickException(str(error)) from error
        except OSError as error:
            if error.errno == errno.EPIPE:  # Click ends quietly when piped into `head`
                raise
            place = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(f"{place}{error.strerror or error}") from error


def _misplaced(context: click.Context, option: click.Parameter, given: str | None) -> None:
    if given is not None:
        raise click.UsageError("--db follows the command: emage-cluster serve --db FILE")


@click.group(
    cls=_Commands,
    commands=_ImportedOnUse(entry for section in _SECTIONS.values() for entry in section.items()),
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.option("--db", hidden=True, expose_value=False, callback=_misplaced)
@click.version_option(RELEASE, "-V", "--version", prog_name="emage-cluster")
def main() -> None:
    """Cluster, search and browse spatial gene expression patterns.

    Start with `emage-cluster serve`, which shows the example.
    """
