"""The bootstrap likelihood-ratio test for the number of components: mclust's `mclustBootstrapLRT`."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from formantstat.errors import FitError
from formantstat.mixture import text
from formantstat.mixture.clustering import fit_best
from formantstat.mixture.data import as_training_frame
from formantstat.mixture.engines import load_engine, resolve_engine
from formantstat.mixture.engines.protocol import Code, Search
from formantstat.mixture.gaussian import Mixture
from formantstat.mixture.hierarchy import TRANSFORMS
from formantstat.mixture.options import Control, Prior, one_of, probability, whole_number
from formantstat.mixture.planning import plan_search
from formantstat.mixture.r_random import RRandom
from formantstat.mixture.resampling import refit_samples, replicate_count
from formantstat.mixture.simulation import draw

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, repr=False)
class ComponentTest(text.Summarised):
    """Tests of 1 against 2 components, 2 against 3, and so on. `replicates` has a row for each test."""

    model_name: str
    observed: np.ndarray
    replicates: np.ndarray
    failures: np.ndarray
    level: float
    engine: str

    @property
    def p_value(self) -> np.ndarray:
        return _p_value(self.observed[:, None], self.replicates)

    @property
    def G(self) -> int | None:
        """The fewest components that were not rejected; None if every number tested was."""
        return len(self.observed) if self.p_value[-1] > self.level else None

    def to_frame(self) -> pd.DataFrame:
        sizes = np.arange(1, len(self.observed) + 1)
        return pd.DataFrame(
            {
                "G": sizes,
                "against": sizes + 1,
                "lrts": self.observed,
                "p_value": self.p_value,
                "failures": self.failures,
            }
        )

    def summary(self) -> text.Summary:
        tests = self.to_frame()
        tests.index = pd.Index([f"{G} vs {G + 1}" for G in tests["G"]])
        names = {"lrts": "LRTS", "p_value": "bootstrap p-value", "failures": "failed refits"}
        return text.summarise(
            "Bootstrap sequential LRT for the number of mixture components",
            f"Model        = {self.model_name}\nReplications = {self.replicates.shape[1]}",
            text.table(tests[list(names)].rename(columns=names)),
            ""
            if self.G
            else "Every number tested was rejected; larger ones were past max_G or could not be fitted.",
            f"Engine: {self.engine}",
        )

    def plot(self) -> "Figure":
        from formantstat.reporting.mixture_plots import plot_component_test

        return plot_component_test(self)


def mclust_bootstrap_lrt(
    data: Any,
    model_name: str,
    nboot: int = 999,
    *,
    level: float = 0.05,
    max_G: int = 8,
    prior: Prior | bool | None = None,
    control: Control | None = None,
    start: str = "SVD",
    engine: str = "auto",
    seed: int = 1,
) -> ComponentTest:
    """Test G against G + 1 components for G = 1, 2, ... `max_G`, until one is not rejected at `level`.

    Each p-value comes from refitting both sizes to `nboot` samples simulated from the G-component fit.
    As in mclust, those refits start from the fits to the data.
    """
    frame, random, engine = as_training_frame(data), RRandom(seed), resolve_engine(engine)
    nboot, level, start = (
        replicate_count(nboot),
        probability(level, "level"),
        one_of(start, TRANSFORMS, "start"),
    )
    plan = plan_search(frame, 1, [model_name], random=random, prior=prior, control=control, start=start)
    tests, null = [], fit_best(frame, plan, engine)
    for G in range(1, min(whole_number(max_G, "max_G"), len(frame) - 1) + 1):
        try:
            larger = fit_best(frame, replace(plan, G=(G + 1,)), engine)
        except FitError:
            break
        observed = 2 * (larger.loglik - null.loglik)
        statistic = partial(_statistic, engine, plan, (null.mixture, larger.mixture))
        samples = _simulated(null.mixture, len(frame), random)
        replicates, failures = refit_samples(statistic, samples, nboot, frame.size, engine)
        tests.append((observed, replicates, failures))
        if _p_value(observed, np.array(replicates)) > level:
            break
        null = larger
    if not tests:
        raise FitError(
            f"{model_name} cannot be fitted with two components. Try prior=True or a simpler model."
        )
    statistics, all_replicates, all_failures = map(np.array, zip(*tests, strict=True))
    return ComponentTest(plan.models[0], statistics, all_replicates, all_failures, level, engine)


def _p_value(observed: Any, replicates: np.ndarray) -> np.ndarray:
    return (1 + (replicates >= observed).sum(axis=-1)) / (1 + replicates.shape[-1])


def _simulated(mixture: Mixture, n: int, random: RRandom) -> Iterator[np.ndarray]:
    while True:
        yield draw(mixture, n, random)[1]


def _statistic(engine: str, plan: Search, starts: tuple[Mixture, Mixture], x: np.ndarray) -> float | None:
    """Twice the gain in log-likelihood from the extra component; None if either fit fails."""
    steps, model, logliks = load_engine(engine), plan.models[0], []
    for start in starts:
        estimate = steps.me(x, model, start.responsibilities(x), plan.prior, plan.control)
        if isinstance(estimate, Code):
            return None
        # mclust's `em` ends with one more M-step.
        mixture = steps.mstep(x, model, estimate.z, plan.prior, plan.control)
        if isinstance(mixture, Code):
            return None
        logliks.append(float(mixture.log_density(x).sum()))
    return 2 * (logliks[1] - logliks[0])
