"""Aitken & Lucy's (2004) two-level model: tokens vary within speakers, and speakers within the population."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from formantstat.errors import FitError

_CELLS_AT_ONCE = 1 << 20


@dataclass(frozen=True, eq=False)
class TwoLevelModel:
    """Tokens are normal about the speaker's mean, with covariance `within` (d, d).

    Speakers' means follow an equal mixture of normals, at `centres` (k, d) with covariance `spread` (d, d):
    one for the normal model, and one for each background speaker for the kernel-density model (MVKD).
    """

    within: np.ndarray
    centres: np.ndarray
    spread: np.ndarray

    @classmethod
    def fit(cls, speakers: Sequence[np.ndarray], *, kernel: bool) -> Self:
        """Estimate it from each background speaker's tokens (tokens, d)."""
        count, d = len(speakers), speakers[0].shape[1]
        sizes = np.array([len(tokens) for tokens in speakers])
        means = np.array([tokens.mean(axis=0) for tokens in speakers])
        deviations = np.concatenate(speakers) - np.repeat(means, sizes, axis=0)
        repeats = sizes.sum() - count
        if min(count, repeats) < d + 2:
            raise FitError(
                f"{d} features need at least {d + 2} background speakers and {d + 2} repeated tokens, and "
                f"there are {count} and {repeats}. Add speakers and tokens, or use fewer features."
            )
        within = deviations.T @ deviations / repeats
        scale = np.sqrt(np.diag(within))
        flat = (scale <= 1e-10 * np.abs(means).max(axis=0)).any()
        if flat or np.linalg.eigvalsh(within / np.outer(scale, scale))[0] < 1e-10:
            raise FitError(
                "Within speakers, a feature is constant or follows exactly from the others. "
                "Leave it out, and check that the tokens are not copies."
            )
        # Observed means also carry within-speaker noise. Taking it out can leave a negative variance.
        between = np.cov(means.T).reshape(d, d) - within * np.mean(1 / sizes)
        variances, to_axes = _diagonalise(between, within)
        from_axes = np.linalg.inv(to_axes)
        between = from_axes.T * variances @ from_axes
        if not kernel:
            return cls(within, means.mean(axis=0, keepdims=True), between)
        smoothing = (4 / ((2 * d + 1) * count)) ** (1 / (d + 4))
        return cls(within, means, smoothing**2 * between)

    def log_ratios(
        self,
        known: np.ndarray,
        known_counts: np.ndarray,
        questioned: np.ndarray,
        questioned_counts: np.ndarray,
    ) -> np.ndarray:
        """The natural log of p(both | one speaker) / p(both | two speakers), shape (known, questioned).

        Each recording is given by the mean of its tokens (recordings, d) and their number (recordings,).
        """
        variances, to_axes = _diagonalise(self.spread, self.within)
        centres, known, questioned = self.centres @ to_axes, known @ to_axes, questioned @ to_axes

        def typicality(means: np.ndarray, counts: np.ndarray) -> np.ndarray:
            parts = _log_normal(means[..., None, :] - centres, variances + 1 / counts[..., None, None])
            peak = parts.max(axis=-1)
            return peak + np.log(np.exp(parts - peak[..., None]).mean(axis=-1))

        ratios = -typicality(known, known_counts)[:, None] - typicality(questioned, questioned_counts)
        step = max(1, _CELLS_AT_ONCE // max(1, len(questioned) * centres.size))
        m = questioned_counts[:, None]
        for start in range(0, len(known), step):
            rows = slice(start, start + step)
            means, n = known[rows, None], known_counts[rows, None, None]
            similarity = _log_normal(means - questioned, 1 / n + 1 / m)
            ratios[rows] += similarity + typicality((n * means + m * questioned) / (n + m), (n + m)[..., 0])
        return ratios

    def marginal(self, columns: Sequence[int]) -> Self:
        """The model of these features alone."""
        block = np.ix_(columns, columns)
        return type(self)(self.within[block], self.centres[:, columns], self.spread[block])

    def state(self) -> dict[str, Any]:
        """Its arrays by name."""
        return {"within": self.within, "centres": self.centres, "spread": self.spread}

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Self:
        """The inverse of `state`."""
        return cls(*(np.asarray(state[name], dtype=float) for name in ("within", "centres", "spread")))


def _diagonalise(between: np.ndarray, within: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The variances of `between`, at least 0, and axes that make it diagonal and `within` the identity."""
    whiten = np.linalg.inv(np.linalg.cholesky(within)).T
    variances, rotation = np.linalg.eigh(whiten.T @ between @ whiten)
    return np.maximum(variances, 0), whiten @ rotation


def _log_normal(deviations: np.ndarray, variances: np.ndarray) -> np.ndarray:
    """The log density of independent normals along the last axis."""
    return -0.5 * (deviations**2 / variances + np.log(2 * np.pi * variances)).sum(axis=-1)
