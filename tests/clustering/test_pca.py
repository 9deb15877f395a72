import numpy as np
import pytest
from Bio import Cluster
from hypothesis import given
from hypothesis import strategies as st
from sklearn.decomposition import PCA

from emage_cluster.clustering.pca import pca
from emage_cluster.core.errors import UserError


@pytest.mark.parametrize("shape", [(30, 6), (6, 30)])
def test_components_are_biopythons_up_to_sign(shape):
    values = np.random.default_rng(0).normal(3, 1, shape)
    means, coordinates, loadings, singular_values = Cluster.pca(values.copy())
    found = pca(values)
    np.testing.assert_allclose(found.means, means)
    np.testing.assert_allclose(found.singular_values, singular_values, atol=1e-12)
    signs = np.sign((found.loadings * loadings).sum(axis=1))
    np.testing.assert_allclose(found.coordinates, coordinates * signs, atol=1e-10)
    np.testing.assert_allclose(found.means + found.coordinates @ found.loadings, values)
    assert (found.loadings.max(axis=1) > -found.loadings.min(axis=1)).all()


def test_a_gap_stands_at_its_columns_mean():
    found = pca([[1, 10, np.nan], [2, np.nan, np.nan], [6, 20, np.nan]])
    rebuilt = found.means + found.coordinates @ found.loadings
    np.testing.assert_allclose(rebuilt, [[1, 10, np.nan], [2, 15, np.nan], [6, 20, np.nan]])


def test_one_row_has_no_variance():
    assert pca([[1, 2, 3]]).singular_values.tolist() == [0]


@given(
    st.integers(2, 12) | st.integers(2, 3000),
    st.integers(1, 12),
    st.sampled_from([0, 1e6]),
    st.sampled_from([None, 1, 2]),
)
def test_components_are_scikit_learns(rows, columns, offset, count):
    values = np.random.default_rng(rows).normal(size=(rows, columns)) * np.arange(1, columns + 1)
    found, oracle = pca(values + offset, count), PCA(svd_solver="full")
    kept = min(count or columns, rows - 1)
    expected = oracle.fit_transform(values)
    assert found.coordinates.shape == expected[:, :count].shape
    np.testing.assert_allclose(found.coordinates[:, :kept], expected[:, :kept], atol=1e-6)
    np.testing.assert_allclose(found.variances, oracle.explained_variance_[:count], atol=1e-7)
    np.testing.assert_allclose(found.shares, oracle.explained_variance_ratio_[:count], atol=1e-7)


@pytest.mark.parametrize("scales", [[1, 1, 1, 0], [1, 1, 0, 0], [1e4, 1, 1e-4, 1e-5]])
def test_small_and_null_components_keep_their_digits(scales):
    random = np.random.default_rng(0)
    values = random.normal(size=(500, 4)) * scales @ np.linalg.qr(random.normal(size=(4, 4)))[0]
    expected = np.linalg.svd(values - values.mean(axis=0), compute_uv=False)
    np.testing.assert_allclose(pca(values).singular_values, expected, atol=1e-10)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("value", [np.inf, 1e200])
def test_a_number_too_large_to_square_is_refused(value):
    with pytest.raises(UserError, match="row 1, column 0"):
        pca([[1], [value], [3]])


def test_a_table_too_large_to_decompose_is_refused_before_any_work():
    with pytest.raises(UserError, match="principal component analysis needs"):
        pca(np.broadcast_to(1.0, (10**6, 10**6)))
