"""The conjugate prior of Fraley and Raftery (2007), as pseudo-observations added to the moments.

For EII, EEI, EVI, EEV and VEV mclust departs from the textbook posterior mode, and for the first four its
`mstep` differs from the M-step inside its `me`. The rules here were read off its output, and copy it.
"""

import numpy as np

from formantstat.mixture.models import is_diagonal
from formantstat.mixture.options import Prior


class PseudoData:
    """What a prior adds to each component, so that the ordinary M-step gives mclust's estimate."""

    def __init__(self, prior: Prior, x: np.ndarray, model: str, G: int, *, in_em: bool) -> None:
        n, d = x.shape
        self._shrinkage = prior.shrinkage
        self._mean = x.mean(axis=0) if prior.mean is None else np.ravel(prior.mean).astype(float)
        if prior.scale is not None:
            scale = np.atleast_2d(prior.scale).astype(float)
        else:
            scale = np.atleast_2d(np.cov(x, rowvar=False)) / G ** (2 / d)
            scale = np.diag(np.diag(scale)) if n <= d else scale
        if is_diagonal(model):
            scale = np.eye(d) * np.diag(scale).mean()

        dof = d + 2
        once_per_mean = 0 if in_em else G
        # Each component's share of the scale, and its pseudo-count.
        share, self._count = {
            "E": (1 / G, (dof + G + 2) / G),
            "V": (1, dof + 3),
            "EII": (0, (dof + G * d + 2) / (G * d)),
            "VII": (1 / d, (dof + d + 2) / d),
            "EEI": (1 / G, (dof + 2 + once_per_mean) / G),
            "VEI": (1, (dof + 3) / d),
            "EVI": (1, (dof + 2 + once_per_mean) / G),
            "VVI": (1, dof + 3),
            "EEE": (1 / G, (dof + G + d + 1) / G),
            "EEV": (1, (dof + d + 1 + in_em) / G),
            "VEV": (1, 0),
            "VVV": (1, dof + d + 2),
        }[model]
        self._scatter = share * scale
        self._ignores_mean = model == "EEV" and not in_em
        self._moves_mean = model != "EEI" and not self._ignores_mean
        self._about_moved_mean = model == "EII" and not in_em

    def add_to(self, count: np.ndarray, mean: np.ndarray, scatter: np.ndarray) -> None:
        gap = mean - self._mean
        pull = self._shrinkage / (count + self._shrinkage)
        scatter += self._scatter
        if not self._ignores_mean:
            weight = count * (pull + pull**2 if self._about_moved_mean else pull)
            scatter += weight[:, None, None] * gap[:, :, None] * gap[:, None, :]
        if self._moves_mean:
            mean -= pull[:, None] * gap
        count += self._count
