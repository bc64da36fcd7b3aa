"""Model-based agglomeration (Fraley 1998), with mclust's criteria and its order among ties.

Live clusters sit in slots. Each slot keeps a floor: a lower bound on the cost of merging it with any earlier
slot. Leaving out the determinant gives a bound that is cheap, vectorised and nearly exact, so exact costs are
needed only for the slot whose floor is lowest. Memory is linear in the rows.

mclust's determinants are not quite those of the published criterion. Its merge costs show that once a
cluster has been set aside, every row of the Cholesky factor of its scatter matrix is read as the tail of the
first row. Only the newer cluster of a pair contributes its scatter as it was formed. Copying this is what
makes the trees equal: with exact determinants they part ways on about one two-column data set in six.

In rounded data many merges tie but for their last bit. So exact costs are rounded step by step as mclust's
are, from each cluster's sum over the root of its size: reordering that arithmetic changes the tree.
"""

import math

import numpy as np

from formantstat.mixture import lanes
from formantstat.mixture.lanes import WIDTH, helper, kernel, load, store
from formantstat.mixture.options import EPS

TREE_MODELS = ("EII", "VII", "VVV")
_EII, _VII, _VVV = range(3)
# Rows of the table of clusters, which has a column for each slot. The last 2 d hold its mean and scaled sum.
# They are numpy's integers because numba compiles a function anew for each Python literal it is given.
_FLOOR, _BOUND, _SIZE, _BORN, _TRACE, _TERM, _MEAN = np.arange(7)
# Relative room for rounding, so that a bound never exceeds the cost that it bounds.
_SLACK = 1e-12


def agglomerate(x: np.ndarray, model: str) -> np.ndarray:
    """Merges (n - 1, 2), in order. Each cluster goes by the number of its first row."""
    n, d = x.shape
    ridge = max(EPS, _mean_variance(x))
    table = lanes.aligned_zeros(_MEAN + 2 * d, (n // WIDTH + 1) * WIDTH)
    table[_FLOOR] = np.inf
    table[_SIZE] = 1
    table[_TERM] = math.log(ridge)
    table[_MEAN:, :n] = np.vstack([x.T, x.T])
    width = d if model == "VVV" else 0
    merges = np.empty((n - 1, 2), dtype=np.int64)
    # Each slot's scatter matrix as it was formed, and below it the first row of its Cholesky factor.
    scatter = np.zeros((n, width + 1, width))
    # A union's scatter matrix, and below it the scaled gap between its two parts.
    work = np.empty((width + 1, d))
    _merge_all(table, scatter, work, np.arange(n), ridge, TREE_MODELS.index(model), merges)
    return merges


def _mean_variance(x: np.ndarray) -> float:
    scaled, root = x / math.sqrt(x.size), 1 / math.sqrt(len(x))
    centred = scaled - np.cumsum(scaled * root, axis=0)[-1] * root
    return float(np.cumsum([column @ column for column in np.ascontiguousarray(centred.T)])[-1])


@helper
def _fill_bounds(table: np.ndarray, slot: int, stop: int, ridge: float, model: int) -> float:
    """Bound the cost of merging `slot` with each other slot before `stop`; return the least bound."""
    for start in range(0, stop, WIDTH):
        distance = lanes.spread(0.0)
        for row in range(_MEAN, (_MEAN + len(table)) // 2):
            gap = load(table, (row, start)) - table[row, slot]
            distance = lanes.multiply_add(gap, gap, distance)
        other = load(table, (_SIZE, start))
        size = other + table[_SIZE, slot]
        share = 1.0 / size
        between = distance * other * table[_SIZE, slot] * share
        if model == _EII:
            bound = between * (1 - _SLACK) - ridge * _SLACK
        else:
            trace = between + load(table, (_TRACE, start)) + (table[_TRACE, slot] + ridge)
            term = size * (lanes.log(trace * share) - 100 * _SLACK)
            bound = term - load(table, (_TERM, start)) - table[_TERM, slot]
        store(table, (_BOUND, start), bound)
    table[_BOUND, slot] = math.inf
    for beyond in range(stop, (stop // WIDTH + 1) * WIDTH):
        table[_BOUND, beyond] = math.inf
    return _least(table, _BOUND, stop)


@helper
def _least(table: np.ndarray, row: int, stop: int) -> float:
    smallest = lanes.spread(math.inf)
    for start in range(0, stop, WIDTH):
        smallest = lanes.minimum(smallest, load(table, (row, start)))
    return lanes.least(smallest)


@helper
def _last_at_most(table: np.ndarray, row: int, stop: int, limit: float) -> int:
    """The last slot before `stop` whose entry in `row` is at most `limit`, or -1."""
    slot = stop - 1
    while slot >= 0:
        if slot % WIDTH == WIDTH - 1 and lanes.least(load(table, (row, slot + 1 - WIDTH))) > limit:
            slot -= WIDTH
        elif table[row, slot] <= limit:
            break
        else:
            slot -= 1
    return slot


@helper
def _set_aside(table: np.ndarray, scatter: np.ndarray, slot: int, a: int, b: int) -> float:
    """Entry (a, b), with b <= a, of a cluster's scatter matrix as mclust reads it back."""
    return scatter[slot, -1, a] * scatter[slot, -1, b] * min(b + 1.0, table[_SIZE, slot] - 1)


@helper
def _pool_scatter(
    table: np.ndarray, scatter: np.ndarray, i: int, j: int, latest: float, work: np.ndarray
) -> int:
    """Fill the lower triangle of the union's scatter matrix, and return the newer of the two slots.

    That one counts as set aside too if it was born before step `latest`.
    """
    newer, older = (j, i) if table[_BORN, j] > table[_BORN, i] else (i, j)
    for a in range(len(work) - 1):
        for b in range(a + 1):
            own = (
                _set_aside(table, scatter, newer, a, b)
                if table[_BORN, newer] < latest
                else scatter[newer, a, b]
            )
            work[a, b] = own + _set_aside(table, scatter, older, a, b) + work[-1, a] * work[-1, b]
    return newer


@helper
def _join(
    table: np.ndarray,
    scatter: np.ndarray,
    work: np.ndarray,
    i: int,
    j: int,
    step: int,
    ridge: float,
    model: int,
) -> None:
    """Put the union of slots i and j in slot i."""
    _, table[_TRACE, i], table[_TERM, i] = _union(table, scatter, work, i, j, ridge, model)
    newer = _pool_scatter(table, scatter, i, j, step - 1.0, work)
    for a in range(len(work) - 1):
        for b in range(a + 1):
            scatter[i, a, b] = work[a, b]
        if work[0, 0] > 0:
            scatter[i, -1, a] = work[a, 0] / math.sqrt(work[0, 0])
        elif table[_SIZE, newer] > 1:  # With no spread in the first column, the first row stays as it began.
            scatter[i, -1, a] = scatter[newer, -1, a]
        else:
            scatter[i, -1, a] = work[-1, a]
    table[_BORN, i] = step
    size, d = table[_SIZE, i] + table[_SIZE, j], work.shape[1]
    root_i, root_j = math.sqrt(table[_SIZE, i] * (1 / size)), math.sqrt(table[_SIZE, j] * (1 / size))
    table[_SIZE, i] = size
    for row in range(_MEAN + d, len(table)):
        table[row, i] = root_i * table[row, i] + root_j * table[row, j]
        table[row - d, i] = table[row, i] / math.sqrt(size)


@helper
def _union(
    table: np.ndarray, scatter: np.ndarray, work: np.ndarray, i: int, j: int, ridge: float, model: int
) -> tuple[float, float, float]:
    """The exact cost of merging two slots, and the union's trace and term of the criterion."""
    size, d = table[_SIZE, i] + table[_SIZE, j], work.shape[1]
    root_i, root_j = math.sqrt(table[_SIZE, i] * (1 / size)), math.sqrt(table[_SIZE, j] * (1 / size))
    between, first_pair = 0.0, size == 2 and model == _VVV
    for a in range(d):
        first, second = table[_MEAN + d + a, i], table[_MEAN + d + a, j]
        work[-1, a] = root_i * (first - second) if first_pair else root_j * first - root_i * second
        between += work[-1, a] * work[-1, a]
    trace = table[_TRACE, i] + table[_TRACE, j] + between
    if model == _EII:
        return between, trace, 0.0
    determinant = 0.0
    if model == _VVV and size > d:
        _pool_scatter(table, scatter, i, j, 0.0, work)
        determinant = 1.0
        for a in range(d):
            if work[a, a] <= 0:
                determinant = 0.0
                break
            determinant *= work[a, a] / size
            for b in range(a + 1, d):
                factor = work[b, a] / work[a, a]
                for c in range(a + 1, b + 1):
                    work[b, c] -= factor * work[c, a]
    term = size * math.log(determinant + (trace + ridge) / size)
    return term - (table[_TERM, i] + table[_TERM, j]), trace, term


@helper
def _best_partner(
    table: np.ndarray, scatter: np.ndarray, work: np.ndarray, slot: int, ridge: float, model: int
) -> int:
    """The last of the earlier slots that are cheapest to merge with. Makes the slot's floor exact."""
    partner = _last_at_most(table, _BOUND, slot, _fill_bounds(table, slot, slot, ridge, model))
    best = _union(table, scatter, work, partner, slot, ridge, model)[0]
    table[_BOUND, partner] = math.inf
    rival = _last_at_most(table, _BOUND, slot, best)
    while rival >= 0:
        cost = _union(table, scatter, work, rival, slot, ridge, model)[0]
        if cost < best or (cost == best and rival > partner):
            best, partner = cost, rival
        rival = _last_at_most(table, _BOUND, rival, best)
    table[_FLOOR, slot] = best
    return partner


@helper
def _renew_floors(table: np.ndarray, slot: int, live: int, ridge: float, model: int) -> None:
    """Account for a new occupant of `slot`, in its own floor and in those of later slots."""
    _fill_bounds(table, slot, live, ridge, model)
    floor = math.inf
    whole = slot // WIDTH * WIDTH
    for other in range(whole, slot):
        floor = min(floor, table[_BOUND, other])
        table[_BOUND, other] = math.inf
    table[_FLOOR, slot] = min(floor, _least(table, _BOUND, whole))
    for start in range(whole, live, WIDTH):
        store(
            table, (_FLOOR, start), lanes.minimum(load(table, (_FLOOR, start)), load(table, (_BOUND, start)))
        )


@kernel
def _merge_all(
    table: np.ndarray,
    scatter: np.ndarray,
    work: np.ndarray,
    first_row: np.ndarray,
    ridge: float,
    model: int,
    merges: np.ndarray,
) -> None:
    n = len(first_row)
    for slot in range(1, n):
        table[_FLOOR, slot] = _fill_bounds(table, slot, slot, ridge, model)
    for live in range(n, 1, -1):
        i = j = live
        while True:
            lowest = _last_at_most(table, _FLOOR, live, _least(table, _FLOOR, live))
            if lowest == j:
                break
            j = lowest
            i = _best_partner(table, scatter, work, j, ridge, model)
        merges[n - live, 0] = min(first_row[i], first_row[j])
        merges[n - live, 1] = max(first_row[i], first_row[j])

        # The union takes slot i, and the last cluster moves to slot j.
        last = live - 1
        _join(table, scatter, work, i, j, n - last, ridge, model)
        for a in range(len(work)):
            for b in range(len(work) - 1):
                scatter[j, a, b] = scatter[last, a, b]
        for row in range(_SIZE, len(table)):
            table[row, j] = table[row, last]
        first_row[i], first_row[j] = merges[n - live, 0], first_row[last]
        table[_FLOOR, last] = math.inf
        _renew_floors(table, i, last, ridge, model)
        if j < last:
            _renew_floors(table, j, last, ridge, model)
