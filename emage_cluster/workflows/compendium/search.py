"""Searching the compendium by a few genes."""

from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

import numpy as np

from emage_cluster.compendium.gene_sets import Enriched, enriched
from emage_cluster.compendium.methods import fitted
from emage_cluster.compendium.pairs import agreement
from emage_cluster.compendium.ranking import Method, ranked
from emage_cluster.core.arrays import Indices
from emage_cluster.core.compendium_options import SearchOptions
from emage_cluster.core.errors import NotFoundError
from emage_cluster.core.table import Axis, Table
from emage_cluster.store.database import Database, reading
from emage_cluster.workflows.compendium.loaded import Compendium
from emage_cluster.workflows.compendium.query import Query, read_query
from emage_cluster.workflows.records import Record

HEAT_MAP_DATASETS = 8
_DEFAULTS = SearchOptions()


class GeneHit(NamedTuple):
    """A gene by its systematic name, and the name that people use."""

    rank: int
    gene: str
    name: str
    score: float


class DatasetHit(NamedTuple):
    """`share` is of the weight. `agreement` is the mean z between the query's genes, if any."""

    rank: int
    dataset: str
    title: str
    conditions: int
    share: float
    agreement: float | None


LISTS = {
    "genes": GeneHit._fields,
    "datasets": DatasetHit._fields,
    "enrichment": (*Enriched._fields, "predicted_for"),
}
"""The columns of each list that a search gives."""


class Search:
    """One query's result. Its database must stay open while it is read."""

    def __init__(self, compendium: Compendium, query: Query, options: SearchOptions) -> None:
        if not query.genes:
            raise NotFoundError(" ".join(["found no gene to search by.", *query.problems]))
        self.compendium, self.query, self.options = compendium, query, options
        self._asked = np.array(query.genes)
        method = search_method(compendium, options.method)
        scores, weights, is_unweighted = method.scores(compendium.datasets, [self._asked])
        self._scores, self._shares = scores[0], weights[0] / (weights[0].sum() or 1)
        self._is_unweighted = bool(is_unweighted[0])
        self.order = ranked(self._scores, compendium.is_measured, self._asked)
        self._dataset_order = np.argsort(-self._shares, kind="stable")

    @property
    def notes(self) -> list[str]:
        """Why SPELL weighed all datasets equally, if it did."""
        if not self._is_unweighted:
            return []
        few = "the query's genes agree in fewer than three"
        reason = "one gene gives no pair to weigh them by" if len(self._asked) == 1 else few
        return [f"All datasets weigh the same, since {reason}."]

    @property
    def genes(self) -> list[GeneHit]:
        """The top genes, best first. The query's own are not among them."""
        return [self.hit(place) for place in range(min(self.options.top, len(self.order)))]

    def hit(self, place: int) -> GeneHit:
        """The gene at any place in the ranking, from 0."""
        number = self.order[place]
        gene = self.compendium.genes[number]
        return GeneHit(place + 1, gene.id, gene.name, float(self._scores[number]))

    def datasets(self, most: int | None = None) -> list[DatasetHit]:
        """The datasets by their share of the weight."""
        order = self._dataset_order[:most].tolist()
        members = [self.compendium.members[number] for number in order]
        means = agreement([member.data for member in members], self._asked).tolist()
        hits: list[DatasetHit] = []
        for (facts, _), share, mean in zip(members, self._shares[order], means, strict=True):
            named = facts.name, facts.title, len(facts.conditions)
            figures = float(share), None if np.isnan(mean) else mean
            hits.append(DatasetHit(len(hits) + 1, *named, *figures))
        return hits

    @property
    def heat_map(self) -> Table:
        """The query's genes and then the top genes, in the top datasets. Rows are centred in each.

        The column label `dataset` says whose each condition is.
        """
        rows: Indices = np.append(self._asked, self.order[: self.options.top])
        members = [self.compendium.members[n] for n in self._dataset_order[:HEAT_MAP_DATASETS]]
        genes = [self.compendium.genes[row] for row in rows]
        columns = [(facts.name, title) for facts, _ in members for title in facts.conditions]
        owners, titles = zip(*columns, strict=True)
        return Table(
            np.hstack([data.centred(rows) for _, data in members]).round(4),
            Axis([gene.id for gene in genes], {"NAME": [gene.name for gene in genes]}),
            Axis(
                [f"{owner}: {title}" for owner, title in columns],
                {"dataset": owners, "condition": titles},
            ),
        )

    @cached_property
    def enrichment(self) -> list[Record] | None:
        """The sets in which the top genes are enriched, among all genes that were ranked.

        Each is a function that the search predicts for the query's genes that it does not hold
        yet, `predicted_for`. None if there are no gene sets for these genes.
        """
        if (bound := self.compendium.sets(self.options.collection)) is None:
            return None
        members = {each.id: each.members for each in bound.sets.sets}
        records = []
        for found in enriched(bound.sets, self.order[: self.options.top], self.order):
            new = self._asked[~np.isin(self._asked, members[found.term])]
            names = [self.compendium.genes[gene].name for gene in new]
            records.append(found._asdict() | {"predicted_for": names})
        return records


def search_method(compendium: Compendium, name: str) -> Method:
    """A method fitted to these datasets, which is remembered."""
    datasets, gene_count = compendium.datasets, len(compendium.genes)
    return compendium.remember(name, lambda: fitted(name, datasets, gene_count))


def search_compendium(
    db: Database, genes: str | Iterable[str], options: SearchOptions = _DEFAULTS
) -> Search:
    """Rank genes and datasets for a query of one gene or more, by any of their names.

    Names that give no gene are left out, and reported in `query.problems`.
    """
    compendium = Compendium.open(db, options.tags)
    return Search(compendium, read_query(compendium, genes), options)


def warm_compendium(db: Database) -> None:
    """Load the datasets, if there are any, and do ahead what the first search would wait for."""
    with suppress(NotFoundError), reading(db):
        compendium = Compendium.open(db)
        query = Query([int(compendium.datasets[0].genes[0])])
        _ = Search(compendium, query, _DEFAULTS).enrichment
