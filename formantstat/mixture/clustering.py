"""mclust's main calls: fit a table of models and choose among them."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from formantstat.errors import FitError
from formantstat.mixture.criteria import CriterionTable
from formantstat.mixture.data import as_training_frame
from formantstat.mixture.density import DensityFit
from formantstat.mixture.diagnostics import NarrowComponentWarning, describe_narrow, narrow_components
from formantstat.mixture.engines import load_engine, resolve_engine
from formantstat.mixture.engines.protocol import Search
from formantstat.mixture.models import fitted_name
from formantstat.mixture.options import Control, Prior
from formantstat.mixture.planning import Names, Sizes, plan_search
from formantstat.mixture.r_random import RRandom
from formantstat.mixture.results import MclustFit


def mclust(
    data: Any,
    G: Sizes = None,
    model_names: Names = None,
    *,
    prior: Prior | bool | None = None,
    control: Control | None = None,
    start: Any = "SVD",
    subset: Any = None,
    engine: str = "auto",
    seed: int = 1,
) -> MclustFit:
    """Fit Gaussian mixtures by EM and return the one with the best BIC, as R's `Mclust` does.

    data: a data frame, matrix or vector of numbers, with no missing value and no constant column.
    G: the numbers of components to try; 1 to 9 by default.
    model_names: the covariance models to try, such as "VVV"; by default all that suit the data and the prior.
    prior: True for mclust's default conjugate prior, or a `Prior`.
    control: EM's tolerances and limits.
    start: the transformation under which the start tree is grown ("SVD", "VARS", "STD", "SPH", "PCS" or
        "PCR"), a tree from `hc`, or a label for each row.
    subset: how many rows to draw for the start (2,000 by default), or their positions, counting from 0.
    engine: "mclust", "native", or "auto" for mclust where it works.
    seed: gives the subset that R draws after `set.seed(seed)`.
    """
    frame, random = as_training_frame(data), RRandom(seed)
    search = plan_search(
        frame, G, model_names, random=random, prior=prior, control=control, start=start, subset=subset
    )
    fit = fit_best(frame, search, resolve_engine(engine))
    if narrow := narrow_components(fit.mixture):
        warnings.warn(describe_narrow(narrow), NarrowComponentWarning, stacklevel=2)
    return fit


def density_mclust(data: Any, G: Sizes = None, model_names: Names = None, **options: Any) -> DensityFit:
    """The best mixture as a density estimate. The options are those of `mclust`."""
    return DensityFit(**vars(mclust(data, G, model_names, **options)))


def mclust_bic(data: Any, G: Sizes = None, model_names: Names = None, **options: Any) -> CriterionTable:
    """The BIC of every model and size, with the cause of each failure. The options are those of `mclust`."""
    return _criterion_table("BIC", data, G, model_names, **options)


def mclust_icl(data: Any, G: Sizes = None, model_names: Names = None, **options: Any) -> CriterionTable:
    """Like `mclust_bic`, for the ICL, which also penalises components that overlap."""
    return _criterion_table("ICL", data, G, model_names, **options)


def fit_best(frame: pd.DataFrame, search: Search, engine: str) -> MclustFit:
    """Carry out a search on checked data."""
    found = load_engine(engine).search(frame.to_numpy(), search)
    table = CriterionTable("BIC", search.G, search.models, found.bic, found.codes, engine)
    if found.best is None:
        causes = " or ".join(table.failures["status"].unique())
        raise FitError(
            f"No model could be fitted to these {len(frame)} rows: {causes}. "
            f"Try {'' if search.prior else 'prior=True, '}fewer components or a simpler model."
        )
    model, estimate = found.best
    name = fitted_name(model, estimate.mixture.G)
    return MclustFit(frame, name, estimate, table, search.prior, search.control, search.subset, engine)


def _criterion_table(
    criterion: str,
    data: Any,
    G: Sizes,
    model_names: Names,
    engine: str = "auto",
    seed: int = 1,
    **options: Any,
) -> CriterionTable:
    frame = as_training_frame(data)
    search = plan_search(frame, G, model_names, random=RRandom(seed), **options)
    engine = resolve_engine(engine)
    found = load_engine(engine).search(frame.to_numpy(), replace(search, with_icl=criterion == "ICL"))
    values: np.ndarray = found.bic if found.icl is None else found.icl
    return CriterionTable(criterion, search.G, search.models, values, found.codes, engine)
