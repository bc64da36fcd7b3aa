"""Write results whole or not at all, and never over an input."""

import filecmp
import json
import math
import os
import secrets
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from formantstat.errors import OutputError

if TYPE_CHECKING:
    import pandas as pd

_TABLE_SEPARATORS = {".csv": ",", ".tsv": "\t", ".txt": "\t", ".table": "\t"}


@contextmanager
def write_whole(path: str | Path, *, private: bool = False, overwrite: bool = True) -> Iterator[Path]:
    """Give a temporary path to write to. It takes the place of `path` only if the block succeeds.

    Without `overwrite`, an existing file may only be replaced by the same bytes, as when a run is repeated.
    """
    path = Path(os.path.realpath(path))
    if path.exists() and not path.is_file():
        raise OutputError(f"{path} is a folder or a device. Name a file to write.")
    draft = path.with_name(f".{secrets.token_hex(6)}.partial{path.suffix}")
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
            f"{path} was not written: {error.strerror or error}. Check the folder, its rights and the free space."
        ) from None
    finally:
        with suppress(OSError):
            draft.unlink()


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
            f"{existing[0]} already exists. Choose another name, or replace it with --overwrite."
        )


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino


def write_csv(
    frame: "pd.DataFrame", path: str | Path, *, separator: str = ",", overwrite: bool = True
) -> None:
    """Write UTF-8 CSV. Text that a spreadsheet would run gets a leading apostrophe, which our readers remove."""
    from formantstat.io.cells import protect

    safe = frame.rename(columns=protect)
    for position, dtype in enumerate(safe.dtypes):
        if dtype.kind not in "biufmM":
            safe.isetitem(position, safe.iloc[:, position].astype(object).map(protect))
    with write_whole(path, overwrite=overwrite) as draft:
        safe.to_csv(draft, sep=separator, index=False, lineterminator="\n", compression=None)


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
            frame.to_parquet(draft, index=False)


def write_json(data: Any, path: str | Path) -> None:
    """Write strict JSON. It has no such numbers, so NaN becomes null and infinities "Infinity" or "-Infinity"."""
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
