"""Formant frames that formantstat measured from real read speech. `remake.py` makes them."""

from pathlib import Path

import pandas as pd

from formantstat.errors import InputError

CREDIT = (
    "Measured from LibriSpeech (Panayotov, Chen, Povey and Khudanpur 2015; CC BY 4.0), "
    "after a telephone band and the GSM codec."
)
FILE = Path(__file__).with_name("librispeech.parquet")
LABELS = ["recording", "speaker", "session", "sex", "measured", "audio_quality"]


def librispeech(sex: str | None = "M") -> pd.DataFrame:
    """A row for each frame of 68 men, or of a few women ("F"), or of all (None), in up to three sessions.

    The values are rounded to whole hertz. A session is a chapter of an audiobook, which is easier than
    casework: no system trained on these is fit for a case. See `CREDIT`.
    """
    if sex not in ("M", "F", None):
        raise InputError(f'sex is {sex!r}. Give "M", "F" or None.')
    stored = pd.read_parquet(FILE, filters=sex and [("sex", "==", sex)])
    frames = stored.astype({name: str if name in LABELS else float for name in stored})
    frames["time"] /= 1000
    return frames
