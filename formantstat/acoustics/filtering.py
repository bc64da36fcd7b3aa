"""Zero-phase filters given by their gain at each frequency."""

from collections.abc import Callable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

MARGIN = 128
"""`filtered` needs this many samples of context at each end."""
_BLOCK = 4096


def band_gain(hertz: np.ndarray, low: float, high: float, order: float) -> np.ndarray:
    """The gain of digital Butterworth high-pass and low-pass filters. `hertz` ends at half the rate."""
    top = hertz[-1]
    warped = np.tan(np.pi / 2 * np.clip(hertz / top, 1e-6, 1 - 1e-6))
    below, above = np.tan(np.pi / 2 * np.minimum([low / top, high / top], 1))
    return ((1 + (below / warped) ** (2 * order)) * (1 + (warped / above) ** (2 * order))) ** -0.5


def filtered(samples: np.ndarray, rate: int, gain: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """Filter by overlap and save. The result lacks `MARGIN` samples at each end."""
    response = np.fft.irfft(gain(np.fft.rfftfreq(_BLOCK, 1 / rate)))
    taps = np.roll(response, MARGIN)[: 2 * MARGIN + 1] * np.hanning(2 * MARGIN + 1)
    step, length = _BLOCK - 2 * MARGIN, len(samples) - 2 * MARGIN
    blocks = sliding_window_view(np.pad(samples, (0, -length % step)), _BLOCK)[::step]
    spectra = np.fft.rfft(blocks)
    spectra *= np.fft.rfft(taps, _BLOCK)
    return np.fft.irfft(spectra)[:, 2 * MARGIN :].ravel()[:length]
