"""The rows, columns and cells that a layout's keys point to in one sheet."""

import re
from functools import cached_property

import polars as pl

from pricevane.errors import InputError
from pricevane.prices.reading.declared.keys import Block, as_list, row_ranges
from pricevane.tables.grids import Grid, column_index, column_letters
from pricevane.tables.table import ROW
from pricevane.tables.text import listed, quoted, words

_HEADER_ROWS = 100  # how far a header's name is looked for


class Places:
    """columns: those of each role that is written in columns or in group rows."""

    def __init__(self, block: Block, grid: Grid) -> None:
        self.block, self.grid = block, grid
        self._named_rows: list[int] = []
        self.columns = {
            role: [index for text in as_list(keys[key]) for index in self._columns(f"{role}.{key}", text)]
            for role, keys in block.roles.items()
            for key in keys.keys() & {"column", "group"}
        }
        # A range of prices may run over a column of labels or dates.
        labels = {index for role, indices in self.columns.items() if role != "price" for index in indices}
        self.prices = [index for index in dict.fromkeys(self.columns.pop("price")) if index not in labels]
        if not self.prices:
            raise block.error("price.column names only columns that have another role. Give the prices' own.")

    @cached_property
    def header_rows(self) -> list[int]:
        return sorted({row for keys in self.block.roles.values() for row in as_list(keys.get("row", []))})

    @cached_property
    def ranges(self) -> list[tuple[int, int]]:
        """The rows of data: by default, all those under the header."""
        below = max([1, *self.header_rows, *self._named_rows]) + 1
        return row_ranges(self.block.keys.get("rows", f"{below}-"))

    def body(self) -> pl.DataFrame:
        inside = pl.any_horizontal(pl.col(ROW).is_between(*each) for each in self.ranges)
        rows = self.grid.cells.filter(inside & ~pl.col(ROW).is_in(self.header_rows))
        if not rows.height:
            raise self._outside("rows", f"starts at row {min(self.ranges)[0]}")
        return rows

    def cell(self, key: str, address: str) -> str:
        letters = address.rstrip("0123456789")
        row, index = self._row(key, int(address[len(letters) :])), column_index(letters.upper())
        if index >= len(row) or not row[index]:
            raise self.block.error(f"{key} is {quoted(address)}, but that cell of {self.grid.table.name} is empty.")
        return row[index]

    def across(self, key: str, number: int, merged: bool) -> list[str]:
        """A header row's cell over each price column. A merged cell ends where one in a higher row begins."""
        cells = self._row(key, number)
        higher = [self.grid.row(each) for each in self.header_rows if each < number]
        labels = {index for indices in self.columns.values() for index in indices}
        for index in range(1, len(cells)):
            if merged and not cells[index] and index - 1 not in labels:
                begins = any(row[index] and row[index] != row[index - 1] for row in higher)
                cells[index] = "" if begins else cells[index - 1]
        if not any(found := [cells[index] for index in self.prices]):
            raise self.block.error(f"{key} is {number}, but in {self.grid.table.name} it is empty over the prices.")
        return found

    def _row(self, key: str, number: int) -> list[str]:
        if number > self.grid.cells.height:
            raise self._outside(key, f"is in row {number}")
        return self.grid.row(number)

    def _outside(self, key: str, where: str) -> InputError:
        return self.block.error(f"{key} {where}, but {self.grid.table.name} ends at row {self.grid.cells.height}.")

    def _columns(self, key: str, text: str) -> list[int]:
        """Capital letters are a column's letters if the sheet has that column, and else a header."""
        span = re.fullmatch(r"\s*([A-Z]{1,3})\s*(?:([-:\u2013])\s*([A-Z]{1,3})?)?\s*", text)
        if span and (first := column_index(span[1])) < self.grid.width:
            last = column_index(span[3]) if span[3] else self.grid.width if span[2] else first
            if first <= last:
                return list(range(first, min(last + 1, self.grid.width)))
        return [self._named(key, text)]

    def _named(self, key: str, header: str) -> int:
        end = self.grid.cells.height + 1
        if "rows" in self.block.keys:
            first = min(end, min(row_ranges(self.block.keys["rows"]))[0])
            numbers = range(first - 1, max(first - _HEADER_ROWS, 0), -1)
        else:
            numbers = range(1, min(end, _HEADER_ROWS))
        rows = {number: self.grid.row(number) for number in numbers}
        # A title may be one word too, so a row of several cells comes first.
        for number in sorted(rows, key=lambda number: sum(map(bool, rows[number])) < 2):
            found = [index for index, cell in enumerate(rows[number]) if cell == header.strip()]
            found = found or [index for index, cell in enumerate(rows[number]) if words(cell) == words(header) != ()]
            if len(found) > 1:
                letters = listed(list(map(column_letters, found)))
                raise self.block.error(f"{key} is {quoted(header)}, the header of {letters}. Give one of the letters.")
            if found:
                self._named_rows.append(number)
                return found[0]
        widest = max(([cell for cell in row if cell] for row in rows.values()), key=len, default=[])
        raise self.block.error(
            f"{key} is {quoted(header)}, but {self.grid.table.name} has no such column. Give a capital letter from A "
            f"to {column_letters(self.grid.width - 1)}{f', or a header: {listed(widest, 20)}' if widest else ''}."
        )
