"""Turn any tool's table of formants into checked frames under our own column names."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from formantstat.errors import InputError
from formantstat.io.cells import as_id, column_key, find_columns, listing, map_cells, read_numbers
from formantstat.io.manifest import GROUP_SPELLINGS

UNKNOWN_ORIGIN = "an unnamed tool"
IDENTITY = ("speaker", "session", "condition", "recording", "measured", "audio_quality")
"""The columns that tell one recording's rows from another's."""

_NUMBERS = range(1, 10)
_TIME = {"time": ("time", "times", "timesec", "timeseconds", "t", "ts"), "ms": ("timems", "tms")}
_LABELS = GROUP_SPELLINGS | {
    "recording": ("recording", "filename", "file", "path", "inputfile", "sound"),
    "measured": ("measured",),
    "audio_quality": ("audioquality",),
    "vowel": ("vowel",),
}
_FIRST_FORMANT = {"f1", "f1hz", "formant1", "formant1hz", "sf1", "pf1"}
# A column that only this tool writes -> the tool.
_TOOLS = {
    "tms": "VoiceSauce",
    "smoothmethod": "new-fave",
    "pointheuristic": "new-fave",
    "pltvclass": "FAVE",
    "f120": "FAVE",
    "f1p": "Fast Track",
    "nformants": "Praat",
}
_SPEAKER_COLUMNS = {"new-fave": ("group",), "FAVE": ("name",)}
# Wide enough for any voice or tracker, so that only another unit (kHz, Bark, z-scores) falls outside.
_MEDIAN_HZ = {"F1": (100, 2500), "F2": (400, 5000), "F3": (1000, 8000), "B1": (8, 5000), "B2": (8, 5000)}
_FORMANT_HZ = (10, 25_000)


@dataclass(frozen=True)
class FormantTable:
    """Rows under our column names, with NaN for missing values, and the tool that measured them."""

    rows: pd.DataFrame
    origin: str
    notes: tuple[str, ...] = ()


def is_formant_header(keys: set[str]) -> bool:
    """Whether these column keys name a first formant."""
    return not keys.isdisjoint(_FIRST_FORMANT)


def standardise(table: pd.DataFrame, name: str, formant_set: str | None = None) -> FormantTable:
    """Name the columns time, F1.., B1.. and F0, make them numbers in seconds and hertz, and keep the rest."""
    if len(table.columns) and list(table.columns) == list(range(len(table.columns))):
        table, tool = _name_wavesurfer_columns(table, name), "WaveSurfer"
    else:
        keys = {column_key(column) for column in table}
        tool = next((tool for key, tool in _TOOLS.items() if key in keys), UNKNOWN_ORIGIN)
    spellings, chosen_set = _formant_spellings(table, name, formant_set)
    measures = find_columns(table.columns, _TIME | spellings, name)
    if "F1" not in measures or "F2" not in measures:
        raise InputError(
            f"{name} is neither audio nor a table of formants: it needs columns F1 and F2, in hertz, "
            f"and has: {listing(table.columns)}. Check that it is the right file."
        )
    speaker_keys = _LABELS["speaker"] + _SPEAKER_COLUMNS.get(tool, ())
    labels = find_columns(table.columns, _LABELS | {"speaker": speaker_keys}, name)

    notes = []
    others = [column for column in table if column not in (*measures.values(), *labels.values())]
    if tool == "new-fave" and "point_heuristic" in table:
        measures = {standard: column for standard, column in measures.items() if standard[0] != "B"}
        notes.append("new-fave's point bandwidths are on a log scale, not in hertz, and were left out.")
    units = {column: {"time": "s", "ms": "ms"}.get(standard, "hz") for standard, column in measures.items()}
    rows = read_numbers(table[list(measures.values())], name, units).set_axis(list(measures), axis=1)
    if "ms" in rows:
        milliseconds = rows.pop("ms")
        if "time" not in rows:
            rows.insert(0, "time", milliseconds / 1000)
    rows = _checked_hertz(rows, name)
    columns = dict(rows.items()) | {
        standard: map_cells(table[column], as_id) for standard, column in labels.items()
    }
    columns |= {
        column: _other_column(table[column]) for column in others if column not in spellings | columns
    }
    origin = f"{tool} ({chosen_set})" if chosen_set else tool
    return FormantTable(pd.DataFrame(columns), origin, tuple(notes))


def drop_incomplete(rows: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, int]]:
    """The rows that have a time and their first three formants and bandwidths, and counts of the others.

    A column with no value at all is removed instead. F0 and higher formants may still be NaN.
    """
    empty = [
        name for name in rows if re.fullmatch(r"F[03-9]|B\d|time", str(name)) and rows[name].isna().all()
    ]
    rows, dropped = rows.drop(columns=empty), {}
    needs = {"formant": ("F1", "F2", "F3"), "bandwidth": ("B1", "B2", "B3"), "time": ("time",)}
    for what, names in needs.items():
        missing = rows[[name for name in names if name in rows]].isna().any(axis=1)
        if missing.any():
            rows, dropped[f"missing {what}"] = rows[~missing], int(missing.sum())
    return rows.reset_index(drop=True), dropped


def _name_wavesurfer_columns(table: pd.DataFrame, name: str) -> pd.DataFrame:
    """WaveSurfer writes no header: the formants, then as many bandwidths, every 10 ms."""
    count, odd = divmod(table.shape[1], 2)
    names = [f"{letter}{number}" for letter in "FB" for number in range(1, count + 1)]
    if not odd and 3 <= count <= 7:
        values = read_numbers(table.set_axis(names, axis=1), name)
        typical = values[values > 0].median().to_numpy()
        if (np.diff(typical[:count]) > 0).all() and (typical[count:] < typical[1]).all():
            return values.assign(time=np.arange(len(values)) / 100)
    raise InputError(
        f"{name} has no header, and its columns are not WaveSurfer's (formants, then bandwidths). "
        "Add a first row of names, such as time, F1, F2, F3."
    )


def _formant_spellings(
    table: pd.DataFrame, name: str, wanted: str | None
) -> tuple[dict[str, tuple[str, ...]], str | None]:
    """The column keys for F1.., B1.. and F0 in the chosen set, and its name unless it is the plain one."""

    def spell(formants: str, bandwidths: str, f0: str) -> dict[str, tuple[str, ...]]:
        patterns = {"F": formants.split(), "B": bandwidths.split()}
        return {
            f"{letter}{number}": tuple(form.format(number) + unit for form in forms for unit in ("", "hz"))
            for letter, forms in patterns.items()
            for number in _NUMBERS
        } | {"F0": tuple(f0.split())}

    bandwidths, pitch = "b{} bw{} bandwidth{} f{}bw f{}bandwidth", "f0 f0hz pitch pitchhz"
    sets = {
        "raw": spell("f{} formant{}", bandwidths, pitch),
        "smoothed": spell("f{}s f{}p", bandwidths, pitch),
        "snack": spell("sf{}", "sb{}", "sf0"),
        "praat": spell("pf{}", "pb{}", "pf0"),
    }
    keys = {column_key(column) for column in table}
    present = [label for label, spellings in sets.items() if not keys.isdisjoint(spellings["F1"])]
    if not present:
        return sets["raw"], None
    chosen = wanted.lower() if wanted else present[0]
    if chosen not in present or (wanted is None and len(present) > 1 and chosen != "raw"):
        raise InputError(
            f"{name} has these sets of formants: {listing(present)}. "
            "Choose one, with the formant-set option or the manifest's formant_set column."
        )
    return sets[chosen], None if chosen == "raw" else chosen


def _checked_hertz(rows: pd.DataFrame, name: str) -> pd.DataFrame:
    remedy = "Give frequencies in hertz, not kHz, Bark or normalised, and mark missing ones as NA or 0."
    for column in rows:
        if column == "time":
            wrong, unit = np.isinf(rows[column]), "seconds."
        else:
            rows[column] = values = rows[column].mask(rows[column] == 0)
            low, high = _MEDIAN_HZ.get(column, (0, np.inf))
            if values.notna().any() and not low <= (median := values.quantile(interpolation="lower")) <= high:
                raise InputError(f"{name}: {column} is typically {median:g}, which cannot be hertz. {remedy}")
            low, high = _FORMANT_HZ if column.startswith("F") else (0, 1e6)
            wrong, unit = (values < low) | (values > high), f"hertz. {remedy}"
        if wrong.any():
            row = wrong.idxmax()
            raise InputError(f"{name}, row {row}: {column} is {rows[column][row]:g}, which cannot be {unit}")
    if (rows["F1"] > rows["F2"]).mean() > 0.5:
        raise InputError(f"{name}: F1 is mostly above F2. Check that the columns have the right names.")
    return rows


def _other_column(column: pd.Series) -> Any:
    """Numbers as numbers, unless a leading zero shows that they are ids."""
    if column.dtype.kind != "O":
        return column
    try:
        read_numbers(column.iloc[:20].to_frame(), "")
        if not any(re.match(r"0\d|.*_", str(cell)) for cell in column.unique()):
            numbers = read_numbers(column.to_frame(), "").iloc[:, 0]
            return numbers if numbers.notna().any() else column
    except InputError:
        pass
    return column
