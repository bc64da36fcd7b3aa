"""Write results whole or not at all, and never over an input."""

import filecmp
import json
import math
import os
import secrets
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from io import BytesIO
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import numpy as np

from formantstat.errors import OutputError
from formantstat.parallel import on_threads

if TYPE_CHECKING:
    import pandas as pd

_BULK_ROWS = 50_000
_TABLE_SEPARATORS = {".csv": ",", ".tsv": "\t", ".txt": "\t", ".table": "\t"}


@contextmanager
def write_whole(path: str | Path, *, private: bool = False, overwrite: bool = True) -> Iterator[Path]:
    """Give a temporary path to write to. It takes the place of `path` only if the block succeeds.

    Without `overwrite`, an existing file may only be replaced by the same bytes, as when a run is repeated.
    """
    path = Path(os.path.realpath(path))
    if path.exists() and not path.is_file():
        raise OutputError(f"{path} is a folder or a device. Name a file to write.")
    draft = path.with_name(f"{_draft_prefix(path)}-{secrets.token_hex(6)}.partial{path.suffix}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.touch(0o600 if private else 0o666, exist_ok=False)
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        if path.exists() and not (overwrite or filecmp.cmp(draft, path, shallow=False)):
            refuse_overwrite([path], [], overwrite)
        draft.replace(path)
    except OSError as error:
        raise OutputError(
            f"{path} was not written: {error.strerror or error}. "
            "Check the folder, its rights and the free space."
        ) from None
    finally:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def sweeping_drafts(paths: Iterable[Path]) -> Iterator[None]:
    """Afterwards, remove what workers that were killed while writing these files left behind."""
    try:
        yield
    finally:
        targets = [Path(os.path.realpath(path)) for path in paths]
        prefixes = set(map(_draft_prefix, targets))
        for folder in {target.parent for target in targets}:
            for draft in folder.glob(".*.partial*"):
                if draft.name.partition("-")[0] in prefixes:
                    draft.unlink(missing_ok=True)


def _draft_prefix(path: Path) -> str:
    return f".{zlib.crc32(os.fsencode(path.name)):08x}"


def refuse_overwrite(outputs: Iterable[str | Path], inputs: Iterable[str | Path], overwrite: bool) -> None:
    """Stop if an output is one of the inputs, or if it exists and `overwrite` is false."""
    existing = [Path(output) for output in outputs if Path(output).exists()]
    if not existing:
        return
    read = {_identity(Path(path)) for path in inputs if Path(path).exists()}
    for output in existing:
        if _identity(output) in read:
            raise OutputError(f"{output} is an input, and inputs are never overwritten. Choose another name.")
    if not overwrite:
        raise OutputError(
            f"{existing[0]} already exists. Choose another name, or give --overwrite (overwrite=True)."
        )


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino


def write_csv(
    frame: "pd.DataFrame", path: str | Path, *, separator: str = ",", overwrite: bool = True
) -> None:
    """Write UTF-8 CSV. Text that a spreadsheet would run gets an apostrophe, which our readers remove."""
    from formantstat.io.cells import protect

    safe = frame.rename(columns=protect)
    for position, dtype in enumerate(safe.dtypes):
        column = safe.iloc[:, position]
        if dtype.kind not in "biufmM" and any(protect(cell) is not cell for cell in _distinct(column)):
            safe.isetitem(position, column.astype(object).map(protect))
    in_bulk = len(safe) > _BULK_ROWS and all(_is_plain(column) for _, column in safe.items())
    with write_whole(path, overwrite=overwrite) as draft, draft.open("wb") as file:
        by_row = safe.iloc[:0] if in_bulk else safe
        by_row.to_csv(file, sep=separator, index=False, lineterminator="\n")
        if in_bulk:
            _write_in_bulk(safe, separator, file)


def _distinct(column: "pd.Series") -> Iterable[Any]:
    return column if column.dtype == object else column.unique()


def _is_plain(column: "pd.Series") -> bool:
    """Whether it is all numbers or all text."""
    from pandas.api.types import infer_dtype

    return infer_dtype(column) in ("floating", "integer", "string")


def _write_in_bulk(frame: "pd.DataFrame", separator: str, file: IO[bytes]) -> None:
    """The rows of a corpus's frames, which pandas takes about as long to write as they took to measure."""
    import pyarrow as pa
    from pyarrow import csv

    def text(start: int) -> bytes:
        part, buffer = frame.iloc[start : start + _BULK_ROWS], BytesIO()
        table = pa.table({str(at): pa.array(column) for at, (_, column) in enumerate(part.items())})
        csv.write_csv(table, buffer, csv.WriteOptions(include_header=False, delimiter=separator))
        return buffer.getvalue()

    file.writelines(on_threads(text, range(0, len(frame), _BULK_ROWS)))


def check_table_name(path: str | Path) -> None:
    """Stop, before any long work, if `write_table` does not know the suffix."""
    if Path(path).suffix.lower() not in (*_TABLE_SEPARATORS, ".parquet"):
        raise OutputError(f"{path} does not name a kind of table. End it in .csv, .tsv or .parquet.")


def write_table(frame: "pd.DataFrame", path: str | Path, *, overwrite: bool = True) -> None:
    """Write CSV, TSV or Parquet, as the suffix says."""
    check_table_name(path)
    suffix = Path(path).suffix.lower()
    if suffix in _TABLE_SEPARATORS:
        write_csv(frame, path, separator=_TABLE_SEPARATORS[suffix], overwrite=overwrite)
    else:
        with write_whole(path, overwrite=overwrite) as draft:
            # Measurements never repeat, so looking for a dictionary of them only takes time.
            texts = [name for name, dtype in frame.dtypes.items() if dtype.kind == "O"]
            frame.to_parquet(draft, index=False, use_dictionary=texts)


def write_json(data: Any, path: str | Path) -> None:
    """Write strict JSON. NaN becomes null, and infinities "Infinity" or "-Infinity"."""
    with write_whole(path) as draft:
        draft.write_text(json.dumps(_plain(data), indent=2, allow_nan=False) + "\n", encoding="utf-8")


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return _plain(value.tolist())
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else json.dumps(value)
    return str(value) if isinstance(value, Path) else value
