"""Read Praat's TextGrid, Formant and Table files with Praat's own reader, and write the first two."""

import re
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from formantstat.errors import InputError
from formantstat.io.audio import open_audio
from formantstat.io.delimited import parse_text
from formantstat.io.files import file_kind, open_input, refuse_larger
from formantstat.io.formant_tables import is_formant_header
from formantstat.io.output import write_whole
from formantstat.io.tables import MAX_TABLE_BYTES
from formantstat.io.textgrid import Tier

_ALIGNED_SECONDS = 20


def read_textgrid(path: Path) -> list[Tier]:
    """The tiers of a TextGrid in any of Praat's forms and encodings."""
    from parselmouth.praat import call

    grid = _read(path, ("TextGrid",), "a Praat TextGrid")
    tiers = []
    for tier in range(1, call(grid, "Get number of tiers") + 1):
        intervals = None
        if call(grid, "Is interval tier", tier):
            queries = [f"Get {what} of interval" for what in ("start time", "end time", "label")]
            numbers = range(1, call(grid, "Get number of intervals", tier) + 1)
            intervals = tuple(
                tuple(call(grid, query, tier, number) for query in queries) for number in numbers
            )
        tiers.append(Tier(call(grid, "Get tier name", tier), intervals))
    return tiers


def read_praat_table(path: Path) -> pd.DataFrame:
    """The cells of a Formant or Table object, as `read_table` gives them."""
    from parselmouth import PraatError
    from parselmouth.praat import call

    content = _read(path, ("Formant", "Table"), "a Praat Formant or Table file")
    try:
        if content.class_name == "Formant":
            # Columns: no frame number; time; no intensity; the number of formants; formants with bandwidths.
            content = call(content, "Down to Table", False, True, 9, False, 3, True, 12, True)
        return parse_text(call(content, "List", False), path, is_formant_header)
    except PraatError as error:
        raise _damaged(path, error) from None


def praat_delay(path: Path, tier: Tier) -> float:
    """How many seconds later than ours the times are in a tier that was made on Praat's decoding of an MP3.

    Praat keeps the encoder's delay, which other decoders remove.
    A tier as long as Praat's sound was made on it.
    """
    if file_kind(path) != "audio" or not tier.intervals:
        return 0.0
    with open_audio(path, 1) as audio:
        if audio.codec != "mp3":
            return 0.0
        ours = np.concatenate([np.zeros(0), *audio.blocks(np.array([[0, _ALIGNED_SECONDS]]))])
    from parselmouth import PraatError, PraatWarning
    from parselmouth.praat import call

    try:
        with warnings.catch_warnings(action="ignore", category=PraatWarning):  # It warns of this very delay.
            sound = call("Open long sound file", str(path.absolute()))
        length = call(sound, "Get end time")
        if abs(length - tier.intervals[-1][1]) > 0.002:
            return 0.0
        theirs = call(sound, "Extract part", 0, min(length, _ALIGNED_SECONDS), True).values[0]
    except PraatError:
        return 0.0
    size = len(ours) + len(theirs)
    likeness = np.fft.irfft(np.fft.rfft(theirs, size) * np.fft.rfft(ours, size).conj(), size)
    return int(likeness[: audio.rate // 2].argmax()) / audio.rate


def _read(path: Path, classes: tuple[str, ...], what: str) -> Any:
    import parselmouth

    # Praat is shown only files that say they are of the right class: it would read any sound or script too.
    with open_input(path) as file:
        head = file.read(400).replace(b"\0", b"")
    if file_kind(path) != "praat" or not re.search(
        rf"({'|'.join(classes)})(?![A-Za-z])".encode(), head[:120]
    ):
        raise InputError(f"{path} is not {what}. Check that it is the right file, and save it from Praat.")
    refuse_larger(path, MAX_TABLE_BYTES, "a Praat file")
    try:
        content = parselmouth.read(str(path.absolute()))
    except (parselmouth.PraatError, UnicodeError) as error:
        raise _damaged(path, error) from None
    if content.class_name not in classes:
        raise InputError(f"{path} holds a {content.class_name}, and is not {what}. Save that object alone.")
    return content


def _damaged(path: Path, error: Exception) -> InputError:
    cause = str(error).partition("\n")[0]
    return InputError(f"Praat cannot read {path}: {cause} Copy it again, or save it again from Praat.")


def write_textgrid(path: Path, tier: str, spans: np.ndarray, label: str, end: float) -> None:
    """Write one interval tier on which the sorted, separate `spans` carry `label`."""
    edges = np.r_[0, np.clip(spans.ravel(), 0, end), end].round(9).tolist()
    intervals = [
        f"{first}\n{last}\n{_quoted(label if number % 2 else '')}"
        for number, (first, last) in enumerate(zip(edges, edges[1:], strict=False))
        if last > first
    ]
    head = [0, edges[-1], "<exists>", 1, '"IntervalTier"', _quoted(tier), 0, edges[-1], len(intervals)]
    _write(path, "TextGrid", [*head, *intervals])


def write_formant(path: Path, frames: pd.DataFrame, step: float, end: float) -> None:
    """Write frames as a Formant file on an even grid from time 0. The other frames have no formants."""
    numbers = [number for number in range(1, 10) if f"F{number}" in frames and f"B{number}" in frames]
    values = frames[[f"{letter}{number}" for number in numbers for letter in "FB"]].to_numpy()
    first = float(frames["time"].iloc[0]) % step
    slots = np.round((frames["time"].to_numpy() - first) / step).astype(int)
    lines = ["0\n0"] * max(int((end - first) / step) + 1, slots.max() + 1)
    for slot, row in zip(slots, values.tolist(), strict=True):
        lines[slot] = "\n".join(map(str, [1, len(numbers), *row]))
    _write(path, "Formant 2", [0, end, len(lines), step, first, len(numbers), *lines])


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _write(path: Path, praat_class: str, lines: Iterable[object]) -> None:
    with write_whole(path) as draft, draft.open("w", encoding="utf-8") as file:
        file.write(f'File type = "ooTextFile"\nObject class = "{praat_class}"\n\n')
        file.writelines(f"{line}\n" for line in lines)
