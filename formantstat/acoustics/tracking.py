"""Choose formants among candidate resonances by plausibility and continuity."""

from itertools import combinations

import numpy as np
from numba import njit

# A man's long-term formants, and how far their logarithms stray from those.
_USUAL_HZ = np.array([470, 1500, 2420, 3400, 4300, 5200, 6100])
_USUAL_SPREAD = np.array([0.3, 0.3, 0.12, 0.1, 0.1, 0.1, 0.1])
_USUAL_F0_HZ = 110.0
# Higher voices come from shorter vocal tracts: an octave of F0 goes with formants 16% higher.
_F0_EXPONENT = 0.22
# The costs are in arbitrary units, relative to each other.
_COST_PER_HZ_OF_BANDWIDTH = 0.004
_COST_OF_DEVIATION = 0.1
_COST_OF_MOVEMENT = 10.0
_COST_OF_NO_NEXT_FORMANT = 2.0
_IMPOSSIBLE = 1e6


def track_formants(
    frequencies: np.ndarray, bandwidths: np.ndarray, joined: np.ndarray, count: int, f0: float | None
) -> tuple[np.ndarray, np.ndarray]:
    """Pick `count` of each frame's candidates, by the cheapest path through each stretch of frames.

    `joined` (frames,) says whether a frame continues the one before, and `f0` is the voice's median, if
    known. A frame with too few candidates gives NaN for the formants that it lacks.
    """
    choices = np.array(list(combinations(range(frequencies.shape[1]), count)))
    logs = np.log(np.nan_to_num(frequencies, nan=1.0))
    expected = np.log(_USUAL_HZ[: count + 1] * ((f0 or _USUAL_F0_HZ) / _USUAL_F0_HZ) ** _F0_EXPONENT)
    as_each = _COST_OF_DEVIATION * ((logs[:, :, None] - expected) / _USUAL_SPREAD[: count + 1]) ** 2
    as_each += np.nan_to_num(_COST_PER_HZ_OF_BANDWIDTH * bandwidths, nan=_IMPOSSIBLE)[:, :, None]
    # Leaving room for the next formant keeps a man's F4 from passing for F3. It may be absent, as a woman's
    # F4 is on the telephone: insisting on it would push her F3 down to a spurious pole.
    as_next = np.column_stack([as_each[:, 1:, count], np.full(len(logs), _COST_OF_NO_NEXT_FORMANT)])
    best_above = np.minimum.accumulate(as_next[:, ::-1], axis=1)[:, ::-1]
    costs = best_above[:, choices[:, -1]] + sum(as_each[:, choices[:, n], n] for n in range(count))
    complete = ~np.isnan(frequencies[:, count - 1])
    joined = joined & complete & np.roll(complete, 1)
    path = cheapest_path(costs, np.take(logs * np.sqrt(_COST_OF_MOVEMENT), choices, 1), joined)
    chosen = choices[np.where(complete, path, 0)]
    return np.take_along_axis(frequencies, chosen, 1), np.take_along_axis(bandwidths, chosen, 1)


def cheapest_path(costs: np.ndarray, positions: np.ndarray, joined: np.ndarray) -> np.ndarray:
    """Viterbi's algorithm over states with `costs` (frames, states) and `positions` (frames, states, d).

    A move between joined frames costs the squared distance between its two states.
    """
    path = np.zeros(len(costs), dtype=np.int64)
    totals = np.array(costs, dtype=np.float64, order="C")
    positions = np.ascontiguousarray(positions, dtype=np.float64)
    _viterbi(totals, positions, np.append(joined, False), np.zeros(costs.shape, dtype=np.int64), path)
    return path


@njit(cache=True, nogil=True)
def _viterbi(
    totals: np.ndarray, positions: np.ndarray, joined: np.ndarray, origins: np.ndarray, path: np.ndarray
) -> None:
    frames, states, dimensions = positions.shape
    for frame in range(1, frames):
        if not joined[frame]:
            continue
        for state in range(states):
            least = np.inf
            for origin in range(states):
                total = totals[frame - 1, origin]
                if total < least:
                    for k in range(dimensions):
                        total += (positions[frame, state, k] - positions[frame - 1, origin, k]) ** 2
                    if total < least:
                        least = total
                        origins[frame, state] = origin
            totals[frame, state] += least
    for frame in range(frames - 1, -1, -1):
        if joined[frame + 1]:
            path[frame] = origins[frame + 1, path[frame + 1]]
        else:
            for state in range(states):
                if totals[frame, state] < totals[frame, path[frame]]:
                    path[frame] = state
