import numpy as np
import pytest
from scipy import stats

from emage_cluster import read_table
from emage_cluster.compendium.coverage import coverage, group_of
from emage_cluster.compendium.dataset import Dataset
from tests.compendium import plain


def test_the_z_and_ks_tests_equal_scipys():
    generator = np.random.default_rng(0)
    values = generator.normal(size=(400, 9))
    values[:25] += generator.normal(size=9)
    sets = [np.arange(25), np.arange(10, 200), np.array([398, 399, 400, 401])]
    found = coverage(Dataset.of(np.arange(400), values), sets)
    z = plain.z_scores(values)
    everyone = z[np.triu_indices(400, 1)]
    for index, members in enumerate(sets[:2]):
        own = z[np.ix_(members, members)][np.triu_indices(len(members), 1)]
        statistic = np.sqrt(len(own)) * own.mean()
        assert found.z[index] == pytest.approx(statistic, abs=1e-3)
        assert found.z_log_p[index] == pytest.approx(stats.norm.logsf(statistic) / np.log(10), 1e-3)
        ks = stats.ks_2samp(own, everyone, method="asymp")
        assert found.ks[index] == pytest.approx(ks.statistic, abs=1e-4)
        assert found.ks_log_p[index] == pytest.approx(np.log10(ks.pvalue), rel=0.06, abs=0.02)
    assert found.q[0] < 1e-6
    assert found.genes.tolist() == [25, 190, 2]
    assert np.isnan(np.array(found)[1:, 2]).all()


def test_a_sets_figures_do_not_depend_on_the_sets_beside_it():
    """Sets of one size are stacked, and some of their genes are not measured."""
    generator = np.random.default_rng(0)
    dataset = Dataset.of(np.arange(0, 900, 2), generator.normal(size=(450, 7)))
    sizes = [0, 12, 12, 12, 12, 12, 12, 13, 600, 0]
    sets = [generator.choice(900, size, replace=False) for size in sizes] * 12
    together = np.array(coverage(dataset, sets))[:-1]  # q is over all the sets
    alone = np.hstack([coverage(dataset, [members])[:-1] for members in sets[:10]])
    np.testing.assert_allclose(together, np.tile(alone, 12), rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize("name", ["DeRisi97", "Brauer05", "Causton01_heat"])
def test_random_sets_are_significant_one_time_in_twenty(shared, name):
    values = read_table(shared / "compendium" / f"{name}.pcl.gz")[0].values[:2500]
    values = values[~np.isnan(values).any(axis=1)]
    generator = np.random.default_rng(1)
    sizes = generator.choice([10, 30, 100], 2000)
    sets = [generator.choice(len(values), size, replace=False) for size in sizes]
    found = coverage(Dataset.of(np.arange(len(values)), values), sets)
    assert np.mean(found.calibrated_log_p < np.log10(0.05)) == pytest.approx(0.05, abs=0.015)
    assert np.mean(found.z_log_p < np.log10(0.05)) > 0.07  # the pseudo p-value is not calibrated


def test_groups_leave_no_count_out():
    assert [group_of(n).split()[0][:5] for n in (16, 15, 3, 2)] == [
        "highl",
        "moder",
        "moder",
        "under",
    ]
