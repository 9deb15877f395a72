import numpy as np
import pytest
import tifffile
from PIL import Image

from emage_cluster.core.errors import UserError
from emage_cluster.core.mask_rules import MaskRules
from emage_cluster.formats.patterns import read_mask


def check(path, expected, voxel_size=None):
    raster = read_mask(path, MaskRules())
    np.testing.assert_array_equal(raster.values, expected > 0, strict=True)
    assert raster.voxel_size == voxel_size


def refused(path, message):
    with pytest.raises(UserError, match=message):
        read_mask(path, MaskRules())


@pytest.fixture
def stack(disc):
    return np.stack([np.roll(disc, 2 * z, axis=1) for z in range(5)]) * np.uint8(255)


@pytest.mark.parametrize("depth", [2, 3, 4, 5])
def test_stacks_from_each_kind_of_writer(save, stack, depth, tmp_path):
    stack = stack[:depth]
    check(save(stack, ".tif", imagej=True, metadata={"axes": "ZYX"}), stack)
    check(save(stack, ".ome.tif", metadata={"axes": "ZYX"}), stack)
    check(save(stack, ".tif", photometric="minisblack", bigtiff=True, byteorder=">"), stack)
    check(save(stack[..., None], ".tif", photometric="minisblack"), stack)
    first, *rest = map(Image.fromarray, stack)
    check(save(first, ".tif", save_all=True, append_images=rest), stack)
    for plane in stack:
        tifffile.imwrite(tmp_path / "appended.tif", plane, append=True)
    check(tmp_path / "appended.tif", stack)


@pytest.mark.parametrize("depth", [3, 4])
def test_napari_marks_a_short_stack_as_colour(save, stack, depth):
    labels = stack[:depth] // 255
    options = {"photometric": "rgb", "planarconfig": "separate", "compression": "zlib"}
    check(save(labels.astype("i4"), ".tif", **options), labels)
    refused(save(labels, ".tif", **options), "may be slices")
    refused(save(stack[:depth], ".tif", **options), "may be slices")


def test_three_identical_slices_that_tifffile_took_for_rgb(save, stack):
    same = stack[[0, 0, 0]]
    check(save(same, ".tif", photometric="rgb", planarconfig="separate"), same)


def test_channels_are_never_slices(save, stack, disc):
    refused(save(stack, ".tif", imagej=True, metadata={"axes": "CYX"}), "5 channels")
    refused(save(stack[:3], ".ome.tif", metadata={"axes": "CYX"}), "3 channels")
    hyperstack = np.stack([stack, stack], axis=1)
    refused(save(hyperstack, ".tif", imagej=True, metadata={"axes": "ZCYX"}), "2 channels")
    refused(save(np.dstack(stack[:2]), ".tif"), "2 channels")
    refused(save(stack, ".tif", photometric="minisblack", planarconfig="separate"), "5 channels")
    planes = {"photometric": "rgb", "planarconfig": "separate"}
    check(save(stack[[0, 0, 0]], ".tif", **planes, metadata=None), disc)
    check(save(stack[[0, 0, 0]], ".tif", **planes, metadata={"axes": "SYX"}), disc)
    check(save(np.stack([stack] * 3, axis=-1), ".tif", photometric="rgb"), stack)


def test_time_is_not_depth(save, stack):
    refused(save(stack, ".tif", imagej=True, metadata={"axes": "TYX"}), "5 time points")
    refused(save(np.stack([stack] * 2), ".tif", photometric="minisblack"), "shape")


def test_axes_of_length_one_are_dropped(save, stack):
    check(save(stack[None, :, None], ".tif", imagej=True, metadata={"axes": "TZCYX"}), stack)
    check(save(stack[None, :, None], ".tif", metadata={"axes": "TZCYX"}), stack)
    check(save(stack[None, ..., None], ".tif", metadata={"axes": "TZYXC"}), stack)


def test_voxel_sizes(save, stack):
    def imagej(array, **metadata):
        return save(array, ".tif", imagej=True, resolution=(1 / 0.3, 2), metadata=metadata)

    check(imagej(stack, axes="ZYX", unit="micron", spacing=4), stack, (4, 0.5, 0.3))
    check(imagej(stack, axes="ZYX", unit="mm"), stack, (1000, 500, 300))
    check(imagej(stack[0], unit="\\u00B5m"), stack[0], (0.5, 0.3))
    check(imagej(stack[0], unit="inch"), stack[0])
    check(imagej(stack[0]), stack[0])
    check(save(stack[0], ".tif", resolution=(300, 300)), stack[0])
    sizes = {"PhysicalSizeX": 0.3, "PhysicalSizeY": 0.5, "PhysicalSizeZ": 4}
    check(save(stack, ".ome.tif", metadata={"axes": "ZYX", **sizes}), stack, (4, 0.5, 0.3))


def test_a_preview_is_skipped_but_a_second_picture_is_not(tmp_path, stack):
    for name, subfiletype in [("preview.tif", 1), ("second.tif", 0)]:
        with tifffile.TiffWriter(tmp_path / name) as file:
            file.write(stack[0], metadata=None)
            file.write(stack[0, ::5, ::3], metadata=None, subfiletype=subfiletype)
    check(tmp_path / "preview.tif", stack[0])
    refused(tmp_path / "second.tif", "2 separate pictures")


def test_a_header_cannot_bring_in_another_file(save, stack):
    other = save(stack[1], ".tif")
    description = (
        '<?xml version="1.0"?><OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06" '
        'UUID="a"><Image ID="Image:0"><Pixels DimensionOrder="XYZCT" Type="uint8" SizeX="64" '
        'SizeY="48" SizeZ="2" SizeC="1" SizeT="1"><TiffData IFD="0" PlaneCount="1"/>'
        f'<TiffData FirstZ="1" IFD="0" PlaneCount="1"><UUID FileName="{other.name}">b</UUID>'
        "</TiffData></Pixels></Image></OME>"
    )
    refused(save(stack[0], ".tif", description=description, metadata=None), "set of files")


@pytest.mark.parametrize(
    "options",
    [{"imagej": True, "metadata": {"axes": "ZYX"}}, {"metadata": None}, {"compression": "zlib"}],
)
def test_a_cut_off_stack_never_loses_slices_silently(save, stack, options, capfd):
    data = save(stack, ".tif", **options).read_bytes()
    for length in np.linspace(4, len(data) - 20, 60, dtype=int):
        refused(save(data[:length], ".tif"), "cut off")
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("dtype", ["?", "u1", "u2", "i4", "i8", "f4"])
@pytest.mark.parametrize("layout", [{}, {"tile": (32, 32)}, {"byteorder": ">", "rowsperstrip": 7}])
def test_lzw_stacks(save, stack, dtype, layout):
    options = {"compression": "lzw", "predictor": dtype in ("u1", "u2", "f4"), **layout}
    check(save(stack.astype(dtype), ".tif", **options), stack)
    check(save(stack[0].astype(dtype), ".tif", photometric="miniswhite", **options), stack[0])


def test_lzw_colour(save, disc, paletted):
    red = np.stack([disc, disc & False, disc & False]) * np.uint8(255)
    planes = {"photometric": "rgb", "planarconfig": "separate", "metadata": None}
    check(save(red, ".tif", compression="lzw", **planes), disc)
    check(save(paletted(disc, [(255,) * 3, (0,) * 3]), ".tif", compression="tiff_lzw"), disc)


def test_lzw_keeps_inks_alpha_and_orientation_as_stored(save, disc):
    inks = np.dstack([disc * np.uint16(65535)] * 5)
    turned = [(274, "H", 1, 3)]
    options = {"compression": "lzw", "photometric": "separated", "extratags": turned}
    check(save(inks, ".tif", extrasamples=["unassalpha"], **options), disc[::-1, ::-1])
    check(save(~inks[..., :4], ".tif", **options), disc[::-1, ::-1])


def test_damaged_lzw_does_not_crash_the_process(save, stack, capfd):
    path = save(stack[0], ".tif", compression="lzw")
    with tifffile.TiffFile(path) as file:
        start = file.pages[0].dataoffsets[0]
    data = bytearray(path.read_bytes())
    data[start + 1 : start + 3] = b"\x7f\xe0"  # the first code is one that is not yet defined
    refused(save(bytes(data), ".tif"), "damaged")
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("pages", [2, 150])
def test_pages_that_lead_round_in_a_circle_are_refused(save, pages):
    path = save(np.zeros((pages, 8, 8), np.uint8), ".tif")
    with tifffile.TiffFile(path) as file:
        first, last_link = file.pages[0].offset, file.pages.next_page_offset
    data = bytearray(path.read_bytes())
    data[last_link : last_link + 4] = first.to_bytes(4, "little")
    refused(save(bytes(data), ".tif"), "circle")


def test_lab_colour_is_refused(save, stack):
    refused(save(np.dstack(stack[:3]), ".tif", photometric="cielab"), "colour space CIELAB")
