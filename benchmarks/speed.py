"""Run every speed benchmark, one after another. Leave the machine idle: it takes about 45 minutes.

python benchmarks/speed.py MANIFEST
"""

import subprocess
import sys
from pathlib import Path

from timing import VARIABLES

ON_THE_CORPUS = ("measuring_speed", "whole_jobs", "mixture_speed", "identification", "r_overhead")
ON_SIMULATED_INPUTS = ("features", "many_speakers", "evidence_speed", "long_recording")


def main(manifest):
    failed = []
    for name in (*ON_THE_CORPUS, *ON_SIMULATED_INPUTS):
        print(f"\n== {name}", flush=True)
        command = [
            sys.executable,
            Path(__file__).with_name(f"{name}.py"),
            *[manifest] * (name in ON_THE_CORPUS),
        ]
        if subprocess.run(command, env=VARIABLES).returncode:
            failed.append(name)
    return f"Failed or missed a target: {', '.join(failed)}" if failed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
