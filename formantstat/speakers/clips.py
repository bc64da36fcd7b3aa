"""Identification's default: adapted mixtures of formants and cepstra, scored by one matrix product.

Each frame is shared among the UBM's components once, whoever the candidate is. A clip's log ratio is then
linear in its statistics, so a speaker's template can hold the coefficients.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import pandas as pd

from formantstat.errors import FitError, InputError
from formantstat.mixture.engines import jobs_for
from formantstat.mixture.gaussian import Mixture
from formantstat.parallel import map_jobs
from formantstat.speakers.background import fit_mixture, in_content_order, pooled_rows
from formantstat.speakers.features import choose_features, feature_matrix, slopes
from formantstat.speakers.protocol import Options, Sample

_CEPSTRUM = re.compile(r"C\d+")
_SLOPED_CEPSTRA = 14
_MOST_BACKGROUND_ROWS = 60_000
_ROWS_A_COMPONENT_AND_COLUMN = 15
# The UBM counts for this many frames in a component's mean (twice as many in its weight), and for each column
# in its covariance.
_RELEVANCE, _RELEVANCE_A_COLUMN = 8.0, 1.6
# A component's weight tells as much of the words as of the speaker.
_TRUST_IN_WEIGHTS = 0.5
_CROWDING = 0.3


class _Plan(NamedTuple):
    name: str
    columns: list[int]
    weight: float
    most_components: int


@dataclass(frozen=True, eq=False)
class View:
    """A UBM of some of the `columns` of the method's matrix. Its score counts `weight` times."""

    name: str
    columns: list[int]
    weight: float
    ubm: Mixture

    @cached_property
    def _whiten(self) -> np.ndarray:
        return np.linalg.inv(self.ubm.root).transpose(0, 2, 1)

    @cached_property
    def _upper(self) -> np.ndarray:
        return np.triu(np.ones((self.ubm.d, self.ubm.d), dtype=bool))

    @property
    def size(self) -> int:
        return self.ubm.G * (1 + self.ubm.d + int(self._upper.sum()))

    def statistics(self, matrix: np.ndarray) -> np.ndarray:
        """A clip's mean moments, in the order of `coefficients`."""
        count, first, second = self._moments(matrix)
        # The frames of one long vowel repeat each other, so a crowded component's frames count for less.
        worth = (count + 2)[:, None] ** -_CROWDING
        parts = [(worth * moments).ravel() for moments in (count[:, None], first, second[:, self._upper])]
        return np.concatenate(parts) / parts[0].sum()

    def coefficients(self, matrix: np.ndarray) -> np.ndarray:
        """Adapt the UBM to a speaker, and expand the log ratio of each component in powers of the frame."""
        count, first, second = self._moments(matrix)
        identity, prior = np.eye(self.ubm.d), _RELEVANCE_A_COLUMN * self.ubm.d
        mean = first / (count + _RELEVANCE)[:, None]
        scatter = second - first[:, :, None] * mean[:, None, :]
        sigma = (scatter + prior * identity) / (count + prior)[:, None, None]
        weights = count + 2 * _RELEVANCE * self.ubm.G * self.ubm.pro
        precision = np.linalg.inv(sigma)
        linear = np.einsum("gij,gj->gi", precision, mean)
        constant = _TRUST_IN_WEIGHTS * np.log(weights / weights.sum() / self.ubm.pro)
        constant -= (np.linalg.slogdet(sigma)[1] + (linear * mean).sum(axis=1)) / 2
        # A cell off the diagonal stands for its mirror image too.
        quadratic = ((identity - precision) * (1 - identity / 2))[:, self._upper]
        return self.weight * np.concatenate([constant, linear.ravel(), quadratic.ravel()])

    def _moments(self, matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Sums of 1, z and z z', where z is standard normal under each component."""
        count, first, second = self.ubm.statistics(matrix[:, self.columns])
        mean = self.ubm.mean
        centred = first - count[:, None] * mean
        second = second - centred[:, :, None] * mean[:, None, :] - mean[:, :, None] * first[:, None, :]
        whiten = self._whiten
        return count, np.einsum("gij,gj->gi", whiten, centred), whiten @ second @ whiten.transpose(0, 2, 1)


@dataclass(frozen=True, eq=False)
class Clips:
    """The score is a weighted mean, over the views, of the log ratio for each frame."""

    features: tuple[str, ...]
    views: tuple[View, ...]

    name: ClassVar[str] = "clips"
    description: ClassVar[str] = (
        "Made for ranking speakers on short clips. Full-covariance Gaussian mixtures of the vowels' formants "
        "and, given audio, their cepstra are adapted to each speaker. It also recognises the microphone."
    )
    preset: ClassVar[str] = "clips"
    copies: ClassVar[int] = 0
    min_frames: ClassVar[int] = 10
    usual_features: ClassVar[tuple[str, ...]] = (
        *("F1", "F2", "F3", "F4", "B1", "B2", "B3", "B4", "F0"),
        *(f"C{number}" for number in range(1, 23)),
    )

    @classmethod
    def train(cls, background: Sequence[Sample], options: Options) -> Self:
        features = choose_features(background, options, cls.usual_features)
        samples = in_content_order(background, features)
        rows = pooled_rows(samples, lambda frames: _matrix(frames, features), _MOST_BACKGROUND_ROWS)
        plans = _plan_views(features)
        total = sum(plan.weight for plan in plans)
        with jobs_for(options.engine):
            views = map_jobs(partial(_fit_view, rows, options, total), plans, threads=True)
        return cls(features, tuple(views))

    def enrol(self, recordings: Sequence[pd.DataFrame]) -> np.ndarray:
        templates = np.empty((len(recordings), sum(view.size for view in self.views)), np.float32)
        for template, frames in zip(templates, recordings, strict=True):
            matrix = _matrix(frames, self.features)
            template[:] = np.concatenate([view.coefficients(matrix) for view in self.views])
        return templates

    def score(self, templates: np.ndarray, recordings: Sequence[pd.DataFrame]) -> np.ndarray:
        statistics = np.empty((len(recordings), templates.shape[1]), np.float32)
        for row, frames in zip(statistics, recordings, strict=True):
            matrix = _matrix(frames, self.features)
            row[:] = np.concatenate([view.statistics(matrix) for view in self.views])
        return (templates @ statistics.T).astype(float)

    def explain(self, known: pd.DataFrame, questioned: pd.DataFrame) -> dict[str, float]:
        """Each view's part of the score."""
        first, second = _matrix(known, self.features), _matrix(questioned, self.features)
        return {view.name: float(view.coefficients(first) @ view.statistics(second)) for view in self.views}

    def state(self) -> dict[str, Any]:
        views = [{"columns": view.columns, "weight": view.weight, **view.ubm.state()} for view in self.views]
        names = [view.name for view in self.views]
        return {"features": list(self.features), "views": dict(zip(names, views, strict=True))}

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Self:
        views = (
            View(name, list(own["columns"]), own["weight"], Mixture.from_state(own))
            for name, own in state["views"].items()
        )
        return cls(tuple(state["features"]), tuple(views))


def _cepstra(features: Sequence[str]) -> list[int]:
    return [at for at, name in enumerate(features) if _CEPSTRUM.fullmatch(name)]


def _matrix(frames: pd.DataFrame, features: Sequence[str]) -> np.ndarray:
    """The features, and then the slopes of the first few cepstra."""
    values = feature_matrix(frames, features, logs=True, least=Clips.min_frames)
    if not (sloped := _cepstra(features)[:_SLOPED_CEPSTRA]):
        return values
    if "time" not in frames:
        raise InputError("A table has cepstra but no time column, which their slopes need. Add it.")
    return np.hstack([values, slopes(frames, values[:, sloped])])


def _plan_views(features: Sequence[str]) -> list[_Plan]:
    cepstra = _cepstra(features)
    formants = [at for at, name in enumerate(features) if at not in cepstra and name != "F0"]
    sloped = [len(features) + at for at in range(min(len(cepstra), _SLOPED_CEPSTRA))]
    plans = [
        _Plan("formants", formants, 0.2, 24),
        _Plan("formants and F0", [*formants, features.index("F0")] if "F0" in features else [], 0.1, 12),
        # These two divide speech differently, and so make different mistakes.
        _Plan("fine spectrum", cepstra + sloped[:10], 1.0, 20),
        _Plan("moving spectrum", cepstra[:_SLOPED_CEPSTRA] + sloped, 1.0, 20),
    ]
    return [plan for plan in plans if plan.columns]


def _fit_view(rows: np.ndarray, options: Options, total: float, plan: _Plan) -> View:
    name, columns, weight, most = plan
    affordable = max(1, len(rows) // (_ROWS_A_COMPONENT_AND_COLUMN * len(columns)))
    ubm = fit_at_most(rows[:, columns], options.components or min(most, affordable), options)
    return View(name, columns, weight / total, ubm)


def fit_at_most(rows: np.ndarray, components: int, options: Options) -> Mixture:
    """A full-covariance mixture, with half the components each time that the rows cannot support them."""
    model = "VVV" if rows.shape[1] > 1 else "V"
    try:
        return fit_mixture(rows, components, options.engine, options.seed, model=model)
    except FitError:
        if components == 1:
            raise
    return fit_at_most(rows, components // 2, options)
