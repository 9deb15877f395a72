import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from emage_cluster.arrays.classifiers import classifier
from emage_cluster.arrays.performance import cheapest_threshold, confusion, curves
from emage_cluster.arrays.validation import cross_validate, stratified_folds
from emage_cluster.core.microarray_options import METHODS
from tests.microarrays import two_classes


def validated(method, cases, positive, seed=0):
    folds = stratified_folds(positive, 3, seed)
    return cross_validate(classifier(method), cases, positive, folds)[0]


@pytest.mark.parametrize("method", METHODS)
def test_a_clear_class_is_learnt(method):
    cases, positive = two_classes(apart=3)
    assert confusion(validated(method, cases, positive), positive).accuracy > 0.9


@pytest.mark.parametrize("method", METHODS)
def test_shuffled_labels_are_at_chance(method):
    """With more features than cases, any leak would separate the classes perfectly."""
    cases, positive = two_classes(48, 100, apart=3)
    shuffles = [np.random.default_rng(seed).permutation(positive) for seed in range(12)]
    areas = [curves(validated(method, cases, labels), labels).roc_area for labels in shuffles]
    assert np.mean(areas) == pytest.approx(0.5, abs=0.08)


@pytest.mark.parametrize("method", METHODS)
def test_a_score_depends_on_no_label_or_other_case_in_its_fold(method):
    cases, positive = two_classes()
    folds = stratified_folds(positive, 3, 0)
    first, *others = np.flatnonzero(folds == 0)
    changed = cases.copy()
    changed[others] += 9
    before = cross_validate(classifier(method), cases, positive, folds)[0]
    after = cross_validate(classifier(method), changed, positive ^ (folds == 0), folds)[0]
    assert after[first] == pytest.approx(before[first])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "cases", [np.zeros((4, 3)), np.ones((4, 1)), np.eye(4), [[1, 2], [1, 2], [3, 1], [3, 1]]]
)
def test_degenerate_cases_get_finite_scores(method, cases):
    positive = np.array([True, True, False, False])
    assert np.isfinite(validated(method, np.array(cases, float), positive)).all()


@given(st.lists(st.booleans(), min_size=6), st.integers(2, 6), st.integers(0, 9))
def test_folds_are_even_in_all_and_by_class(labels, count, seed):
    positive = np.array(labels)
    folds = stratified_folds(positive, count, seed)
    for part in folds, folds[positive], folds[~positive]:
        assert np.ptp(np.bincount(part, minlength=count)) <= 1


@given(st.lists(st.tuples(st.integers(0, 9), st.booleans())), st.integers(2, 4), st.integers(0, 9))
def test_a_group_has_one_fold_and_every_training_set_both_classes(pairs, count, seed):
    ids, positive = map(
        np.array, zip((0, True), (1, True), (2, False), (3, False), *pairs, strict=True)
    )
    groups = np.unique(ids, return_inverse=True)[1]
    folds = stratified_folds(positive, count, seed, groups)
    assert len(set(zip(ids, folds, strict=True))) == len(set(ids))
    assert all(set(positive[folds != fold]) == {True, False} for fold in range(count))


@given(st.lists(st.tuples(st.integers(-3, 3), st.booleans())))
def test_the_measures_are_scikit_learns_with_ties(pairs):
    scores, positive = map(np.array, zip((1.0, True), (0.0, False), *pairs, strict=True))
    found, counts = curves(scores, positive), confusion(scores, positive)
    assert found.roc_area == pytest.approx(metrics.roc_auc_score(positive, scores))
    assert found.average_precision == pytest.approx(
        metrics.average_precision_score(positive, scores)
    )
    tn, fp, fn, tp = metrics.confusion_matrix(positive, scores > 0).ravel()
    assert counts == (fp, fn, tp, tn)
    assert counts.savings == 2 * positive.sum() - counts.cost
    least = min(confusion(scores - cut, positive).cost for cut in range(-4, 4))
    assert confusion(scores - cheapest_threshold(scores, positive), positive).cost == least
