"""A fit as a true `Mclust` object, on which mclust's own functions work."""

import gzip
from pathlib import Path
from typing import Any

import numpy as np
from rdata.conversion import RLanguage

from formantstat.errors import InputError
from formantstat.io.output import write_whole
from formantstat.mixture.crossing.rds import RValue, r_array, serialise
from formantstat.mixture.crossing.variance import variance_fields
from formantstat.mixture.density import DensityFit
from formantstat.mixture.engines.bridge import to_rpy2
from formantstat.mixture.results import MclustFit


def to_r(fit: MclustFit, path: str | Path | None = None) -> Any:
    """Write a fit as an .rds file for R's `readRDS`, which needs no R here. With no path, give it to rpy2.

    It becomes an `Mclust` object or, if it came from `density_mclust`, a `densityMclust` object.
    """
    data = serialised_fit(fit)
    if path is None:
        return to_rpy2(data)
    with write_whole(path) as draft:
        draft.write_bytes(gzip.compress(data, compresslevel=6, mtime=0))
    return None


def serialised_fit(fit: MclustFit) -> bytes:
    """The bytes for R's `unserialize`."""
    if not isinstance(fit, MclustFit):
        raise InputError(f"A {type(fit).__name__} is no fit. Give the result of mclust or density_mclust.")
    classes = ["densityMclust"] * isinstance(fit, DensityFit) + ["Mclust"]
    numbers = np.arange(1, fit.G + 1).astype(str)
    mean: Any = r_array(fit.mean.T, fit.columns, None)
    if fit.d == 1:
        mean = RValue(fit.mean[:, 0], {"names": numbers}) if fit.G > 1 else fit.mean[0]
    fields = {
        "call": RLanguage([classes[0], "data"], {}),
        "data": r_array(fit.data.to_numpy(), None, fit.columns),
        "modelName": fit.model_name,
        "n": fit.n,
        "d": fit.d,
        "G": fit.G,
        "BIC": _bic_table(fit),
        "loglik": fit.loglik,
        "df": float(fit.df),
        "bic": fit.bic,
        "icl": fit.icl,
        "hypvol": _with_na(np.array([np.nan])),
        "parameters": {
            "pro": fit.pro,
            "mean": mean,
            "variance": variance_fields(fit.mixture, fit.model_name, fit.columns),
        },
        "z": r_array(fit.z, None, None),
        "classification": fit.classification.astype(float),
        "uncertainty": fit.uncertainty,
    }
    if isinstance(fit, DensityFit):
        fields["density"] = fit.density
    return serialise(RValue(fields, {"class": np.array(classes)}))


def _bic_table(fit: MclustFit) -> RValue:
    table, control = fit.bic_table, fit.control
    attributes = {
        "G": np.array(table.G, dtype=float),
        "modelNames": np.array(table.model_names),
        "control": {
            "eps": control.eps,
            "tol": np.array([control.tol, control.inner_tol]),
            "itmax": np.array([control.itmax, control.inner_itmax]),
            "equalPro": control.equal_pro,
        },
        "initialization": {
            "hcPairs": None,
            "subset": None if fit.subset is None else fit.subset + 1,
            "noise": None,
        },
        "warn": False,
        "n": fit.n,
        "d": fit.d,
        "oneD": fit.d == 1,
        "criterion": "BIC",
        "returnCodes": r_array(table.codes.astype(float), table.G, table.model_names),
        "class": "mclustBIC",
    }
    if fit.prior:
        given = {name: np.array(value, float) for name, value in vars(fit.prior).items() if value is not None}
        attributes["prior"] = {"functionName": "defaultPrior", **given}
    return r_array(_with_na(table.values), table.G, table.model_names, **attributes)


def _with_na(values: np.ndarray) -> np.ndarray:
    """R's NA is one particular NaN."""
    return np.where(np.isnan(values), np.uint64(0x7FF80000000007A2).view(float), values)
