"""Train and validate on 200 and on 2,000 simulated speakers, with the time and the peak memory.

    python benchmarks/many_speakers.py

Each speaker has two sessions of 10 s of vowels: bundled real frames, moved by that speaker's own offsets.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from timing import FORMANTSTAT, run

import formantstat as fs

FRAMES = 1000


def write_speakers(count, path):
    real, random = fs.datasets.librispeech(), np.random.default_rng(count)
    columns = [name for name in real if name[0] in "FB"]
    voices = [own for _, own in real.groupby("speaker") if len(own) >= 2 * FRAMES]
    parts = []
    for speaker in range(count):
        voice, offsets = voices[speaker % len(voices)], random.normal(0, 0.03, len(columns))
        for session in (1, 2):
            first = random.integers(len(voice) - FRAMES)
            rows = voice.iloc[first : first + FRAMES]
            change = (
                offsets
                + random.normal(0, 0.01, len(columns))
                + random.normal(0, 0.02, (FRAMES, len(columns)))
            )
            moved = (rows[columns] * np.exp(change)).round(1)
            parts.append(
                moved.assign(time=np.arange(FRAMES) / 100, speaker=str(speaker), session=str(session))
            )
    pd.concat(parts).to_parquet(path, index=False)


def main(counts):
    with tempfile.TemporaryDirectory() as folder:
        for count in counts:
            run(
                sys.executable,
                "-c",
                f"import many_speakers as m; m.write_speakers({count}, 'frames.parquet')",
                folder=folder,
                PYTHONPATH=str(Path(__file__).absolute().parent),
            )
            steps = {
                "train": ["frames.parquet", "--out", f"{count}.fstat", "--engine", "native"],
                "validate": [f"{count}.fstat", "--out", "validation"],
            }
            for step, arguments in steps.items():
                done = run(*FORMANTSTAT, step, *arguments, folder=folder)
                print(
                    f"{count:5} speakers  {step:8} {done.seconds:7.1f} s {done.megabytes:6.0f} MB", flush=True
                )
            print(done.output.splitlines()[1])


if __name__ == "__main__":
    main([int(count) for count in sys.argv[1:]] or [200, 2000])
