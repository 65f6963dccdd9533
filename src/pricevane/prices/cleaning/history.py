"""Every series end to end in flat arrays, and the few ways in which cleaning looks along them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pricevane.prices.arrays import Floats, Integers, Mask, spans, stamps


def times(factor: float) -> float:
    """A threshold in log price. It lies a hair low, so that rounding never decides about an exact ratio."""
    return float(np.log(factor)) - 1e-6


LEAP = times(3)  # a move this large ends a run; only series that have one are looked at
ODD = times(4)  # the least that is flagged
WRONG = times(6)  # the least that is ever altered
WILD = times(8)  # the least for which a single price is replaced although no factor explains it
BEYOND_A_LOCAL_SHOCK = times(30)  # for one good in one market
BEYOND_ANY_SHOCK = times(70)  # in one step, even for a market under siege
LONG_GAP = 370  # days, after which inflation can explain any rise
WINDOW = 9  # prices on each side that show a series' level and its usual move


@dataclass(frozen=True)
class History:
    """Prices in order of series and day. Series are counted from 0 here, and each has a price.

    bounds: series `s` lies at `bounds[s]:bounds[s + 1]`.
    day: days since 1970.
    """

    bounds: Integers
    day: Integers
    price: Floats

    @cached_property
    def level(self) -> Floats:
        """Log prices. Every judgement is made on differences of these, so the unit of price never matters."""
        return np.log(self.price)

    @cached_property
    def series(self) -> Integers:
        return np.repeat(np.arange(len(self.count), dtype=np.int32), self.count)

    @cached_property
    def count(self) -> Integers:
        return np.diff(self.bounds)

    @cached_property
    def first(self) -> Integers:
        return self.bounds[:-1]

    @cached_property
    def last(self) -> Integers:
        return self.bounds[1:] - 1

    @cached_property
    def stamp(self) -> Integers:
        return stamps(self.series, self.day)

    def around(self, values: Floats | Integers, at: Integers, offsets: Integers) -> Floats:
        """One row for each position `at`: the values so many prices away, or NaN outside its series."""
        series = self.series[at]
        places = at[:, None] + offsets
        inside = (places >= self.first[series, None]) & (places <= self.last[series, None])
        return np.where(inside, values.take(places, mode="clip"), np.nan)

    def before(self, at: Integers, count: int) -> Floats:
        """The levels before each position, the nearest first."""
        return self.around(self.level, at, -np.arange(1, count + 1))

    def after(self, at: Integers, count: int) -> Floats:
        return self.around(self.level, at, np.arange(1, count + 1))

    def nearest(self, series: Integers, day: Integers) -> Integers:
        """The position of each series' price that is nearest to its `day`."""
        later = self.last[series]
        inside = np.flatnonzero(self.day[later] > day)
        later[inside] = np.searchsorted(self.stamp, stamps(series[inside], day[inside]))
        earlier = np.maximum(later - 1, self.first[series])
        return np.where(np.abs(self.day[later] - day) < np.abs(self.day[earlier] - day), later, earlier)

    def positions(self, series: Integers) -> Integers:
        return spans(self.first[series], self.count[series])

    def take(self, at: Integers) -> "History":
        """Only these prices, with their series counted anew."""
        starts = np.flatnonzero(run_starts(self.series[at]))
        return History(np.append(starts, len(at)), self.day[at], self.price[at])

    def jumps(self, size: float) -> Integers:
        """The positions that a series reaches by a move of `size` or more."""
        moves = np.diff(self.level)
        large = np.abs(moves, out=moves) >= size
        large[self.last[:-1]] = False
        return np.flatnonzero(large) + 1

    def moves(self, at: Integers) -> Floats:
        """From the price before."""
        return np.asarray(self.level[at] - self.level[at - 1])

    def divide(self, at: Integers, factors: Floats) -> None:
        level = self.level
        self.price[at] /= factors
        level[at] = np.log(self.price[at])


def run_starts(*keys: Integers) -> Mask:
    """Where any of the keys differs from the row before."""
    new = np.zeros(len(keys[0]), np.bool_)
    new[:1] = True
    for key in keys:
        new[1:] |= key[1:] != key[:-1]
    return new


def known(rows: Floats) -> Integers:
    return np.asarray((~np.isnan(rows)).sum(axis=1))


def quantile(rows: Floats, share: float = 0.5) -> Floats:
    """Each row's quantile, NaN aside. It is always one of the values: halfway to a slip is no price at all."""
    rank = (np.maximum(known(rows) - 1, 0) * share).astype(np.intp)
    return np.asarray(np.sort(rows, axis=1)[np.arange(len(rows)), rank])


def group_median(groups: Integers, values: Floats | Integers, size: int) -> Floats:
    """The lower median of each group from 0 to `size`, or NaN for an empty one."""
    counts = np.bincount(groups, minlength=size)
    ordered = np.append(values[np.lexsort((values, groups))], np.nan)
    return np.asarray(ordered[np.where(counts > 0, counts.cumsum() - counts + (counts - 1) // 2, -1)])


def usual_move(*sides: Floats) -> Floats:
    """The size that three in four moves within these windows stay under, or 0 where they hold no move."""
    return np.nan_to_num(quantile(np.abs(np.hstack([np.diff(side) for side in sides])), 0.75))
