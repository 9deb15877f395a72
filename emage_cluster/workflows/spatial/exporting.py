"""Taking data out again, in forms that `import` and other programs read."""

import os
import shlex
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from emage_cluster.core.arrays import Bytes
from emage_cluster.core.errors import UserError
from emage_cluster.core.progress import Progress, silent
from emage_cluster.formats.manifest import format_manifest
from emage_cluster.formats.output import numbered_stem, write_files, write_whole
from emage_cluster.formats.volume import npy_bytes, tiff_bytes
from emage_cluster.store.assays import Assay, assay_image, get_assay
from emage_cluster.store.database import Database, reading
from emage_cluster.store.spaces import StoredSpace
from emage_cluster.workflows.spatial.atlas import Atlas
from emage_cluster.workflows.spatial.downloads import analysis_files
from emage_cluster.workflows.spatial.results import Result

Folder = str | os.PathLike[str]


def export_analysis(
    db: Database,
    analysis_id: int,
    out: Folder,
    clusters: int | None = None,
    progress: Progress = silent,
) -> list[str]:
    """Write every file of a stored analysis, and return their names."""
    with reading(db):
        files = analysis_files(Result.open(db, analysis_id), clusters)
    write_files(files, Path(out), progress)
    return list(files)


def export_space(db: Database, space: str, out: Folder, progress: Progress = silent) -> str:
    """Write a space's template, manifest, annotations and raw images into an empty folder.

    Returns the command that imports them again.
    """
    with reading(db):
        atlas = Atlas.open(db, space)
        return _export(atlas, atlas.assays, Path(out), progress)


def export_assays(
    db: Database, ids: Sequence[str], out: Folder, progress: Progress = silent
) -> str:
    """Like `export_space`, for some assays of one space."""
    with reading(db):
        assays = [get_assay(db, assay_id) for assay_id in dict.fromkeys(ids)]
        spaces = sorted({assay.space for assay in assays})
        if len(spaces) != 1:
            raise UserError(f"found assays of {len(spaces)} spaces; expected one space's")
        return _export(Atlas.open(db, spaces[0]), assays, Path(out), progress)


def _export(atlas: Atlas, assays: Sequence[Assay], out: Path, progress: Progress) -> str:
    if out.is_dir() and any(out.iterdir()):
        raise UserError("this folder is not empty; export needs a new or empty one", where=out)
    out.mkdir(parents=True, exist_ok=True)
    frame = atlas.frame

    def write(name: str, data: bytes) -> str:
        (out / name).parent.mkdir(exist_ok=True)
        write_whole(out / name, [data])
        return name

    def write_array(stem: str, values: Bytes) -> str:
        if frame.shape[:-2] == (1,):  # a TIFF of one plane would come back as 2-D
            return write(f"{stem}.npy", npy_bytes(values))
        return write(f"{stem}.tif", tiff_bytes(values, frame.voxel_size))

    template = write_array("template", frame.template * np.uint8(255))
    rows = []
    for number, assay in enumerate(assays, 1):
        stem = numbered_stem(number, assay.id)
        annotation = write_array(f"annotations/{stem}", atlas.codes(assay))
        row = {"id": assay.id, "gene": assay.gene, "annotation": annotation}
        if assay.has_image:
            image = assay_image(atlas.db, assay)
            suffix = image.media_type.removeprefix("image/")
            row["image"] = write(f"images/{stem}.{suffix}", image.data)
        rows.append(row | dict(assay.columns))
        progress("Exporting", number, len(assays))
    write("manifest.tsv", format_manifest(rows))
    command = _import_command(atlas.space, out / "manifest.tsv", out / template)
    write("import.txt", f"{command}\n".encode())
    return command


def _import_command(space: StoredSpace, manifest: Path, template: Path) -> str:
    frame = space.frame
    command = ["emage-cluster", "import", str(manifest), "--space", space.name]
    command += ["--template", str(template), "--inside", "nonzero"]
    for option, values in ("--origin", frame.origin), ("--voxel-size", frame.voxel_size):
        if values and any(values):
            command.append(f"{option}={','.join(map(str, reversed(values)))}")
    if frame.orientation:
        command += ["--orientation", frame.orientation]
    if space.note:
        command += ["--note", space.note]
    return shlex.join(command)
