"""The durations and channels that a system is to be validated for."""

import math
from dataclasses import dataclass
from pathlib import Path

from formantstat.acoustics.quality import Quality
from formantstat.casework.comparison import Comparison
from formantstat.casework.result_file import damage_named, read_result
from formantstat.casework.setup import ROLES
from formantstat.errors import InputError


@dataclass(frozen=True)
class Target:
    """For "known" and "questioned": any seconds of vowels, and the quality of any case's files."""

    seconds: dict[str, float | None]
    qualities: dict[str, list[Quality]]


def read_target(
    case: str | Path | Comparison | None, known_seconds: float | None, questioned_seconds: float | None
) -> Target:
    """Durations that are given take the place of the case's."""
    seconds = dict(zip(ROLES, (known_seconds, questioned_seconds), strict=True))
    for role, given in seconds.items():
        if given is not None and not (isinstance(given, int | float) and 0 < given < math.inf):
            raise InputError(f"{role}_seconds is {given!r}. Give the seconds of vowels to use, above zero.")
    qualities: dict[str, list[Quality]] = {role: [] for role in ROLES}
    if case is not None:
        result = case.record() if isinstance(case, Comparison) else read_result(Path(case))
        with damage_named(case):
            for role in ROLES:
                files = result[role]["files"]
                seconds[role] = seconds[role] or sum(file["vowel_seconds"] for file in files)
                qualities[role] = [Quality.from_state(file["quality"]) for file in files if file["quality"]]
    return Target(seconds, qualities)
