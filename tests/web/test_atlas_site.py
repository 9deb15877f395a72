import io
import re
import zipfile
from html import unescape

import numpy as np
import pytest
from Bio import Phylo
from PIL import Image

import emage_cluster
from emage_cluster.render.colours import OVERLAY
from tests.labs import import_lab, random_codes

AWKWARD = ['<script>alert("x")</script>', "a/b?c#d&e", "=cmd()", "..", "'é'", "plain"]


@pytest.fixture(scope="module")
def client(examples):
    return emage_cluster.create_app(examples).test_client()


@pytest.fixture
def lab_client(db, tmp_path):
    codes = random_codes(1, 6, (9, 9), 3)
    import_lab(db, tmp_path, codes, space="TS17 (left)", genes=AWKWARD, note="<i>note</i>")
    emage_cluster.analyse(db, "TS17 (left)")
    return emage_cluster.create_app(tmp_path / "lab.db").test_client()


def test_every_link_works_and_names_stay_text(lab_client):
    seen, waiting = set(), {"/", *(f"/assay?id=A:{at}" for at in range(6))}
    while waiting:
        seen.add(address := waiting.pop())
        response = lab_client.get(address, follow_redirects=True)
        assert response.status_code == 200, address
        assert "default-src 'self'" in response.headers["Content-Security-Policy"]
        if response.mimetype == "text/html":
            assert "<script>alert" not in response.text
            assert "<i>note" not in response.text
            links = re.findall(r'(?:href|src|data-embryo|data-assays)="(/[^"]*)"', response.text)
            waiting |= set(map(unescape, links)) - seen
    assert len(seen) > 60


def test_paging_walks_the_same_list_as_the_download(client):
    ids, offset = [], 0
    while offset is not None:
        page = client.get(f"/api/analyses/1/assays?limit=700&offset={offset}").json
        ids += [assay["id"] for assay in page["items"]]
        offset = page["next_offset"]
    table = client.get("/api/analyses/1/assays?format=tsv").text.splitlines()
    tree = client.get("/api/analyses/1/tree").json
    assert (
        ids
        == [row.split("\t")[0] for row in table[1:]]
        == [tree["ids"][leaf] for leaf in tree["order"]]
    )
    assert len(ids) == page["total"] == 1573


def test_downloads_equal_the_exported_files(client, examples, tmp_path):
    with emage_cluster.open_database(examples) as db:
        names = emage_cluster.export_analysis(db, 5, tmp_path, clusters=5)
    response = client.get("/analyses/5/files.zip?clusters=5")
    assert response.is_streamed
    archive = zipfile.ZipFile(io.BytesIO(response.data))
    assert archive.namelist() == names
    for name in names:
        alone = client.get(f"/analyses/5/files/{name}?clusters=5").data
        assert archive.read(name) == alone == (tmp_path / name).read_bytes()
    assert Phylo.read(tmp_path / "jaccard.nwk", "newick").count_terminals() == 48


def test_the_simulated_territories_come_back_as_clusters(client):
    clusters = client.get("/api/analyses/5/clusters?clusters=6").json["items"]
    territories = [{gene.split("-")[1] for gene in cluster["genes"]} for cluster in clusters]
    assert [
        (len(found), cluster["size"]) for found, cluster in zip(territories, clusters, strict=True)
    ] == [(1, 8)] * 6
    assert all(cluster["typical_gene"] in cluster["genes"] for cluster in clusters)


def test_search_tells_hits_from_left_out_from_unknown(client):
    hit, empty, unknown = client.get("/api/analyses/1/search?q=abdb,bdgp:67,evee").json["matches"]
    assert (len(hit["leaves"]), empty["elsewhere"], unknown["suggestions"][0]) == (
        7,
        ["BDGP:67"],
        "eve",
    )


def test_the_matrix_is_the_same_as_json_and_as_bytes(client):
    address = "/api/analyses/1/matrix?rows=0:1573:100&columns=5:9"
    packed = np.frombuffer(client.get(f"{address}&format=float32").data, "<f4").reshape(16, 4)
    np.testing.assert_allclose(client.get(address).json["values"], packed, atol=1e-6)


def test_an_overlay_has_the_areas_that_give_the_score(client):
    [hit] = client.get("/api/similar?name=sna&similarity=jaccard&limit=1").json["items"]
    image = Image.open(
        io.BytesIO(client.get(f"/pictures/overlay.png?name=sna&id={hit['id']}&size=32").data)
    )
    areas = {colour: count for count, colour in image.convert("RGB").getcolors()}
    assert (
        areas[OVERLAY["both"]] / sum(areas[colour] for colour in OVERLAY.values()) == hit["score"]
    )


def test_a_region_can_start_from_an_assay_or_a_branch(client, examples):
    def hits(**painting):
        return client.post("/api/spaces/bdgp/region?limit=5", json=painting).json["items"]

    assert hits(name="BDGP:14")[0] == {
        "id": "BDGP:14",
        "gene": "kni",
        "score": 1,
        "covered": 1,
        "trespass": 0,
    }
    with emage_cluster.open_database(examples) as db, emage_cluster.open_result(db, 1) as result:
        expected = emage_cluster.search_region(
            db, "bdgp", result.heat_map("NODE1400X") >= 0.25, top=5
        )
    assert hits(analysis=1, branch="NODE1400X", share=0.25) == [hit._asdict() for hit in expected]


@pytest.mark.parametrize(
    ("address", "body", "status", "message"),
    [
        ("/api/nothing", None, 404, "no page at this address"),
        (f"/api/analyses/{10**30}", None, 404, "no analysis number"),
        ("/api/analyses/1/cut?clusters=0", None, 400, "expected 1 to 1,573"),
        ("/api/analyses/1/cut?clusters=x", None, 400, "clusters: found 'x'"),
        ("/api/analyses/1/branch?branch=NODE1573X", None, 404, "expected NODE1X to NODE1572X"),
        ("/api/analyses/1/assays?limit=1001", None, 400, "the limit is 1,000"),
        ("/api/analyses/1/matrix", None, 400, "cells in one window"),
        ("/api/analyses/1/matrix?rows=5:2", None, 400, "within 0:1573"),
        ("/api/similar", None, 400, "name: this argument is needed"),
        ("/api/spaces/bdgp/region", {}, 400, "the region is empty"),
        ("/api/spaces/bdgp/region", {"strokes": [{"mode": "x"}]}, 400, "missing required field"),
        ("/api/spaces/bdgp/region", {"analysis": 5}, 400, "belongs to space simulated-3d"),
        ("/api/spaces/bdgp/region", {"name": "x" * 2**20}, 413, "the limit is"),
    ],
)
def test_the_api_explains_errors_as_json(client, address, body, status, message):
    response = client.open(address, method="GET" if body is None else "POST", json=body)
    assert response.status_code == response.json["status"] == status
    assert message in response.json["error"]


def test_the_site_follows_changes_and_never_shows_a_stale_tree(lab_client, db, tmp_path):
    run = lab_client.get("/api/analyses/1").json["run"]
    assert lab_client.get(f"/api/analyses/1/cut?run={run}").status_code == 200
    assert "Out of date" not in lab_client.get("/analyses/1").text
    import_lab(db, tmp_path, random_codes(2, 1, (9, 9), 3), space="TS17 (left)", prefix="B")
    assert "Out of date: assays were added" in lab_client.get("/analyses/1").text
    emage_cluster.remove_assays(db, ["A:0"])
    assert "out of date" in lab_client.get("/").text
    for address in "/analyses/1", "/api/analyses/1/tree", "/analyses/1/files/jaccard.txt":
        assert lab_client.get(address).status_code == 409
    emage_cluster.analyse_again(db, 1)
    assert lab_client.get("/api/analyses/1/tree").json["ids"][::5] == ["A:1", "B:0"]
    assert "reload the page" in lab_client.get(f"/api/analyses/1/cut?run={run}").json["error"]


def test_a_fault_shows_no_details(tmp_path):
    response = emage_cluster.create_app(tmp_path / "secret.db").test_client().get("/")
    assert response.status_code == 500
    assert "secret" not in response.text
