"""Measure files: one or many, on all cores, through the cache."""

import warnings
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from formantstat.acoustics.analysis import analyse
from formantstat.acoustics.cache import Cache, cache_folder
from formantstat.acoustics.channel import Channel, degrade
from formantstat.acoustics.measurement import Measurement, origin_of
from formantstat.acoustics.quality import Quality
from formantstat.acoustics.recording import Recording, Selection, assess, open_recording
from formantstat.acoustics.settings import Settings
from formantstat.acoustics.tabled import as_measurement, is_frames_table, split_frames
from formantstat.errors import FormantstatWarning, InputError
from formantstat.io.files import file_kind, file_sha256
from formantstat.io.source import Source
from formantstat.io.textgrid import within
from formantstat.parallel import map_jobs

__all__ = [
    "as_measurement",
    "assess_sources",
    "is_frames_table",
    "measure_source",
    "measure_sources",
    "split_frames",
]

MIN_FRAMES = 10


@dataclass(frozen=True)
class _Job:
    """All that is wanted from one recording. Workers may have another folder and environment, so it has both."""

    source: Source
    channels: tuple[Channel | None, ...]
    settings: Settings
    cache: Cache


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
    channels: dict[Source, list[Channel | None]] = {}
    for source, channel in jobs:
        channels.setdefault(source, []).append(channel)
    store = Cache(cache_folder() if cache else None)
    batch = [_Job(source.absolute(), tuple(wanted), settings, store) for source, wanted in channels.items()]
    done = dict(zip(channels, map_jobs(_measure_job, batch, label="Measuring"), strict=True))
    results = []
    for source, _ in jobs:
        result = done[source].pop(0)
        if isinstance(result, Measurement):
            result = replace(result, source=source)
            warn_of_notes(result)
        results.append(result)
    return results


def assess_sources(sources: Sequence[Source], *, cache: bool = True) -> list[Quality | InputError | None]:
    """Each recording's quality, without measuring its formants. A table has None."""
    store = Cache(cache_folder() if cache else None)
    return map_jobs(_assess_job, [(source.absolute(), store) for source in sources], label="Checking")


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
    frames = tracks.drop(columns="dropped")[tracks["dropped"] == ""].reset_index(drop=True)
    dropped = {
        str(reason): int(count) for reason, count in tracks["dropped"].value_counts().items() if reason
    }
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


def _content_key(source: Source, sha256: str, selection: Selection) -> list[Any]:
    return [sha256, source.channel, selection.chosen.tolist(), selection.heard.tolist(), selection.by_hand]


def _measure_job(job: _Job) -> list[Measurement | InputError]:
    try:
        if file_kind(job.source.path) != "audio":
            return [as_measurement(job.source)] * len(job.channels)
        return _measure_audio(job)
    except InputError as error:
        return [error] * len(job.channels)


def _measure_audio(job: _Job) -> list[Measurement | InputError]:
    source, settings = job.source, job.settings
    sha256, selection = file_sha256(source.path), Selection.of(source)
    results: list[Measurement | InputError] = []
    with ExitStack() as stack:
        recording = None
        for channel in job.channels:
            key = [*_content_key(source, sha256, selection), settings.state(), channel and channel.state()]
            if stored := job.cache.get(key):
                results.append(Measurement.from_record(stored["record"], pd.DataFrame(stored["frames"])))
                continue
            recording = recording or stack.enter_context(open_recording(source, selection, settings.rate))
            try:
                result = summarise(
                    track(recording, selection, settings, channel), recording, source, sha256, settings
                )
            except InputError as error:
                results.append(error)
                continue
            columns = {name: column.to_numpy() for name, column in result.frames.items()}
            job.cache.put(key, {"record": result.record(), "frames": columns})
            results.append(result)
    return results


def _assess_job(job: tuple[Source, Cache]) -> Quality | InputError | None:
    source, cache = job
    try:
        if file_kind(source.path) != "audio":
            return None
        selection = Selection.of(source)
        key = _content_key(source, file_sha256(source.path), selection)
        if stored := cache.get(key):
            return Quality.from_state(stored)
        quality = assess(source, selection)
        cache.put(key, quality.state())
        return quality
    except InputError as error:
        return error
