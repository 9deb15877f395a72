"""Cleaver's principal component analysis of a table's genes or arrays."""

from dataclasses import dataclass

import numpy as np

from emage_cluster.clustering.pca import Components, pca
from emage_cluster.core.errors import UserError
from emage_cluster.core.microarray_options import PcaOptions
from emage_cluster.core.progress import Progress, silent
from emage_cluster.core.table import Table
from emage_cluster.formats.output import Files, one_chunk
from emage_cluster.formats.report import Row, format_report
from emage_cluster.workflows.microarrays.preparation import by_case, complete_table

VARIANCE_COLUMNS = ("component", "variance", "share", "cumulative_share")


@dataclass(frozen=True, eq=False)
class PcaResult:
    """The prepared table, with a row per case, and its components."""

    options: PcaOptions
    cases: Table
    components: Components
    notes: list[str]

    @property
    def names(self) -> list[str]:
        """`PC1`, `PC2` and so on."""
        return [f"PC{place + 1}" for place in range(len(self.components.loadings))]

    def rows(self) -> list[Row]:
        """Each case's `id`, and its score under each component's name."""
        titles, scores = ["id", *self.names], self.components.coordinates.tolist()
        pairs = zip(self.cases.rows.ids, scores, strict=True)
        return [dict(zip(titles, [name, *row], strict=True)) for name, row in pairs]

    def variance_rows(self) -> list[Row]:
        """`VARIANCE_COLUMNS` for each component."""
        found = self.components
        numbers = np.array([found.variances, found.shares, found.shares.cumsum()]).tolist()
        cells = zip(self.names, *numbers, strict=True)
        return [dict(zip(VARIANCE_COLUMNS, row, strict=True)) for row in cells]

    def files(self) -> Files:
        """The result as text, by file name."""
        from emage_cluster.formats.number_tables import matrix_report

        found, names = self.components, self.names
        cases, features = self.cases.rows.ids, self.cases.columns.ids
        return {
            "scores.tsv": lambda: matrix_report("id", cases, names, found.coordinates),
            "coefficients.tsv": lambda: matrix_report("id", features, names, found.loadings.T),
            "variance.tsv": lambda: one_chunk(
                format_report(VARIANCE_COLUMNS, self.variance_rows())
            ),
        }


def pca_table(table: Table, options: PcaOptions, progress: Progress = silent) -> PcaResult:
    """Prepare a table of genes by arrays, and place one or the other on its main axes."""
    prepared = complete_table(table, options, progress)
    cases = by_case(prepared.table, options.on)
    if len(cases.rows) < 2:
        raise UserError(f"found one {options.case_noun}; expected two or more", where="PCA")
    return PcaResult(options, cases, pca(cases.values, options.components), prepared.notes)
