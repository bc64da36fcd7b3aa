"""How good a set of likelihood ratios is. Every LR here is a base-10 logarithm."""

import numpy as np
from numpy.typing import ArrayLike

from formantstat.evidence.checks import as_numbers, by_class, labelled
from formantstat.evidence.pav import Hull

LN2, LN10 = np.log(2.0), np.log(10.0)
_CACHE_SIZED = 1 << 15


def surprise(log10_odds: np.ndarray) -> np.ndarray:
    """The bits lost by giving these odds against what turned out to be true: log2(1 + odds)."""
    # Past 10^30 the 1 is lost in rounding, so the cost is the logarithm itself and nothing overflows.
    exponent = log10_odds * LN10
    return np.maximum(np.log2(1 + np.exp(np.clip(exponent, -70, 70))), exponent / LN2)


def _total_surprise(log10_odds: np.ndarray) -> float:
    """The sum of `surprise`, with one logarithm for each eight terms. It overwrites its argument."""
    if log10_odds.max(initial=0) > 30:
        return surprise(log10_odds).sum()
    terms = np.exp(np.multiply(log10_odds, LN10, out=log10_odds), out=log10_odds)
    terms += 1
    spare = len(terms) % 8
    return np.log2(terms[spare:].reshape(8, -1).prod(axis=0)).sum() + np.log2(terms[:spare]).sum()


def cllr(log10_lrs: ArrayLike, same_speaker: ArrayLike) -> float:
    """The log-likelihood-ratio cost (Brümmer & du Preez 2006). 0 is perfect; always saying 1 costs 1."""
    values, same = labelled(log10_lrs, same_speaker)
    same_cost = different_cost = 0.0
    for start in range(0, len(values), _CACHE_SIZED):
        part, own = values[start : start + _CACHE_SIZED].copy(), same[start : start + _CACHE_SIZED].nonzero()
        same_cost += _total_surprise(-part[own])
        part[own] = -20  # costs exactly nothing, and is quicker than taking them out
        different_cost += _total_surprise(part)
    count = np.count_nonzero(same)
    return float(same_cost / count + different_cost / (len(same) - count)) / 2


def cllr_min(values: ArrayLike, same_speaker: ArrayLike) -> float:
    """The Cllr left after the best monotone calibration. `values` are log10 LRs or plain scores."""
    return Hull.of(values, same_speaker).cross_entropy()


def cllr_cal(log10_lrs: ArrayLike, same_speaker: ArrayLike) -> float:
    """The part of Cllr that is due to calibration: Cllr - Cllr_min."""
    return cllr(log10_lrs, same_speaker) - cllr_min(log10_lrs, same_speaker)


def eer(values: ArrayLike, same_speaker: ArrayLike) -> float:
    """The equal error rate, as a fraction, on the ROC's convex hull. `values` are log10 LRs or scores."""
    return Hull.of(values, same_speaker).eer


def prior_of(log10_odds: np.ndarray) -> np.ndarray:
    """The probability that has these odds."""
    return 1 / (1 + 10.0**-log10_odds)


def ece(log10_lrs: ArrayLike, same_speaker: ArrayLike, log10_prior_odds: ArrayLike = 0.0) -> np.ndarray:
    """Empirical cross-entropy in bits at each of the prior odds. At even odds it is Cllr."""
    same, different = by_class(log10_lrs, same_speaker)
    odds = as_numbers(log10_prior_odds, "prior odds")
    entropies = [
        prior_of(shift) * surprise(-same - shift).mean()
        + prior_of(-shift) * surprise(different + shift).mean()
        for shift in odds.ravel()
    ]
    return np.reshape(entropies, odds.shape)[()]


def bayes_error(
    log10_lrs: ArrayLike, same_speaker: ArrayLike, log10_prior_odds: ArrayLike = 0.0
) -> np.ndarray:
    """How often one errs by choosing the more probable proposition, at each of the prior odds."""
    same, different = (np.sort(values) for values in by_class(log10_lrs, same_speaker))
    odds = as_numbers(log10_prior_odds, "prior odds")
    misses = np.searchsorted(same, -odds, "right") / len(same)
    false_alarms = 1 - np.searchsorted(different, -odds, "right") / len(different)
    return prior_of(odds) * misses + prior_of(-odds) * false_alarms


def misleading_rates(log10_lrs: ArrayLike, same_speaker: ArrayLike) -> dict[str, float]:
    """The fraction of each kind of trial whose LR points the wrong way. An LR of 1 points neither way."""
    same, different = by_class(log10_lrs, same_speaker)
    return {"same_speaker": float(np.mean(same < 0)), "different_speaker": float(np.mean(different > 0))}
