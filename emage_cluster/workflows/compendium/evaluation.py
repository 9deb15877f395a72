"""Comparing the search methods on gene sets whose members are known."""

import zlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from emage_cluster.compendium.evaluation import (
    RECALLS,
    Precision,
    judge,
    mean_precision,
    random_queries,
)
from emage_cluster.compendium.gene_sets import GeneSet
from emage_cluster.compendium.methods import as_seen_by, fitted
from emage_cluster.core.arrays import Indices
from emage_cluster.core.compendium_options import EvaluationOptions, TermOptions
from emage_cluster.core.errors import UserError
from emage_cluster.core.progress import Progress, silent
from emage_cluster.store.database import Database
from emage_cluster.workflows.compendium.loaded import Compendium
from emage_cluster.workflows.records import Record

SUMMARY_COLUMNS = (
    "method",
    "query_size",
    "protocol",
    "terms",
    "average_precision",
    "over_baseline",
)
TERM_COLUMNS = ("term", "title", "genes", "method", "query_size", "protocol", "average_precision")
CURVE_COLUMNS = ("term", "method", "query_size", "protocol", "recall", "precision")
OVERALL = "overall"

_BASELINE = "pearson"
_TERMS, _DEFAULTS = TermOptions(), EvaluationOptions()


class Trial(NamedTuple):
    """One way of searching and scoring."""

    method: str
    query_size: int
    protocol: str


@dataclass(frozen=True, eq=False)
class Evaluation:
    """Each trial's precision for each term, by ID. `eligible` terms were there to draw from."""

    collection: str
    terms: Sequence[GeneSet]
    eligible: int
    precisions: dict[Trial, dict[str, Precision]]

    def overall(self, trial: Trial) -> Precision:
        """The mean over terms."""
        return mean_precision(list(self.precisions[trial].values()))

    def summary(self) -> list[Record]:
        """Rows of `SUMMARY_COLUMNS`. The baseline is the joined Pearson correlation."""
        means = {trial: self.overall(trial).average for trial in self.precisions}
        rows = []
        for trial, mean in means.items():
            baseline = means.get(trial._replace(method=_BASELINE))
            rows.append((*trial, len(self.precisions[trial]), mean, baseline and mean / baseline))
        return [dict(zip(SUMMARY_COLUMNS, row, strict=True)) for row in rows]

    def by_term(self) -> list[Record]:
        """Rows of `TERM_COLUMNS`."""
        rows = [
            (term, title, len(members), *trial, found[term].average)
            for term, title, members in self.terms
            for trial, found in self.precisions.items()
            if term in found
        ]
        return [dict(zip(TERM_COLUMNS, row, strict=True)) for row in rows]

    def curves(self) -> list[Record]:
        """Rows of `CURVE_COLUMNS`, for the term `overall` and for each real one."""
        return [
            dict(zip(CURVE_COLUMNS, (term, *trial, *point), strict=True))
            for trial, found in self.precisions.items()
            for term, precision in ({OVERALL: self.overall(trial)} | found).items()
            for point in zip(RECALLS.tolist(), precision.curve.tolist(), strict=True)
        ]


def evaluate_search(
    db: Database,
    terms: TermOptions = _TERMS,
    options: EvaluationOptions = _DEFAULTS,
    progress: Progress = silent,
) -> Evaluation:
    """Search by a few of each term's genes, and see how early the others come.

    Every method gets the same queries, and they depend only on the seed and the term.
    """
    compendium = Compendium.open(db, terms.tags)
    collection, eligible = compendium.terms(terms)
    drawn = np.random.default_rng(terms.seed).permutation(len(eligible.sets))[: options.terms]
    sets = [eligible.sets[number] for number in sorted(drawn)]
    queries = {term.id: _queries(term, terms.seed, options) for term in sets}
    if not (sets := [term for term in sets if queries[term.id]]):
        raise UserError(f"found no set of more than {options.sizes[0]} genes", where=collection)
    measured = np.flatnonzero(compendium.is_measured)
    precisions: dict[Trial, dict[str, Precision]] = defaultdict(dict)
    for name in options.methods:
        datasets = as_seen_by(name, compendium.datasets)
        method = fitted(name, datasets, len(compendium.genes))
        for done, term in enumerate(sets, 1):
            by_size = queries[term.id]
            asked = [query for own in by_size.values() for query in own]
            scores = method.scores(datasets, asked).genes[:, measured]
            members = measured.searchsorted(term.members)
            for size, part in zip(by_size, np.split(scores, len(by_size)), strict=True):
                own = [measured.searchsorted(query) for query in by_size[size]]
                for protocol, found in judge(part, own, members).items():
                    precisions[Trial(name, size, protocol)][term.id] = found
            progress(name, done, len(sets))
    order = sorted(precisions, key=lambda trial: (trial.protocol, trial.query_size))
    return Evaluation(collection, sets, len(eligible.sets), {t: precisions[t] for t in order})


def _queries(term: GeneSet, seed: int, options: EvaluationOptions) -> dict[int, list[Indices]]:
    generator = np.random.default_rng([seed, zlib.crc32(term.id.encode())])
    return random_queries(term.members, options.sizes, options.queries, generator)
