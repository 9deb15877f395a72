import pytest
from PIL import Image
from playwright.sync_api import expect

from benchmarks.photographs import photograph, tailbud


@pytest.fixture
def photographs(tmp_path):
    for seed in range(2):
        pixels = photograph(tailbud(), seed, turned=False).pixels
        Image.fromarray(pixels).save(tmp_path / f"sox{seed}_1.jpg")
    return sorted(tmp_path.glob("*.jpg"))


def test_from_photographs_to_similar_patterns(page, site, serious_faults, photographs):
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(f"{site}photographs")
    page.locator("[name=files]").set_input_files(photographs)
    page.get_by_role("button", name="Upload photographs").click()
    expect(page.locator("#preview[src]")).to_be_visible(timeout=60_000)
    assert serious_faults() == []
    page.get_by_role("button", name="Use this template").click()

    coverage, store = page.locator("#coverage"), page.locator("#store button")
    expect(coverage).to_contain_text("% of the embryo")
    expect(page.get_by_label("Workspace")).to_contain_text(
        "all your work in it, will be deleted on"
    )
    proposed = coverage.inner_text()
    page.get_by_role("slider", name="Weak").fill("1")
    expect(coverage).to_have_text("0% of the embryo")
    page.get_by_role("radio", name="Strong").check()
    page.locator("#easel canvas").click()
    expect(coverage).to_have_text("1% of the embryo")
    page.get_by_role("button", name="Undo stroke").click()
    page.get_by_role("slider", name="Weak").fill("0.2")
    expect(coverage).to_have_text(proposed)

    page.locator("#photograph").click()
    page.locator("#fitted").click()
    expect(store).to_be_enabled()
    page.reload()
    expect(page.locator("#landmarks tbody tr")).to_have_count(1)
    assert serious_faults() == []

    page.get_by_role("button", name="Accept, and go on").click()
    expect(page.get_by_label("Gene")).to_have_value("sox1")
    page.get_by_role("button", name="Accept, and go on").click()
    expect(page.locator("#progress")).to_have_text("2 accepted, 0 to go")
    store.click()
    page.locator("a.card", has_text="sox0").click()
    expect(page.locator(".cards .card").first).to_contain_text("sox1")
