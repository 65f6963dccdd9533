"""A table whose header has been found, and whose rows are read on demand."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import polars as pl

from pricevane.errors import InputError

MAX_COLUMNS = 16_384
SAMPLE_ROWS = 1000
ROW, FAULT = "row", "fault"
FAULTS = pl.Enum(["more cells than the header has", "cut-off last line"])
DOUBTFUL_FRACTION = r"^\d+\.\d{3}$"  # as text, 1.125 may be over a thousand
T = TypeVar("T")


class FileError(InputError):
    """The file itself must be mended or split. No option and no layout would help."""


@dataclass(frozen=True)
class Header:
    """What stands above the data.

    names: one per column, empty if it has none.
    levels: the header's rows, top first: more than one where there is a row of groups or of units.
    tags: each column's HXL tag, or empty.
    """

    names: list[str]
    levels: list[list[str]]
    tags: list[str]

    @classmethod
    def plain(cls, names: list[str]) -> "Header":
        return cls(names, [names], [""] * len(names))


@dataclass(frozen=True)
class Table:
    """Columns go by position, since headers may be empty or repeated: in frames, column 3 is named "3".

    name: the file, and its sheet, for messages.
    stem: the file's name without extensions; empty for a frame.
    sheet: the sheet's name, in a workbook.
    sample: the first rows.
    first_row: the number of the first row of data: as a spreadsheet shows it, or 0 in a frame.
    readers: ways to get the chosen columns in batches, the fastest first. A batch may have ROW and FAULT.
    separator: the mark between cells, in a text file.
    """

    name: str
    stem: str
    header: Header
    sample: pl.DataFrame
    first_row: int
    readers: Sequence[Callable[[list[str]], Iterable[pl.DataFrame]]]
    sheet: str | None = None
    separator: str | None = None

    def scan(self, columns: Iterable[int], consume: Callable[[Iterator[pl.DataFrame]], T]) -> T:
        """Pass batches of some columns, with ROW and FAULT (why a row is damaged, else null), to `consume`.

        It is called afresh if the fast reader gives up half-way.
        """
        names = [str(index) for index in sorted(set(columns))]
        for reader in self.readers:
            try:
                return consume(self._numbered(reader(names)))
            except pl.exceptions.ComputeError as error:
                cause = str(error).splitlines()[0][:200]
        raise FileError(f"{self.name} is damaged ({cause}). Download or save it again.")

    def collect(self, columns: Iterable[int] | None = None) -> pl.DataFrame:
        """Some or all of the columns, with ROW and FAULT."""
        chosen = range(len(self.header.names)) if columns is None else columns
        return self.scan(chosen, lambda batches: pl.concat(batches))

    def holding(self, rows: pl.DataFrame) -> "Table":
        """The same table with other rows, given as `collect` returns them."""
        sample = rows.drop(ROW, FAULT).head(SAMPLE_ROWS)
        return replace(self, sample=sample, readers=[lambda columns: [rows.select(ROW, *columns, FAULT)]])

    def _numbered(self, batches: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
        start, empty = self.first_row, True
        for batch in batches:
            if FAULT not in batch.columns:
                batch = batch.with_columns(pl.lit(None, FAULTS).alias(FAULT))
            if batch.height:
                yield batch if ROW in batch.columns else batch.with_row_index(ROW, start)
                start, empty = start + batch.height, False
        if empty:
            raise FileError(f"{self.name} has a header but no rows.")


def by_position(frame: pl.DataFrame) -> pl.DataFrame:
    renamed = frame.clone()
    renamed.columns = [str(index) for index in range(frame.width)]
    return renamed


def check_width(name: str, width: int) -> None:
    if width > MAX_COLUMNS:
        raise InputError(f"{name} has {width:,} columns; the limit is {MAX_COLUMNS:,}. Save it as a long table.")


def locator(name: str, values: pl.Series, rows: pl.Series | None) -> Callable[[str], str]:
    """A function that says where a value first stands, as in "prices.csv, row 14"."""

    def locate(value: str) -> str:
        found = (values.cast(pl.String) == value).arg_true()
        return f"{name}, row {rows[found[0]]}" if rows is not None and len(found) else name

    return locate
