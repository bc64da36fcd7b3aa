"""Keep measurements on disk, by content and settings, so that a repeated or interrupted run resumes."""

import hashlib
import json
import os
import re
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from formantstat.errors import FormantstatWarning, InputError, OutputError
from formantstat.io.archive import read_archive, write_archive

VARIABLE = "FORMANTSTAT_CACHE"
_KIND, _VERSION = "measurement", 1
# Only these are ever deleted, whatever else the user keeps in the folder.
_OWN_FILE = re.compile(r"([0-9a-f]{64}|\.[0-9a-f-]+\.partial)\.fscache")
_LIBRARIES = ("av", "numba", "numpy", "praat-parselmouth", "scipy", "soundfile", "soxr")


def cache_folder() -> Path | None:
    """Where the cache is, or None if FORMANTSTAT_CACHE turns it off."""
    setting = os.environ.get(VARIABLE, "").strip()
    if setting.lower() in ("off", "0", "no", "false", "none"):
        return None
    if setting:
        return Path(setting).expanduser().absolute()
    from platformdirs import user_cache_path

    return user_cache_path("formantstat", appauthor=False) / "measurements"


def cache_files() -> list[Path]:
    """The files in the cache."""
    folder = cache_folder()
    if folder is None or not folder.is_dir():
        return []
    return [path for path in folder.iterdir() if _OWN_FILE.fullmatch(path.name)]


def clear_cache() -> int:
    """Delete every cached measurement, and return how many there were."""
    files = cache_files()
    for path in files:
        path.unlink(missing_ok=True)
    return len(files)


@dataclass(frozen=True)
class Cache:
    """States stored under keys, readable only by this user. With no folder it holds nothing."""

    folder: Path | None

    def get(self, key: Any) -> dict[str, Any] | None:
        """The stored state. A damaged entry counts as absent, and so is measured again."""
        try:
            return read_archive(_place(self.folder, key), _KIND, _VERSION)[1] if self.folder else None
        except InputError:
            return None

    def put(self, key: Any, state: Mapping[str, Any]) -> None:
        """Store a state. A cache that cannot be written costs time, so it is a warning and no error."""
        if self.folder is None:
            return
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_archive(_place(self.folder, key), _KIND, _VERSION, state, private=True)
        except (OSError, OutputError):
            message = f"Measurements cannot be cached in {self.folder}. Free some space, or set {VARIABLE}."
            warnings.warn(message, FormantstatWarning, stacklevel=1)


def _place(folder: Path, key: Any) -> Path:
    digest = hashlib.sha256(json.dumps([_CODE_DIGEST, _library_versions(), key], sort_keys=True).encode())
    return folder / f"{digest.hexdigest()}.fscache"


@cache
def _library_versions() -> list[str]:
    from importlib.metadata import version

    return [version(name) for name in _LIBRARIES]


def _code_digest() -> str:
    """Changes with any code or data that turns a file into frames."""
    here = Path(__file__).parent
    files = [path for path in here.rglob("*") if path.is_file() and "__pycache__" not in path.parts]
    files += [here.parent / "io" / name for name in ("audio.py", "textgrid.py")]
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(files))).hexdigest()


# Taken on import: after an upgrade, the files would no longer be the code that a running session has loaded.
_CODE_DIGEST = _code_digest()
