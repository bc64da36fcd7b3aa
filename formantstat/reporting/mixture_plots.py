"""Plots of fitted mixtures. Data with several columns are drawn a pair of columns at a time."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from formantstat.errors import InputError
from formantstat.mixture.component_test import ComponentTest
from formantstat.mixture.criteria import CriterionTable
from formantstat.mixture.discriminant import DiscriminantFit
from formantstat.mixture.gaussian import Mixture
from formantstat.mixture.results import MclustFit
from formantstat.mixture.standard_errors import ParameterBootstrap
from formantstat.reporting.style import NEUTRAL, PALETTE, new_figure

Columns = Sequence[str] | None

_MOST_COLUMNS = 6
_MARKERS = "o^sDvP*X"
_COLOURS = PALETTE[:8]
# The shares of the data that lie inside each contour.
_CONTOUR_SHARES = (0.99, 0.95, 0.75, 0.5, 0.25)


def plot_criterion(table: CriterionTable) -> Figure:
    """BIC or ICL against the number of components, with a line for each model and the best cell ringed."""
    figure, axes = new_figure(6.8, 4.2)
    for number, model in enumerate(table.model_names):
        axes.plot(table.G, table.values[:, number], linewidth=1, markersize=4, label=model, **_look(number))
    for _, G, value in table.best(1).itertuples(index=False):
        axes.plot(G, value, "o", markersize=13, markerfacecolor="none", color="black")
    axes.set(xlabel="Number of components", ylabel=f"{table.criterion} (larger is better)")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    figure.legend(loc="outside right center", frameon=False, fontsize="small")
    return figure


def plot_classification(fit: MclustFit, columns: Columns = None) -> Figure:
    """The rows by component, with each component's ellipse at one standard deviation."""
    parts = [(fit.mixture, [k]) for k in range(fit.G)]
    return _plot_groups(fit.data, columns, fit.classification - 1, range(1, fit.G + 1), parts, _title(fit))


def plot_uncertainty(fit: MclustFit, columns: Columns = None) -> Figure:
    """The rows by component, drawn larger where their classification is less certain."""
    x, group = fit.data.to_numpy(), fit.classification - 1
    colours = [_look(k)["color"] for k in group]

    def draw(axes: Axes, shown: list[int]) -> None:
        if len(shown) == 1:
            axes.vlines(x[:, shown[0]], 0, fit.uncertainty, colors=colours, linewidth=1)
            axes.set_ylabel("Uncertainty")
            return
        area = _dot_area(fit.n) * (0.1 + 8 * fit.uncertainty)
        axes.scatter(x[:, shown[0]], x[:, shown[1]], s=area, c=colours, alpha=0.7, linewidths=0)
        _draw_ellipses(axes, fit.mixture.marginal(shown), range(fit.G))

    return _panels(fit.data, columns, draw, f"{_title(fit)}: uncertainty of classification")


def plot_density(fit: MclustFit, columns: Columns = None) -> Figure:
    """The density over a histogram, or contours that enclose 25, 50, 75, 95 and 99% of the rows."""

    def draw(axes: Axes, shown: list[int]) -> None:
        x, mixture = fit.data.to_numpy()[:, shown], fit.mixture.marginal(shown)
        grid, density = _density_grid(mixture, x)
        if len(shown) == 1:
            axes.hist(x, bins=min(60, 2 * int(np.sqrt(len(x)))), density=True, color="#DDDDDD")
            axes.plot(*grid, density)
            axes.set_ylabel("Density")
            return
        axes.scatter(x[:, 0], x[:, 1], s=_dot_area(len(x)) / 3, color=NEUTRAL, alpha=0.6, linewidths=0)
        levels = np.unique(np.quantile(np.exp(mixture.log_density(x)), 1 - np.array(_CONTOUR_SHARES)))
        axes.contour(*grid, density, levels=levels, colors=PALETTE[0], linewidths=1)

    return _panels(fit.data, columns, draw, f"{_title(fit)}: density")


def plot_surface(fit: MclustFit, columns: Columns = None) -> Figure:
    """The density of two columns, by default the first two, in perspective."""
    shown = _positions(fit.data, fit.columns[:2] if columns is None else columns)
    if len(shown) != 2:
        raise InputError("A surface needs exactly two columns. For one, plot the density.")
    figure, flat = new_figure(6, 4.8)
    flat.remove()
    axes: Any = figure.add_subplot(projection="3d")
    grid, density = _density_grid(fit.mixture.marginal(shown), fit.data.to_numpy()[:, shown])
    axes.plot_surface(*grid, density, cmap="viridis", rcount=60, ccount=60, linewidth=0)
    axes.set(xlabel=_plain(fit.columns[shown[0]]), ylabel=_plain(fit.columns[shown[1]]), zticklabels=[])
    axes.set_zlabel("Density", labelpad=-8)
    axes.set_box_aspect(None, zoom=0.92)
    figure.suptitle(f"{_title(fit)}: density", fontsize="medium")
    return figure


FIT_PLOTS = {
    "classification": plot_classification,
    "uncertainty": plot_uncertainty,
    "density": plot_density,
    "surface": plot_surface,
}


def plot_discriminant(fit: DiscriminantFit, columns: Columns = None) -> Figure:
    parts = [(mixture, range(mixture.G)) for mixture in fit.mixtures]
    wrong = fit.predict().z.argmax(axis=1) != fit.classes.codes
    title = f"{fit.model_type}: training rows, ringed if misclassified"
    return _plot_groups(fit.data, columns, fit.classes.codes, fit.labels, parts, title, wrong)


def plot_component_test(test: ComponentTest) -> Figure:
    """Each test's bootstrap distribution, and the observed statistic."""
    figure, _ = new_figure(5.5, 0.6 + 1.6 * len(test.observed), rows=len(test.observed))
    for row, axes in enumerate(figure.axes):
        _draw_histogram(axes, test.replicates[row], test.observed[row])
        axes.set_title(
            f"{row + 1} against {row + 2} components: p = {test.p_value[row]:.3g}", fontsize="medium"
        )
    figure.supxlabel("Likelihood-ratio statistic (line: observed)", fontsize="medium")
    return figure


def plot_replicates(bootstrap: ParameterBootstrap, what: str) -> Figure:
    """Histograms of one kind of parameter, with a row for each component."""
    frame, G = bootstrap.fit.parameters(), bootstrap.fit.G
    own = (frame["other_column"] == "") | (frame["other_column"] == frame["column"])
    shown = frame[(frame["parameter"] == what) & own]
    across = len(shown) // G
    figure, _ = new_figure(max(4.5, 2.3 * across), 0.5 + 1.5 * G, rows=G, columns=across)
    for axes, parameter in zip(figure.axes, shown.itertuples(), strict=True):
        _draw_histogram(axes, bootstrap.replicates[:, parameter.Index], parameter.estimate)
        axes.set_title(_plain(f"{what} {parameter.component} {parameter.column}"), fontsize="small")
    return figure


def _plot_groups(
    data: pd.DataFrame,
    columns: Columns,
    group: np.ndarray,
    labels: Any,
    parts: Sequence[tuple[Mixture, Any]],
    title: str,
    ringed: np.ndarray | None = None,
) -> Figure:
    """Rows by group. `parts` gives each group's mixture and which of its components belong to the group."""
    area = _dot_area(len(data))

    def draw(axes: Axes, shown: list[int]) -> None:
        points = data.to_numpy()[:, shown]
        if len(shown) == 1:
            points = np.column_stack([points, group])
            axes.set(yticks=range(len(parts)), yticklabels=map(_plain, labels), ylim=(-0.5, len(parts) - 0.5))
        for number, (mixture, components) in enumerate(parts):
            across, up = points[group == number].T
            axes.scatter(across, up, s=area, alpha=0.75, linewidths=0, **_look(number))
            if len(shown) == 2:
                _draw_ellipses(axes, mixture.marginal(shown), components)
        if ringed is not None:
            axes.scatter(
                points[ringed, 0], points[ringed, 1], s=4 * area, facecolors="none", edgecolors="black"
            )

    figure = _panels(data, columns, draw, title)
    if len(parts) <= 16:
        keys = [Line2D([], [], linestyle="", **_look(number)) for number in range(len(parts))]
        # A triangle of panels leaves its upper right corner free.
        place: Any = {"loc": "upper right", "bbox_to_anchor": (0.98, 0.92), "ncols": 1 + len(parts) // 9}
        place = {"loc": "outside right center"} if len(figure.axes) == 1 else place
        figure.legend(keys, list(map(_plain, labels)), frameon=False, **place)
    return figure


def _panels(
    data: pd.DataFrame, columns: Columns, draw: Callable[[Axes, list[int]], None], title: str
) -> Figure:
    """One panel for one or two columns, or a triangle of panels for every pair."""
    shown, names = _positions(data, columns), [_plain(name) for name in data.columns]
    if columns is None and len(shown) < len(names):
        title += f" (the first {len(shown)} of {len(names)} columns)"
    side = max(1, len(shown) - 1)
    figure, _ = new_figure(*((5.8, 4.2) if side == 1 else (1.9 * side + 2.4, 1.8 * side + 1.6)), side, side)
    for (row, column), axes in zip(np.ndindex(side, side), figure.axes, strict=True):
        if column > row:
            axes.remove()
            continue
        pair = shown if len(shown) == 1 else [shown[column], shown[row + 1]]
        draw(axes, pair)
        if len(pair) == 2 and column == 0:
            axes.set_ylabel(names[pair[1]])
        if row == side - 1:
            axes.set_xlabel(names[pair[0]])
        axes.tick_params(labelsize="small")
    figure.suptitle(title, fontsize="medium")
    return figure


def _positions(data: pd.DataFrame, columns: Columns) -> list[int]:
    names = list(data.columns)
    chosen = (
        names[:_MOST_COLUMNS] if columns is None else [columns] if isinstance(columns, str) else list(columns)
    )
    if not 0 < len(set(chosen)) == len(chosen) <= _MOST_COLUMNS or not set(chosen) <= set(names):
        raise InputError(f"columns must name 1 to {_MOST_COLUMNS} different ones of {', '.join(names)}.")
    return [names.index(name) for name in chosen]


def _density_grid(mixture: Mixture, x: np.ndarray) -> tuple[Sequence[np.ndarray], np.ndarray]:
    margin = 0.12 * np.ptp(x, axis=0)
    steps = np.linspace(x.min(axis=0) - margin, x.max(axis=0) + margin, 400 if mixture.d == 1 else 120)
    grid = np.meshgrid(*steps.T)
    points = np.column_stack([coordinate.ravel() for coordinate in grid])
    return grid, np.exp(mixture.log_density(points)).reshape(grid[0].shape)


def _draw_ellipses(axes: Axes, mixture: Mixture, components: Any) -> None:
    angle = np.linspace(0, 2 * np.pi, 80)
    circle = np.column_stack([np.cos(angle), np.sin(angle)])
    for k in components:
        axes.plot(*(mixture.mean[k] + circle @ mixture.root[k]).T, color="black", linewidth=0.8)


def _draw_histogram(axes: Axes, values: np.ndarray, marked: float) -> None:
    axes.hist(values, bins=30, color=PALETTE[5])
    axes.axvline(marked, color=PALETTE[1])
    axes.set_yticks([])
    axes.tick_params(labelsize="small")


def _look(number: int) -> dict[str, Any]:
    """Colour and marker, in 64 different pairings."""
    turn, colour = divmod(number, len(_COLOURS))
    return {"color": _COLOURS[colour], "marker": _MARKERS[(colour + 3 * turn) % len(_MARKERS)]}


def _dot_area(rows: int) -> float:
    return float(np.clip(9000 / rows, 3, 22))


def _title(fit: MclustFit) -> str:
    return f"{fit.model_name}, G = {fit.G}"


def _plain(label: Any) -> str:
    """Matplotlib would read text between dollar signs as mathematics."""
    return str(label).replace("$", r"\$")
