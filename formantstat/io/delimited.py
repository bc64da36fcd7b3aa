"""Find the table in rows of text as people save them: any separator, titles, blank rows and comments."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from io import StringIO
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from formantstat.errors import InputError
from formantstat.io.cells import column_key, listing, map_cells, unprotect

HeaderTest = Callable[[set[str]], bool]
"""Says whether a row is the header, given the `column_key` of each of its cells."""
Row = tuple[int, list[str]]

_HEADER_SEARCH_ROWS = 50
_HEAD_SIZE = 200_000
_BULK_BYTES = 1_000_000
_UNITS = {"", "-", "s", "sec", "seconds", "hz"}
_DELIMITERS = ("\t", ",", ";", "|", " ")


def read_delimited(path: Path, is_header: HeaderTest | None, head: bool) -> pd.DataFrame:
    """The table in a text file, or with `head` at least its first rows."""
    if path.stat().st_size > _BULK_BYTES:
        with path.open("rb") as file:
            beginning = _decode(file.read(_HEAD_SIZE)).rpartition("\n")[0]
        if beginning and head:
            return parse_text(beginning, path, is_header)
        if (table := _read_in_bulk(path, beginning, is_header)) is not None:
            return table
    return parse_text(_decode(path.read_bytes()), path, is_header)


def parse_text(text: str, path: Path, is_header: HeaderTest | None) -> pd.DataFrame:
    """The table in delimited text that came from `path`."""
    try:
        return from_rows(list(_split(text, _delimiter(text, is_header), strict=True)), is_header, path)
    except csv.Error as error:
        raise InputError(f"{path}, {error}. Check its quotation marks, or save it again as CSV.") from None


def _decode(data: bytes) -> str:
    from bs4.dammit import UnicodeDammit

    return UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""


def _first_rows(text: str, delimiter: str) -> list[Row]:
    return list(islice(_split(text[:_HEAD_SIZE], delimiter, strict=False), _HEADER_SEARCH_ROWS))


def _delimiter(text: str, is_header: HeaderTest | None) -> str:
    def fit(delimiter: str) -> tuple[bool, int]:
        rows = _first_rows(text, delimiter)
        width = _usual_width(rows)
        # Spaces also occur inside cells, so they separate only where nothing else does.
        return width > 1 and named_header(rows, is_header) is not None, min(
            width, 2
        ) if delimiter == " " else width

    return max(_DELIMITERS, key=fit)


def _read_in_bulk(path: Path, beginning: str, is_header: HeaderTest | None) -> pd.DataFrame | None:
    """A large, regular table, in a tenth of the time and memory. None if its rows must be read singly."""
    import pyarrow as pa
    from pyarrow import csv as arrow_csv

    delimiter = _delimiter(beginning, is_header)
    rows = _first_rows(beginning, delimiter)
    if delimiter == " " or len(rows) < 2 or named_header(rows, is_header) != 0 or _is_units(rows[1][1]):
        return None
    try:
        with path.open("rb") as file:
            content = arrow_csv.read_csv(
                file,
                arrow_csv.ReadOptions(autogenerate_column_names=True, use_threads=False),
                arrow_csv.ParseOptions(
                    delimiter=delimiter, newlines_in_values=True, ignore_empty_lines=False
                ),
                arrow_csv.ConvertOptions(
                    column_types={f"f{at}": pa.string() for at in range(len(rows[0][1]))}
                ),
            )
    except pa.ArrowInvalid:
        return None
    table = content.to_pandas(types_mapper=lambda _: pd.StringDtype("pyarrow"))
    del content
    for name in table:
        table[name] = cells = table[name].str.strip()
        if cells.str.contains('^"|\n|\r').any():
            return None
        if cells.str.match("['=]").any():
            table[name] = map_cells(cells, unprotect).astype(cells.dtype)
    table = table.set_axis(pd.RangeIndex(1, len(table) + 1))
    if (blank := (table == "").all(axis=1)).any():
        table = table[~blank]
    header, body = table.iloc[0].tolist(), table.iloc[1:]
    first = body.iloc[:, 0]
    if first.str.match("[#`]").any() or (header[0] == first).any():
        return None
    return _named_columns(body.set_axis(header, axis=1), path)


def _split(text: str, delimiter: str, *, strict: bool) -> Iterator[Row]:
    lines: Iterable[str] = StringIO(text, newline="")
    if delimiter == " ":
        lines = (line.strip().replace("\t", " ") + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    number = 0
    try:
        for number, cells in enumerate(reader, 1):
            cells = [unprotect(cell.strip()) for cell in cells]
            if any(cells):
                yield number, cells
        if strict and reader.line_num > number and text.count('"') % 2:
            raise csv.Error("a quotation mark is never closed")
    except csv.Error as error:
        if strict:
            raise csv.Error(f"near row {number}: {error}") from None


def _filled_width(cells: Sequence[str]) -> int:
    return max(position for position, cell in enumerate(cells, 1) if cell)


def _usual_width(rows: Sequence[Row]) -> int:
    widths = Counter(len(cells) for _, cells in rows[:_HEADER_SEARCH_ROWS])
    return max(widths, key=lambda width: (widths[width], width), default=0)


def named_header(rows: Sequence[Row], is_header: HeaderTest | None) -> int | None:
    """The position of the header among the first rows, if `is_header` knows it."""
    if is_header is None:
        return None
    head = [cells for _, cells in rows[:_HEADER_SEARCH_ROWS]]
    fitting = [at for at, cells in enumerate(head) if is_header({column_key(cell) for cell in cells})]
    return max(fitting, key=lambda at: _filled_width(head[at]), default=None)


def from_rows(rows: list[Row], is_header: HeaderTest | None, path: Path) -> pd.DataFrame:
    """The table in these numbered, non-empty rows."""
    if not rows:
        raise InputError(f"{path} has no rows. Check that it is the right file.")
    at = named_header(rows, is_header)
    header: list[Any]
    if at is None and all(re.fullmatch(r"[-+]?[\d.]+(e[-+]?\d+)?", cell) for cell in rows[0][1]):
        header, body = list(range(len(rows[0][1]))), rows
    else:
        if at is None:
            filled = [sum(map(bool, cells)) for _, cells in rows[:_HEADER_SEARCH_ROWS]]
            at = next(at for at, count in enumerate(filled) if 2 * count > max(filled))
        header = rows[at][1]
        body = [row for row in rows[at + 1 :] if row[1] != header and not _is_comment(row[1])]
        if body and _is_units(body[0][1]):
            body = body[1:]
        if body and all(len(cells) == len(header) + 1 and cells[-1] for _, cells in body):
            header = _with_row_names(header, body, path)
    width = len(header)
    for number, cells in body:
        if len(cells) != width:
            if any(cells[width:]):
                raise _too_wide(path, number, cells, width)
            cells[:] = (cells + [""] * width)[:width]
    table = pd.DataFrame([cells for _, cells in body], [number for number, _ in body], header, dtype=object)
    return _named_columns(table, path)


def _is_units(cells: Sequence[str]) -> bool:
    return {cell.strip("()[]").lower() for cell in cells} <= _UNITS


def _named_columns(table: pd.DataFrame, path: Path) -> pd.DataFrame:
    table = table.loc[:, [name != "" for name in table.columns]]
    if table.columns.has_duplicates:
        repeated = table.columns[table.columns.duplicated()]
        raise InputError(f"{path} has more than one column named {listing(repeated)}. Rename or remove one.")
    return table


def _is_comment(cells: Sequence[str]) -> bool:
    return cells[0].startswith("# ") or (cells[0].startswith(("#", "```")) and not any(cells[1:]))


def _with_row_names(header: list[str], body: Sequence[Row], path: Path) -> list[str]:
    """R's write.table gives no heading to its column of row numbers."""
    numbers = [cells[0] for _, cells in body]
    if numbers != [str(number) for number in range(1, len(body) + 1)]:
        raise _too_wide(path, *body[0], len(header))
    return ["", *header]


def _too_wide(path: Path, number: int, cells: Sequence[str], width: int) -> InputError:
    return InputError(
        f"{path}, row {number} has {_filled_width(cells)} cells but the header has {width}. "
        "Name every column, and put quotation marks round cells that hold the separator."
    )
