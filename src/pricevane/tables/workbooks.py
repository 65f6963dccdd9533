"""Excel and OpenDocument workbooks."""

import logging
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from io import BytesIO

import fastexcel
import polars as pl

from pricevane.errors import InputError
from pricevane.tables.grids import column_index
from pricevane.tables.headers import Knows, NoTableError, find_header
from pricevane.tables.table import DOUBTFUL_FRACTION, SAMPLE_ROWS, Header, Table, by_position
from pricevane.tables.text import fold, listed, quoted

MAX_UNPACKED_BYTES = 1_000_000_000
MAX_CELLS = 50_000_000
logging.getLogger("fastexcel.types.dtype").setLevel(logging.ERROR)  # it warns of every empty column


def open_sheets(content: bytes, name: str, stem: str, sheet: str | None, knows: Knows) -> list[Table]:
    """The named sheet, or else each visible sheet that has a table."""
    with _reading(name):
        if content.startswith(b"PK"):
            _check_size(content, name)
        book = fastexcel.read_excel(content)
    titles = book.sheet_names
    if sheet is not None:
        titles = [each for each in titles if fold(each).strip() == fold(sheet).strip()]
        if not titles:
            raise InputError(
                f"{name} has no sheet {quoted(sheet)}. Give `sheet` one of {listed(book.sheet_names, 30)}."
            )
    tables, refusals = [], []
    for title in titles:
        label = f"{name}, sheet {quoted(title)}" if len(book.sheet_names) > 1 else name
        with _reading(name):
            top = book.load_sheet(title, header_row=None, skip_rows=0, n_rows=SAMPLE_ROWS, dtypes="string")
            if top.visible != "visible" and sheet is None:
                continue
            cells = by_position(top.to_polars())
        try:
            header, start = find_header(label, [[cell or "" for cell in row] for row in cells.iter_rows()], knows)
        except NoTableError as refusal:
            refusals.append(refusal)
            continue
        if knows is None:
            cells = _as_shown(book, name, title)
            header, reader = Header.plain([""] * cells.width), partial(_chosen, cells)
            tables.append(Table(label, stem, header, cells.head(SAMPLE_ROWS), 1, [reader], sheet=title))
            continue
        reader = partial(_body, book, name, title, start)
        tables.append(Table(label, stem, header, cells.slice(start), start + 1, [reader], sheet=title))
    if not tables:
        raise refusals[0] if refusals else NoTableError(f"{name} has only hidden sheets. Name one with `sheet`.")
    return tables


def _body(book: fastexcel.ExcelReader, name: str, title: str, start: int, columns: list[str]) -> list[pl.DataFrame]:
    """Columns of numbers or of dates keep their type, so that no digit is lost and no mark is in doubt."""
    load = partial(book.load_sheet, title, header_row=None, skip_rows=start, schema_sample_rows=None)
    with _reading(name):
        try:
            sheet = load()
        except fastexcel.UnsupportedColumnTypeCombinationError:
            sheet = load(dtypes="string")
        return [by_position(sheet.to_polars()).select(columns)]


def _as_shown(book: fastexcel.ExcelReader, name: str, title: str) -> pl.DataFrame:
    """Every cell from A1 on, as text. The number 1.125 becomes 1.1250, which no decimal mark makes a thousand."""
    load = partial(book.load_sheet, title, header_row=None, skip_rows=0)
    with _reading(name):
        sheet = load(dtypes="string")
        columns = sheet.to_polars().get_columns()
        if any(each.str.contains(DOUBTFUL_FRACTION).any() for each in columns):
            numbers = load(dtypes="boolean").to_polars()  # text has no truth value
            columns = [
                text.zip_with(number.is_null(), text.str.replace(DOUBTFUL_FRACTION, "${0}0"))
                for text, number in zip(columns, numbers, strict=True)
            ]
        margin = [columns[0].clear(len(columns[0]))] * sheet.available_columns()[0].absolute_index
    return pl.DataFrame({str(index): each for index, each in enumerate(margin + columns)})


def _chosen(cells: pl.DataFrame, columns: list[str]) -> list[pl.DataFrame]:
    return [cells.select(columns)]


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except (fastexcel.FastExcelError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(
            f"{name} cannot be opened as a workbook: it is cut short, has a password, or is an archive. "
            "Download it again, unpack it, or save it anew as .xlsx or .csv."
        ) from error


def _check_size(content: bytes, name: str) -> None:
    """A small file can unpack to gigabytes, and one far-off cell makes the library allocate all cells up to it."""
    with zipfile.ZipFile(BytesIO(content)) as archive:
        if sum(each.file_size for each in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(f"{name} unpacks to more than {MAX_UNPACKED_BYTES / 1e9:g} GB. Save the table as CSV.")
        for member in archive.namelist():
            if member.startswith("xl/worksheets/") and member.endswith(".xml"):
                # The size that a sheet declares is often wrong, so look at the cells that have a value.
                cells = re.finditer(rb' r="([A-Z]{1,3})(\d+)"[^>/]*>', archive.read(member))
                last = {cell[1]: cell[2] for cell in cells}
                rows = max(map(int, last.values()), default=0)
                columns = max((column_index(letters.decode()) + 1 for letters in last), default=0)
                if rows * columns > MAX_CELLS:
                    raise InputError(
                        f"{name} has a sheet of {rows:,} rows by {columns:,} columns; the limit is {MAX_CELLS:,} "
                        "cells. Delete any stray cell far from the table, or save the table as CSV."
                    )
