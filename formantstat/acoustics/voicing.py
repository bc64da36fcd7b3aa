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
# The band needs no more samples a second than this.
_LEAST_RATE = 4000
_WINDOW_SECONDS = 0.03
_CANDIDATES = 6
_COST_PER_OCTAVE_DOWN = 0.02
_COST_OF_OCTAVE_JUMP = 1.5
_COST_OF_OCTAVE_FROM_USUAL = 0.15
_FRAMES_AT_ONCE = 2048

_VOICED_CORRELATION = 0.6
_TONE_CORRELATION = -0.996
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
    candidates, heights, troughs, power, share = (np.concatenate(part) for part in zip(*pieces, strict=True))
    voiced = (heights.max(axis=1) > _VOICED_CORRELATION) & (share > _LEAST_SHARE_IN_BAND)
    octaves = -np.log2(candidates[voiced])
    costs = _COST_PER_OCTAVE_DOWN * octaves - heights[voiced]
    moves = np.sqrt(_COST_OF_OCTAVE_JUMP) * octaves[:, :, None], np.roll(voiced, 1)[voiced]
    f0 = np.full(frames, np.nan)
    if voiced.any():
        # A strong harmonic under F1 can pass for F0 through a whole syllable, but not through a recording.
        usual = -np.log2(np.median(candidates[voiced, cheapest_path(costs, *moves)]))
        costs += _COST_OF_OCTAVE_FROM_USUAL * (octaves - usual) ** 2
        f0[voiced] = candidates[voiced, cheapest_path(costs, *moves)]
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
    """Candidate F0s and their heights, the deepest trough, the power in the band and its share of all."""
    step = max(n for n in range(1, max(settings.rate // _LEAST_RATE, 1) + 1) if settings.hop % n == 0)
    hop, rate = settings.hop // step, settings.rate / step
    hops = max(1, round(_WINDOW_SECONDS / settings.time_step))
    longest = int(rate / _F0_FLOOR_HZ) + 2
    # The window is compared with later samples, so it starts half a typical period early.
    start = first_centre - step * (hops * hop // 2 + longest // 4)
    covered = (frames + hops - 1) * settings.hop
    whole = signal.read(start - MARGIN, start + covered + step * longest + MARGIN, offset=signal.mean)
    whole /= signal.peak or 1.0
    band = filtered(whole, settings.rate, _band_gain)[::step].copy()
    products = np.zeros((frames + hops - 1, longest))
    _lagged_products(band, hop, products)
    power = np.convolve(products[:, 0], np.ones(hops), "valid")
    lags, heights = np.full((frames, _CANDIDATES), float(longest)), np.full((frames, _CANDIDATES), -1.0)
    troughs, energy = np.zeros(frames), np.cumsum(np.r_[0, band**2])
    energy = energy[hops * hop :] - energy[: -hops * hop]
    _find_peaks(products, energy, hop, int(rate / _F0_CEILING_HZ), np.empty(longest), lags, heights, troughs)
    by_hop = whole[MARGIN : MARGIN + covered].reshape(-1, settings.hop)
    total = np.convolve(np.einsum("ij,ij->i", by_hop, by_hop), np.ones(hops), "valid")
    return rate / lags, heights, troughs, power / (hops * hop), step * power / (total + 1e-30)


def _band_gain(hertz: np.ndarray) -> np.ndarray:
    return band_gain(hertz, *_BAND_HZ, 3) * (hertz < _LEAST_RATE / 2)


@njit(cache=True, nogil=True, fastmath={"contract", "reassoc"})
def _lagged_products(samples: np.ndarray, hop: int, products: np.ndarray) -> None:
    for row in range(len(products)):
        own = samples[row * hop : (row + 1) * hop]
        for lag in range(products.shape[1]):
            later, total = samples[row * hop + lag :], 0.0
            for n in range(len(own)):
                total += own[n] * later[n]
            products[row, lag] = total


@njit(cache=True, nogil=True, error_model="numpy")
def _find_peaks(
    products: np.ndarray,
    energy: np.ndarray,
    hop: int,
    shortest: int,
    r: np.ndarray,
    lags: np.ndarray,
    heights: np.ndarray,
    troughs: np.ndarray,
) -> None:
    """`products` has a row for each hop, and `energy` is that of the window that starts at each sample."""
    for frame in range(len(lags)):
        for lag in range(len(r)):
            r[lag] = products[frame, lag]
        for row in range(frame + 1, frame + 1 + len(products) - len(lags)):
            for lag in range(len(r)):
                r[lag] += products[row, lag]
        own, ahead = r[0], energy[frame * hop :]
        for lag in range(len(r)):
            r[lag] /= np.sqrt(own * max(ahead[lag], 1e-6 * own)) + 1e-30
        for lag in range(1, len(r) - 1):
            sign = 1.0 if r[lag] > 0 else -1.0
            before, top, after = sign * r[lag - 1], sign * r[lag], sign * r[lag + 1]
            if not (top > 0.2) & (before < top) & (top >= after):
                continue
            # A cosine through three samples finds a narrow peak's height better than a parabola does.
            cosine = max((before + after) / (2 * top), -0.5)
            height = np.sqrt(top**2 + (after - before) ** 2 / (4 * (1 - cosine**2)))
            if sign < 0:
                troughs[frame] = min(troughs[frame], -height)
            elif lag >= shortest:
                weakest = 0
                for k in range(1, _CANDIDATES):
                    if heights[frame, k] < heights[frame, weakest]:
                        weakest = k
                # Multiples of the period are as high as the period, and must not push it out.
                if height > heights[frame, weakest] + 0.01:
                    lags[frame, weakest] = lag + 0.5 * (after - before) / (2 * top - before - after)
                    heights[frame, weakest] = height
