"""How often the right speaker comes first."""

import numpy as np


def credit(scores: np.ndarray, owners: np.ndarray) -> np.ndarray:
    """For each column of `scores` (speakers, clips): 1 if the row in `owners` is highest, and else 0.

    A first place shared by k speakers earns 1/k, as a guess among them would. A clip with NaN earns 0.
    """
    first = scores == scores.max(axis=0)
    return first[owners, np.arange(len(owners))] / np.maximum(first.sum(axis=0), 1)
