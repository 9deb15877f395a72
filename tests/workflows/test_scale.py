"""Streaming and Dask must give the very files of a run in memory, which has oracles of its own."""

import os
import shutil
import signal
import socket
import sys
from pathlib import Path

import numpy as np
import pytest
from distributed import Client, LocalCluster

from emage_cluster import AnalysisOptions, UserError, analyse, list_analyses, similar
from emage_cluster.clustering import similarity_rows
from emage_cluster.core import dask_workers, memory
from emage_cluster.spatial import pair_counts, similarity
from emage_cluster.workflows.spatial import streaming
from tests.labs import import_lab, random_codes

SHAPE = (18, 36, 35)
CODES = random_codes(11, 40, SHAPE)
CODES[4] = 5
CODES[9] = 2
REGION = np.indices(SHAPE).sum(axis=0) < 55


@pytest.fixture
def lab(db, tmp_path):
    import_lab(db, tmp_path / "lab", CODES, template=np.pad(np.ones((14, 32, 31), bool), 2))
    return db


@pytest.fixture
def files(lab, tmp_path):
    """Analyse, and return the files with what was left out."""

    def run(options=None, **settings):
        shutil.rmtree(tmp_path / "out", ignore_errors=True)
        done = analyse(lab, "lab", options, out=tmp_path / "out", clusters=2, **settings)
        written = {path.name: path.read_bytes() for path in (tmp_path / "out").iterdir()}
        assert len(written) == 5
        return written, done.outcome.left_out

    return run


@pytest.fixture
def cramp(monkeypatch):
    """Leave room for only a few bricks at a time. Returns the list of the slabs then cut."""

    def shrink():
        slabs, cut = [], streaming.cut_slab
        monkeypatch.setattr(streaming, "cut_slab", lambda *a: slabs.append(a[1]) or cut(*a))
        monkeypatch.setattr(streaming, "_room", lambda count: 0)
        monkeypatch.setattr(streaming, "_BATCH_BYTES", 100_000)
        monkeypatch.setattr(similarity, "_TILE_SIDE", 16)
        monkeypatch.setattr(similarity_rows, "_STRIP_ROWS", 9)
        return slabs

    return shrink


@pytest.fixture(scope="module")
def cluster():
    loopback = {"host": "127.0.0.1", "dashboard_address": None}
    loopback["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as local,
        Client(local, set_as_default=False) as client,
    ):
        yield client


@pytest.mark.parametrize("kind", ["jaccard", "graded", "correlation"])
@pytest.mark.parametrize(
    ("choices", "region"),
    [
        ({}, None),
        ({"levels": "possible,strong", "min_size": 40}, REGION),
        ({"where": {"stage": ["late"]}}, None),
        ({"per_gene": True, "levels": "possible,moderate,strong"}, REGION),
    ],
)
def test_slabs_change_nothing(files, cramp, tmp_path, kind, choices, region):
    options = AnalysisOptions(similarity=kind, **choices)
    expected, before = files(options, region=region), set(tmp_path.iterdir())
    slabs = cramp()
    assert files(options, region=region) == expected
    assert len(slabs) > 10
    assert set(tmp_path.iterdir()) == before


def test_a_space_with_nothing_to_stream_says_so(db, tmp_path, cramp):
    import_lab(db, tmp_path, np.minimum(CODES[:3], 1))
    cramp()
    with pytest.raises(UserError, match="found 0 patterns to cluster"):
        analyse(db, "lab", AnalysisOptions("strong"))


def test_what_cannot_fit_is_refused_before_any_work(lab, monkeypatch, tmp_path):
    monkeypatch.setattr(memory, "_container_limit", lambda: 200_000_000)
    stages = []
    with pytest.raises(
        UserError, match="patterns needs 300 MB of memory; this container allows 200"
    ):
        analyse(lab, "lab", out=tmp_path / "out", progress=lambda *step: stages.append(step))
    assert not stages
    assert not (tmp_path / "out").exists()


def test_a_space_too_large_to_search_is_refused_with_its_size(lab, monkeypatch):
    monkeypatch.setattr(memory, "_container_limit", lambda: 1000)
    with pytest.raises(UserError, match=r"loading space lab needs 0\.\d+ MB of memory; this cont"):
        similar(lab, "A:0")


def test_too_little_scratch_space_is_refused(lab, cramp, monkeypatch):
    cramp()
    usage = shutil.disk_usage(Path.cwd())._replace(free=1000)
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: usage)
    with pytest.raises(UserError, match=r"need 0\.\d+ MB of scratch space; found 0\.001 MB free"):
        analyse(lab, "lab")


@pytest.mark.parametrize(
    "stage", ["Reading patterns", "Comparing patterns", "Comparing rows", "Building the tree"]
)
def test_an_interrupted_analysis_leaves_nothing(lab, cramp, tmp_path, stage):
    def interrupt(now, done, total):
        if now == stage:
            raise KeyboardInterrupt

    cramp()
    with pytest.raises(KeyboardInterrupt):
        analyse(lab, "lab", out=tmp_path / "out", progress=interrupt)
    assert not list_analyses(lab)
    assert not list(tmp_path.glob("out/*"))


@pytest.mark.parametrize("kind", ["jaccard", "graded", "correlation"])
def test_dask_changes_nothing(files, cluster, monkeypatch, kind):
    options = AnalysisOptions(similarity=kind)
    expected = files(options, region=REGION)
    for module, name in (pair_counts, "intersections"), (np, "matmul"):
        monkeypatch.setattr(module, name, None)  # so this process cannot do the arithmetic
    assert files(options, region=REGION, scheduler=cluster.scheduler.address) == expected


@pytest.mark.parametrize("stage", ["Comparing patterns", "Comparing rows"])
def test_killing_every_worker_midway_changes_nothing(files, cramp, cluster, monkeypatch, stage):
    expected, killed = files(), []
    cluster.wait_for_workers(2, timeout=60)
    slabs = cramp()
    monkeypatch.setattr(streaming, "plan_slabs", lambda *_: [range(7), range(7, 18)])
    monkeypatch.setattr(similarity, "_TILE_SIDE", 4)
    monkeypatch.setattr(similarity_rows, "_STRIP_ROWS", 4)

    def kill(now, done, total):
        if now == stage and not killed:
            killed.extend(cluster.run(os.getpid).values())
            for worker in killed:
                os.kill(worker, signal.SIGKILL)  # their nannies start new, empty ones

    assert files(scheduler=cluster.scheduler.address, progress=kill) == expected
    assert len(killed) == len(slabs) == 2
    assert cluster.run(os.getpid), "new workers have finished the job"


def test_another_release_is_refused(lab, cluster, monkeypatch):
    monkeypatch.setattr(dask_workers, "RELEASE", "99")
    with pytest.raises(UserError, match=r"found emage-cluster \S+ on the .*expected release 99"):
        analyse(lab, "lab", scheduler=cluster.scheduler.address)


def test_a_scheduler_without_workers_is_refused(lab):
    quiet = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=0, host="127.0.0.1", scheduler_kwargs=quiet) as empty,
        pytest.raises(UserError, match="found no workers"),
    ):
        analyse(lab, "lab", scheduler=empty.scheduler_address)


def test_an_absent_scheduler_is_one_message(lab, run, tmp_path, monkeypatch):
    monkeypatch.setattr(dask_workers, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        arguments = ["--space", "lab", "--db", tmp_path / "lab.db", "--scheduler", address]
        assert "expected a running Dask scheduler" in run("analyse", *arguments, status=1).stderr


@pytest.mark.parametrize("address", ["", " ", "nonsense://127.0.0.1:1", "tcp://127.0.0.1:port"])
def test_a_malformed_address_is_refused(lab, address):
    with pytest.raises(UserError, match="such as tcp://HOST:8786"):
        analyse(lab, "lab", scheduler=address)


def test_a_missing_extra_names_the_install_command(lab, monkeypatch):
    monkeypatch.delitem(sys.modules, dask_workers.__name__)
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(UserError, match=r"pip install 'emage-cluster\[dask\]'"):
        analyse(lab, "lab", scheduler="unused")
