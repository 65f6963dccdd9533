"""pricevane.changes"""

from typing import Unpack

import polars as pl

from pricevane.api.forecast import require_live
from pricevane.api.loading import load_prices
from pricevane.api.options import PriceOptions
from pricevane.errors import require_choice
from pricevane.markets.changes import LEVELS, price_changes
from pricevane.prices.reading import PriceData


def changes(data: PriceData, *, level: str | None = None, **options: Unpack[PriceOptions]) -> pl.DataFrame:
    """Percent changes on 1, 3, 6 and 12 months before and on the five-year average, for each commodity.

    There are rows for each country, region and market, or for the one `level` given. Above the market, a change is
    the median of those of the markets present in both months.
    """
    check_level(level)
    prices = load_prices(data, {**options, "frequency": "month"})
    require_live(prices)
    return at_level(price_changes(prices), level)


def check_level(level: str | None) -> None:
    if level is not None:
        require_choice("--level", level, LEVELS)


def at_level(rows: pl.DataFrame, level: str | None) -> pl.DataFrame:
    """The rows of one level, or all, without the numbers that only the program knows."""
    return (rows.filter(level=level) if level else rows).drop("area", "peers", "series", strict=False)
