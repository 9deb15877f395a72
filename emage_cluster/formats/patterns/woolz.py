"""Woolz (.wlz), the format of EMAGE's domains, plain or gzipped.

A file is a type byte, a domain, its values if any, and properties. A 2-D domain is a box with the
runs of each line, and a 3-D one is a 2-D domain for each plane. Values follow the runs. Bounds are
inclusive and lie in the model's frame, so they may be negative. Numbers are little-endian, except
that a 32-bit float has its halves swapped and one added to its top byte.
"""

import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

import numpy as np

from emage_cluster.core.arrays import Array, Indices, Mask
from emage_cluster.core.errors import UserError
from emage_cluster.core.limits import Limit
from emage_cluster.formats.patterns.picture import Picture, check_size, from_samples
from emage_cluster.formats.reading import read_up_to, unpacked

NAME = "Woolz"

_FLAT, _SOLID, _EMPTY, _COMPOUNDS = 1, 2, 127, (80, 81)
_OTHER_OBJECTS = {30: "a spline"}
_INTERVALS, _RECTANGLE = 1, 2
_INT, _SHORT, _BYTE, _FLOAT, _DOUBLE, _RGBA = 1, 2, 3, 4, 5, 7
_GREY_TYPES = {_INT: "<i4", _SHORT: "<i2", _BYTE: "u1", _DOUBLE: "<f8", _RGBA: "4u1"}
_PROPERTY_LAYOUTS = {0: (0, 0), 180: (0, 1), 181: (377, 2), 182: (0, 1), 183: (0, 1), 184: (0, 2)}
"""By tag: a property's fixed bytes, and the strings that follow them."""
_GREY_PROPERTY = 183
_SPLIT = "expected one. Save each domain in a file of its own"


def recognises(head: bytes, name: str) -> bool:
    """Woolz has no magic number: go by the name, or by a start that suits a domain."""
    starts = (b"\x01\x01", b"\x01\x02", b"\x02\x01", b"\x02\x02")
    return name.endswith((".wlz", ".wlz.gz")) or head.startswith(starts) or head == bytes([_EMPTY])


def decode(path: Path) -> Picture:
    """Decode one domain object to its tight box. Without values, the picture is its domain."""
    with path.open("rb") as file:
        stream = _Stream(unpacked(file))
        kind = stream.byte()
        if kind == _EMPTY:
            stream.end()
            return _assemble({}, {}, 2)
        if kind in (_FLAT, _SOLID):
            return _read_flat(stream) if kind == _FLAT else _read_solid(stream)
    if kind in _COMPOUNDS:
        raise UserError(f"found a compound of several Woolz objects; {_SPLIT}")
    found = _OTHER_OBJECTS.get(kind, f"an object of type {kind}")
    raise UserError(f"found {found}; expected a 2-D or 3-D Woolz domain")


class _Stream:
    """Woolz's bytes and numbers, read in turn."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file

    def take(self, count: int) -> bytearray:
        if count < 0:
            raise ValueError("a count is negative")
        Limit.PATTERN_BYTES.check(self._file.tell() + count)
        if len(data := read_up_to(self._file, count)) < count:
            raise EOFError("it ends inside a Woolz object")
        return data

    def byte(self) -> int:
        return self.take(1)[0]

    def byte_or_end(self) -> int:
        return int.from_bytes(self._file.read(1))

    def integers(self, count: int) -> list[int]:
        return list(map(int, self.numbers(_INT, count)))

    def numbers(self, grey_type: int, count: int) -> Array:
        if grey_type == _FLOAT:
            stored = np.frombuffer(self.take(4 * count), np.uint8).reshape(-1, 4)
            ieee = stored.take([2, 3, 0, 1], axis=1) - np.array([0, 0, 0, 1], np.uint8)
            return ieee.view("<f4").ravel()
        if grey_type not in _GREY_TYPES:
            raise ValueError(f"{grey_type} is not a grey type")
        dtype = np.dtype(_GREY_TYPES[grey_type])
        return np.frombuffer(self.take(count * dtype.itemsize), dtype)

    def end(self) -> None:
        if self._file.read(2) not in (b"", b"\0"):  # one zero may close a file
            raise UserError(f"found several Woolz objects, or bytes after the first; {_SPLIT}")


@dataclass(frozen=True)
class _Plane:
    """A 2-D domain in its tight box."""

    corner: tuple[int, int]
    shape: tuple[int, int]
    lengths: Indices
    """Of the stretches outside and inside, in turn, reading the box line by line."""

    @property
    def area(self) -> int:
        return int(self.lengths[1::2].sum())

    def mask(self) -> Mask:
        return np.repeat(np.arange(len(self.lengths)) % 2 == 1, self.lengths).reshape(self.shape)


def _read_flat(stream: _Stream) -> Picture:
    plane = _read_plane(stream)
    values = _read_values(stream, plane)
    _skip_properties(stream)
    return _assemble({0: plane} if plane else {}, {} if values is None else {0: values}, 2)


def _read_solid(stream: _Stream) -> Picture:
    kind = stream.byte()
    if kind not in (0, 1, 2):
        raise UserError(f"found a 3-D object of kind {kind}; expected planes of a Woolz domain")
    depths, sizes = range(0), [1.0, 1.0, 1.0]
    if kind:
        first, last, *_ = stream.integers(6)
        sizes = [float(str(size)) for size in stream.numbers(_FLOAT, 3)[::-1]]  # 0.1 stays 0.1
        depths = range(first, last + 1)
        stream.numbers(_FLOAT, len(depths))
    planes = {z: plane for z in depths if (plane := _read_plane(stream))}
    values = {}
    if table := stream.byte():
        if table != 1:
            raise _tiled()
        stream.integers(1)  # the background
        for z in depths:
            if (plane_values := _read_values(stream, planes.get(z))) is not None:
                values[z] = plane_values
    _skip_properties(stream)
    is_stated = sizes != [1, 1, 1] and all(0 < size < math.inf for size in sizes)
    return replace(_assemble(planes, values, 3), voxel_size=tuple(sizes) if is_stated else None)


def _read_plane(stream: _Stream) -> _Plane | None:
    kind = stream.byte()
    if not kind:
        return None
    if kind not in (_INTERVALS, _RECTANGLE):
        raise ValueError(f"{kind} is not a kind of 2-D domain")
    top, bottom, left, right = stream.integers(4)
    height, width = bottom - top + 1, right - left + 1
    if height < 0 or width < 0:
        raise ValueError("a box ends before it starts")
    if kind == _RECTANGLE:
        Limit.VOXELS.check(height * width)
        lengths = np.array([0, height * width])
        return _Plane((top, left), (height, width), lengths) if height * width else None
    counts = stream.numbers(_INT, height)
    if (counts < 0).any():
        raise ValueError("a count is negative")
    runs = stream.numbers(_INT, 2 * int(counts.sum())).reshape(-1, 2).astype(np.int64)
    if not len(runs):
        return None
    if runs.min() < 0 or runs.max() >= width or (runs[:, 0] > runs[:, 1]).any():
        raise ValueError("a run lies outside its box")
    return _tight_plane(np.repeat(np.arange(height), counts) + top, runs + left)


def _tight_plane(lines: Indices, runs: Indices) -> _Plane:
    top, left = int(lines[0]), int(runs.min())
    height, width = int(lines[-1]) - top + 1, int(runs.max()) - left + 1
    Limit.VOXELS.check(height * width)
    changes = ((lines - top) * width)[:, None] + runs - [left, left - 1]
    lengths = np.diff(changes.ravel(), prepend=0, append=height * width)
    if (lengths < 0).any():
        raise ValueError("runs overlap")
    return _Plane((top, left), (height, width), lengths)


def _read_values(stream: _Stream, plane: _Plane | None) -> Array | None:
    grey_type = stream.byte()
    if not grey_type:
        return None
    if grey_type > _RGBA:
        raise _tiled()
    packing = stream.byte()
    stream.numbers(_DOUBLE if grey_type == _DOUBLE else _INT, 1)  # the background
    area = plane.area if plane else 0
    if grey_type not in (_INT, _SHORT):
        return stream.numbers(grey_type, area)
    if not grey_type <= packing <= _BYTE:
        raise ValueError(f"{packing} is not a packing of integers")
    return stream.numbers(packing, area).astype(_GREY_TYPES[grey_type])


def _tiled() -> UserError:
    return UserError("found tiled or unknown values; expected a Woolz object saved without tiles")


def _skip_properties(stream: _Stream) -> None:
    """Pass over the properties, to learn whether the file ends with them."""
    kind = stream.byte_or_end()
    if kind == 1:
        stream.take(stream.integers(1)[0] - 4)
    elif kind == 2:
        for _ in range(stream.integers(1)[0]):
            tag = stream.byte()
            if tag not in _PROPERTY_LAYOUTS:
                raise ValueError(f"{tag} is not a kind of property")
            fixed_bytes, strings = _PROPERTY_LAYOUTS[tag]
            stream.take(fixed_bytes)
            for _ in range(strings):
                stream.take(stream.integers(1)[0])
            if tag == _GREY_PROPERTY:
                stream.numbers(stream.byte(), 1)
    elif kind:
        raise ValueError(f"{kind} is not a kind of property list")
    stream.end()


def _assemble(planes: dict[int, _Plane], values: dict[int, Array], dimensions: int) -> Picture:
    """Lay the planes, and their values, in the box that just holds them."""
    if not planes:
        return Picture(np.zeros((0,) * dimensions, bool), origin=(0,) * dimensions)
    starts = np.array([(z, *plane.corner) for z, plane in planes.items()])
    ends = starts + np.array([(1, *plane.shape) for plane in planes.values()])
    origin = starts.min(axis=0)
    shape = tuple(ends.max(axis=0) - origin)
    dtype = np.result_type(bool, *{table.dtype for table in values.values()})
    samples = max((table.shape[1:] for table in values.values()), default=()) or (1,)
    check_size(shape, samples[0] * dtype.itemsize)

    domain = np.zeros(shape, bool)
    filled = np.zeros(shape + samples, dtype) if values else domain[..., None]
    for (z, plane), start, end in zip(planes.items(), starts - origin, ends - origin, strict=True):
        box = start[0], slice(start[1], end[1]), slice(start[2], end[2])
        domain[box] = plane.mask()
        if z in values:
            filled[box][domain[box]] = values[z].reshape(plane.area, -1)
    if dimensions == 2:
        domain, filled, origin = domain[0], filled[0], origin[1:]
    return replace(from_samples(filled), domain=domain, origin=tuple(origin.tolist()))
