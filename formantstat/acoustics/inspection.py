"""Human supervision: see what was measured, and hand it to Praat to be corrected."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from formantstat.acoustics import settings as presets
from formantstat.acoustics.gathering import Gathered, labelled_frames
from formantstat.acoustics.measurement import Measurement
from formantstat.acoustics.measuring import summarise, track, warn_of_notes
from formantstat.acoustics.praat_files import write_formant, write_textgrid
from formantstat.acoustics.recording import HAND_TIER, Selection, open_recording, write_unclipped
from formantstat.acoustics.settings import Settings
from formantstat.acoustics.tabled import COMPANION_SUFFIX
from formantstat.errors import InputError
from formantstat.io.audio import open_audio, resample
from formantstat.io.files import file_kind, file_sha256
from formantstat.io.manifest import Entry
from formantstat.io.output import refuse_overwrite, sweeping_drafts, write_csv, write_whole
from formantstat.io.source import Source
from formantstat.io.textgrid import merge_spans
from formantstat.parallel import map_jobs

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PLOT_SECONDS, MAX_PLOT_SECONDS = 16.0, 60.0
_LISTENING_RATE = 16_000


@dataclass(frozen=True, eq=False)
class Inspection:
    """A recording's measurement, and `tracks`: every frame, with the reason why it was `dropped` or ""."""

    measurement: Measurement
    tracks: pd.DataFrame
    settings: Settings

    def summary(self) -> str:
        """The net speech, the quality and the dropped frames."""
        return self.measurement.summary()

    def kept_spans(self) -> np.ndarray:
        """The stretches of kept frames, shape (n, 2), in seconds."""
        half = self.settings.time_step / 2
        return merge_spans(self.measurement.frames[["time"]].to_numpy() + np.array([-half, half]))

    def sound(self, start: float, end: float) -> np.ndarray:
        """The recording's samples between two times, at the analysis rate."""
        source = self.measurement.source
        # The channels were found to be alike, or one was chosen, when the recording was measured.
        with open_audio(source.path, source.channel or 1) as audio:
            blocks = resample(audio.blocks(np.array([[start, end]])), audio.rate, self.settings.rate)
            return np.concatenate([np.zeros(0), *blocks])

    def plot(self, start: float | None = None, end: float | None = None) -> "Figure":
        """A spectrogram with the tracks and the kept frames; by default of 16 s from the first vowel."""
        from formantstat.reporting.track_plot import plot_tracks

        last = float(self.tracks["time"].iloc[-1]) + self.settings.window_length
        if start is None:
            start = max(
                float(np.floor(self.measurement.frames["time"].iloc[0])), self.measurement.source.start or 0
            )
        end = min(start + PLOT_SECONDS if end is None else end, last)
        if start < 0 or not 0.1 <= end - start <= MAX_PLOT_SECONDS:
            raise InputError(f"Choose 0.1 to {MAX_PLOT_SECONDS:.0f} s to plot, between 0 and {last:.1f} s.")
        title = self.measurement.source.path.name
        return plot_tracks(
            self.sound(start, end), self.settings.rate, start, self.tracks, self.kept_spans(), title
        )

    def export(
        self,
        folder: str | Path,
        *,
        name: str | None = None,
        plot_from: float | None = None,
        overwrite: bool = False,
    ) -> list[Path]:
        """Write the spectrogram, the sound, and the kept frames as a Formant file, a TextGrid and a table.

        Correct the TextGrid in Praat and give it with the audio, or correct the Formant file and give it in
        place of the audio, with the table still beside it.
        """
        source, frames = self.measurement.source, self.measurement.frames
        paths = _export_paths(Path(folder), name or _export_name(source))
        refuse_overwrite(paths, source.files, overwrite)
        picture, sound, grid, table, formant = paths
        with write_whole(picture) as draft:
            self.plot(plot_from).savefig(draft, dpi=130)
        end = float(self.tracks["time"].iloc[-1]) + self.settings.window_length
        _write_sound(source, end, sound)
        write_textgrid(grid, HAND_TIER, self.kept_spans(), "vowel", end)
        write_csv(
            labelled_frames([(Entry(source.path.name, 1, "", None, None, source), self.measurement)]), table
        )
        write_formant(formant, frames, self.settings.time_step, end)
        return paths


def inspect(
    recording: str | Path | Source, *, preset: str | Settings = "default", **selection: Any
) -> Inspection:
    """Measure one audio file, and keep every frame for a plot or an export to Praat.

    `selection` is as for `measure`: channel, start, end, textgrid, tier and labels.
    """
    source = (
        replace(recording, **selection)
        if isinstance(recording, Source)
        else Source(Path(recording), **selection)
    )
    if file_kind(source.path) != "audio":
        raise InputError(f"{source.path} is not audio, so it has no spectrogram. Name an audio file.")
    settings = presets.preset(preset) if isinstance(preset, str) else preset
    chosen = Selection.of(source)
    with open_recording(source, chosen, settings.rate) as sound:
        tracks = track(sound, chosen, settings, all_frames=True).reset_index(drop=True)
        measurement = summarise(tracks, sound, source, file_sha256(source.path), settings)
    warn_of_notes(measurement)
    return Inspection(measurement, tracks, settings)


def export_all(
    gathered: Gathered, folder: Path, settings: Settings, *, plot_from: float | None, overwrite: bool
) -> list[Path]:
    """Export each recording. If their files' names are not all different, they are numbered."""
    sources = [entry.source for entry in gathered.entries]
    names = [_export_name(source) for source in sources]
    if len({name.casefold() for name in names}) < len(names):
        names = [f"{number:04d}-{name}" for number, name in enumerate(names, 1)]
    paths = [path for name in names for path in _export_paths(folder, name)]
    refuse_overwrite(paths, gathered.files, overwrite)
    jobs = [(source.absolute(), name) for source, name in zip(sources, names, strict=True)]
    with sweeping_drafts(paths):
        map_jobs(partial(_export_one, folder.absolute(), settings, plot_from), jobs, label="Exporting")
    return paths


def _export_one(folder: Path, settings: Settings, plot_from: float | None, job: tuple[Source, str]) -> None:
    source, name = job
    inspect(source, preset=settings).export(folder, name=name, plot_from=plot_from, overwrite=True)


def _write_sound(source: Source, end: float, path: Path) -> None:
    """Praat cannot open most formats, and decodes MP3 to other times, so it gets our decoding."""
    with open_audio(source.path, source.channel or 1) as audio:
        rate = min(audio.rate, _LISTENING_RATE)
        write_unclipped(path, resample(audio.blocks(np.array([[0, end]])), audio.rate, rate), rate)


def _export_name(source: Source) -> str:
    return source.path.stem + (f"-channel{source.channel}" if source.channel else "")


def _export_paths(folder: Path, name: str) -> list[Path]:
    return [
        folder / (name + suffix)
        for suffix in (".png", ".sound.wav", ".TextGrid", COMPANION_SUFFIX, ".Formant")
    ]
