import io
import json

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import zscore
from sklearn.decomposition import PCA

from emage_cluster.formats.table import read_table
from tests.microarrays import table_of, text_of, two_classes


def frame(text):
    return pd.read_csv(io.StringIO(text), sep="\t", index_col=0)


@pytest.fixture
def write(tmp_path):
    def written(text):
        (tmp_path / "in.txt").write_text(text)
        return tmp_path / "in.txt"

    return written


@pytest.fixture
def values():
    return two_classes(90, 6, apart=4)[0]


@pytest.fixture
def table(write, values):
    return write(text_of(table_of(values)))


def test_the_fill_runs_first_and_the_steps_in_order(run, write):
    path = write("Gene\ta\tb\tc\nx\t1\t\t100\ny\t4\t2\t3\n")
    result = run("transform", path, "--step", "clip:2,", "--step", "log", "--fill", "zero")
    np.testing.assert_allclose(frame(result.stdout), np.log([[2, 2, 100], [4, 2, 3]]))
    assert "Filled 1 missing cell with zero" in result.stderr
    assert "Applied clip:2, and then log." in result.stderr
    refused = run(
        "transform", path, "--step", "log", "--step", "clip:2,", "--fill", "zero", status=1
    )
    assert "step 1 (log): found 0 in row 'x', column 'b'" in refused.stderr
    assert not refused.stdout


def test_a_table_passes_through_with_its_labels_weights_gaps_and_digits(run, write):
    text = "ID\tNAME\tGWEIGHT\ta\tb\nEWEIGHT\t\t\t2.0\t1.0\n"
    text += '007\t5\' cap, "big"\t0.5\t1e-9\t\n-x\tNA\t1.0\t0.1\t3.0\n'
    path = write(text)
    assert run("transform", path).stdout == text
    rows = json.loads(run("transform", path, "--json").stdout)["rows"]
    assert rows[0] == {"id": "007", "values": [1e-9, None]}


@pytest.mark.parametrize(("fill", "value"), [("gene", 2), ("array", 6), ("knn", 4)])
def test_each_fill(run, write, fill, value):
    path = write("ID\ta\tb\tc\nx\t1\t\t3\ny\t1\t4\t3\nz\t9\t8\t9\n")
    assert frame(run("transform", path, "--fill", fill).stdout).loc["x", "b"] == value


def test_kmeans_gives_members_centres_and_both_ratios(run, table, values, tmp_path):
    result = run("kmeans", table, "-k", 3, "--step", "column-normalise", "--out", tmp_path / "out")
    found, standard = frame(result.stdout), zscore(values, ddof=1)
    assert list(found.columns) == ["cluster", "nearest_ratio", "mean_ratio"]
    centres = np.array([standard[found.cluster == number].mean(axis=0) for number in (1, 2, 3)])
    own, *others = np.sort(cdist(centres, standard), axis=0)
    np.testing.assert_allclose(found.nearest_ratio, own / others[0], atol=1e-6)
    np.testing.assert_allclose(found.mean_ratio, own / np.mean(others, axis=0), atol=1e-6)
    np.testing.assert_allclose(
        frame((tmp_path / "out/centres.tsv").read_text()), centres, atol=1e-6
    )
    assert (tmp_path / "out/members.tsv").read_text() == result.stdout
    members = found[found.cluster == 1].sort_values("nearest_ratio").index
    figure = (tmp_path / "out/cluster-1.svg").read_text()
    assert ">Cluster 1: " in figure
    assert [name for name in members if f" {name}<" in figure] == [*members[:20], *members[-5:]]


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "variance"])
def test_kmeans_of_arrays(run, table, metric):
    found = frame(run("kmeans", table, "-k", 2, "--on", "arrays", "--metric", metric).stdout)
    assert found.cluster.to_dict() == {f"a{number}": number % 2 + 1 for number in range(6)}


def test_one_cluster_has_no_ratios_and_a_short_run_says_so(run, table):
    assert json.loads(run("kmeans", table, "-k", 1, "--json").stdout)[0]["mean_ratio"] is None
    assert (
        "still moved after 1 iteration" in run("kmeans", table, "-k", 9, "--iterations", 1).stderr
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("-k 91", "at most 90, the number of genes"),
        ("-k 0", "1 or more"),
        ("-k 2 --on arrays --metric covariance", "found 6 arrays for 90 genes"),
        ("-k 2 --metric correlation --step clip:50,", "90 genes with only one value ('g0', 'g1'"),
        ("-k 2 --metric variance --step clip:50,", "all the genes are the same"),
    ],
)
def test_kmeans_refuses_what_it_cannot_do(run, table, arguments, message):
    assert message in run("kmeans", table, *arguments.split(), status=1).stderr


@pytest.mark.parametrize("on", ["genes", "arrays"])
def test_pca_is_scikit_learns(run, table, values, tmp_path, on):
    result = run("pca", table, "--on", on, "--components", 3, "--out", tmp_path / "out")
    oracle, scores = PCA(3, svd_solver="full"), frame(result.stdout)
    assert [scores.index.name, *scores.columns] == ["id", "PC1", "PC2", "PC3"]
    expected = oracle.fit_transform(values if on == "genes" else values.T)
    np.testing.assert_allclose(scores, expected, atol=1e-6)
    coefficients = read_table(tmp_path / "out/coefficients.tsv")[0].values
    np.testing.assert_allclose(coefficients, oracle.components_.T, atol=1e-6)
    variance = frame((tmp_path / "out/variance.tsv").read_text())
    np.testing.assert_allclose(variance.variance, oracle.explained_variance_, atol=1e-6)
    assert (
        f"PC1: {oracle.explained_variance_ratio_[0]:.1%}"
        in (tmp_path / "out/scatter.svg").read_text()
    )


def test_names_stay_text_in_reports_and_figures(run, write, tmp_path):
    path = write("ID\t=a\t$\\b$\n=1+1\t1\t2\n$\\x$\t2\t5\n<z>\t0\t1\n")
    assert "\n'=1+1\t" in run("pca", path, "--out", tmp_path).stdout
    assert "\n'=a\t" in (tmp_path / "coefficients.tsv").read_text()
    run("kmeans", path, "-k", 1, "--out", tmp_path)
    for name in "scatter.svg", "cluster-1.svg":
        assert "$\\x$" in (tmp_path / name).read_text()


@pytest.mark.parametrize("on", ["genes", "arrays"])
@pytest.mark.parametrize("command", ["pca", "kmeans -k 2", "classify --cross-validate"])
def test_empty_rows_and_columns_are_left_out(run, write, values, tmp_path, command, on):
    (members := tmp_path / "members.txt").write_text("g0\ng1\ng2\na0\na2\na4\n")
    arguments = [*command.split(), "--on", on]
    arguments += ["--classes", members, "--table"] * command.startswith("classify")
    values[5], values[:, 3] = np.nan, np.nan
    table = table_of(values)
    spaced = run(*arguments, write(text_of(table)))
    clean = run(*arguments, write(text_of(table, np.arange(90) != 5, np.arange(6) != 3)))
    assert spaced.stdout == clean.stdout
    assert "Left out 1 array with no values ('a3')" in spaced.stderr


def test_a_second_run_removes_only_its_own_stale_files(run, table, tmp_path):
    out = tmp_path / "out"
    run("kmeans", table, "-k", 3, "--out", out)
    others = {"cluster-3-edited.svg", "cluster-3.tsv", "scatter.svg", "curves.tsv"}
    for name in others:
        (out / name).touch()
    run("kmeans", table, "-k", 1, "--out", out)
    own = {"members.tsv", "centres.tsv", "cluster-1.svg"}
    assert {path.name for path in out.iterdir()} == own | others
