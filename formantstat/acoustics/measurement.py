"""One recording's frames, with the record of where they came from and how they were measured."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from formantstat.acoustics.quality import Quality
from formantstat.acoustics.settings import Settings
from formantstat.errors import InputError
from formantstat.io.cells import listing
from formantstat.io.source import Source


def origin_of(settings: Settings) -> str:
    """The label of frames that formantstat measured with these settings."""
    return (
        "formantstat " + hashlib.sha256(json.dumps(settings.state(), sort_keys=True).encode()).hexdigest()[:8]
    )


def frames_digest(frames: pd.DataFrame) -> str:
    """A digest of F1 and F2, to the nearest hertz."""
    return hashlib.sha256(np.round(frames[["F1", "F2"]].to_numpy(float)).astype("<i8").tobytes()).hexdigest()


@dataclass(frozen=True, eq=False)
class Measurement:
    """The kept frames of one recording, a row each.

    `kind` is "audio" or "table". `sha256` is of the file's bytes and `fingerprint` of the chosen content.
    `seconds` is the length of the chosen sound, and `dropped` counts the other frames by reason. `quality` is
    that of the audio as recorded. Frames were measured alike only if their `origin` is equal.
    """

    frames: pd.DataFrame
    source: Source
    kind: str
    sha256: str
    fingerprint: str
    seconds: float
    vowel_seconds: float
    dropped: dict[str, int]
    quality: Quality | None
    settings: Settings | None
    origin: str
    notes: tuple[str, ...] = ()

    @property
    def labels(self) -> dict[str, str]:
        """The columns by which a table of its frames can still be checked against a system."""
        return {"measured": self.origin} | ({"audio_quality": self.quality.label()} if self.quality else {})

    def record(self) -> dict[str, Any]:
        """All but the frames, as JSON values."""
        return {
            "source": self.source.state(),
            "kind": self.kind,
            "sha256": self.sha256,
            "fingerprint": self.fingerprint,
            "seconds": self.seconds,
            "vowel_seconds": self.vowel_seconds,
            "dropped": dict(self.dropped),
            "quality": self.quality and self.quality.state(),
            "settings": self.settings and self.settings.state(),
            "origin": self.origin,
            "notes": list(self.notes),
        }

    @classmethod
    def from_record(cls, record: Mapping[str, Any], frames: pd.DataFrame) -> Self:
        """The inverse of `record`."""
        plain = ("kind", "sha256", "fingerprint", "seconds", "vowel_seconds", "dropped", "origin")
        return cls(
            frames=frames,
            source=Source.from_state(record["source"]),
            quality=record["quality"] and Quality.from_state(record["quality"]),
            settings=record["settings"] and Settings.from_state(record["settings"]),
            notes=tuple(record["notes"]),
            **{name: record[name] for name in plain},
        )

    def summary(self) -> str:
        """The net speech, the quality and the dropped frames, in a few lines."""
        dropped = ", ".join(f"{count:,} {reason}" for reason, count in self.dropped.items())
        lines = [
            f"{self.vowel_seconds:.1f} s of vowels in {self.seconds:.1f} s, measured by {self.origin}",
            f"{len(self.frames):,} frames kept; dropped: {dropped or 'none'}",
        ]
        return "\n".join(lines + ([self.quality.describe()] if self.quality else []))

    def complete(self, columns: Sequence[str]) -> Self:
        """Only the frames that have all these columns, with the others counted. Tables may lack F0 or F4."""
        if absent := [column for column in columns if column not in self.frames]:
            raise InputError(
                f"{self.source.path} has no {listing(absent)}. Measure its audio, or use other features."
            )
        missing = self.frames[list(columns)].isna()
        whole = ~missing.any(axis=1)
        if whole.all():
            return self
        reason = "missing " + listing(missing.columns[missing.any()])
        return replace(
            self,
            frames=self.frames[whole].reset_index(drop=True),
            vowel_seconds=self.vowel_seconds * float(whole.mean()),
            dropped=self.dropped | {reason: int((~whole).sum())},
        )
