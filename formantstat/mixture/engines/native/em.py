"""The EM loop that all the covariance models share, with mclust's stopping rule."""

import math
from functools import partial

import numpy as np

from formantstat.mixture import kernels
from formantstat.mixture.engines.native import linear
from formantstat.mixture.engines.native.covariances import covariance_step
from formantstat.mixture.engines.native.priors import PseudoData
from formantstat.mixture.engines.protocol import Code
from formantstat.mixture.gaussian import Mixture
from formantstat.mixture.lanes import WIDTH, aligned_zeros, from_blocks, to_blocks
from formantstat.mixture.models import is_diagonal
from formantstat.mixture.options import ROOT_EPS, Control, Prior


class Rows:
    """Data laid out once, for every fit that is made to them."""

    def __init__(self, x: np.ndarray) -> None:
        self.x = x
        self.n, self.d = x.shape
        self.blocks = to_blocks(x)


class Parameters:
    """A mixture as EM holds it: with the covariances' roots, which keep their precision near singularity."""

    def __init__(self, G: int, d: int, diagonal: bool) -> None:
        self.pro, self.mean, self.root = np.full(G, 1 / G), np.empty((G, d)), np.zeros((G, d, d))
        self.diagonal = diagonal
        self._terms = np.zeros((G, d + 1, d + 1))

    def expect(self, rows: Rows, z: np.ndarray, log_density: np.ndarray) -> float:
        """The E-step. Fills the blocks `z` and `log_density`, and returns the log-likelihood."""
        kernels.fill_terms(self.pro, self.mean, self.root, self._terms)
        return kernels.expectation(rows.blocks, rows.n, self._terms, self.diagonal, z, log_density)

    def responsibilities(self, rows: Rows) -> np.ndarray:
        z = aligned_zeros(len(rows.blocks), len(self.pro), WIDTH)
        self.expect(rows, z, aligned_zeros(len(z), WIDTH))
        return z

    def mixture(self) -> Mixture:
        return Mixture(self.pro, self.mean, self.root.transpose(0, 2, 1) @ self.root)


class _Maximiser:
    """One model's M-step, with its working memory."""

    def __init__(
        self, rows: Rows, model: str, G: int, prior: Prior | None, control: Control, *, in_em: bool
    ) -> None:
        self._rows, self._model, self._equal_pro = rows, model, control.equal_pro
        self._update_covariances = covariance_step(model, G, rows.d, control)
        self._prior = None if prior is None else PseudoData(prior, rows.x, model, G, in_em=in_em)
        self._count, self._scatter = np.empty(G), np.empty((G, rows.d, rows.d))
        self._workspace = kernels.moment_workspace(G, rows.d)
        self.parameters = Parameters(G, rows.d, is_diagonal(model))

    def __call__(self, z: np.ndarray) -> int:
        """Update the parameters from responsibilities in blocks. Returns a `Code`'s number."""
        rows, count, scatter, parameters = self._rows, self._count, self._scatter, self.parameters
        mean, root = parameters.mean, parameters.root
        kernels.moments(rows.blocks, z, parameters.diagonal, count, mean, scatter, *self._workspace)
        if min(count.tolist()) <= ROOT_EPS:
            return Code.EMPTY
        if not self._equal_pro:
            np.divide(count, rows.n, out=parameters.pro)
        if self._prior is not None:
            self._prior.add_to(count, mean, scatter)
        if not parameters.diagonal and not linear.scatter_roots(scatter, root) and self._prior is None:
            if self._model == "VEE" and not all(
                map(partial(_has_cholesky, rows.x), from_blocks(z, rows.n).T)
            ):
                return Code.SINGULAR
            linear.roots_from_rows(rows.blocks, z, mean, root, np.empty(rows.d))
        return self._update_covariances(count, scatter, root)


def _has_cholesky(x: np.ndarray, weight: np.ndarray) -> bool:
    """mclust's test of a component under VEE. Rounding decides it for a flat one, so sums go in row order."""
    x, weight = x[weight > 0], weight[weight > 0, None]
    centred = np.sqrt(weight) * (x - np.cumsum(weight * x, axis=0)[-1] / np.cumsum(weight)[-1])
    scatter = [np.cumsum(centred * column[:, None], axis=0)[-1].tolist() for column in centred.T]
    try:
        np.linalg.cholesky(scatter, upper=True)
    except np.linalg.LinAlgError:
        return False
    return True


def maximise(
    rows: Rows, model: str, z: np.ndarray, prior: Prior | None, control: Control
) -> tuple[Code, Parameters]:
    """One M-step from responsibilities in blocks."""
    step = _Maximiser(rows, model, z.shape[1], prior, control, in_em=False)
    return Code(step(z)), step.parameters


def iterate(
    rows: Rows, model: str, z: np.ndarray, prior: Prior | None, control: Control
) -> tuple[Code, Parameters, float]:
    """EM from responsibilities in blocks, which it updates in place. Also returns the log-likelihood."""
    step = _Maximiser(rows, model, z.shape[1], prior, control, in_em=True)
    parameters, log_density = step.parameters, aligned_zeros(len(z), WIDTH)
    loglik, outcome = math.inf, Code.CONVERGED
    for _ in range(control.itmax):
        if code := step(z):
            outcome = Code(code)
            if code < 0:
                return outcome, parameters, math.nan
        previous, loglik = loglik, parameters.expect(rows, z, log_density)
        if not math.isfinite(loglik):
            return Code.SINGULAR, parameters, math.nan
        if abs(loglik - previous) / (1 + abs(loglik)) <= control.tol:
            return outcome, parameters, loglik
    return Code.ITERATION_LIMIT, parameters, loglik
