"""The R package's half in Python: it makes a call, and gives the outcome in forms reticulate keeps whole.

A dict with the key "_kind" stands for something that `from_python` in R builds.
"""

import atexit
import inspect
import os
import re
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict, fields, is_dataclass
from io import BytesIO
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import formantstat
from formantstat.errors import FormantstatError, FormantstatWarning, InputError
from formantstat.io.archive import saved_kind
from formantstat.io.files import file_kind

_SCALARS = (type(None), bool, int, float, str, os.PathLike, np.generic)


def call(owner: Any, name: str, arguments: list, options: dict | list) -> dict[str, Any]:
    """Call a function of the package or, given an `owner`, its method. R's empty list has no names."""

    def work() -> Any:
        function = attrgetter(name)(formantstat if owner is None else owner)
        _check_arguments(function, arguments, dict(options))
        return function(*arguments, **dict(options))

    return _outcome(work)


def member(owner: Any, name: str) -> dict[str, Any]:
    return _outcome(lambda: getattr(owner, name, None))


def members(owner: Any) -> list[str]:
    return [name for name in dir(owner) if not name.startswith("_")]


def convert(value: Any) -> dict[str, Any]:
    return _outcome(lambda: value)


def categorical(codes: np.ndarray, levels: list[str], factor: bool) -> Any:
    if factor:
        return pd.Categorical.from_codes(codes, levels)
    # Typing the few levels is much quicker than having pandas type every row.
    return pd.Series(levels).array.take(codes, allow_fill=True)


def nullable(flags: np.ndarray) -> Any:
    """R's TRUE, FALSE and NA, which arrive as 1, 0 and NaN."""
    return pd.array(flags, dtype="boolean")


def frame(names: list[str], columns: list[Any], records: str | None) -> pd.DataFrame:
    table = pd.DataFrame(dict(enumerate(columns)), copy=False).set_axis(names, axis=1)
    if records:
        from formantstat.acoustics.tabled import RECORDS

        table.attrs = {RECORDS: records}
    return table


def picture(figure: Any, width: float, height: float) -> bytearray:
    """A PNG image that is sharp in a space of this many inches."""
    own_width, own_height = figure.get_size_inches()
    image = BytesIO()
    figure.savefig(image, format="png", dpi=200 * min(width / own_width, height / own_height))
    return bytearray(image.getvalue())


def serialised_fit(fit: Any) -> bytes:
    from formantstat.mixture.crossing import export

    return export.serialised_fit(fit)


def unserialised_fit(data: bytearray) -> Any:
    from formantstat.mixture.crossing import intake

    return intake.unserialised_fit(bytes(data))


def option(name: str, data: bytearray) -> Any:
    from formantstat.mixture.crossing import intake

    return intake.unserialised_option(name, bytes(data))


def load(path: str) -> Any:
    """Whichever of our files this is."""
    if file_kind(Path(path)) == "r":
        return formantstat.from_r(path)
    return formantstat.Calibration.load(path) if saved_kind(path) == "calibration" else formantstat.load(path)


def versions() -> dict[str, str]:
    from formantstat.casework.provenance import software_versions

    return software_versions("mclust")


def finish() -> None:
    """R exits without shutting Python down, which would leave idle worker processes behind for minutes."""
    loky = sys.modules.get("joblib.externals.loky.reusable_executor")
    if loky and loky._executor:
        loky._executor.terminate()
        atexit._run_exitfuncs()


def _check_arguments(function: Callable, arguments: list, options: dict) -> None:
    signature = inspect.signature(function)
    try:
        signature.bind(*arguments, **options)
    except TypeError as error:
        raise InputError(
            f"The call does not fit: {error}. The arguments are: {', '.join(signature.parameters)}."
        ) from None


def _outcome(work: Callable[[], Any]) -> dict[str, Any]:
    outcome: dict[str, Any] = {}
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", FormantstatWarning)
        try:
            outcome["value"] = _for_r(work())
        except Exception as error:
            outcome["error"] = _condition(error, FormantstatError) | {"traceback": traceback.format_exc()}
    distinct = {str(each.message): each.message for each in caught}
    return outcome | {"warnings": [_condition(each, FormantstatWarning) for each in distinct.values()]}


def _condition(condition: Any, base: type) -> dict[str, Any]:
    if not isinstance(condition, base):
        python_class = "python_warning" if isinstance(condition, Warning) else "python_error"
        return {"message": f"{type(condition).__name__}: {condition}", "classes": [python_class]}
    return {"message": str(condition), "classes": _classes(condition)[:-1]}


def _classes(value: Any) -> list[str]:
    ours = [kind for kind in type(value).__mro__ if kind.__module__.startswith("formantstat.")]
    return [re.sub(r"(?<=.)(?=[A-Z])", "_", kind.__name__).lower() for kind in ours]


def _for_r(value: Any) -> Any:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, str | os.PathLike):
        return "".join(os.fspath(value))  # reticulate converts no subclass of str.
    if isinstance(value, _SCALARS):
        return float(value) if isinstance(value, int) and abs(value) >= 2**31 else value
    if isinstance(value, bytes):
        return bytearray(value)
    if isinstance(value, pd.DataFrame):
        return _frame_for_r(value)
    if isinstance(value, np.ndarray) and value.ndim != 1:
        return value.item() if value.ndim == 0 else value.astype(float)
    if isinstance(value, np.ndarray | pd.Series | pd.Index | pd.Categorical):
        return _vector_for_r(pd.Series(value))
    if isinstance(value, Mapping):
        return {str(key): _for_r(item) for key, item in value.items()}
    if isinstance(value, list | tuple | Iterator):
        items = list(value)
        if items and all(map(_is_row, items)):
            return _frame_for_r(pd.DataFrame(map(asdict, items)))
        return [_for_r(item) for item in items]
    if inspect.ismethod(value):
        return {"_kind": "method"}
    return {"_kind": "object", "python": value, "classes": _classes(value), "fields": _plain_fields(value)}


def _is_row(value: Any) -> bool:
    return is_dataclass(value) and all(
        isinstance(getattr(value, one.name), _SCALARS) for one in fields(value)
    )


def _plain_fields(value: Any) -> dict[str, Any]:
    """What R can hold by itself. It asks for the other members when they are used."""
    if not is_dataclass(value):
        return {}
    properties = inspect.getmembers(type(value), lambda each: isinstance(each, property))
    names = [one.name for one in fields(value)] + [name for name, _ in properties]
    found = {name: getattr(value, name) for name in names if not name.startswith("_")}
    return {name: _for_r(each) for name, each in found.items() if _is_plain(each)}


def _is_plain(value: Any) -> bool:
    if isinstance(value, Mapping | list | tuple):
        return all(map(_is_plain, value.values() if isinstance(value, Mapping) else value))
    return isinstance(value, (*_SCALARS, np.ndarray, pd.DataFrame)) or _is_row(value)


def _frame_for_r(table: pd.DataFrame) -> dict[str, Any]:
    from formantstat.acoustics.tabled import RECORDS, with_labels

    records = table.attrs.get(RECORDS)
    # cbind, merge and their kin drop attributes, and rbind would give all rows the first table's.
    table = with_labels(table)
    if any(table.index.names) or table.index.dtype.kind == "O":
        table = table.reset_index(allow_duplicates=True)
    return {
        "_kind": "frame",
        "names": list(map(str, table.columns)),
        "columns": [_vector_for_r(column) for _, column in table.items()],
        "records": _for_r(records),
    }


def _vector_for_r(values: pd.Series) -> dict[str, Any]:
    factor = isinstance(values.dtype, pd.CategoricalDtype)
    holds = "factor" if factor else pd.api.types.infer_dtype(values)
    if holds in ("boolean", "integer", "floating", "mixed-integer-float"):
        numbers = values.to_numpy(dtype=float, na_value=np.nan)
        whole = holds == "integer" and not (np.abs(numbers) >= 2**31).any()
        mode = "logical" if holds == "boolean" else "integer" if whole else "double"
        return {"_kind": "numbers", "values": numbers, "mode": mode}
    codes, levels = (values.cat.codes, values.cat.categories) if factor else values.factorize()
    codes = np.asarray(codes, dtype=np.int32)
    return {"_kind": "text", "codes": codes, "levels": list(map(str, levels)), "factor": factor}
