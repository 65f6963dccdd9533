"""Every series end to end in flat arrays, and the few ways in which cleaning looks along them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pricevane.prices.arrays import Floats, Integers, Mask, stamps


def times(factor: float) -> float:
    """A threshold in log price. It lies a hair low, so that rounding never decides about an exact ratio."""
    return float(np.log(factor)) - 1e-6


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

    def jumps(self, size: float) -> Integers:
        """The positions that a series reaches by a move of `size` or more."""
        moves = np.diff(self.level)
        large = np.abs(moves, out=moves) >= size
        large[self.last[:-1]] = False
        return np.flatnonzero(large) + 1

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
    return np.asarray(np.count_nonzero(~np.isnan(rows), axis=1))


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
