"""Fit mixtures to speech: one speaker's, or the universal background model (UBM) of many."""

import hashlib
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from formantstat.errors import FitError
from formantstat.mixture.clustering import mclust
from formantstat.mixture.gaussian import Mixture
from formantstat.mixture.options import Control
from formantstat.speakers.protocol import Sample

_BRIEF_START_ROWS, _BRIEF_ITERATIONS = 1000, 8


def in_content_order(background: Sequence[Sample], features: Sequence[str]) -> list[Sample]:
    """An order that neither the speakers' names nor the manifest's rows can change."""

    def digest(sample: Sample) -> bytes:
        # Rounding keeps the order when a table has been through a text file.
        head = sample.frames[features[0]].to_numpy(dtype=float)[:200].round()
        return hashlib.sha256(head.tobytes() + str(len(sample.frames)).encode()).digest()

    return sorted(background, key=digest)


def pooled_rows(
    background: Sequence[Sample], to_matrix: Callable[[pd.DataFrame], np.ndarray], most: int
) -> np.ndarray:
    """About `most` rows at most, evenly spread, with no recording giving more than its share."""
    share = -(-most // len(background))
    matrices = (to_matrix(sample.frames) for sample in background)
    return np.vstack(
        [rows[np.linspace(0, len(rows) - 1, min(share, len(rows))).astype(int)] for rows in matrices]
    )


def fit_mixture(rows: np.ndarray, components: int, engine: str, seed: int, *, model: str = "VVV") -> Mixture:
    """mclust's fit or, if a component collapses, its fit under the default prior."""
    try:
        return mclust(rows, G=components, model_names=model, engine=engine, seed=seed).mixture
    except FitError:
        return mclust(rows, G=components, model_names=model, engine=engine, seed=seed, prior=True).mixture


def fit_briefly(rows: np.ndarray, components: int, engine: str, seed: int) -> Mixture:
    """A few EM steps under the default prior. A UBM that only sorts frames does no better for converging."""
    return mclust(
        rows,
        G=components,
        model_names="VVV" if rows.shape[1] > 1 else "V",
        prior=True,
        control=Control(itmax=_BRIEF_ITERATIONS),
        subset=min(len(rows), max(_BRIEF_START_ROWS, 2 * components)),
        engine=engine,
        seed=seed,
    ).mixture
