"""Figures of a stored analysis, as SVG, PDF or PNG."""

import io
from collections.abc import Mapping

from PIL import Image

from emage_cluster.core.errors import UserError, counted
from emage_cluster.core.levels import COLOURS
from emage_cluster.core.limits import Limit
from emage_cluster.core.options import FIGURE_WIDTH, one_of
from emage_cluster.formats.raw_image import thumbnail
from emage_cluster.render import figures
from emage_cluster.render.views import View
from emage_cluster.store.assays import Assay, assay_image
from emage_cluster.workflows.spatial.pictures import annotation_image, heat_image
from emage_cluster.workflows.spatial.results import Result
from emage_cluster.workflows.spatial.territories import TerritoryMap

_DISTANCE = "Distance (1 − uncentred correlation)"
_WARD_DISTANCE = "Ward distance (root = 1)"
_PIXELS = 448  # 300 to the inch, for a picture an inch and a half wide


def tree_figure(
    result: Result,
    file_type: str,
    clusters: int | None = None,
    names: Mapping[int, str] | Mapping[str, str] | None = None,
    width: float = FIGURE_WIDTH,
) -> bytes:
    """The tree down to a cut, with each cluster's heat map, size and commonest genes.

    `names` replaces "Cluster 3", by a cluster's number or its branch. `width` is in millimetres.
    """
    clusters = result.or_default(clusters)
    Limit.FIGURE_CLUSTERS.check(clusters)
    named = {str(key).upper(): name for key, name in (names or {}).items()}
    for key in filter(str.isdecimal, named):
        if not 1 <= int(key) <= clusters:
            raise UserError(f"found a name for cluster {key}; expected 1 to {clusters}")
    options = result.analysis.options
    panels = []
    for number, summary in enumerate(map(result.summary, result.cut(clusters)), 1):
        name = named.get(str(number)) or named.get(summary.branch) or f"Cluster {number}"
        image = heat_image(result, summary.branch, View(size=_PIXELS))
        title = f"{name} ({counted(summary.size, options.noun)})"
        panels.append(figures.Panel(image, title, ", ".join(summary.genes[:20])))
    distance = _WARD_DISTANCE if options.linkage == "ward" else _DISTANCE
    figure = figures.tree_figure(
        result.tree, result.tree.cut(clusters), panels, width, distance, options.noun
    )
    return figures.figure_bytes(figure, file_type)


def territory_figure(cut: TerritoryMap, file_type: str, width: float = FIGURE_WIDTH) -> bytes:
    """The map, then each territory with its best markers."""
    view = View(size=_PIXELS)
    panels = [figures.Panel(cut.image(view), "", "All territories")] + [
        figures.Panel(cut.image(view, number), ", ".join(markers[:3]), f"Territory {number}")
        for number, _, markers in cut.territories
    ]
    columns = min(len(panels), round(width / 45))
    return figures.figure_bytes(figures.grid_figure(panels, max(columns, 1), width, {}), file_type)


def grid_figure(
    result: Result,
    file_type: str,
    branch: str | None = None,
    show: str = "annotation",
    columns: int = 8,
    width: float = FIGURE_WIDTH,
) -> bytes:
    """A branch's assays in tree order, as `annotation` or, where they have one, `raw` images."""
    raw = one_of(("annotation", "raw"), show, "show") == "raw"
    if not 1 <= columns <= 20:
        raise UserError(f"found {columns}; expected 1 to 20", where="columns")
    assays = result.assays(branch)
    Limit.FIGURE_ASSAYS.check(len(assays), "choose a smaller branch")
    pixels = figures.panel_pixels(len(assays), columns, width)

    def image(assay: Assay) -> Image.Image:
        if raw and assay.has_image:
            data = thumbnail(assay_image(result.atlas.db, assay).data, pixels).data
            return Image.open(io.BytesIO(data))
        return annotation_image(result.atlas, assay, View(size=pixels))

    panels = [figures.Panel(image(assay), assay.gene, assay.id) for assay in assays]
    drawn = [assay for assay in assays if not (raw and assay.has_image)]
    shown = {level for assay in drawn for level in result.atlas.annotation(assay)}
    key = {level.label: colour for level, colour in COLOURS.items() if level in shown}
    return figures.figure_bytes(figures.grid_figure(panels, columns, width, key), file_type)
