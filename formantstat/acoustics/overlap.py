"""Find speech that appears twice: under two names, in overlapping selections, or as audio and as its frames."""

import hashlib
from collections.abc import Sequence

import numpy as np

from formantstat.acoustics.measurement import Measurement, frames_digest

_RUN = 8
_ONE_RUN_IN = 16
_ONE_FRAME_IN = 10


def marks(measurement: Measurement) -> np.ndarray:
    """Numbers that two measurements share only if they hold some of the same speech. They may be saved."""
    keys = [*measurement.fingerprint.split("-"), frames_digest(measurement.frames)]
    found = [np.array([_number(key) for key in keys], np.uint64), _run_marks(measurement)]
    if measurement.kind == "audio" and "time" in measurement.frames:
        # The same moments of the same channel of one file, however they were measured.
        moments = np.floor(measurement.frames["time"].to_numpy() * 100 + 0.25).astype(np.uint64)
        channel = _number(f"{measurement.sha256} {measurement.source.channel or 1}")
        found.append(moments[moments % _ONE_FRAME_IN == 0] ^ np.uint64(channel))
    return np.unique(np.concatenate(found))


def find_overlaps(all_marks: Sequence[np.ndarray]) -> list[tuple[int, int]]:
    """The pairs (earlier, later) of positions whose `marks` meet, by one sort and not by trying each pair."""
    if not len(all_marks):
        return []
    values = np.concatenate(all_marks)
    owners = np.repeat(np.arange(len(all_marks)), [len(own) for own in all_marks])
    order = np.argsort(values, kind="stable")
    values, owners = values[order], owners[order]
    pairs = set()
    at, distance = np.arange(len(values)), 1
    while len(at):
        at = at[at + distance < len(values)]
        at = at[values[at] == values[at + distance]]
        pairs |= set(zip(owners[at].tolist(), owners[at + distance].tolist(), strict=True))
        distance += 1
    return sorted(pairs)


def overlaps(first: Measurement, second: Measurement) -> bool:
    """Whether two measurements hold some of the same speech."""
    return bool(find_overlaps([marks(first), marks(second)]))


def _number(text: str) -> int:
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8])


def _run_marks(measurement: Measurement) -> np.ndarray:
    """A hash of each run of frames, thinned by its own value, so that any excerpt keeps the same ones."""
    hertz = np.round(measurement.frames[["F1", "F2"]].to_numpy(float)).astype(np.uint64)
    rows = hertz[:, 0] << np.uint64(16) | hertz[:, 1]
    # Steady values recur by chance, so only changes count.
    rows = rows[np.r_[True, rows[1:] != rows[:-1]]]
    runs = np.zeros(max(len(rows) - _RUN + 1, 0), np.uint64)
    for offset in range(_RUN):
        runs = (runs ^ rows[offset : offset + len(runs)]) * np.uint64(0x9E3779B97F4A7C15)
        runs ^= runs >> np.uint64(29)
    return runs[runs % _ONE_RUN_IN == 0]
