"""Read a table of trials with scores or likelihood ratios, from formantstat or another system."""

from pathlib import Path

import numpy as np
import pandas as pd

from formantstat.errors import InputError
from formantstat.io.cells import as_id, find_columns, listing, read_numbers, refuse_lookalikes
from formantstat.io.manifest import optional_id
from formantstat.io.tables import numbered, read_table

_VALUES = {
    "score": ("score", "scores"),
    "log10_lr_unbounded": ("log10lrunbounded",),
    "log10_lr": ("log10lr",),
}
_IDS = {
    f"{side}_{part}".rstrip("_"): (side + part, part + side, f"{side}{part}id")
    for part in ("", "speaker", "session")
    for side in ("known", "questioned")
}
_SPELLINGS = _IDS | {"same_speaker": ("samespeaker", "same", "target", "label")} | _VALUES
_TRUTH = dict.fromkeys(
    ("true", "t", "1", "1.0", "yes", "y", "same", "ss", "target", "wahr", "vrai"), True
) | dict.fromkeys(
    ("false", "f", "0", "0.0", "no", "n", "different", "ds", "nontarget", "non-target", "falsch", "faux"),
    False,
)


def read_scores(scores: str | Path | pd.DataFrame) -> pd.DataFrame:
    """Trials under trials.csv's column names: ids as text, `same_speaker` as booleans and values as floats.

    The table needs `score` or `log10_lr`, and `same_speaker` or both speaker columns. Other columns are kept.
    """
    if isinstance(scores, pd.DataFrame):
        table, name = numbered(scores), "The score table"
    else:
        table, name = read_table(scores, _is_header), str(scores)
    columns = find_columns(table.columns, _SPELLINGS, name)
    trials = table.rename(columns={written: standard for standard, written in columns.items()})
    if "score" not in trials and "log10_lr" not in trials:
        raise InputError(f"{name} needs a column named score or log10_lr. It has: {listing(table.columns)}.")
    if trials.empty:
        raise InputError(f"{name} has a header but no trials. Check that it is the right file.")
    values = read_numbers(trials[[column for column in _VALUES if column in trials]], name)
    for column in values:
        _refuse_rows(values[column].isna(), name, f"{column} is missing. Fill it in or remove the trial")
        trials[column] = values[column]
    if "score" in values:
        _refuse_rows(np.isinf(values["score"]), name, "the score is infinite. Give a finite score")
    for column in _IDS:
        if column in trials:
            read = optional_id if column.endswith("session") else as_id
            trials[column] = [read(cell) or "" for cell in trials[column]]
    trials["same_speaker"] = _same_speaker(trials, name)
    return trials.reset_index(drop=True)


def _is_header(keys: set[str]) -> bool:
    return any(key in keys for spellings in _VALUES.values() for key in spellings)


def _same_speaker(trials: pd.DataFrame, name: str) -> pd.Series:
    by_id = None
    if "known_speaker" in trials and "questioned_speaker" in trials:
        unnamed = (trials["known_speaker"] == "") | (trials["questioned_speaker"] == "")
        _refuse_rows(unnamed, name, "a speaker is missing. Fill it in")
        refuse_lookalikes(pd.concat([trials["known_speaker"], trials["questioned_speaker"]]), "speaker", name)
        by_id = trials["known_speaker"] == trials["questioned_speaker"]
    if "same_speaker" not in trials:
        if by_id is None:
            raise InputError(f"{name} needs a same_speaker column, or known_speaker and questioned_speaker.")
        return by_id
    stated = pd.Series([_TRUTH.get(as_id(cell).lower()) for cell in trials["same_speaker"]], trials.index)
    _refuse_rows(
        stated.isna(), name, "same_speaker is neither true nor false. Write TRUE or FALSE, or 1 or 0"
    )
    if by_id is not None:
        _refuse_rows(stated != by_id, name, "same_speaker disagrees with the two speakers' ids. Correct one")
    return stated.astype(bool)


def _refuse_rows(faulty: pd.Series, name: str, fault: str) -> None:
    if faulty.any():
        raise InputError(f"{name}, row {listing(faulty.index[faulty])}: {fault}.")
