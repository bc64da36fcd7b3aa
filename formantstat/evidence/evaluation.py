"""The result of a validation: the trials with their LRs, and the figures that sum them up."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from formantstat.evidence.calibration import Calibration
from formantstat.evidence.metrics import cllr, misleading_rates
from formantstat.evidence.pav import Hull
from formantstat.evidence.precision import lr_interval
from formantstat.evidence.resampling import LEVEL, replicates_for, resample_speakers
from formantstat.evidence.trials import Pairs, column_values, self_comparisons

PLOTS = ("tippett", "det", "ece", "pav", "bayes_error", "zoo")


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """Trials with their LRs, their metrics as JSON values, and the calibration if one was fitted."""

    trials: pd.DataFrame
    metrics: dict[str, Any]
    calibration: Calibration | None

    def summary(self) -> str:
        """The main figures, as text."""
        metrics, counts = self.metrics, self.metrics["counts"]
        speakers = f", from {counts['speakers']:,} speakers" if counts["speakers"] else ""
        lines = [
            f"{counts['same_speaker']:,} same-speaker and {counts['different_speaker']:,} "
            f"different-speaker trials{speakers}"
        ]
        for label, name, form in _SUMMARY_ROWS:
            line = f"{label:<9} {metrics[name]:{form}}"
            if name in (metrics["intervals"] or ()):
                low, high = metrics["intervals"][name]
                line += f"  (95% interval {low:{form}} to {high:{form}})"
            lines.append(line)
        lines.append(
            "Misleading LRs: {same_speaker:.1%} of same-speaker trials, "
            "{different_speaker:.1%} of different-speaker trials".format(**metrics["misleading"])
        )
        if metrics["lr_interval"]:
            lines.append(
                "95% interval of an unbounded log10 LR: +/-{half_width:.2f}".format(**metrics["lr_interval"])
            )
        if "bounds" in metrics:
            lines.append("Bounds on log10 LR: {:.2f} to {:.2f}".format(*metrics["bounds"]))
        if "calibration" in metrics:
            lines.append(metrics["calibration"]["description"])
        if metrics["one_session_trials"]:
            lines.append(
                f"These figures are optimistic: in {metrics['one_session_trials']:,} same-speaker trials, "
                "both sides name the same recording or session."
            )
        if metrics["cllr"] >= 1:
            lines.append("Cllr is not below 1: these LRs are no better than always answering 1.")
        return "\n".join(lines)

    __repr__ = summary

    def plot(self, kind: str = "tippett") -> Any:
        """A figure: "tippett", "det", "ece", "pav", "bayes_error" or "zoo"."""
        from formantstat.reporting.evidence_plots import plot_trials

        return plot_trials(self.trials, kind, bounds=self.metrics.get("bounds"))


_SUMMARY_ROWS = (
    ("Cllr", "cllr", ".3f"),
    ("Cllr_min", "cllr_min", ".3f"),
    ("Cllr_cal", "cllr_cal", ".3f"),
    ("EER", "eer", ".2%"),
)


def measure_trials(
    trials: pd.DataFrame, same: np.ndarray, pairs: Pairs | None, score_columns: Sequence[str], seed: int
) -> dict[str, Any]:
    """The metrics of `log10_lr` at the top level; beneath them, those of the unbounded LRs and the scores."""
    reported = unbounded = column_values(trials, "log10_lr")
    metrics = _of_lrs(reported, same)
    metrics["counts"] = {
        "trials": len(same),
        "same_speaker": int(same.sum()),
        "different_speaker": int((~same).sum()),
        "speakers": None if pairs is None else len(pairs.names),
    }
    one_session = self_comparisons(trials, same, ("known_session", "questioned_session"))
    metrics["one_session_trials"] = int((one_session | self_comparisons(trials, same)).sum())
    if "log10_lr_unbounded" in trials.columns:
        unbounded = column_values(trials, "log10_lr_unbounded")
        metrics["unbounded"] = _of_lrs(unbounded, same)
    metrics["scores"] = {name: _of_scores(column_values(trials, name), same) for name in score_columns}
    metrics["intervals"] = metrics["lr_interval"] = None
    if pairs is not None:
        replicates = replicates_for(len(same))
        intervals = resample_speakers(reported, pairs, are_lrs=True, replicates=replicates, seed=seed)
        metrics["intervals"] = {**intervals, "level": LEVEL, "replicates": replicates, "seed": seed}
        # Bounding piles LRs on the bounds, which would hide how much they vary.
        metrics["lr_interval"] = lr_interval(trials, unbounded, pairs)
    return metrics


def _of_scores(values: np.ndarray, same: np.ndarray) -> dict[str, float]:
    hull = Hull.of(values, same)
    return {"cllr_min": hull.cross_entropy(), "eer": hull.eer}


def _of_lrs(log10_lrs: np.ndarray, same: np.ndarray) -> dict[str, Any]:
    cost, best = cllr(log10_lrs, same), _of_scores(log10_lrs, same)
    return {
        "cllr": cost,
        **best,
        "cllr_cal": cost - best["cllr_min"],
        "misleading": misleading_rates(log10_lrs, same),
    }
