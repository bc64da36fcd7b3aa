"""Compute a saved result again from its inputs, and say what differs."""

import math
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from formantstat.casework.case_file import read_case
from formantstat.casework.comparison import Comparison, compare
from formantstat.casework.result_file import damage_named, read_result, result_path
from formantstat.casework.setup import ROLES
from formantstat.casework.system import load
from formantstat.errors import InputError
from formantstat.io.files import file_sha256
from formantstat.io.source import Source

TOLERANCE = 1e-6
_FIGURES = (
    "log10_lr",
    "log10_lr_unbounded",
    "score",
    "statement",
    "reportable",
    "optimistic",
    "engine",
    "seed",
    "system",
)


@dataclass(frozen=True, eq=False, repr=False)
class Rerun:
    """It `agrees` if the same files give the same figures, even with other versions of the software."""

    result: Comparison
    differences: list[str]
    other_versions: list[str]

    @property
    def agrees(self) -> bool:
        return not self.differences

    def summary(self) -> str:
        verdict = (
            "The rerun agrees with the saved result."
            if self.agrees
            else "The rerun differs from the saved result:"
        )
        lines = [verdict, *(f"  {line}" for line in self.differences)]
        if self.other_versions:
            lines += ["The software has changed:", *(f"  {line}" for line in self.other_versions)]
        return "\n".join([*lines, self.result.summary()])

    __repr__ = summary


def rerun(result: str | Path) -> Rerun:
    """Measure and compare again, without the cache. The files may have moved with the result."""
    path = result_path(Path(result))
    saved = read_result(path)
    with damage_named(path):
        inputs = saved["inputs"]
        places = {
            name: _locate(name, sha256, inputs["folder"], path) for name, sha256 in inputs["sha256"].items()
        }
        known, questioned = ([_moved(state, places) for state in inputs[role]] for role in ROLES)
        system_path, case = places[inputs["system"]], read_case(saved["case"])
        before = {name: saved[name] for name in _FIGURES}
        versions = dict(saved["versions"])
    differences = [
        f"{places[name]} has changed: its SHA-256 was {sha256[:12]}... and is {now[:12]}..."
        for name, sha256 in inputs["sha256"].items()
        if (now := file_sha256(places[name])) != sha256
    ]
    again = compare(load(system_path), known, questioned, case, ({}, {}), cache=False)
    record = again.record()
    return Rerun(again, differences + _changes(before, record), _changes(versions, record["versions"]))


def _locate(name: str, sha256: str, folder: str, result: Path) -> Path:
    """Where it was or, for a case that was moved or copied whole, the same place as seen from the result."""
    beside = Path(os.path.normpath(result.absolute().parent / os.path.relpath(name, folder)))
    found = [path for path in (beside, Path(name)) if path.is_file()]
    if not found:
        raise InputError(f"{name}, an input of {result}, is missing. Put it back there, or at {beside}.")
    return next((path for path in found if file_sha256(path) == sha256), found[0])


def _moved(state: Mapping[str, Any], places: Mapping[str, Path]) -> Source:
    return Source.from_state(
        {**state, **{key: places.get(state[key], state[key]) for key in ("path", "textgrid")}}
    )


def _changes(before: Mapping[str, Any], now: Mapping[str, Any], prefix: str = "") -> list[str]:
    changes = []
    for name, was in before.items():
        value = now.get(name)
        if isinstance(was, Mapping) and isinstance(value, Mapping):
            changes += _changes(was, value, f"{prefix}{name}.")
        elif not _same(was, value):
            changes.append(f"{prefix}{name} was {was!r} and is {value!r}.")
    return changes


def _same(was: Any, value: Any) -> bool:
    if isinstance(was, float) and isinstance(value, float):
        return math.isclose(was, value, rel_tol=TOLERANCE, abs_tol=TOLERANCE)
    return was == (list(value) if isinstance(value, tuple) else value)
