"""NIfTI, NRRD and MetaImage, as ITK, nibabel and pynrrd write them."""

import gzip
import tracemalloc
import zlib

import nibabel
import nrrd
import numpy as np
import pytest
import SimpleITK
import tifffile

from emage_cluster import ImportOptions, UserError, import_manifest
from emage_cluster.core.levels import Level
from emage_cluster.core.mask_rules import MaskRules
from emage_cluster.formats.patterns import read_annotation, read_intensity, read_mask
from emage_cluster.spatial.annotation import unpack_codes
from emage_cluster.store.assays import assay_levels, get_assay
from emage_cluster.store.spaces import get_space

SUFFIXES = [".nii", ".nii.gz", ".nrrd", ".nhdr", ".mha", ".mhd"]
RULES = MaskRules()
FLIPPED = (-1, 0, 0, 0, 1, 0, 0, 0, 1)


@pytest.fixture
def volume():
    mask = np.zeros((5, 9, 12), np.uint8)
    mask[1:3, 2:7, 3:10] = mask[4, 1, 2] = 1
    return mask


@pytest.fixture
def itk(tmp_path):
    def write(values, name, spacing=None, direction=None, compress=False, **options):
        image = SimpleITK.GetImageFromArray(values, **options)
        image.SetSpacing(spacing or image.GetSpacing())
        image.SetDirection(direction or image.GetDirection())
        SimpleITK.WriteImage(image, tmp_path / name, compress)
        return tmp_path / name

    return write


@pytest.fixture
def imported(db, tmp_path):
    """Import files as masks, and give each one's level codes."""

    def run(*paths, **options):
        rows = "".join(f"{path.name}\tg\t{path.name}\n" for path in paths)
        (tmp_path / "manifest.tsv").write_text("id\tgene\tmask\n" + rows)
        import_manifest(db, tmp_path / "manifest.tsv", "s", ImportOptions(**options))
        shape = get_space(db, "s").frame.shape
        return [unpack_codes(assay_levels(db, get_assay(db, p.name)), shape) for p in paths]

    return run


def header(kind, sizes, data_file=None, packed=False):
    if kind == ".mhd":
        text = f"NDims = 3\nDimSize = {sizes}\nElementType = MET_UCHAR\nCompressedData = {packed}\n"
        return f"{text}ElementDataFile = {data_file or 'LOCAL'}\n".encode()
    text = f"NRRD0004\ntype: uchar\ndimension: 3\nsizes: {sizes}\n"
    text += f"encoding: {'gzip' if packed else 'raw'}\n"
    return (text + (f"data file: {data_file}\n" if data_file else "") + "\n").encode()


@pytest.mark.parametrize("compress", [False, True])
def test_the_same_volume_in_each_format_gives_the_same_domain(
    db, itk, imported, volume, tmp_path, compress
):
    paths = [
        itk(volume, f"v{n}{suffix}", (2, 3, 10), compress=compress)
        for n, suffix in enumerate(SUFFIXES)
    ]
    metadata = {"axes": "ZYX", "spacing": 10, "unit": "um"}
    tiff = tmp_path / "v.tif"
    tifffile.imwrite(tiff, volume, imagej=True, resolution=(1 / 2, 1 / 3), metadata=metadata)
    for codes in imported(*paths[::-1], tiff):
        assert np.array_equal(codes, volume * Level.STRONG)
    frame = get_space(db, "s").frame
    assert (frame.voxel_size, frame.orientation) == ((10, 3, 2), "LPS")


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("turn", [FLIPPED, (0, 0, 1, 1, 0, 0, 0, -1, 0)])
def test_orientation_is_named_as_itk_names_it(itk, volume, suffix, turn):
    expected = SimpleITK.DICOMOrientImageFilter.GetOrientationFromDirectionCosines(turn)
    assert read_mask(itk(volume, "v" + suffix, direction=turn), RULES).orientation == expected


@pytest.mark.parametrize("suffix", [".nii", ".nrrd", ".mha"])
def test_what_contradicts_the_space_is_refused(itk, imported, volume, save, suffix):
    first, silent = itk(volume, "a.nrrd", (2, 3, 10)), save(volume, ".npy")
    with pytest.raises(UserError, match="orientation RPS; the space has LPS"):
        imported(first, itk(volume, "b" + suffix, (2, 3, 10), FLIPPED), template=silent)
    with pytest.raises(UserError, match=r"voxel size of 10+×30*×20*; the space has 2×3×10"):
        imported(first, itk(volume, "c" + suffix, (10, 3, 2)), template=silent)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_flat_pictures_and_single_slices_are_2d(itk, disc, suffix):
    for name, values in ("a", disc), ("b", disc[None]):
        raster = read_mask(itk(values.astype("i2"), name + suffix), RULES)
        assert np.array_equal(raster.values, disc)
        assert raster.voxel_size is None


@pytest.mark.parametrize("suffix", [".nii", ".nrrd", ".mha"])
def test_channels_and_times_are_never_slices(itk, disc, volume, suffix):
    with pytest.raises(UserError, match="3 channels"):
        read_mask(itk(np.dstack([disc] * 3).astype("f4"), "a" + suffix, isVector=True), RULES)
    with pytest.raises(UserError, match="2 channels, layers or time points"):
        read_mask(itk(np.stack([volume] * 2), "b" + suffix, isVector=False), RULES)


@pytest.mark.parametrize("suffix", [".nii", ".nrrd", ".mhd"])
def test_minus_one_is_not_examined(itk, imported, volume, suffix):
    grid = volume.astype("f4")
    grid[0] = -1
    path, unexamined = itk(grid, "grid" + suffix), (grid < 0) * Level.NOT_EXAMINED
    assert np.array_equal(imported(path)[0], volume * Level.STRONG + unexamined)
    assert np.array_equal(read_annotation(path).values, volume + unexamined)
    assert np.array_equal(read_intensity(path, (0.5, 1, 2)).values, volume * 2 + unexamined)
    assert np.array_equal(read_intensity(path, (0.5, 0.2, 0)).values == 6, grid < 0)
    assert np.array_equal(read_mask(path, MaskRules(inside="zero")).values, grid == 0)


def test_minus_one_among_other_negatives_is_a_value(itk, volume):
    ratios = volume - np.float32(1)
    ratios[0, 0, 0] = -2.5
    assert read_intensity(itk(ratios, "a.mha"), (-1, 0, 1)).values.max() == Level.MODERATE
    assert np.array_equal(read_mask(itk(-volume.astype("i1"), "b.mha"), RULES).values, volume)


@pytest.mark.parametrize("kind", [nibabel.Nifti1Image, nibabel.Nifti2Image])
def test_nifti_units_scaling_and_byte_order(tmp_path, volume, kind):
    big_endian = kind.header_class(endianness=">")
    image = kind(volume.T * 0.75, np.diag([0.02, 0.03, 0.1, 1]), big_endian, dtype="i2")
    image.header.set_xyzt_units("mm")
    image.header.extensions.append(nibabel.nifti1.Nifti1Extension("comment", b"a remark"))
    nibabel.save(image, tmp_path / "v.nii")
    raster = read_intensity(tmp_path / "v.nii", (0.5, 0.7, 0.8))
    assert np.array_equal(raster.values, volume * 2)
    assert (raster.voxel_size, raster.orientation) == ((100, 30, 20), "RAS")


@pytest.mark.parametrize("encoding", ["raw", "gzip", "bzip2", "ascii"])
def test_nrrd_encodings(tmp_path, volume, encoding):
    fields = {"encoding": encoding, "spacings": [2, 3, 4], "units": ["mm"] * 3}
    nrrd.write(str(tmp_path / "v.nrrd"), volume.astype(">u2"), fields, index_order="C")
    raster = read_mask(tmp_path / "v.nrrd", RULES)
    assert np.array_equal(raster.values, volume)
    assert (raster.voxel_size, raster.orientation) == ((4000, 3000, 2000), None)


@pytest.mark.parametrize("kind", [".mhd", ".nhdr"])
def test_a_header_names_only_a_plain_file_beside_it(tmp_path, volume, kind):
    upload = tmp_path / "upload"
    (upload / "folder").mkdir(parents=True)
    for place in tmp_path, upload, upload / "folder":
        (place / "v.raw").write_bytes(volume.tobytes())
    (upload / "link.raw").symlink_to(tmp_path / "v.raw")

    def read(name):
        (upload / f"v{kind}").write_bytes(header(kind, "12 9 5", name))
        return read_mask(upload / f"v{kind}", RULES).values

    assert np.array_equal(read("v.raw"), volume)
    paths = ["../v.raw", r"..\v.raw", tmp_path / "v.raw", "folder/v.raw", "C:v.raw", ".."]
    for name in [*paths, "LIST", "v%03d.raw 1 5 1"]:
        with pytest.raises(UserError, match="one file beside the header"):
            read(name)
    for name, problem in ("link.raw", "a link"), ("folder", "folder"), ("no.raw", "not beside"):
        with pytest.raises(UserError, match=problem):
            read(name)


@pytest.mark.parametrize("kind", [".mhd", ".nhdr"])
def test_sizes_are_checked_before_decoding(save, kind):
    with pytest.raises(UserError, match="voxels in a space or picture; the limit"):
        read_mask(save(header(kind, "9000 9000 9000"), kind), RULES)
    swollen = save(header(kind, "4 4 4", packed=True) + zlib.compress(bytes(50_000_000), 1), kind)
    tracemalloc.start()
    with pytest.raises(UserError, match="promises 64 bytes of voxels, and it has more"):
        read_mask(swollen, RULES)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10_000_000


def test_a_huge_nifti_is_refused_from_its_header(save):
    promise = nibabel.Nifti1Header()
    promise.set_data_shape((9000, 9000, 9000))
    with pytest.raises(UserError, match="the limit"):
        read_mask(save(gzip.compress(promise.binaryblock), ".nii.gz"), RULES)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("suffix", [".nii", ".nii.gz", ".nrrd", ".mha"])
@pytest.mark.parametrize("compress", [False, True])
def test_damage_is_a_message(itk, save, volume, suffix, compress):
    whole = itk(volume, "v" + suffix, compress=compress).read_bytes()
    for length in range(1, len(whole), 37):
        with pytest.raises(UserError):
            read_mask(save(whole[:length], suffix), RULES)
    rng = np.random.default_rng(0)
    for at in rng.integers(min(len(whole), 400), size=60):
        try:
            raster = read_mask(save(whole[:at] + rng.bytes(1) + whole[at + 1 :], suffix), RULES)
        except UserError:
            continue
        assert raster.values.size == volume.size
