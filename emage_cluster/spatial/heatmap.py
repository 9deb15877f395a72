"""Where a group of assays is expressed."""

import numpy as np

from emage_cluster.core.arrays import Array, Counts, Indices, Words
from emage_cluster.core.kernels import kernel
from emage_cluster.spatial.bricks import (
    BRICK_VOXELS,
    BRICK_WORDS,
    assemble,
    brick_count,
    pack_bricks,
)
from emage_cluster.spatial.domains import Domains
from emage_cluster.spatial.similarity import Patterns, similarities

_LOW_BITS = np.uint64(0x0101010101010101)


def heat_map(expressed: Domains, unexamined: Domains) -> Array:
    """Per voxel, the share of the assays that express there, among those that examined it.

    Returns float32 in the masks' shape, NaN where no assay examined.
    """
    examined = len(expressed) - _coverage(unexamined) if unexamined.sizes.any() else len(expressed)
    with np.errstate(invalid="ignore"):
        shares = np.divide(_coverage(expressed), examined, dtype=np.float32)
    return assemble(shares, expressed.shape)


def most_typical(domains: Domains) -> int:
    """The mask with the highest Jaccard index to the group's core; the first, among equals.

    The core is the most often covered voxels, taking at least as many as the mean mask has.
    """
    counts = _coverage(domains)
    voxels_at_least = np.bincount(counts[counts > 0], minlength=2)[:0:-1].cumsum()[::-1]
    threshold = max(1, int(np.count_nonzero(voxels_at_least >= domains.sizes.mean())))
    core = Domains.from_packed(domains.shape, [pack_bricks(counts >= threshold)])
    return int(similarities(Patterns("jaccard", (domains,)), Patterns("jaccard", (core,))).argmax())


def _coverage(domains: Domains) -> Counts:
    counts = np.zeros((brick_count(domains.shape), BRICK_VOXELS), np.int32)
    _add_bits(domains.starts, domains.stops, domains.bricks, domains.words, counts)
    return counts


@kernel
def _add_bits(
    starts: Indices, stops: Indices, bricks: Counts, words: Words, counts: Counts
) -> None:
    """Count in bytes, eight voxels to an addition, and empty a brick's bytes before they overflow.

    Byte k of `lanes[brick, shift, word]` counts the word's bit 8·k + shift.
    """
    lanes = np.zeros((len(counts), 8, BRICK_WORDS), np.uint64)
    added = np.zeros(len(counts), np.int64)
    for mask, start in enumerate(starts):
        for entry in range(start, stops[mask]):
            brick = bricks[entry]
            for shift in range(8):
                for word in range(BRICK_WORDS):
                    lanes[brick, shift, word] += words[entry, word] >> np.uint64(shift) & _LOW_BITS
            added[brick] += 1
            if added[brick] % 255 == 0:
                _empty_lanes(lanes[brick], counts[brick])
    for brick, count in enumerate(added):
        if count % 255:
            _empty_lanes(lanes[brick], counts[brick])


@kernel
def _empty_lanes(lanes: Words, counts: Counts) -> None:
    for shift in range(8):
        tallies = lanes[shift].view(np.uint8)
        for byte in range(8 * BRICK_WORDS):
            counts[8 * byte + shift] += tallies[byte]
            tallies[byte] = 0
