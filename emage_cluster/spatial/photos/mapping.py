"""A specimen, laid on a template and read as levels."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy import ndimage
from skimage.draw import polygon2mask
from skimage.transform import resize

from emage_cluster.core.arrays import Array, Bytes, Floats, Mask
from emage_cluster.core.errors import UserError, counted
from emage_cluster.core.levels import Level
from emage_cluster.core.limits import Limit
from emage_cluster.core.photo_options import Adjustments, Landmark, Staining
from emage_cluster.spatial.photos.outline import spread_along, trace
from emage_cluster.spatial.photos.pose import Pose, pose_from_outlines, pose_from_pairs
from emage_cluster.spatial.photos.specimen import Specimen
from emage_cluster.spatial.photos.stain import measure_signal
from emage_cluster.spatial.photos.warp import Pairs, outline_pairs, source_points
from emage_cluster.spatial.space import Space, extent

_RIM = 1 / 55
"""Of the embryo's size: this near its edge, a pixel is partly the ground's colour."""
_SPECK = 1 / 2000
"""Of the template's area: a smaller patch of stain is dust."""
_MOST_STRAIN = 0.35
"""The spread of the warp's log magnification, above which the outlines are too unlike."""
_MOST_STRETCH = 1.7
"""Likewise, for one direction's magnification over the other's."""


@dataclass(frozen=True, eq=False)
class Fit:
    """A specimen laid on a template.

    Attributes
    ----------
    sources
        (2, y, x): where each of the template's pixels lies among the specimen's working pixels.
    doubts
        Why a person should look at it.
    """

    specimen: Specimen
    space: Space
    pose: Pose
    sources: Array
    embryo: Mask
    doubts: list[str]
    _signals: dict[str, Array] = field(default_factory=dict)

    @property
    def nbytes(self) -> int:
        """Roughly the memory held, once a few signals have been measured."""
        return 2 * (self.sources.nbytes + self.specimen.pixels.nbytes)

    def picture(self, size: int) -> Bytes:
        """The photograph as the template lies, `size` square pixels long: (y, x, channels)."""
        lengths = np.multiply(self.space.shape, self.space.spacing)
        shape = np.rint(lengths * size / lengths.max()).clip(1).astype(int)
        sources = [resize(axis, shape, order=1, mode="edge") for axis in self.sources]
        planes = np.moveaxis(self.specimen.pixels, -1, 0)
        return np.dstack([ndimage.map_coordinates(plane, sources, order=1) for plane in planes])

    def signal(self, name: str) -> Array:
        """The signal, from 0 to 1, at each of the template's pixels."""
        if name not in self._signals:  # kept, so that moving a threshold is instant
            self._signals[name] = self._measure(name)
        return self._signals[name]

    def _measure(self, name: str) -> Array:
        depth = ndimage.distance_transform_edt(self.embryo)
        core = depth > min(_RIM * np.sqrt(self.embryo.sum()), depth.max() / 2)
        nearest = ndimage.distance_transform_edt(~core, return_distances=False, return_indices=True)
        return self._sample(measure_signal(self.specimen.pixels, core, name)[tuple(nearest)])

    def proposal(self, staining: Staining) -> Bytes:
        """Level codes: what was drawn on the photograph, or else its signal cut into levels."""
        template = self.space.template
        if (drawn := self.specimen.drawn) is not None:
            codes = np.unique(drawn)
            codes = codes[np.argmax([self._sample(drawn == code) for code in codes], axis=0)]
        else:
            codes = np.digitize(self.signal(staining.signal), staining.thresholds).astype(np.uint8)
            patches, _ = ndimage.label(codes * template)
            codes *= (np.bincount(patches.ravel()) >= _SPECK * template.sum())[patches]
        sides = np.reshape(self.embryo.shape, (2, 1, 1))
        off_picture = (np.abs(self.sources - (sides - 1) / 2) > sides / 2 + 1).any(axis=0)
        return np.asarray(np.where(off_picture, np.uint8(Level.NOT_EXAMINED), codes) * template)

    def _sample(self, plane: Array) -> Array:
        """Average what falls in each of the template's pixels, which may be far coarser."""
        step = np.sqrt(self.embryo.sum() / self.space.template.sum())
        smooth = ndimage.gaussian_filter(plane.astype(np.float32), 0.3 * max(step - 1, 0))
        return np.asarray(ndimage.map_coordinates(smooth, self.sources, order=1, mode="nearest"))


def check_template(space: Space) -> None:
    """Refuse a space that has no outline to fit a photograph to."""
    if len(space.shape) != 2:
        raise UserError("found a 3-D space; photographs are mapped to a 2-D template")
    Limit.PHOTO_TEMPLATE_PIXELS.check(space.template.size)
    Limit.PICTURE_SIDE.check(max(space.shape))
    if space.template.all() or not ndimage.binary_erosion(space.template).any():
        raise UserError(
            "this space's template is not an embryo's shape, so there is no outline to fit; "
            "make a template from a photograph or a mask"
        )


def fit_specimen(specimen: Specimen, space: Space, adjustments: Adjustments) -> Fit:
    """Pose and warp a specimen, deciding whatever the adjustments leave open."""
    check_template(space)
    pairs = _landmark_pairs(adjustments.landmarks, specimen, space)
    follows_outline = adjustments.follow_outline and len(specimen.outline) > 0
    if follows_outline:
        outline = trace(space.template) * space.spacing
        pose, doubts = _choose_pose(outline, specimen.outline, pairs, adjustments)
        pairs = outline_pairs(outline, specimen.outline, pose, pairs)
    else:
        _check_landmarks_suffice(pairs, adjustments)
        pose, doubts = pose_from_pairs(*pairs, flip=False), []
    sources = specimen.working(source_points(pairs, space.shape, space.spacing))
    embryo = specimen.embryo if follows_outline else _covered(sources, specimen, space)
    doubts += _warp_doubts(sources, space)
    if follows_outline and (embryo[[0, -1]].any() or embryo[:, [0, -1]].any()):
        doubts.append("the embryo touches the picture's edge")
    if specimen.drawn is not None and 3 * np.count_nonzero(specimen.drawn[~embryo]) > (
        np.count_nonzero(specimen.drawn)
    ):
        doubts.append("much of the mask lies off the embryo")
    return Fit(specimen, space, pose, sources, embryo, doubts)


def _landmark_pairs(landmarks: Sequence[Landmark], specimen: Specimen, space: Space) -> Pairs:
    given = np.array(landmarks, np.float64).reshape(-1, 2, 2)[..., ::-1]
    for points, name, shape in [
        (given[:, 0], "photograph", specimen.shape),
        (given[:, 1], "template", space.shape),
    ]:
        for number, (y, x) in enumerate(points, 1):
            where = f"landmark {number}"
            if not (-1 <= y <= shape[0] and -1 <= x <= shape[1]):
                raise UserError(f"found {x:g}, {y:g}; the {name} is {extent(shape)}", where=where)
            if (np.abs(points[: number - 1] - (y, x)) < 0.5).all(axis=1).any():
                raise UserError(f"found another at the same place in the {name}", where=where)
    return Pairs(given[:, 1] * space.spacing, given[:, 0])


def _choose_pose(
    template: Floats, embryo: Floats, landmarks: Pairs, adjustments: Adjustments
) -> tuple[Pose, list[str]]:
    count = len(landmarks.template)
    if adjustments.angle is not None and count < 2:
        return Pose(adjustments.angle, bool(adjustments.flip)), []
    pose, is_doubtful = pose_from_outlines(template, embryo, adjustments.flip)
    if count < 2:
        return pose, ["its outline fits in more than one pose"] if is_doubtful else []
    centres = (spread_along(outline, 100).mean(axis=0) for outline in (template, embryo))
    in_template, in_photograph = map(np.vstack, zip(landmarks, centres, strict=True))
    return pose_from_pairs(in_template, in_photograph, pose.flip), []


def _check_landmarks_suffice(landmarks: Pairs, adjustments: Adjustments) -> None:
    count = len(landmarks.template)
    if count >= 3 and all(np.linalg.eigvalsh(np.cov(points.T))[0] > 0.25 for points in landmarks):
        return
    found = "no embryo" if adjustments.follow_outline else counted(count, "landmark")
    raise UserError(
        f"found {found}; without an outline, pin three or more landmarks, not in a line"
    )


def _covered(sources: Array, specimen: Specimen, space: Space) -> Mask:
    """The part of the photograph that the template lies on."""
    ring = spread_along(trace(space.template), 100).T
    corners = [ndimage.map_coordinates(axis, ring, order=1, mode="nearest") for axis in sources]
    covered: Mask = polygon2mask(specimen.embryo.shape, np.transpose(corners))
    if not covered.any():
        raise UserError("the landmarks lay the template on no part of the photograph")
    return covered


def _warp_doubts(sources: Array, space: Space) -> list[str]:
    slopes = np.array([np.gradient(axis, *space.spacing) for axis in sources])
    local = np.moveaxis(slopes[..., space.template], -1, 0)[:: max(5, sources.size // 100_000)]
    areas = np.linalg.det(local)
    areas *= np.sign(np.median(areas))
    if (areas <= 0).mean() > 0.002:
        return ["the warp folds over itself"]
    is_uneven = np.log(areas[areas > 0]).std() > _MOST_STRAIN
    is_stretched = np.median(np.linalg.cond(local)) > _MOST_STRETCH
    return ["its outline is unlike the template's"] if is_uneven or is_stretched else []
