"""Recognise the same samples under another name, in another container or at another gain."""

import hashlib

import numpy as np

_CELL = 256
_PARTS = 64
_KEYS = 4


class Fingerprinter:
    """Fingerprints audio by where its peaks and troughs lie, which gain and offset do not move."""

    def __init__(self) -> None:
        self._cells: list[np.ndarray] = []
        self._rest = np.zeros(0, np.float32)
        self._samples = 0

    def add(self, block: np.ndarray) -> None:
        """Take in the next samples."""
        self._samples += len(block)
        samples = np.concatenate([self._rest, block], dtype=np.float32)
        whole = len(samples) - len(samples) % _CELL
        cells, self._rest = samples[:whole].reshape(-1, _CELL), samples[whole:]
        rows, peak, trough = np.arange(len(cells)), cells.argmax(axis=1), cells.argmin(axis=1)
        self._cells.append(
            np.column_stack([cells[rows, peak], cells[rows, trough], peak, trough]).astype(np.float32)
        )

    def fingerprint(self) -> str:
        """Several keys joined by "-". Rounding can move a peak, so one shared key shows the same audio."""
        cells = np.concatenate(self._cells)
        places, ranges = [], []
        for part in np.array_split(cells, min(_PARTS, len(cells))):
            top, bottom = int(part[:, 0].argmax()), int(part[:, 1].argmin())
            places.append((top, int(part[top, 2]), bottom, int(part[bottom, 3])))
            ranges.append(part[top, 0] - part[bottom, 1])
        # In quiet parts it is rounding that decides which sample is the highest.
        loud = [place for place, size in zip(places, ranges, strict=True) if size >= max(ranges) / 8]
        keys = max(1, min(_KEYS, len(loud) // 8))
        texts = (repr((self._samples, loud[key::keys])) for key in range(keys))
        return "-".join(hashlib.sha256(text.encode()).hexdigest()[:16] for text in texts)
