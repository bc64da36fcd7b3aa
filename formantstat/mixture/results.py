"""A fitted mixture, with the data and settings that it came from."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from formantstat.mixture import diagnostics, text
from formantstat.mixture.criteria import CriterionTable
from formantstat.mixture.data import as_new_rows
from formantstat.mixture.engines.protocol import Code, Estimate, log_certainty
from formantstat.mixture.gaussian import Mixture
from formantstat.mixture.models import DESCRIPTIONS, parameter_count
from formantstat.mixture.options import Control, Prior, one_of
from formantstat.mixture.simulation import sim

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False)
class Prediction:
    """Each row's probabilities `z` (n, groups) of belonging to the groups named in `labels`."""

    z: np.ndarray
    labels: np.ndarray
    log_density: np.ndarray

    @property
    def classification(self) -> np.ndarray:
        return self.labels[self.z.argmax(axis=1)]

    @property
    def uncertainty(self) -> np.ndarray:
        return 1 - self.z.max(axis=1)

    def to_frame(self) -> pd.DataFrame:
        return membership_frame(self.z, self.labels).assign(log_density=self.log_density)

    def __repr__(self) -> str:
        return repr(self.to_frame())

    def _repr_html_(self) -> str:
        return self.to_frame().to_html(max_rows=10)


def membership_frame(z: np.ndarray, labels: np.ndarray) -> pd.DataFrame:
    columns = {f"z_{label}": column for label, column in zip(labels, z.T, strict=True)}
    return pd.DataFrame(
        {"classification": labels[z.argmax(axis=1)], "uncertainty": 1 - z.max(axis=1), **columns}
    )


def parameter_frame(mixture: Mixture, columns: Sequence[str]) -> pd.DataFrame:
    """A row for each weight, mean and distinct covariance entry, in the order of `flat_parameters`."""
    components = range(1, mixture.G + 1)
    pairs = list(combinations_with_replacement(columns, 2))
    names = [
        *(("pro", k, "", "") for k in components),
        *(("mean", k, column, "") for k in components for column in columns),
        *(("sigma", k, *pair) for k in components for pair in pairs),
    ]
    frame = pd.DataFrame(names, columns=["parameter", "component", "column", "other_column"])
    return frame.assign(estimate=flat_parameters(mixture))


def flat_parameters(mixture: Mixture) -> np.ndarray:
    return np.concatenate(
        [mixture.pro, mixture.mean.ravel(), mixture.sigma[:, *np.triu_indices(mixture.d)].ravel()]
    )


def parameter_text(mixture: Mixture, columns: Sequence[str]) -> list[str]:
    components = range(1, mixture.G + 1)
    variances = [
        f"[,,{k}]\n{text.table(pd.DataFrame(sigma, columns, columns))}"
        for k, sigma in zip(components, mixture.sigma, strict=True)
    ]
    return [
        text.row(dict(zip(components, mixture.pro, strict=True)), "Mixing probabilities"),
        text.table(pd.DataFrame(mixture.mean.T, columns, components), "Means"),
        "\n".join(["Variances:", *variances]),
    ]


@dataclass(frozen=True, eq=False, repr=False)
class MclustFit(text.Summarised):
    """mclust's result. As there, the parameters can be one M-step later than `loglik`, `bic` and `z`.

    Components count from 1. `subset` holds the positions, from 0, of the rows that the start was made from.
    """

    data: pd.DataFrame
    model_name: str
    estimate: Estimate
    bic_table: CriterionTable
    prior: Prior | None
    control: Control
    subset: np.ndarray | None
    engine: str

    _title = "Gaussian finite mixture model fitted by EM algorithm"

    @property
    def mixture(self) -> Mixture:
        return self.estimate.mixture

    @property
    def pro(self) -> np.ndarray:
        return self.mixture.pro

    @property
    def mean(self) -> np.ndarray:
        return self.mixture.mean

    @property
    def sigma(self) -> np.ndarray:
        return self.mixture.sigma

    @property
    def G(self) -> int:
        return self.mixture.G

    @property
    def d(self) -> int:
        return self.mixture.d

    @property
    def n(self) -> int:
        return len(self.data)

    @property
    def columns(self) -> list[str]:
        return list(self.data.columns)

    @property
    def loglik(self) -> float:
        return self.estimate.loglik

    @property
    def df(self) -> int:
        return parameter_count(self.model_name, self.d, self.G, equal_pro=self.control.equal_pro)

    @property
    def bic(self) -> float:
        """2 loglik - df log n: larger is better."""
        return float(np.nanmax(self.bic_table.values))

    @property
    def icl(self) -> float:
        return self.bic + log_certainty(self.z)

    @property
    def z(self) -> np.ndarray:
        return self.estimate.z

    @property
    def classification(self) -> np.ndarray:
        return self.z.argmax(axis=1) + 1

    @property
    def uncertainty(self) -> np.ndarray:
        return 1 - self.z.max(axis=1)

    def predict(self, new: Any = None) -> Prediction:
        """Classify new rows, or the fitted ones, and give their density."""
        x = as_new_rows(self.data if new is None else new, self.columns)
        return Prediction(
            self.mixture.responsibilities(x), np.arange(1, self.G + 1), self.mixture.log_density(x)
        )

    def simulate(self, n: int, *, seed: int = 1) -> pd.DataFrame:
        return sim(self.mixture, n, seed=seed, columns=self.columns)

    def to_frame(self) -> pd.DataFrame:
        """The data, with each row's classification, uncertainty and responsibilities."""
        membership = membership_frame(self.z, np.arange(1, self.G + 1)).set_axis(self.data.index)
        return pd.concat([self.data, membership], axis=1)

    def parameters(self) -> pd.DataFrame:
        """A row for each parameter."""
        return parameter_frame(self.mixture, self.columns)

    def components(self) -> pd.DataFrame:
        """A row for each component: its weight, the rows classified to it, and whether it is very narrow."""
        width = diagnostics.relative_widths(self.mixture)
        return pd.DataFrame(
            {
                "component": np.arange(1, self.G + 1),
                "pro": self.pro,
                "rows": np.bincount(self.classification - 1, minlength=self.G),
                "relative_width": width,
                "narrow": width < diagnostics.NARROW,
            }
        )

    def summary(self, *, parameters: bool = False) -> text.Summary:
        narrow = diagnostics.narrow_components(self.mixture)
        sizes = self.components().set_index("component")["rows"].to_dict()
        return text.summarise(
            self._title,
            f"Mclust {self.model_name} ({DESCRIPTIONS[self.model_name]}) model "
            f"with {self.G} component{'s' * (self.G > 1)}:",
            f"Prior: defaultPrior(shrinkage = {self.prior.shrinkage:g})" if self.prior else "",
            text.row(
                {"log-likelihood": self.loglik, "n": self.n, "df": self.df, "BIC": self.bic, "ICL": self.icl}
            ),
            text.row(sizes, "Clustering table"),
            *(parameter_text(self.mixture, self.columns) if parameters else []),
            diagnostics.describe_narrow(narrow) if narrow else "",
            "" if self.estimate.code == Code.CONVERGED else f"Not converged: {self.estimate.code.reason}.",
            f"Engine: {self.engine}",
        )

    def plot(self, what: str = "classification", *, columns: Sequence[str] | None = None) -> "Figure":
        """Draw "bic", "classification", "uncertainty", "density" (contours) or "surface"."""
        from formantstat.reporting import mixture_plots

        kind = one_of(str(what).lower(), ("bic", *mixture_plots.FIT_PLOTS), "what")
        return self.bic_table.plot() if kind == "bic" else mixture_plots.FIT_PLOTS[kind](self, columns)
