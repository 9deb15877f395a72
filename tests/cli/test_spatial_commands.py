import json
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import emage_cluster
from emage_cluster.cli.serve import site_database
from tests.labs import random_codes, write_lab

CODES = random_codes(3, 12, (40, 60), highest=3)
CODES[7] = 0


@pytest.fixture(autouse=True)
def lab(tmp_path, monkeypatch, run):
    monkeypatch.setenv("EMAGE_CLUSTER_DB", str(tmp_path / "lab.db"))
    monkeypatch.chdir(tmp_path)
    np.save("left.npy", np.pad(np.ones((30, 25), bool), ((5, 5), (5, 30))))
    return run("import", write_lab(tmp_path, CODES), "--space", "lab", "--voxel-size", "2,3")


def table(result):
    header, *rows = (line.split("\t") for line in result.stdout.splitlines())
    return [dict(zip(header, row, strict=True)) for row in rows]


def test_results_go_to_stdout_and_notes_to_stderr(lab, run, tmp_path):
    assert table(lab) == [{"space": "lab", "added": "12", "replaced": "0"}]
    assert "No expression in 1 assay: A:7" in lab.stderr
    result = run("analyse", "--space", "lab", "--out", "out", "--clusters", 3)
    assert [(row["assays"], row["left_out"]) for row in table(result)] == [("11", "1")]
    assert "Left out 1 assay with no expression at these levels: A:7" in result.stderr
    names = ["clusters.tsv", "jaccard.atr", "jaccard.cdt", "jaccard.gtr", "jaccard.txt"]
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == names
    header, *rows = (tmp_path / "out" / "clusters.tsv").read_text().splitlines()
    assert (header, {row[-1] for row in rows}) == ("id\tgene\tcluster", {"1", "2", "3"})

    run("export", "analysis", 1, "--out", "again", "--clusters", 3)
    assert all(
        (tmp_path / "again" / n).read_bytes() == (tmp_path / "out" / n).read_bytes() for n in names
    )


def test_subsets_by_gene_file_column_branch_and_region(run, tmp_path):
    def count(*options):
        return json.loads(run("analyse", "--space", "lab", "--json", *options).stdout)[0]["assays"]

    (tmp_path / "genes.txt").write_text("g0\r\ng1\r\n")
    assert count("--genes", "genes.txt") == count("--genes", "g0, g1") == 4
    assert count("--where", "stage=early") == 6
    assert count("--branch", "1:NODE1X") == 2
    assert count("--region", "left.npy") == CODES[:, 5:35, 5:30].any(axis=(1, 2)).sum()


def test_searches_print_what_python_returns(run, db):
    hits = emage_cluster.similar(db, "A:1", top=3)
    assert json.loads(run("similar", "A:1", "--top", 3, "--json").stdout) == [
        h._asdict() for h in hits
    ]
    assert run("similar", "A:1").stdout.startswith(f"id\tgene\tscore\n{hits[0].id}\t")
    hits = emage_cluster.search_region(db, "lab", np.load("left.npy"), margin=2)
    rows = table(run("region", "left.npy", "--space", "lab", "--margin", 2))
    assert [row["id"] for row in rows] == [hit.id for hit in hits]


def test_listing_removing_and_refreshing(run):
    [space] = table(run("list", "spaces"))
    assert (space["shape"], space["voxel_size"], space["genes"]) == ("60×40", "2×3", "6")
    assert table(run("list", "assays"))[1]["stage"] == "late"
    run("analyse", "--space", "lab")
    assert "no assay with the ID 'nope'" in run("remove", "assays", "A:0", "nope", status=1).stderr
    run("remove", "assays", "A:0")
    assert table(run("list", "analyses"))[0]["status"] == "stale"
    assert [(row["assays"], row["status"]) for row in table(run("refresh"))] == [("10", "current")]
    run("remove", "analysis", 1)
    run("remove", "space", "lab", input="n\n", status=1)
    assert len(table(run("list", "assays"))) == 11
    run("remove", "space", "lab", "--yes")
    assert table(run("list", "spaces")) == []


def test_pictures_take_their_type_from_the_file_name(run, tmp_path):
    run("analyse", "--space", "lab")
    for kind, start in ("svg", b"<?xml"), ("pdf", b"%PDF"), ("png", b"\x89PNG"):
        for figure in "tree", "grid":
            run("figure", figure, 1, "--out", f"{figure}.{kind}")
            assert (tmp_path / f"{figure}.{kind}").read_bytes().startswith(start)
    run("heatmap", 1, "--branch", "node3x", "--out", "heat.png", "--size", 300)
    assert Image.open("heat.png").size == (300, 300)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("analyse --space labb", "no space named 'labb'; the database has lab"),
        ("analyse --space lab --clusters 12 --out x", "--clusters: found 12; expected 1 to 11"),
        ("analyse --space lab --where stage", "expected COLUMN=VALUE"),
        ("analyse --space lab --branch 9:NODE1X", "no analysis number 9"),
        ("analyse --space lab --out A.tsv/x", "A.tsv/x: Not a directory"),
        ("import A.tsv --space a/b", "--space: found 'a/b'"),
        ("import A.tsv --space b --thresholds 1,2,3", "applies to the `mask` column"),
        ("list spaces --db nowhere.db", "no database here yet"),
    ],
)
def test_a_mistake_is_one_message(run, command, message):
    result = run(*command.split(), status=1)
    assert (result.stdout, result.stderr.count("Error")) == ("", 1)
    assert message in result.stderr


def test_serve_prefers_your_data_to_the_examples(tmp_path):
    assert site_database(None) == tmp_path / "lab.db"


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "emage_cluster", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"numpy", "flask", "rich", "sqlite_utils", "polars"}


@pytest.mark.parametrize(
    ("typed", "advice"),
    [("analyze", "Did you mean 'analyse'?"), ("--db lab.db list", "--db follows the command")],
)
def test_a_slip_before_the_command_gets_advice(run, typed, advice):
    assert advice in run(*typed.split(), status=2).stderr


def test_help_cuts_no_summary_short(run):
    assert "..." not in run("--help").stdout.partition("\n")[2]
