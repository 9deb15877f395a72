from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.chromium import CHROMIUM, chromium, serving

AXE = Path(__file__).resolve().parents[2] / "node_modules" / "axe-core" / "axe.min.js"

expect.set_options(timeout=20_000)  # the first requests may compile kernels


@pytest.fixture(scope="package")
def browser():
    if CHROMIUM is None:
        pytest.skip("there is no Chromium on PATH")
    with chromium() as started:
        yield started


@pytest.fixture(scope="package")
def site(browser, examples):
    """The address of the examples' site, ending in a slash."""
    with serving("serve", "--db", examples) as (address, _):
        yield address


@pytest.fixture
def device():
    """The options of the page's browser context: a laptop, unless a test module says otherwise."""
    return {"viewport": {"width": 1400, "height": 860}}


@pytest.fixture
def page(browser, device):
    """A fresh page. The test fails if anything is left in `page.errors`."""
    context = browser.new_context(**device)
    opened = context.new_page()
    opened.errors = []
    opened.on("pageerror", lambda error: opened.errors.append(error.stack))
    opened.on("console", lambda line: line.type == "error" and opened.errors.append(line.text))
    yield opened
    context.close()
    assert opened.errors == []


@pytest.fixture
def serious_faults(page):
    """A function that lists what axe-core finds serious or critical on the page."""
    if not AXE.exists():
        pytest.skip("axe-core is not installed; `npm ci` installs it")

    def check():
        page.wait_for_load_state("networkidle")
        page.evaluate(AXE.read_text())
        return [
            (fault["id"], [node["html"] for node in fault["nodes"][:3]])
            for fault in page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
            if fault["impact"] in ("serious", "critical")
        ]

    return check
