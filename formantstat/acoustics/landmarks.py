"""Recognise an utterance by its melody, which trimming, codecs, filters and noise leave almost unchanged.

A landmark is 0.6 s of the F0 contour, rounded and hashed. Any two recordings share a few by chance; copies
share many, all the same time apart. From the top, its bits are a flag (1), the hash (32), the time (21) and
F2 (10).
"""

from collections.abc import Sequence
from math import lgamma, log

import numpy as np
import pandas as pd

FLAG = np.uint64(1 << 63)
KEY = np.uint64((1 << 64) - (1 << 31))

_TIME_BITS, _F2_BITS = 21, 10
# Times are in hundredths of a second, and frequencies in steps of their logarithm.
_LAGS = np.arange(0, 61, 10)
_LEAST_VOICED = 5
_F0_STEP, _F2_STEP = 0.02, 0.01
_F2_STEPS_ALIKE = 15
_DELAYS_ALIKE = 4
_TIME_A_VOTE, _LEAST_VOTES = 25, 5
_CHANCE = 1e-10


def hashed(columns: Sequence[np.ndarray]) -> np.ndarray:
    """A 64-bit hash of each row of these unsigned columns."""
    hashes = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        hashes = (hashes ^ column) * np.uint64(0x9E3779B97F4A7C15)
        hashes ^= hashes >> np.uint64(29)
    return hashes


def find(frames: pd.DataFrame) -> np.ndarray:
    """The landmarks of frames that have a time and an F0."""
    if "time" not in frames or "F0" not in frames or not (voiced := frames["F0"].to_numpy() > 1).any():
        return np.zeros(0, np.uint64)
    seconds, f0, f2 = (frames[name].to_numpy(float)[voiced] for name in ("time", "F0", "F2"))
    times, rows = np.unique(np.round((seconds - seconds.min()) * 100), return_index=True)
    steps = (np.log(f0[rows]) / _F0_STEP).astype(np.uint64)
    later = times + _LAGS[:, None]
    found = np.searchsorted(times, later).clip(max=len(times) - 1)
    contours = steps[found] * (times[found] == later)
    hashes = hashed(list(contours))
    # Half are enough, and choosing them by their own value makes every copy keep the same half.
    kept = np.flatnonzero((np.count_nonzero(contours, axis=0) >= _LEAST_VOICED) & (hashes % 2 == 0))
    kept = kept[np.unique(hashes[kept], return_index=True)[1]]
    when = (times[kept] % (1 << _TIME_BITS)).astype(np.uint64) << np.uint64(_F2_BITS)
    return FLAG | hashes[kept] & KEY | when | (np.log(f2[rows[kept]]) / _F2_STEP).astype(np.uint64)


def span(marks: np.ndarray) -> int:
    """The time of the last landmark among these marks."""
    return int(_times(marks[marks >= FLAG]).max(initial=0))


def in_step(pairs: np.ndarray, first: np.ndarray, second: np.ndarray, spans: np.ndarray) -> np.ndarray:
    """The pairs of recordings whose shared landmarks line up as they could not by chance.

    Each row is a landmark that a pair shares, as the `first` and `second` have it, and their longer `span`.
    """
    often = np.flatnonzero(_counts(pairs) >= _LEAST_VOTES)
    if not len(often):
        return np.zeros(0, int)
    pairs, first, second = pairs[often], first[often], second[often]
    f2 = [(marks % np.uint64(1 << _F2_BITS)).astype(int) for marks in (first, second)]
    shared = pd.DataFrame(
        {
            "pair": pairs,
            "stretch": _times(first) // _TIME_A_VOTE,
            "alike": np.abs(f2[0] - f2[1]) <= _F2_STEPS_ALIKE,
            "span": spans[often],
        }
    )
    found = []
    # A trim can fall between two frames, so the delays are binned twice, half a bin apart.
    for shift in (0, _DELAYS_ALIKE // 2):
        shared["delay"] = (_times(first) - _times(second) + shift) // _DELAYS_ALIKE
        # Neighbouring landmarks come and go together, so each stretch has one vote.
        votes = shared.drop_duplicates(["pair", "delay", "stretch"])
        cast = votes["pair"].value_counts()
        tally = votes.groupby(["pair", "delay"]).agg(
            votes=("stretch", "size"), alike=("alike", "mean"), span=("span", "max")
        )
        # One melody on other vowels is a synthesiser's work, and no copy.
        tally = tally[(tally["votes"] >= _LEAST_VOTES) & (tally["alike"] >= 0.5)]
        for (pair, _), count, _, longer in tally.itertuples():
            log_ways = lgamma(cast[pair] + 1) - lgamma(count + 1) - lgamma(cast[pair] - count + 1)
            if log_ways + (count - 1) * log(_DELAYS_ALIKE / longer) < log(_CHANCE):
                found.append(pair)
    return np.array(found, int)


def _times(marks: np.ndarray) -> np.ndarray:
    return ((marks & ~KEY) >> np.uint64(_F2_BITS)).astype(int)


def _counts(values: np.ndarray) -> np.ndarray:
    """How often each value occurs."""
    _, inverse, counts = np.unique(values, return_inverse=True, return_counts=True)
    return counts[inverse]
