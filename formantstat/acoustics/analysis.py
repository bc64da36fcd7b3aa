"""From a signal to formant frames."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from formantstat.acoustics.cepstra import cepstra
from formantstat.acoustics.praat_lpc import praat_formants, prediction_coefficients, resonances
from formantstat.acoustics.settings import Settings
from formantstat.acoustics.spool import Spool, spooled
from formantstat.acoustics.tracking import track_formants
from formantstat.acoustics.voicing import REASONS, measure_voicing, select_frames

_FRAMES_AT_ONCE = 16384
_UNFILTERED_FRAMES_AT_ONCE = 120_000


@dataclass(frozen=True)
class Analysis:
    tracks: pd.DataFrame
    """Every frame, NaN where not measured, with the reason in `dropped` ("" if kept)."""

    @property
    def frames(self) -> pd.DataFrame:
        """The kept frames, with no NaN: time, F1.., B1.., then F0 and C1.. if the settings give them."""
        return self.tracks.drop(columns="dropped")[self.tracks["dropped"] == ""].reset_index(drop=True)

    @property
    def dropped(self) -> dict[str, int]:
        """How many frames were dropped for each reason."""
        counts = self.tracks["dropped"].value_counts()
        return {str(reason): int(count) for reason, count in counts.items() if reason}


def analyse(blocks: Iterable[np.ndarray], settings: Settings, *, all_frames: bool = False) -> Analysis:
    """Measure a mono signal that comes in blocks at `settings.rate`.

    `all_frames` also fills in the formants of dropped frames in `tracks`. The kept frames stay the same.
    """
    numbers = range(1, settings.formants + 1)
    columns = ["time", *(f"F{n}" for n in numbers), *(f"B{n}" for n in numbers)]
    columns += ["F0"] * settings.selection + [f"C{n + 1}" for n in range(settings.cepstra)]
    with spooled(blocks) as signal:
        if signal.length <= settings.span:
            values, reasons = np.empty((0, len(columns))), np.empty(0, dtype=np.int8)
        elif settings.selection or settings.tracking or settings.cepstra:
            values, reasons = _measure(signal, settings, len(columns), all_frames)
        else:
            values = _measure_as_praat(signal, settings)
            reasons = np.zeros(len(values), dtype=np.int8)
    reasons[(reasons == 0) & np.isnan(values).any(axis=1)] = REASONS.index("too few formants")
    tracks = pd.DataFrame(values, columns=columns, copy=False)
    tracks["dropped"] = np.array(REASONS, dtype=object)[reasons]
    return Analysis(tracks)


def _measure(
    signal: Spool, settings: Settings, width: int, all_frames: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Every frame's values (frames, width) and its place in `REASONS`."""
    hop, span, lead, count = settings.hop, settings.span, settings.lead, settings.formants
    frames, spare = divmod(signal.length - span, hop)
    frames += 1
    # Praat centres its frames in the sound.
    first_centre = (spare + span) // 2
    values = np.full((frames, width), np.nan)
    values[:, 0] = (first_centre + hop * np.arange(frames)) / settings.rate
    reasons = np.zeros(frames, dtype=np.int8)
    usual_f0 = None
    if settings.selection:
        voicing = measure_voicing(signal, first_centre, frames, settings)
        values[:, 1 + 2 * count], reasons = voicing.f0, select_frames(voicing, settings)
        usual_f0 = float(np.median(voicing.f0[reasons == 0])) if (reasons == 0).any() else None

    for start in range(0, frames, _FRAMES_AT_ONCE):
        piece, kept = values[start : start + _FRAMES_AT_ONCE], reasons[start : start + _FRAMES_AT_ONCE] == 0
        begin = first_centre + start * hop - lead
        samples = signal.read(begin, begin + (len(piece) - 1) * hop + 2 * lead + 1, offset=signal.mean)
        samples /= signal.peak or 1.0
        # Kept frames are tracked apart from the others, whose poles would lead the track astray.
        for chosen in (kept, ~kept) if all_frames else (kept,):
            rows = np.flatnonzero(chosen)
            if not len(rows):
                continue
            coefficients = prediction_coefficients(samples, rows, settings)
            frequencies, bandwidths = resonances(coefficients, settings.rate)
            if settings.tracking:
                joined = np.diff(rows, prepend=-2) == 1
                frequencies, bandwidths = track_formants(frequencies, bandwidths, joined, count, usual_f0)
            piece[rows, 1 : 1 + 2 * count] = np.hstack([frequencies[:, :count], bandwidths[:, :count]])
            if settings.cepstra:
                piece[rows, -settings.cepstra :] = cepstra(samples, lead + hop * rows, settings)
    return values, reasons


def _measure_as_praat(signal: Spool, settings: Settings) -> np.ndarray:
    """Praat's own frames. A very long signal goes to Praat in overlapping pieces, on one grid of times."""
    size = _UNFILTERED_FRAMES_AT_ONCE * settings.hop
    overlap = settings.span + (signal.length - settings.span) % settings.hop + settings.hop
    pieces, latest = [], -np.inf
    for start in range(0, max(signal.length - overlap, 1), size):
        samples = signal.read(start, min(start + size + overlap, signal.length))
        times, frequencies, bandwidths = praat_formants(samples, settings)
        times = times + start / settings.rate
        pieces.append(
            np.column_stack([times, frequencies, bandwidths])[times > latest + settings.time_step / 4]
        )
        latest = times[-1]
    return np.vstack(pieces)
