import os
import signal
import subprocess
import sys

import numpy as np
import psutil
import pytest
import tifffile

import emage_cluster as ec
from emage_cluster.core import processes
from emage_cluster.workflows.spatial import loading
from tests.labs import import_lab, random_codes, write_lab

# No `if __name__ == "__main__"`, as in most scripts.
SCRIPT = """
import os, time
from emage_cluster.core import processes
processes._WORTHWHILE_SECONDS, processes.CORES = -1, 2
print("started", flush=True)
work = lambda at: time.sleep(0.2 * (at > 2)) or os.getpid()
try:
    for pid in processes.map_in_processes(work, range(999)):
        print(pid, flush=True)
except KeyboardInterrupt:
    pass
"""


@pytest.fixture
def always(monkeypatch):
    monkeypatch.setattr(processes, "_WORTHWHILE_SECONDS", -1)
    monkeypatch.setattr(processes, "CORES", 2)
    monkeypatch.setattr(loading, "_MOST_IN_BATCH", 2)


@pytest.mark.parametrize("count", [0, 1, 2, 3, 20])
def test_short_work_stays_here(count):
    done = processes.map_in_processes(lambda at: (at, os.getpid()), range(count))
    assert list(done) == [(at, os.getpid()) for at in range(count)]


def test_a_crash_is_one_message(always):
    with pytest.raises(ec.UserError, match="ended unexpectedly"):
        list(processes.map_in_processes(lambda at: at < 2 or os._exit(1), range(3)))


def test_an_import_keeps_its_order_and_its_messages(always, db, tmp_path, monkeypatch):
    codes = random_codes(0, 15, (20, 30))
    import_lab(db, tmp_path, codes)
    ec.export_space(db, "lab", tmp_path / "out")
    files = [f"out/annotations/{at + 1}_A_{at}.tif" for at in range(len(codes))]
    np.testing.assert_array_equal([tifffile.imread(tmp_path / name) for name in files], codes)

    monkeypatch.chdir(tmp_path)
    manifest = write_lab(tmp_path, codes, "B")
    (tmp_path / "B11.npy").unlink()
    with pytest.raises(ec.UserError, match=r"because of 1 row:\n.*line 13.*B11\.npy"):
        ec.import_manifest(db, manifest.name, "lab")


@pytest.mark.parametrize("stop", ["Ctrl-C", "kill -9"])
def test_no_process_outlives_a_script(tmp_path, stop):
    (tmp_path / "script.py").write_text(SCRIPT)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        [sys.executable, tmp_path / "script.py"], process_group=0, **pipes
    ) as run:
        *_, first, _, third = (run.stdout.readline() for _ in range(4))
        assert int(first) == run.pid != int(third)
        children = psutil.Process(run.pid).children()
        if stop == "Ctrl-C":
            os.killpg(run.pid, signal.SIGINT)
        else:
            run.kill()
        output, errors = run.communicate(timeout=30)  # which waits for all that share its pipes
    assert int(third) in [child.pid for child in children]
    assert "started" not in output
    assert stop == "kill -9" or not errors
