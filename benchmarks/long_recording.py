"""Time and peak memory of `formantstat measure` as a recording grows to three hours.

    python benchmarks/long_recording.py

The recordings are synthesised speech in 16 kHz WAV. Each is measured in a new process, with no cache.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from formantstat.acoustics.synthesis import synthesise_speech
from formantstat.io.audio import write_wav

RATE = 16000
MINUTES = (20, 60, 180)


def run(path):
    """Wall seconds, CPU seconds and peak megabytes of one command."""
    command = [
        sys.executable,
        "-m",
        "formantstat",
        "measure",
        path,
        "--out",
        path.with_suffix(".csv"),
        "--no-cache",
    ]
    started = time.perf_counter()
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    if status:
        sys.exit(f"Measuring {path.name} failed.")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return time.perf_counter() - started, usage.ru_utime + usage.ru_stime, peak_bytes / 1e6


def main():
    speech = synthesise_speech(1, seconds=60, rate=RATE)
    print("| Audio | Wall time | CPU time | CPU time an hour | Peak memory |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for minutes in (1, *MINUTES):
            path = Path(folder) / f"{minutes}.wav"
            write_wav(path, (speech for _ in range(minutes)), RATE)
            wall, cpu, peak = run(path)
            # The one-minute run is there to compile numba's kernels.
            if minutes in MINUTES:
                hourly = 60 * cpu / minutes
                print(f"| {minutes} min | {wall:.1f} s | {cpu:.1f} s | {hourly:.1f} s | {peak:.0f} MB |")


if __name__ == "__main__":
    main()
