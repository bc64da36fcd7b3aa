"""Read a table of trials with scores or likelihood ratios, from formantstat or another system."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from formantstat.errors import InputError
from formantstat.io.cells import (
    as_id,
    column_key,
    find_columns,
    listing,
    map_cells,
    read_numbers,
    refuse_lookalikes,
)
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
    ("true", "t", "1", "yes", "y", "same", "ss", "target", "wahr", "vrai"), True
) | dict.fromkeys(
    ("false", "f", "0", "no", "n", "different", "ds", "nontarget", "non-target", "falsch", "faux"),
    False,
)


def read_scores(scores: str | Path | pd.DataFrame, *, numeric: Sequence[str] = ()) -> pd.DataFrame:
    """Trials under trials.csv's column names: ids as text, `same_speaker` as booleans and values as floats.

    `numeric` names further columns of scores. `same_speaker` follows from the two speaker columns if it is
    absent. No column is required, and other columns are kept.
    """
    named = {column: (column_key(column),) for column in numeric}
    if isinstance(scores, pd.DataFrame):
        table, name = numbered(scores), "The score table"
    else:
        keys = {key for spellings in (_VALUES | named).values() for key in spellings}
        table, name = read_table(scores, lambda header: not keys.isdisjoint(header)), str(scores)
    columns = find_columns(table.columns, _SPELLINGS | named, name)
    if absent := [column for column in numeric if column not in columns]:
        raise InputError(f"{name} has no column {absent[0]!r}. It has: {listing(table.columns)}.")
    trials = table.rename(columns={written: standard for standard, written in columns.items()})
    if trials.empty:
        raise InputError(f"{name} has a header but no trials. Check that it is the right file.")
    values = read_numbers(trials[[column for column in _VALUES | named if column in trials]], name)
    for column in values:
        _refuse_rows(values[column].isna(), name, f"{column} is missing. Fill it in or remove the trial")
        trials[column] = values[column]
    if "score" in values:
        _refuse_rows(np.isinf(values["score"]), name, "the score is infinite. Give a finite score")
    for column in _IDS:
        if column in trials:
            trials[column] = map_cells(trials[column], _session if column.endswith("session") else as_id)
    if (same_speaker := _same_speaker(trials, name)) is not None:
        trials["same_speaker"] = same_speaker
    return trials.reset_index(drop=True)


def _session(cell: object) -> str:
    return optional_id(cell) or ""


def _same_speaker(trials: pd.DataFrame, name: str) -> pd.Series | None:
    by_id = None
    if "known_speaker" in trials and "questioned_speaker" in trials:
        known, questioned = trials["known_speaker"], trials["questioned_speaker"]
        _refuse_rows((known == "") | (questioned == ""), name, "a speaker is missing. Fill it in")
        refuse_lookalikes(pd.concat([known.drop_duplicates(), questioned.drop_duplicates()]), "speaker", name)
        by_id = known == questioned
    if "same_speaker" not in trials:
        return by_id
    stated = map_cells(trials["same_speaker"], lambda cell: _TRUTH.get(as_id(cell).lower()))
    _refuse_rows(
        stated.isna(), name, "same_speaker is neither true nor false. Write TRUE or FALSE, or 1 or 0"
    )
    stated = stated.astype(bool)
    if by_id is not None:
        _refuse_rows(stated != by_id, name, "same_speaker disagrees with the two speakers' ids. Correct one")
    return stated


def _refuse_rows(faulty: pd.Series, name: str, fault: str) -> None:
    if faulty.any():
        raise InputError(f"{name}, row {listing(faulty.index[faulty])}: {fault}.")
