"""How well people who are not enrolled match someone who is: the measure behind "none of these".

A stranger is a speaker whom the method did not learn from. Clips of their speech are scored against every
candidate but themselves, and the highest scores of each clip are kept.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from formantstat.casework.candidates import Candidates
from formantstat.casework.recordings import Recording

FEWEST_STRANGERS, MOST_STRANGERS = 5, 100
_KEPT_SECONDS = 16
_LENGTH_RATIO = 3
_CLIPS_OF_A_LENGTH = 10
_LEVELS = (np.arange(2000) + 0.5) / 2000
_HIGHEST = ["first", "second", "third"]
_FEWEST_FOR_A_FIELD = 10


def field_score(descending: np.ndarray, enrolled: int) -> np.ndarray:
    """What a lead is measured from: the mean of the second and third scores, along the last axis.

    An unusual voice or channel moves all of a clip's scores, so a lead tells more than a score does. Among a
    few speakers, though, a stranger leads by merely being the nearest, and there the score is used.
    """
    return descending[..., 1:3].mean(axis=-1) if enrolled >= _FEWEST_FOR_A_FIELD else np.zeros(())


@dataclass(frozen=True)
class FalseAlarms:
    """Strangers' top leads at one length of clip, as `quantiles` at even steps, and what they rest on."""

    quantiles: np.ndarray
    speakers: int
    clips: int
    frames: int

    @property
    def lowest_rate(self) -> float:
        """The smallest rate that this many clips can show."""
        return 1 / (self.clips + 1)

    def rates(self, leads: np.ndarray) -> np.ndarray:
        """The share of strangers' clips whose best candidate reaches each of these leads."""
        return np.maximum(1 - np.searchsorted(self.quantiles, leads) / len(_LEVELS), self.lowest_rate)


@dataclass(frozen=True, eq=False)
class Strangers:
    """`clips` has a row for each clip: its `speaker`, `start` and `length` in that speaker's `frames`, and
    its three highest scores among the `enrolled` speakers whom it has met."""

    frames: Mapping[str, pd.DataFrame]
    clips: pd.DataFrame
    enrolled: int = 0

    @classmethod
    def of(cls, recordings: Sequence[Recording], candidates: Candidates) -> Self:
        """Cut clips from these speakers, one recording each, and score them."""
        wanted = ["time", "vowel", *candidates.method.features]
        frames = {one.speaker: one.cut(_KEPT_SECONDS).frames.filter(wanted).copy() for one in recordings}
        rows = []
        for speaker, own in frames.items():
            length = candidates.method.min_frames
            while count := min(len(own) // length, _CLIPS_OF_A_LENGTH):
                rows += [(speaker, len(own) // count * number, length) for number in range(count)]
                length *= _LENGTH_RATIO
        clips = pd.DataFrame(rows, columns=["speaker", "start", "length"])
        clips = clips.astype({"speaker": object, "start": int, "length": int})
        return cls(frames, _unscored(clips)).meeting(candidates)

    def meeting(self, candidates: Candidates) -> Self:
        """After these further candidates have been enrolled."""
        highest = self.clips[_HIGHEST].to_numpy(copy=True)
        plan = self.clips[["speaker", "start", "length"]].to_numpy()
        positions = {speaker: at for at, speaker in enumerate(candidates.speakers)}
        cut = (self.frames[speaker].iloc[start : start + length] for speaker, start, length in plan)
        for row, scores in enumerate(candidates.scores(cut)):
            if isinstance(scores, np.ndarray):
                if (own := positions.get(plan[row, 0])) is not None:
                    scores[own] = -np.inf
                highest[row] = -np.sort(-np.r_[highest[row], scores])[: len(_HIGHEST)]
        clips = self.clips.assign(**dict(zip(_HIGHEST, highest.T, strict=True)))
        return type(self)(self.frames, clips, self.enrolled + len(candidates.speakers))

    def joined(self, other: Self) -> Self:
        """With further strangers, who have met the same candidates."""
        clips = pd.concat([self.clips, other.clips], ignore_index=True)
        return type(self)({**self.frames, **other.frames}, clips, self.enrolled)

    def without(self, removed: Collection[str], remaining: Candidates) -> Self:
        """With no trace of the removed speakers, as strangers or as candidates."""
        frames = {speaker: own for speaker, own in self.frames.items() if speaker not in removed}
        clips = self.clips[~self.clips["speaker"].isin(removed)].reset_index(drop=True)
        return type(self)(frames, _unscored(clips)).meeting(remaining)

    @cached_property
    def measured(self) -> list[FalseAlarms]:
        """For each length that enough strangers have, shortest first."""
        scored = self.clips[np.isfinite(self.clips["first"])]
        scored = scored.assign(lead=scored["first"] - field_score(scored[_HIGHEST].to_numpy(), self.enrolled))
        return [
            # Weibull's positions make the expected share of new clips above a quantile equal to its level.
            FalseAlarms(np.quantile(own["lead"], _LEVELS, method="weibull"), speakers, len(own), int(length))
            for length, own in scored.groupby("length")
            if (speakers := own["speaker"].nunique()) >= FEWEST_STRANGERS
        ]

    def at_length(self, frames: int) -> FalseAlarms | None:
        """Interpolated between the measured lengths, or at the longest. None if nothing was measured."""
        longer = next((at for at, one in enumerate(self.measured) if one.frames >= frames), -1)
        if longer <= 0:
            return self.measured[longer] if self.measured else None
        below, above = self.measured[longer - 1 : longer + 1]
        share = np.log(frames / below.frames) / np.log(above.frames / below.frames)
        quantiles = below.quantiles + share * (above.quantiles - below.quantiles)
        return replace(above, quantiles=quantiles, frames=frames)

    def state(self) -> dict[str, Any]:
        def columns(table: pd.DataFrame) -> dict[str, np.ndarray]:
            return {str(name): column.to_numpy() for name, column in table.items()}

        frames = pd.concat(self.frames.values()) if self.frames else pd.DataFrame()
        sizes = {speaker: len(own) for speaker, own in self.frames.items()}
        return {
            "sizes": sizes,
            "frames": columns(frames),
            "clips": columns(self.clips),
            "enrolled": self.enrolled,
        }

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Self:
        frames, sizes = pd.DataFrame(state["frames"]), state["sizes"]
        ends = zip(sizes.items(), np.cumsum(list(sizes.values())), strict=True)
        own = {speaker: frames.iloc[end - size : end] for (speaker, size), end in ends}
        return cls(own, pd.DataFrame(state["clips"]), int(state["enrolled"]))


def _unscored(clips: pd.DataFrame) -> pd.DataFrame:
    return clips.assign(**dict.fromkeys(_HIGHEST, -np.inf))
