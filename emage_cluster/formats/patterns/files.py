"""From a path to a picture: tell the format by the first bytes, and turn failures into messages."""

import stat
from pathlib import Path
from typing import Protocol

from emage_cluster.core.errors import UserError
from emage_cluster.core.limits import Limit
from emage_cluster.formats.patterns import bitmap, metaimage, nifti, npy, nrrd, roi, tiff, woolz
from emage_cluster.formats.patterns.picture import Picture
from emage_cluster.formats.reading import decoding


class Format(Protocol):
    """What a format's module provides."""

    NAME: str

    def recognises(self, head: bytes, name: str) -> bool:
        """Whether a file with these first bytes and this lower-case name is in the format."""

    def decode(self, path: Path) -> Picture:
        """Decode the whole file, calling `check_size` first. Damage may raise anything."""


FORMATS: tuple[Format, ...] = (bitmap, tiff, npy, nrrd, nifti, metaimage, roi, woolz)
"""In the order tried. Woolz has no magic number, so it comes last."""

_HEAD_BYTES = 512


def read_picture(path: Path) -> Picture:
    """Decode a file in any of the formats."""
    head = read_start(path, _HEAD_BYTES, Limit.PATTERN_BYTES)
    for candidate in FORMATS:
        if candidate.recognises(head, path.name.lower()):
            with decoding():
                return candidate.decode(path)
    names = ", ".join(candidate.NAME for candidate in FORMATS)
    raise UserError(f"found a file that starts with {head[:12]!r}; expected one of {names}")


def read_start(path: Path, count: int, limit: Limit) -> bytes:
    """Read up to `count` bytes of an ordinary file that is neither empty nor past the limit."""
    try:
        status = path.stat()
    except ValueError as error:
        raise UserError("found a character that no file name can hold") from error
    if not stat.S_ISREG(status.st_mode):
        raise UserError("found a folder or a device; expected a file")
    if not status.st_size:
        raise UserError("found an empty file; expected a picture")
    limit.check(status.st_size)
    with path.open("rb") as file:
        return file.read(min(count, status.st_size))
