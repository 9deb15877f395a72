"""Output files that appear whole or not at all."""

import os
import platform
import re
import secrets
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import lru_cache
from pathlib import Path

from emage_cluster.core.progress import Progress, silent

Chunks = Iterator[bytes | memoryview]
"""A file as it is produced, for the disk or for a download."""

Files = Mapping[str, Callable[[], Chunks]]
"""Files by name, each made only when it is asked for."""

# A partial file names its machine and process, so that a later run can tell that it is abandoned.
_PREFIX = f".emage-cluster-{zlib.crc32(os.fsencode(platform.node())):08x}"
_PARTIAL = re.compile(rf"{re.escape(_PREFIX)}-([0-9]{{1,9}})-[0-9a-f]+\.partial")


def one_chunk(content: bytes | str) -> Chunks:
    """A file that is small enough to make at once."""
    yield content.encode() if isinstance(content, str) else content


def numbered_stem(number: int, name: str) -> str:
    """A file's name for one of many IDs, which may differ only in what a name cannot hold."""
    return f"{number}_{re.sub(r'[^A-Za-z0-9-]+', '_', name)[:80]}"


def write_files(files: Files, folder: Path, progress: Progress = silent) -> None:
    """Write a set of files together, into a folder that is made if it is new."""

    def in_turn() -> Iterator[tuple[Path, Chunks]]:
        for done, (name, chunks) in enumerate(files.items()):
            progress("Writing files", done, len(files))
            yield folder / name, chunks()

    folder.mkdir(parents=True, exist_ok=True)
    write_together(in_turn())


def write_whole(path: Path, chunks: Iterable[bytes | memoryview]) -> None:
    """Write beside `path`, and rename once the last chunk is in."""
    write_together([(path, chunks)])


def write_together(files: Iterable[tuple[Path, Iterable[bytes | memoryview]]]) -> None:
    """Rename no file until all are written, so that a failure cannot mix two runs' results."""
    partials: dict[Path, Path] = {}
    try:
        for path, chunks in files:
            _remove_abandoned(path.absolute().parent)
            partial = _hidden_beside(path)
            partials[partial] = path
            with _reported_as(path, partial), partial.open("xb") as file:
                file.writelines(chunks)
        _rename_all(partials)
    except BaseException:
        for partial in partials:
            with suppress(OSError):
                partial.unlink()
        raise


def _hidden_beside(path: Path) -> Path:
    return path.with_name(f"{_PREFIX}-{os.getpid()}-{secrets.token_hex(4)}.partial")


def _rename_all(partials: Mapping[Path, Path]) -> None:
    """Set the old files aside first, so that even a kill leaves no old one beside a new one."""
    is_set = len(partials) > 1  # a single file is replaced in one step
    old = {path: _hidden_beside(path) for path in partials.values() if is_set and path.is_file()}
    with ExitStack() as undo:
        for path, aside in old.items():
            undo.callback(path.replace(aside).replace, path)
        for partial, path in partials.items():
            with _reported_as(path, partial):
                partial.replace(path)
            if is_set:
                undo.callback(path.unlink)
        undo.pop_all()
    for aside in old.values():
        aside.unlink()


@contextmanager
def _reported_as(path: Path, partial: Path) -> Iterator[None]:
    """The user knows only the final name, and a full disk's error has none."""
    try:
        yield
    except OSError as error:
        if error.errno and error.filename in (None, str(partial)):
            error.filename = str(path)
        raise


@lru_cache(maxsize=64)  # once a folder: an export writes thousands of files
def _remove_abandoned(folder: Path) -> None:
    """Remove what killed processes left half written."""
    with suppress(OSError):
        for found in filter(None, map(_PARTIAL.fullmatch, os.listdir(folder))):  # noqa: PTH208
            import psutil

            if not psutil.pid_exists(int(found[1])):
                (folder / found[0]).unlink(missing_ok=True)
