"""Records within records, as JSON services give them."""

from dataclasses import replace

import polars as pl

from pricevane.prices.reading.vocabulary import synonyms
from pricevane.tables.frames import open_frame
from pricevane.tables.table import FAULT, ROW, Header, Table


def flattened(table: Table) -> Table:
    """The table with a column for each inner field. Left out, {"market": {"name": ...}} would merge all markets."""
    if pl.Struct not in table.sample.dtypes:
        return table
    whole = table.collect().drop(ROW, FAULT)
    columns = [each for pair in zip(table.header.names, whole, strict=True) for each in _fields(*pair)]
    frame = pl.DataFrame({str(position): values for position, (_, values) in enumerate(columns)})
    flat = open_frame(frame, table.name, table.stem, table.first_row)
    return replace(flat, header=Header.plain([name for name, _ in columns]))


def _fields(name: str, values: pl.Series) -> list[tuple[str, pl.Series]]:
    if values.dtype != pl.Struct:
        return [(name, values)]
    found = []
    for field in values.struct.unnest():
        joined, own = f"{name} {field.name}", synonyms().match(field.name)
        # The currency of a price is the currency; the name of a market is no mere name.
        alone = own and own[0] not in ("detail", "price") and not synonyms().knows(joined)
        found += _fields(field.name if alone else joined, field)
    return found
