"""Components that pass mclust's test for singularity but have closed in on a few rows or rounded values."""

import numpy as np

from formantstat.errors import FormantstatWarning
from formantstat.mixture.gaussian import Mixture

NARROW = 0.01


class NarrowComponentWarning(FormantstatWarning):
    """A component is so narrow that densities near it, and scores built on them, are unstable."""


def relative_widths(mixture: Mixture) -> np.ndarray:
    """Each component's standard deviation over the average component's, in the direction where that is least.

    Unlike mclust's own test, this does not depend on the units.
    """
    pooled = np.tensordot(mixture.pro, mixture.sigma, axes=1)
    scale = np.sqrt(np.outer(np.diag(pooled), np.diag(pooled)))
    variances, axes = np.linalg.eigh(pooled / scale)
    if variances[0] <= 1e-14 * variances[-1]:
        return np.zeros(mixture.G)
    whiten = axes / np.sqrt(variances)
    return np.sqrt(np.linalg.eigvalsh(whiten.T @ (mixture.sigma / scale) @ whiten)[:, 0].clip(min=0))


def narrow_components(mixture: Mixture) -> list[int]:
    """The components, counting from 1, whose relative width is under `NARROW`."""
    return (np.flatnonzero(relative_widths(mixture) < NARROW) + 1).tolist()


def describe_narrow(components: list[int]) -> str:
    return (
        f"Very narrow components: {', '.join(map(str, components))}. They may rest on a few rows, on rounded "
        "values or on columns that depend on each other. Try prior=True or fewer components."
    )
