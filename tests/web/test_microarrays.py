import html
import io
import re
import zipfile

import pytest

from emage_cluster import create_app
from emage_cluster.formats.bundled import bundled
from emage_cluster.web.expression.microarray_form import ANALYSES
from tests.microarrays import table_of, text_of, two_classes
from tests.visitor import attached, finished, root_of

TABLE = table_of(two_classes(30, 5, apart=3)[0])
GOLUB = bundled("data") / "golub"
GIVEN = "--classes classes.txt --table"
ARRAYS = "--table TABLE --classes CLS --on arrays"


@pytest.fixture
def client(examples, tmp_path):
    return create_app(examples, tmp_path / "workspaces").test_client()


def uploads(**texts):
    return {
        f"{name}_file": attached({f"{name}.txt": text.encode()}) for name, text in texts.items()
    }


def link(page, text):
    return html.unescape(re.search(rf'href="([^"]+)"[^>]*>{text}<', page.text)[1])


@pytest.mark.parametrize(
    ("name", "file", "command"),
    [
        ("classify", "scores.tsv", f"classify {ARRAYS} --cross-validate"),
        ("compare", "performance.tsv", f"compare-methods {ARRAYS} --class AML"),
        ("kmeans", "members.tsv", "kmeans TABLE -k 6 --step row-normalise"),
        ("pca", "scores.tsv", "pca TABLE --on arrays"),
        ("transform", "transformed.tsv", "transform TABLE --step row-normalise"),
    ],
)  # fmt: skip
def test_each_example_gives_the_commands_bytes(client, run, name, file, command):
    assert ANALYSES[name].summary in client.get(f"/microarrays/{name}").text
    page = client.get(finished(client, client.post(f"/microarrays/{name}/example"))["address"])
    paths = {"TABLE": GOLUB / "golub.tsv.gz", "CLS": GOLUB / "golub.cls"}
    expected = run(*(paths.get(word, word) for word in command.split())).stdout
    assert client.get(link(page, file)).text == expected


@pytest.mark.parametrize(
    ("name", "form", "command"),
    [
        ("classify", {}, f"classify --cross-validate {GIVEN}"),
        ("compare", {"methods": "pda"}, f"compare-methods --method pda {GIVEN}"),
        ("kmeans", {"clusters": "1", "colours": "green-red"}, "kmeans -k 1 --colours green-red"),
        ("pca", {}, "pca"),
    ],
)
def test_figures_are_drawn_on_request(client, run, tmp_path, monkeypatch, name, form, command):
    monkeypatch.chdir(tmp_path)
    table, classes = text_of(TABLE), "".join(f"g{n}\n" for n in range(10))
    response = client.post(
        f"/microarrays/{name}", data=form | uploads(table=table, classes=classes)
    )
    page = client.get(finished(client, response)["address"])
    assert not list(tmp_path.rglob("*.svg"))
    (tmp_path / "t.txt").write_text(table)
    (tmp_path / "classes.txt").write_text(classes)
    run(*command.split(), "t.txt", "--out", "out")
    expected = {path.name: path.read_bytes() for path in (tmp_path / "out").iterdir()}
    figure = next(file for file in expected if file.endswith(".svg"))
    assert client.get(link(page, figure)).data == expected[figure]
    archive = zipfile.ZipFile(io.BytesIO(client.get(link(page, "Everything, as a ZIP")).data))
    assert {file: archive.read(file) for file in archive.namelist()} == expected


def test_three_tables_and_every_field_reach_the_analysis(client, run, tmp_path):
    parts = {"positive": slice(2, 10), "negative": slice(10, 30), "test": slice(2)}
    texts = {name: text_of(TABLE, rows) for name, rows in parts.items()}
    form = {"source": "pair", "scored": "test", "method": "svm-2", "penalty": "5"}
    steps = {"step": ["", "clip", "row-rank"], "low": ["7", "-1", ""], "high": ["", "1.5", ""]}
    response = client.post("/microarrays/classify", data=form | steps | uploads(**texts))
    page = client.get(finished(client, response)["address"])
    arguments = ["--method", "svm-2", "--step", "clip:-1,1.5", "--step", "row-rank"]
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
        arguments += [f"--{name}", tmp_path / name]
    assert client.get(link(page, "scores.tsv")).text == run("classify", *arguments).stdout


def test_a_comparison_can_leave_one_out(client, run):
    form = {"on": "arrays", "methods": "parzen", "leave_one_out": "1", "folds": "3"}
    files = {"table_file": "golub.tsv.gz", "classes_file": "golub.cls"}
    form |= {field: attached({name: (GOLUB / name).read_bytes()}) for field, name in files.items()}
    page = client.get(finished(client, client.post("/microarrays/compare", data=form))["address"])
    expected = run(
        *("compare-methods", "--table", GOLUB / "golub.tsv.gz", "--classes", GOLUB / "golub.cls"),
        *("--on", "arrays", "--method", "parzen", "--folds", "loo"),
    )
    assert client.get(link(page, "performance.tsv")).text == expected.stdout


def test_a_failed_job_leads_back_to_its_form_with_the_files_kept(client):
    data = {"clusters": "2", "step": "log"} | uploads(table=text_of(TABLE))
    response = client.post("/microarrays/kmeans", data=data)
    assert "clip step" in finished(client, response, "failed")["message"]
    form = client.get(link(client.get(response.location), "Change the options")).text
    assert '<option value="log" selected>' in form
    table = re.search(r'<option value="(\d+)" selected>table.txt', form)[1]
    again = client.post(
        f"{root_of(response)}/microarrays/kmeans", data={"clusters": "2", "table": table}
    )
    assert "30 genes in 2 clusters" in client.get(finished(client, again)["address"]).text
    assert client.get(f"{root_of(response)}/microarrays/results/{table}").status_code == 404


@pytest.mark.parametrize(
    ("name", "form", "message"),
    [
        ("pca", {}, "found no table"),
        ("pca", {"table": "x"}, "found no table"),
        ("pca", {"components": "two"}, "expected a whole number"),
        ("kmeans", {}, "no number of clusters"),
        ("transform", {"step": "clip"}, "clip:LO,HI"),
        ("classify", {"table": "1"}, "no class file or class column"),
        ("classify", {"source": "pair"}, "no positive table"),
        ("compare", {"chooses_methods": "1"}, "at least one"),
    ],
)
def test_a_mistake_in_the_form_is_refused_at_once(client, name, form, message):
    response = client.post(
        f"/microarrays/{name}", data=form, headers={"Accept": "application/json"}
    )
    assert response.status_code == 400
    assert message in response.json["error"]


def test_a_test_table_of_known_cases_is_measured(client):
    files = uploads(
        table=text_of(TABLE, slice(2, 28)),
        test=text_of(TABLE, [0, 1, 28, 29]),
        classes="".join(f"g{n}\n" for n in range(10)),
    )
    response = client.post("/microarrays/classify", data={"scored": "test"} | files)
    page = client.get(finished(client, response)["address"]).text
    assert "<dt>True negatives</dt><dd>2</dd>" in page
    assert "It called 2 of 4 genes positive." in page
