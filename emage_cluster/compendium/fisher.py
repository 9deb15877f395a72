"""Fisher's transform of the correlations between all of a dataset's genes."""

from collections.abc import Iterator
from itertools import starmap

import numpy as np

from emage_cluster.core.arrays import Array
from emage_cluster.core.threads import blocks

_CLIP = 0.999999
_TILE_CELLS = 2**16  # stays in the second-level cache
_LEAST_DEVIATION = 1e-5


def fisher(correlations: Array) -> Array:
    """atanh(clip(r, ±0.999999)), in place."""
    correlations.clip(-_CLIP, _CLIP, out=correlations)
    return np.arctanh(correlations, out=correlations)


def pair_tiles(units: Array) -> Iterator[tuple[slice, slice, Array]]:
    """The correlations of all pairs of columns of `units`, as tiles with their two ranges.

    Tiles on the diagonal are square, and hold each pair twice; the others hold each once. No
    genes × genes matrix is ever whole. A stack of matrices gives stacks of tiles.
    """
    count = units.shape[-1]
    for rows in blocks(count, 128):
        left = np.ascontiguousarray(units[..., rows].mT)
        yield rows, rows, left @ units[..., rows]
        for later in blocks(count - rows.stop, _TILE_CELLS // 128):
            columns = slice(rows.stop + later.start, rows.stop + later.stop)
            yield rows, columns, left @ units[..., columns]


def tile_pairs(rows: slice, columns: slice, tile: Array) -> Array:
    """Each of a tile's pairs once, along the last axis."""
    flat = tile.reshape(*tile.shape[:-2], -1)
    if rows != columns:
        return flat
    return flat.compress(~np.tri(tile.shape[-1], dtype=np.bool_).ravel(), axis=-1)


def pair_correlations(units: Array) -> Iterator[Array]:
    """The correlation of each pair of columns of `units` once, in flat pieces."""
    return starmap(tile_pairs, pair_tiles(units))


def z_moments(units: Array) -> tuple[float, float]:
    """The mean and standard deviation of Fisher's z over all pairs of columns of `units`.

    Where the pairs do not differ, or there are none, the deviation is given as 1.
    """
    count, total, squares = 0, 0.0, 0.0
    ones = np.ones(_TILE_CELLS, np.float32)
    for z in map(fisher, pair_correlations(units)):
        count += len(z)
        total += float(z @ ones[: len(z)])  # several times as fast as `sum`
        squares += float(z @ z)
    mean = total / max(count, 1)
    variance = squares / max(count, 1) - mean**2
    return mean, variance**0.5 if variance > _LEAST_DEVIATION * max(mean**2, 1e-5) else 1.0
