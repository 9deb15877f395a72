"""How alike patterns are: Jaccard's index, and two measures that use the levels.

With a the grade of a voxel in A (weak 1, moderate 2, strong 3), and b its grade in B:

- `jaccard` is |A ∩ B| / |A ∪ B|, where A holds the voxels with a > 0.
- `graded` is Σ min(a, b) / Σ max(a, b).
- `correlation` is Pearson's r of a and b over the template.

The last two leave out voxels that either assay did not examine. A ratio of 0 / 0 counts as 0.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from emage_cluster.clustering.triangle import tiling
from emage_cluster.core.arrays import Array, Bytes, Counts, Floats, Indices, Mask
from emage_cluster.core.levels import EXPRESSED, Level
from emage_cluster.core.progress import Progress, silent
from emage_cluster.core.workers import HERE, Workers
from emage_cluster.spatial.annotation import GRADES, is_at
from emage_cluster.spatial.bricks import pack
from emage_cluster.spatial.domains import Domains
from emage_cluster.spatial.pair_counts import CorrelationCounts, PairCounts, RatioCounts, moments

MILLION = 10**6
_TILE_SIDE = 512  # as large as the second-level cache allows

# The grades that each of a measure's masks holds. Correlation's first two are the binary digits
# of a, so that a = first + 2·second and a² = first + 4·second + 4·third.
LAYERS = {
    "jaccard": [{1, 2, 3}],
    "graded": [{1, 2, 3}, {2, 3}, {3}],
    "correlation": [{1, 3}, {2, 3}, {3}],
}

Unions = Callable[[tuple[Level, ...]], Domains]
"""Gives each assay's union of some levels."""


@dataclass(frozen=True, eq=False)
class Patterns:
    """Assays' masks, arranged for one similarity.

    `unexamined` is None where it plays no part, and `area` counts the voxels compared.
    """

    similarity: str
    layers: tuple[Domains, ...]
    unexamined: Domains | None = None
    area: int = 0

    @staticmethod
    def from_codes(similarity: str, codes: Bytes, template: Mask) -> "Patterns":
        """Arrange a consensus's array of level codes, as the query of a search."""

        def domains(wanted: tuple[Level, ...]) -> Domains:
            return Domains.from_masks([is_at(codes, wanted)])

        return arranger(similarity, EXPRESSED, template)(domains)

    def __len__(self) -> int:
        return len(self.layers[0])

    @property
    def nbytes(self) -> int:
        """The memory held."""
        return sum(layer.nbytes for layer in self.layers)

    @property
    def sizes(self) -> Indices:
        """Each pattern's voxels of any grade."""
        if self.similarity != "correlation":
            return self.layers[0].sizes
        return self.layers[0].sizes + self.layers[1].sizes - self.layers[2].sizes

    @property
    def domains(self) -> tuple[Domains, ...]:
        """The layers, then `unexamined` if there is one."""
        return self.layers if self.unexamined is None else (*self.layers, self.unexamined)

    def with_domains(self, domains: Iterable[Domains]) -> "Patterns":
        """The same arrangement of other masks, given in the order of `domains`."""
        layers = list(domains)
        unexamined = None if self.unexamined is None else layers.pop()
        return Patterns(self.similarity, tuple(layers), unexamined, self.area)

    def take(self, indices: slice | Sequence[int] | Indices) -> "Patterns":
        """Some of the patterns, without copying them."""
        return self.with_domains(each.take(indices) for each in self.domains)

    def undefined(self) -> Mask:
        """The patterns that nothing can resemble: empty ones and, for correlation, even ones."""
        if self.similarity != "correlation":
            return np.equal(self.sizes, 0)
        assert self.unexamined is not None
        total, squares = moments(*(layer.sizes for layer in self.layers))
        even: Mask = (self.area - self.unexamined.sizes) * squares == total * total
        return even


def arranger(
    similarity: str, levels: Sequence[Level], template: Mask, region: Mask | None = None
) -> Callable[[Unions], Patterns]:
    """What arranges any batch of assays for a similarity, with the region packed once."""
    if similarity == "correlation":
        region = template if region is None else template & region
    clip = None if region is None or region.all() else pack(region)
    area = 0 if region is None else int(np.count_nonzero(region))

    def arrange(domains: Unions) -> Patterns:
        def layer(wanted: tuple[Level, ...]) -> Domains:
            return domains(wanted) if clip is None else domains(wanted).within(clip)

        layers = tuple(
            layer(tuple(level for level in levels if GRADES[level] in held))
            for held in LAYERS[similarity]
        )
        if similarity == "jaccard":
            return Patterns(similarity, layers)
        return Patterns(similarity, layers, layer((Level.NOT_EXAMINED,)), area)

    return arrange


Slab = Callable[[], Patterns]
"""Loads every pattern's part in some of the bricks."""


def jaccard(domains: Domains) -> Floats:
    """The Jaccard index |A ∩ B| / |A ∪ B| of every pair of masks, computed on all cores.

    Returns a symmetric matrix of shape (n, n). Any pair with an empty mask gets 0, on the
    diagonal too.

    Examples
    --------
    >>> jaccard(Domains.from_masks([[[1, 1, 0]], [[0, 1, 0]]]))
    array([[1. , 0.5],
           [0.5, 1. ]])
    """
    slabs = [lambda: Patterns("jaccard", (domains,))]
    return _square(len(domains), slabs, np.float64, lambda tile: tile, silent, HERE)


def similarity_millionths(patterns: Patterns, progress: Progress = silent) -> Counts:
    """The similarity of every pair in whole millionths, as it is written and clustered."""
    return millionths_by_slab(len(patterns), [lambda: patterns], progress, HERE)


def millionths_by_slab(
    count: int, slabs: Sequence[Slab], progress: Progress, workers: Workers
) -> Counts:
    """The same matrix, for `count` patterns of which one slab is in memory at a time."""

    def millionths(tile: Floats) -> Counts:
        tile *= MILLION
        return np.rint(tile, out=tile).astype(np.int32)

    return _square(count, slabs, np.int32, millionths, progress, workers)


def running_total_bytes(patterns: Patterns) -> int:
    """The memory that carries every pair's `PairCounts` from one slab to the next."""
    has_gaps = patterns.unexamined is not None and bool(patterns.unexamined.sizes.any())
    per_pair = _kind(patterns).bytes_per_pair(has_gaps)
    return per_pair * len(patterns) * (len(patterns) + _TILE_SIDE) // 2


def similarities(rows: Patterns, columns: Patterns) -> Floats:
    """The similarity of each of `rows` to each of `columns`, on one thread."""
    return _kind(rows).between(rows, columns).similarities(rows.area)


def _kind(patterns: Patterns) -> type[PairCounts]:
    return CorrelationCounts if patterns.similarity == "correlation" else RatioCounts


def _count_tile(patterns: Patterns, down: slice, across: slice) -> PairCounts:
    rows = patterns.take(down)
    return _kind(rows).between(rows, rows if down == across else patterns.take(across))


def _square(
    count: int,
    slabs: Sequence[Slab],
    dtype: Any,
    convert: Callable[[Floats], Array],
    progress: Progress,
    workers: Workers,
) -> Array:
    matrix = np.empty((count, count), dtype)
    spans, pairs = tiling(count, _TILE_SIDE, workers.threads)
    tiles = [(spans[down], spans[across]) for down, across in pairs]
    totals: dict[int, PairCounts] = {}

    def add(patterns: Patterns, number: int) -> None:
        def receive(at: int, counts: PairCounts) -> None:
            if number > 0:
                counts += totals.pop(at)
            if number < len(slabs) - 1:
                totals[at] = counts
                return
            down, across = tiles[at]
            matrix[down, across] = values = convert(counts.similarities(patterns.area))
            if down != across:
                matrix[across, down] = values.T

        shared = workers.share(patterns)
        counted = workers.run(_count_tile, [(shared, *tile) for tile in tiles], receive)
        for done, _ in enumerate(counted, number * len(tiles) + 1):
            progress("Comparing patterns", done, len(slabs) * len(tiles))

    for number, slab in enumerate(slabs):
        add(slab(), number)
    return matrix
