"""A spectrogram with the formant tracks and the kept frames, for checking a measurement by eye."""

import math
import re

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from formantstat.reporting.style import PALETTE, new_figure

_ROW_SECONDS = 4.0
# A broad-band spectrogram, as phoneticians read formants from: Praat's 5 ms Gaussian window and pre-emphasis.
_WINDOW_SECONDS, _STEP_SECONDS = 0.005, 0.002
_RANGE_DB = 55
_TRACK_COLOURS = (PALETTE[1], PALETTE[0], PALETTE[2], PALETTE[3], PALETTE[4], PALETTE[5])
_KEPT = PALETTE[4]


def plot_tracks(
    samples: np.ndarray, rate: int, start: float, tracks: pd.DataFrame, kept_spans: np.ndarray, title: str
) -> Figure:
    """Plot sound that begins at `start` seconds in rows of 4 s. `tracks` has time, F1.. and dropped."""
    seconds = len(samples) / rate
    width = min(_ROW_SECONDS, seconds)
    rows = math.ceil(seconds / width - 0.01)
    figure, _ = new_figure(11, 0.7 + 2.1 * rows, rows)
    levels = _spectrogram(samples, rate)
    formants = [name for name in tracks if re.fullmatch(r"F[1-9]", name)]
    for row, axes in enumerate(figure.axes):
        first, last = start + row * width, start + (row + 1) * width
        axes.imshow(
            levels,
            cmap="Greys",
            origin="lower",
            aspect="auto",
            extent=(start, start + seconds, 0, rate / 2),
            vmin=-_RANGE_DB,
            vmax=8,
        )
        shown = tracks[tracks["time"].between(first, last)]
        kept = shown["dropped"] == ""
        for name, colour in zip(formants, _TRACK_COLOURS, strict=False):
            axes.plot(shown["time"][~kept], shown[name][~kept], "x", color=colour, ms=2, mew=0.4, alpha=0.55)
            axes.plot(shown["time"][kept], shown[name][kept], "o", color=colour, ms=3.2, mec="white", mew=0.3)
        spans = kept_spans[(kept_spans[:, 1] > first) & (kept_spans[:, 0] < last)]
        axes.broken_barh(
            [(begin, end - begin) for begin, end in spans], (-0.02 * rate, 0.015 * rate), color=_KEPT
        )
        axes.set(xlim=(first, last), ylim=(-0.025 * rate, rate / 2), ylabel="Frequency (Hz)")
    figure.axes[-1].set_xlabel("Time (s)")
    figure.axes[0].set_title(title, loc="left", parse_math=False)
    keys = [
        *(
            Line2D([], [], ls="", marker="o", color=c, label=n)
            for n, c in zip(formants, _TRACK_COLOURS, strict=False)
        ),
        Line2D([], [], ls="", marker="x", color="grey", label="dropped frame"),
        Patch(color=_KEPT, label="kept frames"),
    ]
    figure.legend(handles=keys, loc="outside lower center", ncols=len(keys), frameon=False)
    return figure


def _spectrogram(samples: np.ndarray, rate: int) -> np.ndarray:
    """Levels in dB below the loud parts, shape (frequencies, times)."""
    half = round(_WINDOW_SECONDS * rate)
    emphasised = np.pad(np.diff(samples), half)
    frames = np.lib.stride_tricks.sliding_window_view(emphasised, 2 * half + 1)[
        :: round(_STEP_SECONDS * rate)
    ]
    window = np.exp(-12 * np.linspace(-0.5, 0.5, 2 * half + 1) ** 2)
    levels = 20 * np.log10(np.abs(np.fft.rfft(frames * window, 256)).T + 1e-12)
    return levels - np.quantile(levels, 0.999)
