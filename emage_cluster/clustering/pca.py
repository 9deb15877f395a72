"""Principal component analysis."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from emage_cluster.clustering.blas import one_blas_thread, safe_blas
from emage_cluster.clustering.checks import as_floats, checked_values
from emage_cluster.clustering.row_statistics import row_means
from emage_cluster.core.arrays import Floats
from emage_cluster.core.cluster3_options import check_whole
from emage_cluster.core.memory import check_memory
from emage_cluster.core.threads import blocks, parallel_each, parallel_map

_BAND_ROWS = 1024
_WELL_CONDITIONED = 1e-7  # the least ratio of variances that squaring leaves nine digits of
_LARGEST_SQUARE = 1e200


@dataclass(frozen=True, eq=False)
class Components:
    """k components, largest first. With all min(n, m), values = means + coordinates @ loadings.

    Attributes
    ----------
    means : shape (m,)
        NaN for a column without values.
    singular_values : shape (k,)
        What Cluster 3.0 calls eigenvalues.
    loadings : shape (k, m)
        Unit vectors, signed so that the largest entry of each is positive.
    coordinates : shape (n, k)
    scatter
        The sum of squares about the means, which all the components share.
    """

    means: Floats
    singular_values: Floats
    loadings: Floats
    coordinates: Floats
    scatter: float

    @property
    def variances(self) -> Floats:
        """Along each component, with n − 1."""
        return self.singular_values**2 / max(len(self.coordinates) - 1, 1)

    @property
    def shares(self) -> Floats:
        """Of the whole variance; zeros if there is none."""
        return self.singular_values**2 / (self.scatter or 1)


def pca(values: ArrayLike, components: int | None = None) -> Components:
    """Find the principal components of the rows of an (n, m) matrix: the first few, or all.

    Each column's mean is subtracted, and stands in for that column's missing cells.
    """
    values = as_floats(values, "values")
    if components is not None:
        check_whole(components, 1, "components")
    side = min(values.shape, default=0)
    check_memory(16 * values.size + 32 * side**2, "principal component analysis")
    with safe_blas(side):
        if values.ndim == 2 and (found := _by_squaring(values, components)):
            return found
        means = row_means(checked_values(values).T)
        centred = np.nan_to_num(values - means)
        found = _by_squaring(centred, components) if np.isnan(values).any() else None
        return replace(found or _by_svd(centred, components), means=means)


def _by_squaring(values: Floats, count: int | None) -> Components | None:
    """Much quicker than the SVD. Gives nothing if there are gaps, or digits would be lost."""
    if len(values) > values.shape[1] > 0:
        return _by_covariance(values, count)
    return _by_gram(values, count) if count and count < len(values) <= values.shape[1] else None


def _by_gram(values: Floats, count: int) -> Components | None:
    with np.errstate(all="ignore"):
        means = values.mean(axis=0)
        centred = values - means
        gram, size = centred @ centred.T, means @ means
    if not _WELL_CONDITIONED**2 * size < gram.trace() < _LARGEST_SQUARE - size:
        return None
    squares, vectors = np.linalg.eigh(gram)
    if not squares[-count] > _WELL_CONDITIONED * squares[-1]:
        return None
    lengths, vectors = np.sqrt(squares[::-1][:count]), vectors[:, ::-1][:, :count]
    loadings = (vectors / lengths).T @ centred
    signs = _signs(loadings)
    loadings *= signs[:, None]
    return Components(means, lengths, loadings, vectors * (lengths * signs), float(gram.trace()))


def _by_covariance(values: Floats, count: int | None) -> Components | None:
    bands = blocks(len(values), _BAND_ROWS)

    def moments(rows: slice) -> tuple[Floats, Floats]:
        with np.errstate(all="ignore"):
            shifted = values[rows] - origin
            return np.ones(len(shifted)) @ shifted, shifted.T @ shifted

    with one_blas_thread(), np.errstate(all="ignore"):
        # Measured from near the means, the sums do not cancel, and one pass is enough.
        origin = values[0] + (values[:: len(bands)] - values[0]).mean(axis=0)
        sums, scatter = np.zeros(len(origin)), np.zeros((len(origin), len(origin)))
        for band_sums, band_scatter in parallel_map(moments, bands):
            sums += band_sums
            scatter += band_scatter
        if not scatter.trace() + origin @ origin < _LARGEST_SQUARE:
            return None
        squares, vectors = np.linalg.eigh(scatter - np.outer(sums, sums / len(values)))
        squares, loadings = squares[::-1], vectors.T[::-1][:count]
        # One null direction, which centred rows have, is fixed by being square to all the others.
        if not squares[min(len(loadings) - 1, len(squares) - 2)] > _WELL_CONDITIONED * squares[0]:
            return None
        means, loadings = origin + sums / len(values), loadings * _signs(loadings)[:, None]
        coordinates, offsets = np.empty((len(values), len(loadings))), loadings @ means

        def project(rows: slice) -> None:
            np.matmul(values[rows], loadings.T, out=coordinates[rows])
            coordinates[rows] -= offsets

        parallel_each(project, bands)
    lengths = np.sqrt([*squares[: len(loadings) - 1], np.square(coordinates[:, -1]).sum()])
    return Components(means, lengths, loadings, coordinates, float(squares.sum()))


def _by_svd(centred: Floats, count: int | None) -> Components:
    if len(centred) < centred.shape[1]:  # LAPACK is quicker with the long side down
        right, lengths, left = (part.T for part in np.linalg.svd(centred.T, False))
    else:
        left, lengths, right = np.linalg.svd(centred, False)
    signs = _signs(right[:count])
    return Components(
        np.zeros(centred.shape[1]),
        lengths[:count],
        right[:count] * signs[:, None],
        left[:, :count] * (lengths[:count] * signs),
        float(lengths @ lengths),
    )


def _signs(loadings: Floats) -> Floats:
    largest = loadings[np.arange(len(loadings)), np.abs(loadings).argmax(axis=1)]
    return np.asarray(np.sign(largest))
