"""What a system was validated on, and whether a recording lies within that."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from formantstat.acoustics.quality import Quality
from formantstat.casework.recordings import Recording
from formantstat.casework.voices import VoiceRange

MATCH_CASE = "Train and validate a system for this case: add --match-case RESULT.json to `formantstat train`."

# Limits lie beyond these quantiles of the reference recordings, so that one odd recording does not move them.
_TAILS = (0.05, 0.95)
_SHORTEST_SHARE_OF_MEDIAN, _SHORTEST_QUANTILE = 0.5, 0.02
_HIGH_EDGE_FACTOR, _LOW_EDGE_HZ, _NOISE_DB = 1.12, 70.0, 6.0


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
    """The bandwidths and the noise that were validated."""

    low_hz: tuple[float, float]
    high_hz: tuple[float, float]
    least_snr_db: float

    @classmethod
    def of(cls, qualities: Sequence[Quality]) -> Self:
        low, high, snr = np.quantile([(q.low_hz, q.high_hz, q.snr_db) for q in qualities], _TAILS, axis=0).T
        return cls(
            (max(0.0, float(low[0]) - _LOW_EDGE_HZ), float(low[1]) + _LOW_EDGE_HZ),
            (float(high[0]) / _HIGH_EDGE_FACTOR, float(high[1]) * _HIGH_EDGE_FACTOR),
            float(snr[0]) - _NOISE_DB,
        )

    def checks(self, side: str, qualities: Sequence[Quality]) -> list[Check]:
        """Each file is checked, as a mean could hide a bad one."""
        inside = all(
            self.low_hz[0] <= one.low_hz <= self.low_hz[1]
            and self.high_hz[0] <= one.high_hz <= self.high_hz[1]
            for one in qualities
        )
        bands = " and ".join(dict.fromkeys(f"{one.low_hz:.0f} to {one.high_hz:.0f} Hz" for one in qualities))
        edges = "from {:.0f}-{:.0f} Hz to {:.0f}-{:.0f} Hz".format(*self.low_hz, *self.high_hz)
        snr, least = min(one.snr_db for one in qualities), f"at least {self.least_snr_db:.0f} dB"
        return [
            Check(side, "bandwidth", bands, edges, inside, MATCH_CASE),
            Check(
                side, "signal-to-noise ratio", f"{snr:.0f} dB", least, snr >= self.least_snr_db, MATCH_CASE
            ),
        ]


@dataclass(frozen=True)
class Scope:
    """The limits for one side's recordings. `channel` is None where the reference data had no audio."""

    median_seconds: float
    least_seconds: float
    channel: ChannelRange | None
    voices: VoiceRange

    @classmethod
    def of(
        cls, validated: Sequence[Recording], population: Sequence[Recording], case: Sequence[Quality] = ()
    ) -> Self:
        """`case` is the quality of the one case that the reference recordings were brought to, if any."""
        seconds = [recording.seconds for recording in validated]
        median = float(np.median(seconds))
        least = min(_SHORTEST_SHARE_OF_MEDIAN * median, float(np.quantile(seconds, _SHORTEST_QUANTILE)))
        qualities = case or [quality for recording in validated for quality in recording.qualities]
        voices = VoiceRange.of([recording.frames for recording in population])
        return cls(median, least, ChannelRange.of(qualities) if qualities else None, voices)

    def checks(self, side: str, recording: Recording) -> list[Check]:
        least = (
            f"at least {self.least_seconds:.3g} s (the median in validation was {self.median_seconds:.3g} s)"
        )
        enough = recording.seconds >= self.least_seconds
        checks = [
            Check(side, "amount of speech", f"{recording.seconds:.3g} s of vowels", least, enough, MATCH_CASE)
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
        found, validated, like = self.voices.judge(recording.frames)
        remedy = (
            "Check that this is the right speaker and channel, or train on a population of similar voices."
        )
        return [*checks, Check(side, "voice", found, validated, like, remedy)]

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Self:
        channel = state["channel"] and ChannelRange(**state["channel"])
        return cls(state["median_seconds"], state["least_seconds"], channel, VoiceRange(**state["voices"]))
