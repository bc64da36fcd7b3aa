"""Whether a voice is like those of the reference population, by a few long-term figures in hertz."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

PITCH, SIZE = "base pitch", "mean of F1 to F3"
_FORMANTS = ("F1", "F2", "F3")
# The low end of a speaker's F0 moves least with mood and style.
_BASE_QUANTILE = 0.1
# How far a limit lies beyond the population's central 70%, in logs: a share of that range's width, and a
# minimum. Pitch, or without it the formants' mean, tells the sexes apart, and so has close limits.
_MARGINS = {PITCH: (0.4, 0.2), SIZE: (0.7, 0.04)}
_WIDE_MARGIN = (2.0, 0.25)
# No other population lies below men's voices, so there the lower limit can be generous.
_MENS_PITCH_HZ = 125.0


def voice_figures(frames: pd.DataFrame) -> dict[str, float]:
    """Those of the base pitch, the median formants and their geometric mean that the frames allow."""
    columns = {name: frames[name].to_numpy(float) for name in ("F0", *_FORMANTS) if name in frames}
    values = {name: hertz[hertz > 0] for name, hertz in columns.items() if (hertz > 0).any()}
    figures = {f"median {name}": float(np.median(values[name])) for name in _FORMANTS if name in values}
    if len(figures) == len(_FORMANTS):
        figures[SIZE] = float(np.exp(np.mean(np.log(list(figures.values())))))
    return {PITCH: float(np.quantile(values["F0"], _BASE_QUANTILE)), **figures} if "F0" in values else figures


def voice_limits(population: Sequence[pd.DataFrame]) -> dict[str, list[float]]:
    """The least and the greatest value of each figure that all the recordings have."""
    figures = np.log(pd.DataFrame(map(voice_figures, population)).dropna(axis=1))
    limits = {}
    for name, logs in figures.items():
        low, high = logs.quantile([0.15, 0.85])
        share, least = _MARGINS.get(name, _WIDE_MARGIN)
        margin = max(share * (high - low), least)
        below = 2 * margin if name == PITCH and np.exp(low) < _MENS_PITCH_HZ else margin
        limits[name] = [float(np.exp(low - below)), float(np.exp(high + margin))]
    return limits


def judge_voice(frames: pd.DataFrame, limits: Mapping[str, Sequence[float]]) -> tuple[str, str, bool]:
    """What was found and what was validated, in words, and whether the first lies within the second."""
    figures = {name: hertz for name, hertz in voice_figures(frames).items() if name in limits}
    if PITCH in figures:
        figures.pop(SIZE, None)
    outside = {
        name: hertz for name, hertz in figures.items() if not limits[name][0] <= hertz <= limits[name][1]
    }
    shown = outside or figures
    found = ", ".join(f"{name} {hertz:.0f} Hz" for name, hertz in shown.items())
    validated = ", ".join("{:.0f} to {:.0f} Hz".format(*limits[name]) for name in shown)
    if outside:
        return f"unlike the population's ({found})", f"within their range ({validated})", False
    return found, validated, True
