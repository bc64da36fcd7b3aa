"""Bring the better of two conditions into the poorer one's channel."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from formantstat.acoustics.channel import Channel
from formantstat.acoustics.quality import Quality

# FFmpeg's decoder names, and the codec here that is most like each. AMR and G.729 cannot be encoded here.
_SPEECH_CODECS = {
    "gsm": "gsm",
    "gsm_ms": "gsm",
    "amrnb": "g723",
    "g729": "g723",
    "g723_1": "g723",
    "ilbc": "g723",
    "adpcm_g726": "g726",
    "g726": "g726",
    "pcm_mulaw": "mulaw",
    "pcm_alaw": "alaw",
}
# These count as poor only at a telephone's sampling rate, where their bit rate is low too.
_AUDIO_CODECS = {"opus": "opus", "libopus": "opus", "mp3": "mp3", "mp3float": "mp3"}
_HARM = {None: 0, "mulaw": 1, "alaw": 1, "g726": 2, "mp3": 2, "opus": 3, "gsm": 3, "g723": 3}

# A voice alone ends the long-term spectrum at a low edge up to here, and at no high edge below here.
_NATURAL_LOW_HZ, _NATURAL_HIGH_HZ = 170.0, 3900.0
# `Quality` finds the edges well down the filter's slopes, and a `Channel` names them 3 dB down.
_LOW_CORNER_PER_EDGE, _HIGH_CORNER_PER_EDGE = 1.37, 0.985
_OPEN_HZ = 24000.0
# Voices move the edges of one channel by up to these factors.
_LOW_EDGE_SPREAD, _HIGH_EDGE_SPREAD = 1.7, 1.08
# Smaller differences in noise are as much a matter of how a speaker pauses.
_NOISIER_BY_DB = 6.0
_HARMLESS_SNR_DB = 35.0


@dataclass(frozen=True)
class _Condition:
    low_hz: float
    high_hz: float
    snr_db: float
    codec: str | None


def match_channels(*groups: Sequence[Quality]) -> tuple[Channel | None, ...]:
    """A channel for each group of recordings, which adds only what the other groups have suffered.

    An empty group gets none, and does not count.
    """
    conditions = [_typical(group) if group else None for group in groups]
    present = [condition for condition in conditions if condition]
    if not present:
        return (None,) * len(groups)
    poorest = _Condition(
        max(condition.low_hz for condition in present),
        min(condition.high_hz for condition in present),
        min(condition.snr_db for condition in present),
        max((condition.codec for condition in present), key=lambda codec: (_HARM[codec], codec or "")),
    )
    return tuple(_towards(condition, poorest) if condition else None for condition in conditions)


def codec_harm(quality: Quality) -> int:
    """What its codec does to formants: 0 nothing, 1 next to nothing, 2 a little, 3 as a mobile phone's."""
    return _HARM[_nearest_codec(quality)]


def _nearest_codec(quality: Quality) -> str | None:
    return _SPEECH_CODECS.get(quality.codec) or (
        _AUDIO_CODECS.get(quality.codec) if quality.rate <= 8000 else None
    )


def _typical(qualities: Sequence[Quality]) -> _Condition:
    low, high, snr = np.median([(each.low_hz, each.high_hz, each.snr_db) for each in qualities], axis=0)
    codecs = [_nearest_codec(each) for each in qualities]
    commonest = max(_HARM, key=codecs.count)
    return _Condition(float(low), float(high), float(snr), commonest)


def _towards(own: _Condition, other: _Condition) -> Channel | None:
    cut_high = other.high_hz < min(_NATURAL_HIGH_HZ, own.high_hz / _HIGH_EDGE_SPREAD)
    cut_low = other.low_hz > max(_NATURAL_LOW_HZ, own.low_hz * (1 if cut_high else _LOW_EDGE_SPREAD))
    noise = None
    if other.snr_db < min(own.snr_db - _NOISIER_BY_DB, _HARMLESS_SNR_DB):
        # Powers add, so only the noise that is missing goes in.
        noise = round(float(-10 * np.log10(10 ** (-other.snr_db / 10) - 10 ** (-own.snr_db / 10))), 1)
    band = _band(other, cut_low, cut_high)
    noise_band = _band(other, other.low_hz > _NATURAL_LOW_HZ, other.high_hz < _NATURAL_HIGH_HZ)
    channel = Channel(
        band=band,
        noise=noise,
        noise_band=noise_band if noise is not None and noise_band != band else None,
        codec=other.codec if _HARM[other.codec] > _HARM[own.codec] else None,
    )
    return None if channel == Channel() else channel


def _band(condition: _Condition, cut_low: bool, cut_high: bool) -> tuple[float, float] | None:
    low = round(_LOW_CORNER_PER_EDGE * condition.low_hz, -1) if cut_low else 0.0
    high = round(_HIGH_CORNER_PER_EDGE * condition.high_hz, -1) if cut_high else _OPEN_HZ
    return (low, high) if (cut_low or cut_high) and low < high else None
