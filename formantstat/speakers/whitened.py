"""Compare long vectors in the directions that channels and sessions leave alone, against a cohort."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from formantstat.errors import InputError
from formantstat.speakers.variation import Variation

# What each source of variation counts for. A speaker's sessions also differ along the main directions in
# which speakers do, and a background of single sessions shows that in no other way.
_WEIGHT_OF_RECORDINGS, _WEIGHT_OF_PARTS, _WEIGHT_OF_SPEAKERS = 16.0, 1.0, 0.3
# Variation that the background does not show, in each direction, as a share of all that between speakers.
_UNSEEN_SHARE = 1 / 600
# The cohort's variance is topped up by this many speakers' worth of the variance of a random cosine.
_COHORT_PRIOR = 8.0


@dataclass(frozen=True, eq=False)
class WhitenedCosine:
    """The score is the cosine of two whitened vectors, in standard deviations above the cohort's."""

    centre: np.ndarray
    within: Variation
    cohort_mean: np.ndarray
    cohort: Variation

    @classmethod
    def fit(cls, speakers: Sequence[np.ndarray], parts: Sequence[np.ndarray]) -> Self:
        """From each background speaker's vectors (recordings, length), and some recordings' parts'."""
        means = np.array([own.mean(axis=0) for own in speakers])
        between = _deviations([means], 1.0)
        if not between.any():
            raise InputError("The background speakers' measurements are all the same. Check the manifest.")
        deviations = [
            _deviations(speakers, _WEIGHT_OF_RECORDINGS),
            _deviations(parts, _WEIGHT_OF_PARTS),
            np.sqrt(_WEIGHT_OF_SPEAKERS) * between,
        ]
        unseen = _UNSEEN_SHARE * float(np.sum(between**2))
        within = Variation.of(np.vstack([each for each in deviations if len(each)]), unseen)
        centre = means.mean(axis=0)
        members = _unit(within.whiten(np.vstack(speakers) - centre))
        floor = _COHORT_PRIOR / len(speakers) / len(centre)
        cohort = Variation.of(_deviations([members], 1.0), floor)
        return cls(centre, within, members.mean(axis=0), cohort)

    def templates(self, vectors: np.ndarray) -> np.ndarray:
        """Each is a unit vector, then the mean and the standard deviation of its cohort cosines."""
        directions = _unit(self.within.whiten(vectors - self.centre))
        return np.column_stack([directions, directions @ self.cohort_mean, self.cohort.spread(directions)])

    @property
    def template_length(self) -> int:
        return len(self.centre) + 2

    @staticmethod
    def score(known: np.ndarray, questioned: np.ndarray) -> np.ndarray:
        """Every template of the first against every one of the second."""
        cosines = known[:, :-2] @ questioned[:, :-2].T
        from_known = (cosines - known[:, -2:-1]) / known[:, -1:]
        return (from_known + (cosines - questioned[:, -2]) / questioned[:, -1]) / 2

    def terms(self, pair: np.ndarray) -> np.ndarray:
        """Each coordinate's part of the score of two templates."""
        directions, spreads = pair[:, :-2], pair[:, -1:]
        return (directions * (directions[::-1] - self.cohort_mean) / spreads).mean(axis=0)

    def state(self) -> dict[str, Any]:
        return {
            "centre": self.centre,
            "within": self.within.state(),
            "cohort_mean": self.cohort_mean,
            "cohort": self.cohort.state(),
        }

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Self:
        return cls(
            np.asarray(state["centre"]),
            Variation.from_state(state["within"]),
            np.asarray(state["cohort_mean"]),
            Variation.from_state(state["cohort"]),
        )


def _deviations(groups: Sequence[np.ndarray], weight: float) -> np.ndarray:
    """Rows whose cross-products are `weight` times the covariance within the groups."""
    rows = [row for group in groups if len(group) > 1 for row in group - group.mean(axis=0)]
    return np.array(rows) * np.sqrt(weight / max(len(rows), 1))


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-300)
