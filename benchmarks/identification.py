"""Identification: accuracy and false alarms on real speech, and the time among 10,000 speakers.

    python benchmarks/identification.py MANIFEST

The manifest lists recordings of about two minutes, with `speaker`, `session`, `seconds` and the conditions
"mobile" and "handset". Each speaker is enrolled on the first 30 s of session 1 in "mobile".
"""

import argparse
import sys
import time
import warnings
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd

import formantstat as fs
from formantstat.speakers.methods import IDENTIFICATION_METHOD, method_class

ENROLMENT_SECONDS = 30
LEAST_ACCURACY, MOST_TIMES_MEASURING = 0.95, 10
# Ten times the speakers may take this many times as long to enrol.
MOST_GROWTH = 12
OPEN_SET = ("same recording, 3 s", "another session and handset")


def clips_of(rows, seconds, every):
    clips = [
        {"path": row.path, "speaker": row.speaker, "start": start, "end": start + seconds}
        for row in rows.itertuples()
        for start in range(ENROLMENT_SECONDS, int(row.seconds) - seconds + 1, every)
    ]
    return pd.DataFrame(clips)


def firsts(database, clips):
    """Each clip's first row, in order, and whether it names the right speaker. A refusal is wrong."""
    ranking = database.identify(clips, top=1)
    assert len(ranking) == len(clips)
    return ranking.assign(right=ranking["speaker"].to_numpy() == clips["speaker"].to_numpy())


def accuracy(database, tests):
    print(f"Top-1 accuracy among {len(database.speakers)} speakers")
    # The default's design was chosen on the clips of the first, third, fifth... speaker in numerical order.
    found, untouched = {}, sorted(database.speakers, key=lambda name: (len(name), name))[1::2]
    for name, clips in tests.items():
        ranking = firsts(database, clips)
        found[name] = ranking["right"].mean()
        named = (ranking["right"] & (ranking["decision"] == "candidate")).mean()
        refused = (ranking["decision"] == "refused").sum()
        held_out = ranking["right"][clips["speaker"].isin(untouched)].mean()
        print(
            f"  {name:28} {found[name]:6.1%} of {len(clips):5,} (held-out half {held_out:.1%}); "
            f"named as a candidate {named:.1%}; {refused} refused"
        )
    return found


def false_alarms(enrolment, tests, method):
    """Enrol some speakers, and try their clips and those of the others, whom that database has never met."""
    print("With 5% false alarms allowed, as the mean (and range) over draws of the enrolled speakers")
    for size, others, draws in ((5, 50, 4), (20, 0, 6), (60, 0, 6)):
        rates = {name: [] for name in tests}
        for draw in range(draws):
            drawn = enrolment.sample(size + others, random_state=draw)
            database = fs.enrol(drawn[:size], background=drawn[size:] if others else None, method=method)
            for name, clips in tests.items():
                known, unknown = (
                    firsts(database, some.sample(min(len(some), 200), random_state=draw))
                    for some in (
                        clips[clips["speaker"].isin(database.speakers)],
                        clips[~clips["speaker"].isin(drawn["speaker"])],
                    )
                )
                named = known["right"] & (known["decision"] == "candidate")
                rates[name].append(((unknown["decision"] == "candidate").mean(), named.mean()))
        print(f"  {size} enrolled, with a background of {others}")
        for name, own in rates.items():
            alarms, named = np.transpose(own)
            print(
                f"    {name:28} false alarms {alarms.mean():5.1%} ({alarms.min():.1%} to {alarms.max():.1%})"
                f"; the right speaker named {named.mean():.0%}"
            )


def simulated(real, count, frames=300):
    """Speakers made by shifting and jittering real speakers' frames."""
    random = np.random.default_rng(count)
    numbers = real.select_dtypes("number").drop(columns="time")
    starts = random.integers(len(real) - frames, size=count)
    values = numbers.to_numpy()[(starts[:, None] + np.arange(frames)).ravel()]
    values *= np.exp(np.repeat(random.normal(0, 0.03, (count, values.shape[1])), frames, axis=0))
    values *= np.exp(random.normal(0, 0.01, values.shape))
    return pd.DataFrame(values, columns=numbers.columns).assign(
        time=np.tile(0.01 * np.arange(frames), count),
        speaker=np.repeat([f"s{number}" for number in range(count)], frames),
        measured=real["measured"].iloc[0],
    )


def timed(work):
    started = time.perf_counter()
    return work(), time.perf_counter() - started


def speed(enrolment, method, most):
    real = fs.measure(enrolment, preset=method_class(method).preset)
    seconds = {}
    for count in (most // 10, most):
        frames = simulated(real, count)
        database, seconds[count] = timed(lambda frames=frames: fs.enrol(frames, method=method))
        print(f"Enrolling {count:,} speakers: {seconds[count]:.1f} s")
    clip = {"inputs": enrolment["path"].iloc[0], "start": 40, "end": 43, "cache": False}
    assert database.identify(**clip)["score"].notna().all(), "a refused clip would be quick"
    pairs = [
        (timed(lambda: fs.measure(**clip))[1], timed(lambda: database.identify(**clip))[1]) for _ in range(9)
    ]
    measuring, identifying = map(median, zip(*pairs, strict=True))
    print(
        f"A 3 s clip: measuring {1000 * measuring:.0f} ms; measuring and identifying among {most:,} "
        f"{1000 * identifying:.0f} ms, or {identifying / measuring:.1f} times as long"
    )
    return (
        identifying <= MOST_TIMES_MEASURING * measuring and seconds[most] <= MOST_GROWTH * seconds[most // 10]
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("manifest", type=Path)
    parser.add_argument("--method", default=IDENTIFICATION_METHOD)
    parser.add_argument("--speakers", type=int, default=10_000, help="how many to simulate")
    parser.add_argument("--only", choices=("accuracy", "false-alarms", "speed"))
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", fs.errors.FormantstatWarning)
    table = pd.read_csv(arguments.manifest, dtype={"speaker": str})
    table["path"] = [str(arguments.manifest.parent / path) for path in table["path"]]
    first, second, handset = (
        table[(table["condition"] == condition) & (table["session"] == session)]
        for condition, session in (("mobile", 1), ("mobile", 2), ("handset", 2))
    )
    enrolment = first[["path", "speaker"]].assign(end=ENROLMENT_SECONDS)
    tests = {
        "same recording, 3 s": clips_of(first, 3, every=6),
        "same recording, 1 s": clips_of(first, 1, every=24),
        "another session, 3 s": clips_of(second, 3, every=18),
        "another session and handset": clips_of(handset, 3, every=18),
    }
    met = True
    if arguments.only in (None, "accuracy"):
        found = accuracy(fs.enrol(enrolment, method=arguments.method), tests)
        met &= found["same recording, 3 s"] >= LEAST_ACCURACY
    if arguments.only in (None, "false-alarms"):
        false_alarms(enrolment, {name: tests[name] for name in OPEN_SET}, arguments.method)
    if arguments.only in (None, "speed"):
        met &= speed(enrolment, arguments.method, arguments.speakers)
    return 0 if met else "A target was missed."


if __name__ == "__main__":
    sys.exit(main())
