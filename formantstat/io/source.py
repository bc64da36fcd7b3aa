"""Which part of which file is meant by "a recording"."""

import math
import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Self

from formantstat.errors import InputError

_SIDES = {"left": 1, "l": 1, "right": 2, "r": 2}


@dataclass(frozen=True)
class Source:
    """A file of audio or formants, and the part of it to use.

    `channel` counts from 1. `start` and `end` are seconds from the beginning of the file. `tier` and `labels`
    choose intervals of `textgrid`. `formant_set` chooses among the sets of formants in a table.
    """

    path: Path
    channel: int | None = None
    start: float | None = None
    end: float | None = None
    textgrid: Path | None = None
    tier: str | None = None
    labels: tuple[str, ...] | None = None
    formant_set: str | None = None

    def __post_init__(self) -> None:
        tidy = {
            "path": Path(self.path),
            "channel": _channel_number(self.channel),
            "start": _seconds(self.start, "start"),
            "end": _seconds(self.end, "end"),
            "textgrid": None if self.textgrid is None else Path(self.textgrid),
            "tier": None if self.tier is None else str(self.tier),
            "labels": _labels(self.labels),
        }
        for name, value in tidy.items():
            object.__setattr__(self, name, value)
        if self.end is not None and self.end <= (self.start or 0):
            raise InputError(f"end ({self.end:g} s) must be later than start ({self.start or 0:g} s).")
        if self.textgrid is None and (self.tier is not None or self.labels is not None):
            raise InputError("A tier or labels were given without a TextGrid. Name the textgrid too.")

    @property
    def files(self) -> list[Path]:
        """The files that it reads."""
        return [self.path] if self.textgrid is None else [self.path, self.textgrid]

    def absolute(self) -> Self:
        """The same recording, whatever the working folder."""
        return replace(
            self, path=self.path.absolute(), textgrid=self.textgrid.absolute() if self.textgrid else None
        )

    def selection(self) -> str:
        """The chosen part in words, or "" for the whole file."""
        parts = []
        if self.channel is not None:
            parts.append(f"channel {self.channel}")
        if self.start is not None or self.end is not None:
            parts.append(f"{self.start or 0:.10g} s to " + (f"{self.end:.10g} s" if self.end else "the end"))
        if self.textgrid is not None:
            parts.append(self.textgrid.name)
        if self.tier is not None:
            parts.append(f"tier {self.tier}")
        if self.labels is not None:
            parts.append("labels " + "|".join(self.labels))
        if self.formant_set is not None:
            parts.append(f"{self.formant_set} formants")
        return ", ".join(parts)

    def state(self) -> dict[str, Any]:
        """The fields as JSON values."""
        return asdict(self) | {
            "path": str(self.path),
            "textgrid": None if self.textgrid is None else str(self.textgrid),
            "labels": None if self.labels is None else list(self.labels),
        }

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Self:
        """The inverse of `state`."""
        return cls(**state)


def _channel_number(channel: Any) -> int | None:
    if channel is None:
        return None
    text = str(channel).strip().lower()
    if text in _SIDES:
        return _SIDES[text]
    if match := re.fullmatch(r"0*([1-9][0-9]{0,2})([.,]0*)?", text):
        return int(match[1])
    raise InputError(f"channel is {channel!r}. Give the audio channel's number, from 1, or left or right.")


def _seconds(time: Any, name: str) -> float | None:
    if time is None:
        return None
    text = unicodedata.normalize("NFKC", str(time)).strip().removesuffix("s")
    clock = re.fullmatch(r"(?:(\d{1,3}):)?(\d{1,4}):([0-5]\d(?:[.,]\d+)?)", text)
    try:
        if clock:
            return 3600 * int(clock[1] or 0) + 60 * int(clock[2]) + float(clock[3].replace(",", "."))
        seconds = float(text)
    except ValueError:
        seconds = math.nan
    if not 0 <= seconds < math.inf:
        raise InputError(f"{name} is {time!r}. Give seconds from the beginning, such as 83.5 or 1:23.5.")
    return seconds


def _labels(labels: str | Iterable[str] | None) -> tuple[str, ...] | None:
    if labels is None:
        return None
    one_text = isinstance(labels, str) or not isinstance(labels, Iterable)
    listed = re.split(r"[,|]", str(labels)) if one_text else labels
    return tuple(str(label).strip() for label in listed if str(label).strip()) or None
