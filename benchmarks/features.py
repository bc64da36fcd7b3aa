"""Time each feature through the shell, Python and R, at the usual size and at ten times that.

    python benchmarks/features.py [FEATURE...]

The inputs are synthesised voices that nothing was tuned to: usually 24 speakers in 40 recordings of 20 s,
and for a case two recordings of 2 minutes. Each figure is a whole process, with the cache off.
"""

import sys
import tempfile
from pathlib import Path

import pandas as pd
from timing import FORMANTSTAT, run

from formantstat.acoustics.synthesis import synthesise_speech
from formantstat.io.audio import write_wav

ROOT = Path(__file__).parents[1]
SPEAKERS, SECONDS, CASE_SECONDS, RATE = 24, 20, 120, 8000
SIZES = (1, 10)


def training(method, source):
    return (
        f"train {source} --method {method} --engine native --out {method}.fstat --overwrite",
        f"fs.train('{source}', method='{method}', engine='native').save('{method}.fstat')",
        f"fs_save(fs_train('{source}', method = '{method}', engine = 'native'), '{method}.fstat')",
    )


def replication(paper, source):
    return (
        f"replicate {paper} {source} --engine native --no-studies --out {paper}",
        f"fs.replicate_{paper}('{source}', engine='native', studies=False).save('{paper}')",
        f"fs_replicate_{paper}('{source}', engine = 'native', studies = FALSE, out = '{paper}')",
    )


# In an order in which each finds the files that it needs.
FEATURES = {
    "measure": (
        "measure reference.csv --out frames.parquet --overwrite",
        "fs.measure('reference.csv')",
        "fs_measure('reference.csv')",
    ),
    "train supervector, audio": training("supervector", "reference.csv"),
    "train map, frames": training("map", "frames.parquet"),
    "train becker2008, frames": training("becker2008", "frames.parquet"),
    "train mvkd, frames": training("mvkd", "frames.parquet"),
    "train mfcc, audio": training("mfcc", "reference.csv"),
    "validation report": (
        "validate supervector.fstat --out report",
        "fs.load('supervector.fstat').validate().save('report')",
        "fs_validate(fs_load('supervector.fstat'), out = 'report')",
    ),
    "validate on new speakers": (
        "validate supervector.fstat new.csv --out new",
        "fs.load('supervector.fstat').validate('new.csv').save('new')",
        "fs_validate(fs_load('supervector.fstat'), 'new.csv', out = 'new')",
    ),
    "compare, with its report": (
        "compare supervector.fstat --known known.wav --questioned questioned.wav --out shell-case",
        "fs.load('supervector.fstat').compare('known.wav', 'questioned.wav').save('python-case')",
        "fs_compare(fs_load('supervector.fstat'), 'known.wav', 'questioned.wav', out = 'r-case')",
    ),
    "enrol, frames": (
        "enrol frames.parquet --out speakers.fstat --overwrite",
        "fs.enrol('frames.parquet').save('speakers.fstat')",
        "fs_save(fs_enrol('frames.parquet'), 'speakers.fstat')",
    ),
    "identify": (
        "identify speakers.fstat clips.csv --out ranks.csv --overwrite",
        "fs.load('speakers.fstat').identify('clips.csv')",
        "fs_identify(fs_load('speakers.fstat'), 'clips.csv')",
    ),
    "replicate becker2008": replication("becker2008", "reference.csv"),
    "replicate almaadeed2016": replication("almaadeed2016", "frames.parquet"),
    "replicate mclust": (
        "replicate mclust --out mclust",
        "fs.replicate_mclust().save('mclust')",
        "fs_replicate_mclust(out = 'mclust')",
    ),
}


def write_inputs(folder, size):
    def write(speaker, session, seconds=SECONDS, name=None):
        name = name or f"{speaker}-{session}.wav"
        write_wav(folder / name, synthesise_speech(9000 + speaker, session, seconds=seconds, rate=RATE), RATE)
        return {"path": name, "speaker": speaker, "session": session}

    count = SPEAKERS * size
    tables = {
        "reference.csv": [write(one, at) for one in range(count) for at in (1, 2) if at == 1 or one % 3],
        "new.csv": [write(count + one, at) for one in range(count // 4) for at in (1, 2)],
        "clips.csv": [write(one, 3, 3) for one in range(count)],
    }
    for name, rows in tables.items():
        pd.DataFrame(rows).to_csv(folder / name, index=False)
    for session, name in enumerate(("known.wav", "questioned.wav"), 1):
        write(-1, session, CASE_SECONDS * size, name)


def main(chosen):
    print(f"{'Feature':26} {'Size':>4} {'Shell':>16} {'Python':>16} {'R':>16}")
    with tempfile.TemporaryDirectory() as library:
        run("R", "CMD", "INSTALL", "--no-docs", "-l", library, ROOT / "r")
        for size in SIZES:
            with tempfile.TemporaryDirectory() as folder:
                write_inputs(Path(folder), size)
                for name, (shell, python, r) in FEATURES.items():
                    if (chosen and name.split()[0] not in chosen) or (
                        size > 1 and name == "replicate mclust"
                    ):
                        continue
                    commands = (
                        [*FORMANTSTAT, *shell.split()],
                        [sys.executable, "-c", f"import formantstat as fs; {python}"],
                        ["Rscript", "-e", f"library(formantstat); invisible({r})"],
                    )
                    runs = [run(*command, folder=folder, R_LIBS=library) for command in commands]
                    cells = (f"{one.seconds:6.1f} s {one.megabytes:4.0f} MB" for one in runs)
                    print(f"{name:26} {size:3}x", *cells, flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
