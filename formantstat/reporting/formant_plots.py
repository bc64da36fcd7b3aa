"""Plots of the formants themselves: long-term distributions, and a mixture's surface."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from formantstat.errors import InputError
from formantstat.reporting.style import NEUTRAL, PALETTE, Plot, new_figure

_GRID_POINTS = 512
_LINES = ("-", "--", "-.", ":")


def long_term_plot(
    recordings: Mapping[str, pd.DataFrame],
    features: Sequence[str] = ("F1", "F2", "F3"),
    *,
    population: pd.DataFrame | None = None,
) -> Figure:
    """Each named recording's long-term formant distributions, by kernel density, with the means dotted.

    `population` is frames of many speakers, and is shaded behind them.
    """
    groups = [*recordings.items(), *([] if population is None else [("Population", population)])]
    if not (groups and features):
        raise InputError("There is nothing to plot. Give at least one recording's frames, and one feature.")
    columns = min(len(features), 4 if len(features) % 4 == 0 else 3)
    rows = -(-len(features) // columns)
    height = 0.3 + 1.75 * rows
    figure, _ = new_figure(6.7, height, rows, columns, margins=(0.3, 0.15, 0.45, 0.32))
    figure.subplots_adjust(wspace=0.12, hspace=0.45)
    for axes, feature in zip(figure.axes, features, strict=False):
        samples = [_values(name, frames, feature) for name, frames in groups]
        low = min(np.quantile(values, 0.002) for values in samples)
        high = max(np.quantile(values, 0.995) for values in samples)
        margin = 0.08 * (high - low) or 1.0
        grid = np.linspace(low - margin, high + margin, _GRID_POINTS)
        for number, values in enumerate(samples):
            density, colour = kernel_density(values, grid), PALETTE[number % len(PALETTE)]
            if number == len(recordings):
                axes.fill_between(grid, density, color="0.86", linewidth=0)
                colour = NEUTRAL
            else:
                axes.plot(grid, density, _LINES[number % len(_LINES)], color=colour, linewidth=1.5)
            axes.axvline(values.mean(), color=colour, linestyle=":", linewidth=1)
        axes.set(xlim=grid[[0, -1]], ylim=(0, None), yticks=[])
        axes.set_xlabel(f"{feature} (Hz)" if feature[:1] in "FB" else feature, fontsize=9, parse_math=False)
        axes.xaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 2.5, 4, 5, 10], min_n_ticks=2))
        axes.tick_params(labelsize=8)
    for axes in figure.axes[len(features) :]:
        axes.set_visible(False)
    first = figure.axes[0]
    first.set_ylabel("Density", fontsize=9)
    handles = [*first.lines[: 2 * len(recordings) : 2], *first.collections]
    legend = figure.legend(
        handles, [name for name, _ in groups], loc="upper center", ncols=4, frameon=False, fontsize=9
    )
    for text in legend.get_texts():
        text.set_parse_math(False)
    return figure


def kernel_density(values: np.ndarray, grid: np.ndarray) -> np.ndarray:
    """A Gaussian kernel density with Silverman's bandwidth, from the counts on an even grid."""
    step = grid[1] - grid[0]
    quartiles = np.quantile(values, [0.25, 0.75])
    spread = min(values.std(), (quartiles[1] - quartiles[0]) / 1.349)
    bandwidth = max(0.9 * spread * len(values) ** -0.2, step)
    reach = int(4 * bandwidth / step) + 1
    edges = grid[0] + step * (np.arange(-reach, len(grid) + reach + 1) - 0.5)
    kernel = np.exp(-0.5 * (step * np.arange(-reach, reach + 1) / bandwidth) ** 2)
    return np.convolve(np.histogram(values, edges)[0], kernel / kernel.sum(), "valid") / (len(values) * step)


def surface_plot(x: np.ndarray, y: np.ndarray, density: np.ndarray, names: Sequence[str]) -> Figure:
    """A density (len(y), len(x)) over two formants, as a surface."""
    figure = Plot(figsize=(5.5, 3.9))
    axes: Any = figure.add_axes((0, 0.04, 1, 1.05), projection="3d")
    axes.plot_surface(
        *np.meshgrid(x, y),
        density,
        cmap="viridis",
        rcount=len(y),
        ccount=len(x),
        linewidth=0.1,
        edgecolor="w",
    )
    axes.set(xlabel=f"{names[0]} (Hz)", ylabel=f"{names[1]} (Hz)", zticks=[])
    axes.set_zlabel("Density", labelpad=-10)
    axes.set_box_aspect((4, 4, 2.2))
    axes.locator_params(nbins=5)
    axes.tick_params(labelsize=8)
    return figure


def _values(name: str, frames: pd.DataFrame, feature: str) -> np.ndarray:
    values = frames[feature].dropna().to_numpy(dtype=float) if feature in frames else np.empty(0)
    if not len(values):
        raise InputError(f"{name} has no values of {feature}. Plot features that every recording has.")
    return values
