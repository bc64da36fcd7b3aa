"""Calibrate and bound each trial using only the trials that involve neither of its speakers."""

import numpy as np

from formantstat.errors import InputError
from formantstat.evidence.bounds import elub_of_folds
from formantstat.evidence.curves import CALIBRATORS, fit_curve
from formantstat.evidence.logistic import FoldFitter
from formantstat.evidence.metrics import LN10

FEWEST_GROUPS, MOST_GROUPS = 10, 20
_EXACT_WORK = 100_000_000  # folds x trials up to which each speaker is left out singly
_BATCH = 1 << 18  # folds x trials fitted at once


def group_count(speakers: int, trials: int) -> int:
    """How many groups to deal the speakers into: one for each speaker while that stays quick."""
    if speakers * (speakers + 1) // 2 * trials <= _EXACT_WORK:
        return speakers
    return min(speakers, int(np.clip(np.sqrt(_EXACT_WORK / trials), FEWEST_GROUPS, MOST_GROUPS)))


def leave_groups_out(
    scores: np.ndarray,
    same: np.ndarray,
    groups: tuple[np.ndarray, np.ndarray],
    group_sizes: np.ndarray,
    whole_fit: np.ndarray,
    calibrator: str,
    worth: tuple[float, float],
) -> tuple[np.ndarray, np.ndarray]:
    """Each trial's unbounded and bounded log10 LR, learned without either of its two `groups`.

    A fold is a pair of groups. Its calibration is fitted to all the other groups' trials, and its bounds
    come from that calibration's LRs for those trials. `group_sizes` counts each group's speakers, and
    `whole_fit`, the logistic fit to all the trials, is only a starting point. `worth` is for the bounds.
    """
    count, split = len(group_sizes), int(same.sum())
    order = np.argsort(~same, kind="stable")
    low, high = np.minimum(*groups)[order], np.maximum(*groups)[order]
    fitter = FoldFitter(scores[order], split, whole_fit)
    low, high = (side.astype(np.min_scalar_type(count)) for side in (low, high))
    fold_of_trial = low.astype(np.int32) * count + high
    folds = np.flatnonzero(np.bincount(fold_of_trial)).astype(np.int32)

    unbounded, bounded = np.empty(len(same)), np.empty(len(same))
    batch = max(1, _BATCH // len(same))
    for start in range(0, len(folds), batch):
        batch_folds = folds[start : start + batch]
        first, second = (side.astype(low.dtype) for side in np.divmod(batch_folds, count))
        keep = (low != first[:, None]) & (low != second[:, None])
        keep &= (high != first[:, None]) & (high != second[:, None])
        _check_folds(keep[:, :split], keep[:, split:])
        speakers = group_sizes.sum() - group_sizes[first] - group_sizes[second] * (first != second)
        lrs = (fitter.fit(keep, speakers) / LN10) @ fitter.design.T
        if CALIBRATORS[calibrator] is not None:
            for line, rows in zip(lrs, keep, strict=True):
                curve = fit_curve(calibrator, line[:split][rows[:split]], line[split:][rows[split:]])
                if curve is not None:
                    line[:] = np.interp(line, *curve)
        bounds = elub_of_folds(lrs[:, :split], lrs[:, split:], worth, keep[:, :split], keep[:, split:])

        held_out = np.flatnonzero((fold_of_trial >= batch_folds[0]) & (fold_of_trial <= batch_folds[-1]))
        fold = np.searchsorted(batch_folds, fold_of_trial[held_out])
        unbounded[order[held_out]] = lrs[fold, held_out]
        bounded[order[held_out]] = np.clip(lrs[fold, held_out], *bounds[fold].T)
    # LRs that differ only by rounding error must tie, or the order of the rows would move Cllr_min and EER.
    return unbounded.round(11), bounded.round(11)


def _check_folds(keep_same: np.ndarray, keep_different: np.ndarray) -> None:
    for kind, keep in (("same-speaker", keep_same), ("different-speaker", keep_different)):
        if not keep.any(axis=1).all():
            raise InputError(
                f"Once a trial's own two speakers are left out, no {kind} trials remain to calibrate it. "
                f"Add {kind} trials from more speakers."
            )
