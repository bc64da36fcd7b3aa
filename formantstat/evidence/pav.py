"""Pool adjacent violators: the best monotone calibration of a set of trials, and the hull of its ROC."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from formantstat.evidence.checks import by_class, labelled


def steps_of(values: np.ndarray, marks: np.ndarray) -> np.ndarray:
    """Each value's step: 2i between sorted `marks` i - 1 and i, and 2i + 1 on mark i."""
    return np.searchsorted(marks, values, "left") + np.searchsorted(marks, values, "right")


@dataclass(frozen=True)
class Hull:
    """Pools of trials in rising order of value, with each pool's share of either kind of trial."""

    same: np.ndarray
    different: np.ndarray

    @classmethod
    def of(cls, values: ArrayLike, same_speaker: ArrayLike) -> Self:
        """Pool these trials. Tied values always share a pool."""
        same, different = by_class(values, same_speaker)
        different.sort()
        # Different-speaker trials between two same-speaker values end in one pool, so count them together.
        marks, counts = np.unique(same, return_counts=True)
        edges = np.column_stack([np.searchsorted(different, marks, side) for side in ("left", "right")])
        same_counts = np.zeros(2 * len(marks) + 1)
        same_counts[1::2] = counts
        return cls.from_counts(same_counts, np.diff(edges.ravel(), prepend=0, append=len(different)))

    @classmethod
    def from_counts(cls, same: np.ndarray, different: np.ndarray) -> Self:
        """Pool steps, given in rising order of value with the number of trials of each kind on each."""
        from scipy.optimize import isotonic_regression

        total = same + different
        used = np.flatnonzero(total)
        same, different, total = same[used], different[used], total[used]
        starts = isotonic_regression(same / total, weights=total).blocks[:-1]
        return cls(
            np.add.reduceat(same, starts) / same.sum(), np.add.reduceat(different, starts) / different.sum()
        )

    @property
    def log10_lrs(self) -> np.ndarray:
        """Each pool's log10 LR, which is infinite where a pool holds one kind of trial."""
        with np.errstate(divide="ignore"):
            return np.log10(self.same) - np.log10(self.different)

    @property
    def error_rates(self) -> tuple[np.ndarray, np.ndarray]:
        """Miss and false-alarm rates at the hull's corners, from the lowest threshold to the highest."""
        return np.append(0, np.cumsum(self.same)), np.append(np.cumsum(self.different[::-1])[::-1], 0)

    @property
    def eer(self) -> float:
        """Where the hull crosses the line of equal errors."""
        misses, false_alarms = self.error_rates
        return float(np.interp(0, misses - false_alarms, misses))

    def sizes(self, same: np.ndarray) -> np.ndarray:
        """The number of trials in each pool, given the labels of the trials that were pooled."""
        return np.rint(self.same * same.sum() + self.different * (~same).sum()).astype(int)

    def cross_entropy(self, prior: float = 0.5) -> float:
        """The cross-entropy in bits of the pools' LRs; at even odds, Cllr_min."""
        mixed = (self.same > 0) & (self.different > 0)
        same, different = prior * self.same[mixed], (1 - prior) * self.different[mixed]
        return float(same @ np.log2(1 + different / same) + different @ np.log2(1 + same / different))


def pav_log10_lrs(values: ArrayLike, same_speaker: ArrayLike) -> np.ndarray:
    """Each trial's log10 LR after PAV. For evaluation only: it has seen the answers, and can be infinite."""
    numbers, same = labelled(values, same_speaker)
    hull = Hull.of(numbers, same)
    pooled = np.empty(len(numbers))
    pooled[np.argsort(numbers)] = np.repeat(hull.log10_lrs, hull.sizes(same))
    return pooled
