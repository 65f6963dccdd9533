"""From one price a day to one price a period."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from pricevane.prices.arrays import Floats, Integers
from pricevane.prices.cleaning.cadence import ORDER
from pricevane.prices.cleaning.flags import Flags, as_text
from pricevane.prices.cleaning.history import History, run_starts


@dataclass(frozen=True)
class Notes:
    """What stands beside each day's price."""

    raw_price: Floats
    flags: Flags
    rows: Integers
    splice: Floats


def period_starts(day: Integers, frequency: Integers, counts: Integers | int = 1) -> Integers:
    """The first day of each day's period. Each entry of `frequency`, a place in ORDER, holds for `counts` days."""
    if not len(day):
        return day
    # Looking a day up in a calendar is many times quicker than converting it.
    calendar = np.arange(day.min(), day.max() + 1)
    used, which = np.unique(frequency, return_inverse=True)
    starts = np.concatenate([ORDER[each].starts(ORDER[each].periods(calendar)) for each in used]).astype(np.int32)
    return np.asarray(starts.take(day + np.repeat((which * len(calendar) - calendar[0]).astype(np.int32), counts)))


def by_period(history: History, notes: Notes, numbers: Integers, frequency: Integers) -> pl.DataFrame:
    """PriceTable's `prices`. `numbers` are the series' own, as RawPrices has them."""
    series, day = np.repeat(numbers, history.count), period_starts(history.day, frequency, history.count)
    price = history.price
    new = run_starts(series, day)
    if not new.all():
        starts = np.flatnonzero(new)
        days = np.diff(starts, append=len(new))
        series, day, price = series[starts], day[starts], np.add.reduceat(price, starts) / days
        notes = Notes(
            np.add.reduceat(notes.raw_price, starts) / days,
            np.bitwise_or.reduceat(notes.flags, starts),
            np.add.reduceat(notes.rows, starts, dtype=np.uint32),
            notes.splice[starts],
        )
    return pl.DataFrame(
        {
            "series": series,
            "date": as_dates(day),
            "price": price,
            "raw_price": notes.raw_price,
            "flag": as_text(notes.flags),
            "rows": notes.rows,
            "splice": notes.splice,
        }
    )


def as_dates(days: Integers) -> pl.Series:
    return pl.Series(days.astype(np.int32, copy=False)).cast(pl.Date)
