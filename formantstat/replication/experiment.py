"""The result of rerunning a published experiment: its tables, its figures' data and the words around them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from formantstat.errors import InputError


@dataclass(frozen=True, eq=False)
class Table:
    """A further table. It is also saved, unrounded, as `name`.csv."""

    name: str
    caption: str
    frame: pd.DataFrame


@dataclass(frozen=True, eq=False)
class Picture:
    """A figure drawn on demand: `plot` is "module:function" in `reporting`, and `data` its arguments."""

    name: str
    caption: str
    plot: str
    data: Mapping[str, Any]


@dataclass(frozen=True, eq=False)
class Section:
    """A heading over paragraphs of plain text, tables and pictures, in the order given."""

    heading: str
    items: Sequence[str | Table | Picture]


@dataclass(frozen=True, eq=False, repr=False)
class Experiment:
    """`text` is plain paragraphs, with a blank line between them. It stands above `results`.

    `labels` and `formats` give a column its heading and its format (such as ".1%") in any of the tables.
    """

    title: str
    text: str
    results: pd.DataFrame
    sections: Sequence[Section] = ()
    settings: Mapping[str, Any] = field(default_factory=dict)
    labels: Mapping[str, str] = field(default_factory=dict)
    formats: Mapping[str, str] = field(default_factory=dict)
    inputs: Sequence[Path] = ()
    """The files that it read, which `save` never replaces."""

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """The further tables, by name."""
        return {item.name: item.frame for item in self._items() if isinstance(item, Table)}

    @property
    def pictures(self) -> dict[str, Picture]:
        """The figures' data, by name."""
        return {item.name: item for item in self._items() if isinstance(item, Picture)}

    def plot(self, name: str) -> Any:
        """The figure of that name."""
        from formantstat.reporting.experiment import draw

        if name not in self.pictures:
            raise InputError(
                f"There is no figure called {name!r}. Choose one of: {', '.join(self.pictures)}."
            )
        return draw(self.pictures[name])

    def readable(self, frame: pd.DataFrame) -> pd.DataFrame:
        """One of the tables as text, with its headings."""

        def text(value: Any, form: str | None) -> str:
            if pd.isna(value):
                return "-"
            if pd.api.types.is_bool(value):
                return "yes" if value else "no"
            if pd.api.types.is_float(value):
                return format(value, form or ".6g")
            return format(value, form or "") if pd.api.types.is_integer(value) else str(value)

        cells = {name: [text(value, self.formats.get(name)) for value in frame[name]] for name in frame}
        return pd.DataFrame(cells).rename(columns=dict(self.labels))

    def summary(self) -> str:
        """The title and the main table."""
        return f"{self.title}\n\n{self.readable(self.results).to_string(index=False)}"

    __repr__ = summary

    def save(self, out_dir: str | Path) -> None:
        """Write results.csv, the further tables and report.html into a folder."""
        from formantstat.reporting.experiment import write_experiment

        write_experiment(self, out_dir)

    def _items(self) -> list[str | Table | Picture]:
        return [item for section in self.sections for item in section.items]
