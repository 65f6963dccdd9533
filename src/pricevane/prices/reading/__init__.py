"""Files and frames in, `RawPrices` out."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import polars as pl

from pricevane.prices.schema import ATTRIBUTES, KEY, RawPrices

if TYPE_CHECKING:
    import pandas as pd

PriceData: TypeAlias = (
    "str | PathLike[str] | Sequence[str | PathLike[str]] | pl.DataFrame | pl.LazyFrame | pd.DataFrame"
)
_NAMES = {
    "admin1": "region",
    "admin2": "district",
    "pricetype": "price_type",
    "countryiso3": "country",
    "unique_id": "commodity",
    "ds": "date",
    "y": "price",
}


def read_prices(
    data: PriceData,
    *,
    column: Mapping[str, str] | None = None,
    date_order: str | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    aliases: str | PathLike[str] | None = None,
) -> RawPrices:
    """Read WFP files and plain long tables."""
    if isinstance(data, str | PathLike):
        data = [data]
    if isinstance(data, list | tuple):
        parts = [
            (Path(p).name, pl.read_parquet(p) if str(p).endswith(".parquet") else pl.read_csv(p, infer_schema=False))
            for p in data
        ]
    else:
        parts = [
            (
                "the frame",
                data.lazy().collect() if isinstance(data, pl.DataFrame | pl.LazyFrame) else pl.from_pandas(data),
            )
        ]
    table = pl.concat(
        [f.rename(_NAMES, strict=False).with_row_index("row", 2).with_columns(source=pl.lit(n)) for n, f in parts],
        how="diagonal_relaxed",
    )
    table = table.with_columns(
        *(
            (pl.col(n) if n in table.columns else pl.lit(None)).cast(pl.String).alias(n)
            for n in (*KEY, *ATTRIBUTES, "priceflag")
        ),
        day=pl.col("date").cast(pl.String).str.slice(0, 10).str.to_date("%Y-%m-%d", strict=False),
        value=pl.col("price").cast(pl.Float64, strict=False),
    ).filter(~pl.col("date").cast(pl.String).str.starts_with("#").fill_null(False))
    table = table.with_columns(
        reason=pl.when(pl.col("priceflag") == "forecast")
        .then(pl.lit("publisher's forecast"))
        .when(pl.col("day").is_null())
        .then(pl.lit("unreadable date"))
        .when(~((pl.col("value") > 0) & pl.col("value").is_finite()).fill_null(False))
        .then(pl.lit("no price"))
    )
    good = table.filter(pl.col("reason").is_null())
    name = pl.col("commodity").str.to_lowercase()
    series = (
        good.group_by(KEY)
        .agg(pl.col(ATTRIBUTES).first())
        .sort(KEY)
        .with_row_index("series")
        .with_columns(
            pl.col("latitude", "longitude").cast(pl.Float64, strict=False),
            kind=pl.when(name.str.contains("wage"))
            .then(pl.lit("wage"))
            .when(name.str.contains("exchange"))
            .then(pl.lit("exchange rate"))
            .when(pl.col("category") == "non-food")
            .then(pl.lit("non-food"))
            .when(pl.col("category") == "cereals and tubers")
            .then(pl.lit("staple"))
            .otherwise(pl.lit("other food")),
            base_unit=pl.when(pl.col("unit") == "KG").then(pl.lit("kg")),
            base_amount=pl.when(pl.col("unit") == "KG").then(1.0),
            **{
                n: (pl.struct(c).rank("dense") - 1).cast(pl.UInt32)
                for n, c in {"product": (KEY[0], *KEY[4:7]), "peers": (KEY[0], *KEY[4:]), "place": KEY[:4]}.items()
            },
        )
    )
    table = table.join(series.select("series", *KEY), on=KEY, how="left", nulls_equal=True, maintain_order="left")
    return RawPrices(
        series,
        table.filter(pl.col("reason").is_null()).select(
            "series", date="day", price="value", source="source", row="row"
        ),
        table.filter(pl.col("reason").is_not_null()).select(
            "source", "row", "reason", "series", pl.col("date", "price").cast(pl.String)
        ),
    )
