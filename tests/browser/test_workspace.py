import io
import re
import zipfile
from collections import defaultdict

from playwright.sync_api import expect

from tests.chromium import serving
from tests.visitor import zipped


def choose(page, name, content):
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
    page.locator("#patterns input[type=file]").set_input_files(file)
    page.get_by_role("button", name="Upload patterns").click()


def test_from_upload_to_tree_to_download_to_delete(page, site, serious_faults, tmp_path):
    sent = []
    page.on("requestfinished", lambda request: sent.append(request))
    page.goto(site)
    page.get_by_role("link", name="Your data", exact=True).click()
    assert serious_faults() == []
    choose(page, "embryos.zip", page.request.get(f"{site}patterns/example.zip").body())

    expect(page.get_by_role("heading", level=1)).to_have_text(re.compile(r"\d+ patterns of"))
    count = page.get_by_role("heading", level=1).inner_text().split()[0]
    root = page.url.partition("/contact-sheets")[0]
    expect(page.locator(".card").first).to_contain_text(re.compile(r"Covers \d+%"))
    expect(page.get_by_label("Workspace")).to_contain_text("will be deleted on")
    assert serious_faults() == []
    page.get_by_role("button", name="Cluster these patterns").click()

    expect(page.locator("#analysis")).to_contain_text(f"{count} assays")
    tree = page.url.removeprefix(f"{root}/").partition("?")[0]
    page.locator("#overview .card button").first.click()
    page.get_by_role("link", name="Cluster this again").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Cluster this branch again")
    assert serious_faults() == []
    page.get_by_role("combobox", name="Linkage").select_option("average")
    page.get_by_role("button", name="Cluster", exact=True).click()
    expect(page).to_have_title(re.compile(r"average linkage.*\d+ chosen assays"))

    page.get_by_role("link", name="Your private workspace").click()
    assert serious_faults() == []
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the workspace").click()
    download.value.save_as(tmp_path / "workspace.db")
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Delete it now").click()
    expect(page.get_by_role("status")).to_contain_text("has been deleted")
    assert page.request.get(f"{root}/workspace").status == 404
    referers = defaultdict(set)
    for request in sent:
        referers[request.resource_type].add(request.header_value("referer"))
    assert referers.keys() >= {"document", "image", "fetch", "script"}
    assert not any(map(any, referers.values()))

    with serving("serve", "--db", tmp_path / "workspace.db") as (address, _):
        page.goto(address + tree)
        expect(page.locator("#analysis")).to_contain_text(f"{count} assays")
        expect(page.locator("#overview .card").first).to_be_visible()
        page.goto("about:blank")


def test_a_refusal_appears_in_the_form_and_a_failure_leads_to_the_options(page, site):
    page.goto(f"{site}workspace")
    choose(page, "broken.zip", b"PK")
    expect(page.get_by_role("alert").first).to_contain_text("broken.zip: the file is cut off")
    assert "400" in page.errors.pop()
    choose(page, "lab.zip", zipped({"eve.png": b"not a picture"}))
    expect(page.locator(".problem")).to_contain_text("eve.png: found a file that starts with")
    expect(page.get_by_role("link", name="map them")).to_be_visible()
    page.get_by_role("link", name="Change the options").click()
    expect(page.get_by_role("heading", name="How to read these files")).to_be_visible()


def test_a_chosen_folder_keeps_its_folders_names(page, site, tmp_path):
    picture = page.request.get(f"{site}spaces/bdgp/template.tif").body()
    for gene in "eve", "hb":
        (tmp_path / "lab" / gene).mkdir(parents=True)
        (tmp_path / "lab" / gene / "1.tif").write_bytes(picture)
    page.goto(f"{site}workspace")
    form = page.locator("#patterns")
    with page.expect_file_chooser() as chooser:
        form.get_by_role("button", name="or choose a folder").click()
    chooser.value.set_files(tmp_path / "lab")
    form.get_by_text("Formats, names and options").click()
    form.get_by_label("Masks are").select_option("nonzero")
    form.get_by_role("button", name="Upload patterns").click()
    expect(page.locator(".card .gene")).to_have_text(["eve", "hb"])


def test_a_folder_can_be_dropped(page, site, tmp_path):
    with zipfile.ZipFile(
        io.BytesIO(page.request.get(f"{site}patterns/example.zip").body())
    ) as zip_:
        zip_.extractall(tmp_path / "lab")
    page.goto(f"{site}workspace")
    zone = page.locator("#patterns .drop")
    box, browser = zone.bounding_box(), page.context.new_cdp_session(page)
    data = {"items": [], "files": [str(tmp_path / "lab")], "dragOperationsMask": 1}
    for step in "dragEnter", "dragOver", "drop":
        event = {"type": step, "x": box["x"] + 5, "y": box["y"] + 5, "data": data}
        browser.send("Input.dispatchDragEvent", event)
    expect(zone.locator("input")).to_have_value(re.compile("lab/"))
    page.get_by_role("button", name="Upload patterns").click()
    expect(page.get_by_role("heading", level=1)).to_have_text(re.compile(r"\d+ patterns of"))
