"""Almaadeed, Aggoun and Amira (2016): mean formants for each vowel, and +1 or -1 for each match or miss."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, ClassVar, Literal, Self

import numpy as np
import pandas as pd

from formantstat.errors import InputError
from formantstat.speakers.background import in_content_order
from formantstat.speakers.features import choose_features, feature_matrix
from formantstat.speakers.protocol import Options, Sample
from formantstat.speakers.ranking import credit
from formantstat.speakers.vowel_filter import FILTERED, VowelTable

# The thresholds that are tried, in standard deviations of a vowel's frames within a speaker.
_FACTORS = (0.25, 0.35, 0.5, 0.7, 1.0, 1.4, 2.0, 2.8)
_MOST_TUNING_SPEAKERS, _TUNING_CLIPS, _FRAMES_A_CLIP = 60, 30, 150
_SHORTEST_RUN = 3

Unit = Literal["frame", "run", "vowel"]


@dataclass(frozen=True)
class Reading:
    """What the paper leaves open.

    A frame passes the filter within `width` standard deviations of a vowel. One vote goes to each `unit`: a
    frame, an unbroken run of one vowel, or all the clip's frames of one vowel.
    """

    width: float = 3.0
    unit: Unit = "frame"


@dataclass(frozen=True, eq=False)
class Almaadeed2016:
    """A template is each vowel's mean formants as 16-bit whole hertz (0 if it was not heard): 66 bytes.

    The score is the mean of the votes, which ranks speakers as their sum does.
    """

    features: tuple[str, ...]
    vowels: VowelTable
    reading: Reading
    thresholds: np.ndarray
    """Hz, shape (vowels, features). A formant with an infinite threshold plays no part in a match."""

    name: ClassVar[str] = "almaadeed2016"
    description: ClassVar[str] = (
        "Frames are sorted into vowels by a table, and a speaker is stored as each vowel's mean formants. A "
        "questioned frame gives +1 if all its formants are near the speaker's for that vowel, and -1 if not."
    )
    preset: ClassVar[str] = "default"
    copies: ClassVar[int] = 0
    min_frames: ClassVar[int] = 10
    usual_features: ClassVar[tuple[str, ...]] = FILTERED

    @classmethod
    def train(cls, background: Sequence[Sample], options: Options) -> Self:
        features = choose_features(background, options, cls.usual_features)
        if features[:3] != FILTERED or not set(features) <= {f"F{number}" for number in range(1, 7)}:
            raise InputError(
                "almaadeed2016 reads F1, F2 and F3, and then only higher formants. Give it those."
            )
        first: dict[str, pd.DataFrame] = {}
        for sample in in_content_order(background, features):
            first.setdefault(sample.speaker, sample.frames)
        speakers = list(first.values())[:_MOST_TUNING_SPEAKERS]
        return cls.untuned(speakers, features, options.vowels or VowelTable.english(), Reading()).tuned(
            speakers
        )

    @classmethod
    def untuned(
        cls, speakers: Sequence[pd.DataFrame], features: tuple[str, ...], vowels: VowelTable, reading: Reading
    ) -> Self:
        """With thresholds of one standard deviation of each vowel's frames within these speakers."""
        method = cls(features, vowels, reading, np.zeros(0))
        squares, freedom = np.zeros((len(vowels.names), len(features))), np.zeros((len(vowels.names), 1))
        for frames in speakers:
            labels, values = method.filtered(frames)
            np.add.at(squares, labels, (values - method._means(labels, values)[labels]) ** 2)
            freedom[:, 0] += np.maximum(np.bincount(labels, minlength=len(freedom)) - 1, 0)
        if not freedom.any():
            raise InputError("No frames lie near a vowel of the table. Check that it suits these speakers.")
        # A vowel that was hardly heard takes the spread of the others.
        overall = squares.sum(axis=0) / freedom.sum()
        return replace(method, thresholds=np.sqrt((squares + overall) / (freedom + 1)))

    def tuned(self, speakers: Sequence[pd.DataFrame]) -> Self:
        """Scale the thresholds to identify these speakers best, from clips after the first third of each."""
        clips, owners = [], []
        for number, frames in enumerate(speakers):
            rest = frames.iloc[len(frames) // 3 :]
            for start in range(0, len(rest), _FRAMES_A_CLIP)[:_TUNING_CLIPS]:
                clips.append(self.units(rest.iloc[start : start + _FRAMES_A_CLIP]))
                owners.append(number)
        templates = self.enrol([frames.iloc[: len(frames) // 3] for frames in speakers])

        def merit(factor: float) -> tuple[float, float]:
            scaled = replace(self, thresholds=factor * self.thresholds)
            scores = np.column_stack([scaled._votes(templates, *clip).sum(axis=1) for clip in clips])
            return credit(scores, np.array(owners)).mean(), -abs(np.log(factor))

        return replace(self, thresholds=max(_FACTORS, key=merit) * self.thresholds)

    def filtered(self, frames: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """The vowel and the formants of each frame that passes the filter."""
        labels, values = self._labelled(frames)
        return labels[labels >= 0], values[labels >= 0]

    def units(self, frames: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """The vowel and the formants of each thing that votes."""
        if self.reading.unit == "run":
            labels, values = self._labelled(frames)
            starts = np.flatnonzero(np.diff(labels, prepend=-2))
            lengths = np.diff(starts, append=len(labels))
            kept = (labels[starts] >= 0) & (lengths >= _SHORTEST_RUN)
            return labels[starts][kept], (np.add.reduceat(values, starts) / lengths[:, None])[kept]
        labels, values = self.filtered(frames)
        if self.reading.unit == "vowel":
            return np.unique(labels), self._means(labels, values)[np.unique(labels)]
        return labels, values

    def enrol(self, recordings: Sequence[pd.DataFrame]) -> np.ndarray:
        means = [self._means(*self.filtered(frames)) for frames in recordings]
        return np.reshape(means, (len(recordings), self.thresholds.size)).round().astype(np.uint16)

    def score(self, templates: np.ndarray, recordings: Sequence[pd.DataFrame]) -> np.ndarray:
        """A recording in which no frame passes the filter matches nobody, and scores -1."""
        scores = np.full((len(templates), len(recordings)), -1.0)
        for column, frames in zip(scores.T, recordings, strict=True):
            labels, values = self.units(frames)
            if len(labels):
                column[:] = self._votes(templates, labels, values).sum(axis=1) / len(labels)
        return scores

    def explain(self, known: pd.DataFrame, questioned: pd.DataFrame) -> dict[str, float]:
        """Each vowel's part of the score."""
        labels, values = self.units(questioned)
        if not len(labels):
            return {"no vowel": -1.0}
        votes = self._votes(self.enrol([known]), labels, values)[0] / len(labels)
        return {f"vowel {name}": float(vote) for name, vote in zip(self.vowels.names, votes, strict=True)}

    def state(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Self:
        table = state["vowels"]
        vowels = VowelTable(tuple(table["names"]), table["mean"], table["sd"])
        return cls(tuple(state["features"]), vowels, Reading(**state["reading"]), state["thresholds"])

    def _labelled(self, frames: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        values = feature_matrix(frames, self.features, logs=False, least=0)
        return self.vowels.label(values[:, :3], self.reading.width), values

    def _means(self, labels: np.ndarray, values: np.ndarray) -> np.ndarray:
        member = labels == np.arange(len(self.vowels.names))[:, None]
        return member @ values / np.maximum(member.sum(axis=1, keepdims=True), 1)

    def _votes(self, templates: np.ndarray, labels: np.ndarray, values: np.ndarray) -> np.ndarray:
        """The paper's equations 4 and 5, summed within each vowel: shape (templates, vowels)."""
        stored = np.reshape(templates, (len(templates), *self.thresholds.shape))
        votes = np.zeros(stored.shape[:2])
        for vowel in np.unique(labels):
            own = values[labels == vowel]
            matched = np.repeat(stored[:, vowel, :1] > 0, len(own), axis=1)
            for formant, threshold in enumerate(self.thresholds[vowel]):
                matched &= np.abs(stored[:, vowel, formant, None] - own[:, formant]) < threshold
            votes[:, vowel] = 2 * matched.sum(axis=1) - len(own)
        return votes
