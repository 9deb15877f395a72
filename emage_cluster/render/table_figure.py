"""A clustered table for a paper: a heat map with its trees and labels."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from emage_cluster.clustering.tree import Tree
from emage_cluster.core.arrays import Floats
from emage_cluster.render.scales import MISSING, PALETTES, Scale

_MOST_LABELS = 200  # along an axis; more would not fit on a page at a size that can be read
_MOST_CELLS = 2_000  # along an axis: about a pixel each, at 300 to the inch
_LONGEST_LABEL = 60
_INK = "#222222"
_MARGIN, _GAP = 0.15, 0.04  # inches, as are all lengths here


def heat_map_figure(
    values: Floats,
    row_labels: Sequence[str],
    column_labels: Sequence[str],
    scale: Scale,
    row_tree: Tree | None = None,
    column_tree: Tree | None = None,
    *,
    title: str = "",
    column_groups: Sequence[str] = (),
) -> Figure:
    """Draw values of shape (rows, columns). They and the labels are in display order.

    An axis of over 200 items has a count in place of labels. One of over 2,000 is averaged in
    blocks. `column_groups` has a name for each column: lines part the runs of equal names, which
    label the columns if these are too many.
    """
    height, row_size, row_labels = _fit(row_labels, usual=8)
    width, column_size, column_labels = _fit(column_labels, usual=5)
    runs = [(name, len(list(run))) for name, run in groupby(column_groups)]
    edges = np.cumsum([0, *(length for _, length in runs)])
    places: Floats = np.arange(len(column_labels), dtype=np.float64) + 0.5
    if runs and not column_labels:
        column_labels, places = [_shortened(name) for name, _ in runs], (edges[:-1] + edges[1:]) / 2
        column_size = 7
    left = _MARGIN + (1.1 if row_tree else 0.1)
    bottom = 0.65 + _longest(column_labels, column_size)
    across = left + max(width + _longest(row_labels, row_size), 1.7) + _MARGIN
    up = bottom + height + (0.7 if column_tree else 0) + (0.2 if title else 0) + _MARGIN
    figure = Figure((across, up))

    def axes_at(x: float, y: float, wide: float, high: float) -> Axes:
        return figure.add_axes((x / across, y / up, wide / across, high / up))

    heat = axes_at(left, bottom, width, height)
    palette = LinearSegmentedColormap.from_list("scale", PALETTES[scale.colours], 255)
    image = heat.imshow(
        _averaged(_averaged(values).T).T.clip(scale.low, scale.high),
        palette.with_extremes(bad=MISSING),
        vmin=scale.low,
        vmax=scale.high,
        aspect="auto",
        interpolation="none",
        interpolation_stage="rgba",  # colour the cells, not the far more numerous pixels
        extent=(0, values.shape[1], len(values), 0),
    )
    _label(heat, values.shape, (row_labels, row_size), (column_labels, column_size), places)
    for edge in edges[1:-1]:
        heat.axvline(edge, color=_INK, linewidth=0.5)
    if title:
        figure.text(left / across, 1 - _MARGIN / up, title, size=9, va="top", parse_math=False)
    if row_tree:
        _draw_tree(axes_at(_MARGIN, bottom, 1.1 - _GAP, height), row_tree, upright=False)
    if column_tree:
        _draw_tree(axes_at(left, bottom + height + _GAP, width, 0.66), column_tree, upright=True)
    key = figure.colorbar(
        image,
        axes_at(left, 0.33, 1.5, 0.09),
        orientation="horizontal",
        ticks=[scale.low, scale.centre, scale.high],
        format="%g",
    )
    if not (values < scale.centre).any():
        key.ax.set_xlim(left=scale.centre)
    key.ax.tick_params(labelsize=7, length=2)
    return figure


def _fit(labels: Sequence[str], usual: float) -> tuple[float, float, list[str]]:
    """An axis's length, its font size in points and the labels that it has room for."""
    if len(labels) > _MOST_LABELS:
        return usual, 8, []
    cell = min(max(usual / len(labels), 0.075), 0.2)
    return cell * len(labels), min(cell * 66, 8), list(map(_shortened, labels))


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 1] + "…"


def _longest(labels: Sequence[str], size: float) -> float:
    font = FontProperties(size=size)
    widths = (text_to_path.get_text_width_height_descent(text, font, False)[0] for text in labels)
    return 1.05 * max(widths, default=12) / 72 + _GAP


def _averaged(values: Floats) -> Floats:
    """The mean of each block of rows, over the cells that are present."""
    if len(values) <= _MOST_CELLS:
        return values
    starts = np.arange(_MOST_CELLS) * len(values) // _MOST_CELLS
    present = np.add.reduceat(~np.isnan(values), starts, dtype=np.int64)
    means: Floats = np.add.reduceat(np.nan_to_num(values), starts) / np.where(
        present, present, np.nan
    )
    return means


def _label(
    axes: Axes,
    shape: tuple[int, ...],
    rows: tuple[Sequence[str], float],
    columns: tuple[Sequence[str], float],
    places: Floats,
) -> None:
    def write(text: str, at: tuple[float, float], size: float, below: bool, turned: bool) -> None:
        axes.annotate(
            text, at, (0, -3) if below else (3, 0), "data", "offset points",
            ha="center" if below else "left", va="top" if below else "center", size=size,
            rotation=90 * turned, color=_INK, parse_math=False, annotation_clip=False,
        )  # fmt: skip

    axes.set_axis_off()
    height, width = shape
    for row, text in enumerate(rows[0]):
        write(text, (width, row + 0.5), rows[1], below=False, turned=False)
    for place, text in zip(places.tolist(), columns[0], strict=True):
        write(text, (place, height), columns[1], below=True, turned=True)
    if not rows[0]:
        write(f"{height:,} rows", (width, height / 2), rows[1], below=False, turned=True)
    if not columns[0]:
        write(f"{width:,} columns", (width / 2, height), columns[1], below=True, turned=False)


def _draw_tree(axes: Axes, tree: Tree, *, upright: bool) -> None:
    """A branch too thin to see becomes one line down to the leaves."""
    start, stop = tree.spans.T
    place = (start[: len(tree)] + 0.5).tolist()
    for first, second in tree.children.tolist():
        place.append((place[first] + place[second]) / 2)
    is_seen = stop - start > len(tree) / _MOST_CELLS
    height = np.append(np.zeros(len(tree)), tree.raised_heights.clip(0)) * is_seen
    merges = np.flatnonzero(is_seen[len(tree) :])
    first, second = tree.children[merges].T
    along = np.array(place)[np.column_stack([first, first, second, second])]
    across = height[np.column_stack([first, merges + len(tree), merges + len(tree), second])]
    lines = np.stack([along, across] if upright else [across, along], axis=2)
    weight = 0.7 if len(tree) <= _MOST_LABELS else 0.25
    axes.add_collection(LineCollection(list(lines), colors=_INK, linewidths=weight))
    tallest = 1.02 * height.max() or 1
    if upright:
        axes.set(xlim=(0, len(tree)), ylim=(0, tallest))
    else:
        axes.set(xlim=(tallest, 0), ylim=(len(tree), 0))
    axes.set_axis_off()
