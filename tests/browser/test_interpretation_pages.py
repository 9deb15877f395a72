import pytest
from playwright.sync_api import expect

import emage_cluster
from tests.chromium import serving


@pytest.fixture(scope="module")
def gene_site(browser, tmp_path_factory):
    """The simulated embryo, with a tree of genes and a gene set for each territory."""
    folder = tmp_path_factory.mktemp("genes")
    sets = ("head", "tail", "tube", "gut", "somites", "limbs")
    lines = (
        "\t".join([name, f"{name} genes", *(f"sim-{name}-{n}" for n in range(1, 9))])
        for name in sets
    )
    (folder / "sets.gmt").write_text("\n".join(lines))
    with emage_cluster.open_database(folder / "a.db") as db:
        emage_cluster.import_example(db, "simulated-3d")
        emage_cluster.analyse(db, "simulated-3d", emage_cluster.AnalysisOptions(per_gene=True))
        emage_cluster.load_gmt(db, folder / "sets.gmt")
    with serving("serve", "--db", folder / "a.db") as (address, _):
        yield address


def test_the_example_opens_on_the_recommended_tree_with_its_trust(page, site):
    page.goto(site)
    page.get_by_role("link", name="Open the tree").first.click()
    expect(page.get_by_role("group", name="Recommended").locator("[aria-current]")).to_be_visible()
    expect(page.locator("#overview .trust").first).to_contain_text("Coherence 0.")
    expect(page.locator("#overview .badge", has_text="unstable").first).to_be_visible()

    page.locator("#overview .card button").first.click()
    page.get_by_label("Name", exact=True).fill("my stripe")
    expect(page.locator("#branch .trust")).to_contain_text("Coherence 0.")
    page.go_back()
    expect(page.locator("#overview .name").first).to_have_text("my stripe")
    page.get_by_text("Download", exact=True).click()
    with page.expect_download() as download:
        page.get_by_role("link", name="SVG").first.click()
    assert ">my stripe (" in download.value.path().read_text()

    page.get_by_role("group", name="EMAGE").get_by_role("link").first.click()
    page.get_by_text("Methods", exact=True).click()
    expect(page.locator("[data-part=command]")).to_contain_text("--preset emage --clusters 12")


def test_a_tree_of_genes_shows_consensus_and_terms(page, gene_site, serious_faults):
    page.goto(f"{gene_site}analyses/2")
    page.locator("#overview .card", has_text="sim-gut").get_by_role("button").click()
    expect(page.locator("#branch h2")).to_contain_text("8 genes")
    expect(page.locator("#terms")).to_contain_text("gut genes 8 of 8 genes")
    assert serious_faults() == []
    page.locator("#members").get_by_alt_text("Consensus").first.click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("sim-gut")


def test_territories_lead_to_a_region_search(page, gene_site, serious_faults):
    page.goto(f"{gene_site}spaces/simulated-3d/territories")
    page.get_by_role("slider", name="Territories").fill("7")
    expect(page.locator("#territories .card")).to_have_count(7)
    assert serious_faults() == []
    page.get_by_text("Download", exact=True).click()
    with page.expect_download() as download:
        page.get_by_role("link", name="territories.tsv").click()
    assert download.value.path().read_text().splitlines()[0].endswith("\tterritory_7")
    page.locator(".card", has_text="Enriched: tail genes").get_by_text("Search this region").click()
    page.get_by_label("One pattern per gene").check()
    expect(page.locator("#hits .gene").first).to_contain_text("sim-tail")
    expect(page.locator("#hits").get_by_alt_text("Consensus").first).to_be_visible()


def test_odd_replicates_are_marked_and_genes_can_be_searched(page, site):
    page.goto(f"{site}spaces/bdgp?per_gene=1")
    page.locator(".card", has_text="1 odd").first.click()
    expect(page.get_by_text("unlike the rest")).to_be_visible()
    expect(page.locator(".card .badge")).to_have_text(["odd"])
    page.goto(f"{site}similar?name=sna")
    page.get_by_label("One pattern per gene").click()
    expect(page.locator("#hits").get_by_alt_text("Consensus").first).to_be_visible()
    expect(page.get_by_alt_text("Overlay with the query").first).not_to_have_js_property(
        "naturalWidth", 0
    )
