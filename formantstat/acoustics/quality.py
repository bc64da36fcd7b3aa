"""What a recording's channel has done to it: bandwidth, noise and clipping."""

import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np

_FRAME_SECONDS = 0.032
_TELEPHONE_HZ = (300, 3400)
# The band ends where the long-term spectrum has fallen this far below the level of speech inside it.
_EDGE_DB = 10.0
_MAX_SNR_DB = 60.0
_LABEL = re.compile(r"(\w+) (\d{4,6})Hz (\d{1,6})-(\d{1,6})Hz (-?\d{1,3}\.\d)dB (\d{1,3}\.\d\d)%", re.ASCII)


@dataclass(frozen=True)
class Quality:
    """The codec and sampling rate, the edges of the long-term spectrum, the level of speech over that of
    the pauses within 300-3400 Hz, and the fraction of samples that are clipped."""

    codec: str
    rate: int
    low_hz: float
    high_hz: float
    snr_db: float
    clipped: float

    def describe(self) -> str:
        """The quality in a line."""
        return (
            f"{self.codec} at {self.rate} Hz, band {self.low_hz:.0f} to {self.high_hz:.0f} Hz, "
            f"speech {self.snr_db:.0f} dB above the noise, {self.clipped:.2%} clipped"
        )

    def label(self) -> str:
        """The quality in short, for a cell of a table."""
        band = f"{self.low_hz:.0f}-{self.high_hz:.0f}Hz"
        return f"{self.codec} {self.rate}Hz {band} {self.snr_db:.1f}dB {self.clipped:.2%}"

    @classmethod
    def from_label(cls, label: str) -> Self | None:
        """The inverse of `label`, or None if this is not one."""
        if not (found := _LABEL.fullmatch(label)):
            return None
        rate, low_hz, high_hz, snr_db, percent = map(float, found.groups()[1:])
        return cls(found[1], int(rate), low_hz, high_hz, snr_db, percent / 100)

    def state(self) -> dict[str, Any]:
        """The fields as JSON values."""
        return asdict(self)

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Self:
        """The inverse of `state`."""
        return cls(**state)


class QualityMeter:
    """Gathers a recording's quality from its blocks, keeping one number for each 32 ms."""

    def __init__(self, codec: str, rate: int) -> None:
        self._codec, self._rate = codec, rate
        size = 2 * round(_FRAME_SECONDS * rate / 2)
        self._window = np.hanning(size).astype(np.float32)
        self._hz = np.fft.rfftfreq(size, 1 / rate)
        self._spectrum = np.zeros(len(self._hz))
        self._levels: list[np.ndarray] = []
        self._rest = np.zeros(0, np.float32)
        self.samples = 0
        self._extremes: list[tuple[float, int, float, int]] = []

    def add(self, block: np.ndarray) -> None:
        """Take in the next samples."""
        if not len(block):
            return
        self.samples += len(block)
        low, high = float(block.min()), float(block.max())
        margin = (high - low) / 2000
        self._extremes.append((-low, _flat(block <= low + margin), high, _flat(block >= high - margin)))

        samples = np.concatenate([self._rest, block], dtype=np.float32)
        whole = len(samples) - len(samples) % len(self._window)
        frames, self._rest = samples[:whole].reshape(-1, len(self._window)), samples[whole:]
        power = (
            np.abs(np.fft.rfft((frames - frames.mean(axis=1, keepdims=True)) * self._window)).astype(float)
            ** 2
        )
        self._spectrum += power.sum(axis=0)
        self._levels.append(power[:, self._band(*_TELEPHONE_HZ)].sum(axis=1))

    def is_silent(self) -> bool:
        """Whether every sample is the same."""
        depth, _, height, _ = np.max(self._extremes, axis=0)
        return bool(height == -depth or not self._spectrum.any())

    def tone_hz(self) -> float | None:
        """The frequency of a pure tone, if that is all there is."""
        peak = int(self._spectrum.argmax())
        share = self._spectrum[max(peak - 2, 0) : peak + 3].sum()
        return float(self._hz[peak]) if share > 0.998 * self._spectrum.sum() else None

    def quality(self, around: Self | None = None) -> Quality:
        """The quality of all that was added. `around` has heard the same sound with its pauses."""
        low_hz, high_hz = self._edges()
        return Quality(
            self._codec, self._rate, low_hz, high_hz, self._snr_db(around or self), self._clipped()
        )

    def _band(self, low: float, high: float) -> np.ndarray:
        return (self._hz >= low) & (self._hz <= high)

    def _edges(self) -> tuple[float, float]:
        def edges(reference: tuple[float, float]) -> np.ndarray:
            floor = self._spectrum[self._band(*reference)].mean() / 10 ** (_EDGE_DB / 10)
            return self._hz[self._spectrum >= floor]

        return float(round(edges((300, 800))[0])), float(round(edges((2000, 3200))[-1]))

    def _sounding_levels(self) -> np.ndarray:
        levels = np.concatenate(self._levels)
        # Digital silence is an edit or a gate, and says nothing of the noise under the speech.
        return levels[levels >= 1e-10 * levels.max()] + np.finfo(np.float32).tiny

    def _snr_db(self, around: Self) -> float:
        levels = self._sounding_levels()
        speech = levels[levels >= np.median(levels)].mean()
        noise = min(np.quantile(levels, 0.05), np.quantile(around._sounding_levels(), 0.05))
        return round(float(min(10 * np.log10(speech / noise), _MAX_SNR_DB)), 1)

    def _clipped(self) -> float:
        depth, at_bottom, height, at_top = np.array(self._extremes).T
        margin = (depth.max() + height.max()) / 2000
        flat = at_bottom[depth >= depth.max() - margin].sum() + at_top[height >= height.max() - margin].sum()
        return float(flat / self.samples)


def _flat(at_extreme: np.ndarray) -> int:
    """How many samples lie at an extreme. Every waveform has a peak or two, which is not clipping."""
    count = int(np.count_nonzero(at_extreme))
    return count if count > 2 else 0
