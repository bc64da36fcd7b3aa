"""One side of a case: the files that the user names, measured as the system requires."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Self

import pandas as pd

from formantstat.acoustics.gathering import Gathered, Input, gather, keep_good
from formantstat.acoustics.measurement import Measurement
from formantstat.acoustics.settings import Settings
from formantstat.casework.recordings import Recording
from formantstat.casework.scope import Check
from formantstat.casework.setup import Setup
from formantstat.errors import InputError
from formantstat.io.cells import listing
from formantstat.io.files import file_sha256
from formantstat.io.source import Source

_SELECTORS = [one.name for one in fields(Source)][1:]


@dataclass(frozen=True, eq=False)
class Exhibit:
    """`recording.frames` are the frames that are compared, and `recording.parts` each file's measurement."""

    role: str
    recording: Recording
    given: tuple[Source | pd.DataFrame, ...]
    """What the user named, which is what a rerun reads."""
    hashes: dict[Path, str]
    """The SHA-256 of every file that was read."""
    alike: Check
    """Whether it was measured as the system's own recordings were."""

    @property
    def frames(self) -> pd.DataFrame:
        return self.recording.frames

    @classmethod
    def measure(
        cls,
        role: str,
        given: Sequence[Source | pd.DataFrame],
        lists: Sequence[Gathered],
        setup: Setup,
        features: Sequence[str],
        *,
        cache: bool,
    ) -> Self:
        side, named, fresh = setup.sides[role], [], []
        for listed in lists:
            channels = [side.case_channel] * len(listed.entries)
            results = listed.results(setup.settings or Settings(), cache=cache, channels=channels)
            for (entry, part), ready in zip(
                keep_good(listed.entries, results, skip_bad=False), listed.ready, strict=True
            ):
                named.append((entry.name, part.complete(features) if part.origin == setup.origin else part))
                fresh.append(part.kind == "audio" and not ready)
        recording = Recording.join(named).cut(side.seconds)
        hashes = {
            file.absolute(): file_sha256(file) for listed in lists for file in listed.files if file.is_file()
        }
        return cls(
            role, recording, tuple(given), hashes, _measured_alike(role, recording.parts, all(fresh), setup)
        )


def name_inputs(
    role: str, inputs: Input | Sequence[Input], part: Mapping[str, Any]
) -> list[Source | pd.DataFrame]:
    """Each input with the chosen part of it."""
    items = [inputs] if isinstance(inputs, str | Path | Source | pd.DataFrame) else list(inputs)
    if not items or (role == "questioned" and len(items) > 1):
        raise InputError(
            f"{len(items)} {role} recordings were given. Give one or more known recordings, and one "
            "questioned recording at a time, as pooling them would assume that they have one speaker."
        )
    if unknown := [name for name in part if name not in _SELECTORS]:
        raise InputError(f"{role}_part has {listing(unknown)}. Choose from: {', '.join(_SELECTORS)}.")
    part = {name: value for name, value in part.items() if value is not None}
    named: list[Source | pd.DataFrame] = []
    for item in items:
        if isinstance(item, pd.DataFrame):
            if part:
                raise InputError(f"{listing(part)} cannot choose from a DataFrame. Select its rows first.")
            named.append(item)
        elif isinstance(item, str | Path | Source):
            own: dict[str, Any] = item.state() if isinstance(item, Source) else {"path": item}
            named.append(Source(**part | {name: value for name, value in own.items() if value is not None}))
        else:
            raise InputError(
                f"The {role} recording is {type(item).__name__}. Give a file's path or a DataFrame."
            )
    return named


def list_recordings(role: str, given: Source | pd.DataFrame) -> Gathered:
    """The recordings in one input, which must be one speaker's."""
    part = {} if isinstance(given, pd.DataFrame) else {name: getattr(given, name) for name in _SELECTORS}
    listed = gather(given, **part)
    speakers = {entry.speaker for entry in listed.entries}
    if len(speakers) > 1 or (role == "questioned" and len(listed.entries) > 1 and speakers == {""}):
        name = "The DataFrame" if isinstance(given, pd.DataFrame) else given.path
        held = speakers if len(speakers) > 1 else [entry.name for entry in listed.entries]
        raise InputError(
            f"{name} holds several speakers or unlabelled recordings ({listing(sorted(held), 4)}), which "
            f"must not be pooled as the {role} speaker. Take one out first, as in: formantstat measure TABLE "
            "--where speaker=NAME --out FILE."
        )
    return listed


def _measured_alike(role: str, parts: Sequence[Measurement], from_audio: bool, setup: Setup) -> Check:
    found, needed = f"by {' and '.join(sorted({part.origin for part in parts}))}", f"by {setup.origin}"
    if channel := setup.sides[role].case_channel:
        through = f", after {channel.describe()}"
        found, needed = found + through * from_audio, needed + through
    remedy = (
        "Give the audio, or train a system on tables that were measured like this one."
        if setup.settings
        else "Measure it with the tool and settings of the reference tables, or train a system on audio."
    )
    return Check(role, "measurement", found, needed, found == needed, remedy)
