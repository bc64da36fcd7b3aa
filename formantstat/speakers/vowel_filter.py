"""The vowel filter of Almaadeed, Aggoun and Amira (2016): keep frames that lie near a vowel of a table."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from formantstat.errors import InputError
from formantstat.io.cells import as_id, find_columns, listing, read_numbers
from formantstat.io.tables import numbered, read_table

FILTERED = ("F1", "F2", "F3")
_MAX_VOWELS = 200
_SPELLINGS = {
    "vowel": ("vowel",),
    "formant": ("formant",),
    "mean": ("mean", "meanhz", "meanfrequency", "meanfrequencyhz"),
    "sd": ("sd", "sdhz", "std", "stddev"),
}
# The paper's Table 1, which it takes from Wells: the mean and the standard deviation of F1, F2 and F3 in Hz.
_TABLE_1 = {
    "i": ((285, 46), (2373, 166), (3088, 217)),
    "I": ((356, 54), (2098, 111), (2696, 132)),
    "E": ((569, 48), (1965, 124), (2636, 139)),
    "æ": ((748, 101), (1746, 103), (2460, 123)),
    "A": ((677, 95), (1083, 118), (2340, 187)),
    "Q": ((599, 67), (891, 159), (2605, 219)),
    "O": ((449, 66), (737, 85), (2635, 183)),
    "U": ((376, 62), (950, 109), (2440, 144)),
    "u": ((309, 37), (939, 142), (2320, 141)),
    "V": ((722, 105), (1236, 70), (2537, 176)),
    "3": ((581, 46), (1381, 76), (2436, 231)),
}


@dataclass(frozen=True, eq=False)
class VowelTable:
    """Each vowel's `mean` and `sd` of F1 to F3 in Hz, shape (vowels, 3)."""

    names: tuple[str, ...]
    mean: np.ndarray
    sd: np.ndarray

    @classmethod
    def english(cls) -> Self:
        """The paper's 11 vowels."""
        values = np.array(list(_TABLE_1.values()), dtype=float)
        return cls(tuple(_TABLE_1), values[..., 0], values[..., 1])

    @classmethod
    def read(cls, given: str | Path | pd.DataFrame) -> Self:
        """From a table laid out as the paper's: vowel, formant (1 to 3), mean and sd."""
        name = "The vowel table" if isinstance(given, pd.DataFrame) else str(given)
        table = numbered(given) if isinstance(given, pd.DataFrame) else read_table(given)
        columns = find_columns(table.columns, _SPELLINGS, name)
        if missing := [column for column in _SPELLINGS if column not in columns]:
            raise InputError(
                f"{name} lacks {listing(missing)}. Give the columns vowel, formant, mean and sd."
            )
        hertz = read_numbers(table[[columns["mean"], columns["sd"]]], name).to_numpy()
        if not (plausible := ((hertz > [50, 1]) & (hertz < 10_000)).all(axis=1)).all():
            row = table.index[plausible.argmin()]
            raise InputError(f"{name}, row {row} has no plausible mean and sd. Give both in Hz.")
        vowels = table[columns["vowel"]].map(as_id).to_numpy()
        formants = table[columns["formant"]].map(as_id).str.lstrip("Ff").to_numpy()
        names = tuple(dict.fromkeys(vowels))
        if not 0 < len(names) <= _MAX_VOWELS:
            raise InputError(f"{name} has {len(names):,} vowels. List from 1 to {_MAX_VOWELS}.")
        if faulty := [
            one or "(empty)" for one in names if sorted(formants[vowels == one]) != ["1", "2", "3"]
        ]:
            raise InputError(f"In {name}, give each of these vowels formants 1, 2 and 3: {listing(faulty)}.")
        values = np.array([hertz[vowels == one][formants[vowels == one].argsort()] for one in names])
        return cls(names, values[..., 0], values[..., 1])

    def label(self, formants: np.ndarray, width: float) -> np.ndarray:
        """For each row of F1 to F3, the nearest vowel that is within `width` sd on all three, or else -1."""
        deviations = np.abs(formants[:, None, :] - self.mean) / self.sd
        distances = np.where(deviations.max(axis=2) <= width, (deviations**2).sum(axis=2), np.inf)
        return np.where(np.isfinite(distances.min(axis=1)), distances.argmin(axis=1), -1)
