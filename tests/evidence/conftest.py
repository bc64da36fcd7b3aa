import numpy as np
import pandas as pd
import pytest


def _simulate(speakers=12, recordings=2, separation=3.0, seed=0, prefix="s"):
    """Every pair of recordings, with unit-variance normal scores. The true ln LR is d (score - d / 2)."""
    owner = np.repeat(np.arange(speakers), recordings)
    first, second = np.triu_indices(len(owner), 1)
    same = owner[first] == owner[second]
    return pd.DataFrame(
        {
            "known": [f"{prefix}-{number}" for number in first],
            "questioned": [f"{prefix}-{number}" for number in second],
            "known_speaker": [f"{prefix}{number}" for number in owner[first]],
            "questioned_speaker": [f"{prefix}{number}" for number in owner[second]],
            "same_speaker": same,
            "score": np.random.default_rng(seed).normal(separation * same),
        }
    )


@pytest.fixture(scope="session")
def simulate():
    return _simulate
