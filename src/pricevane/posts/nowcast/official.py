"""One official series for each commodity, as it became known.

The price cleaner judges a price by those after it, so it would have to run afresh for every day. Here nothing is
repaired: a wild price is only held back until the next one agrees with it.
"""

import logging

import numpy as np
import polars as pl

from pricevane.posts.nowcast.stream import Official
from pricevane.prices.cleaning.slips import ODD
from pricevane.prices.panel import Floats, Mask

log = logging.getLogger(__name__)


def official_prices(rows: pl.DataFrame, lag: int) -> Official:
    """The median of each date's `price`. A monthly price stands for the 15th, and its lag runs from the month's end."""
    date, before = pl.col("date"), pl.col("date").shift()
    same_day = (date.dt.day() == before.dt.day()) | ((date == date.dt.month_end()) & (before == before.dt.month_end()))
    # Daily prices can resume on the same day of a later month, so the price before must have stood alone too.
    monthly = same_day & (before - date.shift(2) >= pl.duration(days=28)).fill_null(True)
    days = (
        rows.group_by("date")
        .agg(pl.median("price"))
        .sort("date")
        .select(
            "price",
            day=pl.when(monthly).then(date.dt.month_start() + pl.duration(days=14)).otherwise(date).cast(pl.Int64),
            known=pl.when(monthly).then(date.dt.month_end()).otherwise(date).cast(pl.Int64).cum_max() + lag,
        )
        .filter((pl.col("day") > pl.col("day").cum_max().shift()).fill_null(True))
    )
    return Official(*(days[name].to_numpy() for name in ("day", "known", "price")))


def without_slips(official: Official, commodity: str) -> Official:
    sound = _sound(official.level)
    if not sound.all():
        first = np.datetime64(int(official.day[~sound][0]), "D")
        message = "%s: left out %d official price(s) that leap fourfold from the one before, the first on %s."
        log.warning(message, commodity, (~sound).sum(), first)
    return official.take(sound)


def _sound(levels: Floats) -> Mask:
    """A price is sound if it lies near the last sound one, or near the one before it."""
    sound, last = np.ones(len(levels), bool), 0
    for at in np.flatnonzero(np.abs(np.diff(levels)) >= ODD) + 1:
        last = at - 1 if sound[at - 1] else last
        sound[at] = abs(levels[at] - levels[last]) < ODD
    return sound
