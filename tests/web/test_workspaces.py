"""A visitor's way through the site: upload, contact sheet, tree, download, deletion."""

import dataclasses
import hashlib
import io
import logging
import re
import zipfile

import numpy as np
import pytest
from PIL import Image

from emage_cluster.core.levels import COLOURS, Level
from emage_cluster.core.limits import Limit
from emage_cluster.core.options import AnalysisOptions
from emage_cluster.web.app import create_app
from emage_cluster.web.mounting import hide_codes
from tests.visitor import attached, finished, root_of, zipped

JSON = {"Accept": "application/json"}


def png(values):
    Image.fromarray(values).save(content := io.BytesIO(), "PNG")
    return content.getvalue()


def stripe(start, stop, value=255):
    """Columns of a picture the size of the fly example's, clear of its border."""
    values = np.zeros((16, 32), np.uint8)
    values[4:12, start:stop] = value
    return values


STRIPES = {"eve_1": (2, 10), "eve_2": (4, 12), "hb_1": (20, 24)}
FILES = {f"{name}.png": png(stripe(*span)) for name, span in STRIPES.items()}


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "workspaces"


@pytest.fixture
def client(examples, folder):
    before = hashlib.sha256(examples.read_bytes()).digest()
    yield create_app(examples, folder).test_client()
    assert hashlib.sha256(examples.read_bytes()).digest() == before


def upload(client, files, root="", state="done", **fields):
    response = client.post(f"{root}/patterns", data={"files": attached(files), **fields})
    return root_of(response), finished(client, response, state)


def sheet(client, job):
    address = job["address"].replace("/contact-sheets", "/api/contact-sheets")
    return {contact["id"]: contact for contact in client.get(address).json["items"]}


def cluster(client, root, space, **fields):
    """The address of the tree's JSON."""
    job = finished(client, client.post(f"{root}/spaces/{space}/cluster", data=fields))
    page = client.get(job["address"]).location.partition("?")[0]
    return page.replace("/analyses", "/api/analyses")


def ids_in(client, analysis):
    return client.get(f"{analysis}/tree").json["ids"]


def test_files_without_a_manifest_become_a_sheet_and_a_tree(client):
    root, job = upload(client, {"lab.zip": zipped({f"lab/{n}": d for n, d in FILES.items()})})
    found = [(c["id"], c["gene"], c["coverage"]) for c in sheet(client, job).values()]
    assert found == [("eve_1", "eve", 1 / 8), ("eve_2", "eve", 1 / 8), ("hb_1", "hb", 1 / 16)]
    assert "3 patterns of 2 genes" in client.get(job["address"]).text
    analysis = cluster(client, root, "my patterns")
    matrix = client.get(f"{analysis.replace('/api', '')}/files/jaccard.txt").text
    assert matrix.splitlines()[1].split("\t") == ["eve_1", "1.000000", "0.600000", "0.000000"]

    manifest = client.get(f"{root}/entries/{job['number']}/files/manifest.tsv").data
    _, again = upload(client, FILES | {"edited.tsv": manifest.replace(b"\thb\t", b"\tKr\t")})
    assert [contact["gene"] for contact in sheet(client, again).values()] == ["eve", "eve", "Kr"]


def test_the_example_is_what_its_zip_gives(client):
    by_button = finished(client, client.post("/patterns/example"))
    _, by_zip = upload(client, {"example.zip": client.get("/patterns/example.zip").data})
    assert sheet(client, by_button) == sheet(client, by_zip)
    assert len(sheet(client, by_zip)) > 20
    assert by_zip["notes"] == ["The embryo's outline is from template.png."]


def test_what_looks_wrong_is_noted(client):
    extra = {"template.png": png(stripe(1, 16)), "Kr.png": png(stripe(0, 0)), "talk.pptx": b"x"}
    _, job = upload(client, FILES | extra)
    assert (sheet(client, job)["eve_1"]["coverage"], sheet(client, job)["hb_1"]["outside"]) == (
        8 / 15,
        1,
    )
    notes = " ".join(job["notes"])
    assert re.search("Not used: talk.pptx.*No expression.*Kr.*may not be aligned: hb_1", notes)


@pytest.mark.parametrize(
    ("levels", "expected"),
    [
        ((Level.STRONG, Level.WEAK), ["strong", "weak"]),
        ((Level.POSSIBLE, Level.POSSIBLE), ["strong", "strong"]),
    ],
    ids=["EMAGE's colours", "masks tinted green"],
)
def test_colours_are_levels_only_when_there_are_several(client, levels, expected):
    pictures = [stripe(2, 6, 1)[..., None] * np.uint8(COLOURS[level]) for level in levels]
    root, _ = upload(client, {f"{at}.png": png(picture) for at, picture in enumerate(pictures)})
    voxels = [client.get(f"{root}/api/assay?id={at}").json["voxels"] for at in range(2)]
    assert [max(counts, key=counts.get) for counts in voxels] == expected


def test_a_failed_reading_leads_to_options_and_a_new_one_replaces_the_last(client):
    labelled = {f"{name}.png": png(stripe(2, 6, 1) + stripe(10, 12, 2)) for name in "ab"}
    root, failed = upload(client, labelled, state="failed", name="mine")
    assert "a: a.png: found several labels" in failed["message"]
    assert f'href="{root}/patterns/1?name=mine"' in client.get(failed["address"]).text
    for labels, coverage in ("all", 48 / 512), ("2", 16 / 512):
        job = finished(client, client.post(f"{root}/patterns/1", data={"labels": labels}))
        assert sheet(client, job)["a"]["coverage"] == coverage
        cluster(client, root, "my patterns")
    kinds = [entry["kind"] for entry in client.get(f"{root}/api/entries").json["items"]]
    assert kinds == ["pattern files", "contact sheet", "contact sheet", "tree"]

    finished(client, client.post(f"{job['address']}/remove"))
    assert client.get(f"{root}/api/spaces").json == client.get("/api/spaces").json
    assert client.get(f"{root}/api/analyses").json == client.get("/api/analyses").json


def test_a_second_folder_with_the_same_names_gets_ids_of_its_own(client):
    root, _ = upload(client, FILES)
    _, job = upload(client, FILES, root)
    assert list(sheet(client, job)) == [f"my patterns 2/{name}" for name in STRIPES]


def test_patterns_are_clustered_with_the_sites_or_alone(client):
    root, job = upload(client, FILES, space="bdgp")
    together = cluster(client, root, "bdgp")
    assert ids_in(client, together) == [*ids_in(client, "/api/analyses/1"), *STRIPES]
    assert len(client.get(f"{together}/search?q=uploaded").json["matches"][0]["leaves"]) == 3
    assert ids_in(client, cluster(client, root, "bdgp", scope="own")) == list(STRIPES)
    assert ids_in(client, cluster(client, root, "bdgp", sheet=job["number"])) == list(STRIPES)
    typed = cluster(client, root, "bdgp", scope="own", ids="hb_1\r\n eve_2\nBDGP:1")
    assert ids_in(client, typed) == ["eve_2", "hb_1"]
    assert client.get(f"{root}/api/similar?name=eve_1").json["total"] > 1_000


def test_the_form_has_every_option_and_gives_the_commands_files(client, run, examples, tmp_path):
    page = client.get("/spaces/simulated-3d/cluster").text
    for option in dataclasses.fields(AnalysisOptions):
        assert re.search(f'name="{option.name}[:"]', page)

    (region := tmp_path / "region.png").write_bytes(png(stripe(2, 20)))
    (copy := tmp_path / "copy.db").write_bytes(examples.read_bytes())
    options = {
        "preset": "recommended",
        "similarity": "graded",
        "min_size": 5,
        "genes": "hb,eve,kni",
    }
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    flags += ["--levels=strong,weak", "--per-gene", "--region", region, "--out", tmp_path]
    run("analyse", "--space", "bdgp", "--db", copy, *flags)
    mask = attached({"region.png": region.read_bytes()})
    options["per_gene"] = "on"
    analysis = cluster(client, "", "bdgp", levels=["strong", "weak"], region=mask, **options)
    for name in "graded.txt", "graded.gtr":
        found = client.get(f"{analysis.replace('/api', '')}/files/{name}").data
        assert found == (tmp_path / name).read_bytes()


def test_a_branch_of_the_sites_tree_and_a_columns_value_can_be_clustered(client):
    branch = client.get("/api/analyses/5/cut?clusters=2").json["branches"][0]
    members = client.get(f"/api/analyses/5/assays?branch={branch}&limit=1000").json["items"]
    assert branch in client.get(f"/spaces/simulated-3d/cluster?analysis=5&branch={branch}").text
    again = cluster(client, "", "simulated-3d", analysis=5, branch=branch)
    assert set(ids_in(client, again)) == {assay["id"] for assay in members}

    value = members[0]["columns"]["territory"]
    chosen = cluster(client, "", "simulated-3d", **{"where:territory": value})
    assays = client.get(f"{chosen}/assays").json["items"]
    assert {assay["columns"]["territory"] for assay in assays} == {value}


@pytest.mark.parametrize(
    ("path", "fields", "message"),
    [
        ("/spaces/bdgp/cluster", {"levels": ""}, "levels: found none"),
        ("/spaces/bdgp/cluster", {"min_size": "1.5"}, "min size: found '1.5'; expected a whole"),
        ("/spaces/bdgp/cluster", {"scope": "own"}, "you have added no patterns"),
        ("/spaces/bdgp/cluster", {"analysis": 5, "branch": "NODE1X"}, "belongs to space simul"),
        ("/patterns", {}, "found no file"),
        ("/patterns", {"thresholds": "1, 2"}, "expected 3 numbers"),
        ("/patterns", {"name": "a/b"}, "name: found 'a/b'"),
    ],
)
def test_a_slip_in_a_form_is_refused_and_starts_no_workspace(client, folder, path, fields, message):
    response = client.post(path, data=fields, headers=JSON)
    assert (response.status_code, list(folder.glob("*"))) == (400, [])
    assert message in response.json["error"]


def test_the_download_stands_alone(client, tmp_path, folder):
    root, job = upload(client, FILES, space="bdgp")
    analysis = cluster(client, root, "bdgp", genes="eve hb")
    with client.get(f"{root}/workspace/download") as response:
        (saved := tmp_path / "saved.db").write_bytes(response.data)
    assert [path.suffix for path in folder.iterdir()] == [".workspace"]

    home = create_app(saved, tmp_path / "elsewhere").test_client()
    assert [space["name"] for space in home.get("/api/spaces").json["items"]] == ["bdgp"]
    for path in [
        analysis.removeprefix(root),
        analysis.removeprefix(f"{root}/api") + "/files/jaccard.cdt",
        "/api/spaces/bdgp/assays?format=tsv",
        "/pictures/raw?id=BDGP:7",
        "/pictures/annotation.png?id=BDGP:1640",
    ]:
        assert home.get(path).status_code == 200
        assert home.get(path).data == client.get(root + path).data
    assert job["title"] in home.get("/workspace").text
    reopened = root_of(home.post("/workspace/restore"))
    assert sheet(home, {"address": job["address"].replace(root, reopened)}) == sheet(client, job)
    with zipfile.ZipFile(io.BytesIO(home.get(f"{reopened}/entries/1/files.zip").data)) as archive:
        assert {name: archive.read(name) for name in archive.namelist()} == FILES

    upload(home, {"Kr.png": FILES["hb_1.png"]}, reopened, space="bdgp")
    (twice := tmp_path / "twice.db").write_bytes(home.get(f"{reopened}/workspace/download").data)
    last = create_app(twice, folder).test_client().get("/api/spaces/bdgp/assays?offset=1639").json
    assert [assay["id"] for assay in last["items"]] == ["BDGP:1640", *STRIPES, "Kr"]
    removal = finished(home, home.post(f"{job['address'].replace(root, reopened)}/remove"))
    assert "stay as they were: eve_1" in removal["notes"][0]


def test_a_manifest_finds_the_files_that_it_finds_on_windows_and_macos(client):
    files = {"lab/EVE.PNG": FILES["eve_1.png"], "lab/Kru\u0308ppel.png": FILES["hb_1.png"]}
    manifest = "id,gene,mask\na,eve,eve.png\nb,Kr,lab/Krüppel.png\n".encode()
    _, job = upload(client, files | {"lab/manifest.csv": manifest})
    assert [contact["files"] for contact in sheet(client, job).values()] == [
        [*files][:1],
        [*files][1:],
    ]


def test_one_workspace_cannot_be_reached_from_another(client):
    root, job = upload(client, FILES, space="bdgp")
    private = [
        cluster(client, root, "bdgp", scope="own").removeprefix(root),
        job["address"].removeprefix(root),
        "/api/assay?id=eve_1",
        "/pictures/annotation.png?id=eve_1",
        "/api/similar?name=eve_1",
        "/api/entries/2",
        "/entries/1/files/eve_1.png",
    ]
    other = root_of(client.post("/spaces/bdgp/cluster", data={"genes": "nothing"}))
    assert all(client.get(root + path).status_code == 200 for path in private)
    for outside in "", other, root[:-1], f"{other}/../..":
        assert {client.get(outside + path).status_code for path in private} == {404}
    for outside in "", other:
        assert client.get(f"{outside}/api/spaces/bdgp").json["assays"] == 1640
        for page in "/", "/workspace", "/api/names?q=eve_":
            assert not re.search(f"{root}|eve_1", client.get(outside + page).text)
    assert client.get("/w/").status_code == 404


def test_no_file_outside_the_upload_is_read_or_named(client, folder, tmp_path):
    upload(client, FILES)
    [neighbours] = folder.glob("*/1/files/eve_1.png")
    (tmp_path / "outside.png").write_bytes(FILES["eve_1.png"])
    paths = [neighbours, f"../../../{neighbours.relative_to(folder)}", "../../../../outside.png"]
    rows = [f"a{at},g,{path},\n" for at, path in enumerate([*paths, "../../../../absent.png"])]
    rows += [f"b,g,eve_1.png,{tmp_path / 'outside.png'}\n", "c,g,absent.png,\n", "d,g,d.mhd,\n"]
    header = "NDims = 2\nDimSize = 2 2\nElementType = MET_UCHAR\nElementDataFile = ../entry.json\n"
    files = {"manifest.csv": "".join(["id,gene,mask,image\n", *rows]), "d.mhd": header}
    _, job = upload(client, FILES | {n: t.encode() for n, t in files.items()}, state="failed")
    assert job["message"].count("leads outside the upload") == 5
    assert "line 7 (c): absent.png: no such file" in job["message"]
    assert "line 8 (d): d.mhd: " in job["message"]
    assert str(tmp_path) not in job["message"]


def test_files_picked_without_their_folders_are_found_unless_that_is_ambiguous(client):
    manifest = "id,gene,strong,weak\na,g,strong/eve_1.png,weak/{}.png\n"
    upload(client, FILES | {"m.csv": manifest.format("hb_1").encode()})
    _, job = upload(client, FILES | {"m.csv": manifest.format("eve_1").encode()}, state="failed")
    assert "2 paths end in eve_1.png" in job["message"]


def test_a_visitors_text_and_files_stay_inert(client):
    name = "<img src=x onerror=alert(1)>"
    root, job = upload(client, {f"{name}.png": FILES["hb_1.png"], "page.html": b"<script>"})
    for page in f"{root}/workspace", f"{root}/patterns/1", job["address"]:
        assert name not in client.get(page).text
    response = client.get(f"{root}/entries/1/files/page.html")
    assert response.mimetype == "application/octet-stream"
    assert response.headers["Referrer-Policy"] == "no-referrer"


def test_deleting_leaves_nothing(client, folder):
    root, _ = upload(client, FILES)
    assert "will be deleted on <time" in client.get(f"{root}/analyses/1").text
    assert client.post(f"{root}/workspace/delete").location == "/workspace?deleted=1"
    assert list(folder.iterdir()) == []
    gone = client.get(f"{root}/workspace").text
    assert "No such workspace" in gone
    assert 'href="/workspace"' in gone
    assert root not in gone
    assert client.post(f"{root}/patterns/example").status_code == 404


@pytest.mark.parametrize(
    ("limit", "most"),
    [
        (Limit.UPLOAD_BYTES, 300),
        (Limit.UPLOAD_FILES, 2),
        (Limit.WORKSPACE_BYTES, 10_000),
        (Limit.WORKSPACE_ENTRIES, 1),
        (Limit.SITE_BYTES, 10_000),
        (Limit.SITE_WORKSPACES, 0),
    ],
)
def test_each_limit_refuses_by_name_and_keeps_nothing(client, folder, monkeypatch, limit, most):
    monkeypatch.setattr(limit, "most", most)
    response = client.post("/patterns", data={"files": attached(FILES)}, headers=JSON)
    assert response.status_code in (400, 413)
    assert limit.unit in response.json["error"]
    assert f" {most:,}" in response.json["error"]
    assert list(folder.glob("*")) == []


def test_a_small_file_cannot_claim_a_huge_picture(client):
    header = b"{'descr': '|b1', 'fortran_order': False, 'shape': (500, 1000, 1000)}\n"
    claim = b"\x93NUMPY\1\0" + len(header).to_bytes(2, "little") + header
    _, job = upload(client, {"a.npy": claim}, state="failed")
    assert f"the limit is {Limit.UPLOAD_VOXELS.most:,}" in job["message"]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Sec-Fetch-Site": "same-origin", "Origin": "null"}, 200),
        ({"Origin": "http://localhost"}, 200),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Origin": "http://localhost:9"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_only_the_sites_own_pages_may_post(client, headers, status):
    response = client.post("/api/spaces/bdgp/region", json={"name": "eve"}, headers=headers)
    assert response.status_code == status


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:8000", 200),
        ("192.0.2.7:8000", 200),
        ("[::1]:8000", 200),
        ("Lab.example.org", 200),
        ("other.example.org", 400),
        ("localhost.example.org", 400),
        ("[", 400),
    ],
)
def test_the_host_is_checked(examples, folder, host, status):
    client = create_app(examples, folder, "https://lab.example.org").test_client()
    assert client.get("/method", environ_overrides={"HTTP_HOST": host}).status_code == status


@pytest.mark.parametrize("passed_on", ["/atlas", ""])
def test_behind_a_proxy_every_address_is_under_the_public_path(examples, folder, passed_on):
    client = create_app(examples, folder, "https://lab.example.org/atlas/").test_client()
    origin = {"Origin": "https://lab.example.org"}
    response = client.post(f"{passed_on}/patterns", data={"files": attached(FILES)}, headers=origin)
    finished(client, response)
    root = re.fullmatch(r"/atlas(/w/\w+)/entries/2", response.location)[1]
    addresses = re.findall(r'(?:href|src|action)="(/.*?)"', client.get(f"{passed_on}{root}/").text)
    assert len(addresses) > 10
    assert all(address.startswith(f"/atlas{root}/") for address in addresses)


def test_a_fault_shows_no_traceback_and_no_log_has_the_code(client, monkeypatch, caplog):
    root, _ = upload(client, FILES)
    monkeypatch.setattr("emage_cluster.web.uploads.workspace_pages._record", lambda entry: 1 / 0)
    response = client.get(f"{root}/api/entries")
    assert (response.status_code, "Division" in response.text) == (500, False)
    server = logging.getLogger("a server")
    server.addFilter(hide_codes)
    server.error("Exception while serving %s", f"{root}/workspace")
    assert "ZeroDivisionError" in caplog.text
    assert root.removeprefix("/w/") not in caplog.text
