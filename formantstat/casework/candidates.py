"""The enrolled speakers' templates, and the scoring of clips against them all."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Self

import numpy as np
import pandas as pd

from formantstat.casework.recordings import Recording
from formantstat.errors import InputError
from formantstat.speakers.protocol import SpeakerMethod

_CLIPS_AT_ONCE = 512


@dataclass(frozen=True, eq=False)
class Candidates:
    """`templates` has a row for each of `speakers`."""

    method: SpeakerMethod
    speakers: tuple[str, ...]
    templates: np.ndarray

    def __post_init__(self) -> None:
        if len(self.speakers) != len(self.templates):
            raise ValueError("the speakers and their templates differ in number")

    @classmethod
    def of(cls, method: SpeakerMethod, recordings: Sequence[Recording]) -> Self:
        """Enrol one recording for each speaker."""
        speakers = tuple(one.speaker for one in recordings)
        return cls(method, speakers, method.enrol([one.frames for one in recordings]))

    def joined(self, other: Self) -> Self:
        templates = np.concatenate([self.templates, other.templates])
        return type(self)(self.method, self.speakers + other.speakers, templates)

    def without(self, removed: Collection[str]) -> Self:
        kept = [at for at, speaker in enumerate(self.speakers) if speaker not in removed]
        return type(self)(self.method, tuple(self.speakers[at] for at in kept), self.templates[kept])

    def scores(self, clips: Iterable[pd.DataFrame]) -> Iterator[np.ndarray | InputError]:
        """For each clip, its score with every speaker, or the reason why the method gives it none."""
        remaining = iter(clips)
        while batch := list(islice(remaining, _CLIPS_AT_ONCE)):
            yield from self._score_batch(batch)

    def _score_batch(self, clips: Sequence[pd.DataFrame]) -> list[np.ndarray | InputError]:
        try:
            return list(self.method.score(self.templates, clips).T)
        except InputError as error:
            if len(clips) == 1:
                return [error]
        middle = len(clips) // 2
        return self._score_batch(clips[:middle]) + self._score_batch(clips[middle:])
