"""Many mixtures against many data sets."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from formantstat.errors import InputError
from formantstat.mixture.data import as_rows
from formantstat.mixture.gaussian import Mixture
from formantstat.mixture.kernels import expectation
from formantstat.mixture.lanes import WIDTH, aligned_zeros, to_blocks
from formantstat.parallel import map_jobs

# Multiplications below which starting threads costs more than it saves.
_WORTH_THREADS = 1e9


def mean_log_densities(mixtures: Sequence[Mixture], datasets: Sequence[ArrayLike]) -> np.ndarray:
    """The mean log density of each data set's rows under each mixture, (mixtures, data sets)."""
    if len(mixtures) == 0 or len(datasets) == 0:
        return np.empty((len(mixtures), len(datasets)))
    d = mixtures[0].d
    if any(mixture.d != d for mixture in mixtures):
        raise InputError("The mixtures have different numbers of columns. Score each kind separately.")
    forms = [(mixture.terms, mixture.is_diagonal) for mixture in mixtures]
    most_components = max(mixture.G for mixture in mixtures)

    def score(rows: np.ndarray) -> list[float]:
        blocks, n = to_blocks(rows), len(rows)
        z, log_density = aligned_zeros(1, most_components, WIDTH), aligned_zeros(len(blocks), WIDTH)
        return [expectation(blocks, n, terms, diagonal, z, log_density) / n for terms, diagonal in forms]

    checked = [as_rows(dataset, d) for dataset in datasets]
    work = sum(map(len, checked)) * sum(mixture.G for mixture in mixtures) * (d * d / 2 + 20)
    columns = map_jobs(score, checked, threads=True) if work > _WORTH_THREADS else list(map(score, checked))
    return np.array(columns).T.copy()
