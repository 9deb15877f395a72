"""The pictures of a classification, a comparison, k-means or PCA, and saving them with the text."""

import os
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from emage_cluster.arrays.performance import Confusion, Curves
from emage_cluster.core.options import one_of
from emage_cluster.formats.output import Chunks, Files, write_files
from emage_cluster.render.scales import Scale
from emage_cluster.workflows.microarrays.classification import Classification
from emage_cluster.workflows.microarrays.comparison import Comparison
from emage_cluster.workflows.microarrays.components import PcaResult
from emage_cluster.workflows.microarrays.partition import KMeansResult
from emage_cluster.workflows.microarrays.records import Result, result_record
from emage_cluster.workflows.microarrays.views import Label
from emage_cluster.workflows.records import Record

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FIGURE_NAMES = {
    Classification: "heat-map|curves|profiles",
    Comparison: "savings",
    KMeansResult: "cluster-[1-9][0-9]*",
    PcaResult: "scatter",
}


def save_result(
    result: Result,
    folder: str | os.PathLike[str],
    figure_type: str = "svg",
    colours: str = Scale.colours,
) -> list[Path]:
    """Write a result's text and its figures, as `svg`, `pdf` or `png`. Returns their paths.

    What an earlier run of the same analysis left in the folder is removed.
    """
    from emage_cluster.render.figures import FIGURE_TYPES

    figure_type = one_of(FIGURE_TYPES, figure_type, "figure type")
    files = {**result.files(), **figure_files(result_record(result), figure_type, colours)}
    write_files(files, Path(folder))
    for path in list(Path(folder).iterdir()):
        if path.name not in files and path.is_file() and _is_own(path, result):
            path.unlink()
    return [Path(folder, name) for name in files]


def figure_files(record: Record, figure_type: str, colours: str) -> Files:
    """A figure for each part of a result's record that has one. Listing them draws nothing."""
    scale = Scale(colours=colours)
    drawings: dict[str, Callable[[], Figure]] = {
        heat_map["figure"]: partial(_heat_map, heat_map, scale)
        for heat_map in record.get("heat_maps", ())
        if heat_map["figure"]
    }
    if record.get("curves"):
        drawings["curves"] = partial(_curves, record)
    if "profiles" in record:
        drawings["profiles"] = partial(_profiles, record)
    if "performance" in record:
        drawings["savings"] = partial(_savings, record)
    if "scatter" in record and len(record["scatter"]["shares"]) > 1:
        drawings["scatter"] = partial(_scatter, record["scatter"])
    return {
        f"{name}.{figure_type}": partial(_encoded, draw, figure_type)
        for name, draw in drawings.items()
    }


def _is_own(path: Path, result: Result) -> bool:
    """Whether it is one of the files that only some runs of this analysis write."""
    if re.fullmatch(rf"({_FIGURE_NAMES[type(result)]})\.(svg|pdf|png)", path.name):
        return True
    if not isinstance(result, Classification):
        return False
    if path.name == "performance.tsv":  # a comparison writes one too
        return path.read_bytes().startswith("\t".join(Confusion._fields).encode())
    return path.name == "curves.tsv"


def _encoded(draw: Callable[[], "Figure"], figure_type: str) -> Chunks:
    from emage_cluster.render.figures import figure_bytes

    yield figure_bytes(draw(), figure_type)


def _heat_map(heat_map: Record, scale: Scale) -> "Figure":
    from emage_cluster.render.table_figure import heat_map_figure

    rows, columns = (
        [str(Label(**each)) for each in heat_map[side]] for side in ("rows", "columns")
    )
    values, scale = np.array(heat_map["values"], float), scale.changed(*heat_map["scale"])
    return heat_map_figure(values, rows, columns, scale, title=heat_map["title"])


def _curves(record: Record) -> "Figure":
    from emage_cluster.render.charts import curves_figure

    return curves_figure(Curves(*np.array(record["curves"])))


def _profiles(record: Record) -> "Figure":
    from emage_cluster.render.charts import profiles_figure

    features = "Arrays" if record["facts"]["on"] == "genes" else "Genes"
    return profiles_figure(record["profiles"], features)


def _savings(record: Record) -> "Figure":
    from emage_cluster.render.charts import savings_figure

    by_class: dict[str, dict[str, Any]] = {}
    for row in record["performance"]:
        savings = row["savings"], row["savings_sd"] or 0
        by_class.setdefault(row["class"], {})[row["method"]] = savings
    return savings_figure(by_class)


def _scatter(scatter: Record) -> "Figure":
    from emage_cluster.render.charts import scatter_figure

    titles = [f"PC{axis + 1}: {scatter['shares'][axis]:.1%} of the variance" for axis in (0, 1)]
    return scatter_figure(np.transpose(scatter["axes"][:2]), scatter["ids"], titles)
