"""The lower steps of the workflow, under mclust's names: `me`, `mstep`, `estep` and `dens`."""

from typing import Any, TypeVar

import numpy as np

from formantstat.errors import FitError, InputError
from formantstat.mixture.data import as_labels, as_rows, as_training_frame
from formantstat.mixture.engines import load_engine
from formantstat.mixture.engines.protocol import Code, Estimate
from formantstat.mixture.gaussian import Mixture
from formantstat.mixture.options import Control, Prior, as_control, as_prior
from formantstat.mixture.partitions import indicators
from formantstat.mixture.planning import MOST_COMPONENTS, checked_models

Outcome = TypeVar("Outcome")


def me(
    data: Any,
    model_name: str,
    z: Any,
    *,
    prior: Prior | bool | None = None,
    control: Control | None = None,
    engine: str = "auto",
) -> Estimate:
    """EM, starting with an M-step from `z`: responsibilities (n, G), or a label for each row."""
    arguments = _checked(data, model_name, z, prior, control)
    return _or_raise(load_engine(engine).me(*arguments), model_name)


def mstep(
    data: Any,
    model_name: str,
    z: Any,
    *,
    prior: Prior | bool | None = None,
    control: Control | None = None,
    engine: str = "auto",
) -> Mixture:
    """The parameters that best fit `z`: responsibilities (n, G), or a label for each row."""
    arguments = _checked(data, model_name, z, prior, control)
    return _or_raise(load_engine(engine).mstep(*arguments), model_name)


def estep(data: Any, mixture: Mixture, *, engine: str = "auto") -> Estimate:
    """The responsibilities and log-likelihood of the data under a mixture."""
    z, log_density = load_engine(engine).estep(_rows_for(mixture, data), mixture)
    return Estimate(mixture, z, float(log_density.sum()), Code.CONVERGED)


def dens(data: Any, mixture: Mixture, *, logarithm: bool = False, engine: str = "auto") -> np.ndarray:
    """The mixture's density at each row."""
    log_density = load_engine(engine).estep(_rows_for(mixture, data), mixture)[1]
    return log_density if logarithm else np.exp(log_density)


def _rows_for(mixture: Mixture, data: Any) -> np.ndarray:
    if not isinstance(mixture, Mixture):
        raise InputError("mixture must be a Mixture, such as fit.mixture or the result of mstep().")
    return as_rows(data, mixture.d)


def _checked(
    data: Any, model_name: str, z: Any, prior: Prior | bool | None, control: Control | None
) -> tuple[np.ndarray, str, np.ndarray, Prior | None, Control]:
    x, prior, control = as_training_frame(data).to_numpy(), as_prior(prior), as_control(control)
    (model,) = checked_models([model_name], x, prior, control)
    if np.ndim(z) == 1:
        labels = as_labels(z, len(x), "z")
        if len(labels.categories) > MOST_COMPONENTS:
            raise InputError(
                f"z has {len(labels.categories)} different labels; the limit is {MOST_COMPONENTS}."
            )
        return x, model, indicators(labels.codes, len(labels.categories)), prior, control
    z = as_rows(z)
    if len(z) != len(x) or (z < 0).any() or not np.allclose(z.sum(axis=1), 1, rtol=0, atol=1e-7):
        raise InputError(f"z must have {len(x)} rows of probabilities, each row summing to 1.")
    return x, model, z, prior, control


def _or_raise(outcome: Outcome | Code, model_name: str) -> Outcome:
    if isinstance(outcome, Code):
        raise FitError(
            f"The {model_name} fit failed: {outcome.reason}. Try a prior, another start or a simpler model."
        )
    return outcome
