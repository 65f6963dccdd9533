"""Texts in tables and frames, through the one table reader."""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import polars as pl

from pricevane.errors import InputError
from pricevane.tables.reading import read_table
from pricevane.tables.table import FAULT, Table
from pricevane.text.reading.roles import SYNONYMS, Opened, Part, Wanted, by_role, find_roles


def open_table(source: Any, wanted: Wanted, sheet: str | None, encoding: str | None) -> Opened:
    table = read_table(_with_offsets(source), SYNONYMS, sheet=sheet, encoding=encoding)
    return Opened(table.name, _parts(table, find_roles(table, wanted)), "row", table.first_row)


def _with_offsets(source: Any) -> Any:
    """The table reader keeps only the local clock of pandas' zoned times, while a post's moment matters."""
    pandas = sys.modules.get("pandas")
    if not pandas or not isinstance(source, pandas.DataFrame):
        return source
    frame = source.copy(deep=False)
    if isinstance(frame.index.dtype, pandas.DatetimeTZDtype):
        frame.index = frame.index.astype("string").rename(frame.index.name or "time")
    return frame.astype({name: "string" for name, to in frame.dtypes.items() if isinstance(to, pandas.DatetimeTZDtype)})


def _parts(table: Table, roles: dict[str, list[int]]) -> Iterator[Callable[[], Part]]:
    names = [str(index) for index in sorted({index for each in roles.values() for index in each} or {0})]
    done = 0
    for reader in table.readers:
        seen = 0
        try:
            for batch in reader(names):
                # If the fast reader gave up half-way, the next one goes on from there.
                fresh, seen = batch.slice(max(0, done - seen)), seen + batch.height
                if fresh.height:
                    yield partial(_load, fresh, roles)
                    done = seen
            return
        except pl.exceptions.ComputeError as error:
            cause = str(error).splitlines()[0][:200]
    raise InputError(f"{table.name} is damaged ({cause}). Download or save it again.")


def _load(batch: pl.DataFrame, roles: dict[str, list[int]]) -> Part:
    cells = batch.with_row_index("row")
    damaged = pl.col(FAULT).is_not_null() if FAULT in batch.columns else pl.repeat(False, pl.len())
    return Part(by_role(cells.filter(~damaged), roles), batch.height, cells.filter(damaged)["row"].to_list())
