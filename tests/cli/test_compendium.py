import csv
import io
import json

import pytest

from emage_cluster import read_table
from emage_cluster.formats.cdt_reader import read_clustered


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text), delimiter="\t"))


@pytest.fixture
def compendium(run, tmp_path):
    def invoke(*arguments, **settings):
        return run("compendium", *arguments, "--db", tmp_path / "c.db", **settings)

    assert "simulated" in invoke("example").stderr
    return invoke


def test_a_search_lists_a_modules_other_genes(compendium, tmp_path):
    rows = rows_of(
        compendium("search", "SUGR1", "sugr2", "--top", 5, "--out", tmp_path / "o").stdout
    )
    assert list(rows[0]) == ["query", "rank", "gene", "name", "score"]
    assert [(row["rank"], row["name"][:4]) for row in rows] == [(n, "SUGR") for n in "12345"]
    assert len(rows_of((tmp_path / "o" / "genes.tsv").read_text())) == 998
    assert read_table(tmp_path / "o" / "heatmap.tsv")[0].rows.names[:2] == ["SUGR1", "SUGR2"]
    (term,) = json.loads(compendium("search", "SUGR15", "--show", "enrichment", "--json").stdout)
    assert term["title"] == "sugar uptake (simulated)"


def test_a_wide_heat_map_names_its_datasets(run, shared, tmp_path):
    names, db = ["Brem05", "ORourke04"], ["--db", tmp_path / "c.db"]
    run("compendium", "add", *(shared / "compendium" / f"{name}.pcl.gz" for name in names), *db)
    found = run("compendium", "search", "GAL1", "--method", "spell", "--out", tmp_path, *db)
    assert "Wrote genes.tsv, datasets.tsv" in found.stderr
    figure = (tmp_path / "heatmap.svg").read_text()
    assert [figure.count(f">{name}<") for name in names] == [1, 1]


def test_queries_are_numbered_and_a_bad_one_loses_no_other(compendium, tmp_path):
    (tmp_path / "q.txt").write_text("RIBO1,RIBO2\n\nnothing\nCHAP1\n")
    result = compendium("search", "--queries", tmp_path / "q.txt", "--top", 1, "--method", "spell")
    found = [(row["query"], row["name"][:4]) for row in rows_of(result.stdout)]
    assert found == [("1", "RIBO"), ("3", "CHAP")]
    assert "Query 2: No gene to search by. Unknown gene: nothing." in result.stderr
    assert "Query 3: All datasets weigh the same" in result.stderr
    compendium("search", status=2)
    assert "Unknown gene: nothing" in compendium("search", "nothing", status=1).output


def test_add_says_how_it_took_the_values_and_can_be_overruled(compendium, tmp_path):
    compendium("show", "sim01", "--out", tmp_path / "mine.pcl", "--histogram", tmp_path / "h.svg")
    assert "Standardised Fisher z" in (tmp_path / "h.svg").read_text()
    assert "Took the values as already logged" in compendium("add", tmp_path / "mine.pcl").stderr
    again = compendium("add", tmp_path / "mine.pcl", "--values", "counts", "--replace")
    assert rows_of(again.stdout)[0]["values"] == "counts"
    compendium("remove", "mine", "sim02")
    assert len(rows_of(compendium("list").stdout)) == 23


def test_a_slip_in_a_name_is_told_before_any_work(compendium, tmp_path):
    assert "did you mean sim07?" in compendium("show", "SIM07", status=1).stderr
    (tmp_path / "sim01.pcl").write_text("not a table")
    assert "already a dataset named" in compendium("add", tmp_path / "sim01.pcl", status=1).stderr


def test_coverage_groups_terms_and_writes_a_cdt_set(compendium, tmp_path):
    rows = rows_of(compendium("coverage", "--out", tmp_path / "o").stdout)
    assert (rows[0]["title"], rows[0]["group"]) == ("ribosome (simulated)", "highly represented")
    assert (rows[-1]["significant"], rows[-1]["group"]) == ("0", "under-represented")
    for test in "z", "ks", "calibrated":
        clustered = read_clustered(tmp_path / "o" / f"{test}.cdt")
        assert (len(clustered.row_tree), len(clustered.column_tree)) == (12, 24)
    assert len(rows_of(compendium("coverage", "--dataset", "sim03").stdout)) == 12


def test_evaluate_compares_every_method_at_every_size(compendium, tmp_path):
    rows = rows_of(compendium("evaluate", "--queries", 2, "--terms", 4, "--out", tmp_path).stdout)
    assert len({(row["method"], row["query_size"], row["protocol"]) for row in rows}) == 7 * 4 * 2
    assert {row["over_baseline"] for row in rows if row["method"] == "pearson"} == {"1.000000"}
    assert len(rows_of((tmp_path / "terms.tsv").read_text())) == 4 * len(rows)
    assert len(rows_of((tmp_path / "curves.tsv").read_text())) == 5 * 20 * len(rows)
