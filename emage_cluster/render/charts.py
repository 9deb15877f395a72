"""The charts of the microarray analyses and of the compendium."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from emage_cluster.arrays.performance import Curves
from emage_cluster.core.arrays import Floats

_WIDTH = 7.0  # inches
_LINE, _FAINT = "#1f4f96", "#999999"
_MOST_NAMED_POINTS = 80
_MOST_NAMED_FEATURES = 40
# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ("#009e73", "#d55e00", "#000000", "#0072b2", "#56b4e9", "#cc79a7", "#e69f00")
_BARS = "#5aa59c"

Panels = Mapping[str, Mapping[str, Sequence[float]]]
"""By each panel's title, its curves by name."""


def curves_figure(curves: Curves) -> Figure:
    """The ROC curve beside the precision-recall curve, each with what chance would give."""
    figure, (roc, precise) = _panels(2, 2, 3.4)
    roc.plot([0, 1], [0, 1], ":", color=_FAINT)
    roc.plot(np.r_[0, curves.false_positive_rate], np.r_[0, curves.recall], color=_LINE)
    _label(roc, f"ROC: area {curves.roc_area:.3f}", "False positive rate", "True positive rate")
    precise.axhline(curves.precision[-1], linestyle=":", color=_FAINT)
    precise.step(np.r_[0, curves.recall], np.r_[curves.precision[0], curves.precision], color=_LINE)
    title = f"Precision and recall: average precision {curves.average_precision:.3f}"
    _label(precise, title, "Recall", "Precision")
    for axes in roc, precise:
        axes.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    return figure


def profiles_figure(records: Mapping[str, Mapping[str, Any]], features: str) -> Figure:
    """A panel for each titled profile record: lines, mean ± SD, and where each series begins."""
    figure, panels = _panels(len(records), 1, 2.3)
    for axes, (title, record) in zip(panels, records.items(), strict=True):
        mean, sd, lines = (np.array(record[key], float) for key in ("mean", "sd", "lines"))
        places = np.arange(len(mean))
        segments = [np.column_stack([places, line]) for line in lines]
        axes.add_collection(LineCollection(segments, colors=_FAINT, linewidths=0.3, alpha=0.4))
        axes.fill_between(places, mean - sd, mean + sd, color=_LINE, alpha=0.3, lw=0, zorder=3)
        axes.plot(places, mean, color=_LINE, zorder=4)
        for series in record["series"]:
            axes.axvline(series["start"], color="black", linewidth=0.4)
        ticks = {series["start"]: series["name"] for series in record["series"]}
        if not ticks and len(places) <= _MOST_NAMED_FEATURES and axes is panels[-1]:
            ticks = {place: name[:20] for place, name in enumerate(record["columns"])}
        axes.set_xticks(list(ticks), ticks.values(), rotation=90, parse_math=False)
        axes.margins(x=0.005)
        if axes is not panels[0]:
            axes.sharey(panels[0])
        _label(axes, title, features, "Value, with mean ± SD")
    panels[0].autoscale_view()
    return figure


def savings_figure(by_class: Mapping[str, Mapping[str, tuple[float, float]]]) -> Figure:
    """A panel for each class, with each method's mean savings and their standard deviation."""
    methods = list(next(iter(by_class.values())))
    figure, panels = _panels(len(by_class), min(len(by_class), 3), 0.8 + 0.2 * len(methods))
    for axes, (name, by_method) in zip(panels, by_class.items(), strict=True):
        means, spreads = np.array(list(by_method.values())).T
        # A hopeless method would otherwise flatten the differences among the rest.
        floor = -0.25 * means.max() if means.max() > 0 else -np.inf
        shown = np.maximum(means, floor)
        colours = [_LINE if mean == means.max() else "#8fbcdb" for mean in means]
        axes.barh(methods, shown, xerr=spreads * (shown == means), color=colours)
        for place, mean in enumerate(means):
            axes.text(
                1, place, f" {mean:.1f}", transform=axes.get_yaxis_transform(), size=7, va="center"
            )
        axes.invert_yaxis()
        axes.tick_params(labelleft=axes.get_subplotspec().is_first_col())  # type: ignore[union-attr]
        _label(axes, name, "Savings", "")
    return figure


def scatter_figure(points: Floats, names: Sequence[str], titles: Sequence[str]) -> Figure:
    """Points of shape (n, 2) on two titled axes. A few are named; many become one picture."""
    figure, (axes,) = _panels(1, 1, 5.5)
    few = len(points) <= _MOST_NAMED_POINTS
    axes.scatter(
        points[:, 0], points[:, 1], s=18 if few else 5, c=_LINE, alpha=0.6, lw=0, rasterized=not few
    )
    for name, point in zip(names, points, strict=True) if few else []:
        axes.annotate(name, point, (3, 3), textcoords="offset points", size=6, parse_math=False)
    _label(axes, "", *titles)
    return figure


def fisher_figure(r_edges: Floats, z_edges: Floats, rows: Mapping[str, Sequence[Floats]]) -> Figure:
    """For each row's name, the density of r beside that of z, with the normal curve over z."""
    figure = Figure((_WIDTH, 2.1 * len(rows)), layout="constrained")
    grid = figure.subplots(len(rows), 2, squeeze=False)
    for (name, (r, z)), (before, after) in zip(rows.items(), grid, strict=True):
        before.stairs(r, r_edges, fill=True, color=_BARS)
        after.stairs(z, z_edges, fill=True, color=_BARS)
        along = np.linspace(z_edges[0], z_edges[-1], 200)
        after.plot(along, np.exp(-(along**2) / 2) / np.sqrt(2 * np.pi), color="#222222", lw=0.9)
        _label(before, f"{name}: before the transform", "Correlation", "Density")
        _label(after, f"{name}: after it, with the normal curve", "Standardised Fisher z", "")
    return figure


def precision_figure(recalls: Floats, rows: Sequence[Panels]) -> Figure:
    """Rows of panels, all with the same curves."""
    width = len(rows[0])
    figure = Figure((max(2.6 * width, _WIDTH), 2.5 * len(rows) + 0.7), layout="constrained")
    grid = figure.subplots(len(rows), width, squeeze=False, sharex=True, sharey=True)
    for panels, row in zip(rows, grid, strict=True):
        for (title, curves), axes in zip(panels.items(), row, strict=True):
            for (name, precisions), colour in zip(curves.items(), _COLOURS, strict=False):
                axes.plot(recalls, precisions, color=colour, lw=1.1, label=name)
            _label(axes, title, "Recall", "Precision")
            axes.label_outer()
    grid[0, 0].set(xlim=(0, 1), ylim=(0, None))
    handles, names = grid[0, 0].get_legend_handles_labels()
    figure.legend(handles, names, loc="outside lower center", ncols=3, fontsize=8, frameon=False)
    return figure


def _panels(count: int, columns: int, height: float) -> tuple[Figure, list[Axes]]:
    rows = math.ceil(count / columns)
    figure = Figure((_WIDTH, rows * height), layout="constrained")
    return figure, [figure.add_subplot(rows, columns, place + 1) for place in range(count)]


def _label(axes: Axes, title: str, across: str, up: str) -> None:
    axes.set_title(title, size=9, loc="left", parse_math=False)
    axes.set_xlabel(across, size=8)
    axes.set_ylabel(up, size=8)
    axes.tick_params(labelsize=7)
    axes.spines[["right", "top"]].set_visible(False)
