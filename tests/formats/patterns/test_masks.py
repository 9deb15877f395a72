import imagecodecs
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image, ImageFilter, ImageOps
from scipy import ndimage

from emage_cluster.core.errors import UserError
from emage_cluster.core.mask_rules import MaskRules
from emage_cluster.formats.patterns import read_mask, read_template
from emage_cluster.formats.patterns.edges import lighter_side, near
from scripts.derive_bdgp import EXAMPLE

WHITE, BLACK, RED, GREEN = (255, 255, 255), (0, 0, 0), (255, 0, 0), (0, 255, 0)
INVERTED = "may be inverted.*--inside zero.*--inside nonzero"


def mask(path, **rules):
    return read_mask(path, MaskRules(**rules)).values


def template(path, **rules):
    return read_template(path, MaskRules(**rules)).values


def same(found, expected):
    np.testing.assert_array_equal(found, expected, strict=True)


def paint(cover, shape, ground):
    return np.rint(np.multiply.outer(cover, shape) + np.multiply.outer(1 - cover, ground)).astype(
        np.uint8
    )


def grey(cover):
    return np.rint(cover * 255.0).astype(np.uint8)


@pytest.fixture
def two_labels(disc):
    labels = disc.astype(np.uint8)
    labels[36:44, 50:60] = 2
    return labels


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=12)),
    st.sampled_from([".png", ".tif", ".npy"]),
    st.sampled_from([True, np.uint8(1), np.uint8(255), np.uint16(1), np.uint16(65535)]),
)
def test_any_mask_comes_back(save, drawn, suffix, value):
    path = save(drawn * value, suffix)
    same(mask(path, inside="nonzero"), drawn)
    same(mask(path, inside="zero"), ~drawn)


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "RGB", "RGBA", "CMYK"])
@pytest.mark.parametrize("suffix", [".png", ".tif"])
def test_every_mode_gives_the_same_mask(save, disc, mode, suffix):
    suffix = ".jpg" if (mode, suffix) == ("CMYK", ".png") else suffix
    options = {"compression": "tiff_lzw"} if suffix == ".tif" else {"quality": 95}
    raster = read_mask(
        save(Image.fromarray(grey(disc)).convert(mode), suffix, **options), MaskRules()
    )
    same(raster.values, disc)
    assert raster.values.view(np.uint8).max() == 1
    assert (raster.origin, raster.voxel_size) == (None, None)


@pytest.mark.parametrize("suffix", [".gif", ".bmp", ".jpg", ".webp"])
def test_other_flat_formats(save, disc, suffix):
    same(mask(save(grey(disc), suffix, lossless=True)), disc)


@pytest.mark.parametrize("value", [1, 4095, 65535])
def test_sixteen_bit_colour_keeps_its_low_byte(save, disc, value):
    deep = np.dstack([disc * np.uint16(value)] * 3)
    same(mask(save(imagecodecs.png_encode(deep))), disc)
    deep[..., 1:] = 0
    same(mask(save(imagecodecs.png_encode(deep))), disc)


@pytest.mark.parametrize("compression", ["group4", "packbits", "tiff_adobe_deflate"])
def test_one_bit_compressions(save, disc, compression):
    same(mask(save(Image.fromarray(disc), ".tif", compression=compression)), disc)


def test_an_inverted_palette_or_tag_only_changes_the_display(save, disc, paletted):
    inverted = paletted(grey(disc), [(255 - i,) * 3 for i in range(256)])
    same(mask(save(inverted)), disc)
    same(mask(save(inverted, ".tif")), disc)
    same(mask(save(grey(disc), ".tif", photometric="miniswhite")), disc)
    same(mask(save(disc, ".tif", photometric="miniswhite")), disc)


def test_exif_orientation_is_applied_as_viewers_do(save, disc):
    for orientation in range(1, 9):
        exif = Image.Exif()
        exif[274] = orientation
        path = save(grey(disc), exif=exif)
        with Image.open(path) as image:
            shown = np.asarray(ImageOps.exif_transpose(image)) > 0
        same(mask(path), shown)
        same(mask(save(grey(disc), ".tif", extratags=[(274, "H", 1, orientation)])), shown)


class TestTransparency:
    @pytest.mark.parametrize("colour", [BLACK, WHITE, RED])
    @pytest.mark.parametrize("opacity", [255, 100])
    @pytest.mark.parametrize("inside", [None, "nonzero", "zero"])
    def test_what_is_opaque_is_inside(self, save, disc, colour, opacity, inside):
        layer = paint(disc, (*colour, opacity), (*WHITE, 0))
        same(mask(save(layer), inside=inside), disc)

    def test_grey_with_alpha_and_a_clear_colour(self, save, disc, paletted):
        same(mask(save(paint(disc, (0, 255), (0, 0)))), disc)
        same(mask(save(grey(~disc), transparency=255)), disc)
        same(mask(save(paint(disc, BLACK, WHITE), transparency=WHITE)), disc)
        same(mask(save(paletted(~disc, [BLACK, WHITE]), transparency=1)), disc)
        same(mask(save(paletted(~disc, [BLACK, WHITE]), ".gif", transparency=1)), disc)

    @pytest.mark.parametrize("alpha", [0, 128, 255])
    def test_even_alpha_is_ignored(self, save, disc, alpha):
        same(mask(save(paint(disc, (*WHITE, alpha), (*BLACK, alpha)))), disc)

    @pytest.mark.parametrize("hidden", [WHITE, RED])
    def test_an_untouched_layer_is_empty(self, save, hidden):
        assert not mask(save(np.full((9, 9, 4), (*hidden, 0), np.uint8))).any()

    def test_paint_at_two_opacities_is_all_inside(self, save, two_labels):
        layer = np.dstack([two_labels * 0, np.array([0, 255, 90], np.uint8)[two_labels]])
        same(mask(save(layer)), two_labels > 0)

    def test_a_hole_in_an_opaque_ground(self, save, disc):
        path = save(paint(disc, (0, 0), (0, 255)))
        with pytest.raises(UserError, match=INVERTED):
            mask(path)
        same(mask(path, inside="zero"), disc)

    def test_a_mask_with_clear_corners(self, save, disc):
        layer = paint(disc, (*WHITE, 255), (*BLACK, 255))
        layer[:4, :4, 3] = 0
        with pytest.raises(UserError, match=INVERTED):
            mask(save(layer))
        same(mask(save(layer), inside="nonzero"), disc)

    def test_an_option_meant_for_another_file_changes_nothing(self, save, disc):
        outlined = paint(disc, (*BLACK, 255), (*BLACK, 0))
        outlined[ndimage.binary_erosion(disc, iterations=5)] = 255
        same(mask(save(outlined), inside="nonzero", labels=(2,)), disc)

    @pytest.mark.parametrize("has_palette", [True, False])
    def test_labels_on_a_clear_ground(self, save, two_labels, paletted, has_palette):
        labels = paletted(two_labels, [BLACK, RED, GREEN]) if has_palette else two_labels
        path = save(labels, transparency=0)
        with pytest.raises(UserError, match="several labels"):
            mask(path)
        same(mask(path, labels=(2,)), two_labels == 2)
        same(mask(path, labels="all"), two_labels > 0)


class TestLabels:
    @pytest.mark.parametrize("dtype", ["u1", "u2", "i4", "i8", "f4"])
    def test_several_need_the_option(self, save, two_labels, dtype):
        path = save(two_labels.astype(dtype), ".tif", compression="zlib")
        with pytest.raises(UserError, match=r"several labels \(1, 2\).*--labels all"):
            mask(path)
        same(mask(path, labels="all"), two_labels > 0)
        same(mask(path, labels=(2,)), two_labels == 2)
        assert not mask(path, labels=(7,)).any()

    @pytest.mark.parametrize("values", [(128, 255), (1, 255), (254, 255), (100, 200), (-1, 1)])
    def test_nested_labels_are_no_soft_edge(self, save, disc, values):
        labels = np.where(ndimage.binary_erosion(disc, iterations=4), values[1], disc * values[0])
        with pytest.raises(UserError, match="several labels"):
            mask(save(labels, ".npy"))

    def test_a_thin_rim_of_a_small_label_is_no_soft_edge(self, save, disc):
        with pytest.raises(UserError, match="several labels"):
            mask(save(disc.astype("u1") + ndimage.binary_erosion(disc)))

    @pytest.mark.parametrize("colours", [[BLACK] * 3, [BLACK, WHITE, WHITE], [RED, BLACK, BLACK]])
    def test_a_palette_cannot_hide_labels(self, save, two_labels, paletted, colours):
        with pytest.raises(UserError, match="several labels"):
            mask(save(paletted(two_labels, colours)))

    def test_hundreds_of_cells(self, save):
        cells = np.pad(np.arange(1, 301).reshape(15, 20).repeat(6, 0).repeat(6, 1), 3)
        with pytest.raises(UserError, match=r"several labels \(1, 2, .* 292 more"):
            mask(save(cells, ".npy"))
        same(mask(save(cells, ".npy"), labels="all"), cells > 0)

    @pytest.mark.parametrize("suffix", [".npy", ".tif"])
    def test_ilastik_has_no_zero_and_a_channel_axis(self, save, disc, suffix):
        path = save((2 - disc).astype("u1")[..., None], suffix)
        with pytest.raises(UserError, match=r"several labels \(1, 2\)"):
            mask(path)
        same(mask(path, labels=(1,)), disc)
        for labels in ["all", (2,)]:
            with pytest.raises(UserError, match=INVERTED):
                mask(path, labels=labels)

    def test_naming_labels_does_not_empty_a_plain_mask(self, save, disc):
        with pytest.raises(UserError, match="plain mask of 255; expected the labels 2"):
            mask(save(grey(disc)), labels=(2,))

    @pytest.mark.parametrize(("ground", "inside"), [(BLACK, None), (WHITE, "zero")])
    def test_several_colours(self, save, two_labels, ground, inside):
        path = save(np.array([ground, RED, GREEN], np.uint8)[two_labels])
        with pytest.raises(UserError, match=r"several colours.*255,0,0.*--labels all"):
            mask(path)
        same(mask(path, labels="all", inside=inside), two_labels > 0)

    def test_not_a_number_is_on_neither_side(self, save, disc):
        values = disc.astype(float)
        values[:, 60:] = np.nan
        same(mask(save(values, ".npy")), disc)
        same(mask(save(values, ".npy"), inside="zero"), values == 0)


class TestBorder:
    @pytest.mark.parametrize("colour", [BLACK, RED, (35, 31, 32)])
    def test_a_shape_on_white(self, save, disc, colour):
        path = save(paint(disc, colour, WHITE))
        with pytest.raises(UserError, match="100% of the border.*" + INVERTED):
            mask(path)
        same(mask(path, inside="zero"), disc)

    def test_a_filled_mask_may_be_a_blank_page(self, save):
        path = save(np.full((8, 8), 255, np.uint8))
        with pytest.raises(UserError, match="the whole picture.*" + INVERTED):
            mask(path)
        assert mask(path, inside="nonzero").all()
        assert not mask(path, inside="zero").any()

    def test_touching_the_border_is_no_doubt(self, save, disc):
        disc[:, :10] = True
        same(mask(save(disc)), disc)

    def test_a_thin_stack_may_be_mostly_filled(self, save):
        stack = np.pad(np.ones((2, 30, 30), bool), [(0, 0), (1, 1), (1, 1)])
        same(mask(save(stack, ".npy")), stack)


class TestSoftEdges:
    @pytest.fixture(params=["box", "lanczos", "blur 1", "blur 2"])
    def cover(self, request, disc):
        fine = Image.fromarray(
            grey(ndimage.gaussian_filter(np.kron(disc, np.ones((8, 8))), 9) > 0.5)
        )
        if request.param.startswith("blur"):
            soft = fine.reduce(8).filter(ImageFilter.GaussianBlur(int(request.param[-1])))
        else:
            soft = fine.resize((64, 48), Image.Resampling[request.param.upper()])
        return np.asarray(soft) / 255

    def test_grey(self, save, cover):
        same(mask(save(grey(cover))), cover > 0.5)
        same(mask(save(grey(cover)), labels="all"), cover > 0.5)
        same(mask(save(grey(1 - cover)), inside="zero"), cover > 0.5)
        same(mask(save(cover, ".npy")), cover > 0.5)
        same(template(save(grey(cover))), cover > 0.5)

    def test_colour_and_alpha(self, save, cover):
        same(mask(save(paint(cover, RED, BLACK))), cover > 0.5)
        same(mask(save(paint(cover, RED, WHITE)), inside="zero"), cover > 0.5)
        same(mask(save(paint(cover, (*RED, 255), (*RED, 0)))), cover > 0.5)

    def test_a_palette_in_any_order(self, save, cover, paletted):
        order = np.random.default_rng(0).permutation(256)
        colours = [(tone,) * 3 for tone in np.argsort(order)]
        same(mask(save(paletted(order[grey(cover)], colours))), cover > 0.5)
        inverted = [(255 - i,) * 3 for i in range(256)]
        same(mask(save(paletted(grey(cover), inverted))), cover > 0.5)

    def test_a_second_label_is_still_seen(self, save, cover):
        labels = grey(cover)
        labels[42:46, 55:59] = 120
        with pytest.raises(UserError, match=r"several labels \(.*120, 255\)"):
            mask(save(labels))

    @pytest.mark.parametrize("gain", [1, 1.5])
    def test_a_smooth_blob_is_an_intensity_image(self, save, gain):
        y, x = np.ogrid[-60:60, -60:60]
        blob = np.minimum(gain * np.exp(-(x * x + y * y) / 500), 1)
        with pytest.raises(UserError, match=r"intensity image.*--thresholds"):
            mask(save(grey(blob)))

    def test_probabilities_are_never_labels(self, save):
        with pytest.raises(UserError, match="intensity image"):
            mask(save(np.random.default_rng(0).random((20, 20)), ".npy"), labels="all")

    def test_no_real_stain_passes_for_a_soft_mask(self):
        with np.load(EXAMPLE) as example:
            stains = [stain for stain in example["stain"] if stain.any()]
        assert sum(lighter_side(stain) is not None for stain in stains) == 0

    @given(arrays(bool, array_shapes(min_dims=2, max_dims=3)), st.integers(0, 3))
    def test_near_is_a_dilation(self, drawn, reach):
        same(near(drawn, reach), ndimage.maximum_filter(drawn, 2 * reach + 1))


class TestTemplates:
    def test_may_fill_its_picture(self, save):
        assert template(save(np.full((8, 9), 255, np.uint8))).all()
        assert template(save(np.arange(1, 73).reshape(8, 9), ".npy")).all()

    def test_may_be_cropped_tightly(self, save):
        rounded = np.ones((20, 30), bool)
        rounded[[0, 0, -1, -1], [0, -1, 0, -1]] = False
        same(template(save(rounded)), rounded)

    def test_may_have_labels_or_greys(self, save, two_labels, disc):
        same(template(save(two_labels), labels=(2,)), two_labels > 0)
        model = disc * np.random.default_rng(0).uniform(0.1, 1, disc.shape)
        same(template(save(model, ".npy")), disc)

    def test_is_never_silently_inverted(self, save, disc):
        with pytest.raises(UserError, match="template that fills.*" + INVERTED):
            template(save(grey(~disc)))
        same(template(save(grey(~disc)), inside="zero"), disc)
        same(template(save(grey(disc)), inside="zero"), disc)

    def test_a_labelled_background_is_not_taken_in(self, save, disc):
        path = save(disc.astype("u1") + 1)
        with pytest.raises(UserError, match=r"ground of 1;.*--labels"):
            template(path, labels="all")
        same(template(path, labels=(2,)), disc)

    @pytest.mark.parametrize("channels", [1, 3])
    def test_a_model_drawn_on_white(self, save, disc, channels):
        model = np.random.default_rng(0).integers(0, 200, (*disc.shape, channels), np.uint8)
        model[20, 26] = 0
        path = save(np.where(disc[..., None], model, 255).squeeze())
        with pytest.raises(UserError, match=r"ground of 255.*--inside zero"):
            template(path)
        same(template(path, inside="zero"), disc)

    def test_must_hold_something(self, save):
        with pytest.raises(UserError, match="nothing inside the template"):
            template(save(np.zeros((8, 8), np.uint8)))
