"""Make reference data that fit a case: copies of recordings in a poorer channel, with their manifest."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from formantstat.acoustics.channel import Channel
from formantstat.acoustics.channel import degrade as through_channel
from formantstat.acoustics.gathering import Input, gather
from formantstat.acoustics.matching import match_channels
from formantstat.acoustics.measuring import assess_sources
from formantstat.acoustics.quality import Quality
from formantstat.acoustics.recording import Selection, open_recording, write_unclipped
from formantstat.errors import InputError
from formantstat.io.manifest import Entry
from formantstat.io.output import refuse_overwrite, sweeping_drafts, write_csv
from formantstat.io.source import Source
from formantstat.io.tables import Where
from formantstat.parallel import map_jobs

_TELEPHONE_RATE, _HIGHEST_RATE = 8_000, 16_000


@dataclass(frozen=True)
class _Copy:
    source: Source
    channel: Channel
    rate: int
    path: Path


def degrade(
    inputs: Input | Sequence[Input],
    out: str | Path,
    *,
    like: str | Path | Source | None = None,
    band: Sequence[float] | None = None,
    codec: str | None = None,
    snr: float | None = None,
    condition: str = "degraded",
    where: Where | None = None,
    seed: int = 1,
    overwrite: bool = False,
    **selection: Any,
) -> Path:
    """Write a WAV copy of each recording into the folder `out`, and return the path of their manifest.

    `like` is a case recording whose band, codec and noise the copies get, as far as they are better than it.
    `band` (Hz), `codec` and `snr` (dB) set those parts directly. `selection` is as for `measure`.
    """
    stated: dict[str, Any] = {"band": band, "codec": codec, "noise": snr}
    stated = {part: value for part, value in stated.items() if value is not None}
    if like is None and not stated:
        raise InputError(
            "Say what to do to the recordings: give like (a case recording), band, codec or snr."
        )
    if seed < 0:
        raise InputError(f"seed is {seed}; give 0 or more.")
    Channel(**stated)
    gathered = gather(inputs, where=where, **selection)
    entries, folder = gathered.entries, Path(out).absolute()
    case = [] if like is None else [like if isinstance(like, Source) else Source(Path(like))]
    paths = [folder / f"{number:04d}-{entry.source.path.stem}.wav" for number, entry in enumerate(entries, 1)]
    manifest = Path(out) / "manifest.csv"
    refuse_overwrite([manifest, *paths], [*gathered.files, *(source.path for source in case)], overwrite)

    qualities = _qualities([*(entry.source for entry in entries), *case])
    own, target = qualities[: len(entries)], qualities[len(entries) :]
    copies = []
    for number, (entry, quality, path) in enumerate(zip(entries, own, paths, strict=True)):
        matched = match_channels([quality], target)[0] if target else None
        noise_seed = int(np.random.SeedSequence([seed, number]).generate_state(1)[0])
        channel = replace(matched or Channel(), **stated, seed=noise_seed)
        rate = min(_HIGHEST_RATE, *(each.rate for each in (quality, *target)))
        if target and target[0].high_hz < _TELEPHONE_RATE / 2:
            rate = _TELEPHONE_RATE
        # A TextGrid's times hold only for the whole recording, so then the new manifest does the choosing.
        source = Source(entry.source.path, entry.source.channel) if entry.source.textgrid else entry.source
        copies.append(_Copy(source.absolute(), channel, rate, path))
    with sweeping_drafts(paths):
        map_jobs(_write_copy, copies, label="Degrading")
    rows = [_manifest_row(entry, copy, condition) for entry, copy in zip(entries, copies, strict=True)]
    write_csv(pd.DataFrame(rows), manifest)
    return manifest


def _qualities(sources: list[Source]) -> list[Quality]:
    results = assess_sources(sources)
    problems = [
        str(result or f"{source.path} is not audio. Only audio can be degraded or imitated.")
        for source, result in zip(sources, results, strict=True)
        if not isinstance(result, Quality)
    ]
    if problems:
        raise InputError("\n".join(problems))
    return [result for result in results if isinstance(result, Quality)]


def _write_copy(copy: _Copy) -> None:
    with open_recording(copy.source, Selection.of(copy.source), copy.rate) as recording:
        write_unclipped(copy.path, through_channel(recording.blocks(), copy.rate, copy.channel), copy.rate)


def _manifest_row(entry: Entry, copy: _Copy, condition: str) -> dict[str, Any]:
    row = {"path": copy.path.name, "speaker": entry.speaker, "session": entry.session, "condition": condition}
    if (source := entry.source.absolute()).textgrid:
        row |= {name: source.state()[name] for name in ("start", "end", "textgrid", "tier")}
        row["labels"] = "|".join(source.labels or ())
    return row | entry.extra | {"original": entry.name, "degradation": copy.channel.describe()}
