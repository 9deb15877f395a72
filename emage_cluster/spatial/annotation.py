"""One assay's annotation: as an array of level codes, or as a packed mask for each level."""

from collections.abc import Mapping, Sequence

import numpy as np

from emage_cluster.core.arrays import Bytes, Mask
from emage_cluster.core.levels import PRECEDENCE, Level
from emage_cluster.spatial.bricks import Packed, Shape, pack, unpack

PackedLevels = dict[Level, Packed]
"""Disjoint masks. A level with no voxels is absent."""

GRADES = {Level.WEAK: 1, Level.POSSIBLE: 1, Level.MODERATE: 2, Level.STRONG: 3}
"""The number that stands for a level where strength matters."""


def pack_masks(masks: Mapping[Level, Mask]) -> PackedLevels:
    """Pack a mask for each level. Where they overlap, `PRECEDENCE` decides."""
    levels = {}
    taken: Mask | None = None
    for level in sorted(masks, key=PRECEDENCE.index):
        levels[level] = pack(masks[level] if taken is None else masks[level] & ~taken)
        taken = masks[level] if taken is None else taken | masks[level]
    return {level: packed for level, packed in levels.items() if len(packed.bricks)}


def pack_codes(codes: Bytes) -> PackedLevels:
    """Pack an array of level codes."""
    masks = ((Level(code), codes == code) for code in range(1, int(codes.max()) + 1))
    return {level: pack(mask) for level, mask in masks if mask.any()}


def unpack_codes(levels: PackedLevels, shape: Shape) -> Bytes:
    """The array of level codes."""
    codes = np.zeros(shape, np.uint8)
    for level, packed in levels.items():
        codes += unpack(packed, shape) * np.uint8(level)
    return codes


def is_at(codes: Bytes, levels: Sequence[Level]) -> Mask:
    """The voxels that have one of some levels."""
    return np.array([code in levels for code in range(len(Level) + 1)])[codes]


def opposite(codes: Bytes, template: Mask, graded: bool) -> Bytes:
    """A consensus turned inside out within the template: 3 − grade, or else on for off."""
    flipped = [3, 2, 1, 0] if graded else [3, 0, 0, 0]
    table = np.array([*flipped, 0, 0, Level.NOT_EXAMINED], np.uint8)
    return table[codes] * template
