"""A small source-filter synthesiser with known formants, for tests and examples. It is not real speech."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numba import njit

# Round figures for F1 to F3 of a man's vowels, in Hz.
VOWELS = {
    "i": (310, 2200, 2900),
    "e": (450, 1950, 2600),
    "ae": (660, 1700, 2450),
    "a": (720, 1150, 2500),
    "o": (500, 900, 2450),
    "u": (350, 950, 2300),
    "schwa": (500, 1450, 2500),
}
_UPPER_FORMANTS_HZ = (3400.0, 4400.0)
_BANDWIDTHS_HZ = (70.0, 90.0, 130.0, 180.0, 250.0)
_PEAK = 0.5


@dataclass(frozen=True)
class Voice:
    """A synthetic speaker."""

    f0: float
    formants: np.ndarray
    """Hz, shape (vowels, 5), in the order of `VOWELS`."""
    bandwidths: np.ndarray
    """Hz, shape (5,)."""


def voice(speaker: int) -> Voice:
    """The synthetic speaker of that number, with a pitch, a vocal tract and vowel targets of their own."""
    random = np.random.default_rng([speaker, 0])
    targets = np.array([(*vowel, *_UPPER_FORMANTS_HZ) for vowel in VOWELS.values()])
    shift = random.normal(0, 0.035) + random.normal(0, 0.025, 5) + random.normal(0, 0.025, targets.shape)
    return Voice(
        float(115 * np.exp(random.normal(0, 0.15))),
        targets * np.exp(shift),
        np.exp(random.normal(0, 0.2, 5)) * _BANDWIDTHS_HZ,
    )


def synthesise_vowel(
    formants: Sequence[float], *, f0: float = 110.0, seconds: float = 1.0, rate: int = 8000, seed: int = 1
) -> np.ndarray:
    """A steady vowel with three to five given formants in Hz."""
    length = round(seconds * rate)
    targets = np.array([*formants, *_UPPER_FORMANTS_HZ[len(formants) - 3 :]], dtype=float)
    pitch = f0 * np.linspace(1.04, 0.96, length)
    random = np.random.default_rng(seed)
    samples = _voiced(pitch, np.tile(targets, (length, 1)), np.array(_BANDWIDTHS_HZ), rate, random)
    return _PEAK * samples / np.abs(samples).max()


def synthesise_speech(
    speaker: int, session: int = 1, *, seconds: float = 10.0, rate: int = 8000
) -> np.ndarray:
    """Gliding vowels between pauses and hisses. Sessions differ in syllables, and slightly in voice."""
    own, random = voice(speaker), np.random.default_rng([speaker, session, 1])
    targets = own.formants * np.exp(random.normal(0, 0.008, 5))
    f0 = own.f0 * np.exp(random.normal(0, 0.04))
    length = round(seconds * rate)
    samples = random.normal(0, 0.002, length)
    start = round(0.05 * rate)
    while start < length:
        size = round(random.uniform(0.15, 0.35) * rate)
        progress = np.linspace(0, 1, size)
        vowel, neighbour = targets[random.integers(len(targets), size=2)] * np.exp(
            random.normal(0, 0.02, (2, 5))
        )
        formants = vowel + 0.4 * progress[:, None] ** 2 * (neighbour - vowel)
        pitch = f0 * np.exp(random.normal(0, 0.07) + random.normal(-0.05, 0.08) * (progress - 0.5))
        syllable = _voiced(pitch, formants, own.bandwidths, rate, random)
        syllable *= np.sqrt(np.abs(np.sin(np.pi * progress))) * random.uniform(0.6, 1) / syllable.std()
        gap = random.normal(0, random.choice([0, 0.05]), round(random.uniform(0.04, 0.14) * rate))
        sound = np.concatenate([syllable, np.diff(gap)])[: length - start]
        samples[start : start + len(sound)] += sound
        start += len(sound)
    return _PEAK * samples / np.abs(samples).max()


def _voiced(
    pitch: np.ndarray, formants: np.ndarray, bandwidths: np.ndarray, rate: int, random: np.random.Generator
) -> np.ndarray:
    """Glottal pulses at `pitch` (samples,) through resonators at `formants` (samples, 5)."""
    half_phase = np.pi * np.cumsum(pitch) / rate + 0.1
    harmonics = np.floor(rate / 2 / pitch)
    # The closed form of a sum of equal harmonics, which has no aliasing.
    pulses = np.sin((2 * harmonics + 1) * half_phase) / np.sin(half_phase) - 1
    samples = pulses + random.normal(0, 0.03 * pulses.std(), len(pitch))
    # The glottis and the lips together tilt the spectrum by 6 dB an octave.
    _resonate(samples, np.full(len(pitch), np.exp(-2 * np.pi * 50 / rate)), 0.0)
    for frequency, bandwidth in zip(formants.T, bandwidths, strict=True):
        if frequency.mean() < rate / 2:
            radius = np.exp(-np.pi * bandwidth / rate)
            _resonate(samples, 2 * radius * np.cos(2 * np.pi * frequency / rate), -(radius**2))
    return samples


@njit(cache=True, nogil=True)
def _resonate(samples: np.ndarray, first: np.ndarray, second: float) -> None:
    previous = earlier = 0.0
    for n in range(len(samples)):
        samples[n] += first[n] * previous + second * earlier
        previous, earlier = samples[n], previous
