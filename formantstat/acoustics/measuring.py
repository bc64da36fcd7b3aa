"""Measure files: one or many, on all cores, through the cache."""

import platform
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import pandas as pd

from formantstat.acoustics.analysis import Analysis, analyse
from formantstat.acoustics.cache import Cache, cache_folder
from formantstat.acoustics.channel import Channel, degrade
from formantstat.acoustics.measurement import Measurement, origin_of
from formantstat.acoustics.quality import Quality
from formantstat.acoustics.recording import Recording, Selection, assess, open_recording
from formantstat.acoustics.settings import Settings
from formantstat.acoustics.tabled import as_measurement
from formantstat.errors import FormantstatWarning, InputError, WorkerError
from formantstat.io.files import file_kind, file_sha256
from formantstat.io.source import Source
from formantstat.io.textgrid import within
from formantstat.parallel import running

MIN_FRAMES = 10
# About this much audio keeps one core busy for longer than it takes to start the others.
_LONG_WORK_BYTES, _LONG_WORK_FILES = 6_000_000, 20


@dataclass(frozen=True)
class _File:
    """A recording as this process found it. A table has no `selection`."""

    source: Source
    sha256: str
    selection: Selection | None

    @classmethod
    def find(cls, source: Source) -> Self | InputError:
        try:
            selection = Selection.of(source) if file_kind(source.path) == "audio" else None
            return cls(source.absolute(), file_sha256(source.path), selection)
        except InputError as error:
            return error

    def key(self, *analysis: Settings | Channel | None) -> list[Any]:
        """All that decides the result, for the cache."""
        assert self.selection is not None
        spans = [self.selection.chosen.tolist(), self.selection.heard.tolist(), self.selection.by_hand]
        return [self.sha256, self.source.channel, *spans, *(part and part.state() for part in analysis)]

    def confirm(self) -> None:
        """Stop unless the worker, which may be on another machine, sees the same bytes."""
        path = self.source.path
        if not path.is_file() or file_sha256(path) != self.sha256:
            raise WorkerError(
                f"{path} is missing or different on {platform.node()}. Leave files unchanged while they are "
                "measured and, on a cluster, give every worker the same files at the same paths."
            )


def measure_source(
    source: Source, settings: Settings, channel: Channel | None = None, *, cache: bool = True
) -> Measurement:
    """Measure audio, first passing it through `channel`, or read a table of formants as it stands."""
    (result,) = measure_sources([(source, channel)], settings, cache=cache)
    if isinstance(result, InputError):
        raise result
    return result


def measure_sources(
    jobs: Sequence[tuple[Source, Channel | None]], settings: Settings, *, cache: bool = True
) -> list[Measurement | InputError]:
    """A measurement, or the reason why there is none, for each job. Each recording is decoded once."""
    # Only this process uses the cache, so workers keep no case material and a repeated run starts none.
    store = Cache(cache_folder() if cache else None)
    files = {source: _File.find(source) for source in dict.fromkeys(source for source, _ in jobs)}
    done: dict[tuple[Source, Channel | None], Measurement | InputError] = {}
    wanted: dict[Source, tuple[_File, list[Channel | None]]] = {}
    for source, channel in dict.fromkeys(jobs):
        file = files[source]
        if isinstance(file, InputError):
            done[source, channel] = file
        elif file.selection and (stored := store.get(file.key(settings, channel))):
            done[source, channel] = Measurement.from_record(stored["record"], pd.DataFrame(stored["frames"]))
        else:
            wanted.setdefault(source, (file, []))[1].append(channel)

    batch = list(wanted.values())
    long = _is_long([file for file, channels in batch for _ in channels])
    with running(partial(_measure_file, settings), batch, label="Measuring", long=long) as fresh:
        for (source, (file, channels)), outcomes in zip(wanted.items(), fresh, strict=True):
            for channel, result in zip(channels, outcomes, strict=True):
                done[source, channel] = result
                if file.selection and isinstance(result, Measurement):
                    columns = {name: column.to_numpy() for name, column in result.frames.items()}
                    store.put(file.key(settings, channel), {"record": result.record(), "frames": columns})

    results = []
    for source, channel in jobs:
        result = done[source, channel]
        if isinstance(result, Measurement):
            result = replace(result, source=source)
            warn_of_notes(result)
        results.append(result)
    return results


def assess_sources(sources: Sequence[Source], *, cache: bool = True) -> list[Quality | InputError | None]:
    """Each recording's quality, without measuring its formants. A table has None."""
    store = Cache(cache_folder() if cache else None)
    done: dict[Source, Quality | InputError | None] = {}
    wanted: dict[Source, _File] = {}
    for source in dict.fromkeys(sources):
        file = _File.find(source)
        if isinstance(file, InputError):
            done[source] = file
        elif file.selection and (stored := store.get(file.key())):
            done[source] = Quality.from_state(stored)
        elif file.selection:
            wanted[source] = file
    batch = list(wanted.values())
    with running(_assess_file, batch, label="Checking", long=_is_long(batch)) as fresh:
        for (source, file), result in zip(wanted.items(), fresh, strict=True):
            done[source] = result
            if isinstance(result, Quality):
                store.put(file.key(), result.state())
    return [done.get(source) for source in sources]


def warn_of_notes(measurement: Measurement) -> None:
    """Tell the user what reading the file showed."""
    for note in measurement.notes:
        warnings.warn(f"{measurement.source.path}: {note}", FormantstatWarning, stacklevel=1)


def track(
    recording: Recording,
    selection: Selection,
    settings: Settings,
    channel: Channel | None = None,
    *,
    all_frames: bool = False,
) -> pd.DataFrame:
    """Every chosen frame, in the file's own time, with the reason why it is `dropped` or "" if it is kept."""
    blocks = recording.blocks() if channel is None else degrade(recording.blocks(), recording.rate, channel)
    tracks = analyse(blocks, settings, all_frames=all_frames or selection.by_hand).tracks
    tracks = tracks.assign(time=selection.file_times(tracks["time"].to_numpy()))
    if not (chosen := within(tracks["time"].to_numpy(), selection.chosen)).all():
        tracks = tracks[chosen]
    if selection.by_hand:
        whole = tracks.drop(columns="dropped").notna().all(axis=1)
        tracks = tracks.assign(dropped=tracks["dropped"].astype(object).mask(whole, ""))
    return tracks


def summarise(
    tracks: pd.DataFrame, recording: Recording, source: Source, sha256: str, settings: Settings
) -> Measurement:
    """The kept frames among `tracks`, with their record."""
    analysis = Analysis(tracks)
    frames, dropped = analysis.frames, analysis.dropped
    if len(frames) < MIN_FRAMES:
        reasons = ", ".join(f"{count} {reason}" for reason, count in dropped.items())
        raise InputError(
            f"{source.path} has too little speech to measure: {len(frames)} of its {len(tracks)} frames are "
            f"vowel-like (dropped: {reasons or 'none'}). Listen to it, and check the channel and the times."
        )
    return Measurement(
        frames=frames,
        source=source,
        kind="audio",
        sha256=sha256,
        fingerprint=recording.fingerprint,
        seconds=recording.seconds,
        vowel_seconds=len(frames) * settings.time_step,
        dropped=dropped,
        quality=recording.quality,
        settings=settings,
        origin=origin_of(settings),
        notes=recording.notes,
    )


def _is_long(files: Sequence[_File]) -> bool:
    sizes = [file.source.path.stat().st_size for file in files if file.selection]
    return len(sizes) >= _LONG_WORK_FILES and sum(sizes) >= _LONG_WORK_BYTES


def _measure_file(
    settings: Settings, job: tuple[_File, list[Channel | None]]
) -> list[Measurement | InputError]:
    file, channels = job
    file.confirm()
    results: list[Measurement | InputError] = []
    try:
        if file.selection is None:
            return [as_measurement(file.source)] * len(channels)
        with open_recording(file.source, file.selection, settings.rate) as recording:
            for channel in channels:
                try:
                    tracks = track(recording, file.selection, settings, channel)
                    results.append(summarise(tracks, recording, file.source, file.sha256, settings))
                except InputError as error:
                    results.append(error)
    except InputError as error:
        return [error] * len(channels)
    return results


def _assess_file(file: _File) -> Quality | InputError:
    assert file.selection is not None
    file.confirm()
    try:
        return assess(file.source, file.selection)
    except InputError as error:
        return error
