"""The 2016 paper's protocol: enrol on 30 s of a recording, and identify short clips from the rest of it."""

import hashlib
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from formantstat.acoustics.measuring import MIN_FRAMES
from formantstat.casework.recordings import Recording
from formantstat.errors import InputError
from formantstat.speakers.ranking import credit

ENROLMENT_SECONDS, CLIP_SECONDS = 30, 3
MOST_TESTED = 110
_FEWEST_DEVELOPMENT, _USUAL_DEVELOPMENT, _MOST_DEVELOPMENT = 3, 10, 50
FEWEST_SPEAKERS = 2 * _FEWEST_DEVELOPMENT
_MOST_CLIPS = 20
# A short recording enrols this share of itself.
_ENROLMENT_SHARE = 0.6
_LONGEST_PAUSE_SECONDS = 1.0

Scorer = Callable[[Sequence[pd.DataFrame]], np.ndarray]
"""From clips to scores, shape (speakers, clips)."""
Trainer = Callable[[Sequence[pd.DataFrame]], Scorer]
"""From each speaker's enrolment frames to a scorer."""


@dataclass(frozen=True, eq=False)
class Speaker:
    """A recording's `frames`, whose `clock` runs on across its files and passes over long pauses."""

    name: str
    frames: pd.DataFrame
    clock: np.ndarray
    enrolment_seconds: float
    starts: np.ndarray

    @classmethod
    def of(cls, recording: Recording) -> Self:
        frames = recording.frames
        step = recording.seconds / len(frames)
        steps = np.diff(frames["time"].to_numpy()) if "time" in frames else np.zeros(len(frames) - 1)
        clock = np.append(0, np.where(steps > 0, np.minimum(steps, _LONGEST_PAUSE_SECONDS), step).cumsum())
        enrolled = min(ENROLMENT_SECONDS, _ENROLMENT_SHARE * clock[-1])
        starts = np.arange(enrolled, clock[-1] - CLIP_SECONDS, CLIP_SECONDS)[:_MOST_CLIPS]
        return cls(recording.speaker, frames, clock, enrolled, starts)

    @property
    def enrolment(self) -> pd.DataFrame:
        return self._between(0, self.enrolment_seconds)

    def clips(self, seconds: float) -> list[pd.DataFrame]:
        """Shorter clips are the beginnings of the longest, as in the paper."""
        return [self._between(start, start + seconds) for start in self.starts]

    def remeasured(self, measure: Callable[[pd.DataFrame], pd.DataFrame]) -> Self:
        """With other measurements of the same frames, less those that have none."""
        frames = measure(self.frames)
        whole = frames.notna().all(axis=1).to_numpy()
        return replace(self, frames=frames[whole], clock=self.clock[whole])

    def _between(self, start: float, end: float) -> pd.DataFrame:
        return self.frames.iloc[slice(*np.searchsorted(self.clock, [start, end]))]


@dataclass(frozen=True, eq=False)
class Outcome:
    """`scores` (speakers, clips) has NaN for a clip with too few frames, which counts as wrong."""

    scores: np.ndarray
    owners: np.ndarray
    training_seconds: float
    seconds_a_clip: float

    @property
    def accuracy(self) -> float:
        return float(credit(self.scores, self.owners).mean())

    def interval(self, seed: int, less: Self | None = None) -> tuple[float, float]:
        """95% limits of the accuracy, or of its lead over `less`, from resampling the tested speakers."""
        earned = credit(self.scores, self.owners) - (credit(less.scores, less.owners) if less else 0)
        right, total = np.bincount(self.owners, earned), np.bincount(self.owners)
        drawn = np.random.default_rng(seed).integers(len(total), size=(1000, len(total)))
        low, high = np.quantile(right[drawn].sum(axis=1) / total[drawn].sum(axis=1), [0.025, 0.975])
        return float(low), float(high)

    @property
    def trials(self) -> tuple[np.ndarray, np.ndarray]:
        """Every scored pair of a speaker and a clip: its score, and whether the clip is that speaker's."""
        scored = ~np.isnan(self.scores)
        return self.scores[scored], (np.arange(len(self.scores))[:, None] == self.owners)[scored]


def run(trainer: Trainer, speakers: Sequence[Speaker], lengths: Sequence[float]) -> dict[float, Outcome]:
    """Enrol these speakers once, and identify their clips of each length. Times are the processor's."""
    enrolments = [one.enrolment for one in speakers]
    started = time.process_time()
    scorer = trainer(enrolments)
    training = time.process_time() - started
    owners = np.repeat(np.arange(len(speakers)), [len(one.starts) for one in speakers])
    outcomes = {}
    for seconds in lengths:
        clips = [clip for one in speakers for clip in one.clips(seconds)]
        usable = [at for at, clip in enumerate(clips) if len(clip) >= MIN_FRAMES]
        scores, started = np.full((len(speakers), len(clips)), np.nan), time.process_time()
        if usable:
            scores[:, usable] = scorer([clips[at] for at in usable])
        outcomes[seconds] = Outcome(scores, owners, training, (time.process_time() - started) / len(clips))
    return outcomes


def outcome(trainer: Trainer, speakers: Sequence[Speaker]) -> Outcome:
    """The same for clips of the paper's usual length."""
    return run(trainer, speakers, [CLIP_SECONDS])[CLIP_SECONDS]


def split_speakers(
    recordings: Sequence[Recording], seed: int
) -> tuple[list[Speaker], list[Speaker], list[str]]:
    """The development speakers, who set the thresholds; the tested speakers; and notes on any others."""
    drawn = sorted(recordings, key=lambda one: hashlib.sha256(f"{seed} {one.digest}".encode()).digest())
    everyone = [Speaker.of(one) for one in drawn]
    speakers = [one for one in everyone if len(one.starts)]
    if len(speakers) < FEWEST_SPEAKERS:
        raise InputError(
            f"The protocol needs at least {FEWEST_SPEAKERS} speakers with 8 s of speech, and there are "
            f"{len(speakers)}. Add speakers: the paper tested up to {MOST_TESTED}."
        )
    count = max(_FEWEST_DEVELOPMENT, min(_USUAL_DEVELOPMENT, len(speakers) // 3))
    tested, others = speakers[count : count + MOST_TESTED], speakers[count + MOST_TESTED :]
    development, notes = (speakers[:count] + others)[:_MOST_DEVELOPMENT], []
    if short := sorted(one.name for one in everyone if not len(one.starts)):
        notes.append(f"Left out for having too little speech for a clip: {', '.join(short)}.")
    if spare := len(speakers) - len(tested) - len(development):
        notes.append(f"The protocol has no use for {spare:,} further speakers, drawn at random.")
    return development, tested, notes
