"""What is shown of a classification or of k-means, on a page and in a figure alike."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from emage_cluster.arrays.adjust import standardise_rows
from emage_cluster.core.arrays import Floats, Indices
from emage_cluster.core.errors import counted
from emage_cluster.core.limits import Limit
from emage_cluster.core.table import Table
from emage_cluster.render.scales import Scale
from emage_cluster.workflows.microarrays.cases import NEGATIVE, POSITIVE
from emage_cluster.workflows.microarrays.classification import MARKS, Classification
from emage_cluster.workflows.microarrays.partition import KMeansResult
from emage_cluster.workflows.tables.profiles import profile_record
from emage_cluster.workflows.tables.view import captions

_HIGHEST_SHOWN, _LOWEST_SHOWN = 40, 10
_MOST_FEATURES, _FEATURES_IF_TOO_MANY = 200, 60
_STANDARD_SCALE = Scale(0, 2.5)


class Label(NamedTuple):
    """A row or column of a heat map: its name, and what stands before the name."""

    name: str
    score: str = ""

    def __str__(self) -> str:
        return f"{self.score}  {self.name}".strip()


@dataclass(frozen=True, eq=False)
class HeatMap:
    """A few cases by some features. A row of NaN stands for the cases that are left out."""

    title: str
    rows: list[Label]
    columns: list[Label]
    values: Floats
    scale: Scale


def score_heat_map(result: Classification) -> HeatMap:
    """The highest and lowest scoring cases, in the most predictive features as z-scores."""
    cases, features = result.cases, result.best_features
    names = captions(cases.rows)
    rows = [
        Label(names[case], _signed(score, 2) + (f" [{mark}]" if (mark := MARKS[sign]) else ""))
        for case, score, sign in zip(
            result.scored.tolist(), result.scores, result.actual, strict=True
        )
    ]
    names = captions(cases.columns)
    columns = [Label(names[feature], _signed(result.strengths[feature], 3)) for feature in features]
    values = np.nan_to_num(standardise_rows(cases.values[:, features].T).T)[result.scored]
    places = np.arange(len(rows))
    ends = places[:_HIGHEST_SHOWN], places[_HIGHEST_SHOWN:][-_LOWEST_SHOWN:]
    return _ends(HeatMap("", rows, columns, values, _STANDARD_SCALE), *ends, len(rows))


def cluster_heat_maps(result: KMeansResult) -> list[HeatMap]:
    """Each cluster's most and least representative cases, as far as `Limit.FIGURE_CLUSTERS`.

    Of many features, only those in which the centres differ most are shown, like with like.
    """
    cases, features = result.cases, np.arange(len(result.cases.columns))
    if len(features) > _MOST_FEATURES:
        telling = np.argsort(-result.centres.var(axis=0), kind="stable")[:_FEATURES_IF_TOO_MANY]
        features = telling[np.argsort(result.centres[:, telling].argmax(axis=0), kind="stable")]
    values, names = cases.values[:, features], captions(cases.columns)
    columns, scale = [Label(names[feature]) for feature in features], Scale.suiting(values)
    rows = [
        Label(name, "" if np.isnan(ratio) else f"{ratio:.2f}")
        for name, ratio in zip(captions(cases.rows), result.nearest_ratio, strict=True)
    ]
    maps = []
    for group, size in enumerate(np.bincount(result.groups)[: Limit.FIGURE_CLUSTERS.most].tolist()):
        title = f"Cluster {group + 1}: {counted(size, result.options.case_noun)}"
        maps.append(
            _ends(HeatMap(title, rows, columns, values, scale), *result.extremes(group), size)
        )
    return maps


def table_heat_map(table: Table) -> HeatMap:
    """The top left corner of a table."""
    rows, columns = ([*map(Label, captions(axis))] for axis in (table.rows, table.columns))
    values = table.values[:_HIGHEST_SHOWN, :_MOST_FEATURES]
    return HeatMap(
        "", rows[: len(values)], columns[:_MOST_FEATURES], values, Scale.suiting(table.values)
    )


def class_profiles(result: Classification) -> dict[str, dict[str, Any]]:
    """Each known class's profile record, by title. Of many genes, only the most predictive."""
    cases, of_arrays = result.cases, result.options.on == "arrays"
    many = of_arrays and len(cases.columns) > _MOST_FEATURES
    features = result.best_features if many else np.arange(len(cases.columns))
    titles = [cases.columns.ids[feature] for feature in features]
    records = {}
    for title, sign in ("Positive", POSITIVE), ("Negative", NEGATIVE):
        record = profile_record(cases.values[np.ix_(result.signs == sign, features)], titles)
        if of_arrays:  # genes come in no series
            record["series"] = []
        records[f"{title}: {counted(record['count'], result.options.case_noun)}"] = record
    return records


def _ends(whole: HeatMap, first: Indices, last: Indices, count: int) -> HeatMap:
    """Keep the two ends of a list of `count` rows."""
    rest = count - len(first) - len(last)
    gap = [Label(f"… {rest:,} more")] if rest else []
    rows = [*(whole.rows[row] for row in first), *gap, *(whole.rows[row] for row in last)]
    blank = np.full((len(gap), len(whole.columns)), np.nan)
    values = np.vstack([whole.values[first], blank, whole.values[last]])
    return HeatMap(whole.title, rows, whole.columns, values, whole.scale)


def _signed(number: float, decimals: int) -> str:
    text = f"{number:+.{decimals}f}" if abs(number) >= 10**-decimals else f"{number:+.1g}"
    return text.replace("-", "−")
