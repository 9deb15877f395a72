"""How closely a query's own genes move together in each dataset."""

from collections.abc import Callable, Sequence

import numpy as np

from emage_cluster.clustering.blas import safe_blas
from emage_cluster.compendium.dataset import Dataset
from emage_cluster.compendium.fisher import fisher
from emage_cluster.core.arrays import Array, Floats, Indices
from emage_cluster.core.threads import blocks

_BLOCK_CELLS = 2**20


def pair_means(
    datasets: Sequence[Dataset],
    profiles: Sequence[Array],
    members: Array,
    f: Callable[[Array], Array],
) -> Floats:
    """The mean of f(z) over each query's pairs of genes, of shape (queries, datasets).

    `profiles` are some genes' in each dataset, and `members` marks each query's among them. A
    pair that is not measured counts as 0, and so does a query of one gene.
    """
    is_other = ~np.eye(members.shape[1], dtype=np.bool_)
    sums = []
    for part in blocks(len(datasets), max(1, _BLOCK_CELLS // is_other.size)):
        with safe_blas(len(is_other)):
            correlations = np.array([profile.T @ profile for profile in profiles[part]])
        is_measured = correlations.diagonal(axis1=1, axis2=2) > 0
        is_pair = is_measured[:, :, None] & is_measured[:, None] & is_other
        moments = [(each.balance.z_mean, each.balance.z_deviation) for each in datasets[part]]
        means, deviations = np.array(moments, np.float32).T[:, :, None, None]
        pairs = f((fisher(correlations) - means) / deviations) * is_pair
        sums.append(np.vecdot(members @ pairs, members))
    sizes = members.sum(axis=1, keepdims=True)
    found: Floats = np.concatenate(sums, dtype=np.float64).T / np.maximum(sizes * (sizes - 1), 1)
    return found


def agreement(datasets: Sequence[Dataset], query: Indices) -> Floats:
    """Each dataset's mean z over the query's measured pairs; NaN where it has none."""
    profiles = [dataset.profiles(query) for dataset in datasets]
    everyone = np.ones((1, len(query)), np.float32)
    measured = pair_means(datasets, profiles, everyone, np.ones_like)[0]
    means: Floats = pair_means(datasets, profiles, everyone, lambda z: z)[0]
    means /= np.where(measured > 0, measured, np.nan)
    return means
