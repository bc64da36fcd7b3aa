"""Decode the chosen part of a recording once, and hold it ready for any number of analyses."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO, Self

import numpy as np

from formantstat.acoustics.fingerprint import Fingerprinter
from formantstat.acoustics.quality import Quality, QualityMeter
from formantstat.errors import InputError
from formantstat.io.audio import BLOCK, Audio, open_audio, refuse_too_long, resample
from formantstat.io.source import Source
from formantstat.io.textgrid import choose_tier, chosen_spans, merge_spans

HAND_TIER = "formantstat-kept"
"""A tier of this name is a selection of frames corrected by hand. It replaces the automatic selection."""
MIN_SECONDS = 0.25
LEVEL = 0.05
"""The RMS level to which every recording is brought before it is measured."""

# Enough sound round a chosen interval for the analysis windows of its first and last frames.
_CONTEXT_SECONDS = 0.03
_SPOOL_IN_MEMORY = 64_000_000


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
        from formantstat.acoustics.praat_files import read_textgrid

        tier = choose_tier(read_textgrid(source.textgrid), source)
        chosen = chosen_spans(source, tier)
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


class Recording:
    """The chosen sound, joined, with what decoding it showed."""

    def __init__(self, audio: Audio, selection: Selection, rate: int | None, spool: IO[bytes]) -> None:
        self.rate, self._spool = rate or audio.rate, spool
        meter, printer = QualityMeter(audio.codec, audio.rate), Fingerprinter()

        def inspected() -> Iterator[np.ndarray]:
            offset = None
            for block in audio.blocks(selection.heard):
                meter.add(block)
                printer.add(block)
                # An offset would ring through the resampler, and cost precision in the spool.
                offset = block.mean(dtype=float) if offset is None else offset
                yield block - offset

        count, total, squares = 0, 0.0, 0.0
        for block in resample(inspected(), audio.rate, self.rate):
            count, total = count + len(block), total + block.sum(dtype=float)
            squares += np.square(block, dtype=float).sum()
            spool.write(block.astype(np.float32).tobytes())

        length = audio.decoded / audio.rate
        self.seconds = float(np.diff(np.minimum(selection.chosen, length)).sum())
        self.notes = [*audio.notes, *_check_length(audio, selection, count / self.rate)]
        self._mean = total / count
        self._deviation = np.sqrt(max(squares / count - self._mean**2, 0))
        if self._deviation < 1e-9:
            raise InputError(f"{audio.path} is silent. Check the file, the channel and the times.")
        if (tone := meter.tone_hz()) is not None:
            raise InputError(
                f"{audio.path} holds a pure tone near {tone:.0f} Hz, not speech. Check the file."
            )
        self.quality: Quality = meter.quality()
        self.fingerprint = printer.fingerprint()

    def blocks(self) -> Iterator[np.ndarray]:
        """The sound from its beginning, with no offset and at the standard level."""
        self._spool.seek(0)
        while data := self._spool.read(4 * BLOCK):
            yield (np.frombuffer(data, np.float32).astype(float) - self._mean) * (LEVEL / self._deviation)


@contextmanager
def open_recording(source: Source, selection: Selection, rate: int | None) -> Iterator[Recording]:
    """Decode the selection at `rate`, or at the file's own. Long sound goes to a private, nameless file."""
    with tempfile.SpooledTemporaryFile(_SPOOL_IN_MEMORY) as spool:
        with open_audio(source.path, source.channel) as audio:
            refuse_too_long(source.path, np.diff(np.minimum(selection.heard, audio.stated_seconds)).sum())
            recording = Recording(audio, selection, rate, spool)
        yield recording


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
