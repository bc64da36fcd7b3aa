"""What an engine is asked, and what it answers."""

from __future__ import annotations

import math
from dataclasses import dataclass
from enum import IntEnum
from typing import TYPE_CHECKING, Protocol

import numpy as np

from formantstat.mixture.models import parameter_count
from formantstat.mixture.options import Control, Prior

if TYPE_CHECKING:  # Choosing an engine should not wait for numba to load.
    from formantstat.mixture.gaussian import Mixture


class Code(IntEnum):
    """How a fit ended. Negative codes are failures."""

    CONVERGED = 0
    ITERATION_LIMIT = 1
    INNER_LIMIT = 2
    SINGULAR = -1
    EMPTY = -3
    NO_START = -9

    @property
    def reason(self) -> str:
        return {
            Code.CONVERGED: "converged",
            Code.ITERATION_LIMIT: "stopped at the iteration limit",
            Code.INNER_LIMIT: "an M-step stopped at its iteration limit",
            Code.SINGULAR: "a covariance became singular",
            Code.EMPTY: "a component became empty",
            Code.NO_START: "the starting partition gave no usable parameters",
        }[self]


@dataclass(frozen=True, eq=False)
class Estimate:
    """The end of one EM run: parameters, responsibilities `z` (n, G) and log-likelihood."""

    mixture: Mixture
    z: np.ndarray
    loglik: float
    code: Code

    def __repr__(self) -> str:
        return (
            f"Estimate(G={self.mixture.G}, d={self.mixture.d}, loglik={self.loglik:.7g}, {self.code.reason})"
        )


@dataclass(frozen=True, eq=False)
class Search:
    """Which models to fit, and how to start them."""

    G: tuple[int, ...]
    models: tuple[str, ...]
    prior: Prior | None
    control: Control
    use: str
    """The transformation under which the tree is grown."""
    subset: np.ndarray | None
    """The rows that the start is made from, in order; None is all of them."""
    merges: np.ndarray | None
    """A tree to use in place of growing one."""
    with_icl: bool = False

    def bic(self, loglik: float, model: str, G: int, shape: tuple[int, ...]) -> float:
        n, d = shape
        return 2 * loglik - parameter_count(model, d, G, equal_pro=self.control.equal_pro) * math.log(n)


@dataclass(frozen=True, eq=False)
class Searched:
    """Tables (G, models) with NaN where a fit failed, and the fit with the best BIC, if any."""

    bic: np.ndarray
    icl: np.ndarray | None
    codes: np.ndarray
    best: tuple[str, Estimate] | None


def rank(value: float, model: str, G: int) -> tuple[float, str, str]:
    """A sort key that puts the best cell first. mclust breaks exact ties by G as text, then by name."""
    return -value, str(G), model


def log_certainty(z: np.ndarray) -> float:
    """What ICL adds to BIC: twice the summed log of each row's largest responsibility."""
    return 2 * float(np.log(z.max(axis=1)).sum())


class Engine(Protocol):
    """The steps that both engines provide. Rows `x` are (n, d); a failure is returned as its code."""

    def tree(self, x: np.ndarray, model: str, use: str) -> np.ndarray:
        """Merges (n - 1, 2), in order. Each cluster goes by the number of its first row."""

    def search(self, x: np.ndarray, search: Search) -> Searched:
        """mclust's `Mclust`."""

    def me(
        self, x: np.ndarray, model: str, z: np.ndarray, prior: Prior | None, control: Control
    ) -> Estimate | Code:
        """EM, starting with an M-step."""

    def mstep(
        self, x: np.ndarray, model: str, z: np.ndarray, prior: Prior | None, control: Control
    ) -> Mixture | Code:
        """One M-step."""

    def estep(self, x: np.ndarray, mixture: Mixture) -> tuple[np.ndarray, np.ndarray]:
        """Responsibilities (n, G) and log densities (n,)."""
