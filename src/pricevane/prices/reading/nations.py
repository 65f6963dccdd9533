"""The country of prices whose table has no column for it. Countries that share an as-of date make each other stale."""

from datetime import date

import polars as pl

from pricevane.prices.countries import issuer_of

_UNIONS = ("XOF", "XAF", "XCD")


def countries_by_currency(labels: pl.DataFrame, rows: pl.DataFrame, as_of: date | None) -> pl.Series | None:
    """Each label's country, if currencies show that the markets lie in several: each has markets to itself.

    A market's prices in dollars go with its others. A name that has two currencies is a market on each side.
    """
    if labels["currency"].drop_nulls().n_unique() < 2:
        return None
    codes = labels["currency"].str.to_uppercase()
    zones = {code: code if code in _UNIONS else issuer_of(code) for code in codes.drop_nulls().unique()}
    used = (rows.filter(pl.col("date") <= as_of) if as_of else rows)["label"].unique()
    table = labels.select(
        place=pl.struct("region", "district", "market").hash(),
        known=pl.int_range(pl.len(), dtype=pl.UInt32).is_in(used.implode()) & pl.col("market").is_not_null(),
        zone=codes.replace_strict(zones, default=None, return_dtype=pl.String),
    )
    own = pl.col("zone").filter("known").drop_nulls()
    table = table.with_columns(only=pl.when(own.n_unique() == 1).then(own.first()).over("place"))
    if table["only"].drop_nulls().n_unique() < 2:
        return None
    zone = pl.coalesce("zone", "only")
    return table.select(country=pl.when(~zone.is_in(_UNIONS)).then(zone)).to_series()
