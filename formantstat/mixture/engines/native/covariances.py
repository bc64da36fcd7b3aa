"""The M-step for each covariance model, sigma_k = volume_k D_k shape_k D_k' (Celeux and Govaert 1995).

A step reads each component's total weight `count` (G,), its scatter matrix (G, d, d) and, unless the model is
diagonal, that matrix's root. It leaves the covariances' roots in `root` and returns a `Code`'s number.
"""

import math
from collections.abc import Callable

import numpy as np

from formantstat.mixture.engines.native import orientations
from formantstat.mixture.engines.native.linear import add_row, cholesky, decompose, multiply
from formantstat.mixture.engines.protocol import Code
from formantstat.mixture.lanes import helper, kernel
from formantstat.mixture.options import Control

Step = Callable[[np.ndarray, np.ndarray, np.ndarray], int]

_DONE, _SINGULAR, _INNER_LIMIT = int(Code.CONVERGED), int(Code.SINGULAR), int(Code.INNER_LIMIT)
_IDENTITY, _EQUAL, _VARYING = range(3)


def covariance_step(model: str, G: int, d: int, control: Control) -> Step:
    """A new M-step for one run of EM. Those that iterate start where their last call ended."""
    eps, tol, limit = control.eps, control.inner_tol, control.inner_itmax
    if model == "VVV":
        return lambda count, scatter, root: _separate(count, root, eps)
    if model == "EEE":
        return lambda count, scatter, root: _pooled(count, root, eps)
    if model == "VEE":
        return lambda count, scatter, root: _proportional(count, scatter, root, eps, tol, limit)
    return _SpectralStep(model.ljust(3, "I"), G, d, control)


class _SpectralStep:
    """Find axes, measure each component's spread along them, then share out volumes and shapes."""

    def __init__(self, model: str, G: int, d: int, control: Control) -> None:
        self._equal_volume = model[0] == "E"
        self._shape_rule, self._axes_rule = ("IEV".index(letter) for letter in model[1:])
        self._control = control
        self._volume, self._shape, self._spread = np.ones(G), np.ones((G, d)), np.empty((G, d))
        self._axes = np.tile(np.eye(d), (G, 1, 1))
        # mclust's limits: a volume or shape entry at or below these counts as singular.
        strict = math.sqrt(control.eps)
        self._least_volume = strict if model in ("VVE", "EVV") else control.eps
        self._least_shape = strict if model in ("EVE", "VVE", "EVV") else control.eps

    def __call__(self, count: np.ndarray, scatter: np.ndarray, root: np.ndarray) -> int:
        control, axes, spread, volume, shape = (
            self._control,
            self._axes,
            self._spread,
            self._volume,
            self._shape,
        )
        limits, code = (control.inner_tol, control.inner_itmax), _DONE
        if self._axes_rule == _IDENTITY:
            spread = scatter.diagonal(axis1=1, axis2=2).copy()
        elif self._axes_rule == _VARYING:
            orientations.own_axes(root, axes, spread)
        elif (code := orientations.common_axes(scatter, root, shape, axes, spread, control.eps, *limits)) < 0:
            return code
        floors = (self._least_volume, self._least_shape)
        shared = _share(count, spread, self._equal_volume, self._shape_rule, volume, shape, *floors, *limits)
        if shared >= 0:
            _compose(volume, shape, axes, self._axes_rule == _IDENTITY, root)
        return shared or code


@kernel
def _share(
    count: np.ndarray,
    spread: np.ndarray,
    equal_volume: bool,
    shape_rule: int,
    volume: np.ndarray,
    shape: np.ndarray,
    least_volume: float,
    least_shape: float,
    tol: float,
    limit: int,
) -> int:
    """Volumes and shapes from spreads (G, d). Only varying volumes with one shape need iterating."""
    components, d = spread.shape
    alternate = shape_rule == _EQUAL and not equal_volume
    fresh = np.empty(d)
    for _ in range(limit):
        change = 0.0
        if alternate:
            change = _update_volumes(count, spread, shape, equal_volume, volume)
        for k in range(components if shape_rule != _IDENTITY else 0):
            if shape_rule == _VARYING or k == 0:
                for i in range(d):
                    fresh[i] = spread[k, i] if shape_rule == _VARYING else 0.0
                    for other in range(components if shape_rule == _EQUAL else 0):
                        fresh[i] += spread[other, i] / (volume[other] if alternate else 1.0)
                orientations.to_unit_determinant(fresh)
            for i in range(d):
                if not least_shape < fresh[i] < math.inf:
                    return _SINGULAR
                change = max(change, abs(fresh[i] - shape[k, i]) / (1 + fresh[i]))
                shape[k, i] = fresh[i]
        if not alternate:
            _update_volumes(count, spread, shape, equal_volume, volume)
        for k in range(components):
            if not volume[k] > least_volume:
                return _SINGULAR
        if not alternate or change <= tol:
            return _DONE
    return _INNER_LIMIT


@helper
def _update_volumes(
    count: np.ndarray, spread: np.ndarray, shape: np.ndarray, equal: bool, volume: np.ndarray
) -> float:
    """The best volumes for these shapes. Returns the largest relative change of an unequal one."""
    components, d = spread.shape
    all_sizes = all_counts = change = 0.0
    for k in range(components):
        size = 0.0
        for i in range(d):
            size += spread[k, i] / shape[k, i] / d
        all_sizes, all_counts = all_sizes + size, all_counts + count[k]
        change = max(change, abs(size / count[k] - volume[k]) / (1 + size / count[k]))
        volume[k] = size / count[k]
    for k in range(components if equal else 0):
        volume[k] = all_sizes / all_counts
    return change


@kernel
def _compose(
    volume: np.ndarray, shape: np.ndarray, axes: np.ndarray, diagonal: bool, root: np.ndarray
) -> None:
    components, d = shape.shape
    row = np.empty(d)
    for k in range(components):
        if not diagonal:
            root[k].fill(0.0)
        for i in range(d):
            deviation = math.sqrt(volume[k] * shape[k, i])
            if diagonal:
                root[k, i, i] = deviation
            else:
                for j in range(d):
                    row[j] = deviation * axes[k, i, j]
                add_row(root[k], row)


@kernel
def _separate(count: np.ndarray, root: np.ndarray, eps: float) -> int:
    """VVV."""
    for k in range(len(count)):
        smallest, largest = math.inf, 0.0
        for i in range(root.shape[1]):
            for j in range(i, root.shape[1]):
                root[k, i, j] /= math.sqrt(count[k])
            smallest, largest = min(smallest, root[k, i, i]), max(largest, root[k, i, i])
        if smallest / (1 + largest) <= math.sqrt(eps):
            return _SINGULAR
    return _DONE


def _pooled(count: np.ndarray, root: np.ndarray, eps: float) -> int:
    """EEE."""
    _pool_into_first(root)
    code = _separate(count.sum(keepdims=True), root, eps)
    root[1:] = root[0]
    return code


@kernel
def _pool_into_first(root: np.ndarray) -> None:
    for k in range(1, len(root)):
        for i in range(root.shape[1]):
            add_row(root[0], root[k, i])


@kernel
def _proportional(
    count: np.ndarray, scatter: np.ndarray, root: np.ndarray, eps: float, tol: float, limit: int
) -> int:
    """VEE: alternate between the common matrix, of determinant 1, and the volumes."""
    components, d = root.shape[:2]
    volume, shape = np.empty(components), np.empty(d)
    pooled, common, axes, work = np.zeros((d, d)), np.zeros((d, d)), np.zeros((d, d)), np.zeros((d, d))
    volume.fill(1.0)
    previous, code = math.inf, _INNER_LIMIT
    for _ in range(limit):
        for i in range(d):
            for j in range(d):
                pooled[i, j] = 0.0
                for k in range(components):
                    pooled[i, j] += scatter[k, i, j] / volume[k]
        if not cholesky(pooled, common) > 0:
            return _SINGULAR
        for i in range(d):
            shape[i] = common[i, i]
        size = orientations.to_unit_determinant(shape)
        _invert(common, size, axes)
        multiply(axes, axes, work)
        objective = 0.0
        for k in range(components):
            volume[k] = 0.0
            for i in range(d):
                for j in range(d):
                    volume[k] += scatter[k, i, j] * work[i, j] / (d * count[k])
            objective += d * count[k] * (1 + math.log(volume[k]))
        if not abs(objective - previous) / (1 + abs(objective)) > tol:
            code = _DONE
            break
        previous = objective
    for i in range(d):
        for j in range(d):
            common[i, j] /= size
            axes[i, j] = i == j
    decompose(common, axes, work, shape)
    for k in range(components):
        if not (volume[k] > math.sqrt(eps) and shape[-1] > math.sqrt(eps)):
            return _SINGULAR
        for i in range(d):
            for j in range(d):
                root[k, i, j] = math.sqrt(volume[k]) * common[i, j]
    return code


@helper
def _invert(root: np.ndarray, factor: float, inverse: np.ndarray) -> None:
    """Fill the upper triangle of `factor` times the inverse of a root."""
    for i in range(len(root)):
        for j in range(i, len(root)):
            value = factor if i == j else 0.0
            for m in range(i, j):
                value -= inverse[i, m] * root[m, j]
            inverse[i, j] = value / root[j, j]
