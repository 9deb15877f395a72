"""Masks cut into bricks of 4,096 voxels, of which only the occupied ones are kept.

A brick is 64 × 64 pixels or 16 × 16 × 16 voxels. Bricks are numbered in C order over the grid
that covers the mask. Voxel v of a brick, again in C order, is bit v % 64 of word v // 64.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from emage_cluster.core.arrays import Array, Bytes, Counts, Indices, Mask, Words
from emage_cluster.core.errors import UserError

BRICK_VOXELS = 4096
BRICK_WORDS = 64
BRICK_BYTES = 4 + 8 * BRICK_WORDS  # with its number

Shape = tuple[int, ...]


class Packed(NamedTuple):
    """One mask: the rising numbers of its occupied bricks, and 64 words for each."""

    bricks: Counts
    words: Words

    @property
    def size(self) -> int:
        """The number of voxels inside."""
        return int(np.bitwise_count(self.words).sum())

    @property
    def bits(self) -> Bytes:
        """Each brick's voxels as 0 and 1, shape (bricks, 4096)."""
        return np.unpackbits(self.words.view(np.uint8), axis=1, bitorder="little")


@cache
def brick_count(shape: Shape) -> int:
    """The number of bricks that cover a shape."""
    return math.prod(_grid(shape))


def as_mask(values: ArrayLike, where: str) -> Mask:
    """A boolean copy of an array that holds only 0 and 1."""
    values = np.asarray(values)
    inside = values.astype(np.bool_)
    if values.dtype != np.bool_ and (inside != values).any():
        problem = f"found the value {values[inside != values][0]}; expected only 0 and 1"
        raise UserError(problem, where=where)
    return inside


def pack(mask: Mask) -> Packed:
    """Pack a 2-D or 3-D boolean array."""
    side, grid = _side(mask.shape), _grid(mask.shape)
    bits = np.packbits(mask, axis=-1, bitorder="little")
    padded = np.zeros([count * side for count in grid[:-1]] + [grid[-1] * side // 8], np.uint8)
    padded[tuple(map(slice, bits.shape))] = bits
    # One integer now holds a brick's whole extent along x.
    lines = padded.view(f"<u{side // 8}")
    split = lines.reshape([n for count in grid[:-1] for n in (count, side)] + [grid[-1], 1])
    by_brick = split.transpose([*range(0, split.ndim, 2), *range(1, split.ndim, 2)])
    return _occupied(np.ascontiguousarray(by_brick).reshape(-1).view(np.uint64))


def slots(voxels: tuple[Indices, ...], shape: Shape) -> Indices:
    """For voxels given as an array of indices an axis: 4,096 × its brick + its place there."""
    bricks, places = np.divmod(voxels, _side(shape))
    within = np.ravel_multi_index(tuple(places), (_side(shape),) * len(shape))
    return np.asarray(np.ravel_multi_index(tuple(bricks), _grid(shape)) * BRICK_VOXELS + within)


def pack_slots(chosen: Indices) -> Packed:
    """Pack a few scattered voxels, given by their `slots`, without a dense array."""
    bricks, rows = np.unique(chosen // BRICK_VOXELS, return_inverse=True)
    words = np.zeros((len(bricks), BRICK_WORDS), np.uint64)
    word, bit = np.divmod(chosen % BRICK_VOXELS, 64)
    np.bitwise_or.at(words, (rows, word), np.uint64(1) << bit.astype(np.uint64))
    return Packed(bricks.astype(np.int32), words)


def pack_bricks(voxels: Mask) -> Packed:
    """Pack a mask that is already laid out as (bricks, 4096)."""
    return _occupied(np.packbits(voxels, bitorder="little").view(np.uint64))


def _occupied(all_words: Words) -> Packed:
    all_words = all_words.reshape(-1, BRICK_WORDS)
    bricks = np.flatnonzero(all_words.any(axis=1))
    return Packed(bricks.astype(np.int32), all_words[bricks])


def unpack(packed: Packed, shape: Shape) -> Mask:
    """The boolean array that was packed."""
    voxels = np.zeros((brick_count(shape), BRICK_VOXELS), np.bool_)
    voxels[packed.bricks] = packed.bits
    return assemble(voxels, shape)


def assemble(voxels: Array, shape: Shape) -> Array:
    """Lay out values of shape (bricks, 4096) as an array of `shape`."""
    side, grid, ndim = _side(shape), _grid(shape), len(shape)
    split = voxels.reshape(grid + (side,) * ndim)
    interleaved = split.transpose([axis + half for axis in range(ndim) for half in (0, ndim)])
    return interleaved.reshape([count * side for count in grid])[tuple(map(slice, shape))]


def pack_labels(labels: Array, count: int) -> list[list[Packed]]:
    """For each label from 0 to `count` − 1, the bricks of its mask. Negative labels are nothing."""
    side = _side(labels.shape)
    masks: list[list[Packed]] = [[] for _ in range(count)]
    padded = np.pad(labels, [(0, -length % side) for length in labels.shape], constant_values=-1)
    for brick, corner in enumerate(np.ndindex(_grid(labels.shape))):
        voxels = padded[tuple(slice(side * at, side * (at + 1)) for at in corner)].ravel()
        present = np.flatnonzero(np.bincount(voxels + 1)[1:]).astype(voxels.dtype)
        words = np.packbits(voxels == present[:, None], axis=1, bitorder="little").view(np.uint64)
        number = np.array([brick], np.int32)
        for row, label in enumerate(present.tolist()):
            masks[label].append(Packed(number, words[row : row + 1]))
    return masks


def _side(shape: Shape) -> int:
    return 64 if len(shape) == 2 else 16


def _grid(shape: Shape) -> Shape:
    return tuple(-(-length // _side(shape)) for length in shape)
