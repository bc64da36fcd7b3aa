"""Plots of a set of trials: Tippett, DET, ECE, PAV, Bayes error and zoo.

Each draws a few thousand points at most, however many trials there are.
"""

from collections.abc import Mapping, Sequence
from itertools import cycle
from statistics import NormalDist
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from formantstat.errors import InputError
from formantstat.evidence.checks import by_class, labelled
from formantstat.evidence.metrics import bayes_error, prior_of, surprise
from formantstat.evidence.pav import Hull
from formantstat.evidence.trials import Pairs, column_values
from formantstat.reporting.style import DIFFERENT, NEUTRAL, PALETTE, SAME, new_figure

_LOG_LR = "log₁₀ likelihood ratio"
_PRIOR_ODDS = np.linspace(-3, 3, 121)
_MOST_POINTS = 1500
_probit = np.vectorize(NormalDist().inv_cdf, otypes=[float])


def tippett_plot(
    log10_lrs: ArrayLike,
    same_speaker: ArrayLike,
    *,
    case: float | None = None,
    bounds: Sequence[float] | None = None,
) -> Figure:
    """The share of each kind of trial with an LR greater than each value. `case` marks one log10 LR."""
    same, different = (np.sort(values) for values in by_class(log10_lrs, same_speaker))
    low, high = _span(same, different, [0.0 if case is None else case], () if bounds is None else bounds)
    figure, axes = new_figure(5.5, 3.3, margins=(0.65, 0.15, 1.0, 0.25))
    for values, name, colour, line in ((same, "Same", SAME, "-"), (different, "Different", DIFFERENT, "--")):
        ranks = _thinned_ranks(len(values))
        axes.step(
            np.concatenate([[low], np.clip(values[ranks], low, high), [high]]),
            np.concatenate([[1], 1 - (ranks + 1) / len(values), [0]]),
            where="post",
            color=colour,
            linestyle=line,
            label=f"{name} speaker ({len(values):,} trials)",
        )
    axes.axvline(0, color=NEUTRAL, linewidth=0.6)
    if bounds is not None:
        axes.axvspan(low, bounds[0], color="0.92", zorder=0, label="Beyond the bounds")
        axes.axvspan(bounds[1], high, color="0.92", zorder=0)
    if case is not None:
        axes.axvline(case, color="black", linewidth=1.8, label=f"This case ({case:.2f})")
    axes.set(xlim=(low, high), ylim=(-0.02, 1.02), xlabel=_LOG_LR, ylabel="Share with a greater LR")
    figure.legend(loc="lower center", ncols=2, frameon=False, fontsize=9)
    return figure


def det_plot(curves: Mapping[str, tuple[ArrayLike, ArrayLike]]) -> Figure:
    """Misses against false alarms, for each name's (scores or log10 LRs, same_speaker), with its EER."""
    figure, axes = new_figure(5.5, 3.8 + 0.2 * len(curves))
    least, lines = 0.001, []
    for index, (name, (values, same_speaker)) in enumerate(curves.items()):
        hull = Hull.of(values, same_speaker)
        # The hull's edges are straight in rates, so they curve on these axes.
        corners = np.arange(len(hull.same) + 1)
        along = np.interp(np.linspace(0, corners[-1], 40 * corners[-1] + 1), corners, corners)
        misses, false_alarms = (
            _probit(np.clip(np.interp(along, corners, rates), 1e-9, 1 - 1e-9)) for rates in hull.error_rates
        )
        style = ("-", "--", "-.", ":")[index // len(PALETTE) % 4]
        (line,) = axes.plot(false_alarms, misses, linestyle=style)
        lines.append((line, f"{name} (EER {hull.eer:.1%})"))
        if hull.eer > 0:
            least = min(least, max(hull.eer / 5, 1e-6))
            axes.plot(*_probit([hull.eer] * 2), "o", color=line.get_color(), markersize=4)
    rates = np.array([1e-6, 1e-5, 1e-4, 0.001, 0.005, 0.02, 0.05, 0.1, 0.2, 0.4, 0.6])
    rates = rates[np.searchsorted(rates, least, "right") - 1 :]
    ticks, labels = _probit(rates), [f"{100 * rate:g}" for rate in rates]
    axes.plot(ticks[[0, -1]], ticks[[0, -1]], color=NEUTRAL, linewidth=0.6)
    axes.set_xticks(ticks, labels)
    axes.set_yticks(ticks, labels)
    axes.set(xlim=ticks[[0, -1]], ylim=ticks[[0, -1]], aspect="equal")
    axes.set(
        xlabel="False alarms (% of different-speaker trials)", ylabel="Misses (% of same-speaker trials)"
    )
    axes.grid(color="0.9")
    legend = figure.legend(*zip(*lines, strict=True), loc="outside lower center", frameon=False, fontsize=9)
    for text in legend.get_texts():
        text.set_parse_math(False)
    return figure


def ece_plot(log10_lrs: ArrayLike, same_speaker: ArrayLike) -> Figure:
    """Empirical cross-entropy against the prior odds, beside that after PAV and that of LR = 1."""
    same, different = (_condensed(values) for values in by_class(log10_lrs, same_speaker))
    priors, shifts = prior_of(_PRIOR_ODDS), _PRIOR_ODDS[:, None]
    actual = priors * (surprise(-same[0] - shifts) @ same[1])
    actual += (1 - priors) * (surprise(different[0] + shifts) @ different[1])
    hull = Hull.of(log10_lrs, same_speaker)
    neutral = priors * surprise(-_PRIOR_ODDS) + (1 - priors) * surprise(_PRIOR_ODDS)
    figure, axes = _against_prior_odds(actual, [hull.cross_entropy(prior) for prior in priors], neutral)
    axes.set(ylabel="Cross-entropy (bits)", ylim=(0, None))
    return figure


def bayes_error_plot(log10_lrs: ArrayLike, same_speaker: ArrayLike) -> Figure:
    """The error rate of decisions made with these LRs, relative to that of decisions from the prior alone."""
    priors = prior_of(_PRIOR_ODDS)
    neutral = np.minimum(priors, 1 - priors)
    misses, false_alarms = Hull.of(log10_lrs, same_speaker).error_rates
    best = (np.outer(priors, misses) + np.outer(1 - priors, false_alarms)).min(axis=1)
    actual = bayes_error(log10_lrs, same_speaker, _PRIOR_ODDS) / neutral
    figure, axes = _against_prior_odds(actual, best / neutral, np.ones(len(priors)))
    axes.set(ylabel="Relative error rate", ylim=(0, np.clip(actual.max() * 1.1, 1.2, 3)))
    return figure


def pav_plot(log10_lrs: ArrayLike, same_speaker: ArrayLike) -> Figure:
    """Each LR against what the best monotone calibration makes of it. Good LRs follow the diagonal."""
    values, same = labelled(log10_lrs, same_speaker)
    hull = Hull.of(values, same)
    ordered, pooled = np.sort(values), hull.log10_lrs
    ends = np.cumsum(hull.sizes(same))
    low, high = _span(ordered, pooled, [0.0])
    edges = np.clip(np.column_stack([ordered[np.append(0, ends[:-1])], ordered[ends - 1]]), low, high)
    finite = np.isfinite(pooled)
    figure, axes = new_figure(5.5, 3.6)
    axes.plot([low, high], [low, high], color=NEUTRAL, linestyle=":", label="Perfect calibration")
    axes.plot(edges[finite].ravel(), np.repeat(pooled[finite], 2), ".-", color=SAME, label="After PAV")
    for infinity, edge, marker, kind in ((-np.inf, low, "v", "different"), (np.inf, high, "^", "same")):
        for stretch in edges[pooled == infinity]:
            label = f"Only {kind}-speaker trials"
            axes.plot(stretch, [edge, edge], marker=marker, color=DIFFERENT, clip_on=False, label=label)
    axes.set(xlim=(low, high), ylim=(low, high), xlabel=_LOG_LR, ylabel="log₁₀ LR after PAV")
    return _with_legend(figure)


def zoo_plot(trials: pd.DataFrame, column: str | None = None) -> Figure:
    """Each speaker's mean in same-speaker trials against their mean in different-speaker trials.

    The three speakers with the smallest gap between the two are named. By default it shows the unbounded LRs
    if the table has them, since the bounds hide how speakers differ.
    """
    column = column or ("log10_lr_unbounded" if "log10_lr_unbounded" in trials else "log10_lr")
    pairs, values = Pairs.of(trials), column_values(trials, column)
    values = np.clip(values, *_span(values, [0.0]))
    same, count = pairs.same, len(pairs.names)

    def mean_by_speaker(rows: np.ndarray) -> np.ndarray:
        sides = np.concatenate([pairs.known[rows], pairs.questioned[rows]])
        with np.errstate(invalid="ignore"):
            return np.bincount(sides, np.tile(values[rows], 2), count) / np.bincount(sides, minlength=count)

    own, others = mean_by_speaker(same), mean_by_speaker(~same)
    shown = np.flatnonzero(np.isfinite(own - others))
    figure, axes = new_figure(5.5, 3.2)
    label = f"A speaker ({len(shown):,} of {count:,} have both kinds of trial)"
    axes.plot(own[shown], others[shown], "o", color=SAME, alpha=0.6, markersize=4, label=label)
    hardest = shown[np.argsort((own - others)[shown])[:3]]
    # They often lie close together, so their names go to different heights.
    for speaker, rise in zip(hardest[np.argsort(-others[hardest])], (12, 0, -12), strict=False):
        axes.annotate(
            pairs.names[speaker][:20],
            (own[speaker], others[speaker]),
            (-14, rise),
            ha="right",
            textcoords="offset points",
            arrowprops={"arrowstyle": "-", "linewidth": 0.5, "shrinkA": 0},
            fontsize=8,
            parse_math=False,
        )
    unit = {"log10_lr": "log₁₀ LR", "log10_lr_unbounded": "unbounded log₁₀ LR"}.get(column, "score")
    axes.set(xlabel=f"Mean {unit} against own recordings", ylabel=f"Mean {unit}\nagainst other speakers")
    axes.margins(0.15)
    return _with_legend(figure)


def eer_plot(curves: Mapping[str, pd.DataFrame], label: str) -> Figure:
    """Each name's `eer`, shaded from `eer_low` to `eer_high`, against its index on a logarithmic axis."""
    figure, axes = new_figure(5, 2.4)
    for (name, rows), marker in zip(curves.items(), cycle("osD^")):
        percent = 100 * rows[["eer", "eer_low", "eer_high"]]
        axes.plot(rows.index, percent["eer"], marker=marker, markersize=4, label=name)
        axes.fill_between(rows.index, percent["eer_low"], percent["eer_high"], alpha=0.15, linewidth=0)
    ticks = sorted({value for rows in curves.values() for value in rows.index})
    axes.set(xscale="log", xlabel=label, ylabel="EER (%)", ylim=(0, None))
    axes.set_xticks(ticks, [f"{tick:.3g}" for tick in ticks])
    axes.minorticks_off()
    if len(curves) > 1:
        axes.legend(frameon=False, fontsize=9)
    return figure


def plot_trials(trials: pd.DataFrame, kind: str, *, bounds: Sequence[float] | None = None) -> Figure:
    """The plot of that name, from a table of trials with their LRs."""
    columns = trials["log10_lr"], trials["same_speaker"]
    plots = {
        "tippett": lambda: tippett_plot(*columns, bounds=bounds),
        "det": lambda: det_plot({"Reported LRs": columns}),
        "ece": lambda: ece_plot(*columns),
        "pav": lambda: pav_plot(*columns),
        "bayes_error": lambda: bayes_error_plot(*columns),
        "zoo": lambda: zoo_plot(trials),
    }
    if kind not in plots:
        raise InputError(f"There is no plot called {kind!r}. Choose one of: {', '.join(plots)}.")
    return plots[kind]()


def _against_prior_odds(actual: ArrayLike, best: ArrayLike, neutral: ArrayLike) -> tuple[Figure, Any]:
    figure, axes = new_figure(5.5, 3.2)
    axes.plot(_PRIOR_ODDS, actual, color=DIFFERENT, label="These LRs")
    axes.plot(_PRIOR_ODDS, best, color=SAME, linestyle="--", label="After PAV")
    axes.plot(_PRIOR_ODDS, neutral, color=NEUTRAL, linestyle=":", label="Always LR = 1")
    axes.set(xlabel="log₁₀ prior odds", xlim=_PRIOR_ODDS[[0, -1]])
    return _with_legend(figure, columns=3), axes


def _with_legend(figure: Figure, columns: int = 2) -> Figure:
    figure.legend(loc="outside lower center", ncols=columns, frameon=False, fontsize=9)
    return figure


def _span(*parts: ArrayLike) -> tuple[float, float]:
    """Axis limits that hold every finite value, with a margin."""
    values = np.concatenate([np.asarray(part, dtype=float) for part in parts])
    values = values[np.isfinite(values)]
    margin = max(0.05 * np.ptp(values), 0.2)
    return values.min() - margin, values.max() + margin


def _thinned_ranks(count: int) -> np.ndarray:
    """Ranks spread evenly, and more closely in the tails, where single trials matter."""
    if count <= _MOST_POINTS:
        return np.arange(count)
    tail = np.geomspace(1, count, _MOST_POINTS // 6).astype(int)
    even = np.linspace(0, count - 1, 2 * _MOST_POINTS // 3).astype(int)
    return np.unique(np.concatenate([tail - 1, even, count - tail]))


def _condensed(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The means of runs of neighbouring values, and each run's share of them."""
    starts = _thinned_ranks(len(values))
    sizes = np.diff(starts, append=len(values))
    return np.add.reduceat(np.sort(np.clip(values, -1e6, 1e6)), starts) / sizes, sizes / len(values)
