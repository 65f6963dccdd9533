"""What a table's columns hold, judged from its first rows."""

import re
from functools import cache

import polars as pl

from pricevane.prices.reading.vocabulary import synonyms
from pricevane.tables.numbers import is_number
from pricevane.tables.spellings import is_date, readings
from pricevane.tables.table import Table
from pricevane.tables.text import MISSING, as_text

_LOOKED_AT = 40


class Contents:
    """A first look at each column's content."""

    def __init__(self, table: Table) -> None:
        self.table, self.kinds = table, table.sample.dtypes
        self.cells = cache(self._cells)

    def _cells(self, index: int) -> list[str]:
        values = self.table.sample.to_series(index).drop_nulls()
        cells = as_text(values.gather_every(len(values) // _LOOKED_AT + 1)).drop_nulls()
        return [cell.strip() for cell in cells if cell.strip().lower() not in MISSING]

    def is_flat(self, index: int) -> bool:
        kind = self.kinds[index]
        return not kind.is_nested() and kind not in (pl.Object, pl.Binary, pl.Duration)

    def holds_numbers(self, index: int) -> bool:
        """An empty column counts: a market may start reporting late."""
        if self.kinds[index].is_numeric():
            return True
        cells = self.cells(index)
        return 2 * sum(is_number(cell) and not is_date(cell) for cell in cells) >= len(cells)

    def holds_prose(self, index: int) -> bool:
        if self.kinds[index].is_numeric() or synonyms().knows(self.table.header.names[index]):
            return False
        cells = self.cells(index)
        return 2 * sum(len(cell) > 80 for cell in cells) > len(cells)

    def holds_amounts(self, index: int) -> bool:
        """Whether its numbers are no codes: they have fractions, or keep changing with one row for each date."""
        cells, first = self.cells(index), self.table.sample.to_series(0).drop_nulls()
        varied = 4 * len(set(cells)) > len(cells) > 3 and self.holds_dates(0, named=False) and first.is_unique().all()
        return self.holds_numbers(index) and (varied or any(re.search(r"\d[.,]\d", cell) for cell in cells))

    def holds_dates(self, index: int, *, named: bool) -> bool:
        """Under a fitting header, numbers such as 202401 count too."""
        if not self.is_flat(index) or (not named and self.kinds[index].is_numeric()):
            return False
        cells = self.cells(index)
        dates = sum(bool(readings(cell)) if named else is_date(cell) for cell in cells)
        return dates > 0 if named and not self.holds_numbers(index) else 2 * dates > len(cells)
