"""Every speaker method on every protocol, as `train` makes it with its defaults.

    python benchmarks/accuracy.py MANIFEST [methods] [unseen] [durations] [parts] [tracks]

The manifest needs `sex`, `session` and the conditions mobile, handset and wideband. Intervals are 95%, from
resampling speakers. A first run takes about 25 minutes on two cores, and the cache shortens later ones.
"""

import sys
import warnings
from contextlib import nullcontext
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd

import formantstat as fs
from formantstat.acoustics.settings import Settings, preset
from formantstat.casework.background import as_samples, copy_recordings
from formantstat.errors import FormantstatWarning
from formantstat.evidence.metrics import cllr_cal, cllr_min, eer
from formantstat.evidence.resampling import bootstrap
from formantstat.evidence.validation import calibrate
from formantstat.replication.halves import first_recordings, split_halves
from formantstat.speakers import supervector
from formantstat.speakers.methods import DEFAULT_METHOD, method_class
from formantstat.speakers.protocol import Options
from formantstat.speakers.whitened import WhitenedCosine

METHODS = (DEFAULT_METHOD, "becker2008", "map", "mfcc")
SEXES = {"M": "men", "F": "women"}
PROTOCOLS = {
    "matched": ("mobile", "mobile"),
    "handset": ("mobile", "handset"),
    "wideband": ("wideband", "mobile"),
}
CELLS = [(sex, protocol) for sex in SEXES for protocol in PROTOCOLS]
# The default method's greatest EER and Cllr_min.
TARGETS = {
    ("M", "halves"): (0.01, 1),
    ("M", "matched"): (0.027, 0.098),
    ("M", "handset"): (0.054, 0.16),
    ("M", "wideband"): (0.06, 0.17),
    ("F", "matched"): (0.1, 0.3),
    ("F", "handset"): (0.107, 0.32),
    ("F", "wideband"): (0.13, 0.32),
}
MOST_CALIBRATION_LOSS = 0.08
# The options of `train`, or else what to replace in the method, that leave a part out.
PARTS = {
    "no F0": {"f0": False},
    "no bandwidths": {"features": "F0,F1,F2,F3"},
    "no movement": (supervector, "_moving", lambda *_: ()),
    "one view": (supervector, "_plan_views", lambda *names, plan=supervector._plan_views: plan(*names)[:1]),
    "no copies": (supervector.Supervector, "copies", 0),
    "no cohort": (WhitenedCosine, "score", lambda known, questioned: known[:, :-2] @ questioned[:, :-2].T),
    "no channel matching": {"channel_matching": False},
    "four formants": {"preset": "f4"},
}


def trained(manifest, sex, protocol, **options):
    known, questioned = PROTOCOLS[protocol]
    options = {"where": {"sex": sex}, "engine": "native"} | options
    return fs.train(manifest, known_condition=known, questioned_condition=questioned, **options)


def halves(manifest, sex, method):
    kind = method_class(method)
    recordings, _ = first_recordings(manifest, kind, where={"sex": sex, "condition": "mobile"})
    split = split_halves(recordings)
    copies = copy_recordings(split.background, kind.copies, preset(kind.preset), {}, seed=1, cache=True)
    return split.trials(kind.train(as_samples([*split.background, *copies], ()), Options(engine="native")))


def figures(trials):
    return eer(trials["score"], trials["same_speaker"]), cllr_min(trials["score"], trials["same_speaker"])


def show(sex, protocol, label, trials, note=""):
    (rate, cost), spans = figures(trials), bootstrap(trials, "score")
    rates = "EER {:6.2%} ({:5.1%} to {:5.1%})".format(rate, *spans["eer"])
    costs = "Cllr_min {:.3f} ({:.3f} to {:.3f})".format(cost, *spans["cllr_min"])
    print(f"{SEXES[sex]:6}{protocol:9}{label:22} {rates}  {costs}  {note}", flush=True)


def alternate_speakers(manifest, sex):
    """The speakers with one session, and two halves of the others, dealt in turn by name."""
    table = pd.read_csv(manifest, dtype=str)
    sessions = table[table["sex"] == sex].groupby("speaker")["session"].nunique()
    tested = sessions.index[sessions > 1]
    return list(sessions.index[sessions == 1]), list(tested[::2]), list(tested[1::2])


def methods(manifest):
    """The figures of the scores; then those of the cross-validated, bounded LRs that `train` prints."""
    for method in METHODS:
        for sex, protocol in [(sex, protocol) for sex in SEXES for protocol in ("halves", *PROTOCOLS)]:
            notes = []
            if protocol == "halves":
                trials = halves(manifest, sex, method)
            else:
                validation = trained(manifest, sex, protocol, method=method).validation
                trials = validation.trials
                notes.append("LRs: {eer:6.2%} / {cllr_min:.3f}, Cllr {cllr:.3f}".format(**validation.metrics))
            if method == DEFAULT_METHOD and (target := TARGETS.get((sex, protocol))):
                met = all(ours <= most for ours, most in zip(figures(trials), target, strict=True))
                notes.append("target met" if met else "target MISSED")
            show(sex, protocol, method, trials, "  ".join(notes))


def unseen(manifest):
    """Train on the background and half of the others, and validate on the other half; then the reverse."""
    for sex, protocol in CELLS:
        background, first, second = alternate_speakers(manifest, sex)
        for label, own, others in (("first half", second, first), ("second half", first, second)):
            system = trained(manifest, sex, protocol, where={"speaker": background + own})
            validation = system.validate(manifest, where={"speaker": others})
            note = "Cllr {cllr:.3f}, less its Cllr_min {cllr_cal:.3f}".format(**validation.metrics)
            itself = calibrate(validation.trials).log10_lr(validation.trials["score"])
            note += f" (calibrated on itself, {cllr_cal(itself, validation.trials['same_speaker']):.3f})"
            if protocol == "matched":
                met = validation.metrics["cllr_cal"] <= MOST_CALIBRATION_LOSS
                note += "  target met" if met else "  target MISSED"
            show(sex, protocol, label, validation.trials, note)


def durations(manifest):
    """The questioned recordings cut to a few seconds of vowels."""
    for sex, protocol in CELLS:
        for seconds in (5, 10, 20):
            system = trained(manifest, sex, protocol, questioned_seconds=seconds)
            show(sex, protocol, f"{seconds} s questioned", system.validation.trials)


def parts(manifest):
    """The default method without one of its parts."""
    for label, change in PARTS.items():
        options = change if isinstance(change, dict) else {}
        with nullcontext() if options else patch.object(*change):
            for sex, protocol in CELLS:
                show(sex, protocol, label, trained(manifest, sex, protocol, **options).validation.trials)


def tracks(manifest):
    """The share of telephone frames within 10% of Praat's Burg analysis of the same speech in wideband."""
    formants, bandwidths = ["F1", "F2", "F3"], ["B1", "B2", "B3"]
    for sex, ceiling in (("M", 5000), ("F", 5500)):
        plain = Settings(2 * ceiling, 10, 3, pre_emphasis_from=50, tracking=False, selection=False)
        where = {"speaker": alternate_speakers(manifest, sex)[2], "session": "1"}
        wide = fs.measure(manifest, where=where | {"condition": "wideband"}, preset=plain)
        clear = wide[(wide[bandwidths] < 400).all(axis=1)].sort_values("time")
        for name, settings in (("default", "default"), ("f4", "f4"), ("order 8", Settings(order=8))):
            ours = fs.measure(manifest, where=where | {"condition": "mobile"}, preset=settings).sort_values(
                "time"
            )
            both = pd.merge_asof(
                ours,
                clear,
                on="time",
                by="speaker",
                suffixes=("", " wide"),
                tolerance=0.005,
                direction="nearest",
            ).dropna(subset="F1 wide")
            shares = (
                f"{one} {np.mean(abs(both[one] / both[f'{one} wide'] - 1) < 0.1):.0%}" for one in formants
            )
            print(f"{SEXES[sex]:6}{name:8}{len(both):7,} frames", *shares, sep="  ", flush=True)


def main(manifest, *chosen):
    warnings.simplefilter("ignore", FormantstatWarning)
    for study in (methods, unseen, durations, parts, tracks):
        if not chosen or study.__name__ in chosen:
            print(f"\n== {study.__doc__}", flush=True)
            study(Path(manifest))


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[1:] else sys.exit(__doc__)
