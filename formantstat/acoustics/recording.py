"""Decode the chosen part of a recording once, and hold it ready for any number of analyses."""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from formantstat.acoustics.fingerprint import Fingerprinter
from formantstat.acoustics.quality import Quality, QualityMeter
from formantstat.acoustics.spool import Spool, spooled
from formantstat.errors import InputError
from formantstat.io.audio import BLOCK, Audio, open_audio, refuse_too_long, resample, write_wav
from formantstat.io.source import Source
from formantstat.io.textgrid import choose_tier, chosen_spans, merge_spans

HAND_TIER = "formantstat-kept"
"""A tier of this name is a selection of frames corrected by hand. It replaces the automatic selection."""
MIN_SECONDS = 0.25

# Enough sound round a chosen interval for the analysis windows of its first and last frames.
_CONTEXT_SECONDS = 0.03
_PEAK = 0.9
_STEADY_DB = 3.0


@dataclass(frozen=True)
class Selection:
    """The spans, in seconds, whose frames count, and those whose sound is analysed."""

    chosen: np.ndarray
    heard: np.ndarray
    by_hand: bool

    @classmethod
    def of(cls, source: Source) -> Self:
        """What the source's times, TextGrid, tier and labels choose."""
        whole = chosen_spans(source, None)
        if source.textgrid is None:
            return cls(whole, whole, False)
        from formantstat.acoustics.praat_files import praat_delay, read_textgrid

        tier = choose_tier(read_textgrid(source.textgrid), source)
        chosen = chosen_spans(source, tier, praat_delay(source.path, tier))
        if tier.name == HAND_TIER:
            return cls(chosen, whole, True)
        # Cutting on the 10 ms grid keeps the frames evenly spaced in the file's own time.
        padded = np.round(chosen + np.array([-_CONTEXT_SECONDS, _CONTEXT_SECONDS]), 2)
        return cls(chosen, merge_spans(np.clip(padded, *whole[0])), False)

    def file_times(self, times: np.ndarray) -> np.ndarray:
        """Times in the joined sound as times in the file."""
        joins = np.r_[0, np.cumsum(np.diff(self.heard[:-1]).ravel())]
        span = np.maximum(np.searchsorted(joins, times, "right") - 1, 0)
        return times + (self.heard[span, 0] - joins[span])


@dataclass(frozen=True)
class Recording:
    """The chosen sound, joined, with what decoding it showed."""

    signal: Spool
    rate: int
    seconds: float
    quality: Quality
    fingerprint: str
    notes: tuple[str, ...]

    def blocks(self) -> Iterator[np.ndarray]:
        """The sound from its beginning."""
        return (self.signal.read(start, stop) for start, stop in self.signal.pieces(BLOCK))


@contextmanager
def open_recording(source: Source, selection: Selection, rate: int | None) -> Iterator[Recording]:
    """Decode the selection at `rate`, or at the file's own."""
    with open_audio(source.path, source.channel) as audio:
        survey = _Survey(audio, selection)
        with spooled(resample(survey.blocks(), audio.rate, rate or audio.rate)) as signal:
            yield Recording(signal, rate or audio.rate, *survey.findings())


def assess(source: Source, selection: Selection) -> Quality:
    """The selection's quality, from one pass that keeps no sound."""
    with open_audio(source.path, source.channel) as audio:
        survey = _Survey(audio, selection)
        deque(survey.blocks(), maxlen=0)
        return survey.findings()[1]


def write_unclipped(path: Path, blocks: Iterable[np.ndarray], rate: int) -> None:
    """Write a WAV file, turned down if its peaks would not fit."""
    with spooled(blocks) as signal:
        gain = _PEAK / max(signal.peak, _PEAK)
        write_wav(path, (gain * signal.read(*piece) for piece in signal.pieces(BLOCK)), rate)


class _Survey:
    """Watches the blocks go by, and then says what they were or why they cannot be speech."""

    def __init__(self, audio: Audio, selection: Selection) -> None:
        refuse_too_long(audio.path, np.diff(np.minimum(selection.heard, audio.stated_seconds)).sum())
        self._audio, self._selection = audio, selection
        self._meter, self._printer = QualityMeter(audio.codec, audio.rate), Fingerprinter()
        # Chosen intervals may hold no pause, so the noise is also sought between them.
        self._around = QualityMeter(audio.codec, audio.rate) if len(selection.heard) > 1 else None

    def blocks(self) -> Iterator[np.ndarray]:
        for block in self._audio.blocks(self._selection.heard, self._around.add if self._around else None):
            self._meter.add(block)
            self._printer.add(block)
            yield block

    def findings(self) -> tuple[float, Quality, str, tuple[str, ...]]:
        audio, meter = self._audio, self._meter
        notes = (*audio.notes, *_check_length(audio, self._selection, meter.samples / audio.rate))
        if meter.is_silent():
            raise InputError(f"{audio.path} is silent. Check the file, the channel and the times.")
        if (tone := meter.tone_hz()) is not None:
            raise InputError(
                f"{audio.path} holds a pure tone near {tone:.0f} Hz, not speech. Check the file."
            )
        seconds = float(np.diff(np.minimum(self._selection.chosen, audio.decoded / audio.rate)).sum())
        quality = meter.quality(self._around)
        if quality.snr_db < _STEADY_DB:
            notes += ("Its level hardly varies, so it may be a hum, tones or one held vowel. Listen to it.",)
        return seconds, quality, self._printer.fingerprint(), notes


def _check_length(audio: Audio, selection: Selection, heard_seconds: float) -> list[str]:
    length = audio.decoded / audio.rate
    last_start, last_end = selection.chosen[-1]
    if length and last_start > length + _CONTEXT_SECONDS:
        raise InputError(
            f"{audio.path} ends at {length:.2f} s, but a chosen part starts at {last_start:.2f} s. "
            "Check that the times are in seconds and that any TextGrid belongs to this recording."
        )
    if heard_seconds < MIN_SECONDS:
        raise InputError(
            f"{audio.path} gives only {heard_seconds:.2f} s of sound, which is too short to measure. "
            "Use a longer recording or selection."
        )
    if length + 0.5 < last_end < np.inf:
        return [f"The selection runs to {last_end:.1f} s, but the sound ends at {length:.1f} s."]
    return []
