"""The token methods on Peterson & Barney's (1952) vowels, as distributed in the R package phonTools.

    python benchmarks/tokens.py pb52.csv

Half the speakers are the background. The others' first readings are compared with their second readings and
calibrated leaving speakers out. Figures are means over ten random halvings. Both readings come from one
sitting, so they flatter what the methods would do in a case.
"""

import sys

import numpy as np
import pandas as pd

import formantstat as fs
from formantstat.speakers.methods import method_class
from formantstat.speakers.protocol import Options, Sample


def metrics_of_halving(tokens, name, seed):
    speakers = np.random.default_rng(seed).permutation(tokens["speaker"].unique())
    background, tested = np.array_split(speakers, 2)
    readings = dict(iter(tokens.groupby(["speaker", "repetition"])))
    samples = [Sample(str(who), str(n), readings[who, n]) for who in background for n in (1, 2)]
    method = method_class(name).train(samples, Options())
    known, questioned = ([readings[who, n] for who in tested] for n in (1, 2))
    trials = pd.DataFrame(
        {
            "known_speaker": np.repeat(tested, len(tested)),
            "questioned_speaker": np.tile(tested, len(tested)),
            "score": method.score(method.enrol(known), questioned).ravel(),
        }
    )
    metrics = fs.cross_validate(trials).metrics
    return metrics["eer"], metrics["cllr"], metrics["cllr_min"]


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    table = pd.read_csv(sys.argv[1]).rename(columns={f"f{n}": f"F{n}" for n in range(4)})
    print("| Speakers | Vowels | Method | EER | Cllr | Cllr_min |\n|---|---|---|---|---|---|")
    for label, kind in (("33 men", "m"), ("28 women", "w")):
        group = table[table["type"] == kind]
        for vowels, rows in (("i", group[group["vowel"] == "i"]), ("all ten, fused", group)):
            for name in ("two_level", "mvkd"):
                eer, cllr, least = np.mean(
                    [metrics_of_halving(rows, name, seed) for seed in range(10)], axis=0
                )
                print(f"| {label} | {vowels} | `{name}` | {eer:.1%} | {cllr:.2f} | {least:.2f} |")
