"""Find speech that appears twice: renamed, converted, trimmed, in overlapping selections, or as its frames.

A mark is 64 bits. Systems save them, so their definition must not change.
"""

import hashlib
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from formantstat.acoustics import landmarks
from formantstat.acoustics.measurement import Measurement, frames_digest

_RUN = 8
_ONE_RUN_IN = 16
_ONE_FRAME_IN = 10
# A landmark that many recordings have is a commonplace of intonation, and pairing them all would be slow.
_MOST_SHARING_A_LANDMARK = 8


def marks(measurement: Measurement) -> np.ndarray:
    """Numbers from which `find_overlaps` tells whether two measurements hold some of the same speech."""
    frames = measurement.frames
    keys = [*measurement.fingerprint.split("-"), frames_digest(frames)]
    exact = [np.array([_number(key) for key in keys], np.uint64), _run_marks(frames)]
    if measurement.kind == "audio" and "time" in frames:
        # The same moments of the same channel of one file, however they were measured.
        moments = np.floor(frames["time"].to_numpy() * 100 + 0.25).astype(np.uint64)
        channel = _number(f"{measurement.sha256} {measurement.source.channel or 1}")
        exact.append(moments[moments % _ONE_FRAME_IN == 0] ^ np.uint64(channel))
    return np.unique(np.r_[np.concatenate(exact) & ~landmarks.FLAG, landmarks.find(frames)])


def find_overlaps(all_marks: Sequence[np.ndarray], first_new: int = 0) -> list[tuple[int, int]]:
    """The pairs (earlier, later) of positions that share speech, by one sort and not by trying each pair.

    Pairs that lie wholly before `first_new` are not looked for.
    """
    if len(all_marks) <= first_new:
        return []
    values = np.concatenate(all_marks)
    owners = np.repeat(np.arange(len(all_marks)), [len(own) for own in all_marks])
    is_landmark = values >= landmarks.FLAG
    keys = np.where(is_landmark, values & landmarks.KEY, values)
    at = np.flatnonzero(pd.Index(keys).isin(keys[owners >= first_new])) if first_new else np.arange(len(keys))
    at = at[np.argsort(keys[at], kind="stable")]
    sharing = np.unique(keys[at], return_counts=True)[1]
    at = at[~is_landmark[at] | (np.repeat(sharing, sharing) <= _MOST_SHARING_A_LANDMARK)]

    first, second = at[np.hstack([np.zeros((2, 0), int), *_equal_pairs(keys[at])])]
    pairs = owners[first] * len(all_marks) + owners[second]
    wanted = (owners[first] < owners[second]) & (owners[second] >= first_new)
    certain, voting = wanted & ~is_landmark[first], wanted & is_landmark[first]
    spans = np.array([landmarks.span(own) for own in all_marks])
    longer = np.maximum(spans[owners[first[voting]]], spans[owners[second[voting]]])
    agreed = landmarks.in_step(pairs[voting], values[first[voting]], values[second[voting]], longer)
    return [divmod(pair, len(all_marks)) for pair in np.union1d(pairs[certain], agreed).tolist()]


def overlaps(first: Measurement, second: Measurement) -> bool:
    """Whether two measurements hold some of the same speech."""
    return bool(find_overlaps([marks(first), marks(second)]))


def _equal_pairs(keys: np.ndarray) -> Iterator[np.ndarray]:
    """The positions, shape (2, n), of all pairs of equal values among sorted `keys`."""
    at, distance = np.arange(len(keys)), 1
    while len(at):
        at = at[at + distance < len(keys)]
        at = at[keys[at] == keys[at + distance]]
        yield np.array([at, at + distance])
        distance += 1


def _number(text: str) -> int:
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8])


def _run_marks(frames: pd.DataFrame) -> np.ndarray:
    """A hash of each run of frames, thinned by its own value, so that any excerpt keeps the same ones."""
    hertz = np.round(frames[["F1", "F2"]].to_numpy(float)).astype(np.uint64)
    rows = hertz[:, 0] << np.uint64(16) | hertz[:, 1]
    # Steady values recur by chance, so only changes count.
    rows = rows[np.r_[True, rows[1:] != rows[:-1]]]
    count = max(len(rows) - _RUN + 1, 0)
    runs = landmarks.hashed([rows[offset : offset + count] for offset in range(_RUN)])
    return runs[runs % _ONE_RUN_IN == 0]
