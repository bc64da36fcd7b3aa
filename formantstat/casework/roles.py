"""Who is background and who makes trials; which recordings are known and which are questioned."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from formantstat.casework.corpus import Omission
from formantstat.casework.recordings import Recording
from formantstat.casework.setup import Setup
from formantstat.errors import InputError

MIN_BACKGROUND_SPEAKERS = 4
MIN_TRIAL_SPEAKERS = 6
# Trials grow with the square of their speakers. Past this many, further speakers join the background.
MAX_CALIBRATION_SPEAKERS = 1000
_BACKGROUND_SHARE = 0.3


@dataclass(frozen=True)
class TrialSpeaker:
    """A speaker with one known recording and at least one questioned recording from another session."""

    known: Recording
    questioned: tuple[Recording, ...]

    @property
    def recordings(self) -> tuple[Recording, ...]:
        return self.known, *self.questioned


def pair_sessions(recordings: Sequence[Recording], setup: Setup) -> list[TrialSpeaker]:
    """The speakers who can make a same-speaker trial. Each one's earliest session that can be known, is."""
    by_speaker = defaultdict(list)
    for recording in sorted(recordings, key=lambda one: session_order(one.session)):
        by_speaker[recording.speaker].append(recording)
    paired = (_pair(own, setup) for own in by_speaker.values())
    return sorted(filter(None, paired), key=lambda speaker: speaker.known.digest)


def choose_calibration_speakers(
    recordings: Sequence[Recording], setup: Setup, seed: int, barred: Collection[str] = ()
) -> list[TrialSpeaker]:
    """The speakers who make trials in training. All the others are the background."""
    paired = [one for one in pair_sessions(recordings, setup) if one.known.speaker not in barred]
    speakers = len({recording.speaker for recording in recordings})
    needed = MIN_BACKGROUND_SPEAKERS + MIN_TRIAL_SPEAKERS
    if speakers < needed:
        raise InputError(
            f"Too few speakers: there are {speakers}, and training needs at least {needed} "
            f"({MIN_BACKGROUND_SPEAKERS} for the background and {MIN_TRIAL_SPEAKERS} for calibration). "
            "Add speakers; a system for casework needs dozens."
        )
    require_trial_speakers(paired, setup, MIN_TRIAL_SPEAKERS)
    background = max(MIN_BACKGROUND_SPEAKERS, int(_BACKGROUND_SHARE * speakers))
    room = min(speakers - background, MAX_CALIBRATION_SPEAKERS)
    drawn = sorted(paired, key=lambda one: hashlib.sha256(f"{seed} {one.known.digest}".encode()).digest())
    return sorted(drawn[:room], key=lambda speaker: speaker.known.digest)


def require_trial_speakers(paired: Sequence[TrialSpeaker], setup: Setup, least: int) -> None:
    """Refuse to go on with too few speakers who make same-speaker trials."""
    if len(paired) >= least:
        return
    if setup.split_recordings:
        raise InputError(
            f"Too few speakers: {len(paired)} have a recording in the known and the questioned condition, "
            f"and at least {least} must. Add speakers."
        )
    raise InputError(
        f"Too few speakers have two recording sessions: {len(paired)} have a known and a questioned "
        f"recording from different sessions, and at least {least} must. Add second sessions, "
        "and a session column that tells them apart. Failing that, --split-recordings compares the halves "
        "of each recording, which gives optimistic figures."
    )


def spare_recordings(recordings: Sequence[Recording], speakers: Sequence[TrialSpeaker]) -> list[Omission]:
    """Those of `recordings` that make no trial, and why."""
    used = {one.digest for speaker in speakers for one in speaker.recordings}
    in_trials = {speaker.known.speaker for speaker in speakers}
    spare = "Its speaker's trials use one session as known, and the other sessions as questioned."
    unpaired = "Its speaker has no known and questioned recording from different sessions."
    return [
        Omission(one.name, spare if one.speaker in in_trials else unpaired)
        for one in recordings
        if one.digest not in used
    ]


def _pair(own: Sequence[Recording], setup: Setup) -> TrialSpeaker | None:
    candidates = [one for one in own if one.condition == setup.questioned.condition]
    for known in (one for one in own if one.condition == setup.known.condition):
        questioned = [one for one in candidates if (one.session == known.session) == setup.split_recordings]
        if not questioned:
            continue
        if setup.split_recordings:
            known, questioned = known.half(second=False), [questioned[0].half(second=True)]
        cut = tuple(one.cut(setup.questioned.seconds) for one in questioned)
        return TrialSpeaker(known.cut(setup.known.seconds), cut)
    return None


def session_order(session: str | None) -> tuple[str, str]:
    """A sort key under which session 2 comes before session 10."""
    session = session or ""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), session), session
