"""Mel-frequency cepstral coefficients, for the yardstick system."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from formantstat.acoustics.settings import Settings

MEL_FILTERS = 32
_LOWEST_HZ = 100.0
_SHARE_OF_BAND = 0.975


def mel_edges(rate: int) -> np.ndarray:
    """The filters' corners in Hz. Filter k peaks at corner k + 1."""
    ends = np.log1p(np.array([_LOWEST_HZ, _SHARE_OF_BAND * rate / 2]) / 700)
    return 700 * np.expm1(np.linspace(ends[0], ends[1], MEL_FILTERS + 2))


def cepstra(samples: np.ndarray, centres: np.ndarray, settings: Settings) -> np.ndarray:
    """C1 onwards of Hamming windows at `centres`. C0 is only the level, and is left out."""
    width = settings.span // 2
    factor = np.exp(-2 * np.pi * settings.pre_emphasis_from / settings.rate)
    windows = sliding_window_view(samples, width + 1)[centres - width // 2 - 1]
    size = 1 << width.bit_length()
    power = np.abs(np.fft.rfft((windows[:, 1:] - factor * windows[:, :-1]) * np.hamming(width), size)) ** 2
    hertz, edges = np.fft.rfftfreq(size, 1 / settings.rate), mel_edges(settings.rate)
    filters = np.array([np.interp(hertz, edges[k : k + 3], [0, 1, 0]) for k in range(MEL_FILTERS)])
    angles = np.outer(np.arange(MEL_FILTERS) + 0.5, np.arange(1, settings.cepstra + 1)) * np.pi / MEL_FILTERS
    return np.log(power @ filters.T + 1e-30) @ (np.sqrt(2 / MEL_FILTERS) * np.cos(angles))
