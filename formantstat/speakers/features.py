"""Choose the columns that a method reads, and turn frames into matrices."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from formantstat.errors import InputError
from formantstat.speakers.protocol import Options, Sample

IN_HERTZ = re.compile(r"[FB]\d")
# Frames further apart than this many of their usual steps belong to different stretches of speech.
_GAP_IN_STEPS = 1.5
_LONGEST_STEP_SECONDS = 0.05


def choose_features(background: Sequence[Sample], options: Options, usual: Sequence[str]) -> tuple[str, ...]:
    """The features that the user named, or else those of `usual` that every background recording has."""
    if not background:
        raise InputError("There are no background recordings. Add recordings of the relevant population.")
    shared = set.intersection(*(set(sample.frames.columns) for sample in background))
    if options.features and (missing := [name for name in options.features if name not in shared]):
        raise InputError(
            f"Not every background recording has {', '.join(missing)}. "
            f"Choose features from: {', '.join(sorted(map(str, shared - {'time'})))}."
        )
    wanted = dict.fromkeys(options.features or usual)
    chosen = tuple(name for name in wanted if name in shared and (options.f0 or name != "F0"))
    if not chosen:
        raise InputError(
            f"The background recordings share none of the columns that this method reads "
            f"({', '.join(wanted)}). Give it audio, or choose another method."
        )
    return chosen


def feature_matrix(frames: pd.DataFrame, features: Sequence[str], *, logs: bool, least: int) -> np.ndarray:
    """Shape (frames, features). With `logs`, frequencies and bandwidths are replaced by their logarithms."""
    if missing := [name for name in features if name not in frames.columns]:
        raise InputError(
            f"A recording lacks {', '.join(missing)}, which this system was trained on. "
            "Give the audio, or train a system on the features that the table has."
        )
    if len(frames) < least:
        raise InputError(
            f"A recording has {len(frames)} frames and this method needs {least}. Give more speech."
        )
    values = np.column_stack([frames[name].to_numpy(dtype=float) for name in features])
    in_hertz = np.array([bool(IN_HERTZ.fullmatch(name)) for name in features])
    usable = (np.isfinite(values) & ((values > 0) | ~in_hertz)).all(axis=0)
    if not usable.all():
        raise InputError(
            f"{features[int(usable.argmin())]} has missing values, or frequencies that are not above zero. "
            "Remove those frames."
        )
    return np.log(values, out=values, where=in_hertz) if logs else values


def slopes(frames: pd.DataFrame, values: np.ndarray, reach: float = 0.01) -> np.ndarray:
    """The change of each column in 10 ms, over `reach` seconds each side within one stretch of speech."""
    times, at = frames["time"].to_numpy(dtype=float), np.arange(len(frames))
    joined, step = _joins(times)
    first = np.maximum.accumulate(np.where(np.r_[False, joined], 0, at))
    last = np.minimum.accumulate(np.where(np.r_[joined, False], len(at), at)[::-1])[::-1]
    apart = max(1, round(reach / step))
    before, after = np.maximum(at - apart, first), np.minimum(at + apart, last)
    return 0.01 * (values[after] - values[before]) / np.maximum(times[after] - times[before], 1e-9)[:, None]


def has_movement(frames: pd.DataFrame) -> bool:
    """Whether most frames follow the one before in time, so that they have slopes."""
    return "time" in frames and 2 * _joins(frames["time"].to_numpy(dtype=float))[0].sum() > len(frames)


def _joins(times: np.ndarray) -> tuple[np.ndarray, float]:
    """Whether each frame but the first continues the one before; and the usual step."""
    steps = np.diff(times)
    close = (steps > 0) & (steps <= _LONGEST_STEP_SECONDS)
    step = float(np.median(steps[close])) if close.any() else _LONGEST_STEP_SECONDS
    return close & (steps < _GAP_IN_STEPS * step), step
