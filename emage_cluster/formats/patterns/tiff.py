"""TIFF, with the axes and voxel sizes that ImageJ and OME add to it."""

from __future__ import annotations

import logging
import math
import struct
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from emage_cluster.core.arrays import Array
from emage_cluster.core.errors import UserError
from emage_cluster.formats.patterns import npy
from emage_cluster.formats.patterns.picture import (
    MICROMETRES,
    Picture,
    check_size,
    from_samples,
    upright,
)

if TYPE_CHECKING:
    from tifffile import TiffFile, TiffFrame, TiffPage, TiffPageSeries

NAME = "TIFF"

_WHITE_IS_ZERO, _BLACK_IS_ZERO, _RGB, _PALETTE, _CMYK, _YCBCR = 0, 1, 2, 3, 5, 6
_LZW, _JPEG = 5, (6, 7)
_PREMULTIPLIED_ALPHA, _ALPHA = 1, 2
_SLICE_AXES = "ZIQ"
"""Depth, and tifffile's letters for a run of pages and for an axis with no name."""

# tifffile logs damage and carries on. Here damage is an error, and is said once.
logging.getLogger("tifffile").addHandler(logging.NullHandler())


def recognises(head: bytes, name: str) -> bool:
    """Whether the file starts as a TIFF or BigTIFF does."""
    return head.startswith((b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"))


def decode(path: Path) -> Picture:
    """Decode a picture or a stack, from this file alone whatever others its header names."""
    import tifffile

    with tifffile.TiffFile(path, _multifile=False, is_mmstack=False, is_ndtiff=False) as file:
        _check_whole(file)
        series = [one for one in file.series if not one.keyframe.is_reduced] or file.series
        page = series[0].keyframe
        array, axes = _load(series, path)
        if axes[-3:] == "QYX" and array.shape[-1] < page.imagelength and array.shape[-1] <= 4:
            return npy.from_array(array)  # an array saved with its channels last
        if series[0].kind == "shaped" and axes == "SYX" and page.photometric == _RGB:
            axes = _axes_of_three_or_four_planes(array, file)
        picture = _arrange(array, axes, page)
        dimensions = picture.values.ndim - (picture.channels != "one")
        sizes = _voxel_size(file, page)[-dimensions:]
        is_stated = all(0 < size < math.inf for size in sizes)
        return replace(picture, voxel_size=sizes if is_stated else None)


def _check_whole(file: TiffFile) -> None:
    """tifffile would give the slices that are left of a cut-off stack, or fill in zeros."""
    handle, seen = file.filehandle, set()
    for page in _pages(file):
        if page.offset in seen:
            raise ValueError("its pages lead round in a circle")
        seen.add(page.offset)
        pieces = zip(page.dataoffsets, page.databytecounts, strict=True)
        if any(offset + length > handle.size for offset, length in pieces):
            raise EOFError("it ends inside a page")
    handle.seek(file.pages.next_page_offset or 0)
    if handle.read(file.tiff.offsetsize) != bytes(file.tiff.offsetsize) or not file.pages:
        raise EOFError("a page is missing")
    if file.is_imagej and not file.is_ome and file.series[0].kind == "generic":
        raise EOFError("it holds fewer slices than its header says")


def _pages(file: TiffFile) -> Iterator[TiffPage | TiffFrame]:
    """As frames where they are like the first: all their tags take longer than their pixels."""
    file.pages.useframes = True
    with suppress(IndexError):
        for index in count():
            try:
                yield file.pages[index]
            except RuntimeError:
                yield file.pages.get(index, aspage=True)
    file.pages.useframes = False


def _load(series: list[TiffPageSeries], path: Path) -> tuple[Array, str]:
    """The samples and their axes. A stack that was saved slice by slice is a series a slice."""
    first, page = series[0], series[0].keyframe
    is_alike = all((one.shape, one.dtype) == (page.shape, first.dtype) for one in series)
    if len(series) > 1 and (first.kind == "ome" or not is_alike):
        raise UserError(f"found {len(series)} separate pictures; expected one picture or stack")
    lacks_pages = first.kind == "ome" and any(member is None for member in first.pages)
    if lacks_pages or (page.is_ome and first.kind != "ome"):
        raise UserError("found a part of a set of files; expected every slice in one file")
    if first.dtype.kind not in "biuf" or not first.size:
        raise UserError(f"found {first.size:,} samples of {first.dtype}; expected real numbers")
    voxel_bytes = first.dtype.itemsize * page.samplesperpixel
    check_size([len(series), first.size // page.samplesperpixel], voxel_bytes)
    check_size(page.chunks, first.dtype.itemsize)
    if len(series) == 1:
        return _samples(series, path).reshape(first.shape), first.axes
    return _samples(series, path).reshape(len(series), *first.shape), "I" + first.axes


def _samples(series: list[TiffPageSeries], path: Path) -> Array:
    if any(one.keyframe.compression == _LZW for one in series):
        pages = [page.aspage() for one in series for page in one.pages if page is not None]
        return _decode_lzw(pages, path)
    arrays = [one.asarray(maxworkers=1) for one in series]
    return arrays[0] if len(arrays) == 1 else np.stack(arrays)


def _decode_lzw(pages: list[TiffPage], path: Path) -> Array:
    """Through libtiff, because one damaged byte can crash the LZW decoder that tifffile calls."""
    import imagecodecs

    data = bytearray(path.read_bytes())
    for page in pages:
        if (page.shaped, page.dtype) != (pages[0].shaped, pages[0].dtype):
            raise ValueError("its pages differ in size")
        if page.photometric == _CMYK:  # pass it off as grey, to be given the samples as stored
            offset = page.tags["PhotometricInterpretation"].valueoffset
            struct.pack_into(f"{page.parent.byteorder}H", data, offset, _BLACK_IS_ZERO)
    return np.asarray(imagecodecs.tiff_decode(data, index=[page.index for page in pages]))


def _axes_of_three_or_four_planes(array: Array, file: TiffFile) -> str:
    """Unless told otherwise, tifffile (and so napari) marks a stack of 3 or 4 slices as RGB."""
    if any("axes" in entry for entry in file.shaped_metadata or ()):
        return "SYX"
    if array.dtype.kind in "iu" and array.itemsize > 2:
        return "ZYX"
    if len(array) == 3 and (array == array[0]).all():  # nobody saves grey as three planes
        return "ZYX"
    could_be_masks = not ((array != 0) & (array != array.max())).any()
    if len(array) == 3 and npy.could_be_colour(array) and not could_be_masks:
        return "SYX"
    raise UserError(
        f"found {len(array)} planes that are marked as colour channels but may be slices; "
        "expected a stack saved with photometric='minisblack' or as .npy, or a picture with "
        "its colours last"
    )


def _arrange(array: Array, axes: str, page: TiffPage) -> Picture:
    """Bring the samples to ([z,] y, x, channels)."""
    lengths = list(zip(axes, array.shape, strict=True))
    times = [i for i, (axis, _) in enumerate(lengths) if axis == "T"]
    slices = [i for i, (axis, length) in enumerate(lengths) if axis in _SLICE_AXES and length > 1]
    if len(slices) > 1:
        raise UserError(f"found a stack of shape {array.shape}; expected (y, x) or (z, y, x)")
    order = [*times, *slices, axes.index("Y"), axes.index("X")]
    channels = [i for i in range(array.ndim) if i not in order]
    channel_count = math.prod(array.shape[i] for i in channels)
    height, width = (array.shape[i] for i in order[-2:])
    samples = array.transpose(order + channels).reshape(-1, height, width, channel_count)
    samples = upright(
        samples[0] if len(samples) == 1 else samples, page.tags.valueof("Orientation", 1)
    )
    if channel_count == 1:
        picture = _grey(samples, page)
    elif channel_count == page.samplesperpixel:
        picture = _colour(samples, page)
    else:
        picture = Picture(samples, "separate")
    return replace(picture, time_points=math.prod(array.shape[i] for i in times))


def _grey(samples: Array, page: TiffPage) -> Picture:
    picture = replace(from_samples(samples), white_is_zero=page.photometric == _WHITE_IS_ZERO)
    if page.photometric != _PALETTE or page.colormap is None:
        return picture
    entries = page.colormap.reshape(3, -1).T
    palette = entries >> 8 if entries.max() > 255 else entries
    indices = picture.values.astype(np.promote_types(samples.dtype, np.uint8), copy=False)
    return replace(picture, values=indices, palette=palette.astype(np.uint8))


def _colour(samples: Array, page: TiffPage) -> Picture:
    if page.photometric in (_WHITE_IS_ZERO, _BLACK_IS_ZERO, _PALETTE):
        has_alpha = page.extrasamples in ((_PREMULTIPLIED_ALPHA,), (_ALPHA,))
        return _grey(samples, page) if has_alpha else Picture(samples, "separate")
    full = 1 if samples.dtype.kind in "bf" else np.iinfo(samples.dtype).max
    if page.photometric == _CMYK:
        light = (full - samples[..., :3]) * (1 - samples[..., 3:4] / np.float32(full))
        samples = np.concatenate([light.astype(samples.dtype), samples[..., 4:]], axis=-1)
    elif page.photometric != _RGB and not (
        page.photometric == _YCBCR and page.compression in _JPEG
    ):
        found = getattr(page.photometric, "name", page.photometric)
        raise UserError(f"found the colour space {found}; expected grey, RGB, CMYK or a palette")
    if samples.shape[-1] > 4:
        return Picture(samples, "separate")
    if page.extrasamples == (_PREMULTIPLIED_ALPHA,):  # as Photoshop saves transparency
        colours, cover = samples[..., :3], samples[..., 3:] / np.float32(full)
        colours[...] = (colours / np.where(cover > 0, cover, 1)).clip(0, full)
    return from_samples(samples)


def _voxel_size(file: TiffFile, page: TiffPage) -> tuple[float, ...]:
    """(z, y, x) in µm, with 0 where unknown. Dots per inch describe a print, so do not count."""
    if file.ome_metadata:
        from xml.etree import ElementTree

        pixels = ElementTree.fromstring(file.ome_metadata).find(".//{*}Pixels")
        stated = {} if pixels is None else pixels.attrib
        sizes = [float(stated.get(f"PhysicalSize{axis}", 0)) for axis in "ZYX"]
        units = [stated.get(f"PhysicalSize{axis}Unit", "µm") for axis in "ZYX"]
    elif imagej := file.imagej_metadata:
        across, down = (1 / dots if dots else 0 for dots in page.resolution)
        sizes = [abs(float(imagej.get("spacing", 1))), down, across]
        units = [imagej.get(key, imagej.get("unit", "")) for key in ("zunit", "yunit", "unit")]
    else:
        return 0, 0, 0
    scales = [MICROMETRES.get(str(unit).lower(), 0) for unit in units]
    # A resolution is a rounded fraction, whose last digits are noise.
    return tuple(float(f"{size * scale:.6g}") for size, scale in zip(sizes, scales, strict=True))
