"""Becker, Jessen and Grigoras (2008): speaker verification from mixtures of long-term formants."""

import warnings
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from formantstat.acoustics.gathering import Input
from formantstat.errors import FormantstatWarning, InputError
from formantstat.io.tables import Where
from formantstat.mixture.diagnostics import NarrowComponentWarning
from formantstat.mixture.engines import resolve_engine
from formantstat.parallel import map_jobs
from formantstat.replication.becker_studies import Run, further_studies
from formantstat.replication.experiment import Experiment, Picture, Section
from formantstat.replication.halves import MOST_SECONDS, Halves, first_recordings, split_halves
from formantstat.speakers.becker2008 import Becker2008
from formantstat.speakers.protocol import Options

# The paper's Table 1. It writes BW1 for B1.
PUBLISHED_EER = {
    ("F1", "F2"): 0.096,
    ("F2", "F3"): 0.105,
    ("F1", "F2", "F3"): 0.053,
    ("F1", "F2", "B1", "B2"): 0.042,
    ("F2", "F3", "B2", "B3"): 0.060,
    ("F1", "F2", "F3", "B1", "B2", "B3"): 0.030,
}
_LABELS = {
    "features": "Features",
    "eer": "EER",
    "eer_low": "95% from",
    "eer_high": "to",
    "published_eer": "Published EER",
    "cllr_min": "Cllr_min",
    "cllr": "Cllr",
    "uncalibrated_at_eer": "Before calibration",
    "calibrated_at_eer": "After calibration",
    "components": "Components",
    "background_speakers": "Background speakers",
    "known_seconds": "Known (s)",
    "questioned_seconds": "Questioned (s)",
}
_FORMATS = {
    **dict.fromkeys(("eer", "eer_low", "eer_high", "published_eer"), ".1%"),
    **dict.fromkeys(("cllr", "cllr_min"), ".3f"),
    **dict.fromkeys(("uncalibrated_at_eer", "known_seconds", "questioned_seconds"), ".1f"),
    "calibrated_at_eer": ".2f",
}


def replicate_becker2008(
    manifest: Input,
    *,
    where: Where | None = None,
    engine: str = "auto",
    seed: int = 1,
    studies: bool = True,
    cache: bool = True,
    skip_bad: bool = False,
) -> Experiment:
    """Run the paper's experiment on a manifest, a folder, or a table of frames with a `speaker` column.

    `studies` adds calibration, and the effects of the number of components, the background's size and the
    duration. `seed` draws the background speakers, and seeds the fits and the intervals.
    """
    if seed < 0:
        raise InputError(f"The seed must be 0 or more, not {seed}.")
    engine = resolve_engine(engine)
    recordings, notes = first_recordings(manifest, Becker2008, where=where, cache=cache, skip_bad=skip_bad)
    halves = split_halves(recordings, seed)
    columns = set.intersection(*(set(one.frames.dropna(axis=1)) for one in recordings))
    possible = [features for features in PUBLISHED_EER if columns.issuperset(features)]
    if not possible:
        raise InputError("The tables lack F1 and F2, or F2 and F3. Give the audio, or tables that have them.")
    if absent := [name for name in Becker2008.usual_features if name not in columns]:
        notes.append(f"The tables lack {', '.join(absent)}, so the feature sets that need them were not run.")
        warnings.warn(notes[-1], FormantstatWarning, stacklevel=2)

    with warnings.catch_warnings():
        # Hundreds of small fits are bound to have a few; the paper took mclust's fits as they came.
        warnings.simplefilter("ignore", NarrowComponentWarning)
        # The slowest go first, so that the cores finish together.
        jobs = [Options(features=chosen, engine=engine, seed=seed) for chosen in reversed(possible)]
        runs = map_jobs(partial(Run.of, halves), jobs, label="Fitting", threads=True)[::-1]
        further = further_studies(runs) if studies else []
    results = pd.DataFrame(
        {"features": run.name, **run.figures, "published_eer": PUBLISHED_EER[run.method.features]}
        for run in runs
    )
    part = recordings[0].parts[0]
    analysis = part.settings.state() if part.settings else {}
    return Experiment(
        title="Replication of Becker, Jessen and Grigoras (2008)",
        text="\n\n".join([*_introduction(halves), *notes]),
        results=results[["features", "eer", "eer_low", "eer_high", "published_eer", "cllr_min"]],
        sections=[Section("The paper's figures", _pictures(halves, runs)), *further],
        settings={
            "Engine": engine,
            "Seed": seed,
            "Background speakers": ", ".join(sorted(one.speaker for one in halves.background)),
            "Frames measured by": part.origin,
            "Measuring settings": ", ".join(f"{name} {value}" for name, value in analysis.items()) or None,
        },
        labels=_LABELS,
        formats=_FORMATS,
        inputs=[Path(manifest).absolute()] if isinstance(manifest, str | Path) else [],
    )


def _introduction(halves: Halves) -> list[str]:
    tested = len(halves.tested)
    known = np.array([one.known.seconds for one in halves.tested])
    return [
        "The paper fits a Gaussian mixture with eight full-covariance components to each speaker's formant "
        "frequencies (F) and bandwidths (BW), and scores other speech against it and against a background "
        "mixture of other speakers. It had 68 German men on mobile telephones, with the consonants cut out "
        "and the formant tracks corrected by hand. These are other recordings, and nothing was corrected.",
        f"Here {len(halves.background)} speakers make the background and {tested} are tested, each on at "
        f"most {MOST_SECONDS} s of vowels from one recording. The first half is known (a median of "
        f"{np.median(known):.1f} s, and at least {known.min():.1f} s; the paper had about 22 s), and each of "
        f"the last two quarters is questioned: {2 * tested**2:,} trials, {2 * tested:,} same-speaker. "
        "The equal error rate (EER) is read from the convex hull of the ROC, and its 95% interval comes from "
        "resampling the tested speakers.",
        "These figures are optimistic, as the paper's are. Both sides of a same-speaker trial come from one "
        "recording, so they share a day, a microphone and a line, as a case's recordings seldom do.",
    ]


def _pictures(halves: Halves, runs: Sequence[Run]) -> list[Picture]:
    first, second = halves.tested[:2]
    formants = [name for name in runs[-1].method.features if name.startswith("F")]
    recordings = {
        "Speaker A, first half": first.known.frames,
        "Speaker A, last quarter": first.questioned[1].frames,
        "Speaker B, first half": second.known.frames,
    }
    curves = {run.name: (run.trials["score"], run.trials["same_speaker"]) for run in runs}
    return [
        Picture(
            "long_term",
            "Long-term formant distributions by kernel density, with the means dotted. Speaker A is "
            f"{first.known.speaker} and speaker B is {second.known.speaker}, the first two drawn.",
            "formant_plots:long_term_plot",
            {"recordings": recordings, "features": formants},
        ),
        *(_surface(run, first.known.frames) for run in runs if run.method.features == ("F2", "F3")),
        Picture("det", "DET curves, with a dot at each EER.", "evidence_plots:det_plot", {"curves": curves}),
    ]


def _surface(run: Run, frames: pd.DataFrame) -> Picture:
    names = run.method.features
    low, high = np.quantile(frames[list(names)], [0.002, 0.998], axis=0)
    x, y = np.linspace(0.9 * low, 1.05 * high, 60).T
    grid = np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2)
    density = np.exp(run.method.unpack(run.templates[0]).log_density(grid)).reshape(len(y), len(x))
    caption = "The eight-component mixture of speaker A's F2 and F3."
    data = {"x": x, "y": y, "density": density, "names": names}
    return Picture("surface", caption, "formant_plots:surface_plot", data)
