"""Cleaver's five metrics for k-means, each with the centre that lowers it. Rows have no gaps."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np

from emage_cluster.clustering.distances import metric_for
from emage_cluster.clustering.kmeans import Partition
from emage_cluster.clustering.pca import pca
from emage_cluster.core.arrays import Floats, Indices
from emage_cluster.core.cluster3_options import Measure
from emage_cluster.core.kernels import kernel
from emage_cluster.core.threads import blocks, parallel_each

# The least variance within clusters, as a share of the whole. A feature that is constant inside
# every cluster would otherwise have infinite weight.
_LEAST_VARIANCE = 1e-9
_BAND_CELLS = 2**19


class Space(ABC):
    """Points, and the cost of standing at some distance from a centre."""

    def __init__(self, points: Floats) -> None:
        self._points = np.ascontiguousarray(points)

    def __len__(self) -> int:
        return len(self._points)

    @abstractmethod
    def place(self, groups: Indices, count: int, before: Partition | None) -> Partition:
        """Find the groups' centres and costs."""

    @abstractmethod
    def _costs(self, centres: Floats) -> Floats:
        """From each centre to each point, shape (centres, points)."""

    def distances(self, partition: Partition) -> Floats:
        """From each centre to each point, in the metric's own units."""
        return np.sqrt(partition.costs)

    def start(self, count: int, random: np.random.Generator) -> Indices:
        """Greedy k-means++: each next seed is the best of a few drawn by their present cost."""
        seeds = [int(random.integers(len(self)))]
        groups, least = np.zeros(len(self), np.int64), self._costs(self._points[seeds])[0]
        for group in range(1, count):
            odds = least + np.finfo(float).tiny
            odds[seeds] = 0
            drawn = random.choice(len(self), 2 + int(math.log(count)), p=odds / odds.sum())
            costs = np.minimum(self._costs(self._points[drawn]), least)
            best = costs.sum(axis=1).argmin()
            groups[costs[best] < least] = group
            least = costs[best]
            seeds.append(int(drawn[best]))
        groups[seeds] = np.arange(count)
        return groups

    def _products(self, centres: Floats, finish: Callable[[Floats, slice], object]) -> Floats:
        """Each centre times each point, on all cores. `finish` alters a band of them in place."""
        products = np.empty((len(centres), len(self)))
        bands = blocks(len(self), max(_BAND_CELLS // self._points.shape[1], 1))

        def multiply(band: slice) -> None:
            np.matmul(centres, self._points[band].T, out=products[:, band])
            finish(products, band)

        if len(bands) == 1:
            multiply(bands[0])
        else:
            parallel_each(multiply, bands)
        return products


class Euclidean(Space):
    """√Σ(x − c)², around means."""

    def __init__(self, values: Floats) -> None:
        super().__init__(values - values.mean(axis=0))  # small products cancel less
        self._lengths = np.vecdot(self._points, self._points)

    def place(self, groups: Indices, count: int, before: Partition | None) -> Partition:
        centres = self._means(groups, count, before)
        return Partition(groups, centres, self._costs(centres))

    def _costs(self, centres: Floats) -> Floats:
        return self._squares(centres, centres, self._lengths)

    def _squares(self, centres: Floats, weighted: Floats, lengths: Floats) -> Floats:
        """(x − c)ᵀP(x − c), given Pc for each centre and xᵀPx for each point."""
        centre_lengths = np.vecdot(centres, weighted)
        return self._products(
            -2 * weighted,
            lambda costs, band: _add_lengths(costs, band.start, lengths[band], centre_lengths),
        )

    def _means(self, groups: Indices, count: int, before: Partition | None) -> Floats:
        """After the first round few points move, so the last sums are only corrected."""
        if before is None:
            sums, earlier = np.zeros((count, self._points.shape[1])), np.full(len(self), -1)
        else:
            sums, earlier = before.centres * np.bincount(before.groups)[:, None], before.groups
        _move(self._points, earlier, groups, sums)
        return sums / np.bincount(groups)[:, None]


class VarianceScaled(Euclidean):
    """Euclidean, with each feature divided by its pooled deviation within the clusters.

    Squared distances then always add up to the same, so groupings are compared by the variances.
    """

    def __init__(self, values: Floats) -> None:
        varying = values[:, np.ptp(values, axis=0) > 0]
        super().__init__(varying / varying.std(axis=0))
        self._squared_points = self._points**2

    def place(self, groups: Indices, count: int, before: Partition | None) -> Partition:
        centres = self._means(groups, count, before)
        within = np.maximum(1 - np.bincount(groups) @ centres**2 / len(self), _LEAST_VARIANCE)
        weights = _pooling(len(self), count) / within
        costs = self._squares(centres, centres * weights, self._squared_points @ weights)
        return Partition(groups, centres, costs, len(self) * float(np.log(within).sum()))


class CovarianceScaled(Euclidean):
    """Mahalanobis's distance, under the pooled covariance within the clusters."""

    def __init__(self, values: Floats) -> None:
        self._by_feature = VarianceScaled(values)
        found = pca(self._by_feature._points)
        kept = found.variances > _LEAST_VARIANCE * found.variances[0]
        whitened = found.coordinates[:, kept]
        super().__init__(whitened / whitened.std(axis=0))

    def start(self, count: int, random: np.random.Generator) -> Indices:
        """Whitening shows long, thin clusters but blurs round ones, so half the starts skip it."""
        return (super().start if random.integers(2) else self._by_feature.start)(count, random)

    def place(self, groups: Indices, count: int, before: Partition | None) -> Partition:
        centres = self._means(groups, count, before)
        # The whole covariance is I, so that within clusters differs only along the centres' span.
        shares = np.sqrt(np.bincount(groups) / len(self))
        _, between, axes = np.linalg.svd(shares[:, None] * centres, full_matrices=False)
        within = np.maximum(1 - between**2, _LEAST_VARIANCE)
        gains, pooling = 1 / within - 1, _pooling(len(self), count)
        weighted = centres + centres @ axes.T * gains @ axes
        lengths = self._lengths + gains @ (axes @ self._points.T) ** 2
        costs = self._squares(centres, pooling * weighted, pooling * lengths)
        return Partition(groups, centres, costs, len(self) * float(np.log(within).sum()))


class Manhattan(Space):
    """Σ|x − c|, around medians."""

    def __init__(self, values: Floats) -> None:
        super().__init__(values)
        self._metric = metric_for(Measure.CITY_BLOCK, None, values)
        self._items = self._metric.prepare(values)

    def place(self, groups: Indices, count: int, before: Partition | None) -> Partition:
        members = (self._points[groups == group] for group in range(count))
        centres = np.array([np.median(rows, axis=0) for rows in members])
        return Partition(groups, centres, self._costs(centres))

    def distances(self, partition: Partition) -> Floats:
        return partition.costs

    def _costs(self, centres: Floats) -> Floats:
        means = self._metric.prepare(centres).distances(self._items)
        return means * len(self._metric.weights)


class Correlation(Space):
    """√(1 − r²), so that opposite profiles count as the same. No row may be constant.

    A mean would cancel opposites. The centre is the profile with the highest Σr² to the members:
    their first singular vector, signed as most of them are and scaled to variance 1.
    """

    def __init__(self, values: Floats) -> None:
        centred = values - values.mean(axis=1, keepdims=True)
        super().__init__(centred / centred.std(axis=1, ddof=1, keepdims=True))

    def place(self, groups: Indices, count: int, before: Partition | None) -> Partition:
        centres = np.array([_main_axis(self._points[groups == group]) for group in range(count)])
        return Partition(groups, centres, self._costs(centres))

    def _costs(self, centres: Floats) -> Floats:
        return self._products(
            centres / (centres.shape[1] - 1),
            lambda r, band: np.abs(1 - r[:, band] ** 2, out=r[:, band]),
        )


SPACES: dict[str, type[Space]] = {
    "euclidean": Euclidean,
    "manhattan": Manhattan,
    "correlation": Correlation,
    "variance": VarianceScaled,
    "covariance": CovarianceScaled,
}


def _pooling(points: int, clusters: int) -> float:
    """Turns the inverse of a variance over n into that of one over n − k."""
    return max(points - clusters, 1) / points


def _main_axis(rows: Floats) -> Floats:
    if len(rows) < rows.shape[1]:
        axis = np.linalg.eigh(rows @ rows.T)[1][:, -1] @ rows
    else:
        axis = np.linalg.eigh(rows.T @ rows)[1][:, -1]
    agreement = np.sign(rows @ axis)
    return np.asarray(axis / axis.std(ddof=1) * np.sign(agreement.sum() + agreement[0] / 2))


@kernel
def _add_lengths(costs: Floats, first: int, lengths: Floats, centre_lengths: Floats) -> None:
    """Turn −2x·c into |x − c|², from the point `first` on. Rounding can take a zero below 0."""
    for centre in range(len(costs)):
        row, length = costs[centre, first:], centre_lengths[centre]
        for point in range(len(lengths)):
            row[point] = abs(row[point] + lengths[point] + length)


@kernel
def _move(points: Floats, earlier: Indices, groups: Indices, sums: Floats) -> None:
    """Bring the groups' sums up to date. An earlier group of −1 is none."""
    for point in np.flatnonzero(earlier != groups):
        joined, left = groups[point], earlier[point]
        for position in range(points.shape[1]):
            sums[joined, position] += points[point, position]
        for position in range(points.shape[1] if left >= 0 else 0):
            sums[left, position] -= points[point, position]
