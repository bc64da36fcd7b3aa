"""Whether a voice is like those of the reference population."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

# Roughly how far the logs of a woman's F0 and formants lie above a man's, or a child's above a woman's.
_STEP_IN_SIZE = {"F0": 0.5, "F1": 0.1, "F2": 0.1, "F3": 0.1}
# The shares of the population's own voices that each of the two tests would turn away.
_SIZE_ALARMS, _OTHER_ALARMS = 0.02, 0.001


@dataclass(frozen=True, eq=False)
class VoiceRange:
    """A normal model of recordings' long-term log F0 and formants.

    A voice is unlike the population if it lies too far along the line from large speakers to small ones,
    which is the commonest mistake and deserves a test of its own, or much too far in any direction.
    """

    columns: Sequence[str]
    mean: np.ndarray
    covariance: np.ndarray
    size_limit: float
    distance_limit: float

    @classmethod
    def of(cls, recordings: Sequence[pd.DataFrame]) -> Self:
        from scipy.special import fdtri, stdtrit

        columns = [name for name in _STEP_IN_SIZE if all(_has(frames, name) for frames in recordings)]
        summaries = np.array([_summary(frames, columns) for frames in recordings])
        n, d = summaries.shape
        covariance = np.atleast_2d(np.cov(summaries, rowvar=False))
        # Few recordings give unreliable correlations.
        covariance += d / (n + d) * (np.diag(np.diag(covariance)) - covariance) + 1e-8 * np.eye(d)
        size_limit = float(stdtrit(n - 1, 1 - _SIZE_ALARMS / 2))
        distance_limit = float(np.sqrt(d * fdtri(d, n - 1, 1 - _OTHER_ALARMS)))
        return cls(columns, summaries.mean(axis=0), covariance * (1 + 1 / n), size_limit, distance_limit)

    def judge(self, frames: pd.DataFrame) -> tuple[str, str, bool]:
        """What was found and what was validated, in words, and whether the first lies within the second."""
        at = [index for index, name in enumerate(self.columns) if _has(frames, name)]
        columns, covariance = [self.columns[index] for index in at], self.covariance[np.ix_(at, at)]
        offset = _summary(frames, columns) - self.mean[at]
        step = np.array([_STEP_IN_SIZE[name] for name in columns])
        weights = np.linalg.solve(covariance, step)
        size = float(weights @ offset / np.sqrt(weights @ step))
        distance = float(np.sqrt(offset @ np.linalg.solve(covariance, offset)))
        what = "pitch and formants" if "F0" in columns else "formants"
        direction = "above" if size > 0 else "below"
        return (
            f"{abs(size):.1f} standard deviations {direction} the population's in {what}, "
            f"and {distance:.1f} from it in all",
            f"within {self.size_limit:.1f} and {self.distance_limit:.1f} standard deviations",
            abs(size) <= self.size_limit and distance <= self.distance_limit,
        )


def _has(frames: pd.DataFrame, column: str) -> bool:
    return column in frames and bool((frames[column] > 0).any())


def _summary(frames: pd.DataFrame, columns: Sequence[str]) -> np.ndarray:
    values = (frames[name].to_numpy(float) for name in columns)
    return np.array([np.log(np.median(hertz[hertz > 0])) for hertz in values])
