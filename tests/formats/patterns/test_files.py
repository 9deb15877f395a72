import os
import re
import struct
import subprocess
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
from PIL import Image

from emage_cluster.core.errors import UserError
from emage_cluster.core.mask_rules import MaskRules
from emage_cluster.formats.patterns import read_annotation, read_intensity, read_mask, read_template
from emage_cluster.formats.raw_image import read_raw_image

mask = partial(read_mask, rules=MaskRules())
READERS = [
    mask,
    partial(read_template, rules=MaskRules()),
    read_annotation,
    partial(read_intensity, thresholds=(50, 80, 120)),
    read_raw_image,
]


def refused(path, message):
    for read in READERS:
        with pytest.raises(UserError, match=f"^{re.escape(str(path))}: .*{message}"):
            read(path)


def test_what_is_not_a_picture(save, tmp_path):
    refused(tmp_path / "absent.png", "no such file")
    refused(tmp_path, "folder")
    refused(tmp_path / "nul\0.png", "no file name")
    refused(tmp_path / ("long" * 100), "too long")
    refused(save(b""), "empty file")
    refused(save(b"id\tgene\n"), "expected one of PNG.*TIFF, .npy, .*Woolz")
    os.mkfifo(tmp_path / "pipe.png")
    refused(tmp_path / "pipe.png", "expected a file")


def test_the_content_tells_the_format(save, disc):
    assert (mask(save(save(disc, ".tif").read_bytes(), ".png")).values == disc).all()


@pytest.mark.parametrize("suffix", [".png", ".tif", ".npy", ".jpg", ".gif", ".bmp", ".webp"])
def test_cut_off_files(save, disc, suffix):
    data = save(disc * np.uint8(255), suffix).read_bytes()
    for share in 0.3, 0.6, 0.9:
        refused(save(data[: int(share * len(data))], suffix), "cut off")


def test_a_changed_byte_in_a_png(save, disc):
    data = bytearray(save(disc * np.uint8(255), compress_level=0).read_bytes())
    data[1000] ^= 255
    refused(save(bytes(data)), "damaged")


def test_size_is_refused_from_the_header(save, disc):
    message = "10,000,000,000 voxels.*the limit is"
    png = bytearray(save(disc).read_bytes())
    png[16:24] = struct.pack(">II", 100_000, 100_000)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    refused(save(bytes(png)), message)
    npy = save(disc, ".npy").read_bytes()
    refused(save(npy.replace(b"(48, 64), }" + b" " * 8, b"(100000, 100000), }"), ".npy"), message)
    tif = save(disc, ".tif", metadata=None, compression="zlib").read_bytes()
    for side in disc.shape:
        tif = tif.replace(struct.pack("<HII", 4, 1, side), struct.pack("<HII", 4, 1, 100_000))
    refused(save(tif, ".tif"), message)


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (np.array([[{}]]), "array of object"),
        (np.array([["a"]]), "array of <U1"),
        (np.zeros((3, 3), complex), "array of complex"),
        (np.zeros(5), r"shape \(5,\)"),
        (np.zeros((0, 5)), r"shape \(0, 5\)"),
        (np.zeros((5, 6, 7, 8)), r"shape \(5, 6, 7, 8\)"),
    ],
)
def test_arrays_that_are_no_pictures(save, array, message):
    refused(save(array, ".npy"), message)


def test_the_axes_of_an_array(save, disc):
    volume = np.stack([disc, disc[::-1]])
    for saved in volume, np.asfortranarray(volume), volume[..., None], volume[None, ..., None]:
        np.testing.assert_array_equal(mask(save(saved, ".npy")).values, volume, strict=True)
    assert mask(save(np.zeros((2, 3, 4), np.uint8), ".npy")).values.shape == (2, 3, 4)
    with pytest.raises(UserError, match="2 channels"):
        mask(save(np.dstack([disc, ~disc]).astype("f4"), ".npy"))


def test_an_animation_is_not_cut_to_its_first_frame(save, disc):
    with pytest.raises(UserError, match="animation"):
        mask(save(disc, save_all=True, append_images=[Image.fromarray(~disc)]))


def test_two_threads_read_at_once(save, disc):
    shapes = [np.roll(disc, shift, axis=1) for shift in range(12)]
    paths = [save(one, suffix) for one in shapes for suffix in (".png", ".tif", ".npy")]
    with ThreadPoolExecutor(2) as pool:
        found = [raster.values for raster in pool.map(mask, paths)]
    np.testing.assert_array_equal(found, np.repeat(shapes, 3, axis=0))


def test_heavy_libraries_wait_until_needed(save, disc):
    script = (
        "import sys, pathlib; from emage_cluster.formats.patterns import *;"
        "from emage_cluster import MaskRules; read_mask(pathlib.Path(sys.argv[1]), MaskRules());"
        "print(*{'tifffile', 'imagecodecs', 'numba', 'scipy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, save(disc)]).strip() == b""
