"""The steps of cleaning, in their order."""

from datetime import date

import polars as pl

from pricevane.prices.calendar import FREQUENCIES
from pricevane.prices.schema import PriceTable, RawPrices


def clean_prices(
    raw: RawPrices,
    *,
    as_of: date | None = None,
    frequency: str | None = None,
    max_age: int | None = None,
    repair: bool = True,
) -> PriceTable:
    rows = raw.rows if as_of is None else raw.rows.filter(pl.col("date") <= as_of)
    gap = pl.col("date").unique().sort().diff().dt.total_days().tail(12).median().fill_null(30)
    name = pl.when(pl.col("gap") < 3).then(pl.lit("day")).when(pl.col("gap") < 12).then(pl.lit("week"))
    series = raw.series.join(rows.group_by("series").agg(gap=gap, seen=pl.col("date").max()), on="series")
    series = series.with_columns(
        frequency=pl.lit(frequency) if frequency else name.otherwise(pl.lit("month")),
        as_of=pl.lit(as_of) if as_of else pl.col("seen").max().over("country"),
    )
    parts = [rows.head(0)]
    for (each,), group in series.group_by("frequency"):
        part = rows.join(group, on="series", how="semi")
        calendar = FREQUENCIES[str(each)]
        parts.append(part.with_columns(calendar.dates(calendar.periods(part["date"].to_numpy()))))
    prices = (
        pl.concat(parts)
        .group_by("series", "date")
        .agg(pl.col("price").mean(), raw_price=pl.col("price").mean(), flag=pl.lit(None, pl.String), rows=pl.len())
        .with_columns(splice=pl.lit(1.0))
        .sort("series", "date")
    )
    age = (pl.col("as_of") - pl.col("seen")).dt.total_days()
    series = series.join(prices.group_by("series").agg(last_date=pl.col("date").max()), on="series")
    series = series.with_columns(live=age <= (max_age or 92), doubtful=False).drop("gap", "seen").sort("series")
    return PriceTable(series, prices, raw.rejects)
