"""The axes of components, as rows of `axes` (G, d, d), and the scatter `spread` (G, d) along them."""

import math

import numpy as np

from formantstat.mixture.engines.native.linear import decompose, dot, multiply
from formantstat.mixture.engines.protocol import Code
from formantstat.mixture.lanes import helper, kernel

_DONE, _SINGULAR, _INNER_LIMIT = int(Code.CONVERGED), int(Code.SINGULAR), int(Code.INNER_LIMIT)


@helper
def to_unit_determinant(values: np.ndarray) -> float:
    """Divide the values by their geometric mean, and return it."""
    logs, product = 0.0, 1.0
    for i in range(len(values)):
        product *= values[i]
        if not 1e-80 < product < 1e80:
            logs, product = logs + math.log(product), 1.0
    size = math.exp((logs + math.log(product)) / len(values))
    for i in range(len(values)):
        values[i] /= size
    return size


@kernel
def own_axes(root: np.ndarray, axes: np.ndarray, spread: np.ndarray) -> None:
    """Each component's eigenvectors, by falling eigenvalue."""
    images = np.empty(root.shape[1:])
    for k in range(len(root)):
        decompose(root[k], axes[k], images, spread[k])


@kernel
def common_axes(
    scatter: np.ndarray,
    root: np.ndarray,
    shape: np.ndarray,
    axes: np.ndarray,
    spread: np.ndarray,
    eps: float,
    tol: float,
    limit: int,
) -> int:
    """One set of axes for all, by the two majorisations of Browne and McNicholas (2014), taken in turn.

    As in mclust, the objective is the sum of spread / shape, with no weight for a component's volume.
    """
    components, d = shape.shape
    common, target, images, values = axes[0], np.empty((d, d)), np.empty((d, d)), np.empty(d)
    largest, turned = np.empty(components), np.empty((components, d, d))
    starts = np.zeros((2, d, d))
    for i in range(d):
        starts[0, i, i] = starts[1, i, i] = 1.0
    for k in range(components):
        for i in range(d):
            for j in range(d):
                target[i, j] = i == j
        decompose(root[k], target, images, values)
        if values[-1] < math.sqrt(eps):
            return _SINGULAR
        largest[k] = values[0]
    _turn(common, scatter, turned)
    previous, code = math.inf, _INNER_LIMIT
    for _ in range(limit):
        for majorisation in range(2):
            target.fill(0.0)
            for k in range(components):
                narrowest = math.inf
                for i in range(d):
                    narrowest = min(narrowest, shape[k, i])
                for i in range(d):
                    weight = 1 / shape[k, i] - (1 / narrowest if majorisation else 0.0)
                    shift = 0.0 if majorisation else largest[k]
                    for j in range(d):
                        target[i, j] += weight * (shift * common[i, j] - turned[k, i, j])
            _nearest_orthogonal(target, starts[majorisation], images, values, common)
            _turn(common, scatter, turned)
        objective = 0.0
        for k in range(components):
            for i in range(d):
                spread[k, i] = shape[k, i] = dot(turned[k], i, common, i)
            objective += d * to_unit_determinant(shape[k])
        if not abs(objective - previous) / (1 + abs(objective)) > tol:
            code = _DONE
            break
        previous = objective
    for k in range(1, components):
        for i in range(d):
            for j in range(d):
                axes[k, i, j] = common[i, j]
    return code


@helper
def _turn(axes: np.ndarray, scatter: np.ndarray, turned: np.ndarray) -> None:
    for k in range(len(scatter)):
        multiply(axes, scatter[k], turned[k])


@helper
def _nearest_orthogonal(
    matrix: np.ndarray, right: np.ndarray, images: np.ndarray, squares: np.ndarray, nearest: np.ndarray
) -> None:
    """Replace `nearest` by the matrix's polar factor U V'. If it is not unique, stay near the old one."""
    d = len(matrix)
    decompose(matrix, right, images, squares)
    for m in range(d):
        length = squares[m]
        # This is common: it happens whenever all the components are narrowest along the same axis.
        if not length > 1e-26 * squares[0]:
            for i in range(d):
                images[m, i] = dot(nearest, i, right, m)
            for other in range(m):
                overlap = dot(images, m, images, other)
                for i in range(d):
                    images[m, i] -= overlap * images[other, i]
            length = dot(images, m, images, m)
        scale = 1 / math.sqrt(length)
        for i in range(d):
            images[m, i] *= scale
    nearest.fill(0.0)
    for m in range(d):
        for i in range(d):
            for j in range(d):
                nearest[i, j] += images[m, i] * right[m, j]
