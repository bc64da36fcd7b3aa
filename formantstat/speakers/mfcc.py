"""The yardstick: a conventional GMM-UBM on mel-frequency cepstra of the same vowel frames."""

from typing import ClassVar

import numpy as np
import pandas as pd

from formantstat.mixture.gaussian import Mixture
from formantstat.speakers.adaptation import adapt
from formantstat.speakers.features import feature_matrix, slopes
from formantstat.speakers.gmm_ubm import GmmUbm


class Mfcc(GmmUbm):
    name: ClassVar[str] = "mfcc"
    description: ClassVar[str] = (
        "A yardstick that uses no formants. A diagonal Gaussian mixture of the background speakers' "
        "mel-frequency cepstra and their slopes has its means adapted to the known speaker, and the score is "
        "the mean log ratio."
    )
    preset: ClassVar[str] = "mfcc"
    usual_features = tuple(f"C{number}" for number in range(1, 17))
    usual_components = 64
    model = "VVI"

    @classmethod
    def matrix(cls, frames: pd.DataFrame, features: tuple[str, ...]) -> np.ndarray:
        values = feature_matrix(frames, features, logs=False, least=cls.min_frames)
        # A channel's response adds a constant to the cepstrum.
        return np.hstack([values - values.mean(axis=0), slopes(frames, values)])

    def speaker_mixture(self, frames: pd.DataFrame) -> Mixture:
        return Mixture(self.ubm.pro, adapt(self.ubm, self.matrix(frames, self.features)).mean, self.ubm.sigma)
