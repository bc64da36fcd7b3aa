"""What a system was validated on, and whether a recording lies within that."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from formantstat.acoustics.matching import codec_harm
from formantstat.acoustics.quality import Quality
from formantstat.casework.recordings import Recording
from formantstat.casework.voices import judge_voice, voice_limits

MATCH_CASE = (
    'Train and validate a system for this case: add --match-case RESULT.json to "formantstat train", '
    "or give the result as match_case in Python or R."
)

# Limits lie beyond these quantiles of the reference recordings, so that one odd recording does not move them.
_TAILS = (0.05, 0.95)
_SHORTEST_SHARE_OF_MEDIAN, _SHORTEST_QUANTILE, _LONGEST_FACTOR = 0.5, 0.02, 1.2
_LOW_EDGE_MARGINS_HZ, _HIGH_EDGE_FACTORS = (-70.0, 130.0), (0.92, 1.12)
_NOISE_MARGIN_DB, _HARMLESS_SNR_DB = 5.0, 29.0
# Wideband recordings' high edges vary with the voice and the microphone, mostly above all that is measured.
_WIDEBAND_MEDIAN_HZ = 4400.0
_TELEPHONE_LOW_HZ, _TELEPHONE_HIGH_HZ, _TELEPHONE_RATE, _DULLEST_HZ = 150.0, 3800.0, 8000, 3200.0


@dataclass(frozen=True)
class Check:
    """One aspect of a case beside what was validated. `passed` is None if it could not be checked."""

    side: str
    """"known", "questioned", or "system"."""
    aspect: str
    found: str
    validated: str
    passed: bool | None
    remedy: str = ""

    @property
    def reason(self) -> str:
        subject = "The system" if self.side == "system" else f"The {self.side} recording"
        return f"{subject}'s {self.aspect} is {self.found}, and it must be {self.validated}."


@dataclass(frozen=True)
class ChannelRange:
    """The bandwidths, the noise and the codecs that were validated."""

    low_hz: tuple[float, float]
    high_hz: tuple[float, float] | None
    """None for wideband recordings."""
    least_snr_db: float
    most_harm: int
    """Of the codecs, on the scale of `codec_harm`."""

    @classmethod
    def of(cls, qualities: Sequence[Quality]) -> Self:
        low, high, snr = np.quantile([(q.low_hz, q.high_hz, q.snr_db) for q in qualities], _TAILS, axis=0).T
        lowest, highest = (low + _LOW_EDGE_MARGINS_HZ).tolist()
        narrowest, widest = (high * _HIGH_EDGE_FACTORS).tolist()
        wideband = np.median([one.high_hz for one in qualities]) > _WIDEBAND_MEDIAN_HZ
        return cls(
            (0.0 if wideband else max(0.0, lowest), highest),
            None if wideband else (narrowest, widest),
            min(float(snr[0]) - _NOISE_MARGIN_DB, _HARMLESS_SNR_DB),
            max(1, int(np.quantile([codec_harm(one) for one in qualities], 0.9, method="lower"))),
        )

    def holds_band(self, quality: Quality) -> bool:
        if not self.low_hz[0] <= quality.low_hz <= self.low_hz[1]:
            return False
        if self.high_hz:
            return self.high_hz[0] <= quality.high_hz <= self.high_hz[1]
        least_high_hz = _TELEPHONE_HIGH_HZ if quality.low_hz > _TELEPHONE_LOW_HZ else _DULLEST_HZ
        return quality.rate > _TELEPHONE_RATE and quality.high_hz >= least_high_hz

    def checks(self, side: str, qualities: Sequence[Quality]) -> list[Check]:
        """Each file is checked, as a mean could hide a bad one."""
        inside = all(map(self.holds_band, qualities))
        bands = " and ".join(dict.fromkeys(f"{one.low_hz:.0f} to {one.high_hz:.0f} Hz" for one in qualities))
        edges = "from between {:.0f} and {:.0f} Hz to ".format(*self.low_hz) + (
            "between {:.0f} and {:.0f} Hz".format(*self.high_hz) if self.high_hz else "beyond a telephone's"
        )
        snr, least = min(one.snr_db for one in qualities), f"at least {self.least_snr_db:.0f} dB"
        codec = max(qualities, key=codec_harm)
        mild = "no coarser than the validated recordings'"
        return [
            Check(side, "codec", codec.codec, mild, codec_harm(codec) <= self.most_harm, MATCH_CASE),
            Check(side, "bandwidth", bands, edges, inside, MATCH_CASE),
            Check(
                side, "signal-to-noise ratio", f"{snr:.0f} dB", least, snr >= self.least_snr_db, MATCH_CASE
            ),
        ]


@dataclass(frozen=True)
class Scope:
    """The limits for one side's recordings. `channel` is None where the reference data had no audio."""

    tokens: bool
    """Whether speech is counted in tokens, and not in seconds of vowels."""
    median: float
    least: float
    most_seconds: float
    """Longer recordings are cut to this. More speech raises different speakers' scores too."""
    channel: ChannelRange | None
    voices: dict[str, list[float]]

    @classmethod
    def of(
        cls,
        validated: Sequence[Recording],
        population: Sequence[Recording],
        case: Sequence[Quality],
        tokens: bool,
    ) -> Self:
        """`case` is the quality of the one case that the reference recordings were brought to, if any."""
        amounts = [len(one.frames) if tokens else one.seconds for one in validated]
        median = float(np.median(amounts))
        least = min(_SHORTEST_SHARE_OF_MEDIAN * median, float(np.quantile(amounts, _SHORTEST_QUANTILE)))
        qualities = case or [quality for recording in validated for quality in recording.qualities]
        voices = voice_limits([recording.frames for recording in population])
        # The token models allow for the number of tokens themselves.
        most = math.inf if tokens else _LONGEST_FACTOR * float(np.quantile(amounts, _TAILS[1]))
        return cls(tokens, median, least, most, ChannelRange.of(qualities) if qualities else None, voices)

    def in_words(self, amount: float) -> str:
        return f"{math.ceil(amount)} tokens" if self.tokens else f"{amount:.1f} s of vowels"

    def checks(self, side: str, recording: Recording) -> list[Check]:
        amount = len(recording.frames) if self.tokens else recording.seconds
        least = (
            f"at least {self.in_words(self.least)} (the validation's median is {self.in_words(self.median)})"
        )
        checks = [
            Check(side, "amount of speech", self.in_words(amount), least, amount >= self.least, MATCH_CASE)
        ]
        if self.channel and recording.qualities:
            checks += self.channel.checks(side, recording.qualities)
        if not self.channel or len(recording.qualities) < len(recording.parts):
            lacking = (
                "unknown, as a table has no sound"
                if self.channel
                else "not comparable without reference audio"
            )
            checks.append(Check(side, "bandwidth and noise", lacking, "judged by the examiner", None))
        found, validated, like = judge_voice(recording.frames, self.voices)
        remedy = (
            "Check that this is the right speaker and channel, or train on a population of similar voices."
        )
        return [*checks, Check(side, "voice", found, validated, like, remedy)]

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Self:
        channel = state["channel"] and ChannelRange(**state["channel"])
        return cls(**{**state, "channel": channel})
