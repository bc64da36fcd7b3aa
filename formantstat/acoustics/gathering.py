"""`measure`: from whatever the user names to one table of frames."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from formantstat.acoustics import settings as presets
from formantstat.acoustics.channel import Channel
from formantstat.acoustics.measurement import Measurement
from formantstat.acoustics.measuring import measure_sources, warn_of_notes
from formantstat.acoustics.settings import Settings
from formantstat.acoustics.tabled import attach_records, companions, is_frames_table, split_frames
from formantstat.errors import FormantstatWarning, InputError
from formantstat.io.cells import column_key
from formantstat.io.files import file_kind
from formantstat.io.manifest import Entry, is_manifest_header, read_manifest, with_unique_names
from formantstat.io.output import check_table_name, refuse_overwrite, write_table
from formantstat.io.source import Source
from formantstat.io.tables import Where, read_table
from formantstat.parallel import on_threads

Input: TypeAlias = str | Path | Source | pd.DataFrame


@dataclass(frozen=True)
class Gathered:
    """The recordings that some inputs name. Those from tables come with their measurements."""

    entries: list[Entry]
    ready: list[Measurement | None]
    files: list[Path]
    is_list: bool

    def results(
        self, settings: Settings, *, cache: bool, channels: Sequence[Channel | None] | None = None
    ) -> list[Measurement | InputError]:
        """Each entry's measurement, or why there is none. Audio first passes through its own channel."""
        wanted = zip(self.entries, channels or [None] * len(self.entries), self.ready, strict=True)
        jobs = [(entry.source, channel) for entry, channel, ready in wanted if not ready]
        fresh = iter(measure_sources(jobs, settings, cache=cache))
        return [ready or next(fresh) for ready in self.ready]

    def measure(self, settings: Settings, *, cache: bool, skip_bad: bool) -> list[tuple[Entry, Measurement]]:
        """Measure those that are not ready, and keep the good ones."""
        return keep_good(self.entries, self.results(settings, cache=cache), skip_bad=skip_bad)


def keep_good(
    entries: Sequence[Entry], results: Sequence[Measurement | InputError], *, skip_bad: bool
) -> list[tuple[Entry, Measurement]]:
    """All bad recordings are named together, in an error or, if they are skipped, a warning."""
    good = [(entry, one) for entry, one in zip(entries, results, strict=True) if isinstance(one, Measurement)]
    bad = [result for result in results if isinstance(result, InputError)]
    if bad and len(results) == 1:
        raise bad[0]
    listed = "".join(f"\n  {error}" for error in bad)
    if bad and not (skip_bad and good):
        raise InputError(
            f"{len(bad)} of {len(results)} recordings cannot be measured. Mend them, or leave them out "
            f"with --skip-bad (skip_bad=True):{listed}"
        )
    if bad:
        warnings.warn(
            f"Skipped {len(bad)} of {len(results)} recordings:{listed}", FormantstatWarning, stacklevel=4
        )
    return good


def gather(
    inputs: Input | Sequence[Input],
    *,
    where: Where | None = None,
    need_speaker: bool = False,
    **selection: Any,
) -> Gathered:
    """List the recordings in audio files, tables of formants, manifests and folders.

    `selection` holds fields of `Source`. They apply to each recording that does not set them itself.
    """
    items = [inputs] if isinstance(inputs, str | Path | Source | pd.DataFrame) else list(inputs)
    if not items:
        raise InputError("There is nothing to measure. Name a recording, a table, a manifest or a folder.")
    selection = {name: value for name, value in selection.items() if value is not None}

    def chosen(source: Source) -> Source:
        return replace(
            source, **{name: value for name, value in selection.items() if getattr(source, name) is None}
        )

    found: list[tuple[Entry, Measurement | None]] = []
    files, is_list = [], len(items) > 1
    for number, item in enumerate(items, 1):
        given = item.path if isinstance(item, Source) else item
        if not isinstance(given, pd.DataFrame):
            files.append(Path(given))
        if _is_manifest(given):
            entries = read_manifest(given, where=where, need_speaker=need_speaker)
            found += [(replace(entry, source=chosen(entry.source)), None) for entry in entries]
            is_list = True
            continue
        if isinstance(item, pd.DataFrame):
            if selection:
                raise InputError(
                    f"{', '.join(selection)} cannot choose from a DataFrame. Select its rows first."
                )
            found += split_frames(item, where=where, need_speaker=need_speaker)
            continue
        source = chosen(item if isinstance(item, Source) else Source(Path(item)))
        if file_kind(source.path) != "audio":
            found += split_frames(source, where=where, need_speaker=need_speaker)
        elif need_speaker:
            raise InputError(
                f"{source.path} is one recording, and this needs many speakers'. Give a manifest with the "
                "columns path, speaker and session, or a folder laid out as speaker/session/files."
            )
        elif where:
            raise InputError(f"{source.path} is audio, and has no columns to select by. Leave out where.")
        else:
            found.append((Entry(str(given), number, "", None, None, source), None))
    for _, ready in found:
        if ready:
            warn_of_notes(ready)
    entries = with_unique_names([entry for entry, _ in found])
    sources = dict.fromkeys(entry.source for entry in entries)
    files += [file for source in sources for file in (*source.files, *companions(source.path))]
    return Gathered(entries, [ready for _, ready in found], files, is_list or len(entries) > 1)


def measure_into(
    out: Path, gathered: Gathered, settings: Settings, *, cache: bool, skip_bad: bool, overwrite: bool
) -> list[tuple[Entry, Measurement]]:
    """Measure recordings and write their frames as one table, which reads back as the same recordings."""
    check_table_name(out)
    refuse_overwrite([out], gathered.files, overwrite=True)
    measured = gathered.measure(settings, cache=cache, skip_bad=skip_bad)
    write_table(labelled_frames(measured), out, overwrite=overwrite)
    return measured


def _is_manifest(given: str | Path | pd.DataFrame) -> bool:
    if not isinstance(given, pd.DataFrame):
        if Path(given).is_dir():
            return True
        if file_kind(Path(given)) in ("audio", "praat"):
            return False
    if is_frames_table(given):
        return False
    table = given if isinstance(given, pd.DataFrame) else read_table(given, is_manifest_header, head=True)
    return is_manifest_header({column_key(column) for column in table.columns})


def labelled_frames(measured: Sequence[tuple[Entry, Measurement]]) -> pd.DataFrame:
    """All frames in one table, with their recordings' names, manifest columns, origins and qualities."""
    rows = []
    for entry, measurement in measured:
        ids = {"speaker": entry.speaker, "session": entry.session, "condition": entry.condition}
        labels = {"recording": entry.name} | {name: value for name, value in ids.items() if value}
        extra = {name: value for name, value in entry.extra.items() if name not in measurement.frames}
        rows.append(extra | labels | measurement.labels)
    parts = [measurement.frames for _, measurement in measured]
    frames, owners = pd.concat(parts, ignore_index=True), np.repeat(range(len(parts)), list(map(len, parts)))
    table = pd.DataFrame(rows)
    for cells in on_threads(lambda name: table[name].take(owners).reset_index(drop=True), list(table)):
        own = frames.get(cells.name)
        frames[cells.name] = cells if own is None else cells.astype(object).where(cells.notna(), own)
    return frames


def measure(
    inputs: Input | Sequence[Input],
    *,
    channel: int | str | None = None,
    start: float | str | None = None,
    end: float | str | None = None,
    textgrid: str | Path | None = None,
    tier: str | int | None = None,
    labels: str | Sequence[str] | None = None,
    formant_set: str | None = None,
    where: Where | None = None,
    preset: str | Settings = "default",
    cache: bool = True,
    skip_bad: bool = False,
) -> pd.DataFrame:
    """Measure formants, and return a row for each kept frame: time (s), F1, F2, F3, ..., B1, ... (Hz).

    `inputs` is audio, a table of formants, a manifest, a folder, or a list of them. With several recordings,
    the columns `recording`, `speaker`, `session`, `condition` and `measured` tell them apart.

    `channel` counts from 1. `start` and `end` are in seconds. `tier` and `labels` choose intervals of a
    `textgrid`. `formant_set` chooses among a table's sets of formants, and `where` among the rows of a
    manifest or table. `as_measurement(frames)` gives one recording's quality and counts of dropped frames.
    """
    settings = presets.preset(preset) if isinstance(preset, str) else preset
    gathered = gather(
        inputs,
        where=where,
        channel=channel,
        start=start,
        end=end,
        textgrid=textgrid,
        tier=tier,
        labels=labels,
        formant_set=formant_set,
    )
    measured = gathered.measure(settings, cache=cache, skip_bad=skip_bad)
    entry, measurement = measured[0]
    frames = labelled_frames(measured) if gathered.is_list or entry.speaker else measurement.frames
    return attach_records(frames, (measurement for _, measurement in measured))
