"""Measurements from frames that already exist: in a DataFrame, a table or one of Praat's files."""

import json
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from formantstat.acoustics.measurement import Measurement, frames_digest, origin_of
from formantstat.acoustics.praat_files import read_praat_table
from formantstat.acoustics.quality import Quality
from formantstat.acoustics.recording import Selection
from formantstat.acoustics.settings import PRESETS, preset
from formantstat.errors import InputError
from formantstat.io.cells import as_text, column_key, listing, refuse_lookalikes
from formantstat.io.files import file_kind, file_sha256
from formantstat.io.formant_tables import (
    IDENTITY,
    FormantTable,
    drop_incomplete,
    is_formant_header,
    standardise,
)
from formantstat.io.manifest import GROUP_SPELLINGS, Entry, is_manifest_header, optional_id, with_unique_names
from formantstat.io.source import Source
from formantstat.io.tables import Where, numbered, read_table, select_rows
from formantstat.io.textgrid import within

RECORDS = "formantstat"
"""The key in a DataFrame's `attrs` under which `measure` leaves its records."""
IN_MEMORY = Path("<DataFrame>")
COMPANION_SUFFIX = ".frames.csv"
"""Beside an exported Formant file, this table holds what that format cannot: F0 and the origin."""

_USUAL_STEP, _LONGEST_STEP = 0.01, 0.05


def is_frames_table(table: str | Path | pd.DataFrame) -> bool:
    """Whether this holds formants, and so is not a manifest, a folder or audio."""
    if not isinstance(table, pd.DataFrame):
        if Path(table).is_dir() or (kind := file_kind(Path(table))) == "audio":
            return False
        if kind == "praat":
            return True
        table = read_table(table, lambda keys: is_formant_header(keys) or is_manifest_header(keys), head=True)
    return 0 in table.columns or is_formant_header({column_key(column) for column in table.columns})


def split_frames(
    table: str | Path | Source | pd.DataFrame, *, where: Where | None = None, need_speaker: bool = True
) -> list[tuple[Entry, Measurement]]:
    """Each recording in a table of frames, told apart by speaker, session, condition and recording.

    A table with no `speaker` column is refused, unless `need_speaker` is false: then the speaker is "".
    """
    if isinstance(table, pd.DataFrame):
        source, sha256, records = Source(IN_MEMORY), "", json.loads(table.attrs.get(RECORDS, "{}"))
        name, cells = "The DataFrame", numbered(table)
        cells.attrs = {}
        content = standardise(cells, name)
        if len(origins := _origins(records)) == 1:
            content = replace(content, origin=origins.pop())
    else:
        source = table if isinstance(table, Source) else Source(Path(table))
        sha256, records, name = file_sha256(source.path), {}, str(source.path)
        content, cells = _read(source)
    rows = _select(content.rows, cells, source, where, name)
    if need_speaker and "speaker" not in rows:
        raise InputError(
            f"{name} holds formants but has no speaker column. Add one, or list it in a manifest."
        )
    if need_speaker and (rows["speaker"] == "").any():
        raise InputError(f"{name}, row {(rows['speaker'] == '').idxmax()} has no speaker. Fill in every row.")

    identity = [column for column in IDENTITY if column in rows]
    for column in GROUP_SPELLINGS:
        if column in rows:
            refuse_lookalikes(rows[column], column, name)
    entries, measurements = [], []
    for _, group in rows.groupby(identity, sort=False) if identity else [((), rows)]:
        ids = {column: group[column].iloc[0] for column in identity}
        detail = [ids[column] for column in ("speaker", "session", "condition") if ids.get(column)]
        label = ids.get("recording") or "/".join(detail) or str(source.path)
        session, condition = optional_id(ids.get("session")), optional_id(ids.get("condition"))
        frames = group.drop(columns=identity)
        entries.append(
            Entry(
                label,
                int(group.index[0]),
                ids.get("speaker", ""),
                session,
                condition,
                source,
                _constants(frames),
            )
        )
        origin = ids.get("measured") or content.origin
        title = name if len(group) == len(rows) else f"{name} ({label})"
        measurement = _measurement(frames, source, sha256, origin, content.notes, title)
        measurements.append(replace(measurement, quality=_quality(ids.get("audio_quality"), title)))
    # pandas keeps attrs through slicing, editing and joining, after which only the origin still holds.
    if all(measurement.fingerprint in records for measurement in measurements):
        measurements = [
            Measurement.from_record(records[each.fingerprint], each.frames) for each in measurements
        ]
    return list(zip(with_unique_names(entries), measurements, strict=True))


def as_measurement(frames: pd.DataFrame | Source) -> Measurement:
    """Check one recording's frames. Those that `measure` returned get their record back from `attrs`."""
    parts = split_frames(frames, need_speaker=False)
    if len(parts) > 1:
        name = frames.path if isinstance(frames, Source) else "The DataFrame"
        names = listing((entry.name for entry, _ in parts), 4)
        raise InputError(
            f"{name} holds {len(parts)} recordings or speakers ({names}), which must not be pooled. "
            "Take one out first: formantstat measure TABLE --where recording=NAME --out FILE, "
            "or with speaker=NAME."
        )
    return parts[0][1]


class _Records(str):
    """Records as JSON text, which pandas copies cheaply.

    `concat` keeps `attrs` only if they are equal. Frames that were measured alike should still say how when
    they are joined, so records are equal if their origins are.
    """

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Records) and _origins(json.loads(self)) == _origins(json.loads(other))

    def __hash__(self) -> int:
        return hash(frozenset(_origins(json.loads(self))))


def _origins(records: dict[str, Any]) -> set[str]:
    return {record["origin"] for record in records.values()}


def attach_records(frames: pd.DataFrame, measurements: Iterable[Measurement]) -> pd.DataFrame:
    """The frames with the record of each recording in `attrs`, where `as_measurement` finds it."""
    records = {frames_digest(measurement.frames): measurement.record() for measurement in measurements}
    frames = frames.copy(deep=False)
    frames.attrs = {RECORDS: _Records(json.dumps(records))}
    return frames


def with_labels(frames: pd.DataFrame) -> pd.DataFrame:
    """The frames with what `attrs` says of them in columns, which outlast saving, binding and merging."""
    if RECORDS not in frames.attrs or "measured" in frames:
        return frames
    records = json.loads(frames.attrs[RECORDS])
    (origin,) = _origins(records)
    record = records.get(frames_digest(frames)) if {"F1", "F2"} <= set(frames) else None
    return frames.assign(
        **(Measurement.from_record(record, frames).labels if record else {"measured": origin})
    )


def _read(source: Source) -> tuple[FormantTable, pd.DataFrame]:
    if (source.channel or 1) != 1:
        raise InputError(
            f"{source.path} is not audio, so it has no channel {source.channel}. Leave the channel out."
        )
    from_praat = file_kind(source.path) == "praat"
    cells = read_praat_table(source.path) if from_praat else read_table(source.path, is_formant_header)
    content = standardise(cells, str(source.path), source.formant_set)
    if "time" in content.rows:
        for companion in companions(source.path):
            content = _with_companion(content, companion)
    return content, cells


def companions(path: Path) -> list[Path]:
    """The table that is read with a Praat file, if there is one."""
    companion = path.with_suffix(COMPANION_SUFFIX)
    return [companion] if companion.is_file() and file_kind(path) == "praat" else []


def _with_companion(content: FormantTable, path: Path) -> FormantTable:
    """Tracks corrected in Praat, joined again by time with the other columns that were measured with them."""
    exported = standardise(read_table(path, is_formant_header), str(path)).rows
    tracks = content.rows.dropna(subset="F1").drop(columns="nformants", errors="ignore")
    if "time" not in exported or "measured" not in exported or tracks.empty:
        return content
    times = exported["time"].to_numpy()
    nearest = np.searchsorted((times[1:] + times[:-1]) / 2, tracks["time"].to_numpy())
    if np.abs(times[nearest] - tracks["time"]).max() > _USUAL_STEP / 2 + 1e-6:
        raise InputError(
            f"The Formant file beside {path} has frames that were not exported with it. "
            "Correct the exported tracks and not a new analysis, or move that table away."
        )
    rows = exported.iloc[nearest].set_axis(tracks.index)
    values = tracks.drop(columns="time").dropna(axis=1, how="all")
    changed = int(((rows.reindex(columns=values.columns) - values).abs() > 1e-6).any(axis=1).sum())
    removed = len(exported) - len(rows)
    notes = (
        (f"Corrected in Praat: {changed} frames changed and {removed} removed.",)
        if changed or removed
        else ()
    )
    return FormantTable(rows.assign(**values), content.origin, notes)


def _select(
    rows: pd.DataFrame, cells: pd.DataFrame, source: Source, where: Where | None, name: str
) -> pd.DataFrame:
    if where:
        # A column may be named as the file has it or as we do.
        ours = rows[[column for column in IDENTITY if column in rows and column not in cells]]
        rows = rows.loc[select_rows(cells.loc[rows.index].join(ours), where, name).index]
    if source.start or source.end or source.textgrid:
        if "time" not in rows:
            raise InputError(f"{name} has no time column, so times or a TextGrid cannot choose from it.")
        rows = rows[within(rows["time"].to_numpy(), Selection.of(source).chosen)]
    if rows.empty:
        raise InputError(
            f"{name} has no frames{' in ' * bool(source.selection())}{source.selection()}. Check it."
        )
    return rows


def _quality(label: str | None, name: str) -> Quality | None:
    if not (label := optional_id(label)):
        return None
    if not (quality := Quality.from_label(label)):
        raise InputError(
            f"{name} has the audio_quality {label!r}, which is not as formantstat writes it. "
            "Measure the audio again, or rename the column if it is your own."
        )
    return quality


def _constants(frames: pd.DataFrame) -> dict[str, str]:
    """The text columns that describe the whole recording, such as sex."""
    texts = {str(name): column for name, column in frames.items() if column.dtype.kind == "O"}
    return {name: as_text(cells.iloc[0]) for name, cells in texts.items() if cells.astype(str).nunique() == 1}


def _measurement(
    rows: pd.DataFrame, source: Source, sha256: str, origin: str, notes: tuple[str, ...], name: str
) -> Measurement:
    frames, dropped = drop_incomplete(rows)
    if frames.empty:
        raise InputError(f"{name} has no row with all its formants ({listing(dropped)}). Check the columns.")
    steps = np.diff(rows["time"]) if "time" in frames else np.zeros(0)
    steps = steps[(steps > 0) & (steps <= _LONGEST_STEP)]
    # Point measurements have no length, and count as one frame each.
    step = round(float(np.median(steps)), 6) if 2 * len(steps) > len(rows) else _USUAL_STEP
    settings = next((settings for settings in map(preset, PRESETS) if origin_of(settings) == origin), None)
    digest = frames_digest(frames)
    seconds, vowel_seconds = len(rows) * step, len(frames) * step
    return Measurement(
        frames,
        source,
        "table",
        sha256 or digest,
        digest,
        seconds,
        vowel_seconds,
        dropped,
        None,
        settings,
        origin,
        notes,
    )
