"""A Gaussian mixture's parameters, and what follows from them alone."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from formantstat.errors import InputError
from formantstat.mixture import kernels
from formantstat.mixture.data import as_rows
from formantstat.mixture.lanes import WIDTH, aligned_zeros, from_blocks, to_blocks


@dataclass(frozen=True, eq=False)
class Mixture:
    """Weights `pro` (G,), means `mean` (G, d) and covariances `sigma` (G, d, d), whatever the model."""

    pro: np.ndarray
    mean: np.ndarray
    sigma: np.ndarray

    def __post_init__(self) -> None:
        for name in ("pro", "mean", "sigma"):
            values = np.array(getattr(self, name), dtype=float, order="C")
            if not np.isfinite(values).all():
                raise InputError(f"A mixture's {name} must be finite.")
            values.flags.writeable = False
            object.__setattr__(self, name, values)
        if self.mean.ndim != 2 or self.pro.shape != (self.G,) or self.sigma.shape != (self.G, self.d, self.d):
            raise InputError(
                "A mixture needs pro (G,), mean (G, d) and sigma (G, d, d), "
                f"not {self.pro.shape}, {self.mean.shape} and {self.sigma.shape}."
            )
        if (self.pro < 0).any() or abs(self.pro.sum() - 1) > 1e-6:
            raise InputError("A mixture's weights must be at least 0 and sum to 1. Divide pro by its sum.")

    @property
    def G(self) -> int:
        return self.mean.shape[0]

    @property
    def d(self) -> int:
        return self.mean.shape[1]

    @cached_property
    def root(self) -> np.ndarray:
        """Upper-triangular factors (G, d, d) with sigma = root' root."""
        try:
            return np.ascontiguousarray(np.linalg.cholesky(self.sigma, upper=True))
        except np.linalg.LinAlgError:
            raise InputError(
                "A covariance of this mixture is not positive definite. Refit it with prior=True."
            ) from None

    @cached_property
    def terms(self) -> np.ndarray:
        """The parameters in the form that `kernels.expectation` reads."""
        terms = np.zeros((self.G, self.d + 1, self.d + 1))
        kernels.fill_terms(self.pro.copy(), self.mean.copy(), self.root, terms)
        return terms

    @cached_property
    def is_diagonal(self) -> bool:
        return np.count_nonzero(self.sigma) == self.G * self.d

    def log_density(self, x: ArrayLike) -> np.ndarray:
        """The log density at each row of `x` (n, d)."""
        rows = as_rows(x, self.d)
        return self._expect(to_blocks(rows), len(rows), keep_z=False)[1]

    def responsibilities(self, x: ArrayLike) -> np.ndarray:
        """Each row's probability of belonging to each component, (n, G)."""
        rows = as_rows(x, self.d)
        return from_blocks(self._expect(to_blocks(rows), len(rows), keep_z=True)[0], len(rows))

    def statistics(self, x: ArrayLike) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Sums over rows, weighted by responsibility, of 1 (G,), of x (G, d) and of x x' (G, d, d)."""
        rows = as_rows(x, self.d)
        blocks = to_blocks(rows)
        z = self._expect(blocks, len(rows), keep_z=True)[0]
        count, mean, scatter = np.empty(self.G), np.empty(self.mean.shape), np.empty(self.sigma.shape)
        kernels.moments(blocks, z, False, count, mean, scatter, *kernels.moment_workspace(self.G, self.d))
        outer = mean[:, :, None] * mean[:, None, :]
        return count, count[:, None] * mean, scatter + count[:, None, None] * outer

    def marginal(self, columns: list[int]) -> "Mixture":
        """The mixture of these coordinates alone."""
        return Mixture(self.pro, self.mean[:, columns], self.sigma[:, columns][:, :, columns])

    def state(self) -> dict[str, Any]:
        return {"pro": self.pro, "mean": self.mean, "sigma": self.sigma}

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Self:
        return cls(state["pro"], state["mean"], state["sigma"])

    def _expect(self, blocks: np.ndarray, n: int, *, keep_z: bool) -> tuple[np.ndarray, np.ndarray]:
        z = aligned_zeros(len(blocks) if keep_z else 1, self.G, WIDTH)
        log_density = aligned_zeros(len(blocks), WIDTH)
        kernels.expectation(blocks, n, self.terms, self.is_diagonal, z, log_density)
        return z, log_density.ravel()[:n]
