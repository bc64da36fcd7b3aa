"""A small folder of synthesised recordings to try the commands on."""

from pathlib import Path

import pandas as pd

from formantstat.io.output import refuse_overwrite, write_csv

_RATE, _SECONDS = 8000, 12.0
# Each speaker's number of sessions.
_MANIFESTS = {
    "reference.csv": dict.fromkeys(range(1, 9), 1) | dict.fromkeys(range(9, 25), 2),
    "new-speakers.csv": dict.fromkeys(range(25, 31), 2),
}
_CASE = {"suspect.wav": (32, 1), "call.wav": (32, 2), "other-call.wav": (33, 2)}


def write_example(folder: str | Path, *, overwrite: bool = False) -> None:
    """Write reference.csv, new-speakers.csv, their audio/, suspect.wav, call.wav and other-call.wav.

    The suspect is the speaker of call.wav. Figures from synthetic voices say nothing of real ones.
    """
    from formantstat.acoustics.synthesis import synthesise_speech
    from formantstat.io.audio import write_wav

    folder = Path(folder)
    tables = {
        name: [
            (f"audio/{speaker:02}-{session}.wav", speaker, session)
            for speaker, count in sessions.items()
            for session in range(1, count + 1)
        ]
        for name, sessions in _MANIFESTS.items()
    }
    recordings = _CASE | {
        path: (speaker, session) for rows in tables.values() for path, speaker, session in rows
    }
    refuse_overwrite([folder / name for name in (*tables, *recordings)], [], overwrite)
    for path, (speaker, session) in recordings.items():
        write_wav(folder / path, synthesise_speech(speaker, session, seconds=_SECONDS, rate=_RATE), _RATE)
    for name, rows in tables.items():
        write_csv(pd.DataFrame(rows, columns=["path", "speaker", "session"]), folder / name)
