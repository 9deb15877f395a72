"""Probabilities: writing small ones, and allowing for many tests."""

import numpy as np

from emage_cluster.core.arrays import Floats


class Probability(float):
    """A float that reports write with four significant digits: 3.2e-41, and not 0.000000."""

    def __format__(self, format_spec: str) -> str:
        return format(float(self), ".4g")


def benjamini_hochberg(p: Floats) -> Floats:
    """The q of each of one or more p-values."""
    from scipy.stats import false_discovery_control

    return np.atleast_1d(false_discovery_control(p))
