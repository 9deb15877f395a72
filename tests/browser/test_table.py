import re
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from emage_cluster.workflows.tables.exports import export_table
from tests.chromium import serving
from tests.tables import chained_view

COLOURS_SHOWN = """() => {
  const canvas = document.querySelector("#viewer > canvas");
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  const counts = {};
  for (let at = 0; at < data.length; at += 4) {
    const colour = data.subarray(at, at + 4).join();
    counts[colour] = (counts[colour] ?? 0) + 1;
  }
  return counts;
}"""


@pytest.fixture(scope="module")
def eisen(browser, shared):
    with serving("view", shared / "eisen/threshold.cdt") as (address, _):
        yield address


def open_table(page, address):
    page.goto(address)
    expect(page.locator("#selection h2").first).to_contain_text("row")
    page.wait_for_load_state("networkidle")
    return page.locator("#viewer > canvas")


def in_address(page, name):
    page.wait_for_url(re.compile(rf"[?&]{name}="))
    return parse_qs(urlsplit(page.url).query)[name][0]


def test_branches_of_both_trees_are_selected_saved_and_bookmarked(page, eisen, serious_faults):
    canvas = open_table(page, eisen)
    canvas.click(position={"x": 75, "y": 200})
    canvas.click(position={"x": 300, "y": 60})
    heading = page.locator("#selection h2").first
    expect(heading).to_have_text(re.compile(r"[\d,]+ rows × \d+ columns NODE\d+X"))
    title = heading.inner_text()
    rows, columns = map(int, re.findall(r"\d+", title.replace(",", ""))[:2])
    page.get_by_role("button", name="Zoom to it").click()
    assert in_address(page, "rows")
    page.reload()
    expect(heading).to_have_text(title)
    with page.expect_download() as download:
        page.locator("#members").get_by_role("link", name="table").click()
    lines = Path(download.value.path()).read_text().splitlines()
    assert (len(lines) - 1, lines[0].count("\t") - 1) == (rows, columns)
    assert serious_faults() == []


def test_search_lists_its_hits_and_offers_other_spellings(page, eisen):
    open_table(page, eisen)
    page.get_by_role("combobox").fill("HSH4")
    page.keyboard.press("Enter")
    page.locator("#found").get_by_role("button", name="HSH49").click()
    expect(page.locator("#found h2")).to_have_text("1 row found")
    expect(page.locator(".row-list button")).to_contain_text(["YOR319W"])
    page.locator(".profiles canvas").press("ArrowRight")
    expect(page.locator(".profiles figcaption")).to_have_text(re.compile(r"alpha 0: -?[\d.]+$"))


def test_colours_follow_their_controls_and_missing_cells_are_grey(page, eisen):
    open_table(page, eisen)
    page.get_by_label("Green–red").check()
    page.locator("[name=contrast]").fill("0.01")
    assert in_address(page, "contrast") == "0.01"
    shown = page.evaluate(COLOURS_SHOWN)
    red, green = (
        sum(count for colour, count in shown.items() if re.match(pattern, colour))
        for pattern in (r"25\d,0,0,", r"0,25\d,0,")
    )
    grey = shown["160,160,160,255"]
    assert min(red, green) > 80_000
    assert 0.01 < grey / (red + green) < 0.03  # 1.9% of the cells are missing


def test_a_deep_chain_is_walked_by_keyboard(page, tmp_path):
    export_table(chained_view(3001, 4, column_tree=False), tmp_path / "chain.cdt")
    with serving("view", tmp_path / "chain.cdt") as (address, _):
        canvas = open_table(page, address)
        for key in "ArrowRight", "ArrowRight", "Enter":
            canvas.press(key)
        expect(page.locator("#selection h2")).to_have_text("3,000 rows NODE2999X")
        page.close()


def test_without_trees_a_stretch_of_many_rows_is_selected(page, tmp_path):
    export_table(chained_view(55_000, 6, False, False), tmp_path / "long.cdt")
    with serving("view", tmp_path / "long.cdt") as (address, _):
        canvas = open_table(page, address + "view/?rows=54990:55000")
        canvas.click(position={"x": 100, "y": 35})
        canvas.click(position={"x": 100, "y": 170}, modifiers=["Shift"])
        expect(page.locator(".row-list button")).to_have_text(["g54990", "g54991", "g54992"])
        canvas.press("ArrowDown")
        expect(page.locator(".row-list button")).to_have_text(["g54993"])
        page.close()


def test_from_upload_to_tree_to_download(page, site, shared, serious_faults):
    page.goto(site + "workspace")
    page.get_by_role("link", name="Cluster or view a table").click()
    form = page.locator("form[action$='/tables']")
    form.locator("[type=file]").set_input_files(shared / "eisen/eisen1998_2467x79.tsv")
    form.get_by_role("button", name="Upload").click()
    expect(page.get_by_text("Read 2,467 rows and 79 columns")).to_be_visible(timeout=60_000)
    expect(page.locator(".cluster3 [name=clusters]")).to_be_hidden()
    assert serious_faults() == []
    page.get_by_label("Linkage").select_option("average")
    page.locator(".cluster3").get_by_role("button").click()
    expect(page.locator("#selection h2")).to_have_text("All rows", timeout=120_000)
    page.get_by_text("Download", exact=True).click()
    with page.expect_download() as download:
        page.get_by_role("link", name="eisen1998_2467x79.gtr").click()
    assert Path(download.value.path()).read_text().count("\n") == 2466


def test_the_search_box_has_room_on_a_phone(page, eisen):
    page.set_viewport_size({"width": 390, "height": 800})
    open_table(page, eisen)
    assert page.get_by_label("Find names or words").bounding_box()["width"] > 200
