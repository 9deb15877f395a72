"""The support vector machine of Brown et al. 2000, PNAS 97:262.

Training adds λ·m·n₊/N to the kernel's diagonal for positives and λ·m·n₋/N for negatives, m being
the diagonal's median, and keeps a hard margin. That is a least-squares fit to the cases inside
the margin, so Newton's method finds the exact optimum in a few steps. Only the kernel rows of
likely support vectors are computed: the whole matrix never exists.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_solve

from emage_cluster.clustering.blas import safe_blas
from emage_cluster.core.arrays import Floats, Indices, Mask
from emage_cluster.core.memory import check_memory
from emage_cluster.core.threads import blocks

BROWNS_SOFTNESS = 0.1

_FIRST_CASES = 64  # of each class
_TOLERANCE = 1e-9
_MOST_STEPS = 200
_BLOCK_CELLS = 2**17


@dataclass(frozen=True)
class Polynomial:
    """(x·y + 1)^degree."""

    degree: int

    def __call__(self, left: Floats, right: Floats) -> Floats:
        """The kernel between two sets of rows, shape (left, right)."""
        base = power = left @ right.T + 1
        for _ in range(self.degree - 1):
            power = power * base
        return power

    def median_diagonal(self, cases: Floats) -> float:
        """The median of K(x, x)."""
        return float(np.median((_squared_lengths(cases) + 1) ** self.degree))


@dataclass(frozen=True)
class Radial:
    """exp(−|x − y|² / 2σ²), with σ as `width`."""

    width: float

    def __call__(self, left: Floats, right: Floats) -> Floats:
        """The kernel between two sets of rows, shape (left, right)."""
        exponents = squared_distances(left, right)
        exponents *= -0.5 / self.width**2
        return np.exp(exponents, out=exponents)

    def median_diagonal(self, cases: Floats) -> float:
        """The median of K(x, x)."""
        return 1.0


Kernel = Polynomial | Radial


def squared_distances(left: Floats, right: Floats) -> Floats:
    """Between rows without gaps, shape (left, right), by one matrix product."""
    squares = (-2 * left) @ right.T
    squares += _squared_lengths(left)[:, None]
    squares += _squared_lengths(right)
    return np.maximum(squares, 0, out=squares)


def unit_rows(rows: Floats) -> Floats:
    """Scale rows without gaps to length 1. A row of zeros stays so."""
    lengths = np.sqrt(_squared_lengths(rows))
    return rows / np.where(lengths > 0, lengths, 1)[:, None]


def browns_width(cases: Floats, positive: Mask) -> float:
    """σ: the median, over the positives, of the distance to the nearest negative.

    Where that is 0, because the classes share profiles, it is the spread of all the cases.
    """
    positives, negatives = cases[positive], cases[~positive]
    nearest = [
        squared_distances(positives[rows], negatives).min(axis=1)
        for rows in row_blocks(len(positives), len(negatives))
    ]
    width = float(np.median(np.sqrt(np.concatenate(nearest))))
    if width > 1e-6 * np.sqrt(_squared_lengths(positives).max()):
        return width
    return float(np.sqrt(cases.var(axis=0).sum())) or 1.0


def row_blocks(rows: int, columns: int) -> list[slice]:
    """Cut a matrix into bands that stay in the processor's cache."""
    return blocks(rows, max(_BLOCK_CELLS // max(columns, 1), 64))


@dataclass(frozen=True, eq=False)
class Machine:
    """A trained SVM: score(x) = Σ coefficient × K(vector, x) + bias.

    `support` holds the vectors' places among the training cases, and `ridge` their diagonal terms.
    """

    kernel: Kernel
    support: Indices
    vectors: Floats
    ridge: Floats
    coefficients: Floats
    bias: float

    def scores(self, cases: Floats) -> Floats:
        """One per row; above 0 is positive, and the margin runs from −1 to 1."""
        bands = row_blocks(len(cases), len(self.vectors))
        sums = [self.coefficients @ self.kernel(self.vectors, cases[rows]) for rows in bands]
        return np.concatenate(sums) + self.bias

    def left_out_scores(self, cases: Floats, positive: Mask) -> Floats:
        """Estimate each training case's score had it been left out (Vapnik and Chapelle 2000).

        This is exact where leaving a case out changes no other's place in or out of the margin.
        """
        with safe_blas(len(self.vectors)):
            inverse = np.linalg.inv(self.kernel(self.vectors, self.vectors) + np.diag(self.ridge))
        sums = inverse.sum(axis=0)
        diagonal = inverse.diagonal() - sums**2 / sums.sum()
        scores = self.scores(cases)
        scores[self.support] = np.where(positive[self.support], 1, -1)
        scores[self.support] -= self.coefficients / diagonal
        return scores


def train_svm(
    cases: Floats, positive: Mask, kernel: Kernel, softness: float = BROWNS_SOFTNESS
) -> Machine:
    """Train on rows without gaps, of which some are positive and some not. `softness` is λ."""
    signs = np.where(positive, 1.0, -1.0)
    shares = np.where(positive, positive.mean(), 1 - positive.mean())
    ridge = softness * kernel.median_diagonal(cases) * shares
    working = _likely_support(cases, positive)
    coefficients, bias = np.zeros(len(working)), 0.0
    while True:
        check_memory(32 * len(working) ** 2, "the support vector machine")
        with safe_blas(len(working)):
            gram = kernel(cases[working], cases[working])
            coefficients, bias = _newton(gram, signs[working], ridge[working], coefficients, bias)
        support, coefficients = working[coefficients != 0], coefficients[coefficients != 0]
        machine = Machine(kernel, support, cases[support], ridge[support], coefficients, bias)
        margins = signs * machine.scores(cases)
        margins[working] = np.inf
        inside = np.count_nonzero(margins < 1 - _TOLERANCE)
        if not inside:
            return machine
        joining = np.argsort(margins)[: min(inside, 2 * len(support) + _FIRST_CASES)]
        working = np.concatenate([support, joining])
        coefficients = np.concatenate([coefficients, np.zeros(len(joining))])


def _likely_support(cases: Floats, positive: Mask) -> Indices:
    """The cases of each class that lie nearest to the other's mean."""
    chosen = []
    for members in positive, ~positive:
        distances = squared_distances(cases[~members].mean(axis=0, keepdims=True), cases[members])
        chosen.append(np.flatnonzero(members)[np.argsort(distances[0])[:_FIRST_CASES]])
    return np.concatenate(chosen)


def _newton(
    gram: Floats, signs: Floats, ridge: Floats, coefficients: Floats, bias: float
) -> tuple[Floats, float]:
    """Minimise βᵀKβ + Σ max(0, 1 − y·score)² / ridge, from a start (Keerthi and DeCoste 2005)."""

    def objective(coefficients: Floats, bias: float) -> tuple[float, Floats]:
        sums = gram @ coefficients
        slack = 1 - signs * (sums + bias)
        return coefficients @ sums + np.maximum(slack, 0) ** 2 @ (1 / ridge), slack

    value, slack = objective(coefficients, bias)
    for _ in range(_MOST_STEPS):
        inside = slack > 0
        target, target_bias = _least_squares(gram, signs, ridge, inside, bias)
        for share in 0.5 ** np.arange(30):
            trial = coefficients + share * (target - coefficients)
            trial_bias = bias + share * (target_bias - bias)
            trial_value, slack = objective(trial, trial_bias)
            if share == 1 and np.all(np.where(inside, slack, -slack) > -_TOLERANCE):
                return target, target_bias
            if trial_value < value:
                break
        coefficients, bias, value = trial, trial_bias, trial_value
    return coefficients, bias


def _least_squares(
    gram: Floats, signs: Floats, ridge: Floats, inside: Mask, bias: float
) -> tuple[Floats, float]:
    """Solve (K + ridge)β + bias = y with Σβ = 0, over the cases inside the margin."""
    coefficients = np.zeros(len(signs))
    if not inside.any():
        return coefficients, bias
    system = gram[inside].compress(inside, axis=1)
    system[np.diag_indices_from(system)] += ridge[inside]
    sides = np.column_stack([signs[inside], np.ones(len(system))])
    factor = np.linalg.cholesky(system).T
    for_signs, for_ones = cho_solve((factor, False), sides, check_finite=False).T
    bias = float(for_signs.sum() / for_ones.sum())
    coefficients[inside] = for_signs - bias * for_ones
    return coefficients, bias


def _squared_lengths(rows: Floats) -> Floats:
    return np.asarray(np.vecdot(rows, rows))
