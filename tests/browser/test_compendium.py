import re

import pytest
from playwright.sync_api import expect

import emage_cluster as ec
from tests.chromium import serving


@pytest.fixture(scope="module")
def site(browser, tmp_path_factory):
    path = tmp_path_factory.mktemp("compendium") / "site.db"
    with ec.open_database(path) as db:
        ec.import_compendium_example(db)
    with serving("serve", "--db", path) as (address, _):
        yield address


def test_a_search_is_drawn_and_grows_by_a_hit(page, site, serious_faults):
    page.goto(site)
    page.get_by_role("combobox", name="Genes").fill("SUGR1 sugr2 SUGAR3")
    page.keyboard.press("Enter")
    page.get_by_role("status").get_by_role("link", name="SUGR3", exact=True).click()
    expect(page.locator("h1")).to_have_text("Expressed like SUGR1, SUGR2, SUGR3")
    expect(page.locator("#functions")).to_contain_text("sugar uptake")
    assert serious_faults() == []
    pixels = "c => [...c.getContext('2d').getImageData(0, 0, c.width, 1).data]"
    assert len(set(page.locator("#hits canvas").first.evaluate(pixels))) > 5
    page.get_by_role("link", name=re.compile("^Add SUGR")).first.click()
    expect(page.locator("tr.asked")).to_have_count(4)
    page.get_by_label("stress").check()
    expect(page.locator("#datasets tbody tr")).to_have_count(6)


def test_coverage_leads_to_a_dataset_and_to_the_matrix(page, site, serious_faults):
    page.goto(site + "compendium/coverage")
    best = page.get_by_role("region", name="highly represented")
    expect(best).to_contain_text("ribosome")
    assert serious_faults() == []
    page.get_by_label("Find a term").fill("simul RIBO")
    expect(page.locator(".term")).to_have_count(1)
    best.get_by_role("link").first.click()
    expect(page.get_by_role("region", name="Significant terms")).to_contain_text("ribosome")
    assert serious_faults() == []
    assert page.locator("img.histograms").evaluate("image => image.naturalWidth") > 0
    page.go_back()
    page.get_by_role("link", name="Open the clustered matrix").click()
    expect(page.locator("#table")).to_contain_text("12 rows × 24 columns")
    expect(page.locator("[data-matrix-key] span")).to_have_text(["0", "10"])


def test_a_visitor_adds_a_dataset(page, site, serious_faults):
    table = page.request.get(site + "api/compendium/dataset/values.pcl?name=sim01").body()
    page.goto(site + "compendium/datasets")
    assert serious_faults() == []
    file = {"name": "mine.pcl", "mimeType": "text/plain", "buffer": table}
    page.locator("[name=files]").set_input_files(file)
    page.get_by_role("button", name="Add to the compendium").click()
    page.get_by_role("link", name="Search the compendium").click()
    expect(page.locator("main")).to_contain_text("Searches 25 datasets")
