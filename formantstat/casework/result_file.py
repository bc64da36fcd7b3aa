"""Reading `result.json`, the record of a case."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from formantstat.errors import FormantstatError, SavedFileError
from formantstat.io.files import open_input, refuse_larger

RESULT_NAME = "result.json"
RESULT_VERSION = 1
_MAX_BYTES = 50_000_000


def result_path(given: Path) -> Path:
    """A result may be named by its folder."""
    return given / RESULT_NAME if given.is_dir() else given


def read_result(given: Path) -> dict[str, Any]:
    path = result_path(given)
    with open_input(path) as file, damage_named(path):
        refuse_larger(path, _MAX_BYTES, "a result")
        result = json.load(file)
        if result["kind"] != "result":
            raise ValueError("it is of another kind")
        if result["version"] > RESULT_VERSION:
            raise SavedFileError(
                f"{path} was saved by a newer formantstat (format {result['version']}; this release reads up "
                f"to {RESULT_VERSION}). Upgrade formantstat."
            )
    return result


@contextmanager
def damage_named(path: object, kind: str = f"{RESULT_NAME} from `formantstat compare`") -> Iterator[None]:
    """Turn what goes wrong in taking a saved file apart into an error that names the file."""
    try:
        yield
    except FormantstatError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError, RecursionError) as error:
        raise SavedFileError(
            f"{path} is damaged, or is not a {kind} ({error!r}). "
            "Copy it again from the original, or make it again."
        ) from None
