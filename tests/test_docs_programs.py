"""The manual's examples that use other programs: curl, sqlite3 and Dask, all on loopback."""

import json
import os
import re
import shlex
import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from zipfile import ZipFile

import pytest
from distributed import Client

import emage_cluster as ec
from emage_cluster.workflows.spatial.example_files import example_files
from tests.chromium import serving
from tests.manual import PAGES, ROOT, blocks


def example(page, program):
    """The lines of the page's block that runs a program, without their prompts."""
    (lines,) = [
        [line.removeprefix("$ ") for line in code.splitlines()]
        for _, code in blocks(ROOT / "docs" / page)
        if code.removeprefix("$ ").startswith(f"{program} ")
    ]
    return lines


def output(line):
    program, *words = shlex.split(line, comments=True)
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    environment = os.environ | {"no_proxy": "127.0.0.1"}
    done = subprocess.run([program, *words], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def curl(examples, tmp_path_factory):
    with serving("serve", "--db", examples, "--workspaces", tmp_path_factory.mktemp("w")) as served:
        yield lambda line: output(line.replace("http://127.0.0.1:8000/", served[0]))


def test_every_page_with_such_an_example_is_tested_here():
    pattern = re.compile(r"^(?:\$ )?(curl|sqlite3|dask) ", re.MULTILINE)
    found = {(page.stem, name) for page in PAGES for name in pattern.findall(page.read_text())}
    tested = {("api", "curl"), ("workspaces", "curl"), ("serving", "sqlite3"), ("scale", "dask")}
    assert found == tested


def test_the_api_answers_as_shown(curl):
    line, shown = example("api.md", "curl")
    assert re.fullmatch(re.escape(shown).replace(r"\.\.\.", r"\d*"), curl(line).strip())


def test_a_script_uploads_and_clusters(curl, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with ZipFile("patterns.zip", "w") as archive:
        for name, content in example_files():
            archive.writestr(name, content)
    upload, status, cluster = example("workspaces.md", "curl")

    def finished(headers):
        code, number = re.search(r"Location: /w/(\w+)/entries/(\d+)", headers).groups()
        ask = status.replace("CODE", code).replace("entries/2", f"entries/{number}")
        while (entry := json.loads(curl(ask)))["state"] in ("waiting", "running"):
            time.sleep(0.1)
        assert entry["state"] == "done", entry["message"]
        return code, number

    code, number = finished(curl(upload))
    assert number == "2"
    assert finished(curl(cluster.replace("CODE", code))) == (code, "3")


def test_a_backup_has_what_is_still_in_the_log(db, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ec.import_example(db, "simulated-3d")
    assert Path("lab.db-wal").stat().st_size
    (line,) = example("serving.md", "sqlite3")
    output(line)
    with ec.open_database("lab-backup.db", create=False) as backup:
        assert len(ec.list_assays(backup)) == 48
        assert ec.list_analyses(backup) == ec.list_analyses(db)


def test_a_cluster_started_as_shown_gives_the_local_files(examples, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("EMAGE_CLUSTER_DB", str(shutil.copy(examples, tmp_path)))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    *daemons, analyse = (
        shlex.split(line.replace("HOST", "127.0.0.1").replace("8786", port), comments=True)
        for line in example("scale.md", "dask")
    )
    with ExitStack() as running:
        for words in daemons:
            command = [sys.executable, "-m", *words, "--dashboard-address", "127.0.0.1:0"]
            daemon = running.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
            running.callback(daemon.terminate)
        with Client(f"127.0.0.1:{port}", timeout=60, set_as_default=False) as client:
            client.wait_for_workers(1, timeout=60)
        run(*analyse[1:])
    run("export", "analysis", 1, "--out", "local")
    for ending in "txt", "cdt", "gtr", "atr":
        name = f"jaccard.{ending}"
        assert Path("results", name).read_bytes() == Path("local", name).read_bytes()
