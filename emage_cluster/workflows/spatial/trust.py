"""How far each cluster of a cut can be trusted: is it coherent, and is it stable?"""

import math
from typing import NamedTuple, cast

import numpy as np

from emage_cluster.clustering.linkage import MatrixLinkage
from emage_cluster.clustering.similarity_rows import cluster_rows
from emage_cluster.clustering.stability import MOST_ITEMS, Subsample, cluster_stability, subsamples
from emage_cluster.clustering.tree import Tree
from emage_cluster.core.arrays import Indices
from emage_cluster.spatial.similarity import similarities, similarity_millionths
from emage_cluster.workflows.spatial.results import Result

INCOHERENT_BELOW = 0.25
UNSTABLE_BELOW = 0.6
_MOST_COMPARED = 256


class Trust(NamedTuple):
    """A cluster's figures, None where it is too small to judge, and the doubts that they raise."""

    cluster: int
    branch: str
    coherence: float | None
    stability: float | None
    doubts: list[str]


def judge_clusters(result: Result, clusters: int | None = None, seed: int = 0) -> list[Trust]:
    """Judge each cluster of a cut, top to bottom.

    Coherence is the mean correlation between its patterns, whatever similarity built the tree, so
    that trees can be compared. Stability is from `clustering.stability`.
    """
    clusters = result.or_default(clusters)
    branches = result.cut(clusters)
    samples = result.atlas.remember((result.analysis.run, seed), lambda: _resample(result, seed))
    stabilities = cluster_stability(result.tree.membership(clusters), samples).tolist()
    judged = []
    for number, (branch, figure) in enumerate(zip(branches, stabilities, strict=True), 1):
        coherence = _coherence(result, branch, seed)
        stability = None if math.isnan(figure) else figure
        judged.append(Trust(number, branch, coherence, stability, _doubts(coherence, stability)))
    return judged


def _doubts(coherence: float | None, stability: float | None) -> list[str]:
    doubts = []
    if coherence is not None and coherence < INCOHERENT_BELOW:
        doubts.append("incoherent")
    if stability is None:
        doubts.append("too small")
    elif stability < UNSTABLE_BELOW:
        doubts.append("unstable")
    return doubts


def _coherence(result: Result, branch: str, seed: int) -> float | None:
    """A large branch is judged by a sample of its members."""
    leaves = result.leaves(branch)
    if len(leaves) > _MOST_COMPARED:
        leaves = np.random.default_rng(seed).choice(leaves, _MOST_COMPARED, replace=False)
    if len(leaves) < 2:
        return None
    patterns = result.patterns_for("correlation").take(leaves)
    r = similarities(patterns, patterns)
    return float((r.sum() - r.trace()) / (len(r) * (len(r) - 1)))


def _resample(result: Result, seed: int) -> list[Subsample]:
    patterns, linkage = result.patterns, cast(MatrixLinkage, result.analysis.options.linkage)
    whole = similarity_millionths(patterns) if len(patterns) < 2 * MOST_ITEMS else None

    def cluster(items: Indices) -> Tree:
        if whole is None:
            return cluster_rows(similarity_millionths(patterns.take(items)), linkage)
        return cluster_rows(whole[items].take(items, axis=1), linkage)

    return subsamples(len(patterns), cluster, seed)
