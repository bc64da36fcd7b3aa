"""The data sets of mclust's vignettes and book. mclust_examples/README.md has their credits."""

from pathlib import Path

import pandas as pd

from formantstat.mixture.options import one_of

MCLUST_EXAMPLES = ("acidity", "banknote", "diabetes", "faithful", "iris", "precip", "thyroid", "wdbc")


def mclust_example(name: str) -> pd.DataFrame:
    """One of `MCLUST_EXAMPLES`, with R's column names."""
    path = Path(__file__).with_name("mclust_examples") / f"{one_of(name, MCLUST_EXAMPLES, 'name')}.csv"
    return pd.read_csv(path)
