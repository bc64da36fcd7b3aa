"""Each frame's level, periodicity and F0, and from them which frames are vowel-like."""

from dataclasses import dataclass

import numpy as np
from numba import njit

from formantstat.acoustics.filtering import MARGIN, band_gain, filtered
from formantstat.acoustics.settings import Settings
from formantstat.acoustics.spool import Spool
from formantstat.acoustics.tracking import cheapest_path

_F0_FLOOR_HZ, _F0_CEILING_HZ = 60, 500
# Every telephone passes this band, and a vowel's strongest harmonics are in it.
_BAND_HZ = (250, 1200)
_WINDOW_SECONDS = 0.03
_CANDIDATES = 4
_COST_PER_OCTAVE_DOWN = 0.04
_COST_OF_OCTAVE_JUMP = 0.7
_FRAMES_AT_ONCE = 2048

_VOICED_CORRELATION = 0.6
_TONE_CORRELATION = -0.99
_LEAST_SHARE_IN_BAND = 0.01
_ABOVE_NOISE_DB = 6.0
_ALWAYS_LOUD_ENOUGH_DB = 10.0
_SILENT_DB = -120.0
_SHORTEST_SECONDS = 0.03

REASONS = ("", "quiet", "unvoiced", "tone", "in the noise", "too brief", "too few formants")
"""Why a frame was dropped. The first stands for a kept frame."""


@dataclass(frozen=True)
class Voicing:
    """One value a frame."""

    f0: np.ndarray
    """Hz, or NaN where unvoiced."""
    level: np.ndarray
    """Decibels below the recording's peak sample."""
    tonal: np.ndarray


def measure_voicing(signal: Spool, first_centre: int, frames: int, settings: Settings) -> Voicing:
    """Find the peaks of the normalised autocorrelation, and follow one through each voiced stretch."""
    pieces = [
        _correlate(
            signal, first_centre + start * settings.hop, min(_FRAMES_AT_ONCE, frames - start), settings
        )
        for start in range(0, frames, _FRAMES_AT_ONCE)
    ]
    lags, heights, troughs, power, share = (np.concatenate(part) for part in zip(*pieces, strict=True))
    voiced = (heights.max(axis=1) > _VOICED_CORRELATION) & (share > _LEAST_SHARE_IN_BAND)
    octaves = np.log2(lags[voiced])
    path = cheapest_path(
        _COST_PER_OCTAVE_DOWN * octaves - heights[voiced],
        np.sqrt(_COST_OF_OCTAVE_JUMP) * octaves[:, :, None],
        np.roll(voiced, 1)[voiced],
    )
    f0 = np.full(frames, np.nan)
    f0[voiced] = settings.rate / lags[voiced, path]
    return Voicing(f0, 10 * np.log10(power + 1e-30), troughs < _TONE_CORRELATION)


def select_frames(voicing: Voicing, settings: Settings) -> np.ndarray:
    """Each frame's place in `REASONS`."""
    level, voiced = voicing.level, ~np.isnan(voicing.f0)
    speech = voiced & ~voicing.tonal
    loud = np.percentile(level[speech], 90) if speech.any() else _SILENT_DB
    # Digital silence says nothing of the noise under the speech.
    pauses = level[~voiced & (level > _SILENT_DB)]
    noise = np.percentile(pauses, 25) if len(pauses) else _SILENT_DB
    quiet = level < max(loud - settings.level_range_db, _SILENT_DB)
    # With the pauses cut out, the quietest frames are speech and not noise.
    masked = level < min(noise + _ABOVE_NOISE_DB, loud - _ALWAYS_LOUD_ENOUGH_DB)
    reasons = np.select([quiet, ~voiced, voicing.tonal, masked], [1, 2, 3, 4], 0).astype(np.int8)
    stretch = np.cumsum(np.diff(reasons == 0, prepend=False))
    brief = np.bincount(stretch)[stretch] < round(_SHORTEST_SECONDS / settings.time_step)
    reasons[(reasons == 0) & brief] = REASONS.index("too brief")
    return reasons


def _correlate(signal: Spool, first_centre: int, frames: int, settings: Settings) -> tuple[np.ndarray, ...]:
    """Candidate lags and their heights, the deepest trough, the power in the band and its share of all."""
    hop, rate = settings.hop, settings.rate
    hops = max(1, round(_WINDOW_SECONDS / settings.time_step))
    longest = rate // _F0_FLOOR_HZ + 2
    # The window is compared with later samples, so it starts half a typical period early.
    start = first_centre - hops * hop // 2 - longest // 4
    covered = (frames + hops - 1) * hop
    whole = signal.read(start - MARGIN, start + covered + longest + MARGIN, offset=signal.mean)
    whole /= signal.peak or 1.0
    band = filtered(whole, rate, lambda hertz: band_gain(hertz, *_BAND_HZ, 3))
    products = np.zeros((frames + hops - 1, longest))
    _lagged_products(band, hop, products)
    products = sum(products[k : k + frames] for k in range(hops))  # type: ignore[assignment]
    lags, heights = np.full((frames, _CANDIDATES), float(longest)), np.full((frames, _CANDIDATES), -1.0)
    troughs = np.zeros(frames)
    _find_peaks(band, hop, hops * hop, rate // _F0_CEILING_HZ, products.copy(), lags, heights, troughs)
    by_hop = whole[MARGIN : MARGIN + covered].reshape(-1, hop)
    total = np.convolve(np.einsum("ij,ij->i", by_hop, by_hop), np.ones(hops), "valid")
    return lags, heights, troughs, products[:, 0] / (hops * hop), products[:, 0] / (total + 1e-30)


@njit(cache=True, nogil=True, fastmath={"contract", "reassoc"})
def _lagged_products(samples: np.ndarray, hop: int, products: np.ndarray) -> None:
    for row in range(len(products)):
        sums = products[row]
        for n in range(row * hop, (row + 1) * hop):
            sample, later = samples[n], samples[n:]
            for lag in range(len(sums)):
                sums[lag] += sample * later[lag]


@njit(cache=True, nogil=True, error_model="numpy")
def _find_peaks(
    samples: np.ndarray,
    hop: int,
    window: int,
    shortest: int,
    products: np.ndarray,
    lags: np.ndarray,
    heights: np.ndarray,
    troughs: np.ndarray,
) -> None:
    for frame in range(len(products)):
        r, ahead = products[frame], samples[frame * hop :]
        own = energy = r[0]
        for lag in range(len(r)):
            r[lag] /= np.sqrt(own * max(energy, 1e-6 * own)) + 1e-30
            energy += ahead[lag + window] ** 2 - ahead[lag] ** 2
            troughs[frame] = min(troughs[frame], r[lag])
        for lag in range(shortest, len(r) - 1):
            if r[lag] > 0.2 and r[lag - 1] < r[lag] >= r[lag + 1]:
                shift = 0.5 * (r[lag + 1] - r[lag - 1]) / (2 * r[lag] - r[lag - 1] - r[lag + 1])
                height = r[lag] + 0.25 * shift * (r[lag + 1] - r[lag - 1])
                weakest = 0
                for k in range(1, _CANDIDATES):
                    if heights[frame, k] < heights[frame, weakest]:
                        weakest = k
                # Multiples of the period are as high as the period, and must not push it out.
                if height > heights[frame, weakest] + 0.03:
                    lags[frame, weakest], heights[frame, weakest] = lag + shift, height
