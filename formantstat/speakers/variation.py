"""The main directions in which many long vectors vary."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

_MOST_AXES = 256


@dataclass(frozen=True, eq=False)
class Variation:
    """The covariance `floor` I + axes' diag(variances) axes, with orthonormal `axes` (k, length)."""

    axes: np.ndarray
    variances: np.ndarray
    floor: float

    @classmethod
    def of(cls, deviations: np.ndarray, floor: float) -> Self:
        """Approximate `floor` I + deviations' deviations. The smallest variances are levelled."""
        _, singular, axes = np.linalg.svd(deviations, full_matrices=False)
        variances = singular**2
        rest = float(variances[_MOST_AXES]) if len(variances) > _MOST_AXES else 0.0
        return cls(axes[:_MOST_AXES].copy(), variances[:_MOST_AXES] - rest, floor + rest)

    def whiten(self, vectors: np.ndarray) -> np.ndarray:
        """Shrink each direction by its standard deviation, relative to the floor's, without rotating."""
        removed = 1 - np.sqrt(self.floor / (self.floor + self.variances))
        return vectors - (vectors @ self.axes.T * removed) @ self.axes

    def spread(self, directions: np.ndarray) -> np.ndarray:
        """The standard deviation along each unit vector."""
        return np.sqrt(self.floor + (directions @ self.axes.T) ** 2 @ self.variances)

    def state(self) -> dict[str, Any]:
        return {"axes": self.axes, "variances": self.variances, "floor": self.floor}

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Self:
        return cls(np.asarray(state["axes"]), np.asarray(state["variances"]), float(state["floor"]))
