"""How often the native engine's BIC table equals mclust's, and why it does not where it does not.

python benchmarks/mixture_parity.py [MANIFEST]

R runs plain `set.seed(seed); mclustBIC(x)` in processes of its own, so the rpy2 bridge plays no part.
The exit status is 1 if a choice of model or a VVV cell differs.
"""

import argparse
import hashlib
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from os import cpu_count
from pathlib import Path

import numpy as np
import pandas as pd

import formantstat as fs
from formantstat.datasets.mclust_data import MCLUST_EXAMPLES, mclust_example
from formantstat.io.manifest import read_manifest

TOLERANCE = 1e-6
NUDGES = 8
R_SCRIPT = """
suppressMessages(library(mclust))
for (job in strsplit(readLines(file("stdin")), "\\t")) {
  x <- matrix(readBin(job[1], "double", file.size(job[1]) / 8), ncol = as.integer(job[2]), byrow = TRUE)
  set.seed(as.integer(job[3]))
  table <- mclustBIC(x, modelNames = if (job[4] != "all") job[4], verbose = FALSE)
  writeBin(as.numeric(t(unclass(table))), paste0(job[1], ".bic"))
}
"""


@dataclass
class Case:
    group: str
    name: str
    x: np.ndarray
    seed: int = 1
    model: str | None = None

    def path(self, folder):
        return (
            folder / hashlib.sha256(f"{self.seed}{self.model}".encode() + self.x.tobytes()).hexdigest()[:16]
        )

    def mclust_table(self, folder):
        return np.fromfile(self.path(folder).with_suffix(".bic"))

    def nudged(self, model):
        """Copies with each value moved up or down in its last bit."""
        directions = np.random.default_rng(1).choice([-np.inf, np.inf], (NUDGES, *self.x.shape))
        return [replace(self, x=np.nextafter(self.x, towards), model=model) for towards in directions]


def random_data(seed):
    """One to four clusters in one to six columns, in units from 0.1 to 1,000."""
    random = np.random.default_rng(seed)
    n, d, G = random.integers(60, 251), random.integers(1, 7), random.integers(1, 5)
    roots = random.normal(size=(G, d, d)) * random.uniform(0, 0.8) + np.eye(d) * random.uniform(
        0.5, 2, (G, 1, d)
    )
    means = random.normal(size=(G, d)) * random.uniform(1, 4)
    group = random.choice(G, n, p=random.dirichlet(np.full(G, 5)))
    x = means[group] + np.einsum("ni,nij->nj", random.normal(size=(n, d)), roots[group])
    return x * 10 ** random.uniform(-1, 3)


def speech_cases(manifest):
    entries = read_manifest(manifest)
    for number, entry in enumerate(entries[:: max(1, len(entries) // 6)][:6]):
        columns = ["F1", "F2", "F3", "B1", "B2", "B3"][: (2, 3, 6)[number % 3]]
        frames = fs.measure(entry.source.path)[columns].dropna().to_numpy()
        for group, x in (("formant frames", frames), ("formant frames, whole hertz", frames.round())):
            yield Case(group, f"recording {number + 1}, 500 rows", x[:500])
            yield Case(group, f"recording {number + 1}, {len(x)} rows", x, number + 1, "VVV")


def all_cases(manifest, count):
    cases = [
        Case("mclust's examples", name, mclust_example(name).select_dtypes("number").to_numpy(float))
        for name in MCLUST_EXAMPLES
    ]
    cases += speech_cases(manifest) if manifest else []
    return cases + [Case("random", f"seed {seed}", random_data(seed)) for seed in range(count)]


def run_r(cases, folder):
    lines = []
    for case in cases:
        if not case.path(folder).with_suffix(".bic").exists():
            case.x.tofile(case.path(folder))
            lines.append(f"{case.path(folder)}\t{case.x.shape[1]}\t{case.seed}\t{case.model or 'all'}\n")
    script = folder / "parity.R"
    script.write_text(R_SCRIPT)
    cores = cpu_count()
    with ThreadPoolExecutor(cores) as pool:
        shares = ["".join(lines[core::cores]) for core in range(cores)]
        list(
            pool.map(
                lambda share: subprocess.run(["Rscript", script], input=share, text=True, check=True), shares
            )
        )


def agree(ours, theirs):
    return np.isclose(ours, theirs, rtol=TOLERANCE, atol=0, equal_nan=True)


def compare(case, folder):
    table = fs.mclust_bic(case.x, model_names=case.model, engine="native", seed=case.seed)
    cells = table.to_frame().assign(group=case.group, data=case.name)
    cells["mclust"] = case.mclust_table(folder)
    cells["same_failure"] = cells["bic"].isna() == cells["mclust"].isna()
    cells["agrees"] = agree(cells["bic"], cells["mclust"])
    # At one component several models are one and the same fit, so any of them is the same choice.
    chosen = cells["bic"] == cells["bic"].max()
    cells["same_choice"] = chosen[cells["mclust"].idxmax()]
    return cells


def explain(cases, cells, folder):
    """For each cell that differs: whether a starting cluster is flat, and whether mclust itself is stable."""
    by_name = {(case.group, case.name): case for case in cases}
    groups = [
        (by_name[group, name], model, rows)
        for (group, name, model), rows in cells[~cells["agrees"]].groupby(["group", "data", "model_name"])
    ]
    run_r([copy for case, model, _ in groups for copy in case.nudged(model)], folder)
    for case, model, rows in groups:
        tables = np.array([copy.mclust_table(folder) for copy in case.nudged(model)])
        tree = fs.hc(case.x, use="SVD", engine="native")
        for G, bic in zip(rows["G"], rows["mclust"], strict=True):
            flat = np.bincount(tree.cut(G))[1:].min() <= case.x.shape[1]
            yield model, case.name, G, flat, not agree(tables[:, G - 1], bic).all()


def print_table(frame):
    for row in (frame.columns, ["---"] * frame.shape[1], *frame.itertuples(index=False)):
        print("| " + " | ".join(map(str, row)) + " |")
    print()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manifest", nargs="?", help="recordings for the cases on real formant frames")
    parser.add_argument("--random", type=int, default=200, help="how many random data sets")
    parser.add_argument(
        "--keep", type=Path, help="a folder that keeps R's tables, and cells.csv, between runs"
    )
    arguments = parser.parse_args()
    cases = all_cases(arguments.manifest, arguments.random)
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        run_r(cases, folder)
        cells = pd.concat([compare(case, folder) for case in cases])
        cells.to_csv(folder / "cells.csv", index=False)
        flags = ["a starting cluster has d rows or fewer", "the data's last bit changes mclust's own cell"]
        exceptions = pd.DataFrame(explain(cases, cells, folder), columns=["model", "data", "G", *flags])

    def fraction(hits):
        return f"{hits.sum()} of {len(hits)}"

    choices = cells.groupby(["group", "data"], sort=False)["same_choice"].first()
    print_table(choices.groupby("group", sort=False).agg(fraction).rename("same model and G").reset_index())
    by_group = cells.pivot_table("agrees", "model_name", "group", aggfunc=fraction, fill_value="", sort=False)
    by_model = cells.groupby("model_name")
    by_group["share that agree"] = by_model["agrees"].mean().map("{:.2%}".format)
    by_group["one engine fails"] = by_model["same_failure"].agg(lambda same: (~same).sum())
    print_table(by_group.reset_index())
    print_table(exceptions.groupby("model")[flags].agg(fraction).reset_index())
    print_table(exceptions)
    return not choices.all() or "VVV" in exceptions["model"].to_numpy()


if __name__ == "__main__":
    sys.exit(main())
