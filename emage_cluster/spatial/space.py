"""A standard embryo: the frame that makes patterns comparable."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from emage_cluster.core.arrays import Array, Mask
from emage_cluster.core.errors import UserError
from emage_cluster.spatial.bricks import Packed, Shape, unpack

_MOST_OVERHANG = 0.1
"""A selection with more than this share off the picture was drawn on another one."""


@dataclass(frozen=True, eq=False)
class Space:
    """A box of voxels and the embryo inside it. Every tuple is (y, x) or (z, y, x).

    Attributes
    ----------
    origin
        The first voxel's place in the model's own coordinates, which Woolz files share.
    voxel_size
        None where no file has said.
    orientation
        Where x, y and z point, as in `RAS`: right or left, anterior or posterior, superior or
        inferior. None where no file has said.
    """

    shape: Shape
    origin: tuple[int, ...]
    voxel_size: tuple[float, ...] | None
    packed_template: Packed
    orientation: str | None = None

    @cached_property
    def template(self) -> Mask:
        """The voxels that belong to the embryo."""
        return unpack(self.packed_template, self.shape)

    @property
    def spacing(self) -> tuple[float, ...]:
        """The voxel size, in units of its shortest edge."""
        sizes = self.voxel_size or (1.0,) * len(self.shape)
        return tuple(size / min(sizes) for size in sizes)

    def place(
        self,
        values: Array,
        origin: tuple[int, ...] | None = None,
        voxel_size: tuple[float, ...] | None = None,
        orientation: str | None = None,
    ) -> Array:
        """Put a pattern in this space's box. One without an origin must fill the box."""
        if values.size == 0:
            return np.zeros(self.shape, values.dtype)
        if values.ndim != len(self.shape) or (origin is None and values.shape != self.shape):
            raise UserError(
                f"found a pattern of {extent(values.shape)}; the space is {extent(self.shape)}"
            )
        if voxel_size and self.voxel_size and not _same_size(voxel_size, self.voxel_size):
            raise UserError(
                f"found a voxel size of {extent(voxel_size)}; "
                f"the space has {extent(self.voxel_size)}"
            )
        if orientation and self.orientation and orientation != self.orientation:
            raise UserError(
                f"found the orientation {orientation}; the space has {self.orientation}. Reorient "
                "the file to match, as with 3D Slicer's Orient Scalar Volume"
            )
        if origin is None:
            return values
        start = np.subtract(origin, self.origin)
        if (start < 0).any() or (start + values.shape > self.shape).any():
            raise UserError(
                f"found a pattern at {_ranges(origin, values.shape)}, "
                f"which reaches outside the space at {_ranges(self.origin, self.shape)}"
            )
        placed = np.zeros(self.shape, values.dtype)
        placed[tuple(map(slice, start, start + values.shape))] = values
        return placed


def fit_selection(mask: Mask, shape: Shape) -> Mask:
    """Pad or trim a mask that starts at a picture's corner to that picture's shape."""
    if mask.ndim > len(shape) and np.count_nonzero(mask.any(axis=(1, 2))) <= 1:
        mask = np.asarray(mask.any(axis=0))  # drawn on one page of a stack
    if mask.ndim != len(shape):
        raise UserError(f"found a {mask.ndim}-D selection; expected {len(shape)}-D")
    shared = tuple(map(slice, np.minimum(mask.shape, shape)))
    if np.count_nonzero(mask[shared]) < (1 - _MOST_OVERHANG) * np.count_nonzero(mask):
        raise UserError(
            f"found a selection that reaches to {extent(mask.shape)}; "
            f"expected one drawn on a picture of {extent(shape)}"
        )
    fitted = np.zeros(shape, np.bool_)
    fitted[shared] = mask[shared]
    return fitted


def extent(lengths: tuple[float, ...]) -> str:
    """Write lengths as people do, x first: `32×16`."""
    return "×".join(
        f"{length:g}" if length % 1 else f"{length:.0f}" for length in reversed(lengths)
    )


def _same_size(first: tuple[float, ...], second: tuple[float, ...]) -> bool:
    """Headers without a unit mean µm or mm, and programs label either as mm."""
    return any(np.allclose(np.multiply(first, unit), second, 1e-3, 0) for unit in (1, 1e3, 1e-3))


def _ranges(origin: tuple[int, ...], shape: Shape) -> str:
    axes = zip("xyz", reversed(origin), reversed(shape), strict=False)
    return ", ".join(f"{name} {first} to {first + length - 1}" for name, first, length in axes)
