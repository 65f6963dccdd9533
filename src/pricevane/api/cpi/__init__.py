"""Consumer price indices, one for each basket and checked to be levels, and surveys of expected inflation."""

import logging
from dataclasses import replace
from datetime import date
from typing import Any

import polars as pl

from pricevane.api.cpi.layouts import SECTORS, CpiData, Index, read_indices
from pricevane.articles.inflation.windows import HEADLINE
from pricevane.errors import InputError, require_choice
from pricevane.tables.text import listed

__all__ = ["NONE_OUT", "CpiData", "headline_of", "main_basket", "read_cpi", "read_survey"]

NONE_OUT = "No month of --cpi was out by the as-of date. Give a later --as-of."
_LOWEST_TOP = 50  # an index whose base is 100 gets above this, and a rate seldom does
_ODD_FALL = 1.07  # of the headline in one step
_LARGEST_STEP = 1.5  # from one month to the next; rates of change exceed it often, and an index hardly ever
log = logging.getLogger(__name__)


def read_cpi(data: CpiData, *, sector: str = "both", as_of: date | None = None, **options: Any) -> pl.DataFrame:
    """`month`, `basket` and `index`, up to `as_of`. The options are `date_order`, `decimal`, `sheet` and `encoding`.

    A column's name gives its basket. A file's only index is the headline unless its name says otherwise.
    """
    require_choice("--sector", sector, SECTORS)
    chosen: dict[str, Index] = {}
    for series in sorted(read_indices(data, sector, options), key=lambda each: each.rank):
        rival = chosen.setdefault(series.basket, series)
        if rival is not series and rival.rank == series.rank:
            raise InputError(f"{rival.label} and {series.label} are both the {series.basket} index. Give one of them.")
        if rival is not series:
            log.warning("%s is left out: the %s index is %s.", series.label, series.basket, rival.label)
    frames = []
    for basket, series in chosen.items():
        if (known := series.values.filter(pl.col("month") <= (as_of or date.max))).height:
            _require_levels(replace(series, values=known))
            frames.append(known.select("month", basket=pl.lit(basket), index="value"))
    if not frames:
        raise InputError(NONE_OUT)
    return pl.concat(frames).sort("basket", "month")


def _require_levels(series: Index) -> None:
    """Rates of change, or levels on two bases, would give an inflation that is wrong without looking so."""
    values = series.values["value"]
    falls = (values.shift() / values).fill_null(1)
    leaps = (falls > _LARGEST_STEP) | (falls < 1 / _LARGEST_STEP)
    rates = series.is_rate or not (values > _LOWEST_TOP).any() or leaps.sum() > max(2, len(values) / 4)
    if (wrong := values <= 0).any() or rates:
        month, value = series.values.row(wrong.arg_max() or 0)
        raise InputError(
            f"{series.label} is {value:g} in {month:%Y-%m}. Give the index itself, with 100 as its base and a name "
            'such as "CPI", not its rate of change. Leave a missing month empty.'
        )
    at = falls.arg_max() or 0
    told = f"{series.label} falls from {values[at - 1]:g} to {values[at]:g} in {series.values['month'][at]:%Y-%m}."
    if falls[at] > _LARGEST_STEP:
        raise InputError(
            f"{told} If its base changed, link the two parts or keep the later one. If not, mend the slip."
        )
    if falls[at] > _ODD_FALL and series.basket == HEADLINE:
        log.warning("%s That counts as deflation. If its base changed, link the two parts or keep the later one.", told)


def headline_of(cpi: pl.DataFrame) -> pl.DataFrame:
    """The headline index, or the only one given, as `date` (the month's first day) and `price`."""
    return cpi.filter(basket=main_basket(cpi)).select(date="month", price="index")


def main_basket(cpi: pl.DataFrame) -> str:
    baskets = cpi["basket"].unique().sort().to_list()
    if HEADLINE not in baskets and len(baskets) > 1:
        raise InputError(f"--cpi holds {listed(baskets)} but no headline index. Add that, or give only one index.")
    return HEADLINE if HEADLINE in baskets else str(baskets[0])


def read_survey(data: CpiData, basket: str, **options: Any) -> pl.DataFrame:
    """`month`, `basket` and `expected`. A column that names no basket is for `basket`."""
    frames = [
        each.values.select("month", basket=pl.lit(basket if each.basket == HEADLINE else each.basket), expected="value")
        for each in read_indices(data, None, options)
    ]
    if (survey := pl.concat(frames)).select("month", "basket").is_duplicated().any():
        raise InputError("--compare holds several expectations for one month and basket. Keep one.")
    return survey
