"""Users' tables to checked matrices. What mclust would drop silently is refused here."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from formantstat.errors import InputError

# Squares of anything larger, summed and scaled, could overflow.
_LARGEST = 1e100
MOST_COLUMNS = 200


def as_rows(data: Any, d: int | None = None) -> np.ndarray:
    """A finite float matrix (n, d) with at least one row. A vector is one column."""
    if isinstance(data, pd.Series):
        data = data.to_frame()
    if isinstance(data, pd.DataFrame):
        text = [str(name) for name, kind in data.dtypes.items() if kind.kind not in "iufb"]
        if text:
            raise InputError(f"These columns are not numeric: {', '.join(text)}. Pass only the numeric ones.")
        rows = data.to_numpy(dtype=float, na_value=np.nan)
    else:
        try:
            rows = np.asarray(data, dtype=float)
        except (TypeError, ValueError):
            raise InputError("The data must be a data frame, matrix or vector of numbers.") from None
    if rows.ndim == 1:
        rows = rows[:, None]
    if rows.ndim != 2 or rows.size == 0:
        raise InputError(
            f"The data must have at least one row and one column, but their shape is {rows.shape}."
        )
    if d is not None and rows.shape[1] != d:
        raise InputError(
            f"The model has {d} columns and the data have {rows.shape[1]}. Pass rows of {d} values."
        )
    if not -_LARGEST < rows.min() <= rows.max() < _LARGEST:
        bad = np.flatnonzero(~np.isfinite(rows).all(axis=1))
        if len(bad) == 0:
            raise InputError(f"The data hold values beyond {_LARGEST:g}. Rescale them.")
        raise InputError(
            f"{len(bad)} of {len(rows)} rows hold missing or infinite values (the first is row {bad[0] + 1}, "
            "counting from 1). Remove them, for example with data.dropna(), or fill them in."
        )
    return rows


def column_names(data: Any, d: int) -> tuple[str, ...]:
    if isinstance(data, pd.DataFrame):
        return tuple(map(str, data.columns))
    if isinstance(data, pd.Series) and data.name is not None:
        return (str(data.name),)
    return tuple(f"x{column + 1}" for column in range(d))


def as_training_frame(data: Any) -> pd.DataFrame:
    """A private copy of data that a model can be fitted to, with named columns and the caller's index."""
    rows = as_rows(data)
    names = column_names(data, rows.shape[1])
    if len(names) > MOST_COLUMNS:
        raise InputError(
            f"The data have {len(names)} columns; the limit is {MOST_COLUMNS}. Are they transposed?"
        )
    if len(set(names)) < len(names):
        raise InputError("Two columns have the same name. Rename or remove one.")
    if len(rows) < 2:
        raise InputError("A model needs at least two rows of data.")
    constant = [name for name, spread in zip(names, np.ptp(rows, axis=0), strict=True) if spread == 0]
    if constant:
        raise InputError(
            f"These columns hold one value only: {', '.join(constant)}. A Gaussian cannot describe them: "
            "leave them out."
        )
    index = data.index if isinstance(data, pd.DataFrame | pd.Series) else None
    return pd.DataFrame(rows, columns=list(names), index=index, copy=True)


def as_new_rows(data: Any, columns: Sequence[str]) -> np.ndarray:
    """Rows for a fitted model. A data frame's columns are matched by name if the model's were named."""
    if isinstance(data, pd.DataFrame) and tuple(columns) != column_names(None, len(columns)):
        data = data.rename(columns=str)
        missing = [name for name in columns if name not in data.columns]
        if missing:
            raise InputError(f"The new data lack these columns of the model: {', '.join(missing)}.")
        data = data[list(columns)]
    return as_rows(data, len(columns))


def as_labels(labels: Any, n: int, name: str) -> pd.Categorical:
    """One label for each of n rows, in their order. Categories are sorted unless they have an order."""
    if np.ndim(labels) != 1 or len(labels) != n:
        raise InputError(f"{name} must give one label for each of the {n} rows.")
    categorical = pd.Categorical(labels).remove_unused_categories()
    if categorical.isna().any():
        raise InputError(f"{name} lacks {categorical.isna().sum()} labels. Remove those rows or label them.")
    return categorical
