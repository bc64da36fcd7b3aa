"""The results that mclust's vignettes and book print, and the calls that should give them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import pandas as pd

from formantstat.datasets.mclust_data import mclust_example
from formantstat.mixture.clustering import density_mclust, mclust
from formantstat.mixture.discriminant import DiscriminantFit, mclust_da
from formantstat.mixture.r_random import RRandom
from formantstat.mixture.results import MclustFit

Fit = MclustFit | DiscriminantFit


@dataclass(frozen=True)
class Published:
    """The figures are text, so that they keep the digits printed. With no `source`, there are none."""

    name: str
    fit: Callable[..., Fit]
    source: str | None = None
    loglik: str | None = None
    bic: str | None = None


def measurements(name: str) -> pd.DataFrame:
    return mclust_example(name).select_dtypes("number")


def published_results() -> list[Published]:
    diabetes, faithful, acidity, iris, banknote, wdbc = map(
        measurements, ("diabetes", "faithful", "acidity", "iris", "banknote", "wdbc")
    )
    corrected = diabetes.copy()
    corrected.loc[103, "insulin"] = 455
    # The book trains on two thirds of the rows, drawn after set.seed(123).
    training = RRandom(123).sample(len(wdbc), 379)
    tumours = partial(mclust_da, wdbc.iloc[training], mclust_example("wdbc")["Diagnosis"].iloc[training])
    species = partial(mclust_da, iris, mclust_example("iris")["Species"], model_type="EDDA")
    notes = partial(mclust_da, banknote, mclust_example("banknote")["Status"])
    old_start = partial(mclust, start="VARS")
    rows: list[tuple[str, Callable[..., Fit], str, str, str]] = [
        ("diabetes", partial(mclust, diabetes), "vignette 6.0.0", "-2303.496", "-4751.316"),
        ("diabetes, VARS start", partial(old_start, diabetes), "vignette 5.2", "-2307.883", "-4760.091"),
        ("diabetes, corrected", partial(mclust, corrected), "vignette 6.1.3", "-2295.118", "-4734.561"),
        ("faithful", partial(density_mclust, faithful), "vignette 6.1.3", "-1126.326", "-2314.316"),
        ("faithful, VARS start", partial(old_start, faithful), "vignette 5.2", "-1126.361", "-2314.386"),
        ("acidity", partial(density_mclust, acidity), "vignette 6.1.3", "-185.9493", "-392.0723"),
        ("acidity, V,3", partial(density_mclust, acidity, 3, "V"), "book, ch. 5", "-178.78", "-397.91"),
        ("thyroid", partial(mclust, measurements("thyroid")), "book, ch. 3", "-2303", "-4777.9"),
        ("precip", partial(mclust, measurements("precip")), "book, ch. 3", "-275.47", "-572.19"),
        ("iris, EDDA", species, "vignette 6.1.3", "-187.7097", "-565.8236"),
        ("banknote, MclustDA", notes, "vignette 6.1.3", "-646.0801", "-1647.147"),
        ("wdbc, EDDA", partial(tumours, model_type="EDDA"), "book, ch. 4", "-2934.1", "-5945.4"),
        ("wdbc, MclustDA", tumours, "book, ch. 4", "-2893.6", "-5947.5"),
    ]
    unprinted = {"iris": iris, "banknote": banknote, "wdbc": wdbc}
    return [Published(*row) for row in rows] + [
        Published(name, partial(mclust, data)) for name, data in unprinted.items()
    ]


# The book's third chapter ranks faithful's models by ICL.
FAITHFUL_BY_ICL = ("VVE,2", "VVV,2", "VEE,2")
