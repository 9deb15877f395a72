"""An upload or a job in a workspace: a numbered folder, with its files and a record of them."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

import msgspec

from emage_cluster.core.errors import NotFoundError, UserError, counted, listing
from emage_cluster.formats.output import Chunks, write_whole

State = Literal["waiting", "running", "done", "failed", "cancelled"]

_RECORD = "entry.json"
_CHUNK_BYTES = 2**20
BLOCK_BYTES = 4096


class Entry(msgspec.Struct):
    """An upload, which is `done` on arrival, or a job.

    Attributes
    ----------
    kind
        What it is, in a word or two for the user: `table`, `k-means`.
    page
        The endpoint that shows it, given `number`.
    form
        Where in the workspace to try again with other options, if its job fails.
    facts
        What its job returned.
    message
        Why it failed.
    progress
        The stage that its job has reached, with the steps done and the steps in all.
    owner
        The server that is to run its job: a process ID and the time when that began.
    has_rows
        Whether its job changed the database. Removing such an entry would not undo that.
    supersedes
        The entries that go when its job succeeds.
    size
        The bytes that its files take.
    """

    number: int
    kind: str
    title: str
    page: str
    created: float
    state: State
    form: str = ""
    facts: dict[str, Any] = {}
    notes: list[str] = []
    message: str = ""
    progress: tuple[str, int, int] | None = None
    owner: tuple[int, float] | None = None
    has_rows: bool = False
    supersedes: list[int] = []
    size: int = 0
    location: str = ""

    @classmethod
    def load(cls, place: Path) -> "Entry":
        """Read the entry that is kept in this folder."""
        entry = msgspec.json.decode((place / _RECORD).read_bytes(), type=cls)
        entry.location = str(place)
        return entry

    def record(self) -> bytes:
        """Its fields as JSON, which stays true wherever the folder is moved."""
        return msgspec.json.encode(msgspec.structs.replace(self, location=""))

    def save(self) -> None:
        """Replace the record, all at once."""
        write_whole(self.place / _RECORD, [self.record()])

    @property
    def place(self) -> Path:
        """The folder that holds its record and its `folder`."""
        return Path(self.location)

    @property
    def folder(self) -> Path:
        """Where its files are."""
        return self.place / "files"

    @property
    def is_unfinished(self) -> bool:
        """Whether its job is waiting or running."""
        return self.state in ("waiting", "running")

    @property
    def is_spent(self) -> bool:
        """Whether it is a job that did its work and left nothing to look at."""
        return self.state == "done" and not (self.page or self.notes or self.size > BLOCK_BYTES)

    def names(self) -> list[str]:
        """The paths of its files within `folder`, sorted."""
        return sorted(self.name_of(path) for path in self.folder.rglob("*") if path.is_file())

    def name_of(self, path: Path) -> str:
        """How `names` lists one of its files."""
        return path.relative_to(self.folder).as_posix()

    def file(self, name: str) -> Path:
        """One of its files. The name may come from a visitor."""
        with suppress(OSError, ValueError):
            path = Path(os.path.normpath(self.folder / name))
            if path.is_relative_to(self.folder) and path.is_file():
                return path
        raise NotFoundError(f"{self.title} has no file named {name!r}")

    def only_file(self) -> Path:
        """The file of an upload that should hold just one."""
        if len(names := self.names()) != 1:
            found = f"{counted(len(names), 'file')} ({listing(names)})"
            raise UserError(f"found {found}; expected one", where=self.kind)
        return self.folder / names[0]

    def contents(self) -> Iterator[tuple[str, Chunks]]:
        """Each of its files by name, to be read in pieces."""
        return ((name, file_chunks(self.folder / name)) for name in self.names())


def file_chunks(path: Path) -> Chunks:
    """A file in pieces, of which even an empty file has one."""
    with path.open("rb") as file:
        yield file.read(_CHUNK_BYTES)
        yield from iter(lambda: file.read(_CHUNK_BYTES), b"")


def folder_bytes(folder: Path) -> int:
    """The disk space under a folder, which may be changing. A small file fills a whole block."""
    total = 0
    for parent, _, names in os.walk(folder):
        total += BLOCK_BYTES
        for name in names:
            with suppress(FileNotFoundError):
                total += max(Path(parent, name).stat().st_size, BLOCK_BYTES)
    return total
