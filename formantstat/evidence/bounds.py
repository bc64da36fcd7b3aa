"""Empirical lower and upper bounds (ELUB; Vergeer et al. 2016): the strongest LRs that the trials support."""

import numpy as np
from numpy.typing import ArrayLike

from formantstat.evidence.checks import by_class

STEPS_PER_DECADE = 100
MOST_TRIALS_A_PAIR = 10


def elub(log10_lrs: ArrayLike, same_speaker: ArrayLike) -> tuple[float, float]:
    """The lower and upper bound as log10 LRs, to 0.01. Give it cross-validated LRs."""
    return discounted_elub(log10_lrs, same_speaker, (1.0, 1.0))


def discounted_elub(
    log10_lrs: ArrayLike, same_speaker: ArrayLike, worth: tuple[float, float]
) -> tuple[float, float]:
    """`elub` where a same-speaker and a different-speaker trial count for `worth` of a trial each."""
    same, different = by_class(log10_lrs, same_speaker)
    lower, upper = elub_of_folds(same[None], different[None], worth)[0]
    return float(lower), float(upper)


def worth_of_trials(known: np.ndarray, questioned: np.ndarray) -> tuple[float, float]:
    """What a same-speaker and a different-speaker trial count for, given their speakers' numbers.

    ELUB takes trials as independent. A few speakers compared over and over must not support the LRs that
    a large population would, so a pair of speakers counts for at most `MOST_TRIALS_A_PAIR` trials.
    """
    low, high = np.minimum(known, questioned), np.maximum(known, questioned)
    couples = low.astype(np.int64) * (int(high.max()) + 1) + high
    repeats = (np.unique(couples[rows], return_counts=True)[1] for rows in (low == high, low != high))
    same, different = (
        float(np.minimum(counts, MOST_TRIALS_A_PAIR).sum() / counts.sum()) for counts in repeats
    )
    return same, different


def elub_of_folds(
    same: np.ndarray,
    different: np.ndarray,
    worth: tuple[float, float],
    keep_same: np.ndarray | None = None,
    keep_different: np.ndarray | None = None,
) -> np.ndarray:
    """Bounds (folds, 2) from each fold's log10 LRs (folds, trials), counting only the trials it keeps."""
    # n trials cannot support an LR beyond n + 1, so both ends of this grid fail.
    below, above = (int(np.log10(lrs.shape[1] + 1) * STEPS_PER_DECADE) + 1 for lrs in (same, different))
    thresholds = 10.0 ** (np.arange(-below, above + 1) / STEPS_PER_DECADE)
    rejected_same, same_count = _count_up_to(same, keep_same, below, above)
    rejected_different, different_count = _count_up_to(different, keep_different, below, above)

    # Each class gains one trial that misleads at every threshold.
    added_same, added_different = 1 / worth[0], 1 / worth[1]
    misses = (rejected_same + added_same) / (same_count + added_same)
    accepted = different_count - rejected_different
    false_alarms = (accepted + added_different) / (different_count + added_different)
    fails = misses + thresholds * false_alarms > np.minimum(1, thresholds)
    first_failures = np.column_stack([fails[:, below::-1].argmax(axis=1), fails[:, below:].argmax(axis=1)])
    return np.maximum(first_failures - 1, 0) * [-1, 1] / STEPS_PER_DECADE


def _count_up_to(
    log10_lrs: np.ndarray, keep: np.ndarray | None, below: int, above: int
) -> tuple[np.ndarray, np.ndarray]:
    """For each fold, its trials at or under each threshold of the grid, and all its trials."""
    folds, width = len(log10_lrs), below + above + 2
    # The allowance keeps a value that lies on a threshold there, whatever its rounding error.
    steps = np.clip(log10_lrs, -below / STEPS_PER_DECADE, (above + 1) / STEPS_PER_DECADE)
    steps *= STEPS_PER_DECADE
    steps += (below + 1 - 1e-7 + width * np.arange(folds))[:, None]
    weights = None if keep is None else keep.ravel()
    counts = np.bincount(steps.astype(np.intp).ravel(), weights, folds * width).reshape(folds, width)
    totals = counts.cumsum(axis=1)
    return totals[:, :-1], totals[:, -1:]
