"""Line up several systems' scores for the same trials, ready to be fused."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from formantstat.errors import InputError
from formantstat.evidence.trials import SPEAKER_COLUMNS, require_columns

_KEYS = ["known", "questioned"]
_OWN_TO_A_SYSTEM = ["score", "log10_lr_unbounded", "log10_lr"]


def join_scores(systems: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """One table with each system's `score` under that system's name, matched by `known` and `questioned`.

    Every system must have scored exactly the same trials. The rows keep the first table's order.
    """
    if not systems:
        raise InputError("There are no systems to join. Give a table of scores for each.")
    keyed = {name: _by_trial(name, table) for name, table in systems.items()}
    first_name, first = next(iter(keyed.items()))
    joined = first.drop(columns=_OWN_TO_A_SYSTEM, errors="ignore")
    for name, table in keyed.items():
        if len(unshared := first.index.symmetric_difference(table.index)):
            raise InputError(
                f"{len(unshared):,} trials are in only one of {first_name!r} and {name!r}, such as "
                f"{unshared[0][0]!r} against {unshared[0][1]!r}. Score the same trials with every system."
            )
        aligned = table.reindex(first.index)
        for column in aligned.columns.intersection([*SPEAKER_COLUMNS, "same_speaker"]):
            if column not in joined:
                joined[column] = aligned[column]
            elif len(differ := np.flatnonzero(_comparable(joined[column]) != _comparable(aligned[column]))):
                known, questioned = first.index[differ[0]]
                raise InputError(
                    f"The systems disagree on {column} for {known!r} against {questioned!r}. Correct one."
                )
        joined[name] = aligned["score"]
    return joined.reset_index()


def _by_trial(name: str, table: pd.DataFrame) -> pd.DataFrame:
    require_columns(table, [*_KEYS, "score"], f"to match {name!r} with the other systems")
    keyed = table.astype(dict.fromkeys(_KEYS, str)).set_index(_KEYS)
    if keyed.index.has_duplicates:
        known, questioned = keyed.index[keyed.index.duplicated()][0]
        raise InputError(f"{name!r} scores {known!r} against {questioned!r} more than once. Keep one row.")
    return keyed


def _comparable(column: pd.Series) -> np.ndarray:
    return (column if column.name == "same_speaker" else column.astype(str)).to_numpy()
