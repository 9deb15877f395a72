"""The stored datasets, loaded for searching."""

import threading
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np
from cachetools import LRUCache, cached

from emage_cluster.clustering.blas import one_blas_thread
from emage_cluster.compendium.dataset import Dataset
from emage_cluster.compendium.gene_sets import GeneSets
from emage_cluster.compendium.genes import Gene, GeneNames
from emage_cluster.compendium.preparation import averaged
from emage_cluster.compendium.ranking import measured_genes
from emage_cluster.compendium.register import Register
from emage_cluster.core.arrays import Indices, Mask
from emage_cluster.core.cache import remembered
from emage_cluster.core.compendium_options import LEAST_CONDITIONS, TermOptions
from emage_cluster.core.errors import NotFoundError, UserError, listing
from emage_cluster.core.memory import check_memory
from emage_cluster.core.threads import parallel_map
from emage_cluster.store.database import Database, reading, schemas
from emage_cluster.store.datasets import DatasetFacts, DatasetValues, find_datasets, get_values
from emage_cluster.store.revisions import revision
from emage_cluster.workflows.compendium.gene_sets import (
    BoundSets,
    gene_names,
    no_gene_sets,
    sets_among,
)

Value = TypeVar("Value")

_SHELF_BUDGET = 600_000_000
_MOST_SETS_TAKEN_WHOLE = 500
_LARGEST_ONTOLOGY_SET = 300


class Member(NamedTuple):
    """A dataset that is searched."""

    facts: DatasetFacts
    data: Dataset


class _Shelf(NamedTuple):
    """One schema's datasets, and the genes of those and of any schema before it."""

    members: list[Member]
    genes: GeneNames

    @property
    def nbytes(self) -> int:
        return sum(member.data.nbytes for member in self.members) + 1_000 * len(self.genes)


@dataclass(frozen=True, eq=False)
class Compendium:
    """Some datasets over one numbering of genes. `key` changes whenever either would."""

    db: Database
    genes: GeneNames
    members: Sequence[Member]
    key: Hashable

    @classmethod
    def open(cls, db: Database, tags: Sequence[str] = ()) -> "Compendium":
        """The searchable datasets, or those with any of `tags`. A workspace has the site's too."""
        with reading(db):
            site, *others = schemas(db)
            key: Hashable = revision(db, "gene_names"), revision(db, "datasets", site)
            shelves = [_site_shelf(key, lambda: _load(db, site, []))]
            if others and (own := revision(db, "datasets", "main")):
                key = key, own
                shelves.append(remembered(key, lambda: _load(db, "main", shelves[0].genes.genes)))
        members = {member.facts.name: member for shelf in shelves for member in shelf.members}
        if not members:
            raise NotFoundError(
                f"there is no dataset of {LEAST_CONDITIONS} or more conditions to search; "
                "`emage-cluster compendium add` stores one"
            )
        whole = cls(db, shelves[-1].genes, list(members.values()), key)
        return whole._within(tags) if tags else whole

    def _within(self, tags: Sequence[str]) -> "Compendium":
        known = {tag.casefold(): tag for member in self.members for tag in member.facts.tags}
        wanted = frozenset(tag.casefold() for tag in tags)
        if unknown := [tag for tag in tags if tag.casefold() not in known]:
            choices = f"the datasets' tags are {listing(sorted(known.values()), 20)}"
            hint = choices if known else "no dataset has a tag (`compendium add --tag` gives one)"
            raise UserError(f"found {listing(unknown)}; {hint}", where="tag")
        members = [m for m in self.members if wanted.intersection(map(str.casefold, m.facts.tags))]
        return replace(self, members=members, key=(self.key, wanted))

    @cached_property
    def datasets(self) -> list[Dataset]:
        """The members' numbers."""
        return [member.data for member in self.members]

    @property
    def is_measured(self) -> Mask:
        """Which genes these datasets measure."""
        return self.remember("measured", lambda: measured_genes(self.datasets, len(self.genes)))

    def remember(self, what: Hashable, load: Callable[[], Value]) -> Value:
        """Keep something derived from these datasets. It must not hold on to their profiles."""
        return remembered((self.key, what), load)

    def sets(self, collection: str | None) -> BoundSets | None:
        """Gene sets over these genes; None if none is named and none suits."""
        key = "sets", self.genes, revision(self.db, "gene_sets"), collection
        return remembered(key, lambda: sets_among(self.db, self.genes.genes, collection))

    def terms(self, options: TermOptions) -> BoundSets:
        """The sets of the chosen sizes, holding only genes that are measured."""
        if (bound := self.sets(options.collection)) is None:
            raise no_gene_sets()
        is_measured, every = self.is_measured, bound.sets.sets
        sets = [each._replace(members=each.members[is_measured[each.members]]) for each in every]
        usual = _LARGEST_ONTOLOGY_SET if len(sets) > _MOST_SETS_TAKEN_WHOLE else len(is_measured)
        largest = options.largest or usual
        sized = GeneSets(self.genes.genes, sets).sized(options.smallest, largest)
        if not sized.sets:
            raise NotFoundError(
                f"found no set of {options.smallest:,} to {largest:,} measured genes",
                where=bound.collection,
            )
        return BoundSets(bound.collection, sized)


# A site's datasets can outweigh all of `core.cache`, which would then keep several old revisions.
@cached(
    LRUCache[Any, _Shelf](_SHELF_BUDGET, lambda shelf: min(shelf.nbytes + 1, _SHELF_BUDGET)),
    key=lambda key, load: key,
    condition=threading.Condition(),
)
def _site_shelf(key: Hashable, load: Callable[[], _Shelf]) -> _Shelf:
    return load()


def _load(db: Database, schema: str, genes: Sequence[Gene]) -> _Shelf:
    searched = [facts for facts in find_datasets(db, schema) if facts.is_searched]
    cells = sum(facts.gene_count * len(facts.conditions) for facts in searched)
    check_memory(4 * cells, "loading the compendium")
    register = Register(gene_names(db), genes)

    def entered(facts: DatasetFacts) -> tuple[Indices, DatasetValues]:
        stored = get_values(db, facts.name, schema)
        return register.enter(stored.ids, stored.symbols), stored

    with one_blas_thread():
        datasets = list(parallel_map(lambda each: _dataset(*each), map(entered, searched)))
    return _Shelf(list(map(Member, searched, datasets)), GeneNames(register.genes))


def _dataset(numbers: Indices, stored: DatasetValues) -> Dataset:
    if np.bincount(numbers).max() == 1:
        return Dataset.of(numbers, stored.values, stored.balance)
    # Names that were loaded since it was stored make one gene of several rows.
    distinct, values = averaged(numbers.tolist(), stored.values)
    return Dataset.of(np.array(distinct), values)
