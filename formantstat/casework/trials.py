"""Every known recording against every questioned one, as a table of scores."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from formantstat.casework.recordings import Recording
from formantstat.casework.roles import TrialSpeaker
from formantstat.errors import FitError, InputError
from formantstat.speakers.protocol import SpeakerMethod

MAX_TRIALS = 20_000_000


def score_trials(method: SpeakerMethod, speakers: Sequence[TrialSpeaker]) -> pd.DataFrame:
    """A row for each pair of a known and a questioned recording, with its names and its score."""
    known = [speaker.known for speaker in speakers]
    questioned = [recording for speaker in speakers for recording in speaker.questioned]
    if len(known) * len(questioned) > MAX_TRIALS:
        raise InputError(
            f"These speakers make {len(known) * len(questioned):,} trials, and the limit is {MAX_TRIALS:,}. "
            "Choose part of them with --where."
        )
    scores = score_recordings(method, known, questioned)
    rows, columns = np.indices(scores.shape, dtype=np.int32).reshape(2, -1)
    names = pd.Index([recording.speaker for recording in known])

    def labels(values: list[str], at: np.ndarray, categories: Any = None) -> pd.Categorical:
        return pd.Categorical(values, categories=categories)[at]

    trials = pd.DataFrame(
        {
            "known": labels([one.name for one in known], rows),
            "questioned": labels([one.name for one in questioned], columns),
            "known_speaker": labels([one.speaker for one in known], rows, names),
            "questioned_speaker": labels([one.speaker for one in questioned], columns, names),
            "known_session": labels([one.session or "" for one in known], rows),
            "questioned_session": labels([one.session or "" for one in questioned], columns),
        }
    )
    trials["same_speaker"] = trials["known_speaker"] == trials["questioned_speaker"]
    trials["score"] = scores.ravel()
    return trials


def score_recordings(
    method: SpeakerMethod, known: Sequence[Recording], questioned: Sequence[Recording]
) -> np.ndarray:
    """Scores of shape (known, questioned), all finite."""
    scores = method.score(method.enrol([one.frames for one in known]), [one.frames for one in questioned])
    for row, column in np.argwhere(~np.isfinite(scores))[:1]:
        raise FitError(
            f"{known[row].name} against {questioned[column].name} has no finite score. "
            "Look at both with `formantstat inspect`."
        )
    return scores
