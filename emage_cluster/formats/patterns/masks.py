"""What is inside a mask or a template.

Inside are the stored non-zero values, however a palette shows them, or what is opaque where
transparency varies. Soft edges go to the nearer side. What could be read two ways is refused
until `MaskRules` settles it.
"""

from dataclasses import replace

import numpy as np

from emage_cluster.core.arrays import Mask
from emage_cluster.core.errors import UserError
from emage_cluster.core.mask_rules import MaskRules
from emage_cluster.formats.patterns.colours import describe, pack
from emage_cluster.formats.patterns.edges import (
    LEAST_CONTRAST,
    border,
    commonest,
    fills_border,
    solid,
    solid_values,
)
from emage_cluster.formats.patterns.marks import (
    marked_values,
    several_labels,
    two_tone_shape,
)
from emage_cluster.formats.patterns.picture import Picture


def as_mask(picture: Picture, rules: MaskRules) -> Mask:
    """What is inside a mask."""
    picture = picture.without_equal_channels()
    if picture.domain is not None and _domain_is_the_mask(picture, picture.domain, rules):
        return picture.domain
    marked, unmarked = _sides(picture, rules)
    if rules.inside is None and fills_border(marked):
        raise _may_be_inverted(marked, "mask")
    return unmarked if rules.inside == "zero" else marked


def as_template(picture: Picture, rules: MaskRules) -> Mask:
    """What is inside a template. The rules were chosen for the masks, so only settle doubt here."""
    if picture.domain is not None:
        return picture.domain
    picture = picture.without_equal_channels()
    if (shape := _template_on_painted_ground(picture, rules)) is not None:
        return shape
    marked, unmarked = _sides(picture, replace(rules, labels="all"), may_be_graded=True)
    if not marked.any():
        return unmarked if rules.inside == "zero" else marked
    has_corner = marked[..., [0, 0, -1, -1], [0, -1, 0, -1]].any()  # a tight crop leaves none
    if not (has_corner and fills_border(marked) and unmarked.any()):
        return marked
    if rules.inside is None:
        raise _may_be_inverted(marked, "template")
    return unmarked if rules.inside == "zero" else marked


def _template_on_painted_ground(picture: Picture, rules: MaskRules) -> Mask | None:
    """Labels or greys on a ground that is not zero: ilastik's output, or a model on white."""
    if picture.opaque() is not None:
        return None
    is_colour = picture.channels == "rgb"
    values = pack(picture.colours()) if is_colour else picture.values
    ground = commonest(border(values))
    shape: Mask = values != ground
    if not (ground and fills_border(~shape) and values[shape].any()):
        return None
    if two_tone_shape(picture) is not None:
        return None
    if isinstance(rules.labels, tuple) and not is_colour:
        return np.isin(values, rules.labels)
    if rules.inside is None:
        raise UserError(
            f"found a template on a ground of {describe(int(ground)) if is_colour else ground}; "
            "expected a ground of zero. Pass --inside zero to leave that ground out or --inside "
            "nonzero to keep it, or name the template's labels with --labels"
        )
    return shape if rules.inside == "zero" else None


def _domain_is_the_mask(picture: Picture, domain: Mask, rules: MaskRules) -> bool:
    """Thresholding in Woolz keeps the grey values, but leaves neither zeros nor a whole box."""
    if picture.values.dtype == bool:
        return True
    if isinstance(rules.labels, tuple):
        return False
    values = picture.values[domain]
    is_uniform = bool((values == values[0]).all())
    is_nonzero = bool(_nonzero(picture)[domain].all())
    return is_uniform and is_nonzero if domain.all() else is_uniform or is_nonzero


def _sides(picture: Picture, rules: MaskRules, may_be_graded: bool = False) -> tuple[Mask, Mask]:
    """What is marked, and what `--inside zero` takes instead."""
    known = picture.visible()
    if known is not None and picture.domain is None and _opacity_is_the_mask(picture, known, rules):
        # --inside zero speaks of black on white; it must not turn a shape on a clear ground over.
        return known, ~known if fills_border(known) else known
    if picture.values.dtype.kind == "f" and picture.channels == "one":
        is_number = ~np.isnan(picture.values)
        known = is_number if known is None else known & is_number
    if known is None or known.all():
        marked = marked_values(picture, rules.labels, may_be_graded)
        return marked, ~marked
    values = picture.values.copy()
    values[~known] = 0
    marked = marked_values(replace(picture, values=values), rules.labels, may_be_graded)
    return marked & known, ~marked & known


def _opacity_is_the_mask(picture: Picture, opaque: Mask, rules: MaskRules) -> bool:
    """It is, unless labels lie on a clear ground or a whole mask merely has clear corners."""
    values = picture.values
    if rules.inside and fills_border(opaque):
        sides = solid_values(_nonzero(picture), opaque & solid(opaque))
        if len(sides) == 2:
            return False
    if picture.palette is None and (picture.channels == "rgb" or values.max() >= LEAST_CONTRAST):
        return True
    if isinstance(rules.labels, tuple):
        return not values[opaque].any()
    labels = solid_values(values, opaque & (values != 0))
    if rules.labels is None and len(labels) > 1:
        raise several_labels(labels)
    return True


def _nonzero(picture: Picture) -> Mask:
    nonzero = picture.values != 0
    return np.asarray(nonzero.any(axis=-1) if picture.channels == "rgb" else nonzero)


def _may_be_inverted(marked: Mask, noun: str) -> UserError:
    part = "the whole picture" if marked.all() else f"{border(marked).mean():.0%} of the border"
    return UserError(
        f"found a {noun} that fills {part}, so it may be inverted. Pass --inside zero if the shape "
        "is dark on a light ground, or --inside nonzero if it does reach the border"
    )
