"""Many speakers' recordings: choose them by condition, measure them, and account for those left out."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from formantstat.acoustics.channel import Channel
from formantstat.acoustics.gathering import Gathered, Input, gather, keep_good
from formantstat.acoustics.measurement import Measurement
from formantstat.acoustics.measuring import assess_sources
from formantstat.acoustics.quality import Quality
from formantstat.acoustics.settings import Settings
from formantstat.casework.recordings import Recording, group_recordings, occasion
from formantstat.errors import InputError
from formantstat.io.cells import as_id, listing
from formantstat.io.files import file_kind
from formantstat.io.manifest import Entry
from formantstat.io.tables import Where
from formantstat.speakers.protocol import Options, SpeakerMethod


@dataclass(frozen=True)
class Omission:
    """A recording that was listed and not used. It is `skipped` if it was bad, and not merely spare."""

    name: str
    reason: str
    skipped: bool = False


@dataclass(frozen=True)
class Corpus:
    """`name` says where the recordings were listed, and `omitted` which of them have been left out so far."""

    name: str
    gathered: Gathered
    omitted: tuple[Omission, ...] = ()

    @classmethod
    def open(cls, listed: Input, where: Where | None = None, formant_set: str | None = None) -> Self:
        """From a manifest, a folder, or a table or DataFrame of frames."""
        name = "a data frame" if isinstance(listed, pd.DataFrame) else str(listed)
        if where:
            wanted = (f"{column} is {' or '.join(map(str, np.ravel(one)))}" for column, one in where.items())
            name += " where " + " and ".join(wanted)
        return cls(name, gather(listed, where=where, need_speaker=True, formant_set=formant_set))

    @property
    def conditions(self) -> set[str | None]:
        return {entry.condition for entry in self.gathered.entries}

    @property
    def has_audio(self) -> bool:
        """Whether the recordings are audio, which can be passed through a channel, and not tables."""
        if not any(self.gathered.ready):
            for entry in self.gathered.entries:
                with suppress(InputError):
                    return file_kind(entry.source.path) == "audio"
        return False

    def choose_conditions(self, known: str | None, questioned: str | None) -> tuple[str | None, str | None]:
        """The known and the questioned condition, which need naming only if there is a choice."""
        present = listing(sorted(condition or "(empty)" for condition in self.conditions))
        if known is None or questioned is None:
            if len(self.conditions) > 1:
                raise InputError(
                    f"{self.name} has recordings in several conditions ({present}). Say which is like the "
                    "known recording and which like the questioned one, with --known-condition and "
                    "--questioned-condition."
                )
            (only,) = self.conditions
            known, questioned = known or only, questioned or only
        known, questioned = (None if one is None else as_id(one) for one in (known, questioned))
        for condition in (known, questioned):
            if condition not in self.conditions:
                found = "It has no condition column" if self.conditions == {None} else f"It has {present}"
                raise InputError(
                    f"{self.name} has no recording in the condition {condition!r}. {found}; "
                    "check the spelling, or add such recordings."
                )
        return known, questioned

    def within(self, conditions: Collection[str | None]) -> Self:
        """Only the recordings in these conditions."""
        rows = list(zip(self.gathered.entries, self.gathered.ready, strict=True))
        kept = [row for row in rows if row[0].condition in conditions]
        others = [
            Omission(entry.name, f"It is in another condition ({entry.condition or 'none is given'}).")
            for entry, _ in rows
            if entry.condition not in conditions
        ]
        gathered = replace(self.gathered, entries=[row[0] for row in kept], ready=[row[1] for row in kept])
        return replace(self, gathered=gathered, omitted=(*self.omitted, *others))

    def qualities(self, condition: str | None, *, cache: bool) -> list[Quality]:
        """The quality of the audio in one condition. Bad files are left for measuring to name."""
        chosen = self.within([condition]).gathered
        audio = [entry.source for entry, ready in zip(chosen.entries, chosen.ready, strict=True) if not ready]
        return [one for one in assess_sources(audio, cache=cache) if isinstance(one, Quality)]

    def measure(
        self, settings: Settings, channels: Mapping[str | None, Channel | None], *, cache: bool
    ) -> list[Measurement | InputError]:
        """Each recording's measurement, through its condition's channel, or why there is none."""
        entries = self.gathered.entries
        wanted = [channels.get(entry.condition) for entry in entries]
        results = self.gathered.results(settings, cache=cache, channels=wanted)
        for at, (entry, channel, result) in enumerate(zip(entries, wanted, results, strict=True)):
            if (
                channel
                and isinstance(result, Measurement)
                and (self.gathered.ready[at] or result.kind != "audio")
            ):
                results[at] = InputError(
                    f"{entry.name} is a table of formants, so it cannot be passed through "
                    f"{channel.describe()} as the others are. List its audio instead."
                )
        return results

    def recordings(
        self,
        results: Sequence[Measurement | InputError],
        features: Sequence[str],
        least: int,
        *,
        skip_bad: bool,
    ) -> tuple[list[Recording], list[Omission]]:
        """The recordings with `least` frames of these features, and all that were left out.

        A bad file stops the run unless it may be skipped. So do frames that were measured in different ways.
        """
        entries, checked = self.gathered.entries, [_complete(result, features) for result in results]
        frames: Counter[tuple[str | None, ...]] = Counter()
        for entry, result in zip(entries, checked, strict=True):
            frames[occasion(entry)] += len(result.frames) if isinstance(result, Measurement) else 0
        skipped = []
        for at, entry in enumerate(entries):
            if isinstance(checked[at], Measurement) and frames[occasion(entry)] < least:
                checked[at] = InputError(
                    f"{entry.name} has {frames[occasion(entry)]} usable frames, and {least} are needed. "
                    "Use a longer stretch of speech."
                )
            if isinstance(checked[at], InputError):
                skipped.append(Omission(entry.name, str(checked[at]), skipped=True))
        good = keep_good(entries, checked, skip_bad=skip_bad)
        _require_one_origin(good)
        return group_recordings(good), [*skipped, *self.omitted]


def shared_features(
    results: Sequence[Measurement | InputError], method: type[SpeakerMethod], options: Options
) -> tuple[str, ...]:
    """The features that the user named, or else those of the method's that every recording mostly has."""
    wanted = [name for name in options.features or method.usual_features if options.f0 or name != "F0"]
    tables = [result.frames for result in results if isinstance(result, Measurement)]
    shared = [
        name for name in wanted if all(name in one and 2 * one[name].count() > len(one) for one in tables)
    ]
    return tuple(wanted if options.features else shared)


def _require_one_origin(measured: Sequence[tuple[Entry, Measurement]]) -> None:
    examples = {measurement.origin: entry.name for entry, measurement in measured}
    if len(examples) > 1:
        ways = "; ".join(f"{name} by {origin}" for origin, name in sorted(examples.items()))
        raise InputError(
            f"The recordings were measured in different ways ({ways}), and that difference would be taken "
            "for one between voices. List the audio of them all, or tables from one tool."
        )


def _complete(result: Measurement | InputError, features: Sequence[str]) -> Measurement | InputError:
    try:
        return result if isinstance(result, InputError) else result.complete(features)
    except InputError as error:
        return error
