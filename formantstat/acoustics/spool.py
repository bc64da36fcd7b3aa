"""A signal that can be read more than once, in bounded memory."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from tempfile import SpooledTemporaryFile, gettempdir
from typing import IO

import numpy as np

from formantstat.errors import InputError, OutputError

_BYTES_IN_MEMORY = 1 << 26
_BYTES_A_SAMPLE = 8
_LARGE_BLOCK_BYTES = 33_000_000


@dataclass(frozen=True)
class Spool:
    file: IO[bytes]
    length: int
    mean: float
    peak: float

    def read(self, start: int, stop: int, *, offset: float = 0.0) -> np.ndarray:
        """Samples `start` to `stop`, less `offset`, with zeros where that is outside the signal."""
        samples = np.zeros(stop - start)
        first, last = max(start, 0), min(stop, self.length)
        if first < last:
            inside = samples[first - start : last - start]
            self.file.seek(first * _BYTES_A_SAMPLE)
            self.file.readinto(inside.data)  # type: ignore[attr-defined]
            inside -= offset
        return samples

    def pieces(self, size: int) -> Iterator[tuple[int, int]]:
        """Starts and stops that cover the signal."""
        return ((start, min(start + size, self.length)) for start in range(0, self.length, size))


@contextmanager
def spooled(blocks: Iterable[np.ndarray]) -> Iterator[Spool]:
    """Hold the blocks in memory or, past about 17 minutes at 8 kHz, in a nameless temporary file."""
    # Once glibc has freed a block this large, it reuses smaller ones and stops asking for fresh pages.
    np.empty(_LARGE_BLOCK_BYTES, np.uint8)
    with SpooledTemporaryFile(_BYTES_IN_MEMORY) as file:
        length, total, peak = 0, 0.0, 0.0
        for block in blocks:
            samples = np.ascontiguousarray(block, dtype=np.float64)
            if samples.ndim != 1 or not np.isfinite(samples).all():
                raise InputError("The signal must be one channel of finite samples.")
            try:
                file.write(samples.data)
            except OSError as error:
                raise OutputError(
                    f"A long recording does not fit in {gettempdir()}: {error.strerror}. "
                    "Free some space there, or set TMPDIR to another folder."
                ) from None
            length += len(samples)
            total += float(samples.sum())
            peak = max(peak, float(samples.max(initial=0)), -float(samples.min(initial=0)))
        yield Spool(file, length, total / max(length, 1), peak)
