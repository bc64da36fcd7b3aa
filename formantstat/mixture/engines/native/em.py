"""The EM loop that all the covariance models share, with mclust's stopping rule."""

import math

import numpy as np

from formantstat.mixture import kernels
from formantstat.mixture.engines.native import linear
from formantstat.mixture.engines.native.covariances import covariance_step
from formantstat.mixture.engines.native.priors import PseudoData
from formantstat.mixture.engines.protocol import Code
from formantstat.mixture.gaussian import Mixture
from formantstat.mixture.lanes import WIDTH, aligned_zeros, to_blocks
from formantstat.mixture.models import is_diagonal
from formantstat.mixture.options import ROOT_EPS, Control, Prior


class Rows:
    """Data laid out once, for every fit that is made to them."""

    def __init__(self, x: np.ndarray) -> None:
        self.x = x
        self.n, self.d = x.shape
        self.blocks = to_blocks(x)


class Fitter:
    """One model's parameters and working memory. Responsibilities `z` are in blocks."""

    def __init__(self, rows: Rows, model: str, G: int, prior: Prior | None, control: Control) -> None:
        d = rows.d
        self._rows, self._control, self._diagonal = rows, control, is_diagonal(model)
        self._update_covariances = covariance_step(model, G, d, control)
        self._prior = None if prior is None else PseudoData(prior, rows.x, model, G)
        self._count, self._mean = np.empty(G), np.empty((G, d))
        self._scatter, self._root = np.zeros((2, G, d, d))
        self._terms = np.zeros((G, d + 1, d + 1))
        self._workspace = kernels.moment_workspace(G, d)
        self.pro = np.full(G, 1 / G)
        self.loglik = math.nan

    def maximise(self, z: np.ndarray) -> int:
        """The M-step. Returns a `Code`'s number."""
        blocks, count, mean, scatter, root = (
            self._rows.blocks,
            self._count,
            self._mean,
            self._scatter,
            self._root,
        )
        kernels.moments(blocks, z, self._diagonal, count, mean, scatter, *self._workspace)
        if min(count.tolist()) <= ROOT_EPS:
            return Code.EMPTY
        if not self._control.equal_pro:
            np.divide(count, self._rows.n, out=self.pro)
        if self._prior is not None:
            self._prior.add_to(count, mean, scatter)
        if not self._diagonal and not linear.scatter_roots(scatter, root) and self._prior is None:
            linear.roots_from_rows(blocks, z, mean, root, np.empty(self._rows.d))
        return self._update_covariances(count, scatter, root)

    def expect(self, rows: Rows, z: np.ndarray, log_density: np.ndarray) -> float:
        """The E-step, on these or other rows. Fills `z` and returns the log-likelihood."""
        kernels.fill_terms(self.pro, self._mean, self._root, self._terms)
        return kernels.expectation(rows.blocks, rows.n, self._terms, self._diagonal, z, log_density)

    def iterate(self, z: np.ndarray) -> Code:
        """Run EM from `z`, leaving the last responsibilities in it."""
        log_density = aligned_zeros(len(z), WIDTH)
        previous, outcome = math.inf, Code.CONVERGED
        for _ in range(self._control.itmax):
            if code := self.maximise(z):
                outcome = Code(code)
                if code < 0:
                    return outcome
            self.loglik = self.expect(self._rows, z, log_density)
            if not math.isfinite(self.loglik):
                return Code.SINGULAR
            if abs(self.loglik - previous) / (1 + abs(self.loglik)) <= self._control.tol:
                return outcome
            previous = self.loglik
        return Code.ITERATION_LIMIT

    def mixture(self) -> Mixture:
        return Mixture(self.pro / self.pro.sum(), self._mean, self._root.transpose(0, 2, 1) @ self._root)
