"""The two loops over rows that fitting and scoring share: densities, and weighted moments.

Rows and responsibilities are in blocks (see `lanes.to_blocks`). A mixture comes as `terms` (G, d + 1, d + 1):
for each component, row j < d holds row j of the lower-triangular whitening matrix and then minus the whitened
mean, and the last entry is the log of the weight times the normalising constant.
"""

import math

import numpy as np

from formantstat.mixture import lanes
from formantstat.mixture.lanes import PARTIAL_SUMS, WIDTH, helper, kernel, load, multiply_add, store

# Blocks that every component visits before the next are read, so that they stay in the cache.
_BLOCKS_AT_ONCE = 16


@kernel
def fill_terms(pro: np.ndarray, mean: np.ndarray, root: np.ndarray, terms: np.ndarray) -> None:
    """Fill `terms` from weights, means and upper-triangular roots with sigma = root' root."""
    components, d = mean.shape
    for k in range(components):
        constant = math.log(pro[k]) - 0.5 * d * math.log(2 * math.pi)
        for j in range(d):
            constant -= math.log(abs(root[k, j, j]))
            offset = 0.0
            for i in range(j + 1):
                value = 1.0 if i == j else 0.0
                for m in range(i, j):
                    value -= root[k, m, j] * terms[k, m, i]
                terms[k, j, i] = value / root[k, j, j]
                offset -= terms[k, j, i] * mean[k, i]
            terms[k, j, d] = offset
        terms[k, d, d] = constant


@kernel
def expectation(
    blocks: np.ndarray, n: int, terms: np.ndarray, diagonal: bool, z: np.ndarray, log_density: np.ndarray
) -> float:
    """Fill each row's log density and return their sum. Fill `z` too, unless it has one block for many."""
    components, d = terms.shape[0], blocks.shape[1]
    keep = len(z) == len(blocks)
    for block in range(len(blocks)):
        slot = block if keep else 0
        top = lanes.spread(-math.inf)
        for k in range(components):
            distance = lanes.spread(0.0)
            if d % 2:
                first = multiply_add(terms[k, 0, 0], load(blocks, (block, 0, 0)), terms[k, 0, d])
                distance = first * first
            # Two whitened coordinates at once share each load.
            for j in range(d % 2, d, 2):
                upper, lower = lanes.spread(terms[k, j, d]), lanes.spread(terms[k, j + 1, d])
                for i in range(j if diagonal else 0, j + 1):
                    x = load(blocks, (block, i, 0))
                    upper = multiply_add(terms[k, j, i], x, upper)
                    lower = multiply_add(terms[k, j + 1, i], x, lower)
                lower = multiply_add(terms[k, j + 1, j + 1], load(blocks, (block, j + 1, 0)), lower)
                distance = multiply_add(lower, lower, multiply_add(upper, upper, distance))
            joint = multiply_add(-0.5, distance, terms[k, d, d])
            store(z, (slot, k, 0), joint)
            top = lanes.maximum(top, joint)
        mass = lanes.spread(0.0)
        for k in range(components):
            share = lanes.exp(load(z, (slot, k, 0)) - top)
            store(z, (slot, k, 0), share)
            mass = mass + share
        store(log_density, (block, 0), top + lanes.log(mass))
        if keep:
            scale = 1.0 / mass
            for k in range(components):
                store(z, (slot, k, 0), load(z, (slot, k, 0)) * scale)
    for padding in range(n - (len(blocks) - 1) * WIDTH, WIDTH):
        log_density[-1, padding] = 0.0
        for k in range(components):
            z[-1, k, padding] = 0.0
    loglik = lanes.spread(0.0)
    for block in range(len(blocks)):
        loglik = loglik + load(log_density, (block, 0))
    return lanes.total(loglik)


def moment_workspace(components: int, d: int) -> tuple[np.ndarray, np.ndarray]:
    """The scratch arrays that `moments` needs: running sums, and one centred block."""
    return lanes.aligned_zeros(components, d + 1, d + 1, PARTIAL_SUMS), lanes.aligned_zeros(d, WIDTH)


@helper
def _take_sum(sums: np.ndarray, k: int, i: int, j: int) -> float:
    """Add up one set of running sums, and clear it for the next call."""
    value = 0.0
    for lane in range(PARTIAL_SUMS):
        value += sums[k, i, j, lane]
        sums[k, i, j, lane] = 0.0
    return value


@kernel
def moments(
    blocks: np.ndarray,
    z: np.ndarray,
    diagonal: bool,
    count: np.ndarray,
    mean: np.ndarray,
    scatter: np.ndarray,
    sums: np.ndarray,
    centred: np.ndarray,
) -> None:
    """Fill each component's total weight, its mean, and its cross-products about that mean.

    The means come first, in a pass of their own: one pass would lose a narrow component to cancellation.
    """
    components, d = mean.shape
    for block in range(len(blocks)):
        for k in range(components):
            weight = load(z, (block, k, 0))
            lanes.add_products(sums, (k, d, d, 0), weight, lanes.spread(1.0))
            for i in range(d):
                lanes.add_products(sums, (k, d, i, 0), weight, load(blocks, (block, i, 0)))
    for k in range(components):
        count[k] = _take_sum(sums, k, d, d)
        for i in range(d):
            weighted = _take_sum(sums, k, d, i)
            mean[k, i] = weighted / count[k] if count[k] > 0 else 0.0
    for start in range(0, len(blocks), _BLOCKS_AT_ONCE):
        for k in range(components):
            for block in range(start, min(start + _BLOCKS_AT_ONCE, len(blocks))):
                weight = load(z, (block, k, 0))
                for i in range(d):
                    deviation = load(blocks, (block, i, 0)) - mean[k, i]
                    store(centred, (i, 0), deviation)
                    deviation = deviation * weight
                    for j in range(i if diagonal else 0, i + 1):
                        lanes.add_products(sums, (k, i, j, 0), deviation, load(centred, (j, 0)))
    for k in range(components):
        for i in range(d):
            for j in range(i + 1):
                scatter[k, i, j] = scatter[k, j, i] = _take_sum(sums, k, i, j)
