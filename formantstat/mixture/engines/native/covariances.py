import math

import numpy as np

from formantstat.mixture.lanes import kernel


@kernel
def _vvv(count: np.ndarray, root: np.ndarray, eps: float) -> int:
    for k in range(len(count)):
        smallest, largest = math.inf, 0.0
        for i in range(root.shape[1]):
            for j in range(i, root.shape[1]):
                root[k, i, j] /= math.sqrt(count[k])
            smallest, largest = min(smallest, root[k, i, i]), max(largest, root[k, i, i])
        if smallest / (1 + largest) <= math.sqrt(eps):
            return -1
    return 0


def covariance_step(model, G, d, control):
    if model != "VVV":
        raise NotImplementedError(model)
    return lambda count, scatter, root: _vvv(count, root, control.eps)
