import html
import io
import re
import shlex
import zipfile
from dataclasses import fields

import numpy as np
import pytest

from emage_cluster import create_app
from emage_cluster.core.cluster3_options import Cluster3Options
from emage_cluster.core.limits import Limit
from tests.visitor import attached, finished, root_of, zipped

VALUES = np.random.default_rng(0).uniform(1, 9, (14, 5)).round(2)
LAB = "\n".join(
    ["ID,a,b,c,d,e", *(f"g{at}," + ",".join(map(str, row)) for at, row in enumerate(VALUES))]
).encode()


@pytest.fixture
def client(db, tmp_path):
    return create_app(tmp_path / "lab.db", tmp_path / "workspaces").test_client()


def upload(client, files):
    """The address of the table's page."""
    return finished(client, client.post("/tables", data={"files": attached(files)}))["address"]


def text_of(response):
    return html.unescape(response.text)


def saved(client, table, job):
    root = table.partition("/tables")[0]
    content = client.get(f"{root}/entries/{job['number']}/files.zip").data
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.mark.parametrize(
    ("form", "flags"),
    [
        ({"linkage": "average", "log": "on", "centre_rows": "median"}, "-g 2 -e 7 -m a -l -cg m"),
        ({"analysis": "k-means", "starts": 4, "seed": 5}, "-g 2 -e 7 -k 3 -r 4 --seed 5"),
        ({"analysis": "som", "column_measure": 0, "som_height": 2}, "-g 2 -s -y 2"),
        ({"analysis": "pca", "normalise_rows": "on"}, "-pa -ng"),
        ({"analysis": "none", "centre_columns": "mean", "normalise_columns": "on"}, "-ca a -na"),
    ],
)
def test_each_analysis_gives_the_commands_bytes(client, run, tmp_path, monkeypatch, form, flags):
    table = upload(client, {"my lab.csv": LAB})
    every_field = {"row_measure": 2, "column_measure": 7, "clusters": 3, "pca": "columns"}
    job = finished(client, client.post(f"{table}/cluster3", data=every_field | form))
    quoted = re.search(r"`emage-cluster (.*)`", job["notes"][-1])[1]
    for at, command in enumerate([f"cluster3 -f 'my lab.csv' {flags}", quoted]):
        (folder := tmp_path / str(at)).mkdir()
        (folder / "my lab.csv").write_bytes(LAB)
        with monkeypatch.context() as patch:
            patch.chdir(folder)
            run(*shlex.split(command))
        (folder / "my lab.csv").unlink()
        assert saved(client, table, job) == {
            path.name: path.read_bytes() for path in folder.iterdir()
        }
    page = client.get(job["address"]).text
    assert all(name in page for name in saved(client, table, job))


def test_the_form_has_every_option(client):
    page = client.get(upload(client, {"lab.csv": LAB})).text
    named = set(re.findall(r'<(?:input|select)[^>]* name="(\w+)"', page))
    assert {field.name for field in fields(Cluster3Options)} - named == {"som"}
    assert 'name="analysis" value="som"' in page


def test_a_k_means_group_links_to_its_rows(client):
    table = upload(client, {"lab.csv": LAB})
    form = {"analysis": "k-means", "row_measure": 7, "clusters": 3}
    job = finished(client, client.post(f"{table}/cluster3", data=form))
    members = [
        line.split() for line in saved(client, table, job)["lab_K_G3.kgg"].decode().splitlines()
    ]
    links = re.findall(r'href="(\?branch=[\d-]+)">Group (\d)', client.get(job["address"]).text)
    assert len(links) == 3
    for query, number in links:
        listed = client.get(f"{job['address']}api/rows{query}").json["items"]
        assert [row["id"] for row in listed] == [name for name, group in members if group == number]


@pytest.mark.parametrize(
    ("form", "names"),
    [
        ({"row_measure": 7}, {1: "ERG11", 2: "SOK1", 9: "TRP1"}),
        ({"analysis": "k-means", "row_measure": 7, "clusters": 2}, {1: "", 2: "", 9: "TRP1"}),
    ],
)
def test_labels_that_a_cdt_has_no_room_for_are_still_shown(client, form, names):
    table = upload(client, {"a.csv": b"ID,Alias,x,y\na,ERG11,1,1\nb,TRP1,9,9\na,SOK1,2,2\n"})
    view = finished(client, client.post(f"{table}/cluster3", data=form))["address"]
    firsts = [row[0] for row in client.get(f"{view}api/matrix").json["values"]]
    shown = client.get(f"{view}api/table").json["rows"]["names"]
    assert dict(zip(firsts, shown, strict=True)) == names
    assert client.get(f"{view}api/rows?q=trp1").json["items"][0]["id"] == "b"


def test_choosing_columns_rescues_a_table_and_holds_for_its_analyses(client):
    table = upload(client, {"odd.txt": b"x\ty\tz\twho\n0.5\t1\t2\tp\n-1\t3\t5\tq\n2\t7\t1\tr\n"})
    assert "choose the ID column" in text_of(client.get(table))
    assert client.post(f"{table}/cluster3", data={"row_measure": 2}).status_code == 400
    choice = {"id_column": "who", "data_columns": "1,3"}
    table = finished(client, client.post(f"{table}/columns", data=choice))["address"]
    assert "Read 3 rows and 2 columns from odd.txt" in client.get(table).text
    job = finished(client, client.post(f"{table}/cluster3", data={"analysis": "none"}))
    assert client.get(job["address"] + "api/table").json["rows"]["ids"] == ["p", "q", "r"]
    assert client.get(job["address"] + "api/matrix").json["values"] == [[0.5, 2], [-1, 5], [2, 1]]


def test_a_set_opens_with_its_trees_and_says_when_one_is_absent(client, shared):
    files = {f"set/{path.name}": path.read_bytes() for path in shared.glob("eisen/threshold.*")}
    table = upload(client, {"set.zip": zipped(files | {"set/threshold.jtv": b"<x/>"})})
    sent = client.get(f"{table}/view/api/table").json
    assert [len(sent[axis]["tree"]["order"]) for axis in ("rows", "columns")] == [2466, 79]
    assert client.get(f"{table}/view/").status_code == 200
    table = upload(client, {"threshold.cdt": files["set/threshold.cdt"]})
    assert "found no threshold.gtr beside it" in client.get(table).text
    alone = client.get(f"{table}/view/api/table").json
    for axis in "rows", "columns":
        assert (alone[axis]["tree"], alone[axis]["ids"]) == (None, sent[axis]["ids"])


@pytest.mark.parametrize("names", [["a.txt", "b.txt"], ["a.gtr"], ["a.cdt", "b.cdt"]])
def test_an_upload_must_hold_one_table(client, names):
    response = client.post("/tables", data={"files": attached(dict.fromkeys(names, LAB))})
    assert (response.status_code, "expected one table" in response.text) == (400, True)


def test_an_upload_is_listed_once_and_only_in_its_own_workspace(client):
    table = upload(client, {"lab.csv": LAB})
    root = table.partition("/tables")[0]
    assert [entry["kind"] for entry in client.get(f"{root}/api/entries").json["items"]] == ["table"]
    job = finished(client, client.post(f"{table}/cluster3", data={"row_measure": 2}))
    assert client.get(job["address"]).status_code == 200
    other = root_of(client.post("/tables", data={"files": attached({"b.csv": LAB})}))
    for elsewhere in other, "":
        assert client.get(job["address"].replace(root, elsewhere)).status_code == 404


@pytest.mark.parametrize(
    ("form", "message"),
    [
        ({}, "found no measure"),
        ({"analysis": "k-means", "row_measure": 2}, "found no number of clusters"),
        ({"analysis": "k-means", "row_measure": 2, "clusters": "2.5"}, "expected a whole number"),
        ({"analysis": "guess"}, "analysis: found 'guess'"),
        ({"row_measure": 2, "linkage": "ward"}, "linkage: found 'ward'"),
        ({"row_measure": 2}, "a tree of 14 rows (leave them unclustered"),
    ],
)
def test_a_bad_form_is_refused_before_any_work(client, monkeypatch, form, message):
    table = upload(client, {"lab.csv": LAB})
    monkeypatch.setattr(Limit.JOB_MEMORY, "most", 500)
    response = client.post(f"{table}/cluster3", data=form)
    assert (response.status_code, message in text_of(response)) == (400, True)


@pytest.mark.parametrize("limit", [Limit.VIEWED_CELLS, Limit.VIEWED_NAMES])
def test_a_result_too_large_to_view_can_be_downloaded(client, monkeypatch, limit):
    form = f"{upload(client, {'lab.csv': LAB})}/cluster3"
    earlier = finished(client, client.post(form, data={"analysis": "none"}))
    monkeypatch.setattr(limit, "most", 10)
    assert limit.unit in client.get(earlier["address"]).text
    later = finished(client, client.post(form, data={"analysis": "none"}))
    assert "files/lab.nrm" in client.get(later["address"]).text
