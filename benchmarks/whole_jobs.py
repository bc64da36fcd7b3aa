"""Time whole jobs from the shell beside their peers, with the cache off.

    python benchmarks/whole_jobs.py MANIFEST [start] [compare] [cores] [paper]

The manifest needs `sex`, `session` and the condition mobile. The peer for the paper's table takes minutes.
"""

import sys
import tempfile
from pathlib import Path

import pandas as pd
from timing import FORMANTSTAT, in_turns, run

PEERS = Path(__file__).with_name("peers")


def show(work, ours, peer, target):
    verdict = "met" if peer / ours >= target else "MISSED"
    print(
        f"{work:44} {ours:8.2f} s {peer:8.2f} s {peer / ours:6.2f}x  target {target}x {verdict}", flush=True
    )


def peer(script, audio, folder):
    tables = tempfile.mkdtemp(dir=folder)
    measuring = run(sys.executable, PEERS / "plain_praat.py", tables, *audio)
    return measuring.seconds + run("Rscript", PEERS / script, tables).seconds


def start(men, folder):
    commands = (
        [*FORMANTSTAT, "--help"],
        *([sys.executable, "-c", f"import {one}"] for one in ("formantstat", "pandas")),
    )
    helping, importing, pandas = in_turns([lambda one=one: run(*one).seconds for one in commands], 7)
    show("formantstat --help, against import pandas", helping, pandas, 1)
    show("import formantstat, against import pandas", importing, pandas, 1)


def compare(men, folder):
    speaker = men["speaker"][men["session"] == "2"].iloc[0]
    known, questioned = men[men["speaker"] == speaker].sort_values("session")["path"][:2]
    men[men["speaker"] != speaker].to_csv(folder / "others.csv", index=False)
    system, out = folder / "system.fstat", ["--out", folder / "case", "--overwrite"]
    run(*FORMANTSTAT, "train", folder / "others.csv", "--out", system, "--engine", "native")
    ours = [*FORMANTSTAT, "compare", system, "--known", known, "--questioned", questioned, *out]
    run(*ours)
    times = in_turns([lambda: run(*ours).seconds, lambda: peer("one_case.R", [known, questioned], folder)], 5)
    show("compare with its report", *times, 2)


def cores(men, folder):
    ours = [*FORMANTSTAT, "measure", folder / "all.csv", "--out", folder / "frames.parquet", "--overwrite"]
    # Praat starts threads of its own, so --jobs 1 would still use both cores.
    times = [run("taskset", "--cpu-list", allowed, *ours).seconds for allowed in ("0,1", "0")]
    show("Measuring the corpus, two cores against one", *times, 1.7)


def paper(men, folder):
    ours = [*FORMANTSTAT, "replicate", "becker2008", folder / "men.csv", "--out", folder / "paper"]
    ours += ["--engine", "native", "--no-studies"]
    (seconds,) = in_turns([lambda: run(*ours).seconds], 3)
    show(
        "The 2008 paper's table from audio",
        seconds,
        peer("paper_table.R", men["path"][men["session"] == "1"], folder),
        20,
    )


def main(manifest, *chosen):
    table = pd.read_csv(manifest, dtype=str)
    table["path"] = [Path(manifest).absolute().parent / path for path in table["path"]]
    men = table[(table["sex"] == "M") & (table["condition"] == "mobile")]
    print(f"{'Work':44} {'Ours':>10} {'Peer':>10}")
    with tempfile.TemporaryDirectory() as folder:
        table.to_csv(Path(folder, "all.csv"), index=False)
        men.to_csv(Path(folder, "men.csv"), index=False)
        for job in (start, compare, cores, paper):
            if not chosen or job.__name__ in chosen:
                job(men, Path(folder))


if __name__ == "__main__":
    main(*sys.argv[1:])
