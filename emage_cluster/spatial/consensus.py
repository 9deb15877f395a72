"""What a gene's replicate assays agree on, and how well."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from emage_cluster.core.arrays import Floats, Mask
from emage_cluster.core.levels import Level
from emage_cluster.spatial.annotation import GRADES, PackedLevels
from emage_cluster.spatial.bricks import BRICK_VOXELS, Packed, pack_bricks

_ODD_BELOW = 0.5  # of the other replicates' agreement
_AGREEING = 0.3


class Agreement(NamedTuple):
    """The replicates' mean correlation (None for a single one), and which of them are odd."""

    mean: float | None
    odd: Mask


def consensus(annotations: Sequence[PackedLevels], levels: Sequence[Level]) -> PackedLevels:
    """Per voxel, the highest grade reached by at least half of the assays that examined it.

    Assays with nothing at the chosen levels have no say, unless all are so. The result has the
    levels weak, moderate, strong and not examined.
    """
    voters = [each for each in annotations if not each.keys().isdisjoint(levels)] or annotations
    rows = {level: GRADES[level] for level in levels} | {Level.NOT_EXAMINED: 0}
    votes = [(rows[level], each[level]) for each in voters for level in each.keys() & rows]
    if not votes:
        return {}
    bricks = np.unique(np.concatenate([packed.bricks for _, packed in votes]))
    counts = np.zeros((4, len(bricks), BRICK_VOXELS), np.min_scalar_type(2 * len(voters)))
    for row, packed in votes:
        counts[row, np.searchsorted(bricks, packed.bricks)] += packed.bits
    examined = len(voters) - counts[0]
    unclaimed = examined > 0
    masks = {Level.NOT_EXAMINED: ~unclaimed}
    reached = np.zeros_like(examined)
    for level in Level.STRONG, Level.MODERATE, Level.WEAK:
        reached += counts[GRADES[level]]
        masks[level] = unclaimed & (2 * reached >= examined)
        unclaimed &= ~masks[level]

    def packed_mask(mask: Mask) -> Packed:
        kept, words = pack_bricks(mask)
        return Packed(bricks[kept], words)

    return {level: packed_mask(mask) for level, mask in masks.items() if mask.any()}


def agreement(correlations: Floats) -> Agreement:
    """Judge replicates by their square matrix of correlations.

    One is odd if the others agree (mean r ≥ 0.3) and its own mean r with them is under half of
    that. This takes three replicates: of two that differ, either may be right.
    """
    count = len(correlations)
    if count < 2:
        return Agreement(None, np.zeros(count, np.bool_))
    own = correlations.sum(axis=1) - correlations.diagonal()
    others = (own.sum() - 2 * own) / max((count - 1) * (count - 2), 1)
    odd = (others >= _AGREEING) & (own / (count - 1) < _ODD_BELOW * others)
    return Agreement(float(own.sum() / (count * (count - 1))), odd)
