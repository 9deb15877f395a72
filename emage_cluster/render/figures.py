"""Figures for a paper. Their text stays editable in SVG and PDF."""

import io
import math
import threading
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.transforms import Bbox
from PIL import Image

from emage_cluster.clustering.tree import Tree
from emage_cluster.core.arrays import Indices
from emage_cluster.core.errors import UserError
from emage_cluster.core.options import one_of
from emage_cluster.render.colours import HEAT, Colour, css

FIGURE_TYPES = ("svg", "pdf", "png")

_DPI = 300
_LONGEST_PANEL = 720  # pixels; hundreds of larger ones would not fit in memory
_INK = "#222222"
_saving = threading.Lock()  # Matplotlib's settings are global


class Panel(NamedTuple):
    """A picture with a bold title and a line of detail."""

    image: Image.Image
    title: str
    detail: str


def tree_figure(
    tree: Tree, cut: Indices, panels: Sequence[Panel], width: float, distance: str, noun: str
) -> Figure:
    """The tree above a cut, with a heat map beside each of the cut's branches.

    `width` is in millimetres. `distance` labels the tree's axis, and `noun` the colour bar.
    """
    width = _inches(width)
    aspect = panels[0].image.height / panels[0].image.width
    picture_width = min(0.19 * width, 0.9 / aspect)
    row, foot = max(picture_width * aspect + 0.08, 0.34), 0.65
    figure = _page(width, foot + row * len(cut) + 0.1)
    axes = _axes(figure, 0.15, foot, 0.33 * width - 0.2, row * len(cut))
    _draw_tree(axes, tree, cut)
    axes.set_xlabel(distance if width > 5 else "Distance", size=8)
    left = 0.33 * width + 0.05
    for index, panel in enumerate(panels):
        bottom = foot + row * (len(cut) - 1 - index) + 0.04
        _show(figure, panel.image, Bbox.from_bounds(left, bottom, picture_width, row - 0.08), "C")
        start, middle = left + 1.08 * picture_width, bottom + (row - 0.08) / 2
        title, detail = (_fitted(text, width - start) for text in (panel.title, panel.detail))
        _write(figure, (start, middle + 0.02), title, size=8, va="bottom", weight="bold")
        _write(figure, (start, middle - 0.02), detail, size=8, va="top", style="italic")
    scale = ScalarMappable(
        Normalize(0, 100), LinearSegmentedColormap.from_list("heat", np.divide(HEAT, 255))
    )
    place = _axes(figure, left + 0.2, foot - 0.13, 1.4, 0.08)
    bar = figure.colorbar(scale, place, orientation="horizontal")
    bar.set_label(f"{noun.capitalize()}s expressing (%)", size=8)
    bar.ax.tick_params(labelsize=7)
    return figure


def grid_figure(
    panels: Sequence[Panel], columns: int, width: float, key: Mapping[str, Colour]
) -> Figure:
    """Pictures in rows, left to right, above a key to their colours. `width` is in millimetres."""
    columns = _columns(len(panels), columns)
    cell = _inches(width) / columns
    tallest = max(panel.image.height / panel.image.width for panel in panels)
    picture_height, caption, foot = 0.92 * cell * min(tallest, 1.5), 0.32, 0.25 * bool(key)
    rows = math.ceil(len(panels) / columns)
    figure = _page(cell * columns, foot + rows * (picture_height + caption) + 0.05)
    for index, panel in enumerate(panels):
        down, across = divmod(index, columns)
        bottom = foot + (rows - 1 - down) * (picture_height + caption) + caption
        box = Bbox.from_bounds((across + 0.04) * cell, bottom, 0.92 * cell, picture_height)
        _show(figure, panel.image, box, "S")
        for text, drop, style in (panel.title, 2, "italic"), (panel.detail, 11, "normal"):
            size = min(7, 125 * cell / max(len(text), 1))
            place = (across + 0.5) * cell, bottom - drop / 72
            _write(figure, place, text, size=size, ha="center", va="top", style=style)
    if key:
        patches = [Patch(color=css(colour), label=name) for name, colour in key.items()]
        figure.legend(
            handles=patches,
            loc="lower center",
            ncols=len(key),
            frameon=False,
            fontsize=7,
            handlelength=1,
            columnspacing=1,
        )
    return figure


def panel_pixels(count: int, columns: int, width: float) -> int:
    """How long each of a grid's pictures must be to print sharply."""
    return min(round(_DPI * _inches(width) / _columns(count, columns)), _LONGEST_PANEL)


def figure_bytes(figure: Figure, file_type: str) -> bytes:
    """Encode a figure as `svg`, `pdf` or `png`."""
    file_type = one_of(FIGURE_TYPES, file_type, "figure type")
    undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "png": {}}[file_type]
    file = io.BytesIO()
    settings = {"svg.fonttype": "none", "svg.hashsalt": "emage-cluster", "pdf.fonttype": 42}
    with _saving, matplotlib.rc_context(settings):  # type: ignore[arg-type]
        figure.savefig(file, format=file_type, dpi=_DPI, metadata=undated)
    return file.getvalue()


def _columns(count: int, wanted: int) -> int:
    """Few pictures spread out, but not so far that one fills the page."""
    return min(wanted, max(count, 3))


def _page(width: float, height: float) -> Figure:
    """A figure of so many inches, whose first axes cover it unseen and hold its pictures."""
    figure = Figure((width, height))
    figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(0, height)).set_axis_off()
    return figure


def _axes(figure: Figure, left: float, bottom: float, width: float, height: float) -> Axes:
    """Axes placed in inches."""
    across, up = figure.get_size_inches()
    return figure.add_axes((left / across, bottom / up, width / across, height / up))


def _inches(millimetres: float) -> float:
    if not 80 <= millimetres <= 600:
        raise UserError(f"found {millimetres:g}; expected 80 to 600 millimetres", where="width")
    return millimetres / 25.4


def _fitted(text: str, inches: float) -> str:
    """Cut 8-point text short where it would leave the page."""
    most = int(inches * 13.5)
    if len(text) <= most:
        return text
    whole_names, comma, _ = text[: most - 1].rpartition(", ")
    return f"{whole_names}, …" if comma else f"{text[: most - 1]}…"


def _show(figure: Figure, image: Image.Image, inches: Bbox, anchor: Literal["C", "S"]) -> None:
    """Fit a picture in a box. Axes for each would take longer than all the rest."""
    fitted = inches.shrunk_to_aspect(image.height / image.width).anchored(anchor, inches)
    left, bottom, right, top = fitted.extents
    extent = left, right, bottom, top
    figure.axes[0].imshow(image.convert("RGBA"), extent=extent, aspect="auto", interpolation="none")


def _write(figure: Figure, inches: tuple[float, float], text: str, **style: Any) -> None:
    figure.text(
        *inches, text, style, transform=figure.dpi_scale_trans, color=_INK, parse_math=False
    )


def _draw_tree(axes: Axes, tree: Tree, cut: Indices) -> None:
    """Each branch of the cut is a wedge from its own height down to the leaves."""
    height = np.concatenate([np.zeros(len(tree)), tree.raised_heights])
    place = {int(node): float(row) for row, node in enumerate(cut)}
    for node, row in place.items():
        axes.fill([height[node], 0, 0], [row, row - 0.3, row + 0.3], fc="#dddddd", ec=_INK, lw=0.6)
    lines = []
    for node, (first, second) in enumerate(tree.children.tolist(), len(tree)):
        if first in place and second in place:
            place[node] = (place[first] + place[second]) / 2
            across = height[[first, node, node, second]]
            lines.append(np.column_stack([across, [place[first]] * 2 + [place[second]] * 2]))
    axes.add_collection(LineCollection(lines, colors=_INK, linewidths=0.8))
    axes.set(xlim=(1.03 * height.max() or 1, 0), ylim=(len(cut) - 0.5, -0.5), yticks=[])
    axes.spines[["left", "right", "top"]].set_visible(False)
    axes.tick_params(labelsize=7)
