"""An `Mclust` or `densityMclust` object as one of our fits."""

import math
import os
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from formantstat.errors import InputError
from formantstat.io.files import open_input, refuse_larger
from formantstat.mixture.criteria import CriterionTable
from formantstat.mixture.crossing.rds import RValue, unserialise
from formantstat.mixture.data import column_names
from formantstat.mixture.density import DensityFit
from formantstat.mixture.engines.bridge import from_rpy2
from formantstat.mixture.engines.mclust_engine import as_code
from formantstat.mixture.engines.protocol import Estimate
from formantstat.mixture.gaussian import Mixture
from formantstat.mixture.models import DESCRIPTIONS
from formantstat.mixture.options import Control, Prior
from formantstat.mixture.results import MclustFit

_MOST_BYTES = 1_000_000_000


def from_r(model: Any) -> MclustFit:
    """Read an `Mclust` or `densityMclust` object: an .rds file, which needs no R, or an rpy2 object."""
    if isinstance(model, str | os.PathLike):
        with open_input(Path(model)) as file:
            refuse_larger(Path(model), _MOST_BYTES, "a saved model")
            return unserialised_fit(file.read(), str(model))
    if not type(model).__module__.startswith("rpy2."):
        raise InputError(
            f"A {type(model).__name__} is no mclust model. Give a fit, or the .rds file that saveRDS() wrote."
        )
    return unserialised_fit(from_rpy2(model))


def unserialised_fit(data: bytes, name: str = "The R object") -> MclustFit:
    """From the bytes of R's `serialize`, or of an .rds file."""
    try:
        return _fit(unserialise(data), name)
    except InputError:
        raise
    except Exception as error:  # rdata and the decompressors each fail in several ways on damaged bytes.
        raise InputError(
            f"{name} is damaged, or is not a whole mclust model ({error}). "
            'Save the result of Mclust() in R with saveRDS(fit, "fit.rds"), not with save().'
        ) from None


def unserialised_option(name: str, data: bytes) -> Prior | Control | None:
    """The "prior" or the "control" that mclust's `priorControl` or `emControl` made."""
    try:
        return _prior(unserialise(data), "The prior") if name == "prior" else _control(unserialise(data))
    except (TypeError, ValueError):
        raise InputError(f"{name} must come from mclust's priorControl() or emControl().") from None


def _fit(model: RValue, name: str) -> MclustFit:
    classes = model.attribute("class").value or []
    if "Mclust" not in classes:
        raise InputError(
            f"{name} is not an Mclust or densityMclust object. Save the fit alone, with saveRDS(); "
            "Mclust() gives NULL when no model can be fitted."
        )
    parameters, table = model["parameters"], model["BIC"]
    if parameters["Vinv"].value is not None:
        raise InputError(f"{name} has a noise component, which is no Gaussian. Fit it without one.")
    d, G = int(model["d"].value[0]), int(model["G"].value[0])
    (model_name,) = DESCRIPTIONS.keys() & model["modelName"].value
    variance = parameters["variance"]
    sigma = np.resize(variance["sigmasq"].value, G) if d == 1 else variance["sigma"].value
    mixture = Mixture(parameters["pro"].value, parameters["mean"].value.reshape(G, d), sigma.reshape(G, d, d))

    dimnames = model["data"].attribute("dimnames").value
    columns = (dimnames and dimnames[1].value) or column_names(None, d)
    data = pd.DataFrame(model["data"].value.reshape(d, -1).T, columns=list(columns))
    bic = _criterion_table(table)
    z = np.ascontiguousarray(model["z"].value.reshape(G, len(data)).T)
    code = as_code(bic.codes.flat[np.nanargmax(bic.values)], failed=False)
    subset = table.attribute("initialization")["subset"].value
    return (DensityFit if "densityMclust" in classes else MclustFit)(
        data,
        model_name,
        Estimate(mixture, z, float(model["loglik"].value[0]), code),
        bic,
        _prior(table.attribute("prior"), name),
        _control(table.attribute("control")),
        None if subset is None else subset.astype(np.int64) - 1,
        "mclust",
    )


def _criterion_table(table: RValue) -> CriterionTable:
    sizes, models = (names.value for names in table.attribute("dimnames").value)
    shape = (len(sizes), len(models))
    flat_codes = list(map(as_code, table.attribute("returnCodes").value, np.isnan(table.value)))
    values, codes = (np.reshape(each, shape, order="F") for each in (table.value, flat_codes))
    return CriterionTable("BIC", tuple(map(int, sizes)), tuple(models), values, codes, "mclust")


def _prior(prior: RValue, name: str) -> Prior | None:
    if prior.value is None:
        return None
    if prior["functionName"].value != ["defaultPrior"]:
        raise InputError(f"{name} does not use mclust's defaultPrior, the only one here. Use priorControl().")
    shrinkage, scale = prior["shrinkage"].value, prior["scale"].value
    return Prior(
        shrinkage=Prior.shrinkage if shrinkage is None else float(shrinkage[0]),
        mean=prior["mean"].value,
        scale=scale if scale is None or len(scale) == 1 else scale.reshape(math.isqrt(len(scale)), -1),
    )


def _control(control: RValue) -> Control:
    (tol, inner_tol), (itmax, inner_itmax) = control["tol"].value, control["itmax"].value
    return Control(
        tol=tol,
        itmax=itmax,
        inner_tol=inner_tol,
        inner_itmax=inner_itmax,
        eps=control["eps"].value[0],
        equal_pro=bool(control["equalPro"].value[0]),
    )
