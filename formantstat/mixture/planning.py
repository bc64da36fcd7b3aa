"""A user's arguments to one checked `Search`, so that both engines get the same rows, subset and start."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from formantstat.errors import InputError
from formantstat.mixture.data import as_labels
from formantstat.mixture.engines.protocol import Search
from formantstat.mixture.hierarchy import TRANSFORMS, Tree, check_tree_rows
from formantstat.mixture.models import choose_models, is_diagonal
from formantstat.mixture.options import Control, Prior, as_control, as_prior, one_of, whole_number
from formantstat.mixture.partitions import merges_within
from formantstat.mixture.r_random import RRandom

SUBSET_ROWS = 2000
MOST_COMPONENTS = 1024

Sizes = int | Iterable[int] | None
Names = str | Iterable[str] | None


def plan_search(
    frame: pd.DataFrame,
    G: Sizes,
    model_names: Names,
    *,
    random: RRandom,
    prior: Prior | bool | None = None,
    control: Control | None = None,
    start: Any = "SVD",
    subset: Any = None,
) -> Search:
    """See `clustering.mclust` for the arguments."""
    x = frame.to_numpy()
    n, d = x.shape
    prior, control = as_prior(prior), as_control(control)
    models = checked_models(model_names, x, prior, control)
    grown = isinstance(start, str)
    rows = _choose_subset(x, SUBSET_ROWS if subset is None and grown else subset, random)
    start_rows = n if rows is None else len(rows)
    use, merges = "SVD", None
    if grown:
        use = one_of(start, TRANSFORMS, "start")
        if d > 1:
            check_tree_rows(start_rows)
    elif isinstance(start, Tree):
        if start.n != start_rows:
            raise InputError(
                f"The tree has {start.n} rows, but the data (or their subset) have {start_rows}."
            )
        merges = start.merges
    else:
        labels = as_labels(start, start_rows, "start")
        merges, classes = merges_within(labels.codes), len(labels.categories)
        if G is not None and _sizes(G, start_rows) != (classes,):
            raise InputError(
                f"The starting partition has {classes} classes, so G must be {classes} or left out."
            )
        G = classes
    return Search(_sizes(G, start_rows), models, prior, control, use, rows, merges)


def checked_models(
    model_names: Names, x: np.ndarray, prior: Prior | None, control: Control
) -> tuple[str, ...]:
    """The models to fit, once they are known to suit the data and the options."""
    models = choose_models(model_names, *x.shape, prior=prior is not None, equal_pro=control.equal_pro)
    if prior is not None:
        prior.check(x.shape[1], [is_diagonal(model) for model in models])
    return models


def _sizes(G: Sizes, rows: int) -> tuple[int, ...]:
    if G is None:
        return tuple(range(1, min(9, rows) + 1))
    sizes = set()
    for size in G if isinstance(G, Iterable) and not isinstance(G, str) else [G]:
        sizes.add(components := whole_number(size, "G"))
        if components > min(rows, MOST_COMPONENTS):
            limit = (
                f"the {rows} rows to start from"
                if rows < MOST_COMPONENTS
                else f"the limit, {MOST_COMPONENTS}"
            )
            raise InputError(f"G = {components} is more than {limit}. Ask for fewer components.")
    if not sizes:
        raise InputError("G is empty. Give at least one number of components.")
    return tuple(sorted(sizes))


def _choose_subset(x: np.ndarray, subset: Any, random: RRandom) -> np.ndarray | None:
    n = len(x)
    if subset is None:
        return None
    if np.ndim(subset) == 0:
        size = whole_number(subset, "subset", least=2)
        if size >= n:
            return None
        rows = random.sample(n, size)
    else:
        rows = np.asarray(subset)
        numeric = rows.ndim == 1 and rows.dtype.kind in "iuf" and len(rows) > 1
        if not numeric or not np.isin(rows, np.arange(n)).all() or len(np.unique(rows)) < len(rows):
            raise InputError(f"subset must be a number of rows, or distinct row positions from 0 to {n - 1}.")
        rows = rows.astype(np.int64)
    if (np.ptp(x[rows], axis=0) == 0).any():
        raise InputError("A column has one value only in the starting subset. Give a larger or other subset.")
    return rows
