"""Named sets of genes, and which of them a list of genes is enriched in."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from emage_cluster.compendium.genes import Gene, GeneNames, pair_genes
from emage_cluster.compendium.probability import Probability, benjamini_hochberg
from emage_cluster.core.arrays import Floats, Indices

SMALLEST_TESTED = 2
"""A set with one gene in the background could only ever name that gene."""


class GeneSet(NamedTuple):
    """`members` are gene numbers, in rising order."""

    id: str
    title: str
    members: Indices


@dataclass(frozen=True, eq=False)
class GeneSets:
    """Sets whose members are numbers into `genes`."""

    genes: Sequence[Gene]
    sets: Sequence[GeneSet]

    def among(self, genes: Sequence[Gene]) -> "GeneSets":
        """The same sets over other genes, matched by name. Sets left empty are dropped."""
        pairs = pair_genes(genes, GeneNames(self.genes))
        numbers = np.full(len(self.genes), -1)
        numbers[list(pairs.values())] = list(pairs)
        found = ((each, np.sort(numbers[each.members])) for each in self.sets)
        sets = [each._replace(members=members[members >= 0]) for each, members in found]
        return GeneSets(genes, [each for each in sets if len(each.members)])

    def sized(self, least: int, most: int) -> "GeneSets":
        """Only the sets of `least` to `most` genes."""
        return GeneSets(self.genes, [s for s in self.sets if least <= len(s.members) <= most])

    @cached_property
    def annotated(self) -> int:
        """How many genes are in any set."""
        return len(np.unique(self._entries[1]))

    def overlaps(self, genes: Indices) -> Indices:
        """How many of some genes each set holds."""
        is_chosen = np.zeros(len(self.genes), np.bool_)
        is_chosen[genes] = True
        owners, members = self._entries
        return np.bincount(owners[is_chosen[members]], minlength=len(self.sets))

    @cached_property
    def _entries(self) -> tuple[Indices, Indices]:
        members = [each.members for each in self.sets]
        owners = np.repeat(np.arange(len(members)), np.array([len(m) for m in members], np.int64))
        return owners, np.concatenate([np.empty(0, np.int64), *members])


class Enriched(NamedTuple):
    """A set that holds `hits` of the listed genes and `size` of the background."""

    term: str
    title: str
    hits: int
    size: int
    fold: float
    p: float
    q: float
    genes: list[str]


def enriched(
    sets: GeneSets, listed: Indices, background: Indices, most_q: float = 0.05
) -> list[Enriched]:
    """The sets that hold more of the listed genes than chance explains, the strongest first.

    `listed` and `background` are distinct gene numbers, the first among the second. p is the
    hypergeometric chance of `hits` or more. q is Benjamini and Hochberg's, over every set with
    at least two genes in the background. Sets without a hit are tested but not returned.
    """
    hits, sizes = sets.overlaps(listed), sets.overlaps(background)
    tested = np.flatnonzero(sizes >= SMALLEST_TESTED)
    if not len(tested) or not len(listed):
        return []
    hits, sizes = hits[tested], sizes[tested]
    p = _upper_tail(hits, sizes, len(listed), len(background))
    q = benjamini_hochberg(p)
    folds = hits * len(background) / (sizes * len(listed))
    found = []
    for i in np.lexsort((sizes, p)):
        if hits[i] and q[i] <= most_q:
            term, title, members = sets.sets[tested[i]]
            genes = [sets.genes[gene].name for gene in listed[np.isin(listed, members)]]
            counts = int(hits[i]), int(sizes[i]), float(folds[i])
            chances = Probability(p[i]), Probability(q[i])
            found.append(Enriched(term, title, *counts, *chances, genes))
    return found


def _upper_tail(hits: Indices, sizes: Indices, drawn: int, population: int) -> Floats:
    from scipy.stats import hypergeom

    # Thousands of sets share a few hundred pairs of counts.
    counts, inverse = np.unique(np.stack([hits, sizes]), axis=1, return_inverse=True)
    tails: Floats = hypergeom.sf(counts[0] - 1, population, counts[1], drawn)
    return tails.clip(0, 1)[inverse.ravel()]


def from_members(
    genes: Sequence[Gene], titles: Mapping[str, str], members: Mapping[str, set[int]]
) -> GeneSets:
    """Sets from each term's title and gene numbers, in the order of `members`."""
    sets = [
        GeneSet(term, titles[term], np.array(sorted(numbers), np.int64))
        for term, numbers in members.items()
    ]
    return GeneSets(genes, sets)
