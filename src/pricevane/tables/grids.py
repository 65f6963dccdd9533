"""A sheet as a spreadsheet shows it: numbered rows and lettered columns of text, with no header looked for."""

from dataclasses import dataclass

import polars as pl

from pricevane.tables.table import DOUBTFUL_FRACTION, FAULT, ROW, SAMPLE_ROWS, Table
from pricevane.tables.text import as_text, tidy_header


@dataclass(frozen=True)
class Grid:
    """`cells` has ROW, from 1, FAULT and the columns by position. An empty cell is null."""

    table: Table
    cells: pl.DataFrame

    @classmethod
    def of(cls, table: Table, whole: bool = True) -> "Grid":
        """From a table that was opened without a header, or from a frame, whose names become its first rows."""
        body = table.collect() if whole else table.scan(range(len(table.header.names)), next).head(SAMPLE_ROWS)
        columns = [str(index) for index in range(len(table.header.names))]
        cells = body.select(*(_text(body[each]) for each in columns), FAULT)
        if any(table.header.names):
            names = pl.DataFrame(table.header.levels, dict.fromkeys(columns, pl.String), orient="row")
            cells = pl.concat([names, cells], how="diagonal")
        return cls(
            table, cells.with_columns(pl.col(columns).str.strip_chars().replace("", None)).with_row_index(ROW, 1)
        )

    @property
    def width(self) -> int:
        return len(self.table.header.names)

    def row(self, number: int) -> list[str]:
        return [tidy_header(cell or "") for cell in self.cells.row(number - 1)[1:-1]]


def _text(values: pl.Series) -> pl.Series:
    if values.dtype.is_nested() or values.dtype in (pl.Object, pl.Binary, pl.Duration):
        return pl.Series(values.name, [None] * len(values), pl.String)
    text = as_text(values)
    return text.str.replace(DOUBTFUL_FRACTION, "${0}0") if values.dtype.is_numeric() else text


def column_letters(index: int) -> str:
    """A for 0, Z for 25, AA for 26."""
    more, last = divmod(index, 26)
    return (column_letters(more - 1) if more else "") + chr(ord("A") + last)


def column_index(letters: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * int(26**place) for place, letter in enumerate(reversed(letters))) - 1
