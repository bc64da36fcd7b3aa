"""One run of the 2008 method, and the studies that its paper left as future work."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from formantstat.casework.recordings import Recording
from formantstat.casework.roles import TrialSpeaker
from formantstat.errors import FitError
from formantstat.evidence.metrics import LN10, cllr_min, eer
from formantstat.evidence.resampling import bootstrap
from formantstat.evidence.validation import cross_validate
from formantstat.replication.experiment import Picture, Section, Table
from formantstat.replication.halves import Halves
from formantstat.speakers.becker2008 import Becker2008
from formantstat.speakers.protocol import Options

_COMPONENTS = (1, 2, 4, 8, 16, 32)
_KNOWN_SECONDS, _QUESTIONED_SECONDS = (5, 10), (1, 2.5, 5)


@dataclass(frozen=True, eq=False)
class Run:
    """The method trained on a split's background, the tested speakers' mixtures, and the scored trials."""

    halves: Halves
    options: Options
    method: Becker2008
    templates: np.ndarray
    trials: pd.DataFrame
    figures: dict[str, float]
    """The EER with its interval, and Cllr_min."""

    @classmethod
    def of(
        cls,
        halves: Halves,
        options: Options,
        *,
        method: Becker2008 | None = None,
        templates: np.ndarray | None = None,
    ) -> Self:
        """Fit whatever is not given, and score. The speakers' mixtures do not depend on the background's."""
        method = method or Becker2008.train(halves.samples(), options)
        if templates is None:
            templates = method.enrol([speaker.known.frames for speaker in halves.tested])
        known = pd.DataFrame({"known_speaker": [speaker.known.speaker for speaker in halves.tested]})
        questioned = [one for speaker in halves.tested for one in speaker.questioned]
        sizes = [(one.speaker, len(one.frames)) for one in questioned]
        trials = known.merge(pd.DataFrame(sizes, columns=["questioned_speaker", "frames"]), how="cross")
        trials["same_speaker"] = trials["known_speaker"] == trials["questioned_speaker"]
        trials["score"] = method.score(templates, [one.frames for one in questioned]).ravel()
        columns = trials["score"], trials["same_speaker"]
        low, high = bootstrap(trials, "score", seed=options.seed)["eer"]
        figures = {"eer": eer(*columns), "eer_low": low, "eer_high": high, "cllr_min": cllr_min(*columns)}
        return cls(halves, options, method, templates, trials, figures)

    @property
    def name(self) -> str:
        """The features, as the paper writes them."""
        return "+".join(self.method.features).replace("B", "BW")


def further_studies(runs: Sequence[Run]) -> list[Section]:
    """Calibration for every feature set, and the other studies for the last and largest."""
    best = runs[-1]
    return [_calibration(runs), _components(best), _population(best), _duration(best)]


def value_at_eer(values: np.ndarray, same: np.ndarray) -> float:
    """The threshold at which misses and false alarms are equally frequent, or the middle of such a range."""
    own, others, marks = np.sort(values[same]), np.sort(values[~same]), np.unique(values)
    misses = np.searchsorted(own, marks, "right") * len(others)
    false_alarms = (len(others) - np.searchsorted(others, marks, "right")) * len(own)
    reached, passed = np.argmax(misses >= false_alarms), np.argmax(misses > false_alarms)
    return float(marks[reached] + marks[passed]) / 2


def _calibration(runs: Sequence[Run]) -> Section:
    rows = []
    for run in runs:
        same = run.trials["same_speaker"].to_numpy()
        summed = (run.trials["score"] * run.trials["frames"]).to_numpy()
        calibrated = cross_validate(run.trials, seed=run.options.seed)
        natural_logs = LN10 * calibrated.trials["log10_lr_unbounded"].to_numpy()
        rows.append(
            {
                "features": run.name,
                "uncalibrated_at_eer": value_at_eer(summed, same),
                "calibrated_at_eer": value_at_eer(natural_logs, same),
                "cllr": calibrated.metrics["cllr"],
            }
        )
    text = (
        "The paper sums the log density ratio over the questioned frames and reads the sum as a log "
        "likelihood ratio. If it were one, it would be near 0 at the threshold that gives the EER; the paper "
        "found about -100 to -3. Frames are not independent, so the sum is only a score. Logistic "
        "calibration of the mean, here without either speaker of a trial, gives a likelihood ratio."
    )
    caption = "The natural logarithm at the EER point, and the Cllr of the calibrated and bounded ratios:"
    return Section("The log LR at the EER point", [text, Table("calibration", caption, pd.DataFrame(rows))])


def _components(run: Run) -> Section:
    rows, failed = [], []
    for count in _COMPONENTS:
        try:
            varied = (
                run
                if count == run.method.ubm.G
                else Run.of(run.halves, replace(run.options, components=count))
            )
        except FitError:
            failed.append(str(count))
        else:
            rows.append({"components": count, **varied.figures})
    text = f"The paper chose eight components by experiment. This study and those below use {run.name}."
    if failed:
        text += f" With {' or '.join(failed)} components, some speaker had too few frames for a fit."
    return _study("components", "The number of components", text, rows, "Components in each mixture")


def _population(run: Run) -> Section:
    everyone = len(run.halves.background) + len(run.halves.tested)
    tested, spare = run.halves.tested[: everyone // 2], run.halves.tested[everyone // 2 :]
    pool = [*run.halves.background, *map(_whole, spare)]
    sizes = {len(pool), *(max(1, len(run.halves.background) >> halvings) for halvings in range(5))}
    rows = []
    for size in sorted(sizes):
        halves = Halves(tuple(pool[:size]), tested)
        varied = Run.of(halves, run.options, templates=run.templates[: len(tested)])
        rows.append({"background_speakers": size, **varied.figures})
    text = (
        f"The paper doubted that 18 speakers make a population. To spare {len(pool)} for the background, "
        f"every row tests the same {len(tested)} speakers. Each background contains the smaller ones, and "
        "the intervals do not cover the luck of that draw."
    )
    return _study("population", "The size of the background", text, rows, "Background speakers")


def _duration(run: Run) -> Section:
    tested, rows = run.halves.tested, []
    longest = float(np.median([speaker.known.seconds for speaker in tested]))
    for known in [*(seconds for seconds in _KNOWN_SECONDS if seconds < longest), None]:
        templates = None if known else run.templates
        for questioned in [*(seconds for seconds in _QUESTIONED_SECONDS if seconds < longest / 2), None]:
            halves = replace(run.halves, tested=tuple(_cut(one, known, questioned) for one in tested))
            varied = Run.of(halves, run.options, method=run.method, templates=templates)
            templates = varied.templates
            seconds = {"known_seconds": known or longest, "questioned_seconds": questioned or longest / 2}
            rows.append(seconds | varied.figures)
    text = (
        "The known and the questioned speech are cut to their first seconds of vowels. The longest "
        "durations are the medians of the uncut halves and quarters."
    )
    return _study("duration", "The duration", text, rows, "Questioned speech (s of vowels)")


def _study(name: str, heading: str, text: str, rows: list[dict[str, float]], label: str) -> Section:
    """The quantity that varies is the column before the figures. One before that gives a line a value."""
    table = pd.DataFrame(rows)
    *lines, varied = table.columns[: table.columns.get_loc("eer")]
    groups = table.groupby(lines[0]) if lines else [(None, table)]
    curves = {f"{key:.3g} s known" if lines else "": part.set_index(varied) for key, part in groups}
    data = {"curves": curves, "label": label}
    picture = Picture(name, "The EER with its 95% interval.", "evidence_plots:eer_plot", data)
    return Section(heading, [Table(name, text, table), picture])


def _whole(speaker: TrialSpeaker) -> Recording:
    parts = [one.frames for one in (speaker.known, *speaker.questioned)]
    return replace(speaker.known, frames=pd.concat(parts, ignore_index=True))


def _cut(speaker: TrialSpeaker, known: float | None, questioned: float | None) -> TrialSpeaker:
    return TrialSpeaker(speaker.known.cut(known), tuple(one.cut(questioned) for one in speaker.questioned))
