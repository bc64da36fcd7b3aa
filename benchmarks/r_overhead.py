"""How much time calling from R adds to a corpus-sized job: measure, train and validate.

    python benchmarks/r_overhead.py manifest.csv [COLUMN=VALUE ...] [--repeats N]

Each run is a new process with an empty cache, so R's and Python's start both count. The frames cross into R
as a data frame and back again, which is the most that a job can ask of the conversion.
"""

import argparse
import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

IN_PYTHON = """
import sys, formantstat as fs
frames = fs.measure(sys.argv[1], where=dict(pair.split("=", 1) for pair in sys.argv[2:]))
print(len(frames), fs.train(frames, engine="native").validate().metrics["cllr"], sep="\\n")
"""
IN_R = """
library(formantstat)
given <- commandArgs(trailingOnly = TRUE)
where <- setNames(as.list(sub("^[^=]*=", "", given[-1])), sub("=.*", "", given[-1]))
frames <- fs_measure(given[1], where = where)
cllr <- fs_validate(fs_train(frames, engine = "native"))$metrics$cllr
cat(nrow(frames), format(cllr, digits = 17), sep = "\\n")
"""


def cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed(command, library):
    with tempfile.TemporaryDirectory() as cache:
        variables = {"FORMANTSTAT_CACHE": cache, "R_LIBS": library, "RETICULATE_PYTHON": sys.executable}
        started, used = time.perf_counter(), cpu_seconds()
        output = subprocess.check_output(command, env=os.environ | variables, text=True)
        seconds = time.perf_counter() - started
    frames, cllr = map(json.loads, output.split())
    return {"seconds": seconds, "CPU seconds": cpu_seconds() - used, "frames": frames, "cllr": cllr}


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("manifest")
    parser.add_argument("where", nargs="*")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as library:
        package = Path(__file__).parents[1] / "r"
        subprocess.run(["R", "CMD", "INSTALL", "-l", library, package], check=True, capture_output=True)
        script = Path(library, "job.R")
        script.write_text(IN_R)
        commands = {"Python": [sys.executable, "-c", IN_PYTHON], "R": ["Rscript", script]}
        runs = {language: [] for language in commands}
        for _ in range(options.repeats):
            for language, command in commands.items():
                runs[language].append(timed([*command, options.manifest, *options.where], library))
                print(language, runs[language][-1], flush=True)
    for measure in ("seconds", "CPU seconds"):
        python, r = (statistics.median(run[measure] for run in own) for own in runs.values())
        print(f"Median {measure}: Python {python:.1f}, R {r:.1f}; R adds {r / python - 1:.1%}")
    return int(len({(run["frames"], round(run["cllr"], 10)) for own in runs.values() for run in own}) > 1)


if __name__ == "__main__":
    sys.exit(main())
