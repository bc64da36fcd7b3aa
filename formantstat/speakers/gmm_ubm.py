"""What the GMM-UBM methods share: a mixture for each known recording, scored against the background's."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from formantstat.mixture.engines import jobs_for, resolve_engine
from formantstat.mixture.gaussian import Mixture
from formantstat.mixture.scoring import mean_log_densities
from formantstat.parallel import map_jobs
from formantstat.speakers.background import fit_mixture, in_content_order, pooled_rows
from formantstat.speakers.features import choose_features
from formantstat.speakers.protocol import Options, Sample
from formantstat.speakers.shares import shares_of_score

_MOST_BACKGROUND_ROWS = 100_000
_RECORDINGS_AT_ONCE = 256


@dataclass(frozen=True, eq=False)
class GmmUbm(ABC):
    """The score is the mean log ratio of the speaker's density to the UBM's, over the questioned frames."""

    features: tuple[str, ...]
    ubm: Mixture
    engine: str
    seed: int

    copies: ClassVar[int] = 0
    min_frames: ClassVar[int] = 20
    usual_features: ClassVar[tuple[str, ...]]
    usual_components: ClassVar[int]
    model: ClassVar[str] = "VVV"

    @classmethod
    @abstractmethod
    def matrix(cls, frames: pd.DataFrame, features: tuple[str, ...]) -> np.ndarray:
        """The rows that the mixtures describe: one column for each feature, or several sets of those."""

    @abstractmethod
    def speaker_mixture(self, frames: pd.DataFrame) -> Mixture:
        """The mixture of one known recording."""

    @classmethod
    def train(cls, background: Sequence[Sample], options: Options) -> Self:
        features = choose_features(background, options, cls.usual_features)
        samples = in_content_order(background, features)
        rows = pooled_rows(samples, lambda frames: cls.matrix(frames, features), _MOST_BACKGROUND_ROWS)
        engine, components = resolve_engine(options.engine), options.components or cls.usual_components
        ubm = options.ubm or fit_mixture(rows, components, engine, options.seed, model=cls.model)
        return cls(features, ubm, engine, options.seed)

    def enrol(self, recordings: Sequence[pd.DataFrame]) -> np.ndarray:
        with jobs_for(self.engine):
            templates = map_jobs(self._template, recordings, threads=True)
        return np.array(templates).reshape(len(recordings), len(self._pack(self.ubm)))

    def score(self, templates: np.ndarray, recordings: Sequence[pd.DataFrame]) -> np.ndarray:
        mixtures = [self.ubm, *map(self.unpack, templates)]
        scores = np.empty((len(templates), len(recordings)))
        for start in range(0, len(recordings), _RECORDINGS_AT_ONCE):
            batch = slice(start, start + _RECORDINGS_AT_ONCE)
            densities = mean_log_densities(
                mixtures, [self.matrix(each, self.features) for each in recordings[batch]]
            )
            scores[:, batch] = densities[1:] - densities[0]
        return scores

    def explain(self, known: pd.DataFrame, questioned: pd.DataFrame) -> dict[str, float]:
        speaker, rows = self.speaker_mixture(known), self.matrix(questioned, self.features)
        count = len(self.features)

        def score_of(chosen: range) -> float:
            columns = [column for column in range(self.ubm.d) if column % count in chosen]
            own, population = (
                each.marginal(columns).log_density(rows[:, columns]) for each in (speaker, self.ubm)
            )
            return float(np.mean(own - population))

        return shares_of_score(self.features, score_of)

    def unpack(self, template: np.ndarray) -> Mixture:
        """The mixture that a template holds."""
        components, d = self.ubm.mean.shape
        pro, mean, spread = np.split(np.asarray(template, dtype=float), [components, components * (1 + d)])
        sigma = np.zeros((components, d, d))
        rows, columns = self._free_cells()
        sigma[:, rows, columns] = sigma[:, columns, rows] = spread.reshape(components, -1)
        return Mixture(pro, mean.reshape(components, d), sigma)

    def state(self) -> dict[str, Any]:
        return {
            "features": list(self.features),
            "ubm": self.ubm.state(),
            "engine": self.engine,
            "seed": self.seed,
        }

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Self:
        return cls(tuple(state["features"]), Mixture.from_state(state["ubm"]), state["engine"], state["seed"])

    def _template(self, frames: pd.DataFrame) -> np.ndarray:
        return self._pack(self.speaker_mixture(frames))

    def _pack(self, mixture: Mixture) -> np.ndarray:
        rows, columns = self._free_cells()
        return np.concatenate([mixture.pro, mixture.mean.ravel(), mixture.sigma[:, rows, columns].ravel()])

    def _free_cells(self) -> tuple[np.ndarray, ...]:
        return np.triu_indices(self.ubm.d) if self.model == "VVV" else np.diag_indices(self.ubm.d)
