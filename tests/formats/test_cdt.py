import numpy as np
import pytest
from Bio import Cluster

from emage_cluster.core.cluster3_options import Cluster3Options
from emage_cluster.core.errors import UserError
from emage_cluster.core.table import Axis, Table
from emage_cluster.formats.cdt import clustered_files, row_names
from emage_cluster.formats.cdt_reader import read_clustered
from emage_cluster.formats.output import write_whole
from emage_cluster.workflows.tables.cluster3 import cluster_table

CDT = (
    "GID\tID\tNAME\tGWEIGHT\tx\ty\n"
    "EWEIGHT\t\t\t\t1\t1\n"
    "c\tC\t\t1\t1\t\n"
    "a\tA\t\t1\t2\t3\n"
    "b\tB\t\t1\t4\t5\n"
)
GTR = "n1\tb\ta\t0.75\nn2\tn1\tc\t-0.5\n"


def saved(folder, gtr=GTR, cdt=CDT):
    (folder / "set.cdt").write_bytes(cdt.encode())
    if gtr is not None:
        (folder / "set.gtr").write_bytes(gtr.encode())
    return folder / "set.cdt"


def test_treeviews_example(shared):
    found = read_clustered(shared / "eisen/threshold.cdt")
    assert found.table.values.shape == (2466, 79)
    assert found.table.rows.ids[0] == "YOR265W"
    assert found.row_tree.order.tolist() == list(range(2466))
    assert found.column_tree.order.tolist() == list(range(79))
    gids = found.table.rows.labels["GID"]
    assert [gids[leaf] for leaf in found.row_tree.children[0]] == ["GENE2268X", "GENE2269X"]
    assert found.row_tree.heights[[0, -1]] == pytest.approx([1 - 0.989404, 1.606047])


@pytest.mark.parametrize("measures", [(2, 7), (8, None), (None, 1), (None, None)])
def test_round_trip(tmp_path, measures):
    random = np.random.default_rng(0)
    values = random.normal(size=(9, 5)).round(3)
    values[2, 4] = values[5, 0] = np.nan
    rows = Axis(
        ["007", "NA", "=1", "α", *"aaa", '"b"', '"""c"",d"'],
        {"NAME": list("rstuvwxyz")},
        np.arange(1.0, 10),
    )
    table = Table(values, rows, Axis(["E10.5", '"E11"', "1", "2", "2"]), "UNIQID")
    made = cluster_table(
        table, Cluster3Options(row_measure=measures[0], column_measure=measures[1])
    )
    for suffix, chunks in clustered_files(made).items():
        write_whole(tmp_path / f"job{suffix}", chunks)
    read = read_clustered(tmp_path / "job.cdt")
    orders = []
    for ours, theirs, count in [
        (made.row_tree, read.row_tree, 9),
        (made.column_tree, read.column_tree, 5),
    ]:
        orders.append(np.arange(count) if ours is None else ours.order)
        assert (ours is None) == (theirs is None)
        if ours:
            assert (theirs.spans[count:] == ours.spans[count:]).all()
            assert theirs.heights == pytest.approx(ours.raised_heights, abs=1e-6)
    np.testing.assert_array_equal(read.table.values, values[np.ix_(*orders)])
    assert read.table.rows.ids == [rows.ids[row] for row in orders[0]]
    assert read.table.rows.weights.tolist() == rows.weights[orders[0]].tolist()
    assert read.table.columns.ids == [table.columns.ids[column] for column in orders[1]]


def test_a_cdt_that_a_spreadsheet_saved_again_loses_its_added_quotes(tmp_path):
    cdt = CDT.replace("A\t", '"""A"""\t').replace("B\t", '"B,2"\t')
    assert read_clustered(saved(tmp_path, cdt=cdt)).table.rows.ids == ["C", '"A"', "B,2"]


def test_biopythons_files(shared, tmp_path):
    with (shared / "cluster3/08_weights_orders/input.txt").open() as file:
        record = Cluster.read(file)
    tree = record.treecluster(dist="e")
    record.save(str(tmp_path / "job"), tree, record.treecluster(transpose=1))
    read = read_clustered(tmp_path / "job.atr")
    assert read.row_tree.heights == pytest.approx([node.distance for node in tree[:]])
    assert read.column_tree.order.tolist() == list(range(record.data.shape[1]))


@pytest.mark.parametrize(
    "gtr",
    [
        GTR,
        "\ufeff" + GTR.replace("\n", "\r\n") + "\r\n",
        GTR.replace(".", ","),
        GTR.replace("-", "−"),
        "NODEID\tLEFT\tRIGHT\tCORRELATION\n" + GTR,
        "NODEID\tNODECOLOR\tLEFT\tRIGHT\tCORRELATION\nn1\t#990000\tb\ta\t.75\nn2\t\tn1\tc\t-.5\n",
    ],
)
def test_tree_files_as_saved(tmp_path, gtr):
    tree = read_clustered(saved(tmp_path, gtr)).row_tree
    assert tree.children.tolist() == [[2, 1], [3, 0]]
    assert tree.heights.tolist() == [0.25, 1.5]


def test_times_become_heights(tmp_path):
    gtr = "NODEID\tLEFT\tRIGHT\tTIME\nn1\tb\ta\t12\nn2\tn1\tc\t2\n"
    assert read_clustered(saved(tmp_path, gtr)).row_tree.heights.tolist() == [0, 10]


def test_rows_out_of_tree_order_are_displayed_in_it(tmp_path):
    tree = read_clustered(saved(tmp_path, "n1\tb\tc\t0.75\nn2\tn1\ta\t0\n")).row_tree
    assert tree.order.tolist() == [0, 2, 1]


@pytest.mark.parametrize(
    ("gtr", "message"),
    [
        (None, "has a GID column, but found no set.gtr"),
        ("", "set.gtr: found 0 merges; expected 2"),
        ("n1\tb\ta\t0.75\n", "found 1 merge; expected 2.*unjoined: c, n1"),
        ("n1\tb\ta\t0.75\nn2\tn1", "line 2: found 2 cells"),
        ("n2\tn1\tc\t0\nn1\tb\ta\t0.75\n", "line 1: found 'n1'; expected a leaf"),
        (GTR.replace("c", "z"), "line 2: found 'z'"),
        (GTR.replace("c", "a"), "line 2: found 'a'"),
        (GTR.replace("n1", "c"), "line 1: found the name 'c' a second time"),
        (GTR.replace("0.75", "nan"), "line 1: found 'nan'; expected a finite number"),
        (GTR.replace("0.75", "high"), "line 1: found 'high'"),
    ],
)
def test_broken_trees(tmp_path, gtr, message):
    with pytest.raises(UserError, match=message):
        read_clustered(saved(tmp_path, gtr))


def test_a_repeated_leaf(tmp_path):
    with pytest.raises(UserError, match="found the leaf 'a' 2 times"):
        read_clustered(saved(tmp_path, cdt=CDT.replace("b\tB", "a\tB")))


def test_a_description_stands_in_for_name():
    assert row_names(Axis(["a"], {"call": ["P"], "Description": ["actin"]})) == ["actin"]
    assert row_names(Axis(["a"], {"Description": ["actin"], "NAME": [""]})) == [""]
    assert row_names(Axis(["a"], {"call": ["P"]})) == ["a"]
