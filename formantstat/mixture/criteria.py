"""A table of BIC or ICL over models and numbers of components."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from formantstat.mixture import text
from formantstat.mixture.engines.protocol import Code, rank

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_TITLES = {"BIC": "Bayesian Information Criterion (BIC)", "ICL": "Integrated Complete-data Likelihood (ICL)"}


@dataclass(frozen=True, eq=False, repr=False)
class CriterionTable(text.Summarised):
    """`values` (G, models) holds the criterion, larger being better, and NaN where a fit failed."""

    criterion: str
    G: tuple[int, ...]
    model_names: tuple[str, ...]
    values: np.ndarray
    codes: np.ndarray
    engine: str

    @property
    def table(self) -> pd.DataFrame:
        """A row for each G and a column for each model, as in R."""
        return pd.DataFrame(self.values, index=pd.Index(self.G, name="G"), columns=list(self.model_names))

    def to_frame(self) -> pd.DataFrame:
        """A row for each cell: model_name, G, the criterion, and how its fit ended."""
        return pd.DataFrame(
            {
                "model_name": np.tile(self.model_names, len(self.G)),
                "G": np.repeat(self.G, len(self.model_names)),
                self.criterion.lower(): self.values.ravel(),
                "status": [Code(code).reason for code in self.codes.ravel()],
            }
        )

    @property
    def failures(self) -> pd.DataFrame:
        """The cells that have no value, and why."""
        return (
            self.to_frame().loc[self.codes.ravel() < 0, ["model_name", "G", "status"]].reset_index(drop=True)
        )

    def best(self, count: int = 3) -> pd.DataFrame:
        """The leading cells, best first."""
        cells = self.to_frame().drop(columns="status").dropna()
        keys = [rank(value, model, G) for model, G, value in cells.itertuples(index=False)]
        return cells.iloc[sorted(range(len(keys)), key=keys.__getitem__)[:count]].reset_index(drop=True)

    def summary(self) -> text.Summary:
        best = {f"{model},{G}": value for model, G, value in self.best().itertuples(index=False)}
        failed = [
            f"NA where {reason}: " + " ".join(cells["model_name"] + "," + cells["G"].astype(str))
            for reason, cells in self.failures.groupby("status")
        ]
        return text.summarise(
            _TITLES[self.criterion],
            text.table(self.table.rename_axis(None)),
            text.row(best, f"Top {len(best)} models based on the {self.criterion} criterion") if best else "",
            "\n".join(failed),
            f"Engine: {self.engine}",
        )

    def plot(self) -> "Figure":
        from formantstat.reporting.mixture_plots import plot_criterion

        return plot_criterion(self)
