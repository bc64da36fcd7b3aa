"""Divide a score among features that are not independent."""

from collections.abc import Callable, Sequence

import numpy as np


def shares_of_score(features: Sequence[str], score_of: Callable[[range], float]) -> dict[str, float]:
    """What each feature adds to the score of those before it, averaged over both directions.

    `score_of` scores with only the features at those positions. The shares sum to the whole score.
    """
    count = len(features)
    forwards = np.diff([0.0, *(score_of(range(k + 1)) for k in range(count))])
    backwards = -np.diff([*(score_of(range(k, count)) for k in range(count)), 0.0])
    return dict(zip(features, ((forwards + backwards) / 2).tolist(), strict=True))
