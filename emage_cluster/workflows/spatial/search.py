"""What else is expressed where this gene is, and what is expressed here?"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from emage_cluster.core.arrays import Bytes, Mask
from emage_cluster.core.errors import NotFoundError, UserError, listing
from emage_cluster.core.levels import EXPRESSED, Level, LevelChoice, choose_levels
from emage_cluster.core.names import NameIndex
from emage_cluster.core.options import SEARCH_SIMILARITY, SIMILARITIES, one_of
from emage_cluster.spatial.annotation import is_at, opposite, unpack_codes
from emage_cluster.spatial.bricks import as_mask
from emage_cluster.spatial.consensus import consensus
from emage_cluster.spatial.ranking import best_first, best_matches
from emage_cluster.spatial.region import Region, default_margin, region_scores
from emage_cluster.spatial.similarity import Patterns
from emage_cluster.store.assays import Assay
from emage_cluster.store.database import Database, reading
from emage_cluster.store.spaces import space_names
from emage_cluster.workflows.spatial.atlas import Atlas
from emage_cluster.workflows.spatial.genes import GeneAtlas


class Hit(NamedTuple):
    """An assay that a search by pattern found."""

    id: str
    gene: str
    score: float


class RegionHit(NamedTuple):
    """An assay that a search by region found.

    `covered` is the share of the region that it expresses in, and `trespass` the share of the
    place where it should not.
    """

    id: str
    gene: str
    score: float
    covered: float
    trespass: float


@dataclass(frozen=True)
class Query:
    """The assay that a name stands for, or all the assays of a gene."""

    atlas: Atlas
    name: str
    assays: list[Assay]
    is_gene: bool

    def codes(self, levels: Sequence[Level]) -> Bytes:
        """The consensus of those assays that show any expression at these levels."""
        atlas = self.atlas

        def combine() -> Bytes:
            levels_of_each = list(map(atlas.annotation, self.assays))
            return unpack_codes(consensus(levels_of_each, levels), atlas.frame.shape)

        return atlas.remember((self.is_gene, self.name, *levels), combine)

    def mask(self, levels: Sequence[Level]) -> Mask:
        """Where that consensus is expressed."""
        return is_at(self.codes(levels), EXPRESSED)


def find_query(db: Database, name: str, space: str | None = None, as_gene: bool = False) -> Query:
    """Look up an assay's ID or a gene, in one space or in all."""
    found = find_queries(db, name, space, as_gene)
    if not found:
        close = dict.fromkeys(query.name for query in suggest_queries(db, name, space))
        hint = f"; did you mean {listing(close)}?" if close else ""
        raise NotFoundError(f"there is no assay or gene named {name!r}{hint}")
    if len(found) > 1:
        choices = listing(f"{query.name} in space {query.atlas.space.name}" for query in found)
        raise UserError(f"{name!r} could be {choices}; give the exact name and the space")
    return found[0]


def find_queries(
    db: Database, name: str, space: str | None = None, as_gene: bool = False
) -> list[Query]:
    """All that a name may stand for. An exact ID wins, unless `as_gene`, and then a gene."""
    found = _queries(db, space, lambda names: names.names_like(name), as_gene)
    exact = [query for query in found if query.name == name]
    return [query for query in exact if not query.is_gene] or exact or found


def suggest_queries(db: Database, name: str, space: str | None = None) -> list[Query]:
    """What a name that is not known may have meant."""
    return _queries(db, space, lambda names: names.suggest(name), False)


def similar(
    db: Database,
    name: str,
    *,
    space: str | None = None,
    similarity: str = SEARCH_SIMILARITY,
    levels: LevelChoice = EXPRESSED,
    as_gene: bool = False,
    complementary: bool = False,
    per_gene: bool = False,
    top: int | None = 20,
) -> list[Hit]:
    """The patterns most like an assay's, or most like the consensus of a gene's assays.

    With `complementary`, those most like its opposite within the template. The query's own
    assays and empty patterns are not among the hits. Equal scores keep the order of import.
    With `per_gene`, the hits are genes, each by its consensus. `as_gene` is for a name that is
    also an assay's ID.
    """
    similarity, chosen = one_of(SIMILARITIES, similarity, "similarity"), choose_levels(levels)
    with reading(db):
        query = find_query(db, name, space, as_gene)
        atlas = query.atlas
        own = [atlas.positions[assay.id] for assay in query.assays]
        wanted = atlas.patterns(similarity, chosen).take(own)
        if query.is_gene:
            wanted = Patterns.from_codes(similarity, query.codes(chosen), atlas.frame.template)
        _check_searchable(query, wanted, chosen)
        if complementary:
            codes = opposite(query.codes(chosen), atlas.frame.template, similarity != "jaccard")
            wanted = Patterns.from_codes(similarity, codes, atlas.frame.template)
        if per_gene:
            atlas = GeneAtlas(db, atlas.space, chosen)
            own = [atlas.positions[query.assays[0].gene]]
        patterns, assays = atlas.patterns(similarity, chosen), atlas.assays
    eligible = ~patterns.undefined()
    eligible[own] = False
    best, scores = best_matches(patterns, wanted, eligible, top)
    return [
        Hit(assays[at].id, assays[at].gene, score)
        for at, score in zip(best.tolist(), scores.tolist(), strict=True)
    ]


def search_region(
    db: Database,
    space: str,
    present: Mask,
    absent: Mask | None = None,
    *,
    margin: float | None = None,
    levels: LevelChoice = EXPRESSED,
    per_gene: bool = False,
    top: int | None = 20,
) -> list[RegionHit]:
    """The patterns that best fill a region and stop at its edge, whatever they do further off.

    `margin` is how far around the region to look, in voxels; by default 6% of the space's
    length. Patterns that score 0 are not among the hits. With `per_gene`, the hits are genes.
    """
    with reading(db):
        atlas, chosen = Atlas.open(db, space), choose_levels(levels)
        if per_gene:
            atlas = GeneAtlas(db, atlas.space, chosen)
        domains, assays, frame = atlas.domains(chosen), atlas.assays, atlas.frame
    present, absent = (
        frame.place(as_mask([] if mask is None else mask, "region")) & frame.template
        for mask in (present, absent)
    )
    margin = default_margin(frame) if margin is None else margin
    scores = region_scores(domains, Region(present & ~absent, absent), margin, frame)
    best = best_first(scores.score, scores.score > 0, top)
    return [
        RegionHit(assays[at].id, assays[at].gene, *figures)
        for at, figures in zip(best.tolist(), np.transpose(scores)[best].tolist(), strict=True)
    ]


def _queries(
    db: Database, space: str | None, pick: Callable[[NameIndex], list[str]], as_gene: bool
) -> list[Query]:
    atlases = (Atlas.open(db, name) for name in ([space] if space else space_names(db)))
    return [
        Query(atlas, name, [atlas.assays[atlas.positions[name]]], is_gene=False)
        if name in atlas.positions and not as_gene
        else Query(atlas, name, atlas.gene_assays(name), is_gene=True)
        for atlas in atlases
        for name in pick(atlas.genes if as_gene else atlas.names)
    ]


def _check_searchable(query: Query, wanted: Patterns, levels: Sequence[Level]) -> None:
    names = ", ".join(level.label for level in levels)
    if not wanted.sizes[0]:
        shared = " that half of its assays share" if len(query.assays) > 1 else ""
        raise UserError(f"{query.name} has no expression{shared} at the levels {names}")
    if wanted.undefined()[0]:
        raise UserError(
            f"{query.name} has the same level everywhere, so nothing correlates with it; "
            "use the similarity graded or jaccard"
        )
