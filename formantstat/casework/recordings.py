"""A recording: one speaker's frames from one session in one condition, out of one file or several."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from formantstat.acoustics.measurement import Measurement
from formantstat.acoustics.quality import Quality
from formantstat.errors import InputError
from formantstat.io.manifest import Entry


@dataclass(frozen=True, eq=False)
class Recording:
    """`frames` are those that are used, which may be fewer than its `parts` hold."""

    name: str
    speaker: str
    session: str | None
    condition: str | None
    parts: tuple[Measurement, ...]
    part_names: tuple[str, ...]
    frames: pd.DataFrame

    @classmethod
    def join(
        cls,
        named: Sequence[tuple[str, Measurement]],
        speaker: str = "",
        session: str | None = None,
        condition: str | None = None,
    ) -> Self:
        """Join files in an order that their content decides, so that the order given changes nothing."""
        names, parts = zip(*sorted(named, key=lambda pair: pair[1].fingerprint), strict=True)
        frames = pd.concat([part.frames for part in parts], join="inner", ignore_index=True)
        return cls(" + ".join(sorted(names)), speaker, session, condition, parts, names, frames)

    @cached_property
    def digest(self) -> str:
        """An identity that depends on the content and not on any name."""
        return hashlib.sha256("".join(part.fingerprint for part in self.parts).encode()).hexdigest()

    @property
    def seconds(self) -> float:
        """Its seconds of vowels."""
        return len(self.frames) * self._seconds_a_frame

    @property
    def qualities(self) -> list[Quality]:
        """The quality of each of its files that is audio."""
        return [part.quality for part in self.parts if part.quality]

    @property
    def _seconds_a_frame(self) -> float:
        return sum(part.vowel_seconds for part in self.parts) / max(1, sum(len(p.frames) for p in self.parts))

    def cut(self, seconds: float | None) -> Self:
        """Its first `seconds` of vowels, or all. Each file and each labelled vowel keeps its share."""
        if seconds is None or seconds >= self.seconds:
            return self
        lengths = [len(part.frames) for part in self.parts]
        whole = sum(lengths) == len(self.frames)
        files = np.repeat(np.arange(len(lengths)), lengths) if whole else np.zeros(len(self.frames))
        groups = self.frames.groupby([files, *["vowel"] * ("vowel" in self.frames)], dropna=False)
        progress = (groups.cumcount() / groups.transform("size")).to_numpy()
        kept = np.argsort(progress, kind="stable")[: round(seconds / self._seconds_a_frame)]
        return replace(self, frames=self.frames.iloc[np.sort(kept)])

    def half(self, second: bool) -> Self:
        """Its first or second half. Tokens are halved within each vowel."""
        vowel = self.frames["vowel"] if "vowel" in self.frames else np.zeros(len(self.frames))
        groups = self.frames.groupby(vowel, dropna=False)
        late = groups.cumcount() > groups.cumcount(ascending=False)
        label = "second half" if second else "first half"
        frames = self.frames[late == second].reset_index(drop=True)
        return replace(self, name=f"{self.name} ({label})", frames=frames)


def occasion(entry: Entry) -> tuple[str, str | None, str | None]:
    """What the files of one recording have in common."""
    return entry.speaker, entry.session, entry.condition


def group_recordings(measured: Sequence[tuple[Entry, Measurement]]) -> list[Recording]:
    """Join the files that share a speaker, a session and a condition."""
    _require_sessions_throughout([entry for entry, _ in measured])
    groups: dict[tuple[str, str | None, str | None], list[tuple[str, Measurement]]] = defaultdict(list)
    for entry, measurement in measured:
        groups[occasion(entry)].append((entry.name, measurement))
    recordings = [Recording.join(named, *key) for key, named in groups.items()]
    return sorted(recordings, key=lambda recording: recording.digest)


def _require_sessions_throughout(entries: Sequence[Entry]) -> None:
    with_session = {entry.speaker for entry in entries if entry.session is not None}
    unclear = [entry for entry in entries if entry.session is None and entry.speaker in with_session]
    if unclear:
        rows = "\n".join(f"  row {entry.row}: {entry.name}" for entry in unclear)
        raise InputError(
            "These rows have no session, though other rows of their speakers do, so they might be "
            f"the same occasion as one of those. Fill in the session column.\n{rows}"
        )
