"""The conjugate prior of Fraley and Raftery (2007), as pseudo-observations added to the moments."""

import numpy as np

from formantstat.mixture.models import is_diagonal
from formantstat.mixture.options import Prior


class PseudoData:
    """What a prior adds to each component, so that the ordinary M-step gives the posterior mode."""

    def __init__(self, prior: Prior, x: np.ndarray, model: str, G: int) -> None:
        n, d = x.shape
        self._shrinkage = prior.shrinkage
        self._mean = x.mean(axis=0) if prior.mean is None else np.ravel(prior.mean).astype(float)
        dof = d + 2 if prior.dof is None else prior.dof
        if prior.scale is not None:
            scale = np.atleast_2d(prior.scale).astype(float)
        else:
            scale = np.atleast_2d(np.cov(x, rowvar=False)) / G ** (2 / d)
            scale = np.diag(np.diag(scale)) if n <= d else scale
        if is_diagonal(model):
            scale = np.eye(d) * np.diag(scale).mean()
        of_mean = float(prior.shrinkage > 0)
        self._scatter, self._count = scale, dof + d + 1 + of_mean

    def add_to(self, count: np.ndarray, mean: np.ndarray, scatter: np.ndarray) -> None:
        gap = mean - self._mean
        pull = self._shrinkage / (count + self._shrinkage)
        scatter += self._scatter + (pull * count)[:, None, None] * gap[:, :, None] * gap[:, None, :]
        mean -= pull[:, None] * gap
        count += self._count
