"""Standard errors and intervals for a mixture's parameters, by resampling: mclust's `MclustBootstrap`."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from statistics import NormalDist
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from formantstat.errors import FitError, InputError
from formantstat.mixture import text
from formantstat.mixture.engines import load_engine, resolve_engine
from formantstat.mixture.engines.protocol import Code
from formantstat.mixture.models import general_name
from formantstat.mixture.options import Control, Prior, one_of, probability
from formantstat.mixture.r_random import RRandom
from formantstat.mixture.resampling import refit_samples, replicate_count
from formantstat.mixture.results import MclustFit, flat_parameters
from formantstat.mixture.simulation import draw

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_KINDS = {"bs": "nonparametric bootstrap", "pb": "parametric bootstrap", "jk": "jackknife"}


@dataclass(frozen=True, eq=False, repr=False)
class ParameterBootstrap(text.Summarised):
    """`replicates` has a row for each refit and a column for each row of `fit.parameters()`."""

    fit: MclustFit
    type: str
    replicates: np.ndarray
    failures: int
    engine: str

    def to_frame(self, level: float = 0.95) -> pd.DataFrame:
        """Each parameter's estimate, standard error and interval: percentile, or normal for the jackknife."""
        frame, count = self.fit.parameters(), len(self.replicates)
        tails = np.array([1 - probability(level, "level"), 1 + level]) / 2
        if self.type == "jk":
            se = self.replicates.std(axis=0) * np.sqrt(count - 1)
            estimate = frame["estimate"].to_numpy()
            centre = estimate - (count - 1) * (self.replicates.mean(axis=0) - estimate)
            lower, upper = (centre + NormalDist().inv_cdf(tail) * se for tail in tails)
        else:
            se = self.replicates.std(axis=0, ddof=1)
            lower, upper = np.quantile(self.replicates, tails, axis=0)
        return frame.assign(se=se, lower=lower, upper=upper)

    def summary(self, level: float = 0.95) -> text.Summary:
        titles = {"pro": "Mixing probabilities", "mean": "Means", "sigma": "Variances"}
        groups = self.to_frame(level).groupby("parameter", sort=False)
        tables = [
            text.table(rows.loc[:, (rows != "").any()].drop(columns="parameter"), titles[name], index=False)
            for name, rows in groups
        ]
        return text.summarise(
            "Resampling standard errors and confidence intervals",
            f"Model                      = {self.fit.model_name}\n"
            f"Num. of mixture components = {self.fit.G}\n"
            f"Replications               = {len(self.replicates)}\n"
            f"Failed refits, left out    = {self.failures}\n"
            f"Type                       = {_KINDS[self.type]}\n"
            f"Confidence level           = {level:g}",
            *tables,
            f"Engine: {self.engine}",
        )

    def plot(self, what: str = "pro") -> "Figure":
        """The replicates of "pro", "mean" or "sigma" (the variances)."""
        from formantstat.reporting.mixture_plots import plot_replicates

        return plot_replicates(self, one_of(what, ("pro", "mean", "sigma"), "what"))


def mclust_bootstrap(
    fit: MclustFit, nboot: int = 999, type: str = "bs", *, engine: str | None = None, seed: int = 1
) -> ParameterBootstrap:
    """Refit by EM to resampled rows ("bs"), rows simulated from the fit ("pb") or all rows but one ("jk").

    Each refit starts from the fit, so components keep their numbers. The engine is the fit's unless given.
    """
    if not isinstance(fit, MclustFit):
        raise InputError("mclust_bootstrap needs the result of mclust() or density_mclust().")
    wanted = fit.n if one_of(type, tuple(_KINDS), "type") == "jk" else replicate_count(nboot)
    engine = resolve_engine(engine or fit.engine)
    refit = partial(_refit, engine, general_name(fit.model_name), fit.prior, fit.control)
    samples = _samples(fit, type, RRandom(seed))
    replicates, failures = refit_samples(refit, samples, wanted, fit.n * (fit.d + fit.G), engine)
    if type == "jk" and failures:
        raise FitError(
            f"The jackknife needs every refit, and {failures} failed. Use type='bs' or fewer components."
        )
    return ParameterBootstrap(fit, type, np.array(replicates), failures, engine)


def _samples(fit: MclustFit, kind: str, random: RRandom) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Rows, and the responsibilities to start from."""
    x = fit.data.to_numpy()
    if kind == "jk":
        yield from ((np.delete(x, row, axis=0), np.delete(fit.z, row, axis=0)) for row in range(fit.n))
    while kind == "bs":
        rows = random.resample(fit.n)
        yield x[rows], fit.z[rows]
    while kind == "pb":
        simulated = draw(fit.mixture, fit.n, random)[1]
        yield simulated, fit.mixture.responsibilities(simulated)


def _refit(
    engine: str, model: str, prior: Prior | None, control: Control, sample: tuple[np.ndarray, np.ndarray]
) -> np.ndarray | None:
    estimate = load_engine(engine).me(sample[0], model, sample[1], prior, control)
    return None if isinstance(estimate, Code) else flat_parameters(estimate.mixture)
