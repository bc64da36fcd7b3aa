"""Choose formants among candidate resonances by plausibility and continuity."""

from itertools import combinations

import numpy as np
from numba import njit

# The costs are in arbitrary units, relative to each other.
_COST_PER_HZ_OF_BANDWIDTH = 0.002
_COST_OF_DEVIATION = 1.0
_COST_OF_MOVEMENT = 10.0
_NEUTRAL_F1_HZ = 500.0
_IMPOSSIBLE = 1e6


def track_formants(
    frequencies: np.ndarray, bandwidths: np.ndarray, joined: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """Pick `count` of each frame's candidates, by the cheapest path through each stretch of frames.

    `joined` (frames,) says whether a frame continues the one before. A frame with too few candidates
    gives NaN for the formants that it lacks.
    """
    choices = np.array(list(combinations(range(frequencies.shape[1]), count)))
    logs = np.log(np.nan_to_num(frequencies, nan=1.0))[:, choices]
    # The resonances of a uniform tube are the odd multiples of the first.
    neutral = np.log(_NEUTRAL_F1_HZ * (2 * np.arange(count) + 1))
    costs = np.nan_to_num(_COST_PER_HZ_OF_BANDWIDTH * bandwidths, nan=_IMPOSSIBLE)[:, choices].sum(axis=2)
    costs += _COST_OF_DEVIATION * np.abs(logs - neutral).sum(axis=2)
    complete = ~np.isnan(frequencies[:, count - 1])
    joined = joined & complete & np.roll(complete, 1)
    path = cheapest_path(costs, logs * np.sqrt(_COST_OF_MOVEMENT), joined)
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
