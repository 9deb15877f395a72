"""Genes rather than images: each gene's consensus, and how well its replicates agree."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from emage_cluster.core.levels import EXPRESSED, Level, LevelChoice, choose_levels
from emage_cluster.spatial.annotation import GRADES, PackedLevels
from emage_cluster.spatial.consensus import agreement, consensus
from emage_cluster.spatial.domains import Domains
from emage_cluster.spatial.similarity import similarities
from emage_cluster.store.assays import Assay
from emage_cluster.store.database import Database, reading
from emage_cluster.workflows.spatial.atlas import Atlas, Value


class Replicates(NamedTuple):
    """A gene's assays: their mean correlation, and the IDs of the odd and the empty ones."""

    gene: str
    assays: int
    agreement: float | None
    odd: list[str]
    empty: list[str]


@dataclass(frozen=True)
class GeneAtlas(Atlas):
    """A space seen as one assay a gene, whose ID is the gene and whose pattern is the consensus.

    `sources` are the IDs of the assays to draw on; None is all.
    """

    chosen: tuple[Level, ...]
    sources: frozenset[str] | None = None

    def remember(self, key: Hashable, load: Callable[[], Value]) -> Value:
        return super().remember((self.chosen, self.sources, key), load)

    @property
    def assays(self) -> list[Assay]:
        return self.remember(
            "assays",
            lambda: [Assay(self.space.name, name, name, {}, False) for name in self._genes],
        )

    def sources_of(self, assay: Assay) -> list[Assay]:
        return self._genes[assay.gene]

    def annotation(self, assay: Assay) -> PackedLevels:
        return consensus(list(map(self._whole.annotation, self.sources_of(assay))), self.chosen)

    def unions(self, annotations: Sequence[PackedLevels], levels: Sequence[Level]) -> Domains:
        # A consensus holds grades, so `possible` is stored as weak.
        return super().unions(annotations, [Level(GRADES.get(level, level)) for level in levels])

    def domains(self, levels: Sequence[Level]) -> Domains:
        def load() -> Domains:
            every = self.remember("consensus", lambda: list(map(self.annotation, self.assays)))
            return self.unions(every, levels)

        return self.remember(tuple(levels), load)

    @property
    def _whole(self) -> Atlas:
        return Atlas(self.db, self.space)

    @property
    def _genes(self) -> dict[str, list[Assay]]:
        def group() -> dict[str, list[Assay]]:
            assays = self._whole.assays
            return by_gene(a for a in assays if self.sources is None or a.id in self.sources)

        return self.remember("replicates", group)


def by_gene(assays: Iterable[Assay]) -> dict[str, list[Assay]]:
    """Assays under their genes, in order of first appearance."""
    groups = defaultdict(list)
    for assay in assays:
        groups[assay.gene].append(assay)
    return dict(groups)


def list_genes(db: Database, space: str, levels: LevelChoice = EXPRESSED) -> list[Replicates]:
    """Every gene of a space, with how well its assays agree."""
    with reading(db):
        atlas, chosen = Atlas.open(db, space), choose_levels(levels)
        return [replicates(atlas, assays, chosen) for assays in by_gene(atlas.assays).values()]


def replicates(atlas: Atlas, assays: Sequence[Assay], levels: Sequence[Level]) -> Replicates:
    """Judge one gene's assays by their correlations. Empty and even patterns have none."""
    positions = atlas.positions
    patterns = atlas.patterns("correlation", levels).take([positions[a.id] for a in assays])
    empty = [assay.id for assay, size in zip(assays, patterns.sizes, strict=True) if not size]
    judged = [at for at, undefined in enumerate(patterns.undefined()) if not undefined]
    patterns = patterns.take(judged)
    mean, odd = agreement(similarities(patterns, patterns))
    odd_ids = [assays[at].id for at, is_odd in zip(judged, odd, strict=True) if is_odd]
    return Replicates(assays[0].gene, len(assays), mean, odd_ids, empty)
