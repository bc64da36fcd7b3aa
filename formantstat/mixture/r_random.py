"""R's default random numbers (Mersenne Twister, inversion, rejection), so that a seed means the same here."""

import numpy as np

from formantstat.mixture.options import LARGEST_INTEGER, whole_number


class RRandom:
    """The stream that R produces after `set.seed(seed)`."""

    def __init__(self, seed: int) -> None:
        word = whole_number(seed, "seed", -LARGEST_INTEGER)
        words = [word := (69069 * word + 1) % 2**32 for _ in range(51 + 624)]
        self._bits = np.random.MT19937(0)
        key = np.array(words[51:], dtype=np.uint32)
        self._bits.state = {"bit_generator": "MT19937", "state": {"key": key, "pos": 624}}

    def uniform(self, size: int) -> np.ndarray:
        """`runif(size)`."""
        return np.maximum(self._bits.random_raw(size), 0.5) / 2**32

    def normal(self, size: int) -> np.ndarray:
        """`rnorm(size)`: two uniforms make each quantile, to reach far into the tails."""
        from scipy.special import ndtri

        coarse, fine = self.uniform(2 * size).reshape(size, 2).T
        return ndtri((np.floor(coarse * 2**27) + fine) / 2**27)

    def sample(self, n: int, size: int) -> np.ndarray:
        """`sample(n, size) - 1`, in drawn order."""
        if n > 1e7 and size <= n / 2:  # Here R redraws repeats instead of keeping a list of what is left.
            seen: dict[int, None] = {}
            while len(seen) < size:
                seen[self._index(n)] = None
            return np.array(list(seen))
        moved: dict[int, int] = {}
        drawn = np.empty(size, dtype=np.int64)
        for position in range(size):
            last = n - position - 1
            hole = self._index(last + 1)
            drawn[position] = moved.get(hole, hole)
            moved[hole] = moved.get(last, last)
        return drawn

    def resample(self, n: int) -> np.ndarray:
        """`sample(n, replace = TRUE) - 1`."""
        return np.array([self._index(n) for _ in range(n)])

    def choose(self, probabilities: np.ndarray, size: int) -> np.ndarray:
        """`sample(length(probabilities), size, TRUE, probabilities) - 1`, unless some are tied."""
        order = np.argsort(-probabilities, kind="stable")
        limits = np.cumsum(probabilities[order] / probabilities.sum())
        return order[np.searchsorted(limits[:-1], self.uniform(size))]

    def _index(self, n: int) -> int:
        bits = (n - 1).bit_length()
        while True:
            value = 0
            for _ in range(bits // 16 + 1):
                value = value << 16 | self._bits.random_raw() >> 16
            value &= (1 << bits) - 1
            if value < n:
                return value
