"""The main directions in which many long vectors vary."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

_MOST_AXES = 256
_NEGLIGIBLE = 1e-10


@dataclass(frozen=True, eq=False)
class Variation:
    """The covariance `floor` I + axes' diag(variances) axes, with orthonormal `axes` (k, length)."""

    axes: np.ndarray
    variances: np.ndarray
    floor: float

    @classmethod
    def of(cls, deviations: np.ndarray, floor: float) -> Self:
        """Approximate `floor` I + deviations' deviations. The smallest variances are levelled."""
        wide = len(deviations) < deviations.shape[1]
        variances, vectors = np.linalg.eigh(deviations @ deviations.T if wide else deviations.T @ deviations)
        variances, vectors = variances[::-1], vectors.T[::-1]
        count = min(_MOST_AXES, int(np.sum(variances > _NEGLIGIBLE * variances[0])))
        rest = max(float(variances[count]), 0.0) if len(variances) > count else 0.0
        axes = vectors[:count] @ deviations / np.sqrt(variances[:count, None]) if wide else vectors[:count]
        # The axes are most of a saved system, and are saved in single precision.
        return cls(axes.astype(np.float32).astype(float), variances[:count] - rest, floor + rest)

    def whiten(self, vectors: np.ndarray) -> np.ndarray:
        """Shrink each direction by its standard deviation, relative to the floor's, without rotating."""
        removed = 1 - np.sqrt(self.floor / (self.floor + self.variances))
        return vectors - (vectors @ self.axes.T * removed) @ self.axes

    def spread(self, directions: np.ndarray) -> np.ndarray:
        """The standard deviation along each unit vector."""
        return np.sqrt(self.floor + (directions @ self.axes.T) ** 2 @ self.variances)

    def state(self) -> dict[str, Any]:
        return {"axes": self.axes.astype(np.float32), "variances": self.variances, "floor": self.floor}

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Self:
        return cls(
            np.asarray(state["axes"], dtype=float), np.asarray(state["variances"]), float(state["floor"])
        )
