"""What is shown of each result, as JSON: its page and its figures are both drawn from this."""

from collections.abc import Sequence

import numpy as np

from emage_cluster.core.microarray_options import METHODS, METRICS
from emage_cluster.core.table import Table
from emage_cluster.formats.report import Row
from emage_cluster.workflows.microarrays import views
from emage_cluster.workflows.microarrays.classification import SCORE_COLUMNS, Classification
from emage_cluster.workflows.microarrays.comparison import COLUMNS, Comparison
from emage_cluster.workflows.microarrays.components import VARIANCE_COLUMNS, PcaResult
from emage_cluster.workflows.microarrays.partition import MEMBER_COLUMNS, KMeansResult
from emage_cluster.workflows.records import Record
from emage_cluster.workflows.tables.profiles import series_of
from emage_cluster.workflows.tables.view import captions

Result = Classification | Comparison | KMeansResult | PcaResult

_PLOTTED_COMPONENTS = 10


def result_record(result: Result) -> Record:
    """`facts` for a summary, `lists` of rows, and the parts that `figures` knows how to draw."""
    if isinstance(result, Classification):
        return _classification(result)
    if isinstance(result, Comparison):
        return _comparison(result)
    return _kmeans(result) if isinstance(result, KMeansResult) else _pca(result)


def table_record(table: Table) -> Record:
    """A corner of the table."""
    heat_map = views.table_heat_map(table)
    facts = {"shape": table.values.shape, "drawn": heat_map.values.shape}
    return {"facts": facts, "heat_maps": [_heat_map(heat_map)]}


def _classification(result: Classification) -> Record:
    """The scores, the heat map, the classes' profiles and any measures of error."""
    options, checked = result.options, result.is_checked
    facts = {
        "on": options.on,
        "class": result.name,
        "method": METHODS[options.method],
        "folds": options.folds if result.is_cross_validated else None,
        "scored": len(result.scores),
        "called": int(np.count_nonzero(result.scores > 0)),
        "performance": result.performance() if checked else None,
    }
    names = captions(result.cases.rows)
    return {
        "facts": facts,
        "heat_maps": [_heat_map(views.score_heat_map(result), "heat-map")],
        "profiles": views.class_profiles(result),
        "curves": np.array(result.curves).tolist() if checked else None,
        "lists": {
            "scores": _list(
                SCORE_COLUMNS if result.actual.any() else SCORE_COLUMNS[:-1],
                result.rows(),
                [names[case] for case in result.scored],
            )
        },
    }


def _comparison(result: Comparison) -> Record:
    """The three lists."""
    options = result.options
    return {
        "facts": {"on": options.on, "folds": options.folds, "repeats": options.repeats},
        "performance": [
            {**row, "method": METHODS[str(row["method"])]} for row in result.lists["performance"]
        ],
        "lists": {name: _list(COLUMNS[name], result.lists[name]) for name in list(COLUMNS)[1:]},
    }


def _kmeans(result: KMeansResult) -> Record:
    """Each cluster's heat map, and every case's cluster."""
    options, maps = result.options, views.cluster_heat_maps(result)
    return {
        "facts": {
            "on": options.on,
            "metric": METRICS[options.metric],
            "clusters": options.clusters,
            "drawn": len(maps),
            "shape": result.cases.values.shape,
            "features_drawn": len(maps[0].columns),
        },
        "heat_maps": [_heat_map(each, f"cluster-{number}") for number, each in enumerate(maps, 1)],
        "lists": {"members": _list(MEMBER_COLUMNS, result.rows(), captions(result.cases.rows))},
    }


def _pca(result: PcaResult) -> Record:
    """The cases on the first components, and each component's variance."""
    found = result.components
    shares = found.shares[:_PLOTTED_COMPONENTS].tolist()
    return {
        "facts": {"on": result.options.on, "shares": shares},
        "scatter": {
            "ids": list(result.cases.rows.ids),
            "names": captions(result.cases.rows),
            "shares": shares,
            "axes": found.coordinates[:, :_PLOTTED_COMPONENTS].T.tolist(),
        },
        "lists": {"variance": _list(VARIANCE_COLUMNS, result.variance_rows())},
    }


def _heat_map(heat_map: views.HeatMap, figure: str | None = None) -> Record:
    return {
        "figure": figure,
        "title": heat_map.title,
        "rows": [label._asdict() for label in heat_map.rows],
        "columns": [label._asdict() for label in heat_map.columns],
        "series": series_of([label.name for label in heat_map.columns]),
        "values": heat_map.values.tolist(),
        "scale": [heat_map.scale.centre, heat_map.scale.contrast],
        "low": heat_map.scale.low,
        "high": heat_map.scale.high,
    }


def _list(columns: Sequence[str], rows: Sequence[Row], names: Sequence[str] = ()) -> Record:
    """Rows as lists of cells. `names` take the place of the first column."""
    cells = [[row[column] for column in columns] for row in rows]
    for row, name in zip(cells, names, strict=False):
        row[0] = name
    return {"columns": columns, "rows": cells}
