"""How a recording's adapted mixture departs from the UBM, as one long vector (a supervector)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from formantstat.mixture.gaussian import Mixture
from formantstat.speakers.adaptation import adapt

_RELEVANCE = 32.0
# A channel moves a component's mean more than it changes its shape.
_WEIGHT_OF_SHAPES = 1.4


@dataclass(frozen=True, eq=False)
class Departure:
    """For each component, the change in its weight, its mean and the logarithm of its covariance.

    But for the shapes' weight, a small departure's squared length is twice its Kullback-Leibler divergence.
    """

    ubm: Mixture

    def of(self, rows: np.ndarray) -> np.ndarray:
        """The supervector of one recording's rows (frames, d)."""
        ubm, whiten = self.ubm, self._whiten
        own = adapt(ubm, rows, _RELEVANCE)
        means = np.einsum("gij,gj->gi", whiten, own.mean - ubm.mean)
        variances, axes = np.linalg.eigh(whiten @ own.sigma @ whiten.mT)
        logs = axes * np.log(variances)[:, None] @ axes.mT
        first, second = np.triu_indices(ubm.d)
        shapes = _WEIGHT_OF_SHAPES * logs[:, first, second] * np.where(first == second, np.sqrt(0.5), 1)
        weights = 2 * (np.sqrt(own.pro / ubm.pro) - 1)
        return (np.sqrt(ubm.pro)[:, None] * np.column_stack([weights, means, shapes])).ravel()

    @cached_property
    def owners(self) -> np.ndarray:
        """How much of each coordinate belongs to each feature, (length, d). Each row sums to 1."""
        ubm, single = self.ubm, np.eye(self.ubm.d)
        first, second = np.triu_indices(ubm.d)
        shared = np.vstack([single, (single[first] + single[second]) / 2])
        # A weight belongs to the features that set its component apart from the others.
        apart = (ubm.mean - ubm.pro @ ubm.mean) ** 2 / (ubm.pro @ np.diagonal(ubm.sigma, 0, 1, 2)) + 1e-9
        return np.vstack([np.vstack([each / each.sum(), shared]) for each in apart])

    @cached_property
    def _whiten(self) -> np.ndarray:
        """Of all whitening matrices (G, d, d), those that keep each coordinate closest to its feature."""
        scale = np.sqrt(np.diagonal(self.ubm.sigma, 0, 1, 2))[:, None]
        variances, axes = np.linalg.eigh(self.ubm.sigma / scale / scale.mT)
        return axes / np.sqrt(variances)[:, None] @ axes.mT / scale
