"""Writing a frame as an Excel sheet, in which text stays text."""

from collections.abc import Mapping
from io import BytesIO
from typing import Any

import polars as pl
import polars.selectors as cs

from pricevane.errors import InputError

EXCEL_ROWS = 1_048_575  # and the header
EXCEL_CELL_LENGTH = 32_767
_SHAPES: dict[object, str] = {pl.Date: "yyyy-mm-dd", pl.Datetime: "yyyy-mm-dd hh:mm:ss"}


def open_workbook(content: BytesIO) -> Any:
    from xlsxwriter import Workbook

    return Workbook(content, {"constant_memory": True, "nan_inf_to_errors": True})


def write_sheet(
    book: Any,
    frame: pl.DataFrame,
    where: str,
    name: str | None = None,
    shapes: Mapping[str, str] | None = None,
    heading: Mapping[str, object] | None = None,
    heading_height: float | None = None,
) -> Any:
    """Add a sheet and return it. `where` names it in messages, and `shapes` are number formats by column."""
    if frame.height > EXCEL_ROWS:
        raise InputError(
            f"{where}: the table has {frame.height:,} rows, and an Excel sheet holds {EXCEL_ROWS:,}. "
            "Write a .csv or .parquet file instead."
        )
    frame = frame.with_columns(cs.float().fill_nan(None), cs.datetime(time_zone="*").dt.to_string("iso:strict"))
    sheet = book.add_worksheet(name)
    sheet.set_row(0, heading_height)  # now, since rows go to disk as they are written
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, frame.height, max(frame.width - 1, 0))

    def write_text(row: int, index: int, value: object, style: object) -> None:
        # Never `write`, which would turn some text into formulas and links.
        if len(text := str(value)) > EXCEL_CELL_LENGTH:
            raise InputError(f"{where}: row {row + 1} has text too long for Excel. Write a .csv or .parquet file.")
        sheet.write_string(row, index, text, style)

    bold, writers = book.add_format({"bold": True, **(heading or {})}), []
    for index, (column, dtype) in enumerate(frame.schema.items()):
        usual = _SHAPES.get(dtype.base_type(), "")
        sheet.set_column(index, index, max(8, len(usual), len(column)) + 4)
        write_text(0, index, column, bold)
        write = sheet.write_number if dtype.is_numeric() else write_text
        write = sheet.write_datetime if usual else sheet.write_boolean if dtype == pl.Boolean else write
        shape = (shapes or {}).get(column, usual)
        writers.append((write, book.add_format({"num_format": shape}) if shape else None))
    for row, values in enumerate(frame.iter_rows(), start=1):
        for index, value in enumerate(values):
            if value is not None:
                write, style = writers[index]
                write(row, index, value, style)
    return sheet
