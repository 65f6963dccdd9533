"""Several rows for one series and day."""

import numpy as np

from pricevane.prices.arrays import Floats, Integers, Mask, spans
from pricevane.prices.cleaning.history import History, group_median, quantile, run_starts, times

APART = times(3)  # prices of one day that differ so much cannot both be right
AGREEING = times(2)
NEIGHBOURS = np.r_[-12:0, 1:13]


def one_price_a_day(rows: History) -> tuple[History, Integers, Mask, Integers]:
    """Average each day's rows, but for those that contradict the rest.

    Also returns, by day, how many rows were used and whether any was not, and the positions of those left out.
    """
    new = run_starts(rows.series, rows.day)
    if new.all():
        return rows, np.ones(len(new), np.uint32), ~new, np.empty(0, np.intp)
    starts = np.flatnonzero(new)
    used = np.diff(starts, append=len(new))
    days = History(np.searchsorted(starts, rows.bounds), rows.day[starts], rows.price[starts])

    several = np.flatnonzero(used > 1)
    members = spans(starts[several], used[several])
    heads = used[several].cumsum() - used[several]
    price = rows.price[members]
    days.price[several] = lowest = np.minimum.reduceat(price, heads)  # for now: the rows' order must not matter
    conflict = np.zeros(len(starts), np.bool_)
    conflict[several] = np.log(np.maximum.reduceat(price, heads) / lowest) >= APART

    keep = np.ones(len(members), np.bool_)
    if conflict.any():
        disputed = np.repeat(conflict[several], used[several])
        keep[disputed] = _credible(days, conflict, rows.price[members[disputed]], used[conflict])
    # Averaging the excess over the lowest returns equal prices to the last digit.
    lowest = np.minimum.reduceat(np.where(keep, price, np.inf), heads)
    excess = np.add.reduceat(np.where(keep, price - np.repeat(lowest, used[several]), 0), heads)
    used[several] = np.add.reduceat(keep, heads, dtype=np.intp)
    days.price[several] = lowest + excess / used[several]
    return days, used.astype(np.uint32), conflict, members[~keep]


def _credible(days: History, conflict: Mask, price: Floats, sizes: Integers) -> Mask:
    """Side with the row nearest to the undisputed days around it or, without any, with the day's middle row."""
    level, group = np.log(price), np.repeat(np.arange(len(sizes)), sizes)
    around = np.log(quantile(days.around(np.where(conflict, np.nan, days.price), np.flatnonzero(conflict), NEIGHBOURS)))
    expected = np.where(np.isnan(around), group_median(group, level, len(sizes)), around)
    nearest = np.lexsort((level, np.abs(level - expected[group]).round(9), group))[sizes.cumsum() - sizes]
    return np.asarray(np.abs(level - level[nearest][group]) < AGREEING)
