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
_LOW_CORNER_PER_EDGE, _HIGH_CORNER_PER_EDGE = 1.5, 0.94
_OPEN_HZ = 24000.0
_NARROWER_BY = 0.04
# Smaller differences in noise are as much a matter of how a speaker pauses.
_NOISIER_BY_DB = 6.0
_HARMLESS_SNR_DB = 35.0


@dataclass(frozen=True)
class _Condition:
    low_hz: float
    high_hz: float
    snr_db: float
    codec: str | None


def match_channels(
    known: Sequence[Quality], questioned: Sequence[Quality]
) -> tuple[Channel | None, Channel | None]:
    """The channels for the known and the questioned recordings. Each gains only what the other has suffered."""
    if not known or not questioned:
        return None, None
    first, second = _typical(known), _typical(questioned)
    return _towards(first, second), _towards(second, first)


def _typical(qualities: Sequence[Quality]) -> _Condition:
    low, high, snr = np.median([(each.low_hz, each.high_hz, each.snr_db) for each in qualities], axis=0)
    codecs = [
        _SPEECH_CODECS.get(each.codec) or (_AUDIO_CODECS.get(each.codec) if each.rate <= 8000 else None)
        for each in qualities
    ]
    commonest = max(_HARM, key=codecs.count)
    return _Condition(float(low), float(high), float(snr), commonest)


def _towards(own: _Condition, other: _Condition) -> Channel | None:
    cut_low = other.low_hz > max(_NATURAL_LOW_HZ, 1.3 * own.low_hz)
    cut_high = other.high_hz < min(_NATURAL_HIGH_HZ, (1 - _NARROWER_BY) * own.high_hz)
    low = round(_LOW_CORNER_PER_EDGE * other.low_hz, -1) if cut_low else 0.0
    high = round(_HIGH_CORNER_PER_EDGE * other.high_hz, -1) if cut_high else _OPEN_HZ
    noise = None
    if other.snr_db < min(own.snr_db - _NOISIER_BY_DB, _HARMLESS_SNR_DB):
        # Powers add, so only the noise that is missing goes in.
        noise = round(float(-10 * np.log10(10 ** (-other.snr_db / 10) - 10 ** (-own.snr_db / 10))), 1)
    channel = Channel(
        band=(low, high) if (cut_low or cut_high) and low < high else None,
        noise=noise,
        codec=other.codec if _HARM[other.codec] > _HARM[own.codec] else None,
    )
    return None if channel == Channel() else channel
