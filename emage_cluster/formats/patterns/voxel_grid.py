"""What NIfTI, NRRD and MetaImage share: a header, then bare numbers with x running fastest.

The numbers are read here, and not by those formats' libraries, which open any path that a header
names and unpack a stream of any length.
"""

import bz2
import io
import math
import re
import stat
import zlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import IO, Literal

import numpy as np

from emage_cluster.core.arrays import Array, Floats, Mask
from emage_cluster.core.errors import UserError
from emage_cluster.core.limits import Limit
from emage_cluster.formats.patterns.picture import Picture, check_size
from emage_cluster.formats.reading import read_up_to

Packing = Literal["raw", "deflate", "bzip2"]

HEADER_BYTES = 2**20
"""How far a text header is looked for."""

LPS = np.array([-1.0, -1.0, 1.0])
"""Turns ITK's frame (left, posterior, superior) into NIfTI's (right, anterior, superior)."""

_NO_DATA = -1
_PIECE = 2**20


def check_header(sizes: Sequence[int], dtype: np.dtype[np.generic]) -> None:
    """Refuse a grid that is too large, or holds no real numbers."""
    if dtype.kind not in "iuf":
        raise UserError(f"found voxels of type {dtype}; expected integers or real numbers")
    if len(sizes) < 2 or min(sizes) < 1:
        raise UserError(f"found the size {'×'.join(map(str, sizes))}; expected 2-D or 3-D")
    check_size(sizes, dtype.itemsize)


def open_data_file(header: Path, name: str) -> IO[bytes]:
    """Open the file that a header names, which must be an ordinary file beside it."""
    name = name.removeprefix("./")
    if name.strip(".") == "" or re.search(r"[/\\:\0]|%\d*d|^LIST\b", name):
        raise UserError(
            f"found the data file {name!r}; expected the name of one file beside the header, "
            "without a folder"
        )
    path = header.with_name(name)
    try:
        status = path.lstat()
    except OSError as error:
        raise UserError(f"its data file {name!r} is not beside it") from error
    if not stat.S_ISREG(status.st_mode):
        raise UserError(f"its data file {name!r} is a link, folder or device; expected a file")
    Limit.PATTERN_BYTES.check(status.st_size)
    return path.open("rb")


def skip(file: IO[bytes], count: int, data_bytes: int) -> None:
    """Pass over bytes before unpacked numbers. A count of −1 means that they end the file."""
    if count < -1:
        raise ValueError(f"it asks to skip {count} bytes")
    file.seek(*((-data_bytes, io.SEEK_END) if count == -1 else (count, io.SEEK_CUR)))


def read_numbers(
    file: IO[bytes], sizes: Sequence[int], dtype: np.dtype[np.generic], packing: Packing
) -> Array:
    """The rest of a file, as an array with `sizes` reversed. It must fit them exactly."""
    expected = math.prod(sizes) * dtype.itemsize
    if packing == "raw":
        data = read_up_to(file, expected + 1)
    else:
        data, either_header = bytearray(), zlib.MAX_WBITS | 32
        stream = (
            zlib.decompressobj(either_header) if packing == "deflate" else bz2.BZ2Decompressor()
        )
        while len(data) <= expected and not stream.eof:
            if not (piece := file.read(_PIECE)):
                raise EOFError("its compressed data ends early")
            data += stream.decompress(piece, expected + 1 - len(data))
    if len(data) != expected:
        found = "more" if len(data) > expected else f"{len(data):,}"
        raise ValueError(f"its header promises {expected:,} bytes of voxels, and it has {found}")
    return np.frombuffer(data, dtype).reshape(sizes[::-1])


def grid_picture(
    values: Array, spacing: Sequence[float] | Floats, directions: Floats | None, unit: float | None
) -> Picture:
    """Make the picture of ([z,] y, x) values. A single slice is 2-D.

    Parameters
    ----------
    spacing, directions
        For x, y and z: the voxel's edge, and where the axis points in NIfTI's frame.
    unit
        In µm, or None if the file has none.
    """
    values = values.astype(values.dtype.newbyteorder("="), copy=False)
    values = values[0] if values.ndim == 3 and len(values) == 1 else values
    edges = [float(edge) for edge in spacing[: values.ndim]]
    # Programs write 1 where nobody has told them a size.
    is_default = set(edges) == {1} and unit != 1
    is_stated = len(edges) == values.ndim and all(0 < edge < math.inf for edge in edges)
    sizes = tuple(float(f"{edge * (unit or 1):.6g}") for edge in reversed(edges))
    picture = Picture(
        values,
        voxel_size=sizes if is_stated and not is_default else None,
        orientation=None if directions is None else _orientation(directions[: values.ndim]),
    )
    if (no_data := _no_data(values)) is None:
        return picture
    return replace(picture, values=np.where(no_data, 0, values), no_data=no_data)


def several_channels(count: int) -> UserError:
    """The error for an axis that is not one of space."""
    return UserError(
        f"found {count} channels, layers or time points; expected one. Save the pattern's alone"
    )


def _orientation(directions: Floats) -> str | None:
    if not np.isfinite(directions).all() or not directions.any(axis=1).all():
        return None
    nearest = np.abs(directions).argmax(axis=1)
    return "".join(
        ("LPI", "RAS")[bool(direction[axis] > 0)][axis]
        for direction, axis in zip(directions, nearest, strict=True)
    )


def _no_data(values: Array) -> Mask | None:
    """The Allen Institute's mark is −1, among values that are otherwise never negative."""
    if values.dtype.kind == "u":
        return None
    marked: Mask = values == _NO_DATA
    is_signed_255 = values.dtype == np.int8 and values.max() <= 0
    if is_signed_255 or not 0 < np.count_nonzero(marked) == np.count_nonzero(values < 0):
        return None
    return marked
