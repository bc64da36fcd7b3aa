"""`train`: from reference recordings to a calibrated and validated system."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from formantstat.acoustics import settings as presets
from formantstat.acoustics.channel import Channel
from formantstat.acoustics.gathering import Input
from formantstat.acoustics.matching import match_channels
from formantstat.acoustics.measurement import Measurement, origin_of
from formantstat.acoustics.settings import Settings
from formantstat.casework.background import as_samples, copy_recordings
from formantstat.casework.comparison import Comparison
from formantstat.casework.corpus import Corpus, shared_features
from formantstat.casework.given_ubm import GivenUbm
from formantstat.casework.leakage import Seen
from formantstat.casework.provenance import software_versions
from formantstat.casework.recordings import Recording
from formantstat.casework.roles import choose_calibration_speakers, spare_recordings
from formantstat.casework.scope import Scope
from formantstat.casework.setup import OPTIMISTIC, ROLES, Design, Setup, Side
from formantstat.casework.system import System
from formantstat.casework.target import Target, read_target
from formantstat.casework.trials import score_trials
from formantstat.casework.validation import Validation
from formantstat.errors import FormantstatWarning
from formantstat.evidence.curves import check_calibrator
from formantstat.evidence.validation import cross_validate
from formantstat.io.files import file_sha256
from formantstat.io.tables import Where
from formantstat.mixture.engines import resolve_engine
from formantstat.speakers.methods import DEFAULT_METHOD, TOKEN_METHODS, method_class
from formantstat.speakers.protocol import Options

_POPULATION_FRAMES = 10_000


def train(
    manifest: Input,
    *,
    where: Where | None = None,
    method: str | None = None,
    known_condition: str | None = None,
    questioned_condition: str | None = None,
    population: str | None = None,
    match_case: str | Path | Comparison | None = None,
    known_seconds: float | None = None,
    questioned_seconds: float | None = None,
    channel_matching: bool = True,
    split_recordings: bool = False,
    features: str | Sequence[str] | None = None,
    components: int | None = None,
    ubm: Any = None,
    f0: bool = True,
    calibrator: str = "logistic",
    preset: str | Settings | None = None,
    formant_set: str | None = None,
    engine: str = "auto",
    seed: int = 1,
    cache: bool = True,
    skip_bad: bool = False,
) -> System:
    """Train, calibrate and validate a system on a manifest, a folder, or a table or DataFrame of frames.

    Speakers with a known and a questioned recording from different sessions calibrate and validate it, and
    the others are its background. `match_case`, the result of an earlier `compare`, brings the reference
    recordings to that case's durations and channels. `known_seconds` and `questioned_seconds` count vowels.
    `ubm` is a ready-made background model: a fit from `mclust`, or an .rds file of R's `Mclust`.
    """
    check_calibrator(calibrator)
    options = Options.checked(features, components, f0, resolve_engine(engine), seed)
    given = None if ubm is None else GivenUbm.read(ubm, options)
    if given:
        # Its frames most likely came from `measure`, so a method that it brings must not change the preset.
        preset = preset or (None if method else "default")
        method, options = given.choose_method(method), replace(options, features=given.features)
    kind, seed = method_class(method or DEFAULT_METHOD), options.seed
    target = read_target(match_case, known_seconds, questioned_seconds)
    listed = Corpus.open(manifest, where, formant_set)
    conditions = listed.choose_conditions(known_condition, questioned_condition)
    corpus = listed.within(conditions)
    matching = channel_matching and corpus.has_audio
    if not matching:
        # The reference data stays in its own channel, so that is all that the system is validated for.
        target = replace(target, qualities={role: [] for role in ROLES})
    sides = _plan_sides(corpus, conditions, target, matching, cache)
    settings = preset if isinstance(preset, Settings) else presets.preset(preset or kind.preset)
    setup = Setup(settings, origin_of(settings), *sides, split_recordings)

    results = corpus.measure(settings, setup.reference_channels, cache=cache)
    if given:
        given.require_columns([one.frames for one in results if isinstance(one, Measurement)])
    columns = shared_features(results, kind, options)
    least = kind.min_frames * (2 if split_recordings else 1)
    recordings, omitted = corpus.recordings(results, columns, least, skip_bad=skip_bad)
    setup = replace(setup, settings=recordings[0].parts[0].settings, origin=recordings[0].parts[0].origin)
    seen = Seen.of(recordings, _other_files(listed, corpus))
    if given:
        speakers, options = given.assign(recordings, setup, options)
    else:
        speakers = choose_calibration_speakers(recordings, setup, seed)
    in_trials = {speaker.known.speaker for speaker in speakers}
    background = [one for one in recordings if one.speaker not in in_trials]
    omitted += spare_recordings([one for one in recordings if one.speaker in in_trials], speakers)

    audio = background if corpus.has_audio else []
    copies = copy_recordings(
        audio, kind.copies, setup.settings, setup.reference_channels, seed=seed, cache=cache
    )
    copies = [one for one in copies if len(one.frames) >= kind.min_frames]
    unused = [name for name in kind.usual_features if name not in columns]
    trained = kind.train(as_samples([*background, *copies], unused), options)
    evaluation = cross_validate(score_trials(trained, speakers), calibrator=calibrator, seed=seed)

    design = Design(
        setup=setup,
        method=kind.name,
        description=kind.description,
        features=tuple(trained.features),
        given_ubm=options.ubm is not None,
        calibrator=calibrator,
        population=population,
        reference=corpus.name,
        background_speakers=len({one.speaker for one in background}),
        background_recordings=len(background),
        background_copies=len(copies),
        calibration_speakers=len(speakers),
        engine=options.engine,
        seed=seed,
        versions=software_versions(options.engine),
    )
    validated = {
        "known": [speaker.known for speaker in speakers],
        "questioned": [one for speaker in speakers for one in speaker.questioned],
    }
    scopes = {}
    for role, side in setup.sides.items():
        others = [one.cut(side.seconds) for one in background if one.condition == side.condition]
        scopes[role] = Scope.of(
            validated[role], [*validated[role], *others], target.qualities[role], method in TOKEN_METHODS
        )
    validation = Validation.of(design, evaluation, trained, speakers, corpus.name, omitted, held_out=False)
    sample = _population_frames(recordings, trained.features)
    system = System(design, trained, scopes, seen, validation, sample, listed.gathered.files)
    if split_recordings:
        warnings.warn(OPTIMISTIC, FormantstatWarning, stacklevel=2)
    if not (check := system.usefulness).passed:
        warnings.warn(
            f"This system gives no LRs. {check.reason} {check.remedy}", FormantstatWarning, stacklevel=2
        )
    return system


def _plan_sides(
    corpus: Corpus, conditions: Sequence[str | None], target: Target, matching: bool, cache: bool
) -> tuple[Side, Side]:
    """Bring both conditions' reference recordings, and the case's, to the poorest channel among them."""
    of_case = [target.qualities[role] for role in ROLES]
    channels: Sequence[Channel | None] = (None,) * 4
    if matching and (any(of_case) or conditions[0] != conditions[1]):
        found = {condition: corpus.qualities(condition, cache=cache) for condition in set(conditions)}
        channels = match_channels(*(found[condition] for condition in conditions), *of_case)
    known, questioned = (
        Side(
            conditions[at],
            target.seconds[role],
            channels[at],
            channels[at + 2 * bool(target.qualities[role])],
        )
        for at, role in enumerate(ROLES)
    )
    return known, questioned


def _other_files(listed: Corpus, used: Corpus) -> dict[str, str]:
    """Whole files of the training speakers that lie in other conditions."""
    speakers = {entry.speaker for entry in used.gathered.entries}
    return {
        file_sha256(entry.source.path): entry.name
        for entry, ready in zip(listed.gathered.entries, listed.gathered.ready, strict=True)
        if entry.speaker in speakers
        and entry.condition not in used.conditions
        and not (ready or entry.source.selection())
    }


def _population_frames(recordings: Sequence[Recording], features: Sequence[str]) -> pd.DataFrame:
    """An even sample for reports to draw, in which each recording counts alike."""
    share = -(-_POPULATION_FRAMES // len(recordings))
    rows = [one.frames.iloc[np.linspace(0, len(one.frames) - 1, share).astype(int)] for one in recordings]
    joined = pd.concat(rows, join="inner", ignore_index=True)
    wanted = [name for name in joined if name in {*features, "F0", "F1", "F2", "F3", "F4"}]
    return joined[wanted].astype(np.float32)
