"""Every feature through Python, the command line and the site, on simulated inputs.

    python -m benchmarks.everything [--small] [WORD...]

A word picks the features whose name or group has it: `classify`, `patterns`. Times are in seconds.
Small jobs take the best of three turns, and larger ones run once. Commands are whole processes.
Python starts each turn with nothing loaded from the database; the site keeps its cache, as in use.
The site is a running server, and a job lasts from its post until it is done; its first turn
includes whatever the server had still to load. Growth is Python's time at the large size, which is
ten times the usual one, over that at the usual.
"""

import argparse
import compileall
import json
import os
import re
import shutil
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import chdir, contextmanager
from http.client import HTTPConnection
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from werkzeug.datastructures import FileStorage
from werkzeug.test import encode_multipart

import emage_cluster as ec
from benchmarks.everything_features import FEATURES
from benchmarks.everything_inputs import LARGE, SMALL, USUAL
from benchmarks.harness import EMAGE_CLUSTER, best_times, warn_of_pinned_blas
from emage_cluster.core import cache

_TITLES = [
    "Feature",
    *["Small: Python", "Command", "× imports", "Site, first", "Site, again"],
    *["Large: Python", "Growth", "Command", "Site"],
]
_IMPORTS = [sys.executable, "-c", "import numpy, scipy.linalg"]


def seconds(work, *arguments):
    return best_times(lambda: work(*arguments), turns=1)[0]


def process(command):
    environment = os.environ | {"EMAGE_CLUSTER_DB": "work.db"}
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr)


def reset():
    """Undo what the last turn stored and wrote."""
    shutil.copyfile("lab.db", "work.db")
    shutil.rmtree("out", ignore_errors=True)


def in_python(feature):
    reset()
    cache._remembered.cache_clear()
    with ec.open_database("work.db") as db:
        return seconds(feature.python, db)


def as_command(feature):
    reset()
    words = [
        word for typed in feature.command.split() for word in sorted(Path().glob(typed)) or [typed]
    ]
    return seconds(process, [*EMAGE_CLUSTER, *words])


def on_site(feature, site):
    return seconds(visit, site, feature.web.split(";")) if feature.web else None


def visit(site, requests):
    """Make each request, in the workspace that the first one starts, and wait for any job."""
    workspace = ""
    for request in requests:
        address, *fields = request.split()
        location, _ = fetch(site, workspace + address, fields)
        if job := re.fullmatch(r"(/w/[^/]+)(/entries/\d+)", location):
            workspace, status = job[1], f"{job[1]}/api{job[2]}"
            while (entry := json.loads(fetch(site, status)[1]))["state"] in ("waiting", "running"):
                time.sleep(0.02)
            if entry["state"] != "done":
                raise RuntimeError(f"{request}: {entry['message']}")


def fetch(site, address, fields=()):
    """The answer's redirect and body."""
    if not fields:
        site.request("GET", address)
    elif fields[0].startswith("{"):
        site.request("POST", address, fields[0], {"Content-Type": "application/json"})
    else:
        form = {
            name: attached(text[1:]) if text[0] == "@" else text
            for name, text in (field.split("=") for field in fields)
        }
        boundary, body = encode_multipart(form)
        kind = f'multipart/form-data; boundary="{boundary}"'
        site.request("POST", address, body, {"Content-Type": kind})
    answer = site.getresponse()
    body = answer.read()
    if answer.status >= 400:
        raise RuntimeError(f"{address}: {answer.status} {body.decode()}")
    return answer.getheader("Location", ""), body


def attached(name):
    return FileStorage(BytesIO(Path(name).read_bytes()), name)


@contextmanager
def serving():
    """A connection to a new server, once that has gone quiet."""
    command = [*EMAGE_CLUSTER, "serve", "--db", "lab.db", "--port", "0", "--workspaces", "visitors"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = re.search(r"http://([^/]+)", server.stderr.readline())[1]
            while is_busy(psutil.Process(server.pid)):
                pass
            yield HTTPConnection(address)
        finally:
            server.terminate()


def is_busy(server):
    return any(each.cpu_percent(0.1) > 15 for each in [server, *server.children()])


@contextmanager
def prepared(make, size):
    with TemporaryDirectory() as folder, chdir(folder):
        with ec.open_database("lab.db") as db:
            make(db, size)
        yield


def measure(make, features, small_only):
    """The cells of each feature's row."""
    rows = defaultdict(list)
    with prepared(make, SMALL), serving() as site:
        for feature in features:
            python = min(in_python(feature) for _ in range(3))
            turns = [(as_command(feature), seconds(process, _IMPORTS)) for _ in range(3)]
            command, imports = map(min, zip(*turns, strict=True))
            first, *again = (on_site(feature, site) for _ in range(3))
            ratio = verdict(command / imports, feature.most)
            rows[feature] += [python, command, ratio, first, first and min(again)]
    if not small_only:
        with prepared(make, USUAL):
            usual = {feature: in_python(feature) for feature in features}
        with prepared(make, LARGE), serving() as site:
            for feature in features:
                python = in_python(feature)
                growth = f"{python / usual[feature]:.0f}x"
                rows[feature] += [python, growth, as_command(feature), on_site(feature, site)]
    return rows


def verdict(ratio, most):
    return f"{ratio:.1f}x MISSED {most}x" if most and ratio > most else f"{ratio:.1f}x"


def show(*cells):
    texts = [f"{cell:.3f}" if isinstance(cell, float) else cell or "" for cell in cells]
    print("|", " | ".join(texts + [""] * (len(_TITLES) - len(texts))), "|", flush=True)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("words", nargs="*")
    parser.add_argument("--small", action="store_true", help="skip the larger sizes")
    options = parser.parse_args()

    def is_picked(name):
        return not options.words or not set(options.words).isdisjoint(name.split())

    warn_of_pinned_blas()
    compileall.compile_dir(Path(ec.__file__).parent, quiet=1)  # as an install does
    show(*_TITLES)
    show("---", *["---:"] * (len(_TITLES) - 1))
    if is_picked("help"):
        ours, bare = best_times(
            lambda: process([*EMAGE_CLUSTER, "--help"]),
            lambda: process([sys.executable, "-c", "pass"]),
        )
        show("--help, against `python -c pass`", None, ours, verdict(ours / bare, 10))
    for make, features in FEATURES.items():
        if picked := [each for each in features if is_picked(f"{make.__name__} {each.name}")]:
            for feature, cells in measure(make, picked, options.small).items():
                show(feature.name, *cells)


if __name__ == "__main__":
    main()
