"""Becker, Jessen and Grigoras (2008): independent full-covariance mixtures of formants and bandwidths."""

from typing import ClassVar

import numpy as np
import pandas as pd

from formantstat.mixture.gaussian import Mixture
from formantstat.speakers.background import fit_mixture
from formantstat.speakers.features import feature_matrix
from formantstat.speakers.gmm_ubm import GmmUbm


class Becker2008(GmmUbm):
    name: ClassVar[str] = "becker2008"
    description: ClassVar[str] = (
        "A full-covariance Gaussian mixture is fitted to the known speaker's formants and bandwidths, and "
        "another to the background speakers'. The score is the mean log ratio of their densities over the "
        "questioned frames."
    )
    preset: ClassVar[str] = "becker2008"
    min_frames: ClassVar[int] = 50
    usual_features: ClassVar[tuple[str, ...]] = ("F1", "F2", "F3", "B1", "B2", "B3")
    usual_components = 8

    @classmethod
    def matrix(cls, frames: pd.DataFrame, features: tuple[str, ...]) -> np.ndarray:
        return feature_matrix(frames, features, logs=False, least=cls.min_frames)

    def speaker_mixture(self, frames: pd.DataFrame) -> Mixture:
        # A saved system must also work where there is no R, and the engines give the same fit.
        engine = "auto" if self.engine == "mclust" else self.engine
        return fit_mixture(self.matrix(frames, self.features), self.ubm.G, engine, self.seed)
