import io
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from roifile import ROI_OPTIONS, ROI_TYPE, ImagejRoi
from skimage.measure import points_in_poly

from emage_cluster import UserError
from emage_cluster.core.mask_rules import MaskRules
from emage_cluster.formats.patterns import read_mask
from emage_cluster.spatial.bricks import pack
from emage_cluster.spatial.space import Space


def box(left, top, right, bottom, kind=ROI_TYPE.RECT, **fields):
    return ImagejRoi(roitype=kind, left=left, top=top, right=right, bottom=bottom, **fields)


def roi_set(*selections):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("__MACOSX/._0.roi", b"\0\5\26\7")
        for number, selection in enumerate(selections):
            archive.writestr(f"{number}.roi", selection.tobytes())
    return file.getvalue()


def placed(path, shape=(30, 40)):
    # With an origin, as a Woolz model has: selections are still measured from the corner.
    space = Space(shape, (-7,) * len(shape), None, pack(np.ones(shape, bool)))
    return read_mask(path, MaskRules()).placed_in(space)


def drawn(*boxes, shape=(30, 40)):
    mask = np.zeros(shape, bool)
    for where in boxes:
        mask[where] = True
    return mask


def test_a_rectangle_leaves_out_its_right_and_bottom_edges(save):
    path = save(box(5, 2, 20, 9).tobytes(), ".roi")
    assert np.array_equal(placed(path), drawn(np.s_[2:9, 5:20]))


def test_an_oval_has_the_area_that_fiji_measures(save):
    assert placed(save(box(3, 4, 13, 14, ROI_TYPE.OVAL).tobytes(), ".roi")).sum() == 80
    assert placed(save(box(3, 4, 23, 24, ROI_TYPE.OVAL).tobytes(), ".roi")).sum() == 316


@given(st.integers(0, 10**6), st.integers(3, 12))
def test_a_polygon_holds_the_pixels_whose_centres_it_holds(tmp_path_factory, seed, corners):
    points = np.random.default_rng(seed).uniform(-5, (40, 30), (corners, 2)).astype("f4")
    path = tmp_path_factory.getbasetemp() / "polygon.roi"
    path.write_bytes(ImagejRoi.frompoints(points).tobytes())
    centres = np.argwhere(np.ones((30, 40)))[:, ::-1] + 0.5
    assert np.array_equal(placed(path).ravel(), points_in_poly(centres, points))


def test_a_composite_keeps_its_hole(save):
    def ring(low, high):
        return [0, low, low, 1, high, low, 1, high, high, 1, low, high, 4]

    outline = np.array(ring(2, 20) + ring(8, 12), "f4")
    composite = box(2, 2, 20, 20, multi_coordinates=outline, shape_roi_size=len(outline))
    expected = drawn(np.s_[2:20, 2:20]) & ~drawn(np.s_[8:12, 8:12])
    assert np.array_equal(placed(save(composite.tobytes(), ".roi")), expected)


def test_a_fitted_spline_bulges_between_its_nodes(save):
    diamond = ImagejRoi.frompoints([[15, 3], [27, 15], [15, 27], [3, 15]])
    diamond.options |= ROI_OPTIONS.SPLINE_FIT
    assert placed(save(diamond.tobytes(), ".roi")).sum() == pytest.approx(np.pi * 144, rel=0.05)


def test_a_set_is_the_union_of_its_selections(save):
    path = save(roi_set(box(0, 0, 10, 10), box(5, 5, 41, 12)), ".zip")
    assert np.array_equal(placed(path), drawn(np.s_[:10, :10], np.s_[5:12, 5:]))


def test_selections_on_slices_make_a_volume(save):
    path = save(roi_set(box(1, 2, 4, 6, position=2), box(0, 0, 3, 3, z_position=4)), ".zip")
    expected = drawn(np.s_[1, 2:6, 1:4], np.s_[3, :3, :3], shape=(6, 30, 40))
    assert np.array_equal(placed(path, (6, 30, 40)), expected)
    with pytest.raises(UserError, match="3-D selection; expected 2-D"):
        placed(path)
    assert placed(save(box(1, 2, 4, 6, position=2).tobytes(), ".roi")).sum() == 12


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (roi_set(box(20, 20, 300, 200)), "reaches to 300×200; expected .* picture of 40×30"),
        (roi_set(box(0, 0, 9, 9, ROI_TYPE.LINE)), "type line; expected an area"),
        (roi_set(box(0, 0, 9, 9, rounded_rect_arc_size=4)), "Create Mask"),
        (roi_set(box(0, 0, 9, 9, position=3), box(0, 0, 9, 9)), "with a slice and without"),
        (roi_set(box(0, 0, 30_000, 30_000)), "the limit"),
        (roi_set(*[box(0, 0, 9_000, 9_000)] * 9), "the limit"),
        (roi_set(), "without a .roi"),
        (roi_set(box(0, 0, 9, 9))[:-30], "damaged"),
        (b"Iout\0\0", "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals(save, content, problem):
    with pytest.raises(UserError, match=problem):
        placed(save(content, ".zip"))
