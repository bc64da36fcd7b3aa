"""The 2016 paper's further experiments, each as a section of the report with the claims that it tests."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import get_args

import numpy as np
import pandas as pd

from formantstat.evidence.metrics import eer
from formantstat.replication import almaadeed_published as published
from formantstat.replication.almaadeed_protocol import CLIP_SECONDS, Outcome, Speaker, Trainer, outcome
from formantstat.replication.almaadeed_published import GMM, GMM_UBM, NETWORK, SCHEME
from formantstat.replication.almaadeed_rivals import Rivals, enrolling, scheme
from formantstat.replication.experiment import Picture, Section, Table
from formantstat.speakers.almaadeed2016 import Almaadeed2016, Reading, Unit
from formantstat.speakers.vowel_filter import FILTERED, VowelTable

_COMPONENTS = (1, 2, 4, 8, 12, 16, 24, 32)
_STABLE_WITHIN = 0.05
# Times nearer than this ratio change places from run to run.
_CLEARLY_FASTER = 1.5
UNTESTED, TOO_CLOSE = "not tested", "too close to tell"


@dataclass(frozen=True)
class Claim:
    """Something that the paper says, what was found `here`, and whether it `held` or why that is unknown."""

    claim: str
    here: str
    held: bool | str


Study = tuple[Section, list[Claim]]
_Items = list[str | Table | Picture]


def leads(first: Outcome, second: Outcome, seed: int) -> bool | str:
    """Whether the first is more accurate, by more than the choice of speakers could explain."""
    low, high = first.interval(seed, less=second)
    return TOO_CLOSE if low <= 0 <= high else low > 0


def by_length(outcomes: Mapping[str, Mapping[float, Outcome]]) -> Study:
    rows = [
        {"method": name, "seconds": seconds, "accuracy": one.accuracy}
        | published.beside(published.ACCURACY_BY_SECONDS[int(seconds)] if name == SCHEME else None)
        for name, own in outcomes.items()
        for seconds, one in own.items()
    ]
    ours = [one.accuracy for one in outcomes[SCHEME].values()]
    claim = Claim("Longer clips (1, 2, 3 s) are identified better", _percents(ours), _rising(ours))
    table = Table(
        "by_length", "Accuracy by the length of the clip (the paper's Table 6).", pd.DataFrame(rows)
    )
    return Section("Length of the clip", [table]), [claim]


def by_speakers(
    trainers: Mapping[str, Trainer], tested: Sequence[Speaker], whole: Mapping[str, Outcome]
) -> Study:
    """Each size takes the first speakers of one random order, and every method is trained anew."""
    rows = []
    for name, trainer in trainers.items():
        for count in (*range(10, len(tested), 10), len(tested)):
            one = whole[name] if count == len(tested) else outcome(trainer, tested[:count])
            theirs = published.TIMES_BY_SPEAKERS.get((name, count), (np.nan, np.nan))
            rows.append({"method": name, "speakers": count, "accuracy": one.accuracy, **_times(one, theirs)})
    table = pd.DataFrame(rows)
    ours = table[table["method"] == SCHEME]
    fall = ours["accuracy"].iloc[0] - ours["accuracy"].iloc[-1]
    ends = " and ".join(f"{row.accuracy:.0%} among {row.speakers}" for row in ours.iloc[[0, -1]].itertuples())
    claim = Claim(
        "Its accuracy barely falls with more speakers (taken as under 5 points)",
        ends if len(ours) > 1 else "Too few speakers",
        bool(fall < _STABLE_WITHIN) if len(ours) > 1 else UNTESTED,
    )
    items: _Items = [
        _lines("speakers", "Accuracy by the number of speakers (the paper's Figure 6).", table, "accuracy"),
        _lines("speakers", "Time to identify a clip (the paper's Figure 8).", table, "clip_seconds"),
        Table("by_speakers", "The same, beside the times in the paper's Table 2.", table),
    ]
    return Section("Number of speakers", items), [claim]


def by_components(rivals: Rivals, tested: Sequence[Speaker], whole: Mapping[str, Outcome]) -> Study:
    trainers = {GMM: rivals.gmm, GMM_UBM: rivals.gmm_ubm}
    found = {
        (name, count): whole[name] if count == published.BEST_COMPONENTS else outcome(trainer(count), tested)
        for (name, trainer), count in product(trainers.items(), _COMPONENTS)
    }
    rows = [(*key, one.accuracy) for key, one in found.items()]
    table = pd.DataFrame(rows, columns=["method", "components", "accuracy"])
    others = {count: found[GMM_UBM, count] for count in _COMPONENTS if count != published.BEST_COMPONENTS}
    best = max(others, key=lambda count: others[count].accuracy)
    claim = Claim(
        "12 components are best for GMM-UBM",
        f"{whole[GMM_UBM].accuracy:.1%} against {others[best].accuracy:.1%} with {best}",
        leads(whole[GMM_UBM], others[best], rivals.options.seed),
    )
    items: _Items = [
        _lines(
            "components", "Accuracy by the number of components (the paper's Figure 5).", table, "accuracy"
        ),
        Table("by_components", "The same in figures.", table),
    ]
    return Section("Number of components", items), [claim]


def by_reading(development: Sequence[Speaker], tested: Sequence[Speaker]) -> Study:
    rows = []
    for width, unit in product((1.0, 2.0, 3.0, 100.0), get_args(Unit)):
        reading = Reading(width, unit)
        method = scheme(development, reading, FILTERED)
        passed = sum(len(method.filtered(one.enrolment)[0]) for one in tested)
        rows.append(
            {
                "filter": f"{width:g} sd" if width < 100 else "nearest vowel",
                "unit": unit,
                "frames_passed": passed / sum(len(one.enrolment) for one in tested),
                "development_accuracy": outcome(enrolling(method), development).accuracy,
                "accuracy": outcome(enrolling(method), tested).accuracy,
                "used": reading == Reading(),
            }
        )
    text = (
        "The paper does not say how near a frame must be to a vowel of its table, or what casts one vote: a "
        "frame, an unbroken run of one vowel, or the clip's mean for each vowel. Each reading has its own "
        "thresholds from the development speakers, who are fewer and so easier to tell apart."
    )
    table = Table("by_reading", "Accuracy under each reading.", pd.DataFrame(rows))
    return Section("Readings of the paper", [text, table]), []


def error_rates(development: Sequence[Speaker], tested: Sequence[Speaker], data: str) -> pd.DataFrame:
    """Three, four and five formants, as far as the frames go, under one set of thresholds and one cut-off."""
    frames = [one.frames for one in development]
    shared = set.intersection(*(set(one.frames.dropna(axis=1)) for one in (*development, *tested)))
    plain = Almaadeed2016.untuned(frames, FILTERED, VowelTable.english(), Reading())
    three = plain.tuned(frames)
    factor = three.thresholds[0, 0] / plain.thresholds[0, 0]
    scores, same = outcome(enrolling(three), development).trials
    cut_off = np.quantile(scores[~same], 1 - eer(scores, same))
    rows = []
    for count in (3, 4, 5):
        if shared.issuperset(features := tuple(f"F{number + 1}" for number in range(count))):
            method = Almaadeed2016.untuned(frames, features, three.vowels, three.reading)
            one = outcome(enrolling(replace(method, thresholds=factor * method.thresholds)), tested)
            scores, same = one.trials
            rows.append(
                {
                    "data": data,
                    "speakers": len(tested),
                    "formants": count,
                    "accuracy": one.accuracy,
                    "false_accepts": np.mean(scores[~same] > cut_off),
                    "false_rejects": np.mean(scores[same] <= cut_off),
                    "eer": eer(scores, same),
                }
            )
    return pd.DataFrame(rows)


def by_formants(table: pd.DataFrame, notes: Sequence[str]) -> Study:
    widest = table[table["data"] == table["data"].iloc[-1]]
    accepts, rejects, accuracy = (
        list(widest[name]) for name in ("false_accepts", "false_rejects", "accuracy")
    )
    counts, enough = f"({', '.join(map(str, widest['formants']))})", len(widest) > 1
    claims = [
        Claim(
            f"More formants {counts} give fewer false accepts and more false rejects",
            f"{_percents(accepts)}; {_percents(rejects)}",
            _rising(accepts[::-1]) and _rising(rejects) if enough else UNTESTED,
        ),
        Claim(
            f"More formants {counts} do not raise the accuracy",
            _percents(accuracy),
            max(accuracy) == accuracy[0] if enough else UNTESTED,
        ),
    ]
    text = (
        "A claim of identity is accepted above the score at which the development speakers' two errors are "
        "equal with three formants. The paper's Figure 9 shows the trend and gives no figures."
    )
    items: _Items = [text, *notes, Table("by_formants", "Errors by the number of formants.", table)]
    return Section("Number of formants", items), claims


def roc(whole: Mapping[str, Outcome]) -> Study:
    from sklearn.metrics import roc_auc_score

    curves = {name: one.trials for name, one in whole.items()}
    areas = {name: float(roc_auc_score(same, scores)) for name, (scores, same) in curves.items()}
    table = pd.DataFrame({"method": name, "auc": areas[name], "eer": eer(*curves[name])} for name in curves)
    claim = Claim(
        "It has the largest area under the ROC curve",
        ", ".join(f"{name} {areas[name]:.3f}" for name in published.ACCURACY),
        areas[SCHEME] > max(areas[NETWORK], areas[GMM_UBM]),
    )
    caption = f"Every {CLIP_SECONDS} s clip against every speaker (the paper's Figure 7)."
    items: _Items = [
        Picture("roc", caption, "identification_plots:roc_plot", {"curves": curves}),
        Table("roc", "The area under each curve, and its equal error rate.", table),
    ]
    return Section("ROC curves", items), [claim]


def times(whole: Mapping[str, Outcome]) -> Study:
    unknown = (np.nan, np.nan)
    rows = [
        {"method": name, **_times(one, published.TIMES.get(name, unknown))} for name, one in whole.items()
    ]
    rivals = {name: whole[name] for name in published.TIMES}
    claims = [
        _fastest("It trains fastest", {name: one.training_seconds for name, one in rivals.items()}),
        _fastest("It identifies fastest", {name: one.seconds_a_clip for name, one in rivals.items()}),
        Claim(
            "It identifies a clip within a second",
            f"{1000 * whole[SCHEME].seconds_a_clip:.2g} ms",
            whole[SCHEME].seconds_a_clip < 1,
        ),
    ]
    text = (
        "These are this machine's processor times and the paper's are another's, in Matlab, so only the "
        "order of the methods can be compared. Measuring formants and setting thresholds are not counted."
    )
    table = Table("times", "Seconds, beside the paper's Tables 4 and 5 for YOHO.", pd.DataFrame(rows))
    return Section("Times", [text, table]), claims


def _fastest(claim: str, seconds: Mapping[str, float]) -> Claim:
    ours, best = seconds[SCHEME], min(own for name, own in seconds.items() if name != SCHEME)
    clear = max(ours, best) > _CLEARLY_FASTER * min(ours, best)
    here = ", ".join(f"{name} {own:.2g} s" for name, own in seconds.items())
    return Claim(claim, here, ours < best if clear else TOO_CLOSE)


def _times(one: Outcome, theirs: Sequence[float]) -> dict[str, float]:
    return {
        "training_seconds": one.training_seconds,
        "published_training_seconds": theirs[0],
        "clip_seconds": one.seconds_a_clip,
        "published_clip_seconds": theirs[1],
    }


def _lines(x: str, caption: str, table: pd.DataFrame, y: str) -> Picture:
    return Picture(
        f"{y}_by_{x}", caption, "identification_plots:method_lines", {"table": table, "x": x, "y": y}
    )


def _percents(values: Sequence[float]) -> str:
    return ", ".join(f"{value:.1%}" for value in values)


def _rising(values: Sequence[float]) -> bool:
    return bool((np.diff(values) > 0).all())
