"""A unit that is written in two columns, as 50 beside kg."""

import re

import polars as pl

from pricevane.prices.reading.contents import as_number
from pricevane.prices.reading.layout import Layout
from pricevane.prices.schema import KEY

_FEWEST_ROWS = 3  # of a series, to show that a quantity stays the same
# The slope and the correlation of log prices on log sizes. Twice the size at twice the price gives 1 and 1.
_LEAST_SLOPE, _LEAST_CORRELATION = 0.5, 0.7


def with_sizes(layout: Layout, labels: pl.DataFrame, rows: pl.DataFrame) -> tuple[pl.DataFrame, bool]:
    """The labels with each size in front of its unit, and whether the column proved to hold sizes."""
    if layout.size is None:
        return labels, False
    index, sure = layout.size
    headers = " ".join(layout.table.header.names[each.index] for each in layout.values)
    # A header that has its own unit, or says "unit price" beside a quantity, has settled what a price is for.
    if any("unit" in each.labels for each in layout.values) or (not sure and re.search("(?i)unit|satuan", headers)):
        return labels, False
    written, size = pl.col(str(index)), as_number(index)
    if not sure and not _prices_follow(labels.select(key=pl.struct(KEY).hash(), size=size), rows):
        return labels, False
    joins = (size > 0) & (size != 1) & ~pl.col("unit").str.contains(r"\d")
    unit = pl.when(joins).then(pl.concat_str(written.str.strip_suffix(".0"), "unit", separator=" ")).otherwise("unit")
    return labels.with_columns(unit=unit), True


def _prices_follow(sizes: pl.DataFrame, rows: pl.DataFrame) -> bool:
    """An amount traded keeps changing and leaves the price alone. A size stays, or else the price goes with it."""
    priced = sizes[rows["label"]].with_columns(rows["price"]).filter(pl.col("size") > 0)
    if priced.n_unique(["key", "size"]) == priced["key"].n_unique():
        return priced.height >= _FEWEST_ROWS * priced["key"].n_unique()
    size, price = (pl.col(each).log() - pl.col(each).log().mean().over("key") for each in ("size", "price"))
    slope = (size * price).sum() / (size * size).sum()
    return bool(priced.select((slope > _LEAST_SLOPE) & (pl.corr(size, price).fill_nan(0) > _LEAST_CORRELATION)).item())
