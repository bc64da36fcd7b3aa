"""Time whole processes, with the cache of measurements off."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass

FORMANTSTAT = [sys.executable, "-m", "formantstat"]
# As for users, OpenBLAS chooses its own kernels and Python keeps its compiled modules.
VARIABLES = {
    name: value
    for name, value in os.environ.items()
    if not name.startswith(("OPENBLAS_", "OMP_", "PYTHONDONT"))
}
VARIABLES |= {"FORMANTSTAT_CACHE": "off", "RETICULATE_PYTHON": sys.executable}


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float
    """The peak of the largest process."""
    output: str


def run(*command, folder=None, **variables):
    with tempfile.TemporaryFile("w+") as log:
        started = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)), cwd=folder, env=VARIABLES | variables, stdout=log, stderr=log
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        log.seek(0)
        output = log.read()
    if process.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{output}")
    return Run(seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10), output)


def in_turns(works, repeats):
    """Each work's median seconds. They take turns, so that a slow moment of the machine meets them all."""
    return [
        statistics.median(own)
        for own in zip(*([work() for work in works] for _ in range(repeats)), strict=True)
    ]
