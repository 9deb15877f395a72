"""An assay's photograph, in a form that a browser shows."""

import io
import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageOps, ImageSequence

from emage_cluster.core.arrays import Array, Bytes
from emage_cluster.core.errors import UserError
from emage_cluster.core.limits import Limit
from emage_cluster.formats.patterns import bitmap
from emage_cluster.formats.patterns.files import read_picture, read_start
from emage_cluster.formats.patterns.picture import Picture
from emage_cluster.formats.reading import decoding, reading

_MEDIA_TYPES = {"PNG": "image/png", "JPEG": "image/jpeg", "GIF": "image/gif", "WEBP": "image/webp"}
_CHANNEL_TINTS = np.array([(1, 0, 1), (0, 1, 0), (0, 0, 1), (1, 1, 0), (0, 1, 1), (1, 0, 0)], "u1")
"""Magenta and green come first, as colour-blind readers can tell them apart."""


@dataclass(frozen=True)
class RawImage:
    """An encoded picture."""

    data: bytes
    media_type: str


def read_raw_image(path: Path) -> RawImage:
    """Check that a picture decodes whole. Keep its bytes if browsers show it, or make it a PNG.

    Deep pictures are stretched to 8 bits, stacks are projected, and channels are overlaid.
    """
    with reading(path):
        data = read_start(path, Limit.RAW_IMAGE_BYTES.most, Limit.RAW_IMAGE_BYTES)
        if bitmap.recognises(data, path.name):
            with decoding():
                image = bitmap.open_image(data)
                # A camera's 12 bits in a 16-bit PNG would look black.
                if image.format in _MEDIA_TYPES and not bitmap.is_16_bit(image, data):
                    _decode_every_frame(image)
                    return RawImage(data, _MEDIA_TYPES[image.format])
        return _encode(_flatten(read_picture(path)), "PNG")


def read_photograph(path: Path) -> Bytes:
    """A photograph to measure, as (y, x, channels). Zero stays zero, and stacks are projected."""
    with reading(path):
        picture = read_picture(path).without_equal_channels()
        if not picture.values.size:
            raise UserError("found an empty picture; expected a photograph")
        samples = _samples(picture)
        samples = _project(samples) if samples.ndim == 4 else samples
        if picture.channels == "separate":
            planes = np.moveaxis(samples, -1, 0)
            return np.dstack([_stretch(plane, from_zero=True) for plane in planes])
        pixels = _stretch(samples, from_zero=True)
        pixels = 255 - pixels if picture.white_is_zero else pixels
        if (opaque := picture.opaque()) is not None and opaque.ndim == 2:
            pixels = np.where(opaque[..., None], pixels, np.uint8(255))  # a cut-out, on white
        return pixels


def as_rgb(pixels: Bytes) -> Bytes:
    """Any number of channels, on the last axis, as red, green and blue."""
    return pixels.repeat(3, axis=-1) if pixels.shape[-1] == 1 else _overlay(pixels)


def thumbnail(data: bytes, longest_side: int) -> RawImage:
    """Shrink a `RawImage`'s data, upright, to fit a square. A smaller picture keeps its size."""
    with reading("raw image"), decoding():
        source = bitmap.open_image(data)
        fits = max(source.size) <= longest_side
        is_upright = source.getexif().get(ExifTags.Base.Orientation, 1) == 1
        if fits and is_upright and source.format in _MEDIA_TYPES:
            return RawImage(data, _MEDIA_TYPES[source.format])
        source.draft(None, (2 * longest_side, 2 * longest_side))
        image = ImageOps.exif_transpose(source)
        image = image.convert("RGBA" if image.has_transparency_data else "RGB")
        image.thumbnail((longest_side, longest_side), Image.Resampling.LANCZOS)
        if image.mode == "RGBA" and np.asarray(image)[..., 3].min() < 255:
            return _encode(image, "PNG")
        return _encode(image.convert("RGB"), "JPEG")


def _decode_every_frame(image: Image.Image) -> None:
    image.draft(None, (1, 1))  # a JPEG is still read to its end, in a fraction of the time
    for count, frame in enumerate(ImageSequence.Iterator(image), 1):
        Limit.VOXELS.check(count * frame.width * frame.height)
        frame.load()


def _flatten(picture: Picture) -> Image.Image:
    if not picture.values.size:
        return Image.new("LA", (1, 1))
    samples, visible = _samples(picture), picture.visible()
    if samples.ndim == 4:
        samples = _project(samples if visible is None else samples * visible[..., None])
        visible = None
    shown = _overlay(samples) if picture.channels == "separate" else _stretch(samples)
    shown = 255 - shown if picture.white_is_zero else shown
    if visible is not None:
        shown = np.dstack([shown, visible * np.uint8(255)])
    return Image.fromarray(shown[..., 0] if shown.shape[-1] == 1 else shown)


def _samples(picture: Picture) -> Array:
    samples = picture.values if picture.palette is None else picture.colours()
    if picture.channels == "one" and picture.palette is None:
        samples = samples[..., None]
    Limit.RAW_IMAGE_BYTES.check(math.prod(samples.shape[-3:]))
    return samples


def _project(stack: Array) -> Array:
    """Keep what stands out: the darkest voxel on a bright field, and otherwise the brightest."""
    darkest, brightest = np.fmin.reduce(stack), np.fmax.reduce(stack)
    middle = (float(darkest.min()) + float(brightest.max())) / 2
    is_bright_field = (stack[:, ::4, ::4] > middle).mean() > 0.5
    return np.asarray(darkest if is_bright_field else brightest)


def _overlay(channels: Array) -> Bytes:
    count = channels.shape[-1]
    tints = np.eye(3, dtype=np.uint8) if count == 3 else np.resize(_CHANNEL_TINTS, (count, 3))
    shown = np.zeros((*channels.shape[:-1], 3), np.uint8)
    for channel, tint in enumerate(tints):
        np.maximum(shown, _stretch(channels[..., channel, None]) * tint, out=shown)
    return shown


def _stretch(values: Array, from_zero: bool = False) -> Bytes:
    """Spread deeper values over 0 to 255. A few hot pixels must not leave the rest black."""
    if values.dtype == np.uint8:
        return values
    if values.dtype == bool:
        return values * np.uint8(255)
    with np.errstate(all="ignore"):
        tones = values.astype(np.float32)
        finite = tones[np.isfinite(tones)]
        if not finite.size:
            return np.zeros(values.shape, np.uint8)
        low, high = finite.min(), np.quantile(finite, 0.9999, method="lower")
        if from_zero:
            low = min(low, 0)
        if high == low:
            low, high = min(low, 0), finite.max()
        tones = np.nan_to_num((tones - low) / (high - low), copy=False).clip(0, 1)
    return np.asarray(np.rint(tones * 255), np.uint8)


def _encode(image: Image.Image, name: str) -> RawImage:
    encoded = io.BytesIO()
    image.save(encoded, name, quality=88, compress_level=3)
    return RawImage(encoded.getvalue(), _MEDIA_TYPES[name])
