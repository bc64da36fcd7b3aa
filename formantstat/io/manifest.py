"""Lists of recordings: a manifest table, or a folder laid out as speaker/session/files."""

import os
import unicodedata
import warnings
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd

from formantstat.errors import FormantstatWarning, InputError
from formantstat.io.cells import (
    MISSING,
    SPREADSHEET_ERROR,
    as_id,
    as_text,
    column_key,
    find_columns,
    listing,
    lookalikes,
    read_numbers,
)
from formantstat.io.files import open_input
from formantstat.io.source import Source
from formantstat.io.tables import Where, numbered, read_table, select_rows

MAX_ROWS = 1_000_000
_PROBLEMS_SHOWN = 200

GROUP_SPELLINGS = {
    "speaker": ("speaker", "speakerid", "speakername", "spk", "talker"),
    "session": ("session", "sessionid"),
    "condition": ("condition",),
}
_PATH_KEYS = ("path", "filepath", "file", "filename", "audio")
_SELECTORS = ("channel", "start", "end", "textgrid", "tier", "labels", "formant_set")
_SPELLINGS = (
    {"path": _PATH_KEYS}
    | GROUP_SPELLINGS
    | {name: (column_key(name),) for name in _SELECTORS}
    | {
        name: tuple(name + tail for tail in ("", "s", "sec", "seconds", "time", "times"))
        for name in ("start", "end")
    }
)
# Files that lie beside recordings and are not recordings.
_COMPANIONS = frozenset(
    {".textgrid", ".txt", ".lab", ".eaf", ".md", ".json", ".xml", ".html", ".pdf", ".doc", ".docx"}
    | {".png", ".jpg", ".jpeg", ".db", ".ini", ".log", ".fstat"}
)


@dataclass(frozen=True)
class Entry:
    """One recording in a manifest. `row` is its number as the user sees it; `extra` has other columns."""

    name: str
    row: int
    speaker: str
    session: str | None
    condition: str | None
    source: Source
    extra: dict[str, str] = field(default_factory=dict, hash=False)


def is_manifest_header(keys: set[str]) -> bool:
    """Whether these column keys name a column of files."""
    return not keys.isdisjoint(_PATH_KEYS)


def read_manifest(
    manifest: str | Path | pd.DataFrame, *, where: Where | None = None, need_speaker: bool = True
) -> list[Entry]:
    """The recordings in a manifest file, a DataFrame or a folder, with all problems reported in one error.

    Paths are relative to the manifest, or to the working folder for a DataFrame. `where` maps a column to
    the value, or values, to keep. Without `need_speaker`, a recording with no speaker gets the speaker "".
    """
    if isinstance(manifest, pd.DataFrame):
        table, folder, name = numbered(manifest), Path(), "The manifest"
    elif Path(manifest).is_dir():
        table, folder, name = _list_folder(Path(manifest)), Path(manifest), str(manifest)
    else:
        table, folder, name = read_table(manifest, is_manifest_header), Path(manifest).parent, str(manifest)
    columns = find_columns(table.columns, _SPELLINGS, name)
    for required in ("path", "speaker") if need_speaker else ("path",):
        if required not in columns:
            raise InputError(
                f"{name} has no column {required!r}; it has: {listing(table.columns)}. "
                "A manifest needs a header row with path and speaker, and a row for each recording."
            )
    if not 0 < len(table) <= MAX_ROWS:
        raise InputError(f"{name} lists {len(table):,} recordings. List from 1 to {MAX_ROWS:,}.")
    standard = {written: name for name, written in columns.items()}
    where = {columns.get(column, column): values for column, values in (where or {}).items()}
    table = select_rows(table, where, name).rename(columns=standard)

    entries, found = [], []
    first_rows: dict[Source, int] = {}
    for row, cells in zip(table.index, table.to_dict("records"), strict=True):
        entry, faults = _read_row(row, {str(key): cell for key, cell in cells.items()}, folder, need_speaker)
        if entry is not None:
            first = first_rows.setdefault(replace(entry.source, path=entry.source.path.resolve()), row)
            if first != row:
                faults.append(f"{entry.name} is already in row {first}. Remove one of the two rows.")
            entries.append(entry)
        found += [(row, fault) for fault in faults]
    for column in GROUP_SPELLINGS:
        if column in table:
            found += lookalikes(table[column].map(as_id).items(), column)
    if problems := [f"  row {row}: {fault}" for row, fault in sorted(found, key=lambda problem: problem[0])]:
        hidden = [f"  and {len(problems) - _PROBLEMS_SHOWN} more"] if len(problems) > _PROBLEMS_SHOWN else []
        heading = f"{name} has {len(problems)} problem{'s' * (len(problems) > 1)}:"
        raise InputError("\n".join([heading, *problems[:_PROBLEMS_SHOWN], *hidden]))
    return with_unique_names(entries)


def with_unique_names(entries: list[Entry]) -> list[Entry]:
    """Entries that share a name get their table or selection added to it, and their row if need be."""
    for detail in (_origin_in_words, lambda entry: f"row {entry.row}"):
        counts = Counter(entry.name for entry in entries)
        entries = [
            replace(entry, name=f"{entry.name} [{detail(entry)}]") if counts[entry.name] > 1 else entry
            for entry in entries
        ]
    return entries


def _origin_in_words(entry: Entry) -> str:
    file = entry.source.path.name
    parts = ["" if entry.name.endswith(file) else f"in {file}", entry.source.selection()]
    return ", ".join(filter(None, parts)) or "whole"


def optional_id(cell: Any) -> str | None:
    """A session or condition; None if the cell is empty or holds R's or a spreadsheet's missing value."""
    text = as_id(cell)
    return None if text in ("", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL") else text


def _read_row(
    row: int, cells: Mapping[str, Any], folder: Path, need_speaker: bool
) -> tuple[Entry | None, list[str]]:
    faults = []
    speaker, written = as_id(cells.get("speaker")), as_text(cells["path"])
    if need_speaker and not speaker:
        faults.append(
            f"{written or 'the row'} has no speaker. Fill it in or, in a folder, use speaker/session/file."
        )
    chosen: dict[str, Any] = {name: optional_id(cells.get(name)) for name in _SELECTORS}
    for name in _SELECTORS:
        # Taken as empty, a failed formula would choose the whole file, and so other people's speech.
        if SPREADSHEET_ERROR.fullmatch(text := as_text(cells.get(name))):
            faults.append(f"{name} is the spreadsheet error {text}. Correct the cell, or empty it.")
            chosen[name] = None
    for name in ("channel", "start", "end", "textgrid"):
        if (chosen[name] or "").lower() in MISSING:
            chosen[name] = None
    if not written:
        return None, [*faults, "the path is empty. Fill it in or remove the row."]
    path = _locate(written, folder)
    chosen["textgrid"] = chosen["textgrid"] and _locate(chosen["textgrid"], folder)
    for file in filter(None, (path, chosen["textgrid"])):
        try:
            if not file.is_file():
                open_input(file)
        except InputError as error:
            faults.append(str(error))
        except OSError as error:
            faults.append(f"{str(file)[:200]} cannot be read: {error.strerror}.")
    for name in ("start", "end"):
        if "," in (chosen[name] or "") and ":" not in chosen[name]:
            try:
                chosen[name] = read_numbers(pd.DataFrame({name: [chosen[name]]}), "").iloc[0, 0]
            except InputError:
                faults.append(
                    f"{name} is {chosen[name]!r}, which is unclear. Write seconds with a decimal point."
                )
                chosen[name] = None
    try:
        source = Source(path, **chosen)
    except InputError as error:
        return None, [*faults, str(error)]
    if faults:
        return None, faults
    extra = {name: as_text(cell) for name, cell in cells.items() if name not in _SPELLINGS}
    session, condition = optional_id(cells.get("session")), optional_id(cells.get("condition"))
    return Entry(written, row, speaker, session, condition, source, extra), []


def _locate(written: str, folder: Path) -> Path:
    """The file that a cell names, even if the manifest was made on Windows or macOS."""
    slashed = written.replace("\\", "/")
    spellings = (written, *(unicodedata.normalize(form, slashed) for form in ("NFC", "NFD")))
    paths = (folder / os.path.expanduser(spelling) for spelling in spellings)  # noqa: PTH111
    return next(filter(os.path.exists, paths), folder / slashed)


def _list_folder(folder: Path) -> pd.DataFrame:
    files = []
    for parent, children, names in os.walk(folder, followlinks=True):
        here = Path(parent)
        above = {ancestor.resolve() for ancestor in (here / "child").parents}
        children[:] = [name for name in children if (here / name).resolve() not in above]
        files += [(here / name).relative_to(folder) for name in names]
    visible = sorted(
        file for file in files if not any(part.startswith((".", "__MACOSX")) for part in file.parts)
    )
    recordings = [file for file in visible if file.suffix.lower() not in _COMPANIONS]
    if others := [file for file in visible if file.suffix.lower() in _COMPANIONS]:
        message = f"Not taken as recordings in {folder}: {listing(others, 5)}. To use them, write a manifest."
        warnings.warn(message, FormantstatWarning, stacklevel=3)
    rows = [(file.as_posix(), *(*file.parts[:-1], "", "")[:2]) for file in recordings]
    return numbered(pd.DataFrame(rows, columns=["path", "speaker", "session"], dtype=object))
