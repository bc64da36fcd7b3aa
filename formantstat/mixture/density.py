"""A fitted mixture read as a density estimate."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from formantstat.errors import InputError
from formantstat.mixture.data import as_new_rows, as_rows
from formantstat.mixture.results import MclustFit

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class DensityFit(MclustFit):
    """mclust's `densityMclust`."""

    _title = "Density estimation via Gaussian finite mixture modeling"

    @property
    def density(self) -> np.ndarray:
        """The density at each row of the data."""
        return self.pdf(self.data)

    def pdf(self, new: Any) -> np.ndarray:
        return np.exp(self.mixture.log_density(as_new_rows(new, self.columns)))

    def cdf(self, values: Any) -> np.ndarray:
        """The distribution function of a one-dimensional fit."""
        from scipy.special import ndtr

        mean, deviation = self._univariate()
        return ndtr((as_rows(np.atleast_1d(values), 1) - mean) / deviation) @ self.pro

    def quantile(self, probabilities: Any) -> np.ndarray:
        """The inverse of `cdf`, by bisection between the components' own quantiles."""
        from scipy.special import ndtri

        wanted = as_rows(np.atleast_1d(probabilities), 1)
        if not ((wanted > 0) & (wanted < 1)).all():
            raise InputError("Probabilities must lie between 0 and 1.")
        mean, deviation = self._univariate()
        own = mean + deviation * ndtri(wanted)
        low, high = own.min(axis=1), own.max(axis=1)
        for _ in range(60):
            middle = (low + high) / 2
            below = self.cdf(middle) < wanted[:, 0]
            low, high = np.where(below, middle, low), np.where(below, high, middle)
        return high

    def plot(self, what: str = "density", *, columns: Sequence[str] | None = None) -> "Figure":
        return super().plot(what, columns=columns)

    def _univariate(self) -> tuple[np.ndarray, np.ndarray]:
        if self.d != 1:
            raise InputError("cdf and quantile need a fit to one column.")
        return self.mean[:, 0], np.sqrt(self.sigma[:, 0, 0])
