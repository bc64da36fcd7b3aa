"""The default method: adapt mixtures of several views of the voice to each recording, and compare them."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from formantstat.errors import InputError
from formantstat.mixture.engines import jobs_for
from formantstat.mixture.gaussian import Mixture
from formantstat.parallel import map_jobs
from formantstat.speakers.background import fit_briefly, in_content_order, pooled_rows
from formantstat.speakers.departure import Departure
from formantstat.speakers.features import choose_features, feature_matrix, has_movement, slopes
from formantstat.speakers.protocol import Options, Sample
from formantstat.speakers.whitened import WhitenedCosine

# The higher bandwidths move mostly at random.
_MOVING = re.compile(r"F\d|B1")
_SLOPE_REACH_SECONDS = 0.02
# These lie where speech is loudest, so noise and a channel's response change them least.
_LOW_BAND = ("F1", "B1", "F0")
_COMPONENTS, _LOW_BAND_COMPONENTS = 32, 16
_ROWS_A_COMPONENT = 300
_MOST_BACKGROUND_ROWS = 12_000
_PARTS_OF_A_RECORDING = 4
_MOST_DIVIDED_RECORDINGS = 100


@dataclass(frozen=True, eq=False)
class View:
    """A UBM of some `columns` of the method's matrix, and the way to compare its adaptations."""

    columns: list[int]
    departure: Departure
    cosine: WhitenedCosine

    def state(self) -> dict[str, Any]:
        return {"columns": self.columns, "ubm": self.departure.ubm.state(), **self.cosine.state()}

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Self:
        departure = Departure(Mixture.from_state(state["ubm"]))
        return cls(list(state["columns"]), departure, WhitenedCosine.from_state(state))


@dataclass(frozen=True, eq=False)
class Supervector:
    """The score is the mean of the views'. The matrix holds log `features`, then the slopes of `moving`."""

    features: tuple[str, ...]
    moving: tuple[str, ...]
    views: tuple[View, ...]

    name: ClassVar[str] = "supervector"
    description: ClassVar[str] = (
        "The background speakers' full-covariance Gaussian mixtures of the features and their movement are "
        "adapted to each recording. The adaptations are compared, discounting what also changes with the "
        "channel and within a speaker. The score is how much more alike the two are than each is to the "
        "background speakers, in standard deviations."
    )
    preset: ClassVar[str] = "default"
    copies: ClassVar[int] = 8
    min_frames: ClassVar[int] = 20
    usual_features: ClassVar[tuple[str, ...]] = ("F1", "F2", "F3", "F4", "B1", "B2", "B3", "B4", "F0")

    @property
    def ubm(self) -> Mixture:
        """That of the view of everything."""
        return self.views[0].departure.ubm

    @classmethod
    def train(cls, background: Sequence[Sample], options: Options) -> Self:
        features = choose_features(background, options, cls.usual_features)
        samples = in_content_order(background, features)
        if len({sample.speaker for sample in samples}) < 2:
            raise InputError("This method needs at least two background speakers. Add speakers.")
        if options.ubm:
            matrix = partial(_matrix, features, (), 1)
            return cls(features, (), (_fit_view(samples, matrix, list(range(len(features))), options.ubm),))

        moving = _moving(samples, features)
        matrix = partial(_matrix, features, moving, 1)
        rows = pooled_rows(samples, matrix, _MOST_BACKGROUND_ROWS)

        def fit(plan: tuple[list[int], int]) -> View:
            columns, most = plan
            components = options.components or min(most, max(1, len(rows) // _ROWS_A_COMPONENT))
            ubm = fit_briefly(rows[:, columns], components, options.engine, options.seed)
            return _fit_view(samples, matrix, columns, ubm)

        with jobs_for(options.engine):
            return cls(features, moving, tuple(map_jobs(fit, _plan_views(features, moving), threads=True)))

    def enrol(self, recordings: Sequence[pd.DataFrame]) -> np.ndarray:
        vectors = [np.empty((len(recordings), len(view.cosine.centre))) for view in self.views]
        for at, frames in enumerate(recordings):
            rows = _matrix(self.features, self.moving, self.min_frames, frames)
            for view, own in zip(self.views, vectors, strict=True):
                own[at] = view.departure.of(rows[:, view.columns])
        return np.hstack([view.cosine.templates(own) for view, own in zip(self.views, vectors, strict=True)])

    def score(self, templates: np.ndarray, recordings: Sequence[pd.DataFrame]) -> np.ndarray:
        known, questioned = self._by_view(templates), self._by_view(self.enrol(recordings))
        return np.mean(list(map(WhitenedCosine.score, known, questioned)), axis=0)

    def explain(self, known: pd.DataFrame, questioned: pd.DataFrame) -> dict[str, float]:
        """The score is a sum over coordinates, and each belongs to one or two features or their slopes."""
        names, shares = (*self.features, *self.moving), dict.fromkeys(self.features, 0.0)
        for view, pair in zip(self.views, self._by_view(self.enrol([known, questioned])), strict=True):
            for column, share in zip(
                view.columns, view.cosine.terms(pair) @ view.departure.owners, strict=True
            ):
                shares[names[column]] += float(share) / len(self.views)
        return shares

    def state(self) -> dict[str, Any]:
        views = {str(number): view.state() for number, view in enumerate(self.views)}
        return {"features": list(self.features), "moving": list(self.moving), "views": views}

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Self:
        views = tuple(View.from_state(state["views"][str(number)]) for number in range(len(state["views"])))
        return cls(tuple(state["features"]), tuple(state["moving"]), views)

    def _by_view(self, templates: np.ndarray) -> list[np.ndarray]:
        ends = np.cumsum([view.cosine.template_length for view in self.views])
        return np.split(np.asarray(templates), ends[:-1], axis=1)


def _matrix(features: Sequence[str], moving: Sequence[str], least: int, frames: pd.DataFrame) -> np.ndarray:
    values = feature_matrix(frames, features, logs=True, least=least)
    if not moving:
        return values
    if not has_movement(frames):
        raise InputError(
            "This system reads how formants move, and a recording's frames do not follow one another in "
            "time. Give its audio, or a table with a time column and every frame, in order."
        )
    columns = [features.index(name) for name in moving]
    return np.hstack([values, slopes(frames, values[:, columns], _SLOPE_REACH_SECONDS)])


def _moving(samples: Sequence[Sample], features: Sequence[str]) -> tuple[str, ...]:
    """The features that change from frame to frame. Tables of separate points have none."""
    names = [name for name in features if _MOVING.fullmatch(name)]
    if not (names and all(has_movement(sample.frames) for sample in samples)):
        return ()
    changing = np.mean([(np.diff(one.frames[names], axis=0) != 0).mean(axis=0) for one in samples], axis=0)
    return tuple(name for name, share in zip(names, changing, strict=True) if share > 0.5)


def _plan_views(features: Sequence[str], moving: Sequence[str]) -> list[tuple[list[int], int]]:
    """The columns and greatest number of components of: everything, the vocal tract, and the low band."""
    names = [*features, *moving]
    plans = [(list(range(len(names))), _COMPONENTS)]
    if {"F0", "F1"} <= set(features) and not set(features) <= set(_LOW_BAND):
        plans.append(([at for at, name in enumerate(names) if name != "F0"], _COMPONENTS))
        plans.append(([at for at, name in enumerate(names) if name in _LOW_BAND], _LOW_BAND_COMPONENTS))
    return plans


def _fit_view(
    samples: Sequence[Sample], matrix: Callable[[pd.DataFrame], np.ndarray], columns: list[int], ubm: Mixture
) -> View:
    departure, speakers, parts = Departure(ubm), defaultdict(list), []
    for at, sample in enumerate(samples):
        rows = matrix(sample.frames)[:, columns]
        speakers[sample.speaker].append(departure.of(rows))
        if at < _MOST_DIVIDED_RECORDINGS and len(rows) >= _PARTS_OF_A_RECORDING:
            parts.append(
                np.array([departure.of(part) for part in np.array_split(rows, _PARTS_OF_A_RECORDING)])
            )
    return View(columns, departure, WhitenedCosine.fit([np.array(own) for own in speakers.values()], parts))
