"""Factorisations of small matrices, for kernels. A root is upper triangular, with W = root' root."""

import math

import numpy as np

from formantstat.mixture.lanes import WIDTH, helper, kernel

# A Cholesky pivot smaller than this part of its diagonal entry has lost too many digits to be trusted.
_TRUSTED_PIVOT = 1e-7
_MOST_SWEEPS = 60


@helper
def cholesky(matrix: np.ndarray, root: np.ndarray) -> float:
    """Fill `root`. Return the least ratio of a pivot to its diagonal entry: 0 if the matrix is singular."""
    least = 1.0
    for i in range(len(matrix)):
        for j in range(i, len(matrix)):
            value = matrix[i, j]
            for m in range(i):
                value -= root[m, i] * root[m, j]
            if j > i:
                root[i, j] = value / root[i, i] if root[i, i] > 0 else 0.0
            elif value > 0:
                root[i, i] = math.sqrt(value)
                least = min(least, value / matrix[i, i])
            else:
                root[i, i] = least = 0.0
    return least


@helper
def add_row(root: np.ndarray, row: np.ndarray) -> None:
    """Turn the root of W into that of W + row row', by Givens rotations. Overwrites `row`."""
    for i in range(len(row)):
        length = math.sqrt(root[i, i] ** 2 + row[i] ** 2)
        if length > 0:
            cosine, sine = root[i, i] / length, row[i] / length
            root[i, i] = length
            for j in range(i + 1, len(row)):
                root[i, j], row[j] = cosine * root[i, j] + sine * row[j], cosine * row[j] - sine * root[i, j]


@kernel
def scatter_roots(scatter: np.ndarray, root: np.ndarray) -> bool:
    """Fill each scatter matrix's root. Return whether all can be trusted."""
    trusted = True
    for k in range(len(scatter)):
        trusted &= cholesky(scatter[k], root[k]) > _TRUSTED_PIVOT
    return trusted


@kernel
def roots_from_rows(
    blocks: np.ndarray, z: np.ndarray, mean: np.ndarray, root: np.ndarray, row: np.ndarray
) -> None:
    """The roots again, without squaring anything: slow, but right about a component that is collapsing."""
    for k in range(len(mean)):
        root[k].fill(0.0)
        for block in range(len(blocks)):
            for lane in range(WIDTH):
                if z[block, k, lane] > 0:
                    weight = math.sqrt(z[block, k, lane])
                    for i in range(len(row)):
                        row[i] = weight * (blocks[block, i, lane] - mean[k, i])
                    add_row(root[k], row)


@helper
def dot(a: np.ndarray, i: int, b: np.ndarray, j: int) -> float:
    """Row i of `a` times row j of `b`."""
    value = 0.0
    for m in range(a.shape[1]):
        value += a[i, m] * b[j, m]
    return value


@helper
def multiply(a: np.ndarray, b: np.ndarray, product: np.ndarray) -> None:
    """product = a b', for square matrices."""
    for i in range(len(a)):
        for j in range(len(a)):
            product[i, j] = dot(a, i, b, j)


@helper
def decompose(matrix: np.ndarray, axes: np.ndarray, images: np.ndarray, squares: np.ndarray) -> None:
    """The singular value decomposition, by one-sided Jacobi rotations, which get small values right.

    `axes` holds orthonormal rows on entry (the last answer is a quick start) and the right singular vectors
    on return. `images` gets the matrix times each, and `squares` the squared singular values, largest first.
    """
    d = len(matrix)
    multiply(axes, matrix, images)
    for _ in range(_MOST_SWEEPS):
        settled = True
        for i in range(d - 1):
            for j in range(i + 1, d):
                first = second = cross = 0.0
                for m in range(d):
                    first += images[i, m] ** 2
                    second += images[j, m] ** 2
                    cross += images[i, m] * images[j, m]
                lengths = math.sqrt(first) * math.sqrt(second)
                if abs(cross) > 1e-15 * lengths and lengths > 1e-20 * (first + second):
                    gap = (second - first) / 2
                    tangent = cross / (gap + math.copysign(math.sqrt(gap * gap + cross * cross), gap))
                    cosine = 1 / math.sqrt(1 + tangent * tangent)
                    _rotate(images, axes, i, j, cosine, cosine * tangent)
                    # Convergence is quadratic: after rotations this small, nothing is left for another sweep.
                    settled &= abs(tangent) < 1e-8 and abs(cross) < 1e-8 * lengths
        if settled:
            break
    for i in range(d):
        squares[i] = dot(images, i, images, i)
        for j in range(i, 0, -1):
            if squares[j] > squares[j - 1]:
                squares[j], squares[j - 1] = squares[j - 1], squares[j]
                _rotate(images, axes, j - 1, j, 0.0, 1.0)


@helper
def _rotate(a: np.ndarray, b: np.ndarray, i: int, j: int, cosine: float, sine: float) -> None:
    for m in range(len(a)):
        a[i, m], a[j, m] = cosine * a[i, m] - sine * a[j, m], sine * a[i, m] + cosine * a[j, m]
        b[i, m], b[j, m] = cosine * b[i, m] - sine * b[j, m], sine * b[i, m] + cosine * b[j, m]
