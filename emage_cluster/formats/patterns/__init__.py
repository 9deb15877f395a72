"""Pattern files, read as masks, templates, annotations or intensities.

A format's module decodes a file to a `Picture` and knows nothing of what it means. `masks`,
`annotations` and `intensities` give a picture its meaning and know nothing of formats. To add a
format, write its module and list it in `files.FORMATS`.

Every reader raises `UserError`, naming the file, and is safe to call from several threads.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import DTypeLike

from emage_cluster.core.arrays import Array, Mask
from emage_cluster.core.errors import UserError
from emage_cluster.core.levels import Level
from emage_cluster.core.mask_rules import MaskRules
from emage_cluster.formats.patterns.annotations import as_annotation
from emage_cluster.formats.patterns.files import read_picture
from emage_cluster.formats.patterns.intensities import Thresholds, as_intensity, check_thresholds
from emage_cluster.formats.patterns.masks import as_mask, as_template
from emage_cluster.formats.patterns.picture import Picture
from emage_cluster.formats.reading import reading
from emage_cluster.spatial.space import Space, fit_selection

__all__ = [
    "Raster",
    "Thresholds",
    "check_thresholds",
    "read_annotation",
    "read_intensity",
    "read_mask",
    "read_template",
]


@dataclass(frozen=True)
class Raster:
    """A pattern as its file holds it. An empty Woolz object has `values.size == 0`."""

    values: Array
    """(y, x) or (z, y, x). A Woolz object is cropped to its domain's tight box."""
    origin: tuple[int, ...] | None = None
    """Where the first voxel lies, in the same axis order; None if the format has no frame."""
    voxel_size: tuple[float, ...] | None = None
    """In the same axis order, and in µm if the file has a unit; None if the file does not say."""
    orientation: str | None = None
    """As in `Space`."""
    unexamined: Mask | None = None
    """Where a mask has no data. Level codes say that themselves."""
    is_selection: bool = False
    """Whether this is a selection from Fiji, which is measured from its picture's corner."""

    def placed_in(self, space: Space) -> Array:
        """The values in a space's box, unless what the file says of itself contradicts that."""
        if self.is_selection:
            return fit_selection(self.values, space.shape)
        return space.place(self.values, self.origin, self.voxel_size, self.orientation)


def read_mask(path: Path, rules: MaskRules) -> Raster:
    """Read what is inside a mask, as booleans."""
    return _read(path, lambda picture: as_mask(picture, rules), np.bool_)


def read_template(path: Path, rules: MaskRules) -> Raster:
    """Read the voxels that belong to a space, as booleans. An empty template is refused."""
    template = _read(path, lambda picture: as_template(picture, rules), np.bool_)
    if not template.values.any():
        raise UserError("found nothing inside the template; expected a shape", where=path)
    return template


def read_annotation(path: Path) -> Raster:
    """Read a picture in EMAGE's colours, or an array of level codes, as uint8 level codes."""
    return _read(path, as_annotation, np.uint8)


def read_intensity(path: Path, thresholds: Thresholds) -> Raster:
    """Cut an intensity image at its weak, moderate and strong thresholds, to uint8 level codes."""
    check_thresholds(thresholds)
    return _read(path, lambda picture: as_intensity(picture, thresholds), np.uint8)


def _read(path: Path, interpret: Callable[[Picture], Array], dtype: DTypeLike) -> Raster:
    with reading(path):
        picture = read_picture(path)
        picture.check_is_one_pattern()
        values = interpret(picture) if picture.values.size else picture.values
        values, no_data = np.ascontiguousarray(values, dtype), picture.no_data
        if no_data is not None and values.dtype == np.bool_:
            values = values & ~no_data
        elif no_data is not None:
            values, no_data = np.where(no_data, np.uint8(Level.NOT_EXAMINED), values), None
        return Raster(
            values,
            picture.origin,
            picture.voxel_size,
            picture.orientation,
            no_data,
            picture.is_selection,
        )
