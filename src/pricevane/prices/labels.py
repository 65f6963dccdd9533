"""From series numbers back to the labels that a reader knows."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from pricevane.prices.schema import ATTRIBUTES, KEY, PriceTable


def with_key(table: PriceTable | pl.DataFrame, frame: pl.DataFrame, also: Sequence[str] = ()) -> pl.DataFrame:
    """`frame` with the labels of `table`, or of a series table, in front and in place of its `series` column.

    `also` names more columns of the series, which go last. A column that `frame` already has is not added again.
    """
    series = table.series if isinstance(table, PriceTable) else table
    labels = series.select(name for name in (*KEY, *ATTRIBUTES, *also) if name not in frame.columns)
    numbers = series["series"].to_numpy()
    place = np.zeros(int(numbers.max(initial=0)) + 1, np.uint32)
    place[numbers] = np.arange(len(numbers), dtype=np.uint32)
    places = pl.Series(place).gather(frame["series"])
    # polars keeps a literal as one value however long the frame, and most files leave several labels constant.
    known = places.null_count() == 0
    constant = [each for each in labels if each.n_unique() == 1 and (known or each[0] is None)]
    gathered = labels.drop(each.name for each in constant)
    last = [name for name in labels.columns if name in also]
    return (
        frame.with_columns(*(gathered[places] if gathered.width else []))
        .with_columns(pl.lit(each[0], each.dtype).alias(each.name) for each in constant)
        .select(*(name for name in labels.columns if name not in also), *frame.drop("series").columns, *last)
    )


def for_readers(rows: pl.DataFrame) -> pl.DataFrame:
    """A table of markets or areas, without the numbers that only the program knows."""
    return rows.drop("series", "peers", "place", "area", "worst", strict=False)
