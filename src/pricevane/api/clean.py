"""`pricevane.clean`."""

from os import PathLike
from typing import Unpack

import polars as pl

from pricevane.api.loading import clean_and_tell, read_raw, with_key
from pricevane.api.options import PriceOptions
from pricevane.errors import InputError, require_choice
from pricevane.prices.cleaning import clean_prices, late_rejects
from pricevane.prices.reading import PriceData
from pricevane.prices.schema import PriceTable, RawPrices
from pricevane.tables.sources import refuse_overwriting
from pricevane.tables.writing import check_destination, write_table

TABLES = ("prices", "flagged", "verify", "series", "rejects")


def clean(
    data: PriceData,
    *,
    table: str = "prices",
    rejects: str | PathLike[str] | None = None,
    **options: Unpack[PriceOptions],
) -> pl.DataFrame:
    """Read, standardise and repair prices.

    `table` is one of:
        prices: one row per series and period, with the price per kg, litre or piece as `base_price`.
        flagged: those of them that were repaired or look odd.
        verify: the doubtful latest prices, each beside the price before it, live series first. Filled in, it
            serves as `corrections`.
        series: each series' frequency and dates, and whether it is live or stale.
        rejects: each row that was left out, with the reason. `rejects` names a file to write these to.
    """
    require_choice("--table", table, TABLES)
    if rejects is not None:
        check_destination(rejects)
        refuse_overwriting("--rejects", rejects, [data, options.get("aliases"), options.get("corrections")])
    raw, cleaning = read_raw(data, options)
    if rejects is None and table != "rejects":
        return _table(clean_and_tell(raw, cleaning), table)

    failure = None
    try:
        cleaned = clean_and_tell(raw, cleaning)
    except InputError as error:  # no price is left, which is when the reasons are needed most
        failure, cleaned = error, clean_prices(raw, **cleaning)
    late = [late_rejects(raw, cleaning["as_of"])] if cleaning["as_of"] else []
    left_out = _rejects(raw, pl.concat([cleaned.rejects, *late]))
    if rejects is not None:
        write_table(left_out, rejects)
    if table == "rejects":
        return left_out
    if failure:
        raise failure
    return _table(cleaned, table)


def _table(cleaned: PriceTable, table: str) -> pl.DataFrame:
    if table == "series":
        return _series(cleaned)
    if table == "verify":
        return _to_verify(cleaned)
    prices = cleaned.prices.drop_nulls("flag") if table == "flagged" else cleaned.prices
    labelled = with_key(cleaned, prices.drop("splice"), also=("base_amount", "base_unit"))
    return labelled.with_columns(base_amount=pl.col("price") / pl.col("base_amount")).rename(
        {"base_amount": "base_price"}
    )


def _series(cleaned: PriceTable) -> pl.DataFrame:
    spans = cleaned.prices.group_by("series", maintain_order=True).agg(
        prices=pl.len(),
        flagged=pl.col("flag").count(),
        first_date=pl.col("date").first(),
        last_date=pl.col("date").last(),
        last_price=pl.col("price").last(),
    )
    return with_key(cleaned, spans, also=("frequency", "as_of", "live", "doubtful"))


def _to_verify(cleaned: PriceTable) -> pl.DataFrame:
    doubtful = cleaned.prices.filter(pl.col("series").is_in(cleaned.series.filter("doubtful")["series"].implode()))
    latest = doubtful.group_by("series", maintain_order=True).agg(
        pl.col("date", "price", "raw_price", "flag").last(),
        previous_date=pl.col("date").shift().last(),
        previous_price=pl.col("price").shift().last(),
    )
    listed = with_key(cleaned, latest, also=("live", "last_seen")).rename({"last_seen": "reported"})
    to_fill_in = listed.with_columns(action=pl.lit(None, pl.String), new_price=pl.lit(None, pl.Float64))
    return to_fill_in.sort("live", "date", descending=True, maintain_order=True)


def _rejects(raw: RawPrices, rejects: pl.DataFrame) -> pl.DataFrame:
    ordered = rejects.sort("source", "row", maintain_order=True)
    return with_key(raw.series, ordered.select("series", "source", "row", "date", "price", "reason"))
