"""A stored space as the workflows read it. What is slow to load is remembered by revision."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

from emage_cluster.core.arrays import Bytes, Mask
from emage_cluster.core.cache import remembered
from emage_cluster.core.errors import NotFoundError, UserError, listing
from emage_cluster.core.levels import Level
from emage_cluster.core.names import NameIndex
from emage_cluster.formats.manifest import THRESHOLDS
from emage_cluster.spatial.annotation import PackedLevels, unpack_codes
from emage_cluster.spatial.domains import Domains
from emage_cluster.spatial.similarity import Patterns, arranger
from emage_cluster.spatial.space import Space
from emage_cluster.store.assays import Assay, assay_levels, space_assays, space_domains
from emage_cluster.store.database import Database
from emage_cluster.store.spaces import StoredSpace, get_space

if TYPE_CHECKING:
    from emage_cluster.render.views import Camera

Value = TypeVar("Value")


@dataclass(frozen=True)
class Atlas:
    """A space with its assays. Use it within one `reading(db)` block."""

    db: Database
    space: StoredSpace

    @classmethod
    def open(cls, db: Database, name: str) -> "Atlas":
        """The space of this name."""
        return cls(db, get_space(db, name))

    def remember(self, key: Hashable, load: Callable[[], Value]) -> Value:
        """Keep a value for as long as the space's assays stay as they are."""
        return remembered((self.space.revision, key), load)

    @property
    def frame(self) -> Space:
        """The box and template."""
        return self.remember("frame", lambda: self.space.frame)

    @property
    def camera(self) -> "Camera":
        """Takes this space's pictures."""
        from emage_cluster.render.views import Camera

        return self.remember("camera", lambda: Camera(self.frame))

    @property
    def assays(self) -> list[Assay]:
        """The assays in the order of import, which is also the order of `domains`."""
        return self.remember("assays", lambda: space_assays(self.db, self.space))

    @property
    def positions(self) -> dict[str, int]:
        """Each ID's place in `assays`."""
        return self.remember("positions", lambda: {a.id: at for at, a in enumerate(self.assays)})

    @property
    def names(self) -> NameIndex:
        """Finds assays by ID, gene or the words of any other column."""

        def index() -> NameIndex:
            assays = self.assays
            titles = [title for title in self.columns if title != THRESHOLDS]
            notes = [[assay.columns.get(title, "") for assay in assays] for title in titles]
            return NameIndex([[a.id for a in assays], [a.gene for a in assays]], notes)

        return self.remember("names", index)

    @property
    def genes(self) -> NameIndex:
        """Finds assays by gene alone."""
        return self.remember("genes", lambda: NameIndex([[assay.gene for assay in self.assays]]))

    @property
    def columns(self) -> list[str]:
        """The titles of the manifests' other columns."""
        return self.remember(
            "columns", lambda: list(dict.fromkeys(t for a in self.assays for t in a.columns))
        )

    def gene_assays(self, gene: str) -> list[Assay]:
        """The assays of one gene, named in any spelling that leaves no doubt."""
        names = self.genes.names_like(gene)
        if len(names) > 1:
            raise UserError(f"{gene!r} could be any of {listing(names)}; type one exactly")
        if not names:
            close = self.genes.suggest(gene)
            hint = f"; did you mean {listing(close)}?" if close else ""
            raise NotFoundError(f"space {self.space.name} has no gene {gene!r}{hint}")
        assays = self.assays
        return [assays[at] for at in self.genes.find(gene)]

    def commonest_genes(self, count: int) -> list[str]:
        """The genes with the most assays."""
        return [gene for gene, _ in Counter(a.gene for a in self.assays).most_common(count)]

    def sources_of(self, assay: Assay) -> list[Assay]:
        """The stored assays that one of `assays` stands for."""
        return [assay]

    def annotation(self, assay: Assay) -> PackedLevels:
        """One assay's levels."""
        return assay_levels(self.db, assay)

    def codes(self, assay: Assay) -> Bytes:
        """One assay's level codes."""
        return unpack_codes(self.annotation(assay), self.frame.shape)

    def unions(self, annotations: Sequence[PackedLevels], levels: Sequence[Level]) -> Domains:
        """For each of some results of `annotation`, its union of some levels."""
        groups = [[each[level] for level in each.keys() & levels] for each in annotations]
        return Domains.from_unions(self.frame.shape, groups)

    def domains(self, levels: Sequence[Level]) -> Domains:
        """Every assay's union of some levels."""
        return self.remember(tuple(levels), lambda: space_domains(self.db, self.space, levels))

    def patterns(
        self, similarity: str, levels: Sequence[Level], region: Mask | None = None
    ) -> Patterns:
        """Every assay, arranged for a similarity."""

        def arrange() -> Patterns:
            return arranger(similarity, levels, self.frame.template, region)(self.domains)

        return arrange() if region is not None else self.remember((similarity, *levels), arrange)
