"""The meaning of a table's cells: column names, text, missing values and numbers as people write them."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from formantstat.errors import InputError

MISSING = frozenset(
    {
        "",
        "na",
        "n/a",
        "#n/a",
        "<na>",
        "nan",
        "null",
        "none",
        "--undefined--",
        "undefined",
        "?",
        ".",
        "-",
        "–",
        "—",
    }
)

SPREADSHEET_ERROR = re.compile(r"#(N/A|NAME\?|[A-Z/0]+!)")

# Spreadsheets run a cell that starts with one of these. A leading apostrophe keeps it as text.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_PLAIN_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
_GROUP_SPACE = re.compile(r"(?<=\d)[\s'’](?=\d{3}(?!\d))")
_NOTATIONS = {
    (decimal, group): re.compile(
        rf"[+-]?((([1-9]\d{{0,2}}(\{group}\d{{3}})+|\d+)(\{decimal}\d*)?|\{decimal}\d+)(e[+-]?\d+)?|inf|infinity)",
        re.ASCII,
    )
    for decimal, group in (".,", ",.")
}


def column_key(name: object) -> str:
    """A column's name without case, spaces or punctuation: "F1 (Hz)" gives "f1hz"."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", str(name))).casefold()


def find_columns(names: Iterable[Any], spellings: Mapping[str, Sequence[str]], table: str) -> dict[str, Any]:
    """Each standard name that the table has -> its column. The earlier spelling wins."""
    by_key: dict[str, list[Any]] = {}
    for name in names:
        by_key.setdefault(column_key(name), []).append(name)
    found = {}
    for standard, keys in spellings.items():
        columns = next((by_key[key] for key in keys if key in by_key), [])
        if len(columns) > 1:
            raise InputError(
                f"{table} has {len(columns)} columns for {standard}: {listing(columns)}. Keep one."
            )
        if columns:
            found[standard] = columns[0]
    return found


def listing(items: Iterable[object], most: int = 12) -> str:
    """The first few items, for a message."""
    texts = [str(item)[:60] for item in items]
    return ", ".join(texts[:most]) + (f" and {len(texts) - most} more" if len(texts) > most else "")


def as_text(cell: Any) -> str:
    """A cell as its owner sees it: the number 7.0 is "7", and a missing value is ""."""
    if isinstance(cell, str):
        return cell.strip()
    if pd.isna(cell) is True:
        return ""
    if isinstance(cell, float | np.floating) and float(cell).is_integer():
        return str(int(cell))
    return str(cell)


def as_id(cell: Any) -> str:
    """A cell as text in which the two Unicode spellings of "é" are one, as are "7" and "7.0"."""
    text = unicodedata.normalize("NFC", as_text(cell))
    return text[:-2] if text.endswith(".0") and text[:-2].isdigit() else text


def map_cells(column: pd.Series, convert: Callable[[Any], Any]) -> pd.Series:
    """The converted column. Each distinct cell is converted, and stored, once."""
    codes, cells = pd.factorize(column, use_na_sentinel=False)
    return pd.Series(
        np.array([convert(cell) for cell in cells], dtype=object)[codes], column.index, dtype=object
    )


def loose_key(text: str) -> str:
    """What is left of an id without the differences that slips of typing make."""
    return "".join(filter(str.isprintable, unicodedata.normalize("NFKC", text))).casefold().strip(". ")


def lookalikes(ids: Iterable[tuple[Any, str]], what: str) -> list[tuple[Any, str]]:
    """(row, fault) for each id that would split one speaker in two by a slip, or join many by an error."""
    spellings: dict[str, list[str]] = {}
    faults = []
    for row, text in ids:
        seen = spellings.setdefault(loose_key(text), [])
        if text not in seen:
            seen.append(text)
            if SPREADSHEET_ERROR.fullmatch(text):
                faults.append((row, f"{what} is the spreadsheet error {text}. Correct the cell."))
            elif len(seen) > 1:
                faults.append(
                    (row, f"{what} {text!r} is almost {seen[0]!r}. Spell them alike, or clearly apart.")
                )
    return faults


def refuse_lookalikes(ids: pd.Series, what: str, table: str) -> None:
    """Stop at the first of the `lookalikes` in a column."""
    for row, fault in lookalikes(ids.drop_duplicates().items(), what):
        raise InputError(f"{table}, row {row}: {fault}")


def protect(cell: Any) -> Any:
    """The cell, marked as text if a spreadsheet would run it."""
    if isinstance(cell, str) and _FORMULA.match(cell) and not _PLAIN_NUMBER.fullmatch(cell):
        return "'" + cell
    return cell


def unprotect(cell: str) -> str:
    """The inverse of `protect`. It also reads ="007", by which spreadsheets keep leading zeros."""
    if cell.startswith("'") and _FORMULA.match(cell):
        return cell[1:]
    if cell.startswith('="') and re.fullmatch(r'="[^"]*"', cell):
        return cell[2:-1]
    return cell


def read_numbers(columns: pd.DataFrame, table: str, units: Mapping[Any, str] | None = None) -> pd.DataFrame:
    """These columns as floats, with NaN where a value is missing.

    One decimal mark must fit all of them. A value such as 1,234 is refused unless another cell settles it.
    `units` gives the unit, in lower case, that may follow the numbers in a column.
    """
    numbers, written = {}, {}
    for name, column in columns.items():
        try:
            numbers[name] = column.to_numpy(dtype=object if column.dtype.kind in "bcmM" else None).astype(
                float
            )
        except (TypeError, ValueError):
            written[name] = [_bare_number(as_text(cell), (units or {}).get(name, "")) for cell in column]
    if written:
        has_point = any((values[np.isfinite(values)] % 1).any() for values in numbers.values())
        decimal, group = _notation(written, columns, table, has_point)
        for name, cells in written.items():
            numbers[name] = np.array(
                [float(cell.replace(group, "").replace(decimal, ".") or "nan") for cell in cells]
            )
    return pd.DataFrame({name: numbers[name] for name in columns}, index=columns.index)


def _bare_number(cell: str, unit: str) -> str:
    cell = unicodedata.normalize("NFKC", cell).lower()
    if cell in MISSING:
        return ""
    return _GROUP_SPACE.sub("", cell.removeprefix("'").removesuffix(unit).strip().replace("−", "-")) or cell


def _notation(
    written: Mapping[Any, list[str]], columns: pd.DataFrame, table: str, has_point: bool
) -> tuple[str, str]:
    def place(name: Any, position: int) -> str:
        cell = as_text(columns[name].iloc[position])
        return f"{table}, row {columns.index[position]}: {name} is {cell[:40]!r}"

    possible, doubtful = list(_NOTATIONS), None
    for name, cells in written.items():
        for position, cell in enumerate(cells):
            fitting = [marks for marks in possible if not cell or _NOTATIONS[marks].fullmatch(cell)]
            if not fitting:
                mixed = any(pattern.fullmatch(cell) for pattern in _NOTATIONS.values())
                cause = "but other cells use another decimal mark" if mixed else "which is not a number"
                raise InputError(f"{place(name, position)}, {cause}. Correct the cell or remove the row.")
            possible = fitting
            if doubtful is None and "," in cell:
                doubtful = place(name, position)
    if len(possible) > 1 and doubtful and not has_point:
        raise InputError(
            f"{doubtful}, where the comma may mark decimals or thousands. "
            "Save the numbers with a decimal point and no thousands separator."
        )
    return possible[0]
