"""Intervals for the metrics, by resampling speakers. Trials that share a speaker are not independent."""

import numpy as np
import pandas as pd

from formantstat.errors import InputError
from formantstat.evidence.metrics import surprise
from formantstat.evidence.pav import Hull, steps_of
from formantstat.evidence.trials import LR_COLUMNS, Pairs, column_values, require_columns

LEVEL = 0.95
_ENDLESS = 1e200  # stands in for an infinite LR, which would give NaN when its speaker is not drawn


def replicates_for(trials: int) -> int:
    """Fewer resamples for very large sets, whose intervals are narrow anyway."""
    return 1000 if trials <= 50_000 else 200


def bootstrap(
    trials: pd.DataFrame, column: str = "log10_lr", *, replicates: int | None = None, seed: int = 1
) -> dict[str, list[float]]:
    """95% intervals of `cllr_min` and `eer` for any column, and of `cllr` for a column of LRs."""
    require_columns(trials, [column], "for its intervals")
    values = column_values(trials, column)
    replicates = replicates_for(len(values)) if replicates is None else replicates
    if replicates < 1:
        raise InputError(f"replicates must be at least 1, not {replicates}.")
    return resample_speakers(
        values, Pairs.of(trials), are_lrs=column in LR_COLUMNS, replicates=replicates, seed=seed
    )


def resample_speakers(
    values: np.ndarray, pairs: Pairs, *, are_lrs: bool, replicates: int, seed: int
) -> dict[str, list[float]]:
    """Percentile intervals. The values stay as they are: nothing is calibrated again.

    A speaker drawn m times counts m times in same-speaker trials, and m n times against one drawn n times.
    """
    if seed < 0:
        raise InputError(f"The seed must be 0 or more, not {seed}.")
    pairs = pairs.renumbered(values)
    same, count = pairs.same, len(pairs.names)
    values = np.clip(values, -_ENDLESS, _ENDLESS)
    marks = np.unique(values[same])
    steps = 2 * len(marks) + 1
    owner, same_steps, same_costs = pairs.known[same], steps_of(values[same], marks), surprise(-values[same])
    different = _DifferentTrials(values[~same], pairs.known[~same], pairs.questioned[~same], marks, count)

    random = np.random.default_rng(seed)
    results: list[tuple[float, float, float]] = []
    while len(results) < replicates:
        draws = random.multinomial(count, np.full(count, 1 / count), size=50).astype(float)
        for drawn, different_counts, different_cost in zip(draws, *different.totals(draws.T), strict=True):
            weights = drawn[owner]
            same_total, different_total = weights.sum(), different_counts.sum()
            # With few speakers a draw can lack one kind of trial. It has no metrics, and another replaces it.
            if same_total and different_total:
                hull = Hull.from_counts(np.bincount(same_steps, weights, steps), different_counts)
                cost = (weights @ same_costs / same_total + different_cost / different_total) / 2
                results.append((cost, hull.cross_entropy(), hull.eer))

    costs, least_costs, eers = np.transpose(results[:replicates])
    samples = {"cllr_min": least_costs, "eer": eers}
    if are_lrs:
        samples = {"cllr": costs, **samples}
    tails = [(1 - LEVEL) / 2, (1 + LEVEL) / 2]
    limits = {name: np.quantile(sample, tails) for name, sample in samples.items()}
    return {name: np.where(pair > _ENDLESS**0.5, np.inf, pair).tolist() for name, pair in limits.items()}


class _DifferentTrials:
    """Different-speaker trials as sparse matrices, which total many draws of the speakers in one product."""

    def __init__(
        self, values: np.ndarray, known: np.ndarray, questioned: np.ndarray, marks: np.ndarray, speakers: int
    ) -> None:
        from scipy.sparse import csr_array

        self._costs = csr_array((surprise(values), (known, questioned)), shape=(speakers, speakers))
        # A row for each step and known speaker that occur together.
        cells, row = np.unique(steps_of(values, marks) * speakers + known, return_inverse=True)
        self._counts = csr_array((np.ones(len(row)), (row, questioned)), shape=(len(cells), speakers))
        self._step, self._known = np.divmod(cells, speakers)
        self._steps = 2 * len(marks) + 1

    def totals(self, draws: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For `draws` (speakers, resamples), the trials on each step (resamples, steps) and their cost."""
        counts = np.zeros((self._steps, draws.shape[1]))
        block = 1 << 14
        for start in range(0, len(self._step), block):
            rows = slice(start, start + block)
            steps, starts = np.unique(self._step[rows], return_index=True)
            counts[steps] += np.add.reduceat((self._counts[rows] @ draws) * draws[self._known[rows]], starts)
        return counts.T, ((self._costs @ draws) * draws).sum(axis=0)
