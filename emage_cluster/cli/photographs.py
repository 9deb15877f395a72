"""`map` and `template`."""

import dataclasses
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from emage_cluster.cli.importing import note_consequences, replace_option
from emage_cluster.cli.parameters import (
    INPUT_FILE,
    OUTPUT_FILE,
    OUTPUT_FOLDER,
    Numbers,
    choice_option,
    space_option,
    with_database,
    with_mask_rules,
)
from emage_cluster.cli.terminal import json_option, note, progress_bar, show_rows
from emage_cluster.core.errors import UserError, counted
from emage_cluster.core.photo_options import SIGNALS, Adjustments, Staining

if TYPE_CHECKING:
    from emage_cluster.formats.photo_batch import Photograph
    from emage_cluster.store.database import Database

_angle_option = click.option(
    "--angle", type=float, metavar="DEGREES", help="Turn the photograph clockwise, after any flip."
)


@click.command("map")
@click.argument("files", type=INPUT_FILE, nargs=-1, required=True)
@space_option
@click.option("--template", type=INPUT_FILE, help="A mask of the embryo, for a new space.")
@choice_option(
    "--signal", SIGNALS, Staining.signal, "Purple stain, any dark stain, or a fluorescence channel."
)
@click.option(
    "--thresholds",
    type=Numbers(float),
    default=",".join(map(str, Staining.thresholds)),
    show_default=True,
    metavar="W,M,S",
    help="The least signal, up to 1, that is weak, moderate and strong.",
)
@with_mask_rules
@click.option("--out", type=OUTPUT_FOLDER, help="Write pictures to check, and the poses to edit.")
@click.option("--id", "assay_id", help="One photograph's ID. [default: its file's name]")
@click.option("--gene", help="Its gene. [default: the first word of its file's name]")
@click.option("--mask", type=INPUT_FILE, help="The pattern, as drawn on it.")
@_angle_option
@click.option("--flip/--no-flip", default=None, help="Mirror it left to right.")
@click.option(
    "--landmark",
    "landmarks",
    type=Numbers(float),
    multiple=True,
    metavar="X,Y,X,Y",
    help="A point in it, then the same point in the template. Repeat for more.",
)
@replace_option
@json_option
@with_database(create=True)
def map_(db: "Database", files: tuple[Path, ...], space: str, as_json: bool, **given: Any) -> None:
    """Map photographs onto a template, and store them as assays.

    FILES are photographs, with any masks named as NAME_mask.png or NAME.roi, or one table with
    the columns id, gene and image. The pose is worked out unless it is given. All are stored,
    or none.

    \b
    Example:
      emage-cluster map photos/*.jpg --space NF28 --template embryo.png --out review
    """
    from emage_cluster.formats.photo_batch import read_batch
    from emage_cluster.workflows.spatial.photographs import MapOptions, Mapped, map_photographs

    staining = Staining(given["signal"], given["thresholds"])
    options = MapOptions(
        staining, given["template"], given["rules"], given["out"], given["replace"]
    )
    batch = _with_own_options(read_batch(files, staining), given)
    with progress_bar() as progress:
        imported, results = map_photographs(db, batch, space, options, progress)
    show_rows(Mapped._fields, [result._asdict() for result in results], as_json)
    if doubtful := sum(bool(result.doubts) for result in results):
        where = f"in {options.out}" if options.out else "that --out writes"
        note(f"Check {counted(doubtful, 'photograph')} with doubts in the pictures {where}.")
    note_consequences(db, imported)


def _with_own_options(batch: "list[Photograph]", given: dict[str, Any]) -> "list[Photograph]":
    """Apply the options that speak of a single photograph."""
    names = {"id": given["assay_id"], "gene": given["gene"]}
    names["patterns"] = given["mask"] and {"mask": given["mask"]}
    names = {name: value for name, value in names.items() if value is not None}
    pose = {name: given[name] for name in ("angle", "flip", "landmarks")}
    pose = {name: value for name, value in pose.items() if value != getattr(Adjustments, name)}
    if (names or pose) and len(batch) > 1:
        raise UserError(
            f"found {len(batch)} photographs; --id, --gene, --mask, --angle, --flip and --landmark "
            "are for one. For several, give a table with those columns"
        )
    return [
        one._replace(
            row=one.row._replace(**names), adjustments=dataclasses.replace(one.adjustments, **pose)
        )
        for one in batch
    ]


@click.command()
@click.argument("photograph", type=INPUT_FILE)
@click.option("--out", type=OUTPUT_FILE, required=True, help="The PNG file to write.")
@_angle_option
@click.option("--flip", is_flag=True, help="Mirror the photograph left to right.")
def template(photograph: Path, out: Path, angle: float | None, flip: bool) -> None:
    """Make a template from an embryo's outline in a photograph.

    Without --angle, the embryo's long axis is laid level.

    \b
    Example:
      emage-cluster template best.jpg --flip --out embryo.png
    """
    from PIL import Image

    from emage_cluster.formats.output import write_whole
    from emage_cluster.render.views import png
    from emage_cluster.spatial.space import extent
    from emage_cluster.workflows.spatial.photographs import make_template

    if out.suffix.lower() != ".png" or (out.exists() and out.samefile(photograph)):
        raise UserError(f"found {out}; expected a .png other than the photograph", where="--out")
    mask = make_template(photograph, angle, flip)
    write_whole(out, [png(Image.fromarray(mask).convert("L"))])
    note(f"Wrote a template of {extent(mask.shape)} to {out}.")
