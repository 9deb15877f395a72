"""The `view` command."""

from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from emage_cluster.cli.cluster3_flags import adjustment_options, column_options, tree_options
from emage_cluster.cli.parameters import INPUT_FILE, OUTPUT_FILE
from emage_cluster.cli.serve import host_option, port_option, run_site
from emage_cluster.cli.terminal import note, progress_bar
from emage_cluster.core.errors import UserError, listing

_EXPORT_ONLY = ("branch", "column_branch", "search")
_SCALE = ("centre", "contrast", "colours")


@click.command(no_args_is_help=True)
@click.argument("file", type=INPUT_FILE)
@column_options
@adjustment_options
@tree_options
@click.option("--centre", type=float, help="The value of the middle colour.")
@click.option("--contrast", type=float, help="How far from the centre the colours reach.")
@click.option("--colours", metavar="blue-red|green-red", help="The first is colour-blind safe.")
@host_option
@port_option
@click.option(
    "--out",
    type=OUTPUT_FILE,
    help="Save a figure (.svg, .pdf, .png), a table (.tsv) or a CDT set (.cdt, .zip), and stop.",
)
@click.option("--branch", metavar="NODE", help="Save only these rows: NODE12X, or 20-45.")
@click.option("--column-branch", metavar="NODE", help="Save only these columns.")
@click.option("--search", metavar="NAMES", help="Save only the rows that this finds.")
def view(file: Path, host: str, port: int | None, out: Path | None, **flags: Any) -> None:
    """Show a table in the tree viewer.

    A CDT file opens with its GTR and ATR. Any other table is clustered first, on both axes by
    Pearson's correlation unless -g or -e says otherwise; 0 leaves an axis alone.

    \b
    Examples:
      emage-cluster view yeast.cdt
      emage-cluster view timecourse.xlsx -l -cg m -e 0 -m a
      emage-cluster view yeast.cdt --branch NODE2100X --out branch.pdf
    """
    from emage_cluster.workflows.tables.exports import export_table, export_type
    from emage_cluster.workflows.tables.opening import view_table
    from emage_cluster.workflows.tables.view import Selection

    selection = Selection(*map(flags.pop, _EXPORT_ONLY))
    colouring = list(map(flags.pop, _SCALE))
    if any(selection) and not out:
        raise UserError("--branch, --column-branch and --search choose what to save; add --out")
    if out:
        _check_spares(file, out)
        export_type(out)  # before any long clustering
    source_of = click.get_current_context().get_parameter_source
    given = {name: flags[name] for name in flags if source_of(name) != ParameterSource.DEFAULT}
    with progress_bar() as progress:
        table = view_table(file, progress=progress, **given)
    table.scale = table.scale.changed(*colouring)
    for text in table.notes:
        note(text)
    if out:
        note(f"Wrote {listing(export_table(table, out, selection))}.")
    else:
        from emage_cluster.web.expression.table_viewer import viewer_app

        run_site(viewer_app(table), host, port)


def _check_spares(file: Path, out: Path) -> None:
    """A CDT set is several files, on either side."""
    written = [out.with_suffix(ending) for ending in (".cdt", ".gtr", ".atr")]
    for path in written if out.suffix.lower() == ".cdt" else [out]:
        if path.exists() and path.samefile(file):
            raise UserError("--out would overwrite this file; choose another name", where=file)
