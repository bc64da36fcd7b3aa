"""Methods for a few measured vowel tokens a speaker: a two-level model of each vowel, and their fusion."""

import warnings
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from formantstat.errors import FitError, FormantstatWarning, InputError
from formantstat.evidence.logistic import fit_logistic
from formantstat.io.cells import as_id, listing
from formantstat.speakers.features import choose_features, feature_matrix
from formantstat.speakers.protocol import Options, Sample
from formantstat.speakers.shares import shares_of_score
from formantstat.speakers.two_level import TwoLevelModel

_MOST_FUSION_SPEAKERS = 200
_GREATEST_WEIGHT = 3


@dataclass(frozen=True, eq=False)
class TwoLevel:
    """Rows are tokens. The score is a weighted sum over the vowels that both recordings have.

    A template holds, for each vowel, the number of tokens and their mean. Frequencies are in logs.
    """

    features: tuple[str, ...]
    vowels: tuple[str, ...] | None
    """None if the background had no `vowel` column, so that all tokens count as one vowel."""
    models: tuple[TwoLevelModel, ...]
    weights: np.ndarray

    name: ClassVar[str] = "two_level"
    description: ClassVar[str] = (
        "Each vowel's tokens are compared under a two-level model (Aitken and Lucy 2004), in which tokens "
        "vary normally about a speaker's mean and speakers' means vary normally. The vowels are then fused."
    )
    preset: ClassVar[str] = "default"
    copies: ClassVar[int] = 0
    min_frames: ClassVar[int] = 1
    usual_features: ClassVar[tuple[str, ...]] = ("F1", "F2", "F3")
    kernel: ClassVar[bool] = False

    @classmethod
    def train(cls, background: Sequence[Sample], options: Options) -> Self:
        features = choose_features(background, options, cls.usual_features)
        by_vowel = any("vowel" in sample.frames for sample in background)
        tokens, values = _background_tokens(background, features, by_vowel)
        models, faults = {}, {}
        for vowel, rows in tokens.groupby("vowel"):
            speakers = [values[own.index] for _, own in rows.groupby("speaker")]
            try:
                models[str(vowel)] = TwoLevelModel.fit(speakers, kernel=cls.kernel)
            except FitError as error:
                faults[vowel] = error
        if not models:
            raise next(iter(faults.values()))
        if faults:
            message = f"No model was made of the vowels {listing(faults)}. {next(iter(faults.values()))}"
            warnings.warn(message, FormantstatWarning, stacklevel=2)
        method = cls(features, tuple(models) if by_vowel else None, (*models.values(),), np.ones(len(models)))
        return replace(method, weights=method._fusion_weights(tokens, values)) if len(models) > 1 else method

    def enrol(self, recordings: Sequence[pd.DataFrame]) -> np.ndarray:
        summaries, unknown = [], set()
        for frames in recordings:
            values = feature_matrix(frames, self.features, logs=True, least=self.min_frames)
            vowels = _vowels_of(frames, self.vowels is not None)
            summaries.append(self._summary(vowels, values))
            unknown |= set(vowels) - set(self.vowels or [""])
        if unknown:
            message = (
                f"The system has no model of the vowels {listing(sorted(unknown))}, so it did not use them."
            )
            warnings.warn(message, FormantstatWarning, stacklevel=2)
        return np.reshape(summaries, (len(recordings), len(self.models) * (1 + len(self.features))))

    def score(self, templates: np.ndarray, recordings: Sequence[pd.DataFrame]) -> np.ndarray:
        known, questioned = self._unpack(templates), self._unpack(self.enrol(recordings))
        # A score of 0 would be calibrated like any other, and so become evidence made of nothing.
        if apart := np.count_nonzero(known[:, :, 0] @ questioned[:, :, 0].T == 0):
            raise InputError(
                f"In {apart:,} comparison(s) the two recordings share none of the system's vowels "
                f"({listing(self.vowels or ())}). Measure tokens of the same vowels in both."
            )
        total = np.zeros((len(known), len(questioned)))
        for vowel, weight in enumerate(self.weights):
            total += weight * self._vowel_scores(vowel, known, questioned)
        return total

    def explain(self, known: pd.DataFrame, questioned: pd.DataFrame) -> dict[str, float]:
        """Each vowel's part of the score; for a single vowel, each feature's."""
        first, second = self._unpack(self.enrol([known])), self._unpack(self.enrol([questioned]))
        if self.vowels is not None and len(self.vowels) > 1:
            return {
                f"vowel {name}": float(self.weights[vowel] * self._vowel_scores(vowel, first, second)[0, 0])
                for vowel, name in enumerate(self.vowels)
                if first[0, vowel, 0] and second[0, vowel, 0]
            }

        def score_of(chosen: range) -> float:
            sides = [part for side in (first, second) for part in (side[:, 0, 1:][:, chosen], side[:, 0, 0])]
            return float(self.models[0].marginal(chosen).log_ratios(*sides)[0, 0])

        return shares_of_score(self.features, score_of)

    def state(self) -> dict[str, Any]:
        return {
            "features": list(self.features),
            "vowels": self.vowels and list(self.vowels),
            "models": {str(number): model.state() for number, model in enumerate(self.models)},
            "weights": self.weights,
        }

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Self:
        weights = np.asarray(state["weights"], dtype=float)
        models = tuple(TwoLevelModel.from_state(state["models"][str(n)]) for n in range(len(weights)))
        return cls(tuple(state["features"]), state["vowels"] and tuple(state["vowels"]), models, weights)

    def _summary(self, vowels: np.ndarray, values: np.ndarray) -> np.ndarray:
        """For each modelled vowel, the number of tokens and then their mean (0 if there are none)."""
        member = vowels == np.array(self.vowels or [""], dtype=object)[:, None]
        counts = member.sum(axis=1, keepdims=True)
        return np.hstack([counts, member @ values / np.maximum(counts, 1)])

    def _unpack(self, templates: np.ndarray) -> np.ndarray:
        return np.asarray(templates, dtype=float).reshape(-1, len(self.models), 1 + len(self.features))

    def _vowel_scores(self, vowel: int, known: np.ndarray, questioned: np.ndarray) -> np.ndarray:
        """One vowel's scores, which are 0 where either recording lacks it."""
        rows, columns = np.flatnonzero(known[:, vowel, 0]), np.flatnonzero(questioned[:, vowel, 0])
        first, second = known[rows, vowel], questioned[columns, vowel]
        scores = np.zeros((len(known), len(questioned)))
        model = self.models[vowel]
        scores[np.ix_(rows, columns)] = model.log_ratios(
            first[:, 1:], first[:, 0], second[:, 1:], second[:, 0]
        )
        return scores

    def _fusion_weights(self, tokens: pd.DataFrame, values: np.ndarray) -> np.ndarray:
        """Weights around 1, from comparing two halves of each background speaker's tokens."""
        halves = []
        for _, own in tokens[tokens["speaker"] < _MOST_FUSION_SPEAKERS].groupby("speaker"):
            sessions = pd.factorize(own["session"])[0]
            side = (sessions if sessions.any() else own.groupby("vowel").cumcount().to_numpy()) % 2
            if side.any():
                parts = own[side == 0], own[side == 1]
                halves.append([self._summary(part["vowel"].to_numpy(), values[part.index]) for part in parts])
        if len(halves) < 2:
            return self.weights
        first, second = np.swapaxes(halves, 0, 1)
        scores = [self._vowel_scores(vowel, first, second).ravel() for vowel in range(len(self.models))]
        # A vowel on which speakers do not differ scores 0, but for rounding error that must not be fitted.
        matrix = np.column_stack(scores).round(9)
        learned = fit_logistic(matrix, np.eye(len(halves), dtype=bool).ravel(), len(halves))[1:]
        if not learned.any():
            return self.weights
        # Weights from a few dozen speakers are noisy and do worse than equal ones, so meet halfway.
        relative = learned / np.average(learned, weights=matrix.std(axis=0))
        return (1 + np.minimum(relative, _GREATEST_WEIGHT)) / 2


class Mvkd(TwoLevel):
    """The two-level model with a kernel density of speakers' means."""

    name = "mvkd"
    description = (
        "Each vowel's tokens are compared under the multivariate kernel-density model (Aitken and Lucy "
        "2004), which does not assume that speakers' means vary normally. The vowels are then fused."
    )
    kernel = True


def _vowels_of(frames: pd.DataFrame, by_vowel: bool) -> np.ndarray:
    if not by_vowel:
        return np.full(len(frames), "", dtype=object)
    vowels = np.array([as_id(vowel) for vowel in frames.get("vowel", [None])], dtype=object)
    if (vowels == "").any():
        raise InputError(
            "Some tokens have no vowel, though others do. Name each token's vowel in a vowel column."
        )
    return vowels


def _background_tokens(
    background: Sequence[Sample], features: tuple[str, ...], by_vowel: bool
) -> tuple[pd.DataFrame, np.ndarray]:
    """Each token's speaker (a number), session and vowel, in an order that names and row order cannot change.

    The table's index points into the array of values.
    """
    values = np.concatenate([feature_matrix(one.frames, features, logs=True, least=1) for one in background])
    sizes = [len(one.frames) for one in background]
    tokens = pd.DataFrame(
        {
            "speaker": np.repeat([one.speaker for one in background], sizes),
            "session": np.repeat([str(one.session) for one in background], sizes),
            "vowel": np.concatenate([_vowels_of(one.frames, by_vowel) for one in background]),
            # Sorting by the values themselves would put like tokens in opposite halves.
            "checksum": [zlib.crc32(row.tobytes()) for row in values.round(6)],
        }
    )
    tokens["signature"] = tokens.groupby("speaker")["checksum"].transform("sum")
    tokens = tokens.sort_values(["signature", "checksum"])
    return tokens.assign(speaker=pd.factorize(tokens["speaker"])[0]), values
