"""Time the metrics against lir's, and leaving speakers out against one fit, on simulated scores.

python benchmarks/evidence_speed.py
"""

import resource
import sys
import time

import numpy as np
import pandas as pd

import formantstat as fs
from formantstat.evidence.logistic import fit_logistic


def seconds(work, repeats=1):
    """The least CPU time of several runs."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def simulated_trials(speakers, repeats):
    """Every speaker against every speaker, `repeats` times."""
    known, questioned = np.divmod(np.tile(np.arange(speakers**2), repeats), speakers)
    names = [f"s{number}" for number in range(speakers)]
    return pd.DataFrame(
        {
            "known_speaker": pd.Categorical.from_codes(known, names),
            "questioned_speaker": pd.Categorical.from_codes(questioned, names),
            "same_speaker": known == questioned,
            "score": np.random.default_rng(1).normal(3.5 * (known == questioned)),
        }
    )


def leave_out_row(speakers, repeats):
    trials = simulated_trials(speakers, repeats)
    scores, same = trials[["score"]].to_numpy(), trials["same_speaker"].to_numpy()
    results = []
    whole = seconds(lambda: results.append(fs.cross_validate(trials)))
    one = seconds(lambda: fit_logistic(scores, same, speakers), 3 if speakers <= 500 else 1)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6)
    groups = results[0].metrics["calibration"]["groups"]
    times = f"{one:.3f} | {whole:.2f} | {whole / one:.0f}"
    print(f"| {speakers:,} | {len(trials):,} | {groups} | {times} | {peak:.2f} |")


def metric_rows(same_share):
    from lir import metrics
    from lir.algorithms.bayeserror import elub
    from lir.data.models import LLRData

    random = np.random.default_rng(1)
    same = random.random(1_000_000) < same_share
    values = random.normal(np.where(same, 4.5, -4.5), 3) / np.log(10)
    data = LLRData(features=values.copy(), hypothesis=same.astype(int))
    for name, ours, theirs, repeats in (
        ("Cllr", fs.cllr, metrics.cllr, 7),
        ("Cllr_min", fs.cllr_min, metrics.cllr_min, 3),
        ("ELUB", fs.elub, elub, 1),
    ):
        mine = seconds(lambda ours=ours: ours(values, same), 7)
        peer = seconds(lambda theirs=theirs: theirs(data), repeats)
        print(f"| {name} | {same_share:.0%} | {mine * 1000:.1f} | {peer * 1000:.1f} | {peer / mine:.1f} |")


if __name__ == "__main__":
    fs.cross_validate(simulated_trials(8, 1))  # so that imports are not timed
    print("| Speakers | Trials | Groups | One fit (s) | cross_validate (s) | Ratio | Peak memory (GB) |")
    print("|---|---|---|---|---|---|---|")
    for size in ((46, 2), (500, 1), (1500, 2)):
        leave_out_row(*size)
    print("\n| On a million trials | Same-speaker | formantstat (ms) | lir (ms) | Times as fast |")
    print("|---|---|---|---|---|")
    for share in (0.01, 0.5):
        metric_rows(share)
