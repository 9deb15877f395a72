"""Cutting patterns into slabs: runs of bricks, across all assays, that fit in memory."""

from collections.abc import Callable, Sequence

import numpy as np

from emage_cluster.core.arrays import Words
from emage_cluster.spatial.bricks import BRICK_BYTES, brick_count
from emage_cluster.spatial.domains import Domains
from emage_cluster.spatial.similarity import Patterns


def plan_slabs(patterns: Patterns, most_bytes: int) -> list[range]:
    """Cover the grid with runs of bricks that hold at most so much, or else a single brick."""
    held = np.zeros(brick_count(patterns.layers[0].shape), np.int64)
    for domains in patterns.domains:
        for start, stop in zip(domains.starts, domains.stops, strict=True):
            held[domains.bricks[start:stop]] += BRICK_BYTES
    before = np.concatenate([[0], held.cumsum()])
    slabs, start = [], 0
    while start < len(held):
        stop = int(np.searchsorted(before, before[start] + most_bytes, "right")) - 1
        slabs.append(range(start, max(stop, start + 1)))
        start = slabs[-1].stop
    return slabs


def cut_slab(
    patterns: Patterns, bricks: range, read: Callable[[Sequence[slice]], Words] | None = None
) -> Patterns:
    """A copy of every pattern's part in a run of bricks.

    If the patterns' words are kept elsewhere, `read` fetches and joins those of some entries.
    """
    ends = np.array([bricks.start, bricks.stop], np.int32)

    def cut(domains: Domains) -> Domains:
        runs = [
            slice(*start + domains.bricks[start:stop].searchsorted(ends))
            for start, stop in zip(domains.starts, domains.stops, strict=True)
        ]
        return Domains.from_parts(
            domains.shape,
            np.array([run.stop - run.start for run in runs], np.int64),
            np.concatenate([domains.bricks[run] for run in runs]),
            read(runs) if read else np.concatenate([domains.words[run] for run in runs]),
        )

    return patterns.with_domains(map(cut, patterns.domains))
