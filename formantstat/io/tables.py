"""Read a table from delimited text, a spreadsheet, Parquet or an R data file."""

import csv
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from io import StringIO
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from formantstat.errors import FormantstatWarning, InputError
from formantstat.io.cells import as_id, as_text, column_key, listing, loose_key, unprotect
from formantstat.io.files import file_kind, refuse_larger

MAX_TABLE_BYTES = 1_000_000_000
_HEADER_SEARCH_ROWS = 50
_HEAD_CHARACTERS = 200_000
_UNITS = {"", "s", "sec", "seconds", "hz"}
_DELIMITERS = ("\t", ",", ";", "|", " ")

HeaderTest = Callable[[set[str]], bool]
"""Says whether a row is the header, given the `column_key` of each of its cells."""
Where = Mapping[str, Any]
Row = tuple[int, list[str]]


def read_table(path: str | Path, is_header: HeaderTest | None = None, *, head: bool = False) -> pd.DataFrame:
    """The table in a file, indexed by row number as the user sees it.

    Cells from text files and spreadsheets are text. Titles above the header and empty rows are passed over.
    A table that is all numbers has no header, and its columns are numbered from 0.
    With `head`, which is for a look at the columns, later rows may be left out.
    """
    path = Path(path)
    kind = file_kind(path)
    if kind in ("audio", "praat"):
        raise InputError(f"{path} is not a table. Give a CSV, TSV, Excel, Parquet or RDS file.")
    refuse_larger(path, MAX_TABLE_BYTES, "a table")
    if kind == "text":
        return _from_text(path, is_header, head)
    try:
        if kind == "spreadsheet":
            return _from_spreadsheet(path, is_header)
        return numbered(_from_parquet(path) if kind == "parquet" else _from_r(path))
    except InputError:
        raise
    except Exception as error:  # Each library has its own errors for a damaged file.
        raise InputError(
            f"{path} is damaged or is not a table ({error}). Save it again, or as CSV."
        ) from None


def numbered(table: pd.DataFrame) -> pd.DataFrame:
    """The table with its rows numbered from 1 and its named index levels as columns."""
    levels = [name for name in table.index.names if name is not None and name not in table.columns]
    table = table.reset_index(levels) if levels else table
    return table.set_axis(pd.RangeIndex(1, len(table) + 1))


def select_rows(table: pd.DataFrame, where: Where | None, name: str) -> pd.DataFrame:
    """The rows in which each column of `where` has its value, or one of its values. Values compare as text."""
    whole = table
    for wanted, values in (where or {}).items():
        column = next((column for column in table if column_key(column) == column_key(wanted)), None)
        if column is None:
            raise InputError(
                f"{name} has no column {wanted!r} to select by. It has: {listing(table.columns)}."
            )
        listed = values if isinstance(values, Iterable) and not isinstance(values, str) else [values]
        allowed = [as_id(value) for value in listed]
        present = dict.fromkeys(map(as_id, whole[column].unique()))
        if absent := [value for value in allowed if value not in present]:
            raise InputError(
                f"{name} has no row with {wanted}={absent[0]}. Its values are: {listing(present)}."
            )
        near = {loose_key(value) for value in allowed}
        if left_out := [value for value in present if value not in allowed and loose_key(value) in near]:
            message = f"{name}: rows with {wanted}={listing(left_out)} are left out, as spelling counts."
            warnings.warn(message, FormantstatWarning, stacklevel=3)
        table = table[[as_id(cell) in allowed for cell in table[column]]]
    if where and table.empty:
        raise InputError(f"No row of {name} meets all the conditions on {listing(where)}. Leave one out.")
    return table


def _from_text(path: Path, is_header: HeaderTest | None, head: bool) -> pd.DataFrame:
    from bs4.dammit import UnicodeDammit

    text = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    if head and len(text) > _HEAD_CHARACTERS:
        text = text[:_HEAD_CHARACTERS].rpartition("\n")[0] or text
    return parse_text(text.rstrip("\x1a"), path, is_header)


def parse_text(text: str, path: Path, is_header: HeaderTest | None) -> pd.DataFrame:
    """The table in delimited text that came from `path`."""

    def fit(delimiter: str) -> tuple[bool, int]:
        head = list(islice(_split(text[:_HEAD_CHARACTERS], delimiter, strict=False), _HEADER_SEARCH_ROWS))
        width = _usual_width(head)
        named = _named_header(head, is_header) is not None
        return named and width > 1, min(width, 2) if delimiter == " " else width

    try:
        return _from_rows(list(_split(text, max(_DELIMITERS, key=fit), strict=True)), is_header, path)
    except csv.Error as error:
        raise InputError(f"{path}, {error}. Check its quotation marks, or save it again as CSV.") from None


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


def _from_spreadsheet(path: Path, is_header: HeaderTest | None) -> pd.DataFrame:
    from python_calamine import CalamineWorkbook

    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as packed:
            if sum(member.file_size for member in packed.infolist()) > MAX_TABLE_BYTES:
                raise InputError(f"{path} unpacks to more than the limit for a table. Split it.")
    with path.open("rb") as file:
        book = CalamineWorkbook.from_filelike(file)
    sheets = {}
    for name in book.sheet_names:
        cells = book.get_sheet_by_name(name).to_python(skip_empty_area=False)
        texts = ([as_text(cell) for cell in row] for row in cells)
        if rows := [(number, row) for number, row in enumerate(texts, 1) if any(row)]:
            sheets[name] = rows
    fitting = [name for name, rows in sheets.items() if _named_header(rows, is_header) is not None]
    if len(fitting) > 1 or (is_header is None and len(sheets) > 1):
        raise InputError(
            f"{path} has a table on each of the sheets {listing(fitting or sheets)}. Save one as its own file."
        )
    return _from_rows(sheets[fitting[0]] if fitting else next(iter(sheets.values()), []), is_header, path)


def _from_parquet(path: Path) -> pd.DataFrame:
    from pyarrow.parquet import ParquetFile

    with path.open("rb") as file:
        return ParquetFile(file).read().to_pandas()


def _from_r(path: Path) -> pd.DataFrame:
    import rdata

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # It warns of classes such as tibble, and then reads the data frame.
        content = rdata.conversion.convert(
            rdata.parser.parse_data(path.read_bytes()), default_encoding="utf-8"
        )
    objects = content.values() if isinstance(content, dict) else [content]
    tables = [table for table in objects if isinstance(table, pd.DataFrame)]
    if len(tables) != 1:
        raise InputError(f"{path} holds {len(tables)} data frames. Save exactly one, with saveRDS().")
    return tables[0].rename(columns=str)


def _filled_width(cells: Sequence[str]) -> int:
    return max(position for position, cell in enumerate(cells, 1) if cell)


def _usual_width(rows: Sequence[Row]) -> int:
    widths = Counter(len(cells) for _, cells in rows[:_HEADER_SEARCH_ROWS])
    return max(widths, key=lambda width: (widths[width], width), default=0)


def _named_header(rows: Sequence[Row], is_header: HeaderTest | None) -> int | None:
    if is_header is None:
        return None
    head = [cells for _, cells in rows[:_HEADER_SEARCH_ROWS]]
    fitting = [at for at, cells in enumerate(head) if is_header({column_key(cell) for cell in cells})]
    return max(fitting, key=lambda at: _filled_width(head[at]), default=None)


def _from_rows(rows: list[Row], is_header: HeaderTest | None, path: Path) -> pd.DataFrame:
    if not rows:
        raise InputError(f"{path} has no rows. Check that it is the right file.")
    at = _named_header(rows, is_header)
    header: list[Any]
    if at is None and all(re.fullmatch(r"[-+]?[\d.]+(e[-+]?\d+)?", cell) for cell in rows[0][1]):
        header, body = list(range(len(rows[0][1]))), rows
    else:
        if at is None:
            filled = [sum(map(bool, cells)) for _, cells in rows[:_HEADER_SEARCH_ROWS]]
            at = next(at for at, count in enumerate(filled) if 2 * count > max(filled))
        header = rows[at][1]
        body = [row for row in rows[at + 1 :] if row[1] != header and not _is_comment(row[1])]
        if body and {cell.strip("()[]").lower() for cell in body[0][1]} <= _UNITS:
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
    table = table.loc[:, [name != "" for name in header]]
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
