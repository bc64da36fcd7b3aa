"""mclust's `emControl` and `priorControl`, as arguments."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np

from formantstat.errors import InputError

EPS = float(np.finfo(float).eps)
ROOT_EPS = math.sqrt(EPS)
LARGEST_INTEGER = 2**31 - 1


def whole_number(value: Any, name: str, least: int = 1) -> int:
    """`value` as an int. R passes whole numbers as doubles, so 8.0 is 8."""
    whole = isinstance(value, Integral) or (isinstance(value, Real) and float(value).is_integer())
    if isinstance(value, bool) or not whole or not least <= int(value) <= LARGEST_INTEGER:
        raise InputError(f"{name} must be a whole number from {least} to {LARGEST_INTEGER}, not {value!r}.")
    return int(value)


@dataclass(frozen=True, kw_only=True)
class Control:
    """When EM stops. The inner limits apply to M-steps that iterate; `eps` sets what counts as singular."""

    tol: float = 1e-5
    itmax: int = LARGEST_INTEGER
    inner_tol: float = ROOT_EPS
    inner_itmax: int = LARGEST_INTEGER
    eps: float = EPS
    equal_pro: bool = False

    def __post_init__(self) -> None:
        for name in ("itmax", "inner_itmax"):
            object.__setattr__(self, name, whole_number(getattr(self, name), name))
        for name in ("tol", "inner_tol", "eps"):
            value = getattr(self, name)
            if not isinstance(value, int | float) or not 0 <= value < 1:
                raise InputError(f"{name} must be a number from 0 to below 1, not {value!r}.")
            object.__setattr__(self, name, float(value))
        for tolerance, limit in (("tol", "itmax"), ("inner_tol", "inner_itmax")):
            if getattr(self, tolerance) == 0 and getattr(self, limit) == LARGEST_INTEGER:
                raise InputError(f"With {tolerance}=0 EM might never stop. Set {limit} too.")


@dataclass(frozen=True, kw_only=True, eq=False)
class Prior:
    """A conjugate prior on means and covariances. `None` takes the value of mclust's `defaultPrior`.

    `scale` is a number for spherical and diagonal models, and a (d, d) matrix for the others.
    The degrees of freedom are d + 2: `defaultPrior` ignores any other value.
    """

    shrinkage: float = 0.01
    mean: Any = None
    scale: Any = None

    def check(self, d: int, diagonal: list[bool]) -> None:
        """Refuse values that do not suit data with d columns and models that are, or are not, diagonal."""
        if not isinstance(self.shrinkage, Real) or not 0 < self.shrinkage < math.inf:
            raise InputError("The prior's shrinkage must be a number above 0.")
        if self.mean is not None and (np.size(self.mean) != d or not np.isfinite(self.mean).all()):
            raise InputError(f"The prior's mean must be {d} finite numbers, one for each column.")
        if self.scale is None:
            return
        scale = np.atleast_2d(np.asarray(self.scale, dtype=float))
        if any(scale.shape != ((1, 1) if flat else (d, d)) for flat in diagonal):
            raise InputError(
                f"The prior's scale must be one number for spherical and diagonal models and a {d} x {d} "
                "matrix for the others. Choose model_names of one kind."
            )
        if (
            not np.isfinite(scale).all()
            or not np.allclose(scale, scale.T)
            or np.linalg.eigvalsh(scale)[0] <= 0
        ):
            raise InputError(
                "The prior's scale must be positive or, if a matrix, symmetric and positive definite."
            )


def as_prior(prior: Prior | bool | None) -> Prior | None:
    """`True` is the default prior; `False` and `None` are none."""
    if prior is None or isinstance(prior, Prior):
        return prior
    if isinstance(prior, bool):
        return Prior() if prior else None
    raise InputError(f"prior must be True, None or a Prior, not {prior!r}.")


def as_control(control: Control | None) -> Control:
    if control is not None and not isinstance(control, Control):
        raise InputError(f"control must be None or a Control, such as Control(tol=1e-8), not {control!r}.")
    return control or Control()


def one_of(value: Any, choices: Sequence[str], name: str) -> str:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}, not {value!r}.")
    return value


def probability(value: Any, name: str) -> float:
    if not isinstance(value, int | float) or not 0 < value < 1:
        raise InputError(f"{name} must be a number between 0 and 1, not {value!r}.")
    return float(value)
