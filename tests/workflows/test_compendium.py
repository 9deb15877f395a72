import numpy as np
import pytest
from scipy import stats
from sklearn.impute import KNNImputer

import emage_cluster as ec
from emage_cluster.core.limits import Limit
from tests.compendium import plain

SPELL = ec.SearchOptions("spell", top=10_000)


def write_table(path, genes, seed=0, width=6, names=None):
    """The first five genes move together."""
    generator = np.random.default_rng(seed)
    values = generator.normal(size=(len(genes), width))
    values[:5] += 4 * generator.normal(size=width)
    header = ["ID", *["NAME"] * bool(names), *(f"t{column}" for column in range(width))]
    labels = zip(genes, *[names] * bool(names), strict=True)
    rows = [[*own, *map(str, row)] for own, row in zip(labels, values, strict=True)]
    path.write_text("".join("\t".join(row) + "\n" for row in [header, *rows]))
    return path


def orfs(count=60):
    return [f"Y{number:03}" for number in range(count)]


@pytest.fixture
def names(tmp_path):
    path = tmp_path / "names.tsv"
    path.write_text(
        "systematic\tstandard\taliases\nY000\tAAA1\tOLD1|TWIN\nY001\tARG5,6\tTWIN|Y059\n"
        "Y002\tBBB1\tAAA1\nY900\tGONE1\t\n"
    )
    return path


@pytest.fixture(scope="module")
def yeast(shared, tmp_path_factory):
    with ec.open_database(tmp_path_factory.mktemp("yeast") / "db") as db:
        ec.load_gene_names(db, shared / "go" / "yeast_gene_names.tsv")
        ec.load_gmt(db, shared / "go" / "spell_terms.gmt")
        ec.add_datasets(db, sorted((shared / "compendium").glob("*.pcl.gz")))
        yield db


@pytest.mark.parametrize("method", ["neighbourhood", "spell", "pearson"])
def test_gal1_and_gal10_find_gal7(yeast, method):
    found = ec.search_compendium(yeast, "GAL1, gal10", ec.SearchOptions(method, top=3))
    assert "GAL7" in [hit.name for hit in found.genes]
    assert sum(hit.share for hit in found.datasets()) == pytest.approx(1)


def test_the_default_beats_the_baseline_on_real_terms(yeast):
    options = ec.EvaluationOptions(["neighbourhood", "pearson"], [2], queries=3)
    row = ec.evaluate_search(yeast, options=options).summary()[0]
    assert (row["method"], row["protocol"], row["terms"]) == ("neighbourhood", "per_query", 117)
    assert row["over_baseline"] >= 1.15


def test_enrichment_is_among_the_ranked_genes_and_predicts_what_is_new(yeast):
    found = ec.search_compendium(yeast, ["NOP1", "YIL091C", "GAL1"])
    best = found.enrichment[0]
    tail = stats.hypergeom.sf(best["hits"] - 1, len(found.order), best["size"], 20)
    assert best["p"] == pytest.approx(tail)
    assert best["title"] in ("ribosome biogenesis", "rRNA metabolism")
    assert "GAL1" in best["predicted_for"]
    assert "NOP1" not in best["predicted_for"]


def test_spell_from_real_files_equals_the_plain_formulas(db, shared):
    tables = []
    for name in "Gasch00_heat2", "Spellman98_elu", "Brauer05", "Gasch00_diamide":
        whole = ec.read_table(shared / "compendium" / f"{name}.pcl.gz")[0]
        values = whole.values[:400] + np.random.default_rng(0).normal(0, 1e-4, (400, 1))  # no ties
        values = values * np.random.default_rng(1).uniform(1, 1.001, values.shape)
        ids = np.array(whole.rows.ids[:400])
        table = ec.Table(values, ec.Axis(ids.tolist()), whole.columns)
        ec.add_datasets(db, table, ec.DatasetOptions(name))
        kept = np.isnan(values).mean(axis=1) <= 0.5
        filled = KNNImputer(n_neighbors=10, weights="distance").fit_transform(values[kept])
        tables.append(dict(zip(ids[kept].tolist(), filled, strict=True)))
    query = ["YBL027W", "YBL072C", "YBL087C"]
    expected, _ = plain.spell(tables, query)
    found = ec.search_compendium(db, query, SPELL)
    assert not found.notes
    assert {hit.gene: hit.score for hit in found.genes} == pytest.approx(expected, abs=1e-3)


def test_names_are_resolved_or_reported(db, tmp_path, names):
    ec.load_gene_names(db, names)
    ec.add_datasets(db, write_table(tmp_path / "a.txt", orfs()))
    found = ec.search_compendium(db, "aaa1 OLD1;ARG5,6,y010 TWIN GONE1 BBB2")
    assert [found.compendium.genes[n].id for n in found.query.genes] == ["Y000", "Y001", "Y010"]
    assert found.query.problems == [
        "Unknown gene: BBB2. Did you mean BBB1?",
        "Ambiguous name: TWIN may be AAA1 (Y000) or ARG5,6 (Y001).",
        "Not measured in these datasets: GONE1.",
    ]
    with pytest.raises(ec.UserError, match=r"found no gene to search by. Ambiguous name: TWIN"):
        ec.search_compendium(db, "TWIN")


def test_names_may_be_loaded_before_or_after_the_datasets(tmp_path, names):
    table = write_table(tmp_path / "a.txt", orfs())
    scores = []
    for step in 1, -1:
        with ec.open_database(tmp_path / f"{step}.db") as db:
            for load, path in [(ec.load_gene_names, names), (ec.add_datasets, table)][::step]:
                load(db, path)
            scores.append({h.gene: h.score for h in ec.search_compendium(db, "AAA1", SPELL).genes})
    assert "Y059" not in scores[0]
    assert scores[0] == pytest.approx(scores[1], abs=1e-4)


def test_datasets_meet_by_symbol_and_strangers_are_pointed_out(db, tmp_path):
    symbols = [f"S{number}" for number in range(60)]
    ec.add_datasets(db, write_table(tmp_path / "a.txt", orfs(), names=symbols))
    (same,) = ec.add_datasets(db, write_table(tmp_path / "b.txt", symbols, 1))
    assert len(ec.search_compendium(db, "S1").order) == 59
    (other,) = ec.add_datasets(db, write_table(tmp_path / "c.txt", [f"p_{s}" for s in symbols]))
    assert "shares no genes with a" in other.facts.steps[-1]
    assert "shares" not in same.facts.steps[-1]


def test_tags_choose_datasets_as_if_the_others_were_not_there(db, tmp_path):
    for seed, tag in enumerate(["heat", "Heat, salt", "cold"]):
        path = write_table(tmp_path / f"d{seed}.txt", orfs(60 + seed), seed)
        ec.add_datasets(db, path, ec.DatasetOptions(tags=tag))
    within = ec.search_compendium(db, "Y000", ec.SearchOptions(tags=["HEAT"], top=99)).genes
    with pytest.raises(ec.UserError, match="found wind; the datasets' tags are"):
        ec.search_compendium(db, "Y000", ec.SearchOptions(tags=["wind"]))
    ec.remove_datasets(db, "d2")
    assert within == ec.search_compendium(db, "Y000", ec.SearchOptions(top=99)).genes


def test_adding_one_dataset_balances_no_other(db, tmp_path, monkeypatch):
    ec.add_datasets(db, write_table(tmp_path / "a.txt", orfs()))
    ec.search_compendium(db, "Y000")
    calls, svd = [], np.linalg.svd
    monkeypatch.setattr(np.linalg, "svd", lambda x, **k: calls.append(x.shape) or svd(x, **k))
    ec.add_datasets(db, write_table(tmp_path / "b.txt", orfs(50)))
    assert len(ec.search_compendium(db, "Y000").datasets()) == 2
    assert calls == [(50, 6)]


def test_a_study_is_split_and_averaged_by_its_annotations(db, tmp_path):
    path = write_table(tmp_path / "study.txt", orfs(), width=12)
    notes = tmp_path / "notes.csv"
    rows = [f"t{n},{'heat shock' if n < 10 else 'cold'},{n // 2}\n" for n in range(12)]
    notes.write_text("Sample,Stress,time\n" + "".join(rows))
    added = ec.add_datasets(db, path, ec.DatasetOptions(split="stress", replicates="time"), notes)
    assert [(each.facts.name, each.facts.is_searched) for each in added] == [
        ("study_heat_shock", True),
        ("study_cold", False),
    ]
    expected = ec.read_table(path)[0].values[:, :10].reshape(60, 5, 2).mean(axis=2)
    np.testing.assert_allclose(ec.dataset_table(db, "study_heat_shock").values, expected, atol=1e-6)
    heat_map = ec.search_compendium(db, "Y003").heat_map
    np.testing.assert_allclose(heat_map.values[0], expected[3] - expected[3].mean(), atol=1e-3)


def test_a_geo_dataset_is_read_as_it_is(db, shared):
    (path,) = (shared / "as-saved").glob("GDS507*")
    options = ec.DatasetOptions(id_column="IDENTIFIER", split="disease state")
    added = ec.add_datasets(db, path, options)
    assert sorted(len(each.facts.conditions) for each in added) == [8, 9]
    assert {each.values for each in added} == {"intensity"}


def test_a_refusal_stores_nothing(db, tmp_path, monkeypatch):
    good = write_table(tmp_path / "a.txt", orfs())
    wide = write_table(tmp_path / "b.txt", orfs(8), width=40)
    with pytest.raises(ec.UserError, match=r"b.txt: found 8 varying genes in 40 conditions"):
        ec.add_datasets(db, [good, wide])
    with pytest.raises(ec.UserError, match="no column annotation 'tissue'"):
        ec.add_datasets(db, good, ec.DatasetOptions(split="tissue"))
    assert ec.list_datasets(db) == []
    ec.add_datasets(db, good)
    with pytest.raises(ec.UserError, match="already a dataset named a"):
        ec.add_datasets(db, good)
    with pytest.raises(ec.UserError, match="no dataset named 'x'"):
        ec.remove_datasets(db, ["a", "x"])
    with pytest.raises(ec.UserError, match="has datasets of its own"):
        ec.import_compendium_example(db)
    ec.add_datasets(db, good, ec.DatasetOptions(title="New", replace=True))
    assert [facts.title for facts in ec.list_datasets(db)] == ["New"]
    monkeypatch.setattr(Limit.DATASET_ROWS, "most", 59)
    with pytest.raises(ec.UserError, match=r"found 60 rows .* the limit is 59"):
        ec.add_datasets(db, good, ec.DatasetOptions(replace=True))
