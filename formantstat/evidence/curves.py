"""Calibrators that bend the logistic calibration's straight line.

Each takes the logistic log10 LRs of the same-speaker and of the different-speaker trials, and returns the
corners of a rising curve from those values to its own log10 LRs. The curve is flat beyond the values given.
"""

from collections.abc import Callable
from functools import cache

import numpy as np

from formantstat.errors import InputError
from formantstat.evidence.metrics import LN10, surprise

Curve = tuple[np.ndarray, np.ndarray]
CurveFitter = Callable[[np.ndarray, np.ndarray], Curve]

# Shares of a class at which corners are put, closer together in the tails.
_CORNER_SHARES = 0.5 + 0.5 * np.sin(np.linspace(-np.pi / 2, np.pi / 2, 61))


def bi_gaussianized(same: np.ndarray, different: np.ndarray) -> Curve:
    """Warp the values towards the perfectly calibrated pair of Gaussians with their Cllr (Morrison 2024)."""
    from scipy.special import ndtr

    same, different = np.sort(same), np.sort(different)
    costs, sigmas = _cllr_of_sigma()
    sigma = np.interp((surprise(-same).mean() + surprise(different).mean()) / 2, costs, sigmas)
    corners = _corners(same, different)
    shares = (_share_below(same, corners) + _share_below(different, corners)) / 2
    mean = sigma**2 / 2
    log_lrs = np.linspace(-1, 1, 1001) * (mean + 6 * sigma)
    target_shares = (ndtr((log_lrs - mean) / sigma) + ndtr((log_lrs + mean) / sigma)) / 2
    return corners, np.interp(shares, target_shares, log_lrs) / LN10


def kernel_density(same: np.ndarray, different: np.ndarray) -> Curve:
    """The ratio of two Gaussian kernel densities, made monotone and held within what the counts can show."""
    from scipy.optimize import isotonic_regression

    same, different = np.sort(same), np.sort(different)
    corners = np.union1d(_corners(same, different), np.linspace(np.median(different), np.median(same), 41))
    narrowest = 0.01 * (corners[-1] - corners[0]) / len(corners)
    numerator, denominator = (_log_density(values, corners, narrowest) for values in (same, different))
    # Far from the data the ratio is set by the kernels' tails, which say nothing about speakers.
    ratio = np.clip((numerator - denominator) / LN10, -np.log10(len(same) + 1), np.log10(len(different) + 1))
    return corners, isotonic_regression(ratio).x


CALIBRATORS: dict[str, CurveFitter | None] = {
    "logistic": None,
    "bigaussian": bi_gaussianized,
    "kde": kernel_density,
}


def fit_curve(calibrator: str, same: np.ndarray, different: np.ndarray) -> Curve | None:
    """This calibrator's curve, or None where the logistic values stand as they are."""
    fitter = CALIBRATORS[calibrator]
    if fitter is None or same.mean() - different.mean() < 1e-9:
        return None
    return fitter(same, different)


def check_calibrator(name: str) -> None:
    """Refuse a name that is not a calibrator for new scores."""
    if name in CALIBRATORS:
        return
    cause = f"There is no calibrator called {name!r}."
    if name == "pav":
        cause = (
            "PAV gives infinite LRs, so it serves evaluation only (cllr_min, pav_log10_lrs, the PAV plot)."
        )
    raise InputError(f"{cause} Choose one of: {', '.join(CALIBRATORS)}.")


def _corners(same: np.ndarray, different: np.ndarray) -> np.ndarray:
    """Values picked from each sorted class, from its least to its greatest."""
    picks = [values[np.rint(_CORNER_SHARES * (len(values) - 1)).astype(int)] for values in (same, different)]
    return np.union1d(*picks)


def _share_below(ordered: np.ndarray, points: np.ndarray) -> np.ndarray:
    """The empirical distribution function, kept short of 0 and 1, with tied values at their middle rank."""
    ranks = np.searchsorted(ordered, points, "left") + np.searchsorted(ordered, points, "right")
    return (ranks + 1) / (2 * (len(ordered) + 1))


@cache
def _cllr_of_sigma() -> tuple[np.ndarray, np.ndarray]:
    """Rising Cllrs of natural-log LRs distributed as N(+-sigma^2 / 2, sigma^2), and their sigmas."""
    sigmas = np.linspace(12, 0.001, 2000)
    normal = np.linspace(-9, 9, 181)
    weights = np.exp(-(normal**2) / 2)
    log_lrs = sigmas[:, None] ** 2 / 2 + sigmas[:, None] * normal
    return surprise(-log_lrs / LN10) @ weights / weights.sum(), sigmas


def _log_density(ordered: np.ndarray, points: np.ndarray, narrowest: float) -> np.ndarray:
    """The log kernel density at `points`, with Silverman's bandwidth."""
    quartiles = np.interp([0.25, 0.75], np.linspace(0, 1, len(ordered)), ordered)
    spread = min(ordered.std(), (quartiles[1] - quartiles[0]) / 1.349)
    spread = spread if spread > narrowest else ordered.std()
    bandwidth = max(0.9 * spread * len(ordered) ** -0.2, narrowest)
    # Values within an eighth of a bandwidth share one kernel at their mean, so millions of trials stay cheap.
    cells = np.rint((ordered - ordered[0]) * (8 / bandwidth))
    starts = np.flatnonzero(np.diff(cells, prepend=-1))
    counts = np.diff(starts, append=len(ordered))
    exponents = -0.5 * ((points[:, None] - np.add.reduceat(ordered, starts) / counts) / bandwidth) ** 2
    peak = exponents.max(axis=1)
    sums = np.exp(np.maximum(exponents - peak[:, None], -100)) @ counts
    return peak + np.log(sums / (len(ordered) * bandwidth * np.sqrt(2 * np.pi)))
