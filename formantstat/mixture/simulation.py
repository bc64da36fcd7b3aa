"""Drawing rows from a mixture, in the order in which mclust's `sim` uses R's random numbers."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from formantstat.errors import InputError
from formantstat.mixture.data import column_names
from formantstat.mixture.gaussian import Mixture
from formantstat.mixture.options import whole_number
from formantstat.mixture.r_random import RRandom

MOST_VALUES = 100_000_000


def sim(mixture: Mixture, n: int, *, seed: int = 1, columns: Sequence[str] | None = None) -> pd.DataFrame:
    """n rows, each after its component (from 1) in the column "group"."""
    n = whole_number(n, "n")
    if n * mixture.d > MOST_VALUES:
        raise InputError(
            f"At most {MOST_VALUES:,} values can be drawn at once. Draw several sets, with other seeds."
        )
    group, rows = draw(mixture, n, RRandom(seed))
    frame = pd.DataFrame(rows, columns=list(columns or column_names(None, mixture.d)))
    frame.insert(0, "group", group + 1, allow_duplicates=True)
    return frame


def draw(mixture: Mixture, n: int, random: RRandom) -> tuple[np.ndarray, np.ndarray]:
    """Components (n,), from 0, and rows (n, d)."""
    group = random.choose(mixture.pro, n)
    rows = np.empty((n, mixture.d))
    for k, size in enumerate(np.bincount(group, minlength=mixture.G).tolist()):
        noise = random.normal(size * mixture.d).reshape(mixture.d, size).T
        rows[group == k] = mixture.mean[k] + noise @ mixture.root[k]
    return group, rows
