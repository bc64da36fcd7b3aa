"""Simulated transmission channels: a frequency response, noise, a band and a codec, in that order."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np

from formantstat.acoustics.codecs import CODECS, transcode
from formantstat.acoustics.filtering import MARGIN, band_gain, filtered
from formantstat.acoustics.spool import Spool, spooled
from formantstat.errors import InputError

_SECONDS_AT_ONCE = 60
_RESPONSE_TOP_HZ = 4000
_NOISE_FLAT_BELOW_HZ = 200
_BAND_ORDER = 4
_SNR_BAND_HZ = (300, 3400)
# Codecs are made for speech at about this level, which leaves room for its peaks.
_SPEECH_RMS = 0.08


@dataclass(frozen=True)
class Channel:
    """What happens to a recording on its way. Each part may be left out."""

    band: tuple[float, float] | None = None
    """The edges in Hz, 3 dB down."""
    response: tuple[float, ...] = ()
    """Gains in dB at equal steps from 0 to 4,000 Hz."""
    noise: float | None = None
    """How far the added noise is below the speech, in dB, between 300 and 3,400 Hz."""
    noise_slope: float = -3.0
    """The noise's colour in dB an octave: 0 is white and -3 is pink."""
    noise_band: tuple[float, float] | None = None
    """The noise's own edges in Hz, for speech that has been through such a band already."""
    codec: str | None = None
    seed: int = 1

    def __post_init__(self) -> None:
        object.__setattr__(self, "response", tuple(map(float, self.response)))
        for name in ("band", "noise_band"):
            if getattr(self, name) is not None:
                edges = tuple(map(float, getattr(self, name)))
                if len(edges) != 2 or not 0 <= edges[0] < edges[1] < np.inf:
                    raise InputError(
                        f"The band is {edges}; give its low and high edge in Hz, such as 300 3400."
                    )
                object.__setattr__(self, name, edges)
        if not all(abs(level) <= 120 for level in (*self.response, self.noise or 0, self.noise_slope)):
            raise InputError("A channel's response and noise are in dB; give numbers from -120 to 120.")
        if self.codec is not None and self.codec not in CODECS:
            raise InputError(f"There is no codec {self.codec!r}. Choose from: {', '.join(CODECS)}.")

    def describe(self) -> str:
        parts = []
        if self.response:
            parts.append(f"a response that varies by {np.ptp(self.response):.0f} dB")
        if self.noise is not None:
            parts.append(f"noise {self.noise:.0f} dB below the speech")
        if self.band:
            parts.append(f"a band of {self.band[0]:.0f} to {self.band[1]:.0f} Hz")
        if self.codec:
            parts.append(f"the codec {CODECS[self.codec].label}")
        return ", ".join(parts) or "no change"

    def state(self) -> dict[str, Any]:
        return {name: list(part) if isinstance(part, tuple) else part for name, part in asdict(self).items()}

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Self:
        return cls(**state)


def varied_channel(seed: int) -> Channel:
    """A random channel from a broad range of microphones, rooms, telephone bands and codecs."""
    random = np.random.default_rng([seed, 2008])
    knots = random.integers(3, 14)
    response = random.normal(0, random.uniform(1, 5), knots) + random.normal(0, 3) * np.linspace(-1, 1, knots)
    band = (round(random.uniform(100, 400)), round(random.uniform(3200, 4000)))
    noise, slope = round(random.uniform(12, 40), 1), round(random.uniform(-9, 0), 1)
    codec = str(random.choice(["gsm", "mulaw", "g726", "opus", "mp3"]))
    return Channel(
        band=band if random.random() < 0.5 else None,
        response=tuple(response.round(1)),
        noise=noise if random.random() < 0.8 else None,
        noise_slope=slope,
        codec=codec if random.random() < 0.3 else None,
        seed=seed,
    )


def degrade(blocks: Iterable[np.ndarray], rate: int, channel: Channel) -> Iterator[np.ndarray]:
    """Pass a mono signal through the channel. It keeps its length and timing, and gets a standard level."""
    hertz = np.linspace(0, rate / 2, 1025)
    band = band_gain(hertz, *channel.band, _BAND_ORDER) if channel.band else np.ones_like(hertz)
    response = channel.response or (0.0,)
    gain = band * 10 ** (np.interp(hertz, np.linspace(0, _RESPONSE_TOP_HZ, len(response)), response) / 20)
    colour = band_gain(hertz, *channel.noise_band, _BAND_ORDER) if channel.noise_band else band.copy()
    colour *= (1 + (hertz / _NOISE_FLAT_BELOW_HZ) ** 2) ** (channel.noise_slope / (40 * np.log10(2)))
    audible = band_gain(hertz, *_SNR_BAND_HZ, _BAND_ORDER)
    colour /= np.sqrt(np.mean((colour * audible) ** 2))
    random = np.random.default_rng(channel.seed)

    def shaped(samples: np.ndarray, gains: np.ndarray) -> np.ndarray:
        return filtered(samples, rate, lambda at: np.interp(at, hertz, gains))

    def pieces(signal: Spool, gains: np.ndarray) -> Iterator[np.ndarray]:
        for start, stop in signal.pieces(_SECONDS_AT_ONCE * rate):
            yield shaped(signal.read(start - MARGIN, stop + MARGIN, offset=signal.mean), gains)

    with spooled(blocks) as signal:
        level = _speech_level(pieces(signal, gain * audible), rate)
        for samples in pieces(signal, gain * (_SPEECH_RMS / level if level else 0.0)):
            if channel.noise is not None and level:
                white = random.standard_normal(len(samples) + 2 * MARGIN)
                samples += shaped(white, colour * _SPEECH_RMS * 10 ** (-channel.noise / 20))
            yield transcode(samples, rate, channel.codec) if channel.codec else samples


def _speech_level(pieces: Iterable[np.ndarray], rate: int) -> float:
    """The root mean square of the 20 ms stretches that are no more than 15 dB below the mean power."""
    width = rate // 50
    stretches = (np.pad(piece, (0, -len(piece) % width)).reshape(-1, width) for piece in pieces)
    power = np.concatenate([np.zeros(1), *(np.mean(stretch**2, axis=1) for stretch in stretches)])
    return float(np.sqrt(power[power >= power.mean() * 10**-1.5].mean()))
