"""The coordinates in which the start tree is grown. EM itself always sees the raw data."""

import numpy as np


def transform(x: np.ndarray, use: str) -> np.ndarray:
    """Rows (n, d) under one of mclust's choices of `hcUse`."""
    if use == "VARS":
        return x
    # R sums row after row, in extended precision. The last bit can decide between merges in rounded data.
    x = np.ascontiguousarray(x)
    centred = x - x.mean(axis=0, dtype=np.longdouble).astype(float)
    if use in ("STD", "PCR", "SVD"):
        spread = np.sqrt(np.square(centred).sum(axis=0, dtype=np.longdouble).astype(float) / (len(x) - 1))
        centred = centred / np.where(spread > 0, spread, 1)
    if use == "STD":
        return centred
    _, singular, axes = np.linalg.svd(centred, full_matrices=False)
    scores = centred @ axes.T
    if use in ("PCS", "PCR"):
        return scores
    divisor = np.sqrt(singular) if use == "SVD" else singular / np.sqrt(len(x))
    return scores * (1 / np.where(divisor > 0, divisor, 1))
