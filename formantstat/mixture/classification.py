"""How well class probabilities agree with the true classes, and the folds for testing that."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from formantstat.errors import InputError
from formantstat.mixture import text
from formantstat.mixture.data import as_labels
from formantstat.mixture.options import whole_number
from formantstat.mixture.partitions import indicators
from formantstat.mixture.r_random import RRandom
from formantstat.mixture.results import membership_frame


def brier_losses(truth: np.ndarray, z: np.ndarray) -> np.ndarray:
    """Half of each row's squared error, so that it runs from 0 to 1 as in mclust."""
    return np.square(z - indicators(truth, z.shape[1])).sum(axis=1) / 2


def confusion(classes: pd.Categorical, z: np.ndarray) -> pd.DataFrame:
    counts = np.zeros((z.shape[1], z.shape[1]), dtype=int)
    np.add.at(counts, (classes.codes, z.argmax(axis=1)), 1)
    return pd.DataFrame(counts, classes.categories.rename("Class"), classes.categories.rename("Predicted"))


def stratified_folds(classes: pd.Categorical, folds: Any, random: RRandom) -> np.ndarray:
    """Each row's fold, from 0: the given labels, or that many folds as `cvMclustDA` draws them."""
    n = len(classes)
    if np.ndim(folds) > 0:
        return as_labels(folds, n, "folds").codes.astype(int)
    count = whole_number(folds, "folds", least=2)
    if count > n:
        raise InputError(f"{n} rows cannot make {count} folds. For leave-one-out, give folds={n}.")
    if count == n:
        return np.arange(n)
    members = [np.flatnonzero(classes.codes == code) for code in range(len(classes.categories))]
    shuffled = [rows[random.sample(len(rows), len(rows))] if len(rows) > 1 else rows for rows in members]
    most = max(map(len, members))
    count = min(count, most)
    # Each class is dealt in rounds, and each round visits the folds in an order of its own.
    keys = random.uniform(len(members) * math.ceil(most / count) * count).reshape(len(members), -1, count)
    fold = np.empty(n, dtype=int)
    for rows, deal in zip(shuffled, keys.argsort().argsort(), strict=True):
        fold[rows] = deal.ravel()[: len(rows)]
    return fold


@dataclass(frozen=True, eq=False, repr=False)
class CrossValidation(text.Summarised):
    """Each row's class probabilities `z`, from a fit that left its `fold` out."""

    classes: pd.Categorical
    z: np.ndarray
    fold: np.ndarray
    engine: str

    @property
    def classification(self) -> np.ndarray:
        return self.classes.categories.to_numpy()[self.z.argmax(axis=1)]

    @property
    def error(self) -> float:
        return float(self._wrong.mean())

    @property
    def error_se(self) -> float:
        return self._standard_error(self._wrong)

    @property
    def brier(self) -> float:
        return float(brier_losses(self.classes.codes, self.z).mean())

    @property
    def brier_se(self) -> float:
        return self._standard_error(brier_losses(self.classes.codes, self.z))

    def to_frame(self) -> pd.DataFrame:
        truth = pd.DataFrame({"class": self.classes, "fold": self.fold})
        return truth.join(membership_frame(self.z, self.classes.categories.to_numpy()))

    def summary(self) -> text.Summary:
        return text.summarise(
            f"{self.fold.max()}-fold cross-validation",
            text.table(confusion(self.classes, self.z), "Confusion matrix"),
            f"Classification error = {self.error:.4f} (standard error {self.error_se:.4f})\n"
            f"Brier score          = {self.brier:.4f} (standard error {self.brier_se:.4f})",
            f"Engine: {self.engine}",
        )

    @property
    def _wrong(self) -> np.ndarray:
        return self.z.argmax(axis=1) != self.classes.codes

    def _standard_error(self, losses: np.ndarray) -> float:
        """From the spread of the folds' mean losses, each weighted by its rows."""
        sizes = np.bincount(self.fold - 1)
        means = np.bincount(self.fold - 1, losses) / sizes
        return float(np.sqrt(np.average(np.square(means - losses.mean()), weights=sizes) / (len(sizes) - 1)))
