"""Hard partitions of rows, which EM starts from. Labels count from 0."""

import numpy as np

from formantstat.mixture.options import ROOT_EPS


def cut_tree(merges: np.ndarray, n: int, G: int) -> np.ndarray:
    """The G clusters left after the first n - G merges, numbered by first appearance."""
    parent = np.arange(n)
    parent[merges[: n - G, 1]] = merges[: n - G, 0]
    while not np.array_equal(ancestor := parent[parent], parent):
        parent = ancestor
    return np.unique(parent, return_inverse=True)[1]


def merges_within(labels: np.ndarray) -> np.ndarray:
    """The merges that lead from single rows to this partition."""
    _, first, cluster = np.unique(labels, return_index=True, return_inverse=True)
    pairs = np.column_stack([first[cluster], np.arange(len(labels))])
    return pairs[pairs[:, 0] != pairs[:, 1]]


def quantile_classes(x: np.ndarray, G: int) -> np.ndarray:
    """mclust's start in one dimension: G bins between quantiles, on a finer grid if ties merge some."""
    ordered = np.sort(x)
    points = G
    breaks = np.empty(0)
    while len(breaks) <= G:
        points += 1
        breaks = np.unique(_quantiles(ordered, points))
    breaks = np.delete(breaks, np.argsort(np.diff(breaks), kind="stable")[: len(breaks) - G - 1])
    margin = x.std(ddof=1) * ROOT_EPS
    breaks[0], breaks[-1] = ordered[0] - margin, ordered[-1] + margin
    return np.searchsorted(breaks[1:-1], x, side="right")


def _quantiles(ordered: np.ndarray, points: int) -> np.ndarray:
    """R's default quantiles, rounded as R rounds them: a break often lands on a value and sets its bin."""
    position = 1 + (len(ordered) - 1) * np.linspace(0, 1, points)
    below, above = (ordered[side(position).astype(int) - 1] for side in (np.floor, np.ceil))
    fraction = position % 1
    return np.where(below == above, below, (1 - fraction) * below + fraction * above)


def indicators(labels: np.ndarray, G: int) -> np.ndarray:
    """Responsibilities (n, G) of 0 and 1."""
    return (labels[:, None] == np.arange(G)).astype(float)
