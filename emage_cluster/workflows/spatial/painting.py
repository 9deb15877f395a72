"""Regions as the user gives them: a mask file, or a starting pattern and brush strokes."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np

from emage_cluster.core.arrays import Mask
from emage_cluster.core.errors import UserError
from emage_cluster.core.levels import Level
from emage_cluster.core.limits import Limit
from emage_cluster.core.mask_rules import MaskRules
from emage_cluster.formats.patterns import read_mask
from emage_cluster.spatial.region import Region, Stroke, paint
from emage_cluster.store.database import Database
from emage_cluster.store.spaces import get_space
from emage_cluster.workflows.spatial.atlas import Atlas
from emage_cluster.workflows.spatial.loading import place
from emage_cluster.workflows.spatial.results import Result
from emage_cluster.workflows.spatial.search import find_query
from emage_cluster.workflows.spatial.territories import territories


@dataclass(frozen=True)
class Painting:
    """A region made on the site.

    It starts empty, or as the pattern of the assay or gene `name`, or as the voxels where a
    branch's heat map reaches `share`, or as one `territory` of so many `territories`.
    The strokes are applied to that.
    """

    strokes: Sequence[Stroke] = ()
    name: str | None = None
    as_gene: bool = False
    analysis: int | None = None
    branch: str | None = None
    share: float = 0.5
    territory: int | None = None
    territories: int | None = None

    def __post_init__(self) -> None:
        Limit.STROKES.check(len(self.strokes))
        Limit.STROKE_POINTS.check(sum(len(stroke.points) for stroke in self.strokes))
        if not 0 < self.share <= 1:
            raise UserError(f"found {self.share}; expected above 0, up to 1", where="share")

    @classmethod
    def from_json(cls, document: object) -> "Painting":
        """Read a request's body, whose keys are the fields of this class and of `Stroke`."""
        try:
            return msgspec.convert(document, cls)
        except msgspec.ValidationError as error:
            raise UserError(str(error), where="the region") from error

    def region(self, atlas: Atlas, levels: Sequence[Level]) -> Region:
        """The masks that this painting comes to."""
        return paint(self._start(atlas, levels), self.strokes, atlas.frame)

    def _start(self, atlas: Atlas, levels: Sequence[Level]) -> Mask:
        if self.name:
            return find_query(atlas.db, self.name, atlas.space.name, self.as_gene).mask(levels)
        if self.territory:
            cut = territories(atlas.db, atlas.space.name, self.territories, levels=levels)
            return cut.mask(self.territory)
        if self.analysis is None:
            return np.zeros(atlas.frame.shape, np.bool_)
        result = Result.open(atlas.db, self.analysis)
        if result.analysis.space != atlas.space.name:
            raise UserError(f"analysis {self.analysis} belongs to space {result.analysis.space}")
        return result.heat_map(self.branch) >= self.share


def read_region(
    db: Database, space: str, path: str | os.PathLike[str], rules: MaskRules | None = None
) -> Mask:
    """A mask file, placed in a space."""
    raster = read_mask(Path(path), rules or MaskRules())
    return place(raster, get_space(db, space).frame, Path(path))
