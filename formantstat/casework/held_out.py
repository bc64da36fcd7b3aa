"""Run a finished system, unchanged, on speakers that it has never seen."""

from dataclasses import replace
from typing import TYPE_CHECKING

from formantstat.acoustics.settings import Settings
from formantstat.casework.corpus import Corpus
from formantstat.casework.roles import pair_sessions, require_trial_speakers, spare_recordings
from formantstat.casework.setup import Setup
from formantstat.casework.trials import score_trials
from formantstat.casework.validation import Validation
from formantstat.errors import InputError
from formantstat.evidence.validation import evaluate

if TYPE_CHECKING:
    from formantstat.casework.system import System

_MIN_SPEAKERS = 2


def validate_on(system: "System", listed: Corpus, *, cache: bool, skip_bad: bool) -> Validation:
    """Trials are made as in training, in the system's conditions, channels and durations."""
    method, setup = system.method, _in_conditions_of(listed, system.case_setup)
    corpus = listed.within([side.condition for side in setup.sides.values()])
    system.seen.refuse_speakers((entry.speaker for entry in corpus.gathered.entries), corpus.name)
    results = corpus.measure(setup.settings or Settings(), setup.reference_channels, cache=cache)
    least = method.min_frames * (2 if setup.split_recordings else 1)
    recordings, omitted = corpus.recordings(results, method.features, least, skip_bad=skip_bad)
    if (origin := recordings[0].parts[0].origin) != setup.origin:
        raise InputError(
            f"{corpus.name} was measured by {origin}, and the system's recordings by {setup.origin}. "
            "Give recordings in the form that it was trained on, or train a system on these."
        )
    system.seen.refuse_recordings(recordings)
    speakers = pair_sessions(recordings, setup)
    require_trial_speakers(speakers, setup, _MIN_SPEAKERS)

    trials, calibration = score_trials(method, speakers), system.calibration
    scores = trials["score"].to_numpy()
    trials = trials.assign(
        log10_lr_unbounded=calibration.unbounded(scores), log10_lr=calibration.log10_lr(scores)
    )
    evaluation = evaluate(trials, seed=system.design.seed)
    evaluation = replace(evaluation, metrics=evaluation.metrics | {"bounds": list(calibration.bounds)})
    omitted += spare_recordings(recordings, speakers)
    validation = Validation.of(
        system.design, evaluation, method, speakers, corpus.name, omitted, held_out=True
    )
    outside = [
        (one.name, check.reason)
        for speaker in speakers
        for role, own in (("known", [speaker.known]), ("questioned", speaker.questioned))
        for one in own
        for check in system.scopes[role].checks(role, one)
        if check.passed is False
    ]
    return replace(validation, outside=tuple(outside), inputs=listed.gathered.files)


def _in_conditions_of(corpus: Corpus, setup: Setup) -> Setup:
    """A system with one condition takes a manifest that names none, and the other way round."""
    names = setup.known.condition, setup.questioned.condition
    if names[0] == names[1] and corpus.conditions == {None}:
        names = None, None
    elif names[0] is None and len(corpus.conditions) > 1:
        raise InputError(
            f"{corpus.name} has several conditions, and the system was trained in one that had no name. "
            "Choose the one that is like it, with --where condition=NAME."
        )
    known, questioned = corpus.choose_conditions(*names)
    return replace(
        setup,
        known=replace(setup.known, condition=known),
        questioned=replace(setup.questioned, condition=questioned),
    )
