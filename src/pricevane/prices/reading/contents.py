"""What a table's columns hold, judged from its first rows."""

import math
import re
from collections import Counter
from datetime import date
from functools import cache

import polars as pl

from pricevane.prices.reading.vocabulary import synonyms
from pricevane.tables.headers import kind_of_cell
from pricevane.tables.spellings import is_date, readings
from pricevane.tables.table import Table
from pricevane.tables.text import MISSING, as_text

_LOOKED_AT = 40
_FEWEST_CELLS = 4
_TURNOVER = 3  # numbered shops come and go, but do not all change this many times
_PROSE_LENGTH = 80


class Contents:
    """A first look at each column's content."""

    def __init__(self, table: Table) -> None:
        self.table, self.kinds = table, table.sample.dtypes
        self.cells = cache(self._cells)
        self.dated_rows = cache(self._dated_rows)

    def _cells(self, index: int) -> list[str]:
        values = self.table.sample.to_series(index).drop_nulls()
        cells = as_text(values.gather_every(len(values) // _LOOKED_AT + 1)).drop_nulls()
        return [cell.strip() for cell in cells if cell.strip().lower() not in MISSING]

    def numbers(self, index: int) -> list[float]:
        """Its first few different numbers, in their order."""
        cells = self.table.sample.to_series(index).unique(maintain_order=True).head(_LOOKED_AT)
        return [number for cell in cells.to_list() if (number := number_in(cell)) is not None]

    def affixes(self, index: int) -> set[str]:
        """What is written before or after most of its numbers, such as $ or %."""
        cells = [] if self.kinds[index].is_numeric() else self.cells(index)
        found = Counter(text for cell in cells for text in set(re.findall(r"[^\d\s.,/()+-]+", cell)))
        return {text for text, count in found.items() if 2 * count > len(cells)}

    def _dated_rows(self, index: int) -> list[tuple[int, list[date]]]:
        """The first row of each of its first few dates, and what the date could mean."""
        cells = as_text(self.table.sample.to_series(index))
        return [(row, list(readings(cells[row] or "").values())) for row in cells.arg_unique().head(_LOOKED_AT)]

    def handle(self, index: int) -> str:
        """What `column` can call it: its header, or its place where it shares that with another."""
        names = self.table.header.names
        usable = names[index] and names.count(names[index]) == 1 and not re.search(r'["$`*]', names[index])
        return names[index] if usable else f"column {index + 1}"

    def is_flat(self, index: int) -> bool:
        kind = self.kinds[index]
        return not kind.is_nested() and kind not in (pl.Object, pl.Binary, pl.Duration)

    def holds_numbers(self, index: int) -> bool:
        """An empty column counts: a market may start reporting late."""
        return self.kinds[index].is_numeric() or are_numbers(self.cells(index))

    def holds_prose(self, index: int) -> bool:
        if self.kinds[index].is_numeric() or synonyms().knows(self.table.header.names[index]):
            return False
        cells = self.cells(index)
        return 2 * sum(len(cell) > _PROSE_LENGTH for cell in cells) > len(cells)

    def holds_amounts(self, index: int) -> bool:
        """Whether its numbers are no codes: they have fractions, or are more than each date has rows to name."""
        cells, sample = self.cells(index), self.table.sample
        if not self.holds_numbers(index) or self.holds_fractions(index):
            return bool(cells) and self.holds_numbers(index)
        if len(cells) < _FEWEST_CELLS or not self.holds_dates(0, named=False):
            return False
        rows_per_date = max(sample.to_series(0).drop_nulls().unique_counts())
        return bool(sample.to_series(index).n_unique() > _TURNOVER * rows_per_date)

    def holds_fractions(self, index: int) -> bool:
        return any(re.search(r"\d[.,]\d", cell) for cell in self.cells(index))

    def holds_dates(self, index: int, *, named: bool) -> bool:
        """Under a fitting header, numbers such as 202401 count too."""
        if not self.is_flat(index) or (not named and self.kinds[index].is_numeric()):
            return False
        cells = self.cells(index)
        dates = sum(bool(readings(cell)) if named else is_date(cell) for cell in cells)
        return dates > 0 if named and not self.holds_numbers(index) else 2 * dates > len(cells)


def are_numbers(cells: list[str]) -> bool:
    return 2 * sum(kind_of_cell(cell) == "number" for cell in cells) >= len(cells)


def as_number(column: int | str) -> pl.Expr:
    """A column's plain numbers, with either decimal mark, for comparing it with others."""
    return pl.col(str(column)).cast(pl.String).str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)


def number_in(cell: object) -> float | None:
    """A cell's number, if that is clear before the decimal mark is known: 1,250 is not."""
    if isinstance(cell, int | float):
        return float(cell) if math.isfinite(cell) else None
    found = re.search(r"-?\d[\d.,]*", str(cell).replace(" ", "").replace("\u00a0", ""))
    if not found or re.fullmatch(r"-?[1-9]\d{0,2}[.,]\d{3}", found[0]):
        return None
    *groups, last = re.split("[.,]", found[0])
    is_fraction = len(groups) == 1 or (len(groups) > 1 and len(last) != 3)
    return float("".join(groups) + "." * is_fraction + last)
