"""Read a table from delimited text, a spreadsheet, Parquet or an R data file."""

import mimetypes
import warnings
import zipfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from formantstat.errors import FormantstatWarning, InputError
from formantstat.io.cells import as_id, as_text, column_key, listing, loose_key, map_cells
from formantstat.io.delimited import HeaderTest, from_rows, named_header, read_delimited
from formantstat.io.files import file_kind, refuse_larger

MAX_TABLE_BYTES = 1_000_000_000

Where = Mapping[str, Any]


def read_table(path: str | Path, is_header: HeaderTest | None = None, *, head: bool = False) -> pd.DataFrame:
    """The table in a file, indexed by row number as the user sees it.

    Cells from text files and spreadsheets are text. Titles above the header and empty rows are passed over.
    A table that is all numbers has no header, and its columns are numbered from 0.
    With `head`, which is for a look at the columns, later rows may be left out.
    """
    path = Path(path)
    kind = file_kind(path)
    if kind in ("audio", "praat"):
        raise InputError(
            f"{path} is not a table, or has binary bytes in its text. Give CSV, TSV, Excel, Parquet or RDS."
        )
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
    if table.columns.has_duplicates:
        repeated = listing(table.columns[table.columns.duplicated()])
        raise InputError(f"The table has more than one column named {repeated}. Rename or remove one.")
    levels = [name for name in table.index.names if name is not None and name not in table.columns]
    table = table.reset_index(levels) if levels else table
    return table.set_axis(pd.RangeIndex(1, len(table) + 1))


def select_rows(table: pd.DataFrame, where: Where | None, name: str) -> pd.DataFrame:
    """The rows in which each column of `where` has one of its values. Values compare as text."""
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
        table = table[map_cells(table[column], as_id).isin(allowed)]
    if where and table.empty:
        raise InputError(f"No row of {name} meets all the conditions on {listing(where)}. Leave one out.")
    return table


def _from_text(path: Path, is_header: HeaderTest | None, head: bool) -> pd.DataFrame:
    try:
        return read_delimited(path, is_header, head)
    except InputError:
        if not (mimetypes.guess_type(path.name)[0] or "").startswith(("audio/", "video/")):
            raise
        raise InputError(
            f"{path} is named as a recording but holds text, which is neither audio nor a table of formants. "
            "Copy or export the recording again."
        ) from None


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
        cells = _sheet_cells(book, name)
        texts = ([as_text(cell) for cell in row] for row in cells)
        if rows := [(number, row) for number, row in enumerate(texts, 1) if any(row)]:
            sheets[name] = rows
    fitting = [name for name, rows in sheets.items() if named_header(rows, is_header) is not None]
    if len(fitting) > 1 or (is_header is None and len(sheets) > 1):
        raise InputError(
            f"{path} has a table on each of the sheets {listing(fitting or sheets)}. Save one by itself."
        )
    return from_rows(sheets[fitting[0]] if fitting else next(iter(sheets.values()), []), is_header, path)


def _sheet_cells(book: Any, name: str) -> list[list[Any]]:
    """A cell merged down several rows, such as one session for three files, is given to each of them."""
    from python_calamine import CellError, MergedCellsNotSupported

    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        merged = sheet.merged_cell_ranges
    except MergedCellsNotSupported:
        sheet, merged = book.get_sheet_by_name(name, load_merged_cells=False), []
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    cells = [[cell.value if isinstance(cell, CellError) else cell for cell in row] for row in rows]
    for (top, column), (bottom, _) in merged:
        for row in cells[top + 1 : bottom + 1]:
            row[column : column + 1] = cells[top][column : column + 1]
    return cells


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
