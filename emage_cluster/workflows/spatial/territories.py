"""A space's territories, with their marker genes, map and table. Nothing is stored."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from emage_cluster.core.arrays import Array
from emage_cluster.core.errors import UserError
from emage_cluster.core.levels import EXPRESSED, Level, LevelChoice, choose_levels
from emage_cluster.core.limits import Limit
from emage_cluster.core.table import Axis, Table
from emage_cluster.formats.output import Files, one_chunk, write_files
from emage_cluster.formats.report import format_report
from emage_cluster.formats.volume import tiff_bytes
from emage_cluster.render.colours import territory_picture
from emage_cluster.render.views import View, png
from emage_cluster.spatial.territories import Territories, find_territories
from emage_cluster.store.database import Database, reading
from emage_cluster.workflows.spatial.atlas import Atlas
from emage_cluster.workflows.spatial.genes import by_gene

DEFAULT_TERRITORIES = 8
MARKER_FROM = 0.3
"""The least correlation with a territory that makes a gene its marker."""


class Territory(NamedTuple):
    """A territory, and the genes that mark it, best first."""

    territory: int
    voxels: int
    markers: list[str]


@dataclass(frozen=True, eq=False)
class TerritoryMap:
    """A space cut into `count` territories, by the `genes` that are expressed anywhere in it."""

    atlas: Atlas
    levels: tuple[Level, ...]
    genes: list[str]
    found: Territories
    count: int

    @cached_property
    def territories(self) -> list[Territory]:
        """Each territory with its markers."""
        _, marking = self.found.profiles(self.count)
        sizes = np.bincount(self.labels.ravel(), minlength=self.count + 1)[1:].tolist()
        ranked = np.argsort(-marking, axis=0, kind="stable").T
        return [
            Territory(at + 1, size, [self.genes[g] for g in best[marking[best, at] >= MARKER_FROM]])
            for at, (size, best) in enumerate(zip(sizes, ranked, strict=True))
        ]

    @property
    def labels(self) -> Array:
        """Each voxel's territory, and 0 outside the embryo."""
        return self.atlas.remember(
            ("labels", self.count, *self.levels), lambda: self.found.labels(self.count)
        )

    @property
    def table(self) -> Table:
        """Genes × territories: the share of each territory in which each gene is expressed."""
        titles = [f"territory_{number}" for number in range(1, self.count + 1)]
        return Table(self.found.profiles(self.count)[0], Axis(self.genes), Axis(titles), "gene")

    def territory(self, number: int) -> Territory:
        """One territory, counted from 1."""
        self._check(number)
        return self.territories[number - 1]

    def mask(self, number: int) -> Array:
        """One territory, as a region to search by."""
        self._check(number)
        inside: Array = self.labels == number
        return inside

    def _check(self, number: int) -> None:
        if not 1 <= number <= self.count:
            raise UserError(f"found {number}; expected 1 to {self.count}", where="territory")

    def image(self, view: View, territory: int | None = None) -> Image.Image:
        """The map, or one territory on the bare embryo."""
        labels = self.labels if territory is None else self.mask(territory) * np.uint8(territory)
        picture = territory_picture(labels, self.atlas.frame.template, territory is None)
        return self.atlas.camera.photograph(picture, view)

    def files(self) -> Files:
        """The table, the markers, the labels as a volume, and the map as a picture."""
        voxel_size = self.atlas.frame.voxel_size
        return {
            "territories.tsv": lambda: one_chunk(self._table_report()),
            "markers.tsv": lambda: one_chunk(self._marker_report()),
            "territories.tif": lambda: one_chunk(tiff_bytes(self.labels, voxel_size)),
            "territories.png": lambda: one_chunk(png(self.image(View(size=1024)))),
        }

    def _table_report(self) -> str:
        table = self.table
        columns = [table.corner, *table.columns.ids]
        rows = (
            dict(zip(columns, [gene, *shares], strict=True))
            for gene, shares in zip(self.genes, table.values.tolist(), strict=True)
        )
        return format_report(columns, rows)

    def _marker_report(self) -> str:
        return format_report(Territory._fields, (each._asdict() for each in self.territories))


def territories(
    db: Database,
    space: str,
    count: int | None = None,
    *,
    levels: LevelChoice = EXPRESSED,
    out: str | os.PathLike[str] | None = None,
) -> TerritoryMap:
    """Cluster a space's positions by the genes expressed there. `out` is a folder for the files."""
    chosen = choose_levels(levels)
    with reading(db):
        atlas = Atlas.open(db, space)
        genes, found = atlas.remember(("territories", *chosen), lambda: _find(atlas, chosen))
    count = min(DEFAULT_TERRITORIES, found.tree.distinct_leaves) if count is None else count
    Limit.TERRITORIES.check(count)
    if not 1 <= count <= len(found.tree):
        raise UserError(f"found {count}; expected 1 to {len(found.tree):,}", where="territories")
    result = TerritoryMap(atlas, chosen, genes, found, count)
    if out is not None:
        write_files(result.files(), Path(out))
    return result


class _Found(NamedTuple):
    genes: list[str]
    territories: Territories

    @property
    def nbytes(self) -> int:
        return self.territories.nbytes


def _find(atlas: Atlas, levels: Sequence[Level]) -> _Found:
    expressed, positions = atlas.domains(levels), atlas.positions
    stained = by_gene(a for a, size in zip(atlas.assays, expressed.sizes, strict=True) if size)
    if not stained:
        raise UserError(f"space {atlas.space.name} has no expression at these levels")
    order = [positions[assay.id] for assays in stained.values() for assay in assays]
    starts = np.cumsum([0, *map(len, stained.values())])
    unexamined = atlas.domains([Level.NOT_EXAMINED]).take(order)
    return _Found(
        list(stained), find_territories(expressed.take(order), unexamined, starts, atlas.frame)
    )
