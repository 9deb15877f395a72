"""Which gene sets the compendium's datasets say something about."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from emage_cluster.clustering.blas import one_blas_thread
from emage_cluster.clustering.clustered import ClusteredTable
from emage_cluster.clustering.hierarchical import hierarchical
from emage_cluster.compendium.coverage import SIGNIFICANT_Q, Coverage, coverage, group_of
from emage_cluster.compendium.gene_sets import GeneSet
from emage_cluster.compendium.probability import Probability
from emage_cluster.core.arrays import Mask
from emage_cluster.core.cluster3_options import Measure
from emage_cluster.core.compendium_options import COVERAGE_TESTS, TermOptions
from emage_cluster.core.errors import NotFoundError
from emage_cluster.core.options import one_of
from emage_cluster.core.progress import Progress, silent
from emage_cluster.core.table import Axis, Table
from emage_cluster.core.threads import parallel_map
from emage_cluster.render.scales import Scale
from emage_cluster.store.database import Database
from emage_cluster.store.revisions import revision
from emage_cluster.workflows.compendium.catalogue import find_dataset
from emage_cluster.workflows.compendium.loaded import Compendium
from emage_cluster.workflows.records import Record
from emage_cluster.workflows.tables.view import TableView

TERM_COLUMNS = ("term", "title", "genes", "group", "significant", "z_test", "ks_test", "best")
CELL_COLUMNS = (
    "dataset", "term", "title", "genes", "z", "z_log10_p", "ks", "ks_log10_p", "calibrated_p", "q",
)  # fmt: skip
TEST_TITLES = {"calibrated": "calibrated test", "z": "z-test", "ks": "Kolmogorov-Smirnov test"}

_PSEUDO_LOG_P = -10  # SPELL's cut-off
_CAP = 50
_DEFAULTS = TermOptions()


@dataclass(frozen=True, eq=False)
class CoverageResult:
    """Every test of every term in every dataset. `tests` has arrays of shape (terms, datasets)."""

    collection: str
    terms: Sequence[GeneSet]
    datasets: Sequence[str]
    tests: Coverage

    @property
    def nbytes(self) -> int:
        """The memory held."""
        return sum(each.nbytes for each in self.tests)

    @property
    def is_significant(self) -> Mask:
        """By the calibrated test."""
        return self.tests.q <= SIGNIFICANT_Q

    @cached_property
    def summary(self) -> list[Record]:
        """A row of `TERM_COLUMNS` for each term, the best represented first.

        `significant` counts datasets by the calibrated test, and `z_test` and `ks_test` by a
        pseudo p-value under 1e-10. `best` is the dataset with the lowest calibrated p.
        """
        tests = self.tests
        passed = self.is_significant, tests.z_log_p < _PSEUDO_LOG_P, tests.ks_log_p < _PSEUDO_LOG_P
        counts = np.sum(passed, axis=2).T.tolist()
        best = np.nan_to_num(tests.calibrated_log_p).argmin(axis=1).tolist()
        rows = [
            (term, title, len(members), group_of(own[0]), *own, self.datasets[at] if own[0] else "")
            for (term, title, members), own, at in zip(self.terms, counts, best, strict=True)
        ]
        records = [dict(zip(TERM_COLUMNS, row, strict=True)) for row in rows]
        return sorted(records, key=lambda record: -record["significant"])

    def cells(self) -> list[tuple[int, int]]:
        """The (term, dataset) pairs that could be tested: dataset by dataset, the best first."""
        order = np.argsort(self.tests.calibrated_log_p, axis=0, kind="stable").T.tolist()
        is_tested = (~np.isnan(self.tests.z)).T.tolist()
        return [(t, d) for d, terms in enumerate(order) for t in terms if is_tested[d][t]]

    def cell(self, place: tuple[int, int]) -> Record:
        """One of `cells`, as a row of `CELL_COLUMNS`."""
        genes, *figures, log_p, q = (float(each[place]) for each in self.tests)
        term, title, _ = self.terms[place[0]]
        chances = Probability(10**log_p), Probability(q)
        row = self.datasets[place[1]], term, title, int(genes), *figures, *chances
        return dict(zip(CELL_COLUMNS, row, strict=True))

    def matrix(self, test: str = COVERAGE_TESTS[0]) -> Table:
        """−log10 p of one test, terms × datasets."""
        tests = self.tests
        by_name = {"calibrated": tests.calibrated_log_p, "z": tests.z_log_p, "ks": tests.ks_log_p}
        rows = Axis([term.id for term in self.terms], {"NAME": [term.title for term in self.terms]})
        values = np.abs(by_name[one_of(COVERAGE_TESTS, test, "test")]).round(4)
        return Table(values, rows, Axis(self.datasets), "term")

    def view(self, test: str = COVERAGE_TESTS[0]) -> TableView:
        """`matrix`, clustered on both axes. For the trees alone, figures are capped at 50."""
        table = self.matrix(test)
        capped = np.sqrt(np.nan_to_num(table.values).clip(max=_CAP))
        trees = (hierarchical(side, Measure.EUCLIDEAN, "complete") for side in (capped, capped.T))
        note = f"Each cell is −log10 p by the {TEST_TITLES[test.lower()]}, for {self.collection}."
        scale = Scale(0, 10 if test == "calibrated" else _CAP)
        return TableView(ClusteredTable(table, *trees), f"coverage_{test}", [note], scale)


def functional_coverage(
    db: Database,
    options: TermOptions = _DEFAULTS,
    dataset: str | None = None,
    progress: Progress = silent,
) -> CoverageResult:
    """Test whether each term's genes are expressed together, in each dataset or in one."""
    compendium = Compendium.open(db, options.tags)
    collection, terms = compendium.terms(options)
    members = [m for m in compendium.members if dataset in (None, m.facts.name)]
    if dataset is not None and not members:
        raise NotFoundError(f"{find_dataset(db, dataset).name} is not among the datasets searched")

    def compute() -> CoverageResult:
        sets, columns = [term.members for term in terms.sets], []
        with one_blas_thread():
            for column in parallel_map(
                lambda each: coverage(each.data, sets, options.seed), members
            ):
                columns.append(column)
                progress("Testing datasets", len(columns), len(members))
        tests = Coverage(*np.transpose(columns, (1, 2, 0)))
        return CoverageResult(collection, terms.sets, [m.facts.name for m in members], tests)

    key = "coverage", revision(db, "gene_sets"), replace(options, collection=collection), dataset
    return compendium.remember(key, compute)
