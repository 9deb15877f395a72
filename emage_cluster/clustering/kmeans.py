"""k-means: one search, for any way of placing centres and measuring the distance to them."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from emage_cluster.clustering.checks import checked_values
from emage_cluster.clustering.distances import metric_for
from emage_cluster.core.arrays import Floats, Indices
from emage_cluster.core.cluster3_options import Measure, MeasureChoice, check_whole
from emage_cluster.core.errors import UserError, counted
from emage_cluster.core.kernels import kernel
from emage_cluster.core.memory import check_memory
from emage_cluster.core.progress import Progress, silent
from emage_cluster.core.threads import CORES, parallel_map

# Means need not lower a correlation distance, so the search can wander as well as cycle.
_MOST_ROUNDS = 1000


@dataclass(frozen=True, eq=False)
class Partition:
    """n items in k groups, none empty.

    Attributes
    ----------
    groups : shape (n,)
        Each item's group. A search's result counts them from 0, in order of their first member.
    centres : shape (k, m)
        NaN where no member has a value.
    costs : shape (k, n)
        Of putting each item in each group: its distance to the centre, or the square of that.
        Infinite where there is no telling.
    scale_cost
        What is paid for the scale of the distances, where that is fitted too.
    settled
        False if the limit on rounds ended the search.
    """

    groups: Indices
    centres: Floats
    costs: Floats
    scale_cost: float = 0.0
    settled: bool = True

    @cached_property
    def own_costs(self) -> Floats:
        """Each item's cost in its own group."""
        return self.costs[self.groups, np.arange(len(self.groups))]

    @property
    def total(self) -> float:
        """What k-means lowers."""
        return float(self.own_costs[np.isfinite(self.own_costs)].sum()) + self.scale_cost


class Geometry(Protocol):
    """The items to be grouped, with the steps that depend on how they are measured."""

    def __len__(self) -> int: ...

    def start(self, count: int, random: np.random.Generator) -> Indices:
        """A first grouping, with none of its `count` groups empty."""

    def place(self, groups: Indices, count: int, before: Partition | None) -> Partition:
        """Find the groups' centres and costs. `before` is the last round's, to save work."""


def kmeans(
    values: ArrayLike,
    clusters: int,
    measure: MeasureChoice = Measure.EUCLIDEAN,
    *,
    weights: ArrayLike | None = None,
    starts: int = 1,
    seed: int = 0,
    progress: Progress = silent,
) -> Partition:
    """Group the rows of a matrix around their means, as Cluster 3.0 does.

    `values`, `measure` and `weights` are as for `distance_matrix`. Each of the `starts` begins
    from random groups, and the one with the lowest total distance is kept. A row without values
    stays where it starts.
    """
    geometry = _Means(checked_values(values), measure, weights)
    return best_partition(geometry, clusters, starts, seed, progress)


def best_partition(
    geometry: Geometry,
    clusters: int,
    starts: int,
    seed: int,
    progress: Progress = silent,
    rounds: int = _MOST_ROUNDS,
) -> Partition:
    """Run k-means from several starts, on all cores. The result depends on the seed alone."""
    check_whole(clusters, 1, "clusters")
    check_whole(starts, 1, "starts")
    check_whole(seed, 0, "seed")
    if clusters > len(geometry):
        raise UserError(
            f"found {counted(clusters, 'cluster')} for {counted(len(geometry), 'item')}"
        )
    check_memory(24 * clusters * len(geometry) * min(starts, 3 * CORES), "k-means")

    def search(start: int) -> Partition:
        groups = geometry.start(clusters, np.random.default_rng([seed, start]))
        return settle(geometry, groups, rounds)

    # A lone search stays off the pool, so that its rounds can use it.
    found = parallel_map(search, range(starts)) if starts > 1 else iter([search(0)])
    best = next(found)
    for done, partition in enumerate(found, 2):
        best = partition if partition.total < best.total else best
        progress("Running k-means", done, starts)
    order = np.argsort(np.unique(best.groups, return_index=True)[1])
    groups = np.argsort(order)[best.groups]
    return replace(best, groups=groups, centres=best.centres[order], costs=best.costs[order])


def settle(geometry: Geometry, groups: Indices, rounds: int = _MOST_ROUNDS) -> Partition:
    """Move items to their nearest centres until a grouping comes round again, or `rounds` times."""
    clusters, seen = int(groups.max()) + 1, {_digest(groups)}
    partition = geometry.place(groups, clusters, None)
    while True:
        groups, least = partition.groups.copy(), np.empty(len(groups))
        _choose_cheapest(partition.costs, groups, least)
        _fill_empty_groups(groups, least, clusters)
        if (digest := _digest(groups)) in seen:
            return partition
        if len(seen) > rounds:
            return replace(partition, settled=False)
        seen.add(digest)
        partition = geometry.place(groups, clusters, partition)


@kernel
def _choose_cheapest(costs: Floats, groups: Indices, least: Floats) -> None:
    """Move each item to the first of its cheapest groups, unless its own is among them."""
    for item in range(len(groups)):
        least[item] = costs[groups[item], item]
    for group in range(len(costs)):
        for item in range(len(groups)):
            if costs[group, item] < least[item]:
                least[item], groups[item] = costs[group, item], group


def _digest(groups: Indices) -> bytes:
    return hashlib.sha256(groups.data).digest()


def _fill_empty_groups(groups: Indices, distances: Floats, clusters: int) -> None:
    """Give each empty group the worst-placed item that another group can spare."""
    sizes = np.bincount(groups, minlength=clusters)
    if sizes.all():
        return
    worst_first = iter(np.argsort(-np.nan_to_num(distances, posinf=-1), kind="stable").tolist())
    for empty in np.flatnonzero(sizes == 0):
        item = next(item for item in worst_first if sizes[groups[item]] > 1)
        sizes[groups[item]] -= 1
        groups[item] = empty


class _Means:
    """Cluster 3.0's geometry: centres are means, whichever measure is used."""

    def __init__(self, values: Floats, measure: MeasureChoice, weights: ArrayLike | None) -> None:
        self._values = np.require(values, requirements=["C", "W"])
        self._metric = metric_for(measure, weights, values)
        self._items = self._metric.prepare(values)

    def __len__(self) -> int:
        return len(self._values)

    def start(self, count: int, random: np.random.Generator) -> Indices:
        return random.permutation(len(self)) % count

    def place(self, groups: Indices, count: int, before: Partition | None) -> Partition:
        centres = group_means(self._values, groups, count)
        costs = self._metric.prepare(centres).distances(self._items)
        return Partition(groups, centres, np.fmin(costs, np.inf))


def group_means(values: Floats, groups: Indices, count: int) -> Floats:
    """Each group's mean row, shape (count, m). NaN where no member has a value."""
    sums, members = np.zeros((2, count, values.shape[1]))
    _add_up_groups(np.require(values, requirements=["C", "W"]), groups, sums, members)
    return np.asarray(sums / np.where(members > 0, members, np.nan))


@kernel
def _add_up_groups(values: Floats, groups: Indices, sums: Floats, members: Floats) -> None:
    for item in range(len(values)):
        group = groups[item]
        for position in range(values.shape[1]):
            value = values[item, position]
            sums[group, position] += 0.0 if np.isnan(value) else value
            members[group, position] += 0.0 if np.isnan(value) else 1.0
