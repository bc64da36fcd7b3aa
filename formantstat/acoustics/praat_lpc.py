"""Praat's linear prediction, and the resonances that its coefficients stand for."""

import cmath

import numpy as np
from numba import njit

from formantstat.acoustics.settings import Settings

# Praat's To Formant ignores poles this close to zero or to the ceiling.
_MARGIN_HZ = 50.0


def praat_formants(samples: np.ndarray, settings: Settings) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Praat's To Formant (burg): times (n,), frequencies and bandwidths (n, formants), NaN if undefined."""
    import parselmouth

    formant = parselmouth.Sound(samples, settings.rate).to_formant_burg(
        settings.time_step,
        settings.order / 2,
        settings.rate / 2,
        settings.window_length,
        settings.pre_emphasis_from,
    )
    times = formant.xs()
    numbers = range(1, settings.formants + 1)
    frequencies = [[formant.get_value_at_time(number, time) for number in numbers] for time in times]
    bandwidths = [[formant.get_bandwidth_at_time(number, time) for number in numbers] for time in times]
    return times, np.array(frequencies), np.array(bandwidths)


def prediction_coefficients(samples: np.ndarray, rows: np.ndarray, settings: Settings) -> np.ndarray:
    """Praat's To LPC (autocorrelation) of the frames centred `settings.lead + rows * hop`, (rows, order).

    Under Praat's Gaussian window it gives nearly the poles of Burg's method in a third of the time.
    """
    import parselmouth
    from parselmouth.praat import call

    # Praat is given only the hops that those frames reach.
    hop, width = settings.hop, 2 * settings.lead + 1
    reach = -(-width // hop)
    by_hop = np.pad(samples, (0, -len(samples) % hop)).reshape(-1, hop)
    needed = np.zeros(len(by_hop), dtype=bool)
    needed[rows[:, None] + np.arange(reach)] = True
    packed = by_hop[needed].ravel()[: (needed.sum() - reach) * hop + width]
    lpc = call(
        parselmouth.Sound(packed, settings.rate),
        "To LPC (autocorrelation)",
        settings.order,
        settings.window_length,
        settings.time_step,
        settings.pre_emphasis_from,
    )
    return call(lpc, "Down to Matrix (lpc)").values.T[np.cumsum(needed)[rows] - 1]


def resonances(coefficients: np.ndarray, rate: int) -> tuple[np.ndarray, np.ndarray]:
    """Frequencies and bandwidths in Hz, each (frames, order // 2), lowest first and padded with NaN."""
    poles = np.zeros((len(coefficients), coefficients.shape[1] // 2), dtype=np.complex128)
    _find_poles(np.ascontiguousarray(coefficients), poles, np.empty(coefficients.shape[1] + 1))
    frequencies = np.abs(np.angle(poles)) * rate / (2 * np.pi)
    absent = ~((frequencies >= _MARGIN_HZ) & (frequencies <= rate / 2 - _MARGIN_HZ))
    frequencies[absent] = poles[absent] = np.nan
    bandwidths = np.abs(np.log(np.abs(poles))) * rate / np.pi
    order = np.argsort(frequencies, axis=1)
    return np.take_along_axis(frequencies, order, 1), np.take_along_axis(bandwidths, order, 1)


@njit(cache=True, nogil=True, error_model="numpy")
def _find_poles(coefficients: np.ndarray, poles: np.ndarray, polynomial: np.ndarray) -> None:
    """One of each conjugate pair of roots, by Laguerre's method with real deflation."""
    for frame in range(len(coefficients)):
        degree = coefficients.shape[1]
        polynomial[0] = 1.0
        for k in range(degree):
            polynomial[k + 1] = coefficients[frame, k]
        while degree > 0 and polynomial[degree] == 0.0:
            degree -= 1
        found = 0
        while degree > 1:
            # Poles move little from one frame to the next.
            z = poles[frame - 1, found] if frame and poles[frame - 1, found] != 0 else 0.3 + 0.9j
            for iteration in range(1, 200):
                value, slope, half_curve = 1.0 + 0j, 0j, 0j
                for k in range(1, degree + 1):
                    half_curve = half_curve * z + slope
                    slope = slope * z + value
                    value = value * z + polynomial[k]
                root = cmath.sqrt(
                    (degree - 1) * ((degree - 1) * slope * slope - 2 * degree * value * half_curve)
                )
                divisor = slope + root if (slope * root.conjugate()).real > 0 else slope - root
                size = divisor.real**2 + divisor.imag**2
                step = value * divisor.conjugate() * (degree / size) if size > 0 else 0.1 + 0.1j
                # An occasional short step breaks the method's rare cycles.
                z -= step if iteration % 10 else step * (0.3 + iteration / 400)
                if step.real**2 + step.imag**2 < 1e-11:
                    break
            if abs(z.imag) < 1e-7:
                linear, constant = z.real, 0.0
                degree -= 1
            else:
                linear, constant = 2 * z.real, z.real**2 + z.imag**2
                degree -= 2
                poles[frame, found] = z
                found += 1
            polynomial[1] += linear
            for k in range(2, degree + 1):
                polynomial[k] += linear * polynomial[k - 1] - constant * polynomial[k - 2]
