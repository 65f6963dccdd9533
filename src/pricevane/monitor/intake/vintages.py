"""What a price file is to the files before it. A lineage is a file and the later vintages that took its place."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

import polars as pl

from pricevane.monitor.store.ledger import DAY

# Under another name, a vintage must be nearly as large as what it replaces; less is an extract.
LEAST_SIZE = 0.8
Relation = Literal["unrelated", "newer", "older", "shorter"]


@dataclass(frozen=True)
class Lineage:
    """`rows` are its standing prices, and `final` the series and date on its latest file's last line."""

    rows: pl.DataFrame
    final: tuple[int, date]
    same_name: bool


def relate(rows: pl.DataFrame, earlier: Lineage, today: date) -> Relation:
    """`rows` are a file's `series_id` and `date`, in its order."""
    day, (first, last) = pl.col("date"), span(rows)
    start, end = span(earlier.rows)
    inside = earlier.rows.filter(day.is_between(first, last))
    omitted = inside.join(rows, on=DAY, how="anti")
    repeated, size = inside.height - omitted.height, rows.filter(day.is_between(start, end)).height
    if inside["date"].n_unique() < 2:
        # One day's prices may well come in parts, but a day's own file may also be corrected.
        corrected = earlier.same_name and start == end and inside.height <= size <= 2 * repeated
        return "newer" if corrected and repeated else "unrelated"
    if earlier.same_name:
        renamed = first == start and 2 * size >= inside.height
        if 2 * repeated < min(size, inside.height) and not renamed:
            return "unrelated"
    elif 2 * repeated < earlier.rows.filter(day <= last).height or 4 * repeated < size:
        return "unrelated"  # too little is shared, or what came before was only a few corrections

    # A mistyped year, since corrected, is no loss of the latest prices.
    lost = earlier.rows.filter(day > last, day <= today).height
    if 2 * lost >= rows.height / rows["date"].n_unique():
        return "shorter" if earlier.same_name else "older"
    nothing_new = repeated == rows.height and last <= end and size < inside.height
    if not earlier.same_name and (size < LEAST_SIZE * inside.height or nothing_new):
        return "unrelated"
    if 2 * size < inside.height:
        return "shorter"

    series, final_day = earlier.final
    if final_day > today or rows.filter(series_id=series, date=final_day).height:
        return "newer"
    if first > start and rows["date"].is_sorted(descending=True):
        return "newer"  # an export of the latest so many rows; were it cut off instead, it still withdraws nothing
    if rows["date"].is_sorted():  # a cut then takes the latest prices, and only those
        cut = last < final_day or (last == final_day and omitted.filter(day < last).is_empty())
    else:
        cut = size < inside.height
    return "shorter" if cut else "newer"


def answerable(rows: pl.DataFrame, earlier: pl.DataFrame) -> pl.Expr:
    """Which of the `earlier` prices a vintage withdraws if it omits them.

    A file that holds only the last few years says nothing of the years before, unless it drops a series altogether.
    Nor does it of its first day, where a limit on its rows may have ended it.
    """
    first = span(rows)[0]
    recent = pl.col("date") > first
    dropped = earlier.filter(recent).join(rows, on="series_id", how="anti")["series_id"].unique()
    rolling = earlier.filter(pl.col("date") < first).join(rows, on="series_id", how="semi").height > 0
    within = recent | pl.col("series_id").is_in(dropped.implode()) if rolling else pl.lit(True)
    return pl.col("load_id").is_in(earlier["load_id"].unique().implode()) & within


def span(rows: pl.DataFrame) -> tuple[date, date]:
    first, last = rows.select(first=pl.min("date"), last=pl.max("date")).row(0)
    return first, last
