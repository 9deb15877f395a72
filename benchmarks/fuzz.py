"""Damaged files for the parsers written here: each must give a result or a `UserError`.

    python -m benchmarks.fuzz [TARGET...] [--seconds 600] [--seed 0]

Each target runs in a process of its own, under a memory cap, for that much processor time. An
input is a finding if it raises anything else, warns, is slow, or ends the process. The first
input of each kind is kept in the folder that the report names.
"""

import argparse
import faulthandler
import gzip
import multiprocessing
import re
import resource
import shutil
import signal
import sys
import tempfile
import time
import traceback
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path
from random import Random

from benchmarks.fuzz_targets import TARGETS, Files, packed
from benchmarks.harness import SHARED_DATA
from emage_cluster.core.errors import UserError
from emage_cluster.core.limits import Limit

MEMORY_CAP = 2_000_000_000
# In proportion to the cap, and so that a mutation that makes a huge, valid file stays quick.
SMALL_LIMITS = {Limit.VOXELS: 2**21, Limit.TABLE_BYTES: 2**24}
SLOW_SECONDS = 5
HUNG_SECONDS = 600

_INTEGERS = [0, 1, 2, 7, 127, 255, 2**15, 2**16, 2**29, 2**31 - 1, -1, -2, -(2**31)]
_WORDS = [
    *"\t,;\r\n\"'#!^ .-:|[]{}\\\0\x0b\x1c\x85\xa0\u2028\ufeff−é²٣",
    *["", "\r\n", '""', "# ", "NA", "nan", "inf", "1e999", "1e308", "-1e308", "1e-999", "0", "-1"],
    *["1,234", "1.234,5", "<0.5", "#DIV/0!", "999999999", "9" * 5000, "x" * 300, "2020-09-02"],
    *["ID", "GID", "AID", "NAME", "GWEIGHT", "GORDER", "EWEIGHT", "EORDER", "Total", "#1.3"],
    *["NODEID", "TIME", "NODE1X", "GENE0X", "[Term]", "[Typedef]", "is_a:", "id:", "NOT"],
]
_PARTS = [re.compile(rb"(\n)"), re.compile(rb"([\t,;\n])"), re.compile(rb"([\s<>\"=:])")]


def _overwrite(data: bytes, random: Random) -> bytes:
    """Change a byte or a 32-bit count, most often near the start, where headers are."""
    at = random.randint(0, min(len(data), random.choice([40, 300, len(data)])))
    new = random.choice([*_INTEGERS, random.randrange(256)]).to_bytes(4, "little", signed=True)
    width = random.choice([1, 4])
    return data[:at] + new[:width] + data[at + width :]


def _splice(data: bytes, random: Random) -> bytes:
    """Cut the file short, or drop or repeat a stretch."""
    end, start = random.randint(0, len(data)), random.randint(0, len(data))
    return data[:end] + data[random.choice([start, end + 1, len(data)]) :]


def _edit(data: bytes, random: Random) -> bytes:
    """Replace, extend, drop or repeat a line, a cell or a word, once or wherever it stands."""
    parts = random.choice(_PARTS).split(data)
    at = random.randrange(min(len(parts), random.choice([8, 40, len(parts)])))
    old, word = parts[at], random.choice(_WORDS).encode()
    new = random.choice([word, word, word + old, old + word, b"", random.choice(parts)])
    if random.random() < 0.1 and len(new) < 100:
        return b"".join(new if part == old else part for part in parts)
    if random.random() < 0.1:
        new = b"".join(parts[at : at + 2])[:200] * random.choice([2, 3, 300]) + old
    return b"".join([*parts[:at], new, *parts[at + 1 :]])


def _mutated(data: bytes, random: Random) -> bytes:
    is_text = b"\0" not in data
    ways = [_overwrite, _splice, *[_edit if is_text else _overwrite] * 8]
    for _ in range(random.choice([1, 1, 2, 3, 8])):
        data = random.choice(ways)(data, random)
    return data


def _damaged(original: Files, random: Random) -> Files:
    """Damage one of the files, and now and then its wrapping too."""
    name = random.choice(list(original))
    files = packed({**original, name: _mutated(original[name], random)})
    name = random.choice(list(files))
    if random.random() < 0.05:
        files[name] = gzip.compress(files[name], 1, mtime=0)
    if random.random() < 0.03:
        files[name] = _mutated(files[name], random)
    return files


def outcomes(name: str, shared: Path, folder: Path, seed: int = 0) -> Iterator[str]:
    """Try input after input, each left in `folder`: "read", "refused", or what went wrong."""
    samples, random = list(TARGETS[name](shared)), Random(seed)
    while True:
        original, readers = random.choice(samples)
        files = _damaged(original, random)
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        for file, content in files.items():
            (folder / file).write_bytes(content)
        yield _outcome(random.choice(readers), folder / next(iter(files)))


def _outcome(read: Callable[[Path], object], path: Path) -> str:
    try:
        with warnings.catch_warnings(action="error", category=RuntimeWarning):
            read(path)
    except UserError:
        return "refused"
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # a panic in a Rust library is no Exception
        frames = traceback.extract_tb(error.__traceback__)
        ours = [frame for frame in frames if "emage_cluster" in frame.filename] or frames
        return f"{type(error).__name__} at {Path(ours[-1].filename).name}:{ours[-1].lineno}"
    return "read"


def _interrupt(*_: object) -> None:
    raise SystemExit  # no reader catches this, so an endless loop is reported with its place


def _fuzz(name: str, seconds: float, seed: int, folder: Path) -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
    for limit, most in SMALL_LIMITS.items():
        limit.most = most
    tally: Counter[str] = Counter()
    inputs = outcomes(name, SHARED_DATA, folder / name, seed)
    signal.signal(signal.SIGPROF, _interrupt)
    for turn in count():
        signal.setitimer(signal.ITIMER_PROF, 4 * SLOW_SECONDS)
        faulthandler.dump_traceback_later(HUNG_SECONDS, exit=True)  # for a loop outside Python
        start = time.process_time()
        outcome = next(inputs)
        if turn and outcome in ("read", "refused") and time.process_time() - start > SLOW_SECONDS:
            outcome = "slow"
        tally[outcome] += 1
        if outcome not in ("read", "refused") and tally[outcome] == 1:
            kept = shutil.copytree(folder / name, folder / f"{name}-{turn}")
            print(f"{name}: {outcome}: {kept}", flush=True)
        if time.process_time() > seconds:
            break
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
    read, refused = tally.pop("read", 0), tally.pop("refused", 0)
    cells = [name, f"{read:,} read", f"{refused:,} refused", f"{tally.total():,} findings"]
    print("|", " | ".join(cells), f"| {seconds:g} s | {peak:.0f} MB |", flush=True)
    sys.exit(bool(tally))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("targets", nargs="*", default=list(TARGETS), help=", ".join(TARGETS))
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    folder, failed = Path(tempfile.mkdtemp(prefix="fuzz-")), False
    for name in options.targets:
        arguments = name, options.seconds, options.seed, folder
        process = multiprocessing.get_context("spawn").Process(target=_fuzz, args=arguments)
        process.start()
        process.join()
        if process.exitcode:
            print(f"{name}: ended with status {process.exitcode}; last input: {folder / name}")
            failed = True
    if failed:
        sys.exit(1)
    shutil.rmtree(folder)


if __name__ == "__main__":
    main()
