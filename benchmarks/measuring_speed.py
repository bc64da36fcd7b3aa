"""Default measuring, from file to frames, beside a Parselmouth script and fasttrackpy, in processor time.

    python benchmarks/measuring_speed.py MANIFEST

The manifest needs the condition mobile. Run `pip install fasttrackpy` first, here or in another environment
whose interpreter FASTTRACK_PYTHON names.
"""

import os
import sys
import time
from pathlib import Path

import pandas as pd
import soundfile
from peers.plain_praat import plain_measure
from timing import in_turns, run

import formantstat as fs

RECORDINGS = 10


def processor_seconds(measure, paths):
    started = time.process_time()
    for path in paths:
        measure(path)
    return time.process_time() - started


def ours(path):
    return fs.measure(path, cache=False)


def show(peer, its, own, target):
    met = its / own >= target
    verdict = "met" if met else "MISSED"
    print(f"{peer:26} {1000 * its:7.2f} ms {its / own:6.1f}x  target {target}x {verdict}", flush=True)
    return met


def main(manifest):
    table = pd.read_csv(manifest, dtype=str)
    chosen = table["path"][table["condition"] == "mobile"].sample(RECORDINGS, random_state=1)
    paths = [Path(manifest).absolute().parent / path for path in chosen]
    audio = sum(soundfile.info(path).duration for path in paths)
    ours(paths[0]), plain_measure(paths[0])
    works = [lambda one=one: processor_seconds(one, paths) / audio for one in (ours, plain_measure)]
    own, plain = in_turns(works, 3)
    print(f"For each second of audio, over {audio:.0f} s\n{'formantstat':26} {1000 * own:7.2f} ms")
    met = show("Plain Parselmouth script", plain, own, 2)
    script = Path(__file__).with_name("peers") / "fasttrack.py"
    done = run(os.environ.get("FASTTRACK_PYTHON", sys.executable), script, paths[0], OPENBLAS_NUM_THREADS="1")
    met &= show("fasttrackpy's defaults", float(done.output.split()[-1]), own, 10)
    return int(not met)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if sys.argv[1:] else __doc__)
