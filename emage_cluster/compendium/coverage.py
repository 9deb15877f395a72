"""Functional coverage: in which datasets the genes of a set are expressed together."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from emage_cluster.compendium.dataset import Dataset
from emage_cluster.compendium.fisher import pair_correlations, pair_tiles, tile_pairs
from emage_cluster.compendium.probability import benjamini_hochberg
from emage_cluster.core.arrays import Array, Floats, Indices
from emage_cluster.core.kernels import kernel
from emage_cluster.core.threads import blocks

GROUPS = ("highly represented", "moderately represented", "under-represented")
SIGNIFICANT_Q = 0.01

_LEAST_GENES = 3
_BINS = 2**16
_STACK_CELLS = 2**20
_RANDOM_SETS = 1_000
_LARGEST_RANDOM_SET = 400  # the skewness changes little beyond it
_SMALLEST_P = 1e-300


class Coverage(NamedTuple):
    """One value for each set. All but `genes` are NaN for a set with under 3 measured genes.

    Attributes
    ----------
    z, z_log_p
        Z = √n × the mean z of the set's n pairs, and log10 of its upper normal tail.
    ks, ks_log_p
        The Kolmogorov-Smirnov distance between the set's pairs and all pairs, and log10 of its
        asymptotic p-value.
    calibrated_log_p, q
        log10 of the chance that as many random genes reach Z, and Benjamini and Hochberg's q
        over the sets. Pairs share genes, so only these two can be read as probabilities.
    """

    genes: Floats
    z: Floats
    z_log_p: Floats
    ks: Floats
    ks_log_p: Floats
    calibrated_log_p: Floats
    q: Floats


def coverage(dataset: Dataset, sets: Sequence[Indices], seed: int = 0) -> Coverage:
    """Test one or more sets of gene numbers in one dataset.

    The calibrated figure is the tail of a gamma distribution with the first three moments of Z
    among random sets of the same size. The mean and variance are exact. The skewness is measured
    on the summed correlations of 1,000 random sets.
    """
    places, is_measured = dataset.places(np.concatenate(sets))
    ends = np.cumsum([len(members) for members in sets])
    columns = np.split(places[is_measured], np.r_[0, is_measured.cumsum()][ends[:-1]])
    genes = np.array([len(each) for each in columns], np.float64)
    tested = np.flatnonzero((genes >= _LEAST_GENES) & (genes < len(dataset.genes) - 1))
    results = np.full((6, len(sets)), np.nan)
    if len(tested):
        results[:, tested] = _tests(dataset, [columns[each] for each in tested], seed)
    return Coverage(genes, *results)


def group_of(significant_datasets: int) -> str:
    """SPELL's classes: significant in more than 15 datasets, in 3 to 15, or in fewer."""
    return GROUPS[(significant_datasets <= 15) + (significant_datasets < 3)]


def _tests(dataset: Dataset, sets: Sequence[Indices], seed: int) -> list[Floats]:
    from scipy import special, stats

    below, gene_sums = _all_pairs(dataset)
    sizes = np.array([len(columns) for columns in sets])
    pairs = sizes * (sizes - 1) / 2
    sums, ks = _own_pairs(dataset, sets, below)
    z = sums / np.sqrt(pairs)

    all_pairs = len(gene_sums) * (len(gene_sums) - 1) / 2
    scaled = ks * np.sqrt(pairs * all_pairs / (pairs + all_pairs))
    # Far out, where the tail underflows, it is 2·exp(−2x²).
    ks_log_p = np.where(
        scaled < 10, np.log(special.kolmogorov(scaled.clip(max=10))), np.log(2) - 2 * scaled**2
    )
    deviations = np.sqrt(_variance_of_sum(gene_sums, sizes))
    p = stats.pearson3.sf(sums / deviations, _skewness(dataset.units, sizes, seed))
    p = p.clip(_SMALLEST_P, 1)
    to_log10 = 1 / np.log(10)
    q = benjamini_hochberg(p)
    return [z, special.log_ndtr(-z) * to_log10, ks, ks_log_p * to_log10, np.log10(p), q]


def _all_pairs(dataset: Dataset) -> tuple[Floats, Floats]:
    """The share of all pairs below the middle of each bin of r, and each gene's sum of z."""
    counts, sums = np.zeros(_BINS, np.int64), np.zeros(len(dataset.genes))
    for rows, columns, tile in pair_tiles(dataset.units):
        _count_bins(tile_pairs(rows, columns, tile), counts)
        z = dataset.z(tile)
        if rows == columns:
            np.fill_diagonal(z, 0)
        else:
            sums[columns] += z.sum(axis=0)
        sums[rows] += z.sum(axis=1)
    return (counts.cumsum() - counts / 2) / counts.sum(), sums


def _own_pairs(dataset: Dataset, sets: Sequence[Indices], below: Floats) -> tuple[Floats, Floats]:
    """Each set's sum of z over its pairs, and their Kolmogorov-Smirnov distance from all pairs.

    Most sets are small, so those of one size are worked on together.
    """
    sizes, (sums, ks) = np.array([len(columns) for columns in sets]), np.empty((2, len(sets)))
    for size in np.unique(sizes).tolist():
        alike = np.flatnonzero(sizes == size)
        cells = size * max(size, len(dataset.units))
        for part in blocks(len(alike), max(_STACK_CELLS // cells, 1)):
            stack = dataset.units.T[np.array([sets[each] for each in alike[part]])].mT
            correlations = np.hstack(list(pair_correlations(stack)))
            correlations.sort()
            ks[alike[part]] = _ks_distances(correlations, below)
            sums[alike[part]] = dataset.z(correlations).sum(axis=1)
    return sums, ks


@kernel
def _bin(correlation: np.float32) -> np.uint32:
    place = (correlation + np.float32(1)) * np.float32(_BINS / 2)
    return np.uint32(min(max(place, np.float32(0)), np.float32(_BINS - 1)))


@kernel
def _count_bins(correlations: Array, counts: Array) -> None:
    bins = np.empty(len(correlations), np.uint16)
    for pair in range(len(bins)):  # alone, this loop is vectorised
        bins[pair] = _bin(correlations[pair])
    for place in bins:
        counts[place] += 1


@kernel
def _ks_distances(correlations: Array, below: Floats) -> Floats:
    """Of each sorted row from the distribution `below`."""
    distances, count = np.empty(len(correlations)), correlations.shape[1]
    for row in range(len(distances)):
        highest, lowest = -np.inf, np.inf
        for rank in range(count):
            gap = below[_bin(correlations[row, rank])] - rank / count
            highest, lowest = max(highest, gap), min(lowest, gap)
        distances[row] = max(highest, 1 / count - lowest)
    return distances


def _variance_of_sum(gene_sums: Floats, sizes: Indices) -> Floats:
    """Of z over the pairs of a random set. Over all pairs, z has mean 0 and variance 1."""
    count = len(gene_sums)
    # Sums of z·z' over ordered couples of pairs that have two, one and no genes in common.
    same = count * (count - 1) / 2
    touching = gene_sums @ gene_sums - 2 * same
    apart = -same - touching
    _, two, three, four = np.cumprod([(sizes - i) / (count - i) for i in range(4)], axis=0)
    variance: Floats = same * two + touching * three + apart * four
    return variance.clip(1e-12)


def _skewness(units: Array, sizes: Indices, seed: int) -> Floats:
    """A set's correlations sum to half the squared length of its summed profiles, less a constant.

    So random sets of every size come from adding one gene at a time.
    """
    generator, count = np.random.default_rng(seed), units.shape[1]
    sizes = sizes.clip(max=_LARGEST_RANDOM_SET)
    # Each random set reads on from its own place in one of a few shuffles of the genes.
    shuffles = np.array([generator.permutation(count) for _ in range(50)])
    shuffle = np.arange(_RANDOM_SETS) % len(shuffles)
    starts = generator.integers(count, size=_RANDOM_SETS)
    drawn = shuffles[shuffle, (starts + np.arange(sizes.max())[:, None]) % count]
    profiles = np.ascontiguousarray(units.T)
    sums = np.zeros((_RANDOM_SETS, len(units)), np.float32)
    squares = np.empty((sizes.max(), _RANDOM_SETS))
    for step in range(len(squares)):
        sums += profiles.take(drawn[step], axis=0)
        squares[step] = np.einsum("ij,ij->i", sums, sums)
    squares -= squares.mean(axis=1, keepdims=True)
    powers = squares**2
    skewness: Floats = (powers * squares).mean(axis=1) / powers.mean(axis=1).clip(1e-12) ** 1.5
    return skewness[sizes - 1].clip(0)
