"""Keep apart what must be apart: a recording from its own copy, and new speakers from the training data."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from formantstat.acoustics.overlap import find_overlaps, marks
from formantstat.casework.recordings import Recording
from formantstat.errors import LeakageError
from formantstat.io.cells import listing, loose_key

_PAIRS_SHOWN = 20


def refuse_duplicates(recordings: Sequence[Recording]) -> tuple[list[str], list[np.ndarray]]:
    """Stop if any speech appears twice. Otherwise return each file's name and marks."""
    owners = [recording for recording in recordings for _ in recording.parts]
    names = [name for recording in recordings for name in recording.part_names]
    all_marks = [marks(part) for recording in recordings for part in recording.parts]
    pairs = [(a, b) for a, b in find_overlaps(all_marks) if not _two_channels(owners[a], owners[b])]
    if pairs:
        lines = "".join(f"\n  {names[first]} and {names[second]}" for first, second in pairs[:_PAIRS_SHOWN])
        more = f"\n  and {len(pairs) - _PAIRS_SHOWN} more pairs" * (len(pairs) > _PAIRS_SHOWN)
        raise LeakageError(
            "The same speech appears twice, and comparing a recording with itself would overstate the "
            f"evidence. Remove one of each pair, or choose stretches that do not overlap:{lines}{more}"
        )
    return names, all_marks


def _two_channels(first: Recording, second: Recording) -> bool:
    """One session in two conditions is meant to be the same speech, and never makes a trial of it."""
    return (first.speaker, first.session) == (
        second.speaker,
        second.session,
    ) and first.condition != second.condition


@dataclass(frozen=True, eq=False)
class Seen:
    """The speakers and the speech that a system learned from."""

    speakers: Sequence[str]
    names: Sequence[str]
    marks: Sequence[np.ndarray]
    """For each of `names`."""
    other_files: dict[str, str]
    """The names, by SHA-256, of those speakers' files in conditions that training did not use."""

    @classmethod
    def of(cls, recordings: Sequence[Recording], other_files: dict[str, str]) -> Self:
        """Remember these recordings, which must all differ."""
        return cls(sorted({one.speaker for one in recordings}), *refuse_duplicates(recordings), other_files)

    def refuse_speakers(self, speakers: Iterable[str], what: str) -> None:
        """Stop if any of these ids is a training speaker's."""
        trained = set(map(loose_key, self.speakers))
        if again := sorted({one for one in speakers if one and loose_key(one) in trained}):
            raise LeakageError(
                f"{what} has speakers that are in the system's training data: {listing(again)}. Train "
                "without them, or leave them out here; if they are other people, give them other ids."
            )

    def refuse_recordings(self, recordings: Sequence[Recording]) -> None:
        """Stop if any of this speech appears twice, or is in the training data."""
        names, new = refuse_duplicates(recordings)
        hashes = [part.sha256 for recording in recordings for part in recording.parts]
        found = [
            (name, self.other_files[key])
            for name, key in zip(names, hashes, strict=True)
            if key in self.other_files
        ]
        old = len(self.marks)
        found += [
            (names[b - old], self.names[a]) for a, b in find_overlaps([*self.marks, *new], old) if a < old
        ]
        for name, original in found[:1]:
            raise LeakageError(
                f"{name} is in the system's training data, as {original}. A system must not judge a speaker "
                "that it learned from. Train again without that speaker."
            )

    def state(self) -> dict[str, Any]:
        return vars(self) | {"marks": np.concatenate(self.marks), "sizes": [len(own) for own in self.marks]}

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Self:
        split = np.split(state["marks"], np.cumsum(state["sizes"])[:-1])
        return cls(state["speakers"], state["names"], split, state["other_files"])
