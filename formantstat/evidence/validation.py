"""Calibrate scores leaving speakers out, and measure how good a table of likelihood ratios is."""

import warnings
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from formantstat.errors import FormantstatWarning, InputError, LeakageError
from formantstat.evidence.bounds import discounted_elub, worth_of_trials
from formantstat.evidence.calibration import Calibration
from formantstat.evidence.checks import as_labels, as_numbers
from formantstat.evidence.curves import check_calibrator, fit_curve
from formantstat.evidence.evaluation import Evaluation, measure_trials
from formantstat.evidence.leave_out import FEWEST_GROUPS, group_count, leave_groups_out
from formantstat.evidence.logistic import fit_logistic
from formantstat.evidence.metrics import LN10, cllr
from formantstat.evidence.trials import Pairs, column_values, has_speakers, require_columns, self_comparisons

FEWEST_SPEAKERS = 6


def cross_validate(
    trials: pd.DataFrame,
    *,
    calibrator: str = "logistic",
    columns: str | Sequence[str] = "score",
    seed: int = 1,
) -> Evaluation:
    """Give each trial an LR that was calibrated and bounded without either of its speakers.

    `trials` needs `known_speaker`, `questioned_speaker` and the score `columns`; several columns are fused.
    `calibrator` is "logistic", "bigaussian" or "kde". `seed` affects the intervals only.
    """
    names, scores = _score_matrix(trials, columns)
    pairs = _calibration_speakers(trials, scores)
    calibration, unbounded, bounded, groups = _leave_speakers_out(names, scores, pairs, calibrator)
    table = trials.assign(same_speaker=pairs.same, log10_lr_unbounded=unbounded, log10_lr=bounded)
    metrics = measure_trials(table, pairs.same, pairs, names, seed)
    singly = groups == len(pairs.names)
    metrics["bounds"] = list(calibration.bounds)
    metrics["calibration"] = {
        "calibrator": calibrator,
        "offset": calibration.offset,
        "weights": dict(zip(names, calibration.weights.tolist(), strict=True)),
        "left_out": "speakers" if singly else "groups",
        "groups": groups,
        "description": "Each trial was calibrated and bounded using only trials that involve neither of its "
        + ("speakers." if singly else f"speakers' groups; the speakers were dealt into {groups} groups."),
        "notes": _notes(calibration),
    }
    return Evaluation(table, metrics, calibration)


def evaluate(trials: pd.DataFrame, *, seed: int = 1) -> Evaluation:
    """Measure the LRs in `log10_lr` as they stand.

    `trials` also needs `same_speaker`, or `known_speaker` and `questioned_speaker`, which allow intervals.
    """
    require_columns(trials, ["log10_lr"], "to measure likelihood ratios")
    columns = ("score",) if "score" in trials.columns else ()
    if has_speakers(trials):
        pairs = Pairs.of(trials)
        same = pairs.same
    else:
        require_columns(trials, ["same_speaker"], "to tell which LRs are right")
        pairs, same = None, as_labels(trials["same_speaker"], len(trials))
    table = trials.assign(same_speaker=same)
    return Evaluation(table, measure_trials(table, same, pairs, columns, seed), None)


def calibrate(
    scores: pd.DataFrame | ArrayLike,
    same_speaker: ArrayLike | None = None,
    *,
    calibrator: str = "logistic",
    columns: str | Sequence[str] = "score",
) -> Calibration:
    """Fit a bounded calibration, to apply to new scores. `cross_validate` also says how well it works.

    Give a table of trials as for `cross_validate`; or an array, (trials,) or (trials, systems) to fuse, with
    `same_speaker`. Without speakers' ids the bounds can only be cross-validated by leaving out trials.
    """
    if isinstance(scores, pd.DataFrame):
        names, matrix = _score_matrix(scores, columns)
        if has_speakers(scores) and same_speaker is None:
            return _leave_speakers_out(names, matrix, _calibration_speakers(scores, matrix), calibrator)[0]
        same_speaker = scores.get("same_speaker") if same_speaker is None else same_speaker
    else:
        matrix = as_numbers(scores, "scores")
        matrix = matrix[:, None] if matrix.ndim == 1 else matrix
        if matrix.ndim != 2 or not matrix.size:
            raise InputError(f"Give a row of scores for each trial, not an array of shape {matrix.shape}.")
        systems = matrix.shape[1]
        names = ("score",) if systems == 1 else tuple(f"score_{number + 1}" for number in range(systems))
    if same_speaker is None:
        raise InputError("Say which trials are same-speaker trials: give same_speaker.")
    same = as_labels(same_speaker, len(matrix))

    # No more speakers can have given same-speaker trials than there are such trials.
    speakers = int(min(same.sum(), (~same).sum()))
    if speakers < FEWEST_SPEAKERS:
        raise InputError(f"Calibration needs at least {FEWEST_SPEAKERS} trials of each kind. Add more.")
    count = min(speakers, FEWEST_GROUPS)
    group = np.empty(len(same), dtype=np.int32)
    group[np.lexsort((*matrix.T, same))] = np.arange(len(same)) % count
    return _fit(names, matrix, same, (group, group), np.bincount(np.arange(speakers) % count), calibrator)[0]


def _score_matrix(trials: pd.DataFrame, columns: str | Sequence[str]) -> tuple[tuple[str, ...], np.ndarray]:
    names = (columns,) if isinstance(columns, str) else tuple(columns)
    if not names or len(set(names)) < len(names):
        raise InputError(f"Name each column of scores once, not {list(names)}.")
    require_columns(trials, names, "as the scores to calibrate")
    return names, as_numbers(np.column_stack([column_values(trials, name) for name in names]), "scores")


def _calibration_speakers(trials: pd.DataFrame, scores: np.ndarray) -> Pairs:
    pairs = Pairs.of(trials)
    if len(pairs.names) < FEWEST_SPEAKERS:
        raise InputError(
            f"The trials have {len(pairs.names)} speakers, and leaving speakers out needs at least "
            f"{FEWEST_SPEAKERS}. Add speakers: a useful calibration takes 30 or more."
        )
    itself = self_comparisons(trials, pairs.same)
    # If all have one name on both sides, the names are more likely the speakers' than the recordings'.
    if itself.any() and not itself.all():
        raise LeakageError(
            f"{itself.sum():,} trials compare a recording with itself, which overstates every LR. Remove "
            "the rows whose known and questioned are equal; or, if they are two recordings, name them apart."
        )
    return pairs.renumbered(scores[:, 0])


def _leave_speakers_out(
    names: tuple[str, ...], scores: np.ndarray, pairs: Pairs, calibrator: str
) -> tuple[Calibration, np.ndarray, np.ndarray, int]:
    count = group_count(len(pairs.names), len(scores))
    # Only speakers with a same-speaker trial tell how a voice varies, so only they weaken the regularisation.
    sizes = np.bincount(np.unique(pairs.known[pairs.same]) % count, minlength=count)
    groups = pairs.known % count, pairs.questioned % count
    worth = worth_of_trials(pairs.known, pairs.questioned)
    calibration, unbounded, bounded = _fit(names, scores, pairs.same, groups, sizes, calibrator, worth)
    return replace(calibration, speakers=tuple(sorted(pairs.names))), unbounded, bounded, count


def _fit(
    names: tuple[str, ...],
    scores: np.ndarray,
    same: np.ndarray,
    groups: tuple[np.ndarray, np.ndarray],
    group_sizes: np.ndarray,
    calibrator: str,
    worth: tuple[float, float] = (1.0, 1.0),
) -> tuple[Calibration, np.ndarray, np.ndarray]:
    """The calibration fitted to all the trials, and their cross-validated LRs, unbounded and bounded."""
    check_calibrator(calibrator)
    fitted = fit_logistic(scores, same, group_sizes.sum())
    unbounded, bounded = leave_groups_out(scores, same, groups, group_sizes, fitted, calibrator, worth)
    offset, weights = float(fitted[0] / LN10), fitted[1:] / LN10
    line = offset + scores @ weights
    curve = fit_curve(calibrator, line[same], line[~same])
    ranges = np.array([scores.min(axis=0), scores.max(axis=0)])
    bounds, cost = discounted_elub(unbounded, same, worth), cllr(bounded, same)
    calibration = Calibration(calibrator, names, offset, weights, curve, bounds, cost, ranges, speakers=())
    for note in _notes(calibration):
        warnings.warn(note, FormantstatWarning, stacklevel=4)
    return calibration, unbounded, bounded


def _notes(calibration: Calibration) -> list[str]:
    """What a reader must know about scores that were given no weight."""
    beside = " once the other scores are counted" if calibration.weights.any() else ""
    return [
        f"Higher values of {name!r} do not favour the same speaker{beside}, so it was given no weight. "
        "If it is a distance, negate it."
        for name, weight in zip(calibration.columns, calibration.weights, strict=True)
        if weight == 0
    ]
