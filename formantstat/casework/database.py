"""A database of enrolled speakers, to which more can be added without training again."""

import warnings
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from formantstat.acoustics.gathering import Input
from formantstat.acoustics.measurement import Measurement
from formantstat.acoustics.overlap import marks
from formantstat.acoustics.settings import Settings
from formantstat.casework.candidates import Candidates
from formantstat.casework.corpus import Corpus
from formantstat.casework.identification import CAUTION, false_alarm_statement, identify
from formantstat.casework.recordings import Recording
from formantstat.casework.result_file import damage_named
from formantstat.casework.strangers import MOST_STRANGERS, Strangers
from formantstat.errors import FormantstatWarning, InputError
from formantstat.io.archive import read_archive, write_archive
from formantstat.io.cells import as_id, listing, loose_key
from formantstat.io.output import refuse_overwrite
from formantstat.io.tables import Where
from formantstat.speakers.methods import method_class

KIND, _VERSION = "database", 1
_SHORT_ENROLMENT_SECONDS = 3
_AMPLE_TEACHERS = 25


@dataclass(eq=False, repr=False)
class Database:
    """What `enrol` returns and `load` reads. Its rankings are investigative leads, and not evidence."""

    candidates: Candidates
    strangers: Strangers
    marks: dict[str, list[np.ndarray]]
    """For each speaker's files, what is needed to know that speech again."""
    teachers: tuple[str, ...]
    """The speakers whom the method learned from, and who can therefore never stand in as strangers."""
    settings: Settings | None
    origin: str
    frame_seconds: float
    high_hz: float | None
    """Where the spectrum of the first speakers' recordings typically ends, if that is known."""
    inputs: list[Path] = field(default_factory=list)
    """The files that it was just made from, which saving must not overwrite."""

    @property
    def speakers(self) -> list[str]:
        """The ids of those who are enrolled."""
        return sorted(self.candidates.speakers)

    def identify(self, inputs: Input | Sequence[Input], **options: Any) -> pd.DataFrame:
        """Rank the speakers for each clip. See `formantstat.identify` for the options and the columns."""
        return identify(self, inputs, **options)

    def add(
        self,
        manifest: Input,
        *,
        where: Where | None = None,
        formant_set: str | None = None,
        cache: bool = True,
        skip_bad: bool = False,
    ) -> None:
        """Enrol further speakers. The others' scores stay the same, and the false alarms are updated."""
        corpus, method = Corpus.open(manifest, where, formant_set), self.candidates.method
        present = set(map(loose_key, self.candidates.speakers))
        if again := {one.speaker for one in corpus.gathered.entries if loose_key(one.speaker) in present}:
            raise InputError(
                f"Already enrolled: {listing(sorted(again))}. To enrol them on other speech, remove them "
                "first; if they are other people, give them other ids."
            )
        results = corpus.measure(self.settings or Settings(), {}, cache=cache)
        recordings = by_speaker(corpus, results, method.features, method.min_frames, skip_bad=skip_bad)
        require_origin(recordings, self.origin)
        added = Candidates.of(method, recordings)
        everyone = self.candidates.joined(added)
        known = {*self.teachers, *self.strangers.frames}
        fresh = [one for one in recordings if one.speaker not in known]
        further = Strangers.of(fresh[: MOST_STRANGERS - len(self.strangers.frames)], everyone)
        self.candidates, self.strangers = everyone, self.strangers.meeting(added).joined(further)
        self.marks |= marks_by_speaker(recordings)
        self.inputs += corpus.gathered.files

    def remove(self, speakers: str | Iterable[str]) -> None:
        """Delete these speakers' templates and frames. What the method learned from them in bulk remains."""
        removed = set(map(as_id, speakers if pd.api.types.is_list_like(speakers) else [speakers]))
        if unknown := removed - set(self.candidates.speakers):
            raise InputError(
                f"Not enrolled: {listing(sorted(unknown))}. The speakers are {listing(self.speakers)}."
            )
        if len(removed) == len(self.candidates.speakers):
            raise InputError("That would leave no speaker. Add the new ones first, or delete the database.")
        remaining = self.candidates.without(removed)
        self.candidates, self.strangers = remaining, self.strangers.without(removed, remaining)
        self.marks = {speaker: self.marks[speaker] for speaker in remaining.speakers}

    def summary(self) -> str:
        """What it holds and how its false alarms were measured, as text."""
        method = self.candidates.method
        heading = f"Database: {len(self.speakers):,} speakers, method {method.name}"
        taught = f"The method learned from {len(self.teachers)} speaker(s)."
        if len(self.teachers) < _AMPLE_TEACHERS:
            taught += " It does better with more: enrol again with other people as a --background."
        lines = [f"{heading} on {listing(method.features)}", taught, false_alarm_statement(self), CAUTION]
        return "\n".join(lines)

    __repr__ = summary

    def save(self, path: str | Path, *, overwrite: bool = True) -> None:
        """Write it to one file, whole or not at all."""
        refuse_overwrite([path], self.inputs, overwrite=True)
        state = {
            "method_name": self.candidates.method.name,
            "method": self.candidates.method.state(),
            "speakers": self.candidates.speakers,
            "templates": self.candidates.templates,
            "strangers": self.strangers.state(),
            "marks": np.concatenate([one for own in self.marks.values() for one in own]),
            "mark_counts": {speaker: [len(one) for one in own] for speaker, own in self.marks.items()},
            "teachers": self.teachers,
            "settings": self.settings and self.settings.state(),
            "origin": self.origin,
            "frame_seconds": self.frame_seconds,
            "high_hz": self.high_hz,
        }
        write_archive(path, KIND, _VERSION, state, overwrite=overwrite)


def load_database(path: str | Path) -> Database:
    """Read a database that `save` or `formantstat enrol` wrote. No code in the file is run."""
    _, state = read_archive(path, KIND, _VERSION)
    with damage_named(path, "saved database"):
        method = method_class(state["method_name"]).from_state(state["method"])
        counts = state["mark_counts"]
        pieces = iter(np.split(state["marks"], np.cumsum([one for own in counts.values() for one in own])))
        return Database(
            Candidates(method, tuple(state["speakers"]), state["templates"]),
            Strangers.from_state(state["strangers"]),
            {speaker: [next(pieces) for _ in own] for speaker, own in counts.items()},
            tuple(state["teachers"]),
            state["settings"] and Settings.from_state(state["settings"]),
            state["origin"],
            float(state["frame_seconds"]),
            state["high_hz"] and float(state["high_hz"]),
        )


def by_speaker(
    corpus: Corpus,
    results: Sequence[Measurement | InputError],
    features: Sequence[str],
    least: int,
    *,
    skip_bad: bool,
) -> list[Recording]:
    """All of each speaker's speech as one recording, in an order that the content decides."""
    parts: dict[str, list[tuple[str, Measurement]]] = defaultdict(list)
    for one in corpus.recordings(results, features, least, skip_bad=skip_bad)[0]:
        parts[one.speaker] += zip(one.part_names, one.parts, strict=True)
    pooled = sorted((Recording.join(own, speaker) for speaker, own in parts.items()), key=lambda r: r.digest)
    owners: dict[str, str] = {}
    for one in pooled:
        for part in one.parts:
            if (owner := owners.setdefault(part.fingerprint, one.speaker)) != one.speaker:
                message = f"{owner} and {one.speaker} are enrolled on the same speech. Check the ids."
                warnings.warn(message, FormantstatWarning, stacklevel=3)
    if short := sorted(one.speaker for one in pooled if one.seconds < _SHORT_ENROLMENT_SECONDS):
        warnings.warn(
            f"These speakers have under {_SHORT_ENROLMENT_SECONDS} s of vowels, so they will often be "
            f"missed: {listing(short)}. Enrol about 30 s of each one's speech.",
            FormantstatWarning,
            stacklevel=3,
        )
    return pooled


def marks_by_speaker(recordings: Sequence[Recording]) -> dict[str, list[np.ndarray]]:
    return {one.speaker: [marks(part) for part in one.parts] for one in recordings}


def require_origin(recordings: Sequence[Recording], origin: str) -> None:
    """Stop unless these recordings, which were measured alike, were measured as the enrolled ones were."""
    if (found := recordings[0].parts[0].origin) != origin:
        raise InputError(
            f"{recordings[0].name} was measured by {found} and the enrolled speakers by {origin}, and that "
            "difference would be taken for one between voices. Give audio for all, or tables from one tool."
        )
