from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

WIDTH = 390


@pytest.fixture
def device():
    return {"viewport": {"width": WIDTH, "height": 844}, "has_touch": True, "is_mobile": True}


def touch(page, *steps):
    """Put fingers down at the first step's points, move them through the rest, and lift them."""
    session = page.context.new_cdp_session(page)
    kinds = ["touchStart", *["touchMove"] * (len(steps) - 1), "touchEnd"]
    for kind, points in zip(kinds, [*steps, []], strict=True):
        fingers = [{"x": x, "y": y} for x, y in points]
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
        page.evaluate("new Promise(requestAnimationFrame)")


def test_the_navigation_folds_into_a_menu(page, site, serious_faults):
    page.goto(site)
    link = page.get_by_role("link", name="Your data", exact=True)
    expect(link).to_be_hidden()
    page.get_by_role("button", name="Menu").tap()
    assert serious_faults() == []
    link.tap()
    expect(page.get_by_role("heading", level=1)).to_have_text("Bring your own data")


def test_one_finger_scrolls_the_page_and_two_zoom_the_tree(page, site):
    page.goto(f"{site}analyses/1")
    expect(page.locator("#overview .card").first).to_be_visible()
    touch(page, *([(200, 550 - by), (200, 560 + by)] for by in range(20, 141, 20)))
    page.wait_for_url(lambda address: "rows=" in address)
    start, stop = map(float, parse_qs(urlsplit(page.url).query)["rows"][0].split(":"))
    assert 1573 / 6 < stop - start < 1573 / 2
    assert "branch" not in page.url

    page.get_by_role("button", name="Fit").tap()
    page.wait_for_url(lambda address: "rows=" not in address)
    page.evaluate("scrollTo(0, 0)")
    touch(page, *([(200, y)] for y in range(700, 399, -50)))
    assert page.evaluate("scrollY") > 100


def test_a_cluster_far_down_the_page_opens_in_view(page, site):
    page.goto(f"{site}analyses/1")
    page.locator("#overview .card button").nth(11).tap()
    expect(page.locator("#branch h2")).to_be_in_viewport()
    expect(page.locator("#branch h2")).to_contain_text("Cluster 12")


@pytest.mark.parametrize(
    "address", ["analyses/1", "spaces/bdgp/territories", "spaces/bdgp/cluster", "points", "tables"]
)
def test_a_page_and_its_menus_fit(page, site, address):
    page.goto(site + address)
    assert page.evaluate("document.documentElement.scrollWidth") == WIDTH
    for menu in page.locator(".menu").all():
        menu.locator("summary").tap()
        box = menu.locator("> div").bounding_box()
        assert 0 <= box["x"] <= WIDTH - box["width"]
