"""The manual against the program."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

import emage_cluster
from benchmarks.everything_features import FEATURES
from scripts.write_reference import pages
from tests import manual_files
from tests.manual import PAGES, ROOT, blocks

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def commands(code):
    lines = (shlex.split(line, comments=True) for line in code.replace("\\\n", "").splitlines())
    return [words[1:] for words in lines if words[:1] == ["emage-cluster"]]


def runnable(page):
    return [
        (kind, code)
        for kind, code in blocks(page)
        if kind == "python" or (kind == "sh" and commands(code))
    ]


def test_the_generated_pages_are_current():
    for name, text in pages().items():
        assert (ROOT / "docs" / name).read_text() == text, "run scripts/write_reference.py"


@each_page
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


def test_the_readme_lists_every_page():
    assert [
        page.name for page in PAGES[1:] if f"(docs/{page.name})" not in PAGES[0].read_text()
    ] == []


def test_every_public_name_is_described():
    manual = "".join(page.read_text() for page in PAGES)
    assert [name for name in emage_cluster.__all__ if not re.search(rf"\b{name}\b", manual)] == []
    assert [
        name for name in emage_cluster.__all__ if not getattr(emage_cluster, name).__doc__
    ] == []


def test_every_command_is_timed():
    names = re.findall(r"^## (.*)", pages()["commands.md"], re.MULTILINE)
    timed = [f"{feature.command} " for group in FEATURES.values() for feature in group]
    untimed = [name for name in names if not any(line.startswith(f"{name} ") for line in timed)]
    assert untimed == ["emage-cluster", "serve"]


def test_every_json_address_is_described(examples):
    manual = re.sub(r"<[^>\n]+>", "*", "".join(page.read_text() for page in PAGES))
    rules = emage_cluster.create_app(examples).url_map.iter_rules()
    addresses = {
        re.sub(r"<[^>]+>", "*", rule.rule) for rule in rules if rule.rule.startswith("/api/")
    }
    # The compendium's page gives their common start once.
    short = {address.removeprefix("/api/compendium") for address in addresses}
    assert sorted(address for address in short if address not in manual) == []


@pytest.mark.parametrize("page", list(filter(runnable, PAGES)), ids=lambda page: page.name)
def test_the_examples_run(page, examples, run, tmp_path, monkeypatch):
    """Each page's commands and Python, in order, on simulated files of the names that it uses."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("EMAGE_CLUSTER_DB", str(shutil.copy(examples, tmp_path / "default.db")))
    for server in "cli.serve.run_site", "cli.view.run_site":
        monkeypatch.setattr(f"emage_cluster.{server}", lambda *_: None)
    monkeypatch.setattr("flask.Flask.run", lambda *_: None)
    manual_files.prepare(page.stem)
    names = {}
    for kind, code in runnable(page):
        if kind == "python":
            exec(code, names)
            continue
        for words in commands(code):
            run(
                *(
                    path
                    for word in words
                    for path in (sorted(Path().glob(word)) if "*" in word else [word])
                )
            )
