"""How much time calling from R adds to a corpus-sized job.

    python benchmarks/r_overhead.py MANIFEST

Both jobs train and validate on the manifest's condition mobile, in a new process with the cache off. In the
second, all the frames cross into R and back again, which is the most that a job can ask of the conversion.
"""

import math
import sys
import tempfile
from pathlib import Path

from timing import run

JOBS = {
    "Train from the audio": (
        "fs.train(sys.argv[1], where={'condition': 'mobile'}, engine='native')",
        "fs_train(commandArgs(TRUE), where = list(condition = 'mobile'), engine = 'native')",
    ),
    "Measure, then train on the data frame": (
        "fs.train(fs.measure(sys.argv[1], where={'condition': 'mobile'}), engine='native')",
        "fs_train(fs_measure(commandArgs(TRUE), where = list(condition = 'mobile')), engine = 'native')",
    ),
}


def main(manifest):
    with tempfile.TemporaryDirectory() as library:
        run("R", "CMD", "INSTALL", "--no-docs", "-l", library, Path(__file__).parents[1] / "r")
        for name, (python, r) in JOBS.items():
            python = f"import sys, formantstat as fs; print({python}.validate().metrics['cllr'])"
            r = f"library(formantstat); cat(format(fs_validate({r})$metrics$cllr, digits = 17), '\\n')"
            runs = (
                run(sys.executable, "-c", python, manifest),
                run("Rscript", "-e", r, manifest, R_LIBS=library),
            )
            if not math.isclose(*(float(one.output.split()[-1]) for one in runs)):
                sys.exit(f"{name}: the languages give different results.")
            ours, through_r = (one.seconds for one in runs)
            print(f"{name}: Python {ours:.1f} s, R {through_r:.1f} s; R adds {through_r / ours - 1:.1%}")


if __name__ == "__main__":
    main(sys.argv[1])
