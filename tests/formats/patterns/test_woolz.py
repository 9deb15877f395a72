import csv
import gzip
import struct
import tracemalloc

import numpy as np
import pytest

from emage_cluster.core.errors import UserError
from emage_cluster.core.mask_rules import MaskRules
from emage_cluster.formats.patterns import read_annotation, read_intensity, read_mask, read_template
from emage_cluster.formats.patterns.files import read_picture

RULES = MaskRules()
REFUSALS = {
    "published/gca_2d/large_intestine_path.wlz": "found a spline",
    "variants/gt_compound.wlz": "compound of several",
    "variants/gt_three_objects_in_one_file.wlz": "several Woolz objects",
    "variants/gt_tiled_values.wlz": "tiled",
}


def integers(*numbers):
    return struct.pack(f"<{len(numbers)}i", *numbers)


LINE = b"\x01\x01" + integers(2, 2, 14, 17, 1, 0, 3) + b"\0"
"""Line 2, columns 14 to 17, up to where its properties would start."""


def grey_rectangle(values):
    height, width = values.shape
    header = b"\x01\x02" + integers(0, height - 1, 0, width - 1) + b"\x03\x03" + integers(0)
    return header + values.astype(np.uint8).tobytes() + b"\0"


@pytest.fixture(scope="module")
def variants(shared):
    return shared / "woolz" / "variants"


def test_every_file_agrees_with_woolz(shared):
    with (shared / "woolz" / "facts.tsv").open() as file:
        facts = list(csv.DictReader(file, delimiter="\t"))
    loose = []
    for fact in facts:
        path = shared / "woolz" / fact["path"]
        if fact["path"] in REFUSALS:
            with pytest.raises(UserError, match=REFUSALS[fact["path"]]):
                read_mask(path, RULES)
            continue
        if fact["size"] == "0":
            assert read_mask(path, RULES).values.size == 0
            continue
        raster = read_template(path, RULES)
        assert np.count_nonzero(raster.values) == int(fact["size"]), path
        axes = "zyx"[-raster.values.ndim :]
        first, last = (np.array([int(fact[a + end]) for a in axes]) for end in ("min", "max"))
        margins = np.r_[raster.origin - first, last + 1 - raster.origin - raster.values.shape]
        assert margins.min() >= 0, path
        loose += [fact["path"]] * bool(margins.any())
        for axis in range(len(axes)):
            assert raster.values.take(0, axis).any() and raster.values.take(-1, axis).any()
        sizes = tuple(map(float, fact["voxel_size"].split()))[::-1]
        assert raster.voxel_size == (None if sizes in [(), (1, 1, 1)] else sizes)
        if fact["grey_sum"]:
            total = read_picture(path).values.sum(dtype=float)
            assert total == pytest.approx(float(fact["grey_sum"]), rel=1e-5), path
    assert len(facts) == 310
    assert loose == ["published/gca_3d/large_intestine.wlz"]


@pytest.mark.parametrize(
    ("folder", "column", "matrix"),
    [("bdgp", "strong", "jaccard_strong.txt"), ("bdtnp", "mask", "jaccard.txt")],
)
def test_domains_lie_where_woolz_has_them(shared, folder, column, matrix):
    folder = shared / "woolz" / folder
    with (folder / "manifest.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))[:12]
    rasters = [read_mask(folder / row[column], RULES) for row in rows]
    domains = [set(map(tuple, np.argwhere(one.values) + one.origin)) for one in rasters]
    found = [[len(a & b) / max(len(a | b), 1) for a in domains] for b in domains]
    expected = np.nan_to_num(np.loadtxt(folder / matrix)[:12, :12])
    np.testing.assert_allclose(found, expected, atol=1e-6)


def test_a_thresholded_object_is_its_domain_whatever_its_greys(variants):
    expected = read_mask(variants / "gt_domain.wlz", RULES)
    for path in [*variants.glob("gt_intervals_*"), variants / "gt_domain.wlz.gz"]:
        raster = read_mask(path, MaskRules(inside="zero"))
        np.testing.assert_array_equal(raster.values, expected.values, strict=True)
        assert raster.origin == expected.origin == (1, 2)


def test_a_grey_rectangle_is_read_by_its_values(variants, save, disc):
    for path in set(variants.glob("gt_rect_*")) - {variants / "gt_rect_domain.wlz"}:
        with pytest.raises(UserError, match="--thresholds"):
            read_mask(path, RULES)
    assert (read_mask(save(grey_rectangle(disc), ".wlz"), RULES).values == disc).all()
    assert (read_annotation(save(grey_rectangle(disc * 2), ".wlz")).values == disc * 2).all()
    assert read_mask(variants / "gt_rect_domain.wlz", RULES).values.all()


@pytest.mark.parametrize("grey_type", ["ubyte", "short", "int", "float", "double", "rgba"])
def test_outside_the_domain_is_not_dark_stain(variants, grey_type):
    whole = np.frombuffer((variants / "gt_rect_ubyte.wlz").read_bytes()[24:-1], np.uint8)
    greys = whole.reshape(16, 32)[1:15, 2:26]
    domain = read_mask(variants / "gt_domain.wlz", RULES).values
    levels = read_intensity(variants / f"gt_intervals_{grey_type}.wlz", (200, 150, 100)).values
    np.testing.assert_array_equal(levels, np.digitize(greys, (200, 150, 100), right=True) * domain)


@pytest.mark.parametrize(
    "data",
    [b"\x7f", b"\x01\0\0\0", b"\x02\0\0\0", b"\x01\x01" + integers(0, 1, 0, 1, 0, 0) + b"\0"],
)
def test_empty_objects(save, data):
    path = save(data, ".wlz")
    for raster in read_mask(path, RULES), read_annotation(path), read_intensity(path, (1, 2, 3)):
        assert raster.values.size == 0


@pytest.mark.parametrize(
    "properties",
    [
        b"",
        b"\0\0",
        b"\x01" + integers(7) + b"abc",
        b"\x02" + integers(2) + b"\xb6" + integers(2) + b"ab\xb8" + integers(0, 1) + b"c",
        b"\x02" + integers(2) + b"\0\xb7" + integers(1) + b"a\x02\x01\x02",
    ],
)
def test_properties_are_passed_over(save, properties):
    raster = read_mask(save(LINE + properties, ".wlz"), RULES)
    assert (raster.values.tolist(), raster.origin) == ([[True] * 4], (2, 14))
    with pytest.raises(UserError, match="several Woolz objects"):
        read_mask(save(LINE + (properties or b"\0") + LINE, ".wlz"), RULES)


@pytest.mark.parametrize("runs", [(0, 4, 6, 10), (3, 2, 5, 6), (0, 5, 5, 6), (-1, 2, 4, 5)])
def test_impossible_runs(save, runs):
    with pytest.raises(UserError, match="damaged"):
        read_mask(save(b"\x01\x01" + integers(0, 0, 0, 9, 2, *runs) + b"\0\0", ".wlz"), RULES)


def test_a_cut_off_file_is_refused(save, variants):
    for name in "gt_intervals_ubyte.wlz", "gt_domain.wlz.gz":
        data = (variants / name).read_bytes()
        for length in range(1, len(data) - 1, 3):
            with pytest.raises(UserError):
                read_template(save(data[:length], ".wlz"), RULES)


def test_small_files_that_claim_much_are_refused_in_little_memory(save):
    claims = {
        b"\x01\x02" + integers(0, 99_999, 0, 99_999) + b"\0\0": "the limit is",
        b"\x01\x02" + integers(0, 19_999, 0, 19_999) + b"\x03\x03" + integers(0): "cut off",
        b"\x01\x01" + integers(0, 0, 0, 9, 2**31 - 1): "the limit is",
        gzip.compress(LINE + bytes(2**26), 1): "bytes after the first",
    }
    paths = {save(data, ".wlz"): message for data, message in claims.items()}
    tracemalloc.start()
    try:
        for path, message in paths.items():
            with pytest.raises(UserError, match=message):
                read_mask(path, RULES)
        assert tracemalloc.get_traced_memory()[1] < 2**25
    finally:
        tracemalloc.stop()
