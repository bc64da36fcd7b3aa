"""Maximum a posteriori (MAP) adaptation of a full-covariance UBM to one speaker."""

from typing import ClassVar

import numpy as np
import pandas as pd

from formantstat.mixture.gaussian import Mixture
from formantstat.speakers.features import feature_matrix
from formantstat.speakers.gmm_ubm import GmmUbm


def adapt(ubm: Mixture, rows: np.ndarray, relevance: float = 16.0) -> Mixture:
    """Pool the rows' statistics with `relevance` frames of each component's own."""
    count, first, second = ubm.statistics(rows)
    total = count + relevance
    mean = (first + relevance * ubm.mean) / total[:, None]
    square = (second + relevance * (ubm.sigma + _outer(ubm.mean))) / total[:, None, None]
    weight = count + relevance * ubm.G * ubm.pro
    return Mixture(weight / weight.sum(), mean, square - _outer(mean))


def _outer(means: np.ndarray) -> np.ndarray:
    return means[:, :, None] * means[:, None, :]


class Adapted(GmmUbm):
    name: ClassVar[str] = "map"
    description: ClassVar[str] = (
        "The background speakers' full-covariance Gaussian mixture of log formants and bandwidths is adapted "
        "to the known speaker. The score is the mean log ratio of the two densities over the questioned "
        "frames."
    )
    preset: ClassVar[str] = "default"
    usual_features = ("F1", "F2", "F3", "F4", "B1", "B2", "B3", "B4")
    usual_components = 16

    @classmethod
    def matrix(cls, frames: pd.DataFrame, features: tuple[str, ...]) -> np.ndarray:
        return feature_matrix(frames, features, logs=True, least=cls.min_frames)

    def speaker_mixture(self, frames: pd.DataFrame) -> Mixture:
        return adapt(self.ubm, self.matrix(frames, self.features))
