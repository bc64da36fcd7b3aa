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
            f"The background recordings share none of the columns that this method reads ({', '.join(wanted)}). "
            "Give it audio, or choose another method."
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


def slopes(frames: pd.DataFrame, values: np.ndarray) -> np.ndarray:
    """The change of each column in 10 ms, from the neighbouring frames of the same stretch of speech."""
    steps = np.diff(frames["time"].to_numpy(dtype=float))
    joined = (steps > 0) & (steps <= _LONGEST_STEP_SECONDS)
    if joined.any():
        joined &= steps < _GAP_IN_STEPS * np.median(steps[joined])
    changes = np.pad(np.diff(values, axis=0) * joined[:, None], ((1, 1), (0, 0)))
    spans = np.pad(np.where(joined, steps, 0.0), 1)
    return 0.01 * (changes[1:] + changes[:-1]) / np.maximum(spans[1:] + spans[:-1], 1e-9)[:, None]
