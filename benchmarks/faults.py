"""`kill -9` and a full disk, while commands write. Linux only.

    python -m benchmarks.faults [STEP...] [--turns 100] [--small-disk FOLDER]

Afterwards the database must open, pass SQLite's checks and hold all or none of the step, and each
output file must be whole. `--small-disk` names a file system of about 30 MB, such as a tmpfs, to
fill. Without one, a limit on the size of files stands in for it.
"""

import argparse
import multiprocessing
import os
import resource
import shutil
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from random import Random

import numpy as np
import psutil
from click.testing import CliRunner
from PIL import Image

from benchmarks.masks import blobs
from emage_cluster import cli
from emage_cluster.store.database import open_database

_IMPORT = "import ../{}.tsv --space simulated --replace"
_ANALYSE = "analyse --space simulated --clusters 3 --out results"
STEPS = {
    "first-import": ([], _IMPORT.format("all")),
    "import": ([_IMPORT.format("half")], _IMPORT.format("all")),
    "analyse": ([_IMPORT.format("all"), f"{_ANALYSE} --min-size 900"], _ANALYSE),
    "compendium": (["compendium add ../0.pcl"], "compendium add ../1.pcl ../2.pcl"),
}
"""The commands that set the scene, and the one that fails."""

_DIFFER_EACH_RUN = {"revision", "lineage", "created", "token"}
_SMALL_DISK_BYTES = 100_000_000

# Each command is forked from a process that has done the imports, and nothing else.
_PROCESSES = multiprocessing.get_context("forkserver")
_WORKFLOWS = ("spatial.importing", "spatial.analyse", "spatial.catalogue", "compendium.adding")
_PROCESSES.set_forkserver_preload(
    ["polars", "numba", "click.testing", *(f"emage_cluster.workflows.{n}" for n in _WORKFLOWS)]
)


def write_inputs(folder: Path, count: int) -> None:
    """Simulated masks with two manifests, and three simulated datasets."""
    rows = ["id\tgene\tmask\n"]
    for at, mask in enumerate(blobs(count, (128, 192))):
        Image.fromarray(mask).save(folder / f"{at}.png")
        rows.append(f"SIM:{at}\tgene{at}\t{at}.png\n")
    (folder / "all.tsv").write_text("".join(rows))
    (folder / "half.tsv").write_text("".join(rows[::2]))
    for at in range(3):
        values = np.random.default_rng(at).normal(size=(5 * count, 20)).round(3)
        lines = [["ID", *(f"array{n}" for n in range(20))]]
        lines += [[f"gene{n}", *map(str, row)] for n, row in enumerate(values)]
        (folder / f"{at}.pcl").write_text("".join("\t".join(line) + "\n" for line in lines))


def _command(line: str, folder: Path, most_bytes: int | None, answers) -> None:
    os.chdir(folder)
    if most_bytes is not None:
        resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes))
    result = CliRunner().invoke(cli.main, [*line.split(), "--db", "lab.db"], catch_exceptions=False)
    answers.send((result.stderr if result.exit_code else "", _written(os.getpid())))


def _written(pid: int) -> int:
    return psutil.Process(pid).io_counters().write_chars


def _start(line: str, folder: Path, most_bytes: int | None = None):
    answer, answers = _PROCESSES.Pipe(duplex=False)
    process = _PROCESSES.Process(target=_command, args=(line, folder, most_bytes, answers))
    process.start()
    return process, answer


def _run(line: str, folder: Path, most_bytes: int | None = None) -> tuple[str, int]:
    """The command's error message, if any, and the bytes that it wrote."""
    process, answer = _start(line, folder, most_bytes)
    process.join()
    assert process.exitcode == 0, f"`{line}` crashed"
    return answer.recv()


def _stored(folder: Path) -> dict[str, list[tuple]]:
    with open_database(folder / "lab.db") as db:
        assert db.execute("pragma integrity_check").fetchall() == [("ok",)]
        assert not db.execute("pragma foreign_key_check").fetchall()
        return {
            table.name: [
                tuple(value for name, value in row.items() if name not in _DIFFER_EACH_RUN)
                for row in table.rows
            ]
            for table in db.tables
        }


def _outputs(folder: Path) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in folder.glob("results/[!.]*")}


class Trial:
    """One step, with the states before and after it. `folder` holds the inputs."""

    def __init__(self, step: str, folder: Path) -> None:
        scene, self.line = STEPS[step]
        self.start, self.folder = folder / f"before-{step}", folder / "turn"
        self.start.mkdir()
        for line in scene:
            assert not (message := _run(line, self.start)[0]), message
        self._reset()
        self.before = _stored(self.folder), _outputs(self.folder)
        for _ in range(2):  # the first run may also write compiled kernels
            self._reset()
            message, self.written = _run(self.line, self.folder)
            assert not message, message
        self.after = _stored(self.folder), _outputs(self.folder)
        assert self.before[0] != self.after[0]

    def kill(self, share: float) -> str | None:
        """Kill it once it has written this share of its bytes. None if it finished first."""
        self._reset()
        process, answer = _start(self.line, self.folder)
        with suppress(psutil.Error):
            while process.is_alive() and _written(process.pid) <= share * self.written:
                time.sleep(1e-4)
        process.kill()
        process.join()
        with suppress(EOFError):
            answer.recv()
            return None
        verdict = self._verdict()
        if any(self.folder.rglob("*.partial")):
            assert not _run(self.line, self.folder)[0]
            assert not any(self.folder.rglob("*.partial")), "the next run left a partial file"
            verdict += ", partial files cleared"
        return verdict

    def fill(self, share: float, is_small_disk: bool = False) -> str:
        """Leave it this share of the room that it needs. Gives the verdict and the message."""
        self._reset()
        if is_small_disk:
            free, filler = shutil.disk_usage(self.folder).free, self.folder / "filler"
            filler.write_bytes(bytes(max(free - int(share * self.written), 0)))
            message, _ = _run(self.line, self.folder)
            filler.unlink()
        else:  # the bytes go to about two files: SQLite's log, then the database
            message, _ = _run(self.line, self.folder, int(share * self.written / 2))
        assert not any(self.folder.rglob("*.partial"))
        if not message:
            assert (_stored(self.folder), _outputs(self.folder)) == self.after
        return f"{self._verdict()}; {message.strip() or 'there was room'}"

    def _reset(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        shutil.copytree(self.start, self.folder)

    def _verdict(self) -> str:
        stored, outputs = _stored(self.folder), _outputs(self.folder)
        (old_rows, old), (new_rows, new) = self.before, self.after
        assert stored in (old_rows, new_rows), "the database holds part of the step"
        is_old, is_new = (outputs.items() <= files.items() for files in (old, new))
        assert is_old or is_new, "the files are not whole, or not all from one run"
        verdict = f"{'all' if stored == new_rows else 'none'} stored"
        if new:
            some = "some " if len(outputs) < len(new) else ""
            verdict += f", {some}{'old' if is_old else 'new'} files"
        return verdict


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("steps", nargs="*", default=list(STEPS), help=", ".join(STEPS))
    parser.add_argument("--turns", type=int, default=100)
    parser.add_argument("--small-disk", type=Path)
    options, random = parser.parse_args(), Random(0)
    if options.small_disk and shutil.disk_usage(options.small_disk).total > _SMALL_DISK_BYTES:
        parser.error("--small-disk is filled to the brim, so it must be under 100 MB")
    for step in options.steps:
        with tempfile.TemporaryDirectory(dir=options.small_disk) as folder:
            write_inputs(Path(folder), 200)
            trial, kills = Trial(step, Path(folder)), Counter[str]()
            while kills.total() < options.turns:
                share = random.random() ** 2  # the commit comes early, and a signal takes time
                kills.update(filter(None, [trial.kill(share)]))
            shares = np.linspace(0, 1, options.turns // 5, endpoint=False)
            fills = Counter(trial.fill(share, bool(options.small_disk)) for share in shares)
        for fault, verdicts in ("kill -9", kills), ("full disk", fills):
            for verdict, times in verdicts.most_common():
                print(f"| {step} | {fault} | {times} | {verdict} |", flush=True)


if __name__ == "__main__":
    main()
