"""Rows that cannot be taken yet. They are listed as rejects, and their file is read again when they may be due."""

import logging
from dataclasses import replace
from datetime import date

import polars as pl

from pricevane.monitor.intake.price_files import PriceFile
from pricevane.monitor.sources import is_fresh
from pricevane.prices.schema import KEY, RawPrices

AHEAD, UNFINISHED = "dated after today", "unfinished last line"
# A number that lacks a digit is a tenth of itself at most.
HALF_A_NUMBER = 0.2
log = logging.getLogger(__name__)


def without_rows_ahead(file: PriceFile, today: date) -> PriceFile:
    ahead = file.prices.rows.filter(pl.col("date") > today)
    if ahead.is_empty():
        return file
    first = ahead.sort("date", "row").row(0, named=True)
    log.warning(
        "%s: left out %s %s, such as %s in row %d. Correct the dates if they are wrong.",
        *(file.path.name, f"{ahead.height:,}", AHEAD, first["date"], first["row"]),
    )
    return replace(file, prices=_rejecting(file.prices, pl.col("date") > today, AHEAD), due=first["date"])


def without_unfinished_line(
    file: PriceFile, rows: pl.DataFrame, stored: pl.DataFrame, was_closed: bool, today: date
) -> PriceFile:
    """A fresh file that stops within a line may be one whose writer only rests. Many finished files stop so too.

    `rows` are its prices under the store's numbers, and `was_closed` whether its last version ended its last line.
    """
    if file.closed or rows.is_empty() or not is_fresh(file.path):
        return file
    series, day, price, row = rows.row(-1)
    if (file.prices.rejects["row"] > row).any() or stored.filter(series_id=series, date=day, price=price).height:
        return file
    others = pl.concat([stored.select(rows.columns), rows.head(-1)])
    own = others.filter(series_id=series).sort((pl.col("date") - day).abs(), maintain_order=True)["price"]
    cut_short = price < HALF_A_NUMBER * own[0] if len(own) else _has_half_a_label(file.prices, row)
    if not (was_closed or cut_short):
        return file
    log.warning(
        "%s: row %d is left out for now, since it may be half written. If it is whole, end it with a line break.",
        *(file.path.name, row),
    )
    return replace(file, prices=_rejecting(file.prices, pl.col("row") == row, UNFINISHED), due=today)


def _has_half_a_label(prices: RawPrices, row: int) -> bool:
    """One of this row's labels is the start of another row's, as UG is of UGX, and no other row has it."""
    own = pl.col("series").is_in(prices.rows.filter(row=row)["series"].implode())
    labels, others = (prices.series.filter(each).select(pl.col(KEY).fill_null("")) for each in (own, ~own))
    return any(
        others[role].str.starts_with(label).any() and label not in others[role]
        for role, label in labels.row(-1, named=True).items()
    )


def _rejecting(prices: RawPrices, which: pl.Expr, reason: str) -> RawPrices:
    rejects = prices.rows.filter(which).with_columns(reason=pl.lit(reason))
    rejects = rejects.select(prices.rejects.columns).cast(prices.rejects.schema)
    return replace(prices, rows=prices.rows.filter(~which), rejects=pl.concat([prices.rejects, rejects]))
