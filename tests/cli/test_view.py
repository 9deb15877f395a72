import numpy as np
import pytest


@pytest.fixture
def table(tmp_path):
    values = np.random.default_rng(0).uniform(1, 9, (12, 5)).round(2)
    lines = [f"g{at}," + ",".join(map(str, row)) for at, row in enumerate(values)]
    (tmp_path / "lab.csv").write_text("\n".join(["ID,a,b,c,d,e", *lines]))
    return tmp_path / "lab.csv"


def files(stem):
    return {path.suffix: path.read_bytes() for path in stem.parent.glob(f"{stem.name}.???")}


@pytest.mark.parametrize(
    ("flags", "meaning"),
    [
        ("", "-g 2 -e 2"),
        ("-e 0 -l -cg m -m a", "-g 2 -l -cg m -m a"),
        ("-g 7 --data-columns 3-6", "-g 7 -e 2 --data-columns 3-6"),
        ("--data-columns a,b", "-g 7 -e 2 --data-columns a,b"),
        ("-g 0", "-e 2"),
    ],
)
def test_a_table_is_clustered_as_cluster3_would(run, table, tmp_path, flags, meaning):
    result = run("view", table, *flags.split(), "--out", tmp_path / "viewed.cdt")
    run("cluster3", "-f", table, *meaning.split(), "-u", tmp_path / "job")
    assert files(tmp_path / "viewed") == files(tmp_path / "job") != {}
    assert "Read 12 rows" in result.stderr


def test_a_set_keeps_its_trees_unless_flags_ask_for_others(run, table, tmp_path):
    run("cluster3", "-f", table, "-g", 8, "-m", "s", "-u", tmp_path / "job")
    run("view", tmp_path / "job.gtr", "--out", tmp_path / "same.cdt")
    assert files(tmp_path / "same") == files(tmp_path / "job")
    result = run("view", tmp_path / "job.cdt", "-m", "a", "--out", tmp_path / "other.cdt")
    assert "rows by pearson and columns by pearson, with average linkage" in result.stderr
    assert files(tmp_path / "other")[".gtr"] != files(tmp_path / "job")[".gtr"]


def test_a_figure_holds_only_what_was_chosen(run, table, tmp_path):
    out = tmp_path / "part.svg"
    run("view", table, "--search", "g3 g7", "--centre", 5, "--contrast", 1.25, "--out", out)
    assert [at for at in range(12) if f">g{at}<" in out.read_text()] == [3, 7]
    assert ">6.25<" in out.read_text()


def test_rows_too_many_to_cluster_can_still_be_shown(run, tmp_path):
    (tmp_path / "long.csv").write_text("ID,a,b\n" + "g,1,2\n" * 1_000_000)
    result = run("view", tmp_path / "long.csv", "--out", tmp_path / "a.tsv", status=1)
    assert "-g 0 would show the rows unclustered" in result.stderr
    run("view", tmp_path / "long.csv", "-g", 0, "--branch", "5-6", "--out", tmp_path / "a.tsv")
    assert (tmp_path / "a.tsv").read_text() == "ID\ta\tb\n" + "g\t1.0\t2.0\n" * 2


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--branch NODE1X", "add --out"),
        ("--out {}/a.jpg", "the extension of a.jpg"),
        ("--out {}/lab.csv", "would overwrite"),
        ("--out {}/a.tsv --branch NODE12X", "expected NODE1X to NODE11X"),
        ("--out {}/a.png --colours pink", "blue-red, green-red"),
        ("--out {}/a.tsv --search gg11", "did you mean g11"),
        ("-g 12", "2 or pearson"),
    ],
)
def test_a_mistake_is_named_and_writes_nothing(run, table, tmp_path, flags, message):
    assert message in run("view", table, *flags.format(tmp_path).split(), status=1).stderr
    assert list(tmp_path.iterdir()) == [table]
