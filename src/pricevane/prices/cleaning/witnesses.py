"""What other series did while a suspect one moved."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pricevane.parallel.mapping import chunks
from pricevane.prices.arrays import Floats, Integers, Mask, stamps
from pricevane.prices.cleaning.history import History, known, quantile, times

ASKED = 32  # series, the nearest in key order and so in place; it keeps the work linear in the suspects
SUSPECTS_AT_ONCE = 20_000
AGREEING = times(1.6)


@dataclass(frozen=True)
class Testimony:
    """One value for each suspect, NaN where nobody can say.

    count: how many series have a price near both dates.
    move: their median move between the dates, in log price.
    following: how many of them moved the suspect's way, and at least 0.7 as far.
    level: the median log price, near the suspect's date, of all that have one.
    agreed: at least two stand behind `level`, and most of them lie close to it.
    """

    count: Floats
    move: Floats
    following: Floats
    level: Floats
    agreed: Floats


@dataclass(frozen=True)
class Witnesses:
    """Series that speak for each other, because they have the same number in `group`."""

    history: History
    group: Integers

    @cached_property
    def _seats(self) -> tuple[Integers, Integers, Integers]:
        """The series in order of group, each one's seat in that order, and where each group's seats end."""
        order = np.argsort(self.group, kind="stable")
        seats = np.empty_like(order)
        seats[order] = np.arange(len(order))
        return order, seats, np.append(0, np.bincount(self.group).cumsum())

    def ask(self, at: Integers, since: Integers) -> Testimony:
        """About the prices `at`, reached from the earlier or later prices `since` of the same series."""
        parts = [self._ask(at[part], since[part]) for part in chunks(len(at), SUSPECTS_AT_ONCE)]
        return Testimony(*(np.hstack(parts) if parts else np.empty((5, 0))))

    def _ask(self, at: Integers, since: Integers) -> Floats:
        history = self.history
        order, seats, ends = self._seats
        own = history.series[at]
        start, stop = ends[self.group[own]], ends[self.group[own] + 1]
        asked = np.maximum(np.minimum(seats[own] - ASKED // 2, stop - ASKED - 1), start)[:, None]
        asked = asked + np.arange(min(ASKED + 1, (stop - start).max()))
        others = order.take(asked, mode="clip")
        present = (asked < stop[:, None]) & (others != own[:, None])
        # Half the gap, so that one price of a witness cannot stand for both dates.
        reach = np.clip(np.abs(history.day[at] - history.day[since]) // 2, 2, 92)
        reach[at == since] = 31
        now = self._nearest(others, present, history.day[at], reach)
        then = self._nearest(others, (now >= 0) & (at != since)[:, None], history.day[since], reach)
        levels = np.where(now >= 0, history.level[now], np.nan)
        moves = np.where((then >= 0) & (then != now), levels - history.level[then], np.nan)
        own_move = (history.level[at] - history.level[since])[:, None]
        following = np.count_nonzero(moves * np.sign(own_move) >= 0.7 * np.abs(own_move), axis=1)
        level = quantile(levels)
        close = np.count_nonzero(np.abs(levels - level[:, None]) < AGREEING, axis=1)
        agreed = (close >= 2) & (close >= 0.7 * known(levels))
        # The mean of both middle values treats rises and falls alike.
        return np.array([known(moves), (quantile(moves) - quantile(-moves)) / 2, following, level, agreed])

    def _nearest(self, series: Integers, wanted: Mask, day: Integers, reach: Integers) -> Integers:
        """The position of each series' price nearest to its row's day, or -1 if none is within reach."""
        history = self.history
        found = np.full(series.shape, -1)
        rows, columns = np.nonzero(wanted)
        series, day = series[rows, columns], day[rows]
        later = history.last[series]
        inside = np.flatnonzero(history.day[later] > day)
        later[inside] = np.searchsorted(history.stamp, stamps(series[inside], day[inside]))
        earlier = np.maximum(later - 1, history.first[series])
        nearest = np.where(np.abs(history.day[later] - day) < np.abs(history.day[earlier] - day), later, earlier)
        found[rows, columns] = np.where(np.abs(history.day[nearest] - day) <= reach[rows], nearest, -1)
        return found


@dataclass(frozen=True)
class Markets:
    """The circles of series that a price is held against.

    peers: the same thing in other markets of the country.
    nearby: those of the same region.
    currency: anything priced in the country in the same currency.
    """

    peers: Witnesses
    nearby: Witnesses
    currency: Witnesses
