"""What other series did while a suspect one moved."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pricevane.parallel.mapping import chunks
from pricevane.prices.arrays import Floats, Integers, Mask
from pricevane.prices.cleaning.history import History, known, times

COMPARED = 32  # series, the nearest in key order and so in place; it keeps the work linear in the suspects
SUSPECTS_AT_ONCE = 20_000
SAME_TIME = 31  # days
LEAST_REACH, MOST_REACH = 2, 92  # days
AGREEING = times(1.6)


@dataclass(frozen=True)
class Moves:
    """Moves in log price: a row for each suspect, a column for each other series, NaN where it has none."""

    each: Floats

    @cached_property
    def count(self) -> Integers:
        return known(self.each)

    @cached_property
    def median(self) -> Floats:
        return _median(self.each)

    def reaching(self, move: Floats) -> Integers:
        """How many went the way of each suspect's `move`, and at least as far."""
        return np.asarray(np.count_nonzero(self.each * np.sign(move)[:, None] >= np.abs(move)[:, None], axis=1))


@dataclass(frozen=True)
class Groups:
    """A series is compared with the others of its `group` that are not its `kin`; and `food` only with food."""

    history: History
    group: Integers
    kin: Integers | None = None
    food: Mask | None = None

    def moves(self, at: Integers, since: Integers) -> Moves:
        """The others' moves from the days of the prices `since` to the days of the prices `at`."""
        day = self.history.day
        # Half the gap, so that one price cannot stand for both days.
        reach = np.clip(np.abs(day[at] - day[since]) // 2, LEAST_REACH, MOST_REACH)
        now, then = np.split(self.beside(np.append(at, since), np.tile(reach, 2)), 2)
        return Moves(np.where(now != then, self._levels(now) - self._levels(then), np.nan))

    def premium(self, at: Integers, agreeing: float = 0) -> Floats:
        """How far each price stands above the others' median, in log price.

        NaN unless there are two others or more, and the share `agreeing` of them lies close to that median.
        """
        levels = self._levels(self.beside(at))
        middle = _median(levels)
        close, count = (np.abs(levels - middle[:, None]) < AGREEING).sum(axis=1), known(levels)
        agreed = (count >= 2) & (close >= agreeing * count)
        return np.where(agreed, self.history.level[at] - middle, np.nan)

    def beside(self, at: Integers, reach: Integers | int = SAME_TIME) -> Integers:
        """A row for each price `at`: the positions of the others' prices nearest to its day, or -1 beyond `reach`."""
        reach = np.broadcast_to(reach, len(at))
        found = np.full((len(at), self._width), -1)
        for part in chunks(len(at), SUSPECTS_AT_ONCE):
            others = self._others(self.history.series[at[part]])
            rows, columns = np.nonzero(others >= 0)
            day = self.history.day[at[part]][rows]
            nearest = self.history.nearest(others[rows, columns], day)
            found[part][rows, columns] = np.where(
                np.abs(self.history.day[nearest] - day) <= reach[part][rows], nearest, -1
            )
        return found

    def _others(self, series: Integers) -> Integers:
        start, stop = self._bounds[self.group[series]], self._bounds[self.group[series] + 1]
        first = np.maximum(np.minimum(self._rank[series] - COMPARED // 2, stop - COMPARED - 1), start)
        ranks = first[:, None] + np.arange(self._width)
        others = self._order.take(ranks, mode="clip")
        apart = others != series[:, None] if self.kin is None else self.kin[others] != self.kin[series, None]
        if self.food is not None:
            apart &= self.food[others] | ~self.food[series, None]
        return np.where((ranks < stop[:, None]) & apart, others, -1)

    def _levels(self, positions: Integers) -> Floats:
        return np.where(positions >= 0, self.history.level[positions], np.nan)

    @cached_property
    def _order(self) -> Integers:
        return np.argsort(self.group, kind="stable")

    @cached_property
    def _rank(self) -> Integers:
        return np.argsort(self._order)

    @cached_property
    def _bounds(self) -> Integers:
        return np.append(0, np.bincount(self.group).cumsum())

    @cached_property
    def _width(self) -> int:
        return min(COMPARED + 1, int(np.diff(self._bounds).max(initial=1)))


@dataclass(frozen=True)
class Comparisons:
    """The series that a price is held against.

    peers: the same thing in other markets of the country.
    region: those of them in the same region.
    market: the other goods of the same market. For a food, only foods.
    currency: anything priced in the country in the same currency.
    """

    peers: Groups
    region: Groups
    market: Groups
    currency: Groups


def _median(rows: Floats) -> Floats:
    """The mean of both middle values treats rises and falls alike."""
    ordered, count, each = np.sort(rows, axis=1), known(rows), np.arange(len(rows))
    return np.asarray((ordered[each, np.maximum(count - 1, 0) // 2] + ordered[each, count // 2]) / 2)
