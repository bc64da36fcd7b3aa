"""A table of trials as checked arrays, with the speakers numbered in a way that ignores their names."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from formantstat.errors import InputError
from formantstat.evidence.checks import as_labels, as_numbers

SPEAKER_COLUMNS = ("known_speaker", "questioned_speaker")
LR_COLUMNS = ("log10_lr", "log10_lr_unbounded")


def require_columns(trials: pd.DataFrame, names: Sequence[str], purpose: str) -> None:
    """Refuse a table that lacks any of these columns."""
    if not isinstance(trials, pd.DataFrame):
        raise InputError(f"The trials must be a data frame with the columns {', '.join(names)}.")
    if missing := [name for name in names if name not in trials.columns]:
        raise InputError(
            f"The trials have no column {' or '.join(map(repr, missing))}, which is needed {purpose}. "
            f"Add or rename it; the columns are: {', '.join(map(str, trials.columns))}."
        )


def has_speakers(trials: pd.DataFrame) -> bool:
    """Whether the table says who spoke in each trial."""
    return all(name in trials.columns for name in SPEAKER_COLUMNS)


def column_values(trials: pd.DataFrame, name: str) -> np.ndarray:
    """A column of numbers. Only LRs may be infinite: other systems give LRs of 0 and infinity."""
    return as_numbers(trials[name], f"values in the column {name!r}", infinite=name in LR_COLUMNS)


def shared_codes(first: pd.Series, second: pd.Series) -> tuple[np.ndarray, np.ndarray, pd.Index]:
    """Number the ids in two columns alike. Ids are compared as text, so that 7 in one is "7" in the other."""
    coded = [pd.factorize(column) for column in (first, second)]
    for column, (codes, _) in zip((first, second), coded, strict=True):
        if (codes < 0).any():
            raise InputError(f"Trial {codes.argmin() + 1} has no {column.name}. Fill it in.")
    texts = [pd.Index([str(name) for name in names]) for _, names in coded]
    names = texts[0].append(texts[1]).unique()
    first_codes, second_codes = (
        names.get_indexer(text).astype(np.int32)[codes] for text, (codes, _) in zip(texts, coded, strict=True)
    )
    return first_codes, second_codes, names


def self_comparisons(
    trials: pd.DataFrame, same: np.ndarray, columns: tuple[str, str] = ("known", "questioned")
) -> np.ndarray:
    """For each same-speaker trial, whether these columns, if the table has them, hold the same name."""
    if not set(columns) <= set(trials.columns):
        return np.zeros(same.sum(), dtype=bool)
    first, second = (trials[name][same].astype("string").fillna("").to_numpy() for name in columns)
    return (first == second) & (first != "")


@dataclass(frozen=True)
class Pairs:
    """The two speakers of each trial, as positions in `names`."""

    known: np.ndarray
    questioned: np.ndarray
    names: pd.Index

    @classmethod
    def of(cls, trials: pd.DataFrame) -> Self:
        """Read the speaker columns, and check them against `same_speaker` if the table has it."""
        require_columns(trials, SPEAKER_COLUMNS, "to tell whose trials are whose")
        pairs = cls(*shared_codes(trials["known_speaker"], trials["questioned_speaker"]))
        same = as_labels(pairs.same, len(trials))
        if "same_speaker" in trials.columns:
            wrong = np.flatnonzero(as_labels(trials["same_speaker"], len(trials)) != same)
            if len(wrong):
                known, questioned = pairs.names[[pairs.known[wrong[0]], pairs.questioned[wrong[0]]]]
                raise InputError(
                    f"same_speaker contradicts the speakers' ids in {len(wrong):,} trials, first in trial "
                    f"{wrong[0] + 1} ({known!r} against {questioned!r}). Correct the label or the ids."
                )
        return pairs

    @property
    def same(self) -> np.ndarray:
        """Whether each trial is a same-speaker trial."""
        return self.known == self.questioned

    def renumbered(self, values: np.ndarray) -> Self:
        """The same pairs, with the speakers in an order set by their trials and not by names or row order.

        Only the ranks of `values` count. Speakers with most same-speaker trials come first, so that dealing
        the speakers out in order gives balanced groups.
        """
        count, same = len(self.names), self.same
        ranks = np.unique(values, return_inverse=True)[1] + 1.0
        # Sums of whole numbers are exact, so they do not depend on the order of the rows.
        as_known = np.bincount(self.known, ranks, count)
        as_questioned = np.bincount(self.questioned, ranks, count)
        own = np.bincount(self.known[same], ranks[same], count)
        # Speakers that tie on all of those are told apart by whom they scored highly against.
        standing = np.unique([as_known, as_questioned, own], axis=1, return_inverse=True)[1].ravel() + 1.0
        company = np.bincount(self.known, ranks * standing[self.questioned], count)
        order = np.lexsort((company, standing, -np.bincount(self.known[same], minlength=count)))
        position = np.argsort(order).astype(np.int32)
        return type(self)(position[self.known], position[self.questioned], self.names[order])
