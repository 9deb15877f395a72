"""From what a user types to the genes of a query."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from emage_cluster.compendium.genes import Gene, GeneNames
from emage_cluster.compendium.pairs import agreement
from emage_cluster.core.errors import listing
from emage_cluster.core.limits import Limit
from emage_cluster.store.revisions import revision
from emage_cluster.workflows.compendium.gene_sets import gene_names
from emage_cluster.workflows.compendium.loaded import Compendium

_MOST_SUGGESTED = 5  # names; comparing one with every gene's is slow
_MOST_EXAMPLE_SETS, _MOST_EXAMPLE_DATASETS = 200, 50


@dataclass(frozen=True)
class Query:
    """The distinct gene numbers that were named, and the names that gave none.

    `unknown` has close names for each, and `ambiguous` the genes that each may mean.
    """

    genes: list[int] = field(default_factory=list)
    unknown: dict[str, list[str]] = field(default_factory=dict)
    ambiguous: dict[str, list[Gene]] = field(default_factory=dict)
    unmeasured: list[str] = field(default_factory=list)

    @property
    def problems(self) -> list[str]:
        """A sentence for each name that was left out."""
        return [
            *(
                f"Unknown gene: {name}." + (f" Did you mean {listing(close)}?" if close else "")
                for name, close in self.unknown.items()
            ),
            *(
                f"Ambiguous name: {name} may be {' or '.join(map(_in_full, genes))}."
                for name, genes in self.ambiguous.items()
            ),
            *(f"Not measured in these datasets: {name}." for name in self.unmeasured),
        ]


def read_query(compendium: Compendium, typed: str | Iterable[str]) -> Query:
    """Resolve names split by spaces, commas or semicolons: systematic, standard or alias."""
    text = typed if isinstance(typed, str) else "\n".join(typed)
    Limit.SEARCH_TERMS.check(len(re.findall(r"[^\s,;]+", text)))
    ours, table, query = compendium.genes, gene_names(compendium.db), Query()
    for name in dict.fromkeys(_names(text, ours, table)):
        found = _meanings(name, ours, table)
        numbers = [n for gene in found for n in ours.spelt(gene.id, str) if ours[n].id == gene.id]
        if len(found) > 1:
            query.ambiguous[name] = found
        elif not found:
            is_early = len(query.unknown) < _MOST_SUGGESTED
            query.unknown[name] = ours.index.suggest(name, 3) if is_early else []
        elif not numbers or not compendium.is_measured[numbers[0]]:
            query.unmeasured.append(name)
        elif numbers[0] not in query.genes:
            query.genes.append(numbers[0])
    return query


def typeable_name(compendium: Compendium, gene: Gene) -> str:
    """A gene's standard name or, if that could mean another, its systematic one."""
    found = _meanings(gene.name, compendium.genes, gene_names(compendium.db))
    return gene.name if [each.id for each in found] == [gene.id] else gene.id


def _meanings(name: str, ours: GeneNames, table: GeneNames) -> list[Gene]:
    for spell in str, str.casefold:
        for names in table, ours:
            if numbers := names.spelt(name, spell):
                return [names[number] for number in numbers]
    return []


def _names(text: str, ours: GeneNames, table: GeneNames) -> Iterator[str]:
    """A name may hold a comma or a space itself, as ARG5,6 does."""
    pieces = list(re.finditer(r"[^\s,;\"\u200b\ufeff]+", text))
    start = 0
    while start < len(pieces):
        joined = (
            (stop, text[pieces[start].start() : pieces[stop - 1].end()])
            for stop in range(min(start + 4, len(pieces)), start + 1, -1)
        )
        known = ((stop, name) for stop, name in joined if _meanings(name, ours, table))
        start, name = next(known, (start + 1, pieces[start][0]))
        yield name


def _in_full(gene: Gene) -> str:
    return f"{gene.symbol} ({gene.id})" if gene.symbol else gene.id


def example_queries(compendium: Compendium) -> list[str]:
    """Up to three pairs to try: the first two named genes of the sets whose pair agrees best."""

    def choose() -> list[str]:
        bound, genes = compendium.sets(None), compendium.genes
        is_usable = compendium.is_measured & [bool(gene.symbol) for gene in genes]
        sets = bound.sets.sized(5, 40).sets[:_MOST_EXAMPLE_SETS] if bound else []
        firsts = (each.members[is_usable[each.members]][:2] for each in sets)
        pairs = list({pair[0]: pair for pair in firsts if len(pair) == 2}.values())
        datasets = compendium.datasets[:_MOST_EXAMPLE_DATASETS]
        pairs.sort(key=lambda pair: -np.nansum(agreement(datasets, pair)))
        return [" ".join(typeable_name(compendium, genes[n]) for n in pair) for pair in pairs[:3]]

    return compendium.remember(("examples", revision(compendium.db, "gene_sets")), choose)
