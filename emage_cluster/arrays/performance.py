"""How well scores tell two classes apart. A score above 0 calls a case positive."""

from typing import NamedTuple

import numpy as np

from emage_cluster.core.arrays import Floats, Indices, Mask


class Confusion(NamedTuple):
    """False and true positives and negatives, in the order of Brown's tables."""

    fp: int
    fn: int
    tp: int
    tn: int

    @property
    def accuracy(self) -> float:
        """The share of cases called rightly."""
        return (self.tp + self.tn) / sum(self)

    @property
    def cost(self) -> int:
        """FP + 2·FN: positives are few, so missing one counts double."""
        return self.fp + 2 * self.fn

    @property
    def savings(self) -> int:
        """2·TP − FP: how far the cost is below that of calling everything negative."""
        return 2 * self.tp - self.fp


class Curves(NamedTuple):
    """One point for each distinct score taken as the threshold, from the highest down."""

    false_positive_rate: Floats
    recall: Floats
    precision: Floats

    @property
    def roc_area(self) -> float:
        """The chance that a positive outscores a negative, with ties as half."""
        return float(np.trapezoid(np.r_[0, self.recall], np.r_[0, self.false_positive_rate]))

    @property
    def average_precision(self) -> float:
        """The precision at each positive, averaged."""
        return float(np.diff(self.recall, prepend=0) @ self.precision)


def confusion(scores: Floats, positive: Mask) -> Confusion:
    """Count the calls against the truth."""
    tn, fp, fn, tp = np.bincount(2 * positive + (scores > 0), minlength=4).tolist()
    return Confusion(fp, fn, tp, tn)


def curves(scores: Floats, positive: Mask) -> Curves:
    """The ROC and precision-recall curves. Both classes must be present."""
    _, true, false = _counts_from_the_top(scores, positive)
    return Curves(false / false[-1], true / true[-1], true / (true + false))


def measures(scores: Floats, positive: Mask) -> dict[str, float]:
    """The counts, savings, accuracy and both curves' areas, by name."""
    counts, found = confusion(scores, positive), curves(scores, positive)
    return counts._asdict() | {
        "savings": counts.savings,
        "accuracy": counts.accuracy,
        "roc_area": found.roc_area,
        "average_precision": found.average_precision,
    }


def cheapest_threshold(scores: Floats, positive: Mask) -> float:
    """The cut with the lowest cost, midway between two scores. Of equal cuts, the highest."""
    levels, true, false = _counts_from_the_top(scores, positive)
    cuts = np.r_[levels[0], (levels[:-1] + levels[1:]) / 2, levels[-1] - 1]
    return float(cuts[np.r_[0, 2 * true - false].argmax()])


def _counts_from_the_top(scores: Floats, positive: Mask) -> tuple[Floats, Indices, Indices]:
    levels, places = np.unique(-scores, return_inverse=True)
    true, false = (
        np.bincount(places[members], minlength=len(levels)).cumsum()
        for members in (positive, ~positive)
    )
    return -levels, true, false
