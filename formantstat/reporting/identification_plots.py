"""Plots that compare identification methods."""

from collections.abc import Mapping
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from formantstat.evidence.pav import Hull
from formantstat.replication.almaadeed_published import GMM, GMM_UBM, NETWORK, SCHEME
from formantstat.reporting.style import NEUTRAL, PALETTE, new_figure

_AXES = {
    "accuracy": "Top-1 accuracy (%)",
    "clip_seconds": "Time for a clip (ms)",
    "speakers": "Enrolled speakers",
    "components": "Components",
}
_COLOURS = dict(zip((SCHEME, NETWORK, GMM, GMM_UBM), PALETTE, strict=False))


def method_lines(table: pd.DataFrame, x: str, y: str) -> Figure:
    """A line of `y` ("accuracy" or "clip_seconds") against `x` for each `method` in the table."""
    figure, axes = new_figure(6, 3)
    scale = 100 if y == "accuracy" else 1000
    for (name, rows), marker in zip(table.groupby("method", sort=False), cycle("osD^v")):
        axes.plot(rows[x], scale * rows[y], marker=marker, markersize=4, **_line(name))
    axes.set(xlabel=_AXES[x], ylabel=_AXES[y], xticks=sorted(set(table[x])))
    axes.set_ylim(0, 100 if y == "accuracy" else None)
    axes.grid(axis="y", color="0.9")
    figure.legend(loc="outside right center", frameon=False, fontsize=9)
    return figure


def roc_plot(curves: Mapping[str, tuple[ArrayLike, ArrayLike]]) -> Figure:
    """The convex hull of the ROC for each name's (scores, same_speaker)."""
    figure, axes = new_figure(5.5, 3.4)
    for (name, trials), style in zip(curves.items(), cycle(("-", "--", "-.", ":"))):
        misses, false_alarms = Hull.of(*trials).error_rates
        axes.plot(100 * false_alarms, 100 * (1 - misses), linestyle=style, **_line(name))
    axes.plot(*np.tile([0, 100], (2, 1)), color=NEUTRAL, linewidth=0.6)
    axes.set(xlim=(0, 100), ylim=(0, 100), xlabel="False accepts (%)", ylabel="True accepts (%)")
    figure.legend(loc="outside right center", frameon=False, fontsize=9)
    return figure


def _line(method: Any) -> dict[str, Any]:
    """A method keeps its colour from plot to plot."""
    return {"label": method, "color": _COLOURS.get(method, PALETTE[len(_COLOURS)]), "clip_on": False}
