"""Saved files: a zip of one JSON document and plain .npy arrays. Loading one runs no code."""

import json
import math
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np

from formantstat.errors import OutputError, SavedFileError
from formantstat.io.files import open_input
from formantstat.io.output import write_whole

MAX_ARCHIVE_BYTES = 4_000_000_000
MAX_JSON_BYTES = 500_000_000
_DOCUMENT = "contents.json"
_ARRAY_KINDS = "biufU"


def write_archive(
    path: str | Path,
    kind: str,
    version: int,
    state: Mapping[str, Any],
    *,
    private: bool = False,
    overwrite: bool = True,
) -> None:
    """Save nested dicts and lists of JSON values and arrays. Equal content gives equal bytes."""
    arrays: list[np.ndarray] = []
    document = {"format": "formantstat", "kind": kind, "version": version, "state": _pack(state, arrays)}
    text = json.dumps(document, allow_nan=False).encode()
    if len(text) > MAX_JSON_BYTES or len(text) + sum(a.nbytes + 256 for a in arrays) > MAX_ARCHIVE_BYTES:
        raise OutputError(f"{path} would be past the size limit for a saved {kind}. Use fewer recordings.")
    with (
        write_whole(path, private=private, overwrite=overwrite) as draft,
        zipfile.ZipFile(draft, "w") as archive,
    ):
        archive.writestr(_member(_DOCUMENT), text)
        for number, array in enumerate(arrays):
            with archive.open(_member(f"{number}.npy"), "w", force_zip64=True) as file:
                np.lib.format.write_array(file, array, version=(1, 0), allow_pickle=False)


def read_archive(path: str | Path, kind: str, newest_version: int) -> tuple[int, dict[str, Any]]:
    """The format version and the state in a file saved by `write_archive`."""
    with open_input(Path(path)) as file:
        try:
            with zipfile.ZipFile(file) as archive:
                _check_size(archive, path)
                document = json.loads(archive.read(_DOCUMENT))
                if document["kind"] != kind:
                    raise SavedFileError(
                        f"{path} holds a saved {document['kind']}, not a {kind}. Name a {kind}."
                    )
                if document["version"] > newest_version:
                    raise SavedFileError(
                        f"{path} was saved by a newer formantstat (format {document['version']}; this "
                        f"release reads up to {newest_version}). Upgrade formantstat."
                    )
                return int(document["version"]), dict(_unpack(document["state"], archive, set()))
        except SavedFileError:
            raise
        except Exception as error:  # zipfile, json and numpy each fail in several ways on damaged bytes.
            raise SavedFileError(
                f"{path} is truncated, damaged or not a saved formantstat {kind} ({error}). "
                "Copy it again from the original, or make it again."
            ) from None


def saved_kind(path: str | Path) -> str | None:
    """What a saved file says that it holds. None if it cannot say, which `read_archive` will explain."""
    with open_input(Path(path)) as file, suppress(Exception), zipfile.ZipFile(file) as archive:
        _check_size(archive, path)
        return str(json.loads(archive.read(_DOCUMENT))["kind"])
    return None


def _member(name: str) -> zipfile.ZipInfo:
    # Stored without compression, with a fixed date and system, so that the bytes are the same everywhere.
    member = zipfile.ZipInfo(name)
    member.create_system, member.external_attr = 3, 0o644 << 16
    return member


def _check_size(archive: zipfile.ZipFile, path: str | Path) -> None:
    total = sum(member.file_size for member in archive.infolist())
    if total > MAX_ARCHIVE_BYTES or archive.getinfo(_DOCUMENT).file_size > MAX_JSON_BYTES:
        raise SavedFileError(f"{path} unpacks to more than formantstat ever saves. Check where it came from.")


def _pack(value: Any, arrays: list[np.ndarray]) -> Any:
    if isinstance(value, np.ndarray):
        if value.dtype.kind == "O" and all(isinstance(item, str) for item in value.flat):
            value = value.astype(str)
        if value.dtype.kind not in _ARRAY_KINDS:
            raise TypeError(f"An array of {value.dtype} cannot be saved.")
        arrays.append(np.asarray(value, order="C"))
        return {"$array": len(arrays) - 1}
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, Mapping):
        # Order is content here: it is the order of a table's columns, for one.
        packed = {key: _pack(item, arrays) for key, item in value.items()}
        return {"$dict": list(packed.items())} if any(_needs_escape(key) for key in packed) else packed
    if isinstance(value, list | tuple):
        return [_pack(item, arrays) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return {"$float": str(value)}
    return value


def _needs_escape(key: Any) -> bool:
    return not isinstance(key, str) or key.startswith("$")


def _unpack(value: Any, archive: zipfile.ZipFile, used: set[int]) -> Any:
    if isinstance(value, list):
        return [_unpack(item, archive, used) for item in value]
    if not isinstance(value, dict):
        return value
    if "$float" in value:
        return float(value["$float"])
    if "$array" in value:
        number = int(value["$array"])
        if number in used:
            raise ValueError("an array is used twice")
        used.add(number)
        return _read_array(archive.read(f"{number}.npy"))
    return {key: _unpack(item, archive, used) for key, item in value.get("$dict", value.items())}


def _read_array(data: bytes) -> np.ndarray:
    # The shape is checked against the bytes that are there, so a false header cannot claim memory.
    file = BytesIO(data)
    np.lib.format.read_magic(file)
    shape, fortran_order, dtype = np.lib.format.read_array_header_1_0(file)
    if dtype.kind not in _ARRAY_KINDS or fortran_order:
        raise ValueError("an array is not plain data")
    return np.frombuffer(data, dtype, offset=file.tell()).reshape(shape).copy()
