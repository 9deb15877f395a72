"""Cross-validation: each case is scored by a classifier that was trained without it."""

import numpy as np

from emage_cluster.arrays.classifiers import Classifier, Scored
from emage_cluster.clustering.blas import one_blas_thread
from emage_cluster.core.arrays import Floats, Indices, Mask
from emage_cluster.core.microarray_options import LEAVE_ONE_OUT, Folds
from emage_cluster.core.progress import Progress, silent
from emage_cluster.core.threads import parallel_map


def stratified_folds(
    positive: Mask, folds: Folds, seed: int, groups: Indices | None = None
) -> Indices:
    """Deal the cases into folds at random, as evenly as can be, in all and by class.

    `groups` numbers the cases from 0, leaving no number out. Those that share one are dealt as one.
    """
    groups = np.arange(len(positive)) if groups is None else groups
    # Groups of both classes stand between the others, so each class's groups are dealt in one run.
    shares = np.bincount(groups, positive) / np.bincount(groups)
    count = len(shares) if folds == LEAVE_ONE_OUT else int(folds)
    shuffled = np.random.default_rng(seed).permutation(len(shares))
    dealt = np.empty(len(shares), np.int64)
    dealt[shuffled[np.argsort(shares[shuffled], kind="stable")]] = np.arange(len(dealt)) % count
    return dealt[groups]


def cross_validate(
    classify: Classifier, cases: Floats, positive: Mask, folds: Indices, progress: Progress = silent
) -> tuple[Floats, list[str]]:
    """Score each fold after training on the others. Also gives what each training chose.

    Every training set must hold both classes.
    """

    def score(fold: int) -> Scored:
        training = folds != fold
        return classify(cases[training], positive[training], cases[~training])

    count = int(folds.max()) + 1
    scores, choices = np.empty(len(cases)), []
    with one_blas_thread():
        for fold, scored in enumerate(parallel_map(score, range(count))):
            scores[folds == fold] = scored.scores
            choices.append(scored.choice)
            progress("Cross-validating", fold + 1, count)
    return scores, choices
