"""Reads back a table of quotations: the one that `quotes` wrote, or any with a time, a commodity and a price."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import polars as pl

from pricevane.errors import InputError
from pricevane.tables.columns import Synonyms, find_header
from pricevane.tables.frames import is_frame
from pricevane.tables.numbers import parse_numbers
from pricevane.tables.reading import read_table
from pricevane.tables.table import FAULT, ROW, Table
from pricevane.tables.text import as_text, quoted
from pricevane.text.reading.values import local_times, whole_numbers

LABELS = ("author", "commodity", "variety", "unit", "currency", "kind", "place", "text_hash", "status", "id")
COLUMNS = ("time", "price", "followers", *LABELS)
_NAMES = Synonyms({name: [name] for name in (*COLUMNS, "text")} | {"time": ["time", "date"]})
log = logging.getLogger(__name__)


def open_quotes(source: Any, column: Mapping[str, str], sheet: str | None, encoding: str | None) -> Table | None:
    """The table, if it holds quotations and not posts."""
    if not is_frame(source) and not _could_be_table(source):
        return None
    try:
        table = read_table(source, _NAMES, sheet=sheet, encoding=encoding)
    except InputError:
        return None  # the reader of posts will say what is wrong with it
    found = {*_NAMES.candidates(table), *(role.strip().lower() for role in column)}
    return table if {"time", "commodity", "price"} <= found and ("status" in found or "text" not in found) else None


def _could_be_table(path: Path) -> bool:
    """The table reader takes JSON in whole, which a large export of posts must be spared."""
    if not path.is_file():
        return False
    if path.suffix.lower() != ".json":
        return path.suffix.lower() in (".csv", ".tsv", ".parquet", ".xlsx", ".xls", ".ods")
    with path.open("rb") as stream:
        return b'"commodity"' in stream.read(1000)


def read_quotes(
    table: Table, column: Mapping[str, str], timezone: str, date_order: str | None, decimal: str | None
) -> pl.DataFrame:
    """COLUMNS, null where the table lacks them. Without a `status`, every row counts as accepted."""
    places = {role: found[0] for role, found in _NAMES.candidates(table).items()}
    places |= {role.strip().lower(): find_header(table, header) for role, header in column.items() if header}
    places = {role: place for role, place in places.items() if role in COLUMNS}
    cells = table.collect(places.values())
    given = {
        name: cells[str(places[name])] if name in places else pl.repeat(None, cells.height, dtype=pl.String, eager=True)
        for name in COLUMNS
    }
    numbers = parse_numbers(
        given["price"], name=table.name, rows=cells[ROW], decimal=decimal, separator=table.separator
    )
    quotes = pl.DataFrame(
        {
            "time": local_times(given["time"], timezone, table.name, date_order),
            "price": numbers["value"],
            "followers": whole_numbers(as_text(given["followers"])),
            **{name: as_text(given[name]).str.strip_chars().replace("", None) for name in LABELS},
        }
    )
    if "status" not in places:
        quotes = quotes.with_columns(status=pl.lit("accepted"))
    priced = (pl.col("price") > 0) & pl.col("price").is_finite() & pl.col("commodity").is_not_null()
    sound = pl.col("time").is_not_null() & (priced | pl.col("status").ne_missing("accepted")) & cells[FAULT].is_null()
    usable = quotes.select(sound.fill_null(False)).to_series()
    if not usable.all():
        at = (~usable).arg_true()[0]
        values = ", ".join(f"{name} {quoted(given[name][at] or '')}" for name in ("time", "commodity", "price"))
        where = f"{table.name}, row {cells[ROW][at]} ({values})"
        if not usable.any():
            raise InputError(f"{where}: no row is usable. Give each a time, a commodity and a price above 0.")
        log.warning(
            "Left out %d quotation(s) without a time, a commodity or a price, as in %s.", (~usable).sum(), where
        )
    return quotes.filter(usable)
