"""Which of a picture's values are marked: non-zero ones, chosen labels, or a soft edge's inside."""

import numpy as np

from emage_cluster.core.arrays import Array, Bytes, Mask
from emage_cluster.core.errors import UserError, listing
from emage_cluster.core.mask_rules import Labels
from emage_cluster.formats.patterns.colours import BLEND_ERROR, describe, distinct, pack, unpack
from emage_cluster.formats.patterns.edges import (
    border,
    commonest,
    fills_border,
    is_whole,
    lighter_side,
    solid,
    solid_values,
)
from emage_cluster.formats.patterns.picture import Picture

_FEW_LABELS = 16


def marked_values(picture: Picture, labels: Labels, may_be_graded: bool) -> Mask:
    """What is marked, leaving transparency aside. Unasked-for labels and greys are refused."""
    values = picture.values
    if picture.channels == "rgb":
        return _marked_in_colour(picture, labels)
    if values.dtype == bool:
        return values
    nonzero: Mask = values != 0
    highest = values.max()
    is_binary = np.count_nonzero(values == (highest or values.min())) == np.count_nonzero(nonzero)
    if isinstance(labels, tuple):
        if is_binary and highest == 255 and 255 not in labels:
            raise UserError(f"found a plain mask of 255; expected the labels {listing(labels)}")
        return np.isin(values, labels)
    if is_binary or not nonzero.any():
        return nonzero
    if (shape := two_tone_shape(picture)) is not None:
        return shape
    if labels == "all" and (may_be_graded or is_whole(values)):
        return nonzero
    raise _not_a_plain_mask(values, nonzero)


def two_tone_shape(picture: Picture) -> Mask | None:
    """What is marked in a picture of two colours, or of two greys with a soft edge; else None."""
    values = picture.values
    if picture.channels == "rgb":
        return _lighter_colour(picture.colours())
    if ((values == values.min()) | (values == values.max())).all():
        return None  # two labels
    if picture.palette is not None and not picture.has_gradient_palette():
        colours = picture.colours()  # the order of such a palette means nothing
        has_blends = len(distinct(pack(colours))[0]) > 2
        if has_blends and (lighter := _lighter_colour(colours)) is not None:
            is_zero = values == 0
            return ~lighter if (lighter & is_zero).any() and fills_border(is_zero) else lighter
    return lighter_side(values)


def several_labels(found: Array) -> UserError:
    """The error for labels that the user has not chosen among."""
    names = [f"{label:.0f}" for label in found]
    return UserError(
        f"found several labels ({listing(names)}); expected one. Pass --labels all, or name those "
        f"that are the pattern, as in --labels {names[-1]}. For an intensity image, pass "
        "--thresholds"
    )


def _marked_in_colour(picture: Picture, labels: Labels) -> Mask:
    """Black is zero. In a picture without black, the darker of shape and ground stands for it."""
    colours = picture.colours()
    if not colours.any():  # too dark to see at 8 bits
        return np.asarray(picture.values.any(axis=-1))
    if (lighter := _lighter_colour(colours)) is not None:
        return lighter
    packed = pack(colours)
    if labels != "all":
        found = solid_values(packed, packed != 0)
        found = found if len(found) > 1 else np.unique(packed[packed != 0])
        raise UserError(
            f"found several colours ({listing((f'({describe(c)})' for c in found), 4)}); expected "
            "one on a plain ground. Pass --labels all to take them all or, if they are EMAGE's "
            "levels, list the file under `annotation`"
        )
    ground = _ground(packed)
    is_light = unpack(ground).sum() > unpack(commonest(packed[packed != ground])).sum()
    return np.asarray(packed == ground if is_light else packed != ground)


def _lighter_colour(colours: Bytes) -> Mask | None:
    """What is nearer the lighter of two colours, or None if there is more than their blend."""
    packed = pack(colours)
    found, indices = distinct(packed)
    if len(found) == 1:
        return np.asarray(packed != 0)
    offsets = unpack(found) - unpack(_ground(packed))
    tones = np.abs(offsets).max(axis=1)
    paint = offsets[tones.argmax()]
    if np.abs(offsets - np.outer(tones / tones.max(), paint)).max() > BLEND_ERROR:
        return None
    if len(np.unique(tones)) == 2 < len(found):  # two similar colours, and no blend of either
        return None
    painted = lighter_side(tones.astype(np.uint8).take(indices))
    return painted if painted is None or paint.sum() >= 0 else ~painted


def _ground(packed: Array) -> Array:
    return commonest(border(packed)) if packed.all() else np.array(0)


def _not_a_plain_mask(values: Array, nonzero: Mask) -> UserError:
    found = np.unique(values[nonzero])
    if is_whole(found) and len(found) <= _FEW_LABELS:
        return several_labels(found)
    patches = values[solid(values) & nonzero]
    is_painted = len(patches) > np.count_nonzero(nonzero) / 10 and patches.min() < patches.max()
    if is_whole(found) and is_painted:
        return several_labels(np.unique(patches))
    return UserError(
        f"found an intensity image, with {len(found):,} values from {found[0]:g} to {found[-1]:g}; "
        "expected a mask. Pass --thresholds WEAK,MODERATE,STRONG"
        + (", or --labels all if these are labels" if is_whole(found) else "")
    )
