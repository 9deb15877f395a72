import numpy as np
import pytest
from scipy import stats

import emage_cluster as ec
from emage_cluster.workflows.compendium.gene_sets import background_sets


def load(db, tmp_path, sets, name="sets"):
    path = tmp_path / f"{name}.gmt"
    path.write_text("".join("\t".join([term, "", *genes]) + "\n" for term, genes in sets.items()))
    ec.load_gmt(db, path)


def members(bound):
    return {each.id: {bound.sets.genes[n].name for n in each.members} for each in bound.sets.sets}


def test_enrichment_equals_scipys_tests(db, tmp_path):
    generator = np.random.default_rng(0)
    genes = [f"g{number}" for number in range(300)]
    sets = {f"S{n}": set(generator.choice(genes, 10 + 3 * n).tolist()) for n in range(30)}
    load(db, tmp_path, sets)
    background = set(genes[:250])
    listed = set(genes[:15]) | (sets["S3"] & background)
    tables = [
        [[len(side & each), len(side - each)] for side in (listed, background - listed)]
        for each in sets.values()
    ]
    p = [stats.fisher_exact(table, alternative="greater").pvalue for table in tables]
    expected = dict(zip(sets, zip(p, stats.false_discovery_control(p), strict=True), strict=True))
    found = ec.enrichment(db, [*listed, *listed], background, most_q=1)
    assert {each.term for each in found} == {term for term in sets if sets[term] & listed}
    for each in found:
        assert (each.p, each.q) == pytest.approx(expected[each.term], rel=1e-9)
        assert set(each.genes) == sets[each.term] & listed
    assert [each.term for each in ec.enrichment(db, listed, background)] == ["S3"]


def test_case_tells_fly_genes_apart_but_not_names_in_capitals(db, tmp_path):
    load(db, tmp_path, {"S": ["dl", "Abd-B", "sna", "eve"]}, "fly")
    load(db, tmp_path, {"S": ["SNA", "DL"]}, "capitals")
    assert members(background_sets(db, ["Dl", "Abd.B", "sna"], "fly")) == {"S": {"Abd.B", "sna"}}
    assert members(background_sets(db, ["Dl", "dl", "sna"], "capitals")) == {"S": {"sna"}}


def test_another_organisms_sets_are_not_used(db, tmp_path):
    load(db, tmp_path, {"S": ["CDC42", *(f"Y{n}" for n in range(20))]})
    fly = ["Cdc42", *(f"cg{n}" for n in range(20))]
    with pytest.raises(ec.UserError, match="no stored gene sets know these genes"):
        ec.enrichment(db, fly[:2], fly)
    with pytest.raises(ec.UserError, match="not in the background: x"):
        ec.enrichment(db, ["x"], fly)


def test_go_gives_the_reference_terms_their_genes(db, shared):
    go = shared / "go"
    ec.load_gene_names(db, go / "yeast_gene_names.tsv")
    ec.load_go(db, go / "gene_association.sgd.gz", go / "gene_ontology.1_2.obo.gz")
    names = [line.split("\t")[0] for line in (go / "yeast_gene_names.tsv").read_text().splitlines()]
    bound = background_sets(db, names[1:])
    ours = members(bound)
    lines = [line.split("\t") for line in (go / "spell_terms.gmt").read_text().splitlines()]
    current = {term: set(genes) & set(names) for term, _, *genes in lines if term in ours}
    assert bound.collection == "go-process"
    assert len(current) > 100
    assert current == {term: ours[term] for term in current}


def test_the_commands_load_list_test_and_remove(run, tmp_path, monkeypatch):
    monkeypatch.setenv("EMAGE_CLUSTER_DB", str(tmp_path / "x.db"))
    genes = [f"G{number}" for number in range(500)]
    (tmp_path / "mine.gmt").write_text("\t".join(["S", "=title", *genes[:20]]))
    (tmp_path / "all").write_text("\n".join(genes))
    (tmp_path / "some").write_text("\n".join(genes[:10]))
    run("genes", "gmt", tmp_path / "mine.gmt")
    assert "mine\t1\t20" in run("genes", "list").stdout
    table = run("genes", "enrich", tmp_path / "some", "--background", tmp_path / "all").stdout
    assert f"S\t'=title\t10\t20\t25.000000\t{stats.hypergeom.sf(9, 500, 20, 10):.4g}\t" in table
    (tmp_path / "other").write_text("G100, G200")
    nothing = run("genes", "enrich", tmp_path / "other", "--background", tmp_path / "all").stderr
    assert "Tested 2 genes among 500, of which mine knows 20. Found 0 enriched sets." in nothing
    (tmp_path / "table").write_text("".join(f"{gene}\t-0.{gene[1:]}\n" for gene in genes))
    refused = run(
        "genes", "enrich", tmp_path / "some", "--background", tmp_path / "table", status=1
    )
    assert "table: found numbers (-0.0, -0.1, -0.2 and 497 more)" in refused.stderr
    run("genes", "remove", "mine")
    assert "the database has none" in run("genes", "remove", "mine", status=1).output
