"""How often the guards refuse ordinary recordings, and how often they catch the other sex or channel.

    python benchmarks/guards.py MANIFEST

The manifest needs `sex`, and the conditions mobile, handset and wideband. Each speaker is judged by a system
that was trained on two thirds of the others.
"""

import sys
import warnings
from collections import Counter
from pathlib import Path

import pandas as pd

import formantstat as fs
from formantstat.casework.corpus import Corpus

PROTOCOLS = {
    "matched": ("mobile", "mobile"),
    "handset": ("mobile", "handset"),
    "wideband": ("wideband", "mobile"),
}
FOLDS = 3


def tripped(system, role, rows):
    """For each recording, the aspects that fail when it is given as this side of a case."""
    setup, corpus = system.design.setup, Corpus.open(rows)
    channels = dict.fromkeys(corpus.conditions, setup.sides[role].case_channel)
    recordings, _ = corpus.recordings(
        corpus.measure(setup.settings, channels, cache=True), (), 1, skip_bad=False
    )
    return [
        [check.aspect for check in system.scopes[role].checks(role, one) if check.passed is False]
        for one in recordings
    ]


def main(manifest):
    table = pd.read_csv(manifest, dtype=str)
    table["path"] = [Path(manifest).parent / path for path in table["path"]]
    found = {}
    for sex, own in table.groupby("sex"):
        speakers = own.groupby("speaker")["session"].nunique().sort_values(kind="stable").index
        fold_of = own["speaker"].map({speaker: at % FOLDS for at, speaker in enumerate(speakers)})
        for protocol, (known, questioned) in PROTOCOLS.items():
            for fold in range(FOLDS):
                conditions = {"known_condition": known, "questioned_condition": questioned}
                # The guards do not depend on the method, so a quick one will do.
                system = fs.train(
                    own[fold_of != fold], method="map", components=2, engine="native", **conditions
                )
                new = own[fold_of == fold]
                tests = [(f"{protocol}: ordinary", "questioned", new[new["condition"] == questioned])]
                if known != questioned:
                    tests.append((f"{protocol}: ordinary", "known", new[new["condition"] == known]))
                else:
                    other_sex = table[(table["sex"] != sex) & (table["condition"] == known)]
                    tests.append(("matched: given the other sex", "questioned", other_sex[fold::FOLDS]))
                    for other in ("wideband", "handset"):
                        tests.append(
                            (f"matched: given {other}", "questioned", new[new["condition"] == other])
                        )
                for name, role, rows in tests:
                    found.setdefault((sex, name), []).extend(tripped(system, role, rows))
    for (sex, name), results in found.items():
        refused, aspects = sum(map(bool, results)), Counter(aspect for each in results for aspect in each)
        print(
            f"{sex} {name:30} {refused:3} of {len(results):3} refused ({refused / len(results):5.1%})",
            dict(aspects),
        )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main(sys.argv[1])
