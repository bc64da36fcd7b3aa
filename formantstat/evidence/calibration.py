"""A fitted calibration: scores in, bounded log10 likelihood ratios out. Applying one needs numpy alone."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from formantstat.errors import (
    FitError,
    FormantstatWarning,
    InputError,
    LeakageError,
    SavedFileError,
)
from formantstat.evidence.checks import as_numbers

if TYPE_CHECKING:
    import pandas as pd

_KIND, _VERSION = "calibration", 1


@dataclass(frozen=True, eq=False)
class Calibration:
    """log10 LR = `offset` + `weights` . scores, bent by `curve` if there is one, and held within `bounds`."""

    calibrator: str
    columns: tuple[str, ...]
    """The names of the scores, one for each system."""
    offset: float
    weights: np.ndarray
    """One for each system, never negative."""
    curve: tuple[np.ndarray, np.ndarray] | None
    bounds: tuple[float, float]
    """The least and the greatest log10 LR that the validation supports (ELUB)."""
    cllr: float
    """The cross-validated Cllr."""
    score_ranges: np.ndarray
    """Each system's least and greatest score, shape (2, systems)."""
    speakers: tuple[str, ...]
    """The ids of the speakers that it learned from, if they were given."""

    def unbounded(self, scores: Any) -> np.ndarray:
        """Calibrated log10 LRs before bounding, which are not the figures to report.

        `scores` is a table with the calibration's `columns`, or an array: of any shape for one system, and
        with the systems on the last axis for several.
        """
        line = self.offset + self._by_system(scores) @ self.weights
        return line if self.curve is None else np.interp(line, *self.curve)

    def log10_lr(self, scores: Any) -> np.ndarray:
        """The log10 LRs to report: calibrated, then held within the bounds."""
        return np.clip(self.unbounded(scores), *self.bounds)

    def apply(self, trials: "pd.DataFrame") -> "pd.DataFrame":
        """A table of new trials with their LRs added, after checking that this calibration may be used."""
        from formantstat.evidence.trials import SPEAKER_COLUMNS, require_columns

        if self.cllr >= 1:
            raise FitError(
                f"The calibration's cross-validated Cllr is {self.cllr:.3f}, which is not below 1, so it "
                "gives no likelihood ratio. Calibrate better scores, or those of more speakers."
            )
        require_columns(trials, self.columns, "by this calibration")
        ids = {str(name) for side in SPEAKER_COLUMNS if side in trials for name in trials[side].unique()}
        if seen := sorted(ids.intersection(self.speakers)):
            raise LeakageError(
                f"The calibration learned from {len(seen):,} of these speakers, such as {seen[0]!r}. Use the "
                "cross-validated LRs for them; or, if they are other people, give them other ids."
            )
        scores = self._by_system(trials)
        outside = ((scores < self.score_ranges[0]) | (scores > self.score_ranges[1])).any(axis=1)
        if outside.any():
            warnings.warn(
                f"{outside.sum():,} of {len(outside):,} trials have a score beyond all those that the "
                "calibration learned from. Check that they come from the same systems and conditions.",
                FormantstatWarning,
                stacklevel=2,
            )
        return trials.assign(log10_lr_unbounded=self.unbounded(trials), log10_lr=self.log10_lr(trials))

    def _by_system(self, scores: Any) -> np.ndarray:
        if hasattr(scores, "columns"):
            if missing := [name for name in self.columns if name not in scores.columns]:
                raise InputError(
                    f"The scores lack {missing}, which this calibration was fitted to. Add them."
                )
            return as_numbers(scores[list(self.columns)], "scores")
        values = as_numbers(scores, "scores")
        if len(self.columns) == 1:
            return values[..., None]
        if values.shape[-1:] != (len(self.columns),):
            raise InputError(
                f"This calibration fuses {list(self.columns)}. Give each trial a score from each."
            )
        return values

    def state(self) -> dict[str, Any]:
        """Everything needed to apply it again, as JSON values and arrays."""
        return {
            "calibrator": self.calibrator,
            "columns": list(self.columns),
            "offset": self.offset,
            "weights": self.weights.tolist(),
            "curve": None if self.curve is None else np.array(self.curve),
            "bounds": list(self.bounds),
            "cllr": self.cllr,
            "score_ranges": self.score_ranges.tolist(),
            "speakers": list(self.speakers),
        }

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Self:
        """The inverse of `state`."""
        lower, upper = state["bounds"]
        curve = state["curve"]
        return cls(
            calibrator=state["calibrator"],
            columns=tuple(state["columns"]),
            offset=float(state["offset"]),
            weights=np.array(state["weights"], dtype=float).reshape(len(state["columns"])),
            curve=None if curve is None else (np.asarray(curve[0]), np.asarray(curve[1])),
            bounds=(float(lower), float(upper)),
            cllr=float(state["cllr"]),
            score_ranges=np.array(state["score_ranges"], dtype=float),
            speakers=tuple(state["speakers"]),
        )

    def save(self, path: str | Path) -> None:
        """Write it to a file, whole or not at all."""
        from formantstat.io.archive import write_archive

        write_archive(Path(path), _KIND, _VERSION, self.state())

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read what `save` wrote."""
        from formantstat.io.archive import read_archive

        _, state = read_archive(Path(path), _KIND, _VERSION)
        try:
            return cls.from_state(state)
        except (KeyError, IndexError, TypeError, ValueError) as error:
            raise SavedFileError(f"{path} is not a whole calibration ({error!r}). Calibrate again.") from None
