"""How much an LR varies when the same two speakers are compared through other recordings."""

from typing import Any

import numpy as np
import pandas as pd

from formantstat.evidence.trials import Pairs, shared_codes


def lr_interval(trials: pd.DataFrame, log10_lrs: np.ndarray, pairs: Pairs) -> dict[str, Any] | None:
    """The half-width in log10 units of an LR's 95% interval (Morrison, Thiruvaran & Epps 2010).

    It comes from the variance within pairs of speakers, pooled over all pairs and over each kind of pair.
    None if no pair of speakers was compared more than once, or if an LR is infinite.
    """
    from scipy.special import stdtrit

    if np.isinf(log10_lrs).any():
        return None
    same = pairs.same
    own_lrs, owners = log10_lrs[same], pairs.known[same]
    if {"known", "questioned"} <= set(trials.columns):
        # A against B and B against A are one pair of recordings, whose agreement shows no precision.
        first, second, _ = shared_codes(trials["known"][same], trials["questioned"][same])
        keys = [owners, np.minimum(first, second), np.maximum(first, second)]
        merged = pd.Series(own_lrs).groupby(keys).mean()
        own_lrs, owners = merged.to_numpy(), merged.index.get_level_values(0).to_numpy()
    couples = pairs.known[~same].astype(np.int64) * len(pairs.names) + pairs.questioned[~same]
    spreads = np.array([_spread(own_lrs, owners), _spread(log10_lrs[~same], couples)])

    def half_width(squares: float, freedom: float) -> float | None:
        return float(stdtrit(freedom, 0.975) * np.sqrt(squares / freedom)) if freedom else None

    squares, freedom = spreads.sum(axis=0)
    if not freedom:
        return None
    return {
        "half_width": half_width(squares, freedom),
        "same_speaker": half_width(*spreads[0]),
        "different_speaker": half_width(*spreads[1]),
        "degrees_of_freedom": int(freedom),
    }


def _spread(values: np.ndarray, groups: np.ndarray) -> tuple[float, int]:
    """The sum of squares about each group's mean, and its degrees of freedom."""
    _, group, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    deviations = values - (np.bincount(group, values) / sizes)[group]
    return float(deviations @ deviations), len(values) - len(sizes)
