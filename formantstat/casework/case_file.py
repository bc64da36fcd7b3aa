"""The details and propositions of a case, from a TOML file or a mapping."""

import os
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from formantstat.errors import InputError
from formantstat.evidence.verbal import DEFAULT_SCALE, VerbalScale

SAME_SPEAKER = "The speaker in the questioned recording is the known speaker."
DIFFERENT_SPEAKER = (
    "The speaker in the questioned recording is not the known speaker, "
    "but some other speaker from the relevant population."
)

CaseSource = str | os.PathLike[str] | Mapping[str, Any] | None


@dataclass(frozen=True)
class CaseDetails:
    """`details` are the user's own headings and text, such as a reference and the examiner."""

    same_speaker: str = SAME_SPEAKER
    different_speaker: str = DIFFERENT_SPEAKER
    details: dict[str, str] = field(default_factory=dict)
    scale: VerbalScale = DEFAULT_SCALE

    def state(self) -> dict[str, Any]:
        """As a case file would have it."""
        propositions = {"same_speaker": self.same_speaker, "different_speaker": self.different_speaker}
        return {"details": self.details, "propositions": propositions, "verbal_scale": self.scale.state()}


def read_case(source: CaseSource) -> CaseDetails:
    """Read `[details]`, `[propositions]` and `[verbal_scale]`, all optional."""
    if source is None:
        return CaseDetails()
    if isinstance(source, Mapping):
        return _checked(source, "The case")
    try:
        return _checked(tomllib.loads(Path(source).read_text("utf-8-sig")), str(source))
    except FileNotFoundError:
        raise InputError(f"{source}: no such case file. Check the path.") from None
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(
            f'{source} is not a TOML file in UTF-8 ({error}). Its lines look like: examiner = "text"'
        ) from None


def _checked(content: Mapping[str, Any], name: str) -> CaseDetails:
    tables = {key: dict(value) for key, value in content.items() if isinstance(value, Mapping)}
    propositions = tables.pop("propositions", {})
    scale = tables.pop("verbal_scale", None)
    details = {key: value for key, value in content.items() if not isinstance(value, Mapping)}
    details |= tables.pop("details", {})
    for misplaced in details.keys() & {"same_speaker", "different_speaker"}:
        propositions[misplaced] = details.pop(misplaced)
    if unknown := [*tables, *(propositions.keys() - {"same_speaker", "different_speaker"})]:
        raise InputError(
            f"{name}: {', '.join(unknown)} is not understood. A case has [details], [verbal_scale], and "
            "[propositions] with same_speaker and different_speaker."
        )
    return CaseDetails(
        same_speaker=str(propositions.get("same_speaker", SAME_SPEAKER)),
        different_speaker=str(propositions.get("different_speaker", DIFFERENT_SPEAKER)),
        details={key: str(value) for key, value in details.items()},
        scale=DEFAULT_SCALE if scale is None else VerbalScale.from_state(scale),
    )
