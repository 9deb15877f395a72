"""Cleaver's k-means of a table's genes or arrays, with how representative each case is."""

from dataclasses import dataclass, replace

import numpy as np

from emage_cluster.clustering.blas import one_blas_thread
from emage_cluster.clustering.geometries import SPACES
from emage_cluster.clustering.kmeans import best_partition, group_means
from emage_cluster.core.arrays import Floats, Indices
from emage_cluster.core.errors import UserError, counted, listing
from emage_cluster.core.microarray_options import KMeansOptions
from emage_cluster.core.progress import Progress, silent
from emage_cluster.core.table import Table
from emage_cluster.formats.output import Files, one_chunk
from emage_cluster.formats.report import Row, format_report
from emage_cluster.workflows.microarrays.preparation import by_case, complete_table

MEMBER_COLUMNS = ("id", "cluster", "nearest_ratio", "mean_ratio")

_MOST_REPRESENTATIVE, _LEAST_REPRESENTATIVE = 20, 5
_CASES_PER_FEATURE = 5  # for a covariance that means something


@dataclass(frozen=True, eq=False)
class KMeansResult:
    """n cases in k clusters.

    Attributes
    ----------
    cases
        The prepared table, with a row per case.
    groups : shape (n,)
        Counted from 0; files and figures count from 1.
    centres : shape (k, features)
    nearest_ratio, mean_ratio : shape (n,)
        A case's distance to its own centre, over that to the nearest other centre and over the
        mean to all other centres. Low is representative. NaN with one cluster.
    """

    options: KMeansOptions
    cases: Table
    groups: Indices
    centres: Floats
    nearest_ratio: Floats
    mean_ratio: Floats
    notes: list[str]

    def members(self, group: int) -> Indices:
        """A cluster's cases, the most representative first."""
        members = np.flatnonzero(self.groups == group)
        return members[np.argsort(self.nearest_ratio[members], kind="stable")]

    def extremes(self, group: int) -> tuple[Indices, Indices]:
        """A cluster's 20 most representative cases, and of the rest the 5 least."""
        members = self.members(group)
        rest = members[_MOST_REPRESENTATIVE:]
        return members[:_MOST_REPRESENTATIVE], rest[-_LEAST_REPRESENTATIVE:]

    def rows(self) -> list[Row]:
        """`MEMBER_COLUMNS` for each case, in the table's order."""
        ratios = (
            np.where(np.isnan(ratio), np.array(None), ratio).tolist()
            for ratio in (self.nearest_ratio, self.mean_ratio)
        )
        cells = zip(self.cases.rows.ids, (self.groups + 1).tolist(), *ratios, strict=True)
        return [dict(zip(MEMBER_COLUMNS, row, strict=True)) for row in cells]

    def files(self) -> Files:
        """The result as text, by file name."""
        from emage_cluster.formats.number_tables import matrix_report

        numbers = [str(group + 1) for group in range(len(self.centres))]
        features = self.cases.columns.ids
        return {
            "members.tsv": lambda: one_chunk(format_report(MEMBER_COLUMNS, self.rows())),
            "centres.tsv": lambda: matrix_report("cluster", numbers, features, self.centres),
        }


def kmeans_table(table: Table, options: KMeansOptions, progress: Progress = silent) -> KMeansResult:
    """Prepare a table of genes by arrays, and cluster one or the other."""
    prepared = complete_table(table, options, progress)
    cases, notes = by_case(prepared.table, options.on), prepared.notes
    _check(cases, options)
    with one_blas_thread():
        space = SPACES[options.metric](cases.values)
        found = best_partition(
            space, options.clusters, options.starts, options.seed, progress, options.iterations
        )
    if not found.settled:
        notes = [
            *notes,
            f"Some {options.on} still moved after {counted(options.iterations, 'iteration')}.",
        ]
    if options.metric not in ("manhattan", "correlation"):  # the others work in scales of their own
        found = replace(found, centres=group_means(cases.values, found.groups, options.clusters))
    ratios = _ratios(space.distances(found), found.groups)
    return KMeansResult(options, cases, found.groups, found.centres, *ratios, notes)


def _check(cases: Table, options: KMeansOptions) -> None:
    count, features = cases.values.shape
    if options.clusters > count:
        raise UserError(
            f"found {options.clusters:,}; expected at most {count:,}, the number of {options.on}",
            where="clusters (-k)",
        )
    where = f"the {options.metric} metric"
    needed = _CASES_PER_FEATURE * features + options.clusters
    if options.metric == "covariance" and count < needed:
        raise UserError(
            f"found {counted(count, options.case_noun)} for "
            f"{counted(features, options.feature_noun)}; expected at least {needed:,}, as a "
            "covariance needs many more cases than features. Use the variance metric",
            where=where,
        )
    if options.metric in ("variance", "covariance") and not np.ptp(cases.values, axis=0).any():
        raise UserError(f"found that all the {options.on} are the same", where=where)
    if options.metric == "correlation":
        flat = np.flatnonzero(np.ptp(cases.values, axis=1) == 0).tolist()
        if flat:
            raise UserError(
                f"found {counted(len(flat), options.case_noun)} with only one value "
                f"({listing(repr(cases.rows.ids[case]) for case in flat)}), and so no "
                "correlation. Remove them, or choose another metric",
                where=where,
            )


def _ratios(distances: Floats, groups: Indices) -> tuple[Floats, Floats]:
    """A case that lies on several centres at once has ratio 1."""
    clusters, cases = distances.shape
    if clusters == 1:
        return np.full(cases, np.nan), np.full(cases, np.nan)
    is_other = np.arange(clusters)[:, None] != groups
    own = distances[groups, np.arange(cases)]
    nearest = distances.min(axis=0, where=is_other, initial=np.inf)
    mean = distances.mean(axis=0, where=is_other)
    return (
        np.divide(own, nearest, out=np.ones(cases), where=nearest > 0),
        np.divide(own, mean, out=np.ones(cases), where=mean > 0),
    )
