"""Options that choose recordings, and parts of them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from formantstat.errors import InputError

WhereOption = Annotated[
    list[str] | None,
    Parameter(negative=(), help="COLUMN=VALUE: use only those rows of a manifest or table. Repeatable."),
]
Flag = Annotated[bool, Parameter(negative=())]


@Parameter(name="*")
@dataclass(frozen=True)
class Part:
    channel: str | None = None
    """The audio channel: 1, 2, ..., left or right."""
    start: str | None = None
    """Seconds from the beginning, or minutes:seconds."""
    end: str | None = None
    """Likewise, where to stop."""
    textgrid: Path | None = None
    """A Praat TextGrid whose labelled intervals are used."""
    tier: str | None = None
    """The TextGrid's tier, by name or number."""
    labels: str | None = None
    """Use only intervals with these labels, separated by commas."""


def parse_where(conditions: list[str] | None) -> dict[str, list[str]]:
    """COLUMN=VALUE texts as a mapping. Several values for one column are alternatives."""
    where: dict[str, list[str]] = {}
    for condition in conditions or ():
        column, equals, value = condition.partition("=")
        if not (column and equals):
            raise InputError(f"--where {condition} is not COLUMN=VALUE. Write it as in --where sex=M.")
        where.setdefault(column.strip(), []).append(value)
    return where
