"""Reading the files that a manifest's rows name."""

import math
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from emage_cluster.core.arrays import Array
from emage_cluster.core.errors import UserError
from emage_cluster.core.levels import Level
from emage_cluster.core.mask_rules import MaskRules
from emage_cluster.core.processes import map_in_processes
from emage_cluster.core.threads import blocks
from emage_cluster.formats.manifest import ManifestRow
from emage_cluster.formats.patterns import (
    Raster,
    read_annotation,
    read_intensity,
    read_mask,
)
from emage_cluster.formats.raw_image import RawImage, read_raw_image
from emage_cluster.spatial.annotation import PackedLevels, pack_codes, pack_masks
from emage_cluster.spatial.space import Space

_BATCH_VOXELS, _MOST_IN_BATCH = 2**23, 64
_LEVELS = {level.key: level for level in Level}


@dataclass(frozen=True)
class ImportOptions:
    """How to read a manifest's files, and how to lay out a new space.

    Attributes
    ----------
    thresholds
        The weak, moderate and strong cuts that turn the `mask` column's intensities into levels.
    origin, voxel_size
        In array order, (y, x) or (z, y, x), for files that do not carry their own.
    orientation
        Where x, y and z point, such as `RAS`, likewise.
    note
        Shown with the space: its stage, view or source.
    """

    template: str | os.PathLike[str] | None = None
    thresholds: tuple[float, float, float] | None = None
    rules: MaskRules = field(default_factory=MaskRules)
    origin: tuple[int, ...] | None = None
    voxel_size: tuple[float, ...] | None = None
    orientation: str | None = None
    note: str | None = None
    replace: bool = False


class Loaded(NamedTuple):
    """What a row's files hold, as far as they could be read, and what went wrong."""

    levels: PackedLevels
    image: RawImage | None
    faults: list[str]


def load_in_batches(
    rows: Sequence[ManifestRow], frame: Space | None, options: ImportOptions
) -> Iterator[list[tuple[ManifestRow, Loaded]]]:
    """Load rows on every core, in order. Small patterns go many to a batch."""
    has_images = any(row.image for row in rows)  # which may be of any size
    size = _BATCH_VOXELS // math.prod(frame.shape) if frame and not has_images else 1
    batches = [rows[span] for span in blocks(len(rows), min(max(size, 1), _MOST_IN_BATCH))]
    frame = frame and replace(frame)  # without its unpacked template, which need not travel
    loads = map_in_processes(partial(_load_batch, frame, options), batches)
    for batch, loaded in zip(batches, loads, strict=True):
        yield list(zip(batch, loaded, strict=True))


def _load_batch(
    frame: Space | None, options: ImportOptions, rows: Sequence[ManifestRow]
) -> list[Loaded]:
    # Once glibc has freed a block this large, it stops handing each picture's working copies back
    # to the system. Faulting them in again doubled the time for colour pictures.
    np.empty(2**24, np.uint8)
    return [load_row(row, frame, options) for row in rows]


def load_row(row: ManifestRow, frame: Space | None, options: ImportOptions) -> Loaded:
    """Read every file of a row. Without a frame, the files are only checked."""
    arrays: dict[str, Array] = {}
    image, faults = None, []
    for column, path in row.patterns.items():
        try:
            raster = read_pattern(column, path, options)
            if frame:
                values = place(raster, frame, path)
                arrays[column] = values | arrays[column] if column in arrays else values
                if raster.unexamined is not None:
                    unexamined = Level.NOT_EXAMINED.key
                    arrays[unexamined] = raster.unexamined | arrays.get(unexamined, False)
        except UserError as error:
            faults.append(str(error))
    try:
        image = read_raw_image(row.image) if row.image else None
    except UserError as error:
        faults.append(str(error))
    return Loaded(_pack(arrays), image, faults)


def place(raster: Raster, frame: Space, path: object = None) -> Array:
    """Put what a file holds in a space's box."""
    try:
        return raster.placed_in(frame)
    except UserError as error:
        raise UserError(str(error), where=path) from error


def read_pattern(column: str, path: Path, options: ImportOptions) -> Raster:
    """Read a file as what its column says that it is."""
    if column == "annotation":
        return read_annotation(path)
    if column == "mask" and options.thresholds:
        return read_intensity(path, options.thresholds)
    return read_mask(path, options.rules)


def _pack(arrays: dict[str, Array]) -> PackedLevels:
    for values in arrays.values():
        if values.dtype != np.bool_:
            if (unexamined := arrays.get(Level.NOT_EXAMINED.key)) is not None:
                values = np.where(unexamined, np.uint8(Level.NOT_EXAMINED), values)
            return pack_codes(values)
    return pack_masks({_LEVELS.get(name, Level.STRONG): mask for name, mask in arrays.items()})
