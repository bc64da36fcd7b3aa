"""The default method: compare mixtures in the directions that channels and sessions leave alone."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from formantstat.errors import InputError
from formantstat.mixture.gaussian import Mixture
from formantstat.speakers.background import fit_mixture, in_content_order, pooled_rows
from formantstat.speakers.departure import Departure
from formantstat.speakers.features import choose_features, feature_matrix
from formantstat.speakers.protocol import Options, Sample
from formantstat.speakers.variation import Variation

_COMPONENTS = 16
_ROWS_A_COMPONENT = 200
_MOST_BACKGROUND_ROWS = 30_000
_PARTS_OF_A_RECORDING = 4
_MOST_DIVIDED_RECORDINGS = 200

# What each source of variation counts for. A speaker's sessions also differ along the main directions in
# which speakers do, and a background of single sessions shows that in no other way.
_WEIGHT_OF_RECORDINGS, _WEIGHT_OF_PARTS, _WEIGHT_OF_SPEAKERS = 4.0, 1.0, 0.3
# Variation that the background does not show, in each direction, as a share of all that between speakers.
_UNSEEN_SHARE = 1 / 300
# The cohort's variance is topped up by this many speakers' worth of the variance of a random cosine.
_COHORT_PRIOR = 16.0


@dataclass(frozen=True, eq=False)
class Supervector:
    """The score is the cosine of two whitened supervectors, in standard deviations above the cohort's."""

    features: tuple[str, ...]
    departure: Departure
    centre: np.ndarray
    within: Variation
    cohort_mean: np.ndarray
    cohort: Variation

    name: ClassVar[str] = "supervector"
    description: ClassVar[str] = (
        "The background speakers' full-covariance Gaussian mixture is adapted to each recording, and the two "
        "adaptations are compared, discounting what also changes with the channel and within a speaker. The "
        "score is how much more alike they are than each is to the background speakers, in standard deviations."
    )
    preset: ClassVar[str] = "default"
    copies: ClassVar[int] = 8
    min_frames: ClassVar[int] = 20
    usual_features: ClassVar[tuple[str, ...]] = ("F1", "F2", "F3", "F4", "B1", "B2", "B3", "B4", "F0")

    @property
    def ubm(self) -> Mixture:
        return self.departure.ubm

    @classmethod
    def train(cls, background: Sequence[Sample], options: Options) -> Self:
        features = choose_features(background, options, cls.usual_features)
        samples = in_content_order(background, features)
        speakers = _positions([sample.speaker for sample in samples])
        if len(speakers) < 2:
            raise InputError("This method needs at least two background speakers. Add speakers.")

        def matrix(frames: pd.DataFrame) -> np.ndarray:
            return feature_matrix(frames, features, logs=True, least=1)

        rows = pooled_rows(samples, matrix, _MOST_BACKGROUND_ROWS)
        components = options.components or min(_COMPONENTS, max(1, len(rows) // _ROWS_A_COMPONENT))
        departure = Departure(options.ubm or fit_mixture(rows, components, options.engine, options.seed))
        vectors = np.array([departure.of(matrix(sample.frames)) for sample in samples])
        means = np.array([vectors[own].mean(axis=0) for own in speakers])
        divided = (matrix(sample.frames) for sample in samples[:_MOST_DIVIDED_RECORDINGS])
        parts = [
            np.array([departure.of(part) for part in np.array_split(whole, _PARTS_OF_A_RECORDING)])
            for whole in divided
            if len(whole) >= _PARTS_OF_A_RECORDING
        ]
        between = _deviations([means], 1.0)
        if not between.any():
            raise InputError("The background speakers' measurements are all the same. Check the manifest.")
        deviations = [
            _deviations([vectors[own] for own in speakers], _WEIGHT_OF_RECORDINGS),
            _deviations(parts, _WEIGHT_OF_PARTS),
            np.sqrt(_WEIGHT_OF_SPEAKERS) * between,
        ]
        within = Variation.of(
            np.vstack([each for each in deviations if len(each)]), _UNSEEN_SHARE * float(np.sum(between**2))
        )
        centre = means.mean(axis=0)
        members = _unit(within.whiten(vectors - centre))
        cohort = Variation.of(_deviations([members], 1.0), _COHORT_PRIOR / len(speakers) / len(centre))
        return cls(features, departure, centre, within, members.mean(axis=0), cohort)

    def enrol(self, recordings: Sequence[pd.DataFrame]) -> np.ndarray:
        """Each template is a unit vector, then the mean and the standard deviation of its cohort cosines."""
        vectors = np.empty((len(recordings), len(self.centre)))
        for vector, frames in zip(vectors, recordings, strict=True):
            rows = feature_matrix(frames, self.features, logs=True, least=self.min_frames)
            vector[:] = self.departure.of(rows) - self.centre
        directions = _unit(self.within.whiten(vectors))
        return np.column_stack([directions, directions @ self.cohort_mean, self.cohort.spread(directions)])

    def score(self, templates: np.ndarray, recordings: Sequence[pd.DataFrame]) -> np.ndarray:
        known, questioned = np.asarray(templates), self.enrol(recordings)
        cosines = known[:, :-2] @ questioned[:, :-2].T
        from_known = (cosines - known[:, -2:-1]) / known[:, -1:]
        return (from_known + (cosines - questioned[:, -2]) / questioned[:, -1]) / 2

    def explain(self, known: pd.DataFrame, questioned: pd.DataFrame) -> dict[str, float]:
        """The score is a sum over coordinates, and each coordinate belongs to one or two features."""
        templates = self.enrol([known, questioned])
        directions, spreads = templates[:, :-2], templates[:, -1:]
        terms = (directions * (directions[::-1] - self.cohort_mean) / spreads).mean(axis=0)
        return dict(zip(self.features, (terms @ self.departure.owners).tolist(), strict=True))

    def state(self) -> dict[str, Any]:
        return {
            "features": list(self.features),
            "ubm": self.ubm.state(),
            "centre": self.centre,
            "within": self.within.state(),
            "cohort_mean": self.cohort_mean,
            "cohort": self.cohort.state(),
        }

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Self:
        return cls(
            tuple(state["features"]),
            Departure(Mixture.from_state(state["ubm"])),
            np.asarray(state["centre"]),
            Variation.from_state(state["within"]),
            np.asarray(state["cohort_mean"]),
            Variation.from_state(state["cohort"]),
        )


def _positions(labels: Sequence[str]) -> list[list[int]]:
    positions = defaultdict(list)
    for position, label in enumerate(labels):
        positions[label].append(position)
    return list(positions.values())


def _deviations(groups: Sequence[np.ndarray], weight: float) -> np.ndarray:
    """Rows whose cross-products are `weight` times the covariance within the groups."""
    rows = [row for group in groups if len(group) > 1 for row in group - group.mean(axis=0)]
    return np.array(rows) * np.sqrt(weight / max(len(rows), 1))


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-300)
