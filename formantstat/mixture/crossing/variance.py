"""mclust's `parameters$variance`. Its densities read each model's own factors, and never `sigma` itself."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from formantstat.mixture.crossing.rds import r_array
from formantstat.mixture.gaussian import Mixture


def variance_fields(mixture: Mixture, model: str, columns: Sequence[str]) -> dict[str, Any]:
    """Sigma_k = scale_k orientation_k diag(shape_k) orientation_k', with one copy of what is shared."""
    fields: dict[str, Any] = {"modelName": model, "d": mixture.d, "G": mixture.G}

    def named(matrices: np.ndarray) -> Any:
        return r_array(matrices, *(columns, columns, None)[: matrices.ndim])

    def stacked(values: np.ndarray, letter: str) -> np.ndarray:
        """R has the components on the last axis."""
        return np.moveaxis(values, 0, -1) if letter == "V" else values[0]

    if mixture.d > 1:
        fields["sigma"] = named(stacked(mixture.sigma, "V"))
        if model in ("EII", "EEI", "EEE") or "X" in model:
            fields["Sigma"] = named(mixture.sigma[0])
    if mixture.d == 1 or model.endswith("II"):
        variances = stacked(mixture.sigma[:, 0, 0], model[0])
        return fields | {"sigmasq": variances} | ({} if model in ("E", "X") else {"scale": variances})
    if model in ("EEE", "XXX", "VVV"):
        names = {"EEE": ["cholSigma"], "XXX": ["cholSigma", "cholsigma"], "VVV": ["cholsigma"]}[model]
        return fields | dict.fromkeys(names, named(stacked(mixture.root, model[0])))

    axes, variances = _principal_axes(mixture, model[2])
    scale = np.exp(np.log(variances).mean(axis=1))
    fields |= {"scale": stacked(scale, model[0]), "shape": stacked(variances / scale[:, None], model[1])}
    if model[2] != "I":
        fields["orientation"] = named(stacked(axes, model[2]))
    return fields


def _principal_axes(mixture: Mixture, orientation: str) -> tuple[np.ndarray, np.ndarray]:
    """Each component's axes, as columns (G, d, d), and its variances along them (G, d)."""
    if orientation == "I":
        return np.eye(mixture.d)[None], np.diagonal(mixture.sigma, axis1=1, axis2=2)
    # The factors' singular vectors keep twice the digits of the covariances' eigenvectors.
    axes = np.linalg.svd(mixture.root)[2].swapaxes(1, 2)
    if orientation == "E":
        # A component with two equal variances does not fix the axes, so take those that suit all best.
        axes = min(axes, key=lambda shared: _largest_correlation(mixture.root @ shared))[None]
    return axes, np.square(mixture.root @ axes).sum(axis=1)


def _largest_correlation(roots: np.ndarray) -> float:
    unit = roots / np.linalg.norm(roots, axis=1, keepdims=True)
    return float(np.abs(unit.swapaxes(1, 2) @ unit - np.eye(roots.shape[1])).max())
