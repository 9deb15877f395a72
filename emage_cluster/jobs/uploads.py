"""Putting uploaded files in an entry's folder, and nowhere else."""

import re
import shutil
from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from typing import BinaryIO, NamedTuple

from emage_cluster.core.errors import UserError, counted
from emage_cluster.core.limits import Limit
from emage_cluster.formats.archive import confined, open_zip
from emage_cluster.formats.reading import decoding, reading
from emage_cluster.jobs.entries import BLOCK_BYTES, Entry
from emage_cluster.jobs.workspace import Workspace

_LITTER = {"__macosx", "thumbs.db", "desktop.ini"}
_FIJI_SELECTION = re.compile(r"\d{4,}(-\d{4,}){1,2}(-\d+)?\.roi")


class Arrival(NamedTuple):
    """A file under the name that its sender gave it, and the temporary file that holds it."""

    name: str
    path: Path


def keep_upload(workspace: Workspace, files: list[Arrival], kind: str, page: str) -> Entry:
    """Move files into a new entry. A ZIP is unpacked; a system's hidden files are dropped."""
    if not files:
        raise UserError("found no file; choose one to upload")
    with workspace.adding(kind, _title(files), page) as entry:
        workspace.check_room(sum(file.path.stat().st_size for file in files))
        count = len(files)
        archives = set(filter(_is_archive, files))
        for file in files:
            with reading(file.name):
                if file in archives:
                    count = _unpack(workspace, file, entry.folder, count - 1, len(archives) > 1)
                elif not _is_litter(file.name):
                    shutil.move(file.path, _destination(entry.folder, file.name))
        if not any(entry.folder.iterdir()):
            raise UserError("found no files, other than hidden ones", where=entry.title)
    return entry


def _title(files: list[Arrival]) -> str:
    tops = {file.name.split("/")[0] for file in files}
    return tops.pop() if len(tops) == 1 else f"{counted(len(files), 'file')} ({files[0].name}, …)"


def _is_archive(file: Arrival) -> bool:
    """Fiji keeps the outlines of one pattern in a ZIP, known by its name or else by theirs."""
    name = PurePosixPath(file.name).name.lower()
    if not name.endswith(".zip") or "roiset" in name or _is_litter(file.name):
        return False
    with reading(file.name), decoding(), open_zip(file.path) as (_, members):
        return not (members and all(_FIJI_SELECTION.fullmatch(one.filename) for one in members))


def _is_litter(name: str) -> bool:
    return any(part[0] == "." or part.lower() in _LITTER for part in confined(name).parts)


def _unpack(workspace: Workspace, file: Arrival, folder: Path, count: int, has_peers: bool) -> int:
    """Unpack a ZIP where it lay. Returns the count of files so far.

    One of several gets a folder of its own name, unless it holds a single folder.
    """
    with decoding(), open_zip(file.path) as (archive, members):
        members = [member for member in members if not _is_litter(member.filename)]
        Limit.UPLOAD_FILES.check(count + len(members))
        paths, own = [confined(member.filename) for member in members], confined(file.name)
        is_loose = len({path.parts[0] for path in paths}) > 1 or any(
            len(path.parts) == 1 for path in paths
        )
        base = own.with_suffix("") if has_peers and is_loose else own.parent
        names = [str(base / path) for path in paths]
        # `zipfile` yields no more than a member declares.
        workspace.check_room(
            sum(max(member.file_size, BLOCK_BYTES) for member in members)
            + BLOCK_BYTES * len(_folders(names))
        )
        for member, name in zip(members, names, strict=True):
            with archive.open(member) as source, _create(folder, name) as target:
                shutil.copyfileobj(source, target)
    return count + len(members)


def _folders(names: Iterable[str]) -> set[PurePosixPath]:
    return {parent for name in names for parent in confined(name).parents}


def _create(folder: Path, name: str) -> BinaryIO:
    return _destination(folder, name).open("xb")


def _destination(folder: Path, name: str) -> Path:
    path = folder / confined(name)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.exists():
            raise FileExistsError
    except (FileExistsError, NotADirectoryError):
        raise UserError(f"found the name {name!r} twice; expected each file once") from None
    return path
