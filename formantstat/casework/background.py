"""What a method learns the population from: background recordings, and copies of them in other channels."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import replace

import pandas as pd

from formantstat.acoustics.channel import Channel, varied_channel
from formantstat.acoustics.measurement import Measurement
from formantstat.acoustics.measuring import measure_sources
from formantstat.acoustics.settings import Settings
from formantstat.casework.recordings import Recording
from formantstat.speakers.protocol import Sample

# This many recordings show what channels do, and copying more would only take time.
_MOST_COPIED = 150


def copy_recordings(
    recordings: Sequence[Recording],
    copies: int,
    settings: Settings | None,
    channels: Mapping[str | None, Channel | None],
    *,
    seed: int,
    cache: bool,
) -> list[Recording]:
    """Each recording in `copies` varied channels, on top of its condition's. Only audio can be copied."""
    audio = [one for one in recordings if all(part.kind == "audio" for part in one.parts)][:_MOST_COPIED]
    plan = [
        (one, _on_top(varied_channel(_copy_seed(one, number, seed)), channels.get(one.condition)))
        for one in audio
        for number in range(copies)
    ]
    if not plan or settings is None:
        return []
    jobs = [(part.source, channel) for one, channel in plan for part in one.parts]
    results = iter(measure_sources(jobs, settings, cache=cache))
    copied = []
    for one, _ in plan:
        parts = [next(results) for _ in one.parts]
        # Noise can drown a weak recording. Such a copy teaches nothing, and reports count the others.
        if tables := [part.frames for part in parts if isinstance(part, Measurement)]:
            copied.append(replace(one, frames=pd.concat(tables, ignore_index=True)))
    return copied


def as_samples(recordings: Sequence[Recording], unused_columns: Sequence[str]) -> list[Sample]:
    """Speakers and sessions are numbered as they come, so that their names cannot change the result."""
    speakers: dict[str, str] = {}
    sessions: dict[tuple[str, str | None], str] = {}
    return [
        Sample(
            speakers.setdefault(one.speaker, f"{len(speakers):07}"),
            sessions.setdefault((one.speaker, one.session), f"{len(sessions):07}"),
            one.frames.drop(columns=list(unused_columns), errors="ignore") if unused_columns else one.frames,
        )
        for one in recordings
    ]


def _copy_seed(recording: Recording, number: int, seed: int) -> int:
    return int.from_bytes(hashlib.sha256(f"{seed} {number} {recording.digest}".encode()).digest()[:4])


def _on_top(varied: Channel, matching: Channel | None) -> Channel:
    if matching is None:
        return varied
    bands = [channel.band for channel in (varied, matching) if channel.band]
    noises = [channel.noise for channel in (varied, matching) if channel.noise is not None]
    return replace(
        varied,
        band=(max(low for low, _ in bands), min(high for _, high in bands)) if bands else None,
        noise=min(noises, default=None),
        noise_band=matching.noise_band,
        codec=matching.codec or varied.codec,
    )
