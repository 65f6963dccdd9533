"""Changes of money. Each is an event of a currency with one factor, across which earlier prices are restated."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pricevane.prices.arrays import Floats, Integers, Mask, spans, stamps
from pricevane.prices.calendar import MONTH
from pricevane.prices.cleaning.comparisons import Comparisons
from pricevane.prices.cleaning.factors import LOG_TEN, Tolerance
from pricevane.prices.cleaning.history import (
    BEYOND_ANY_SHOCK,
    LEAP,
    LONG_GAP,
    WINDOW,
    WRONG,
    History,
    known,
    quantile,
    times,
    usual_move,
)

CHANGEOVER = 190  # days before and after an event within which a market may change over
LATE = 100  # days for which a series that has stopped may still report
ENOUGH_REPORTED = 1 / 4
TOGETHER = 3  # series that show a change at once
LASTING = 3  # prices that fewer series need after it
ONLY_MONEY_FALLS_SO_FAR = times(300)
ROUND = 0.25  # how near to ten or a hundred a smaller fall must be, in log price
USUAL_MOVES = 15  # that a smaller fall must exceed
REMEMBERED = 5 * 365  # days
NEVER_SEEN = times(2)  # below the lowest price remembered
POWER_OF_TEN = Tolerance(4, times(1.6), times(3))


@dataclass(frozen=True)
class Event:
    """Falls of a like size in one currency, around one day. `at` holds the first price after each."""

    history: History
    others: Comparisons
    at: Integers
    day: int

    @cached_property
    def size(self) -> float:
        return float(np.median(_fall_sizes(self.history, self.at)))

    @cached_property
    def noise(self) -> float:
        before, after = self.history.before(self.at, WINDOW), self.history.after(self.at - 1, WINDOW)
        return float(np.median(np.maximum(usual_move(before), usual_move(after))))

    @cached_property
    def factor(self) -> float:
        """The nearest power of ten. Some changes are by no round number: then the fall itself is the best measure."""
        tens = round(self.size / LOG_TEN)
        near = abs(self.size - tens * LOG_TEN) <= POWER_OF_TEN.given(np.array(self.noise))
        return float(10.0**tens if near else np.exp(self.size))

    @cached_property
    def series(self) -> Integers:
        """All the currency's series that began before the event."""
        history, currency = self.history, self.others.currency.group
        own = np.flatnonzero(currency == currency[history.series[self.at[0]]])
        return np.asarray(own[history.day[history.first[own]] < self.day])

    @cached_property
    def crossings(self) -> Integers:
        """The first price from the event on, of each series that has one."""
        going_on = self.series[self.history.day[self.history.last[self.series]] >= self.day]
        return np.searchsorted(self.history.stamp, stamps(going_on, self.day))

    @cached_property
    def general(self) -> bool:
        """Whether most of what was priced on both sides of it fell, and those are not just the first few to report."""
        day = self.history.day
        on_both_sides = np.count_nonzero(day[self.crossings] - day[self.crossings - 1] <= LONG_GAP)
        last_day = day[self.history.last[self.series]]
        awaited = np.count_nonzero((last_day < self.day) & (last_day >= self.day - LATE))
        return bool(2 * len(self.at) > on_both_sides and len(self.at) >= ENOUGH_REPORTED * (on_both_sides + awaited))


def reaches_the_currency(event: Event) -> bool:
    """Never one market among steady ones. But a publisher may restate some goods and forget another in all markets."""
    if event.general or len(event.at) < TOGETHER or event.size < BEYOND_ANY_SHOCK:
        return event.general
    shared = event.others.peers.moves(event.at, event.at - 1).median < -event.size / 2
    return bool(np.count_nonzero(shared) >= max(TOGETHER, len(event.at) / 2))


def is_no_slip(event: Event) -> bool:
    """Most of the series must have been up for more than one price, and one or two alone must also stay down."""
    before, after = event.history.before(event.at, LASTING), event.history.after(event.at - 1, LASTING)
    stayed_down = len(event.at) >= TOGETHER or (np.abs(np.diff(after)) < WRONG).all()
    return bool(stayed_down and 2 * np.count_nonzero(known(before) > 1) > len(event.at))


def is_no_harvest(event: Event) -> bool:
    """A glut can divide a price by ten too, but not out of calm, and not by just ten."""
    round_number = abs(event.size - round(event.size / LOG_TEN) * LOG_TEN) < ROUND
    return event.size >= ONLY_MONEY_FALLS_SO_FAR or (round_number and event.size > USUAL_MOVES * event.noise)


def is_no_siege_lifted(event: Event) -> bool:
    """When a siege ends, prices go back to where they have been. New money takes them far below that."""
    if event.size >= ONLY_MONEY_FALLS_SO_FAR:
        return True
    history, at = event.history, event.at
    starts = np.searchsorted(history.stamp, stamps(history.series[at], history.day[at] - REMEMBERED))
    lowest = np.minimum.reduceat(history.level[spans(starts, at - starts)], (at - starts).cumsum() - (at - starts))
    # The short history of a single market may be all siege.
    one_market = len(np.unique(event.others.peers.group[history.series[at]])) == len(at)
    too_short = one_market and np.median(history.day[at] - history.day[starts]) < LONG_GAP
    return bool(np.median(lowest - history.level[at]) > NEVER_SEEN and not too_short)


CHANGE_OF_MONEY = (is_no_slip, reaches_the_currency, is_no_harvest, is_no_siege_lifted)


def splice(history: History, others: Comparisons, steps: Integers, exempt: Mask) -> Floats:
    """Restate `history` in place, but for the `exempt` series. Returns what each price was multiplied by.

    `steps` are the prices reached by a move of WRONG or more.
    """
    splices = np.ones(len(history.day))

    def restate(ends: Integers, factor: float) -> None:
        """Each series, up to its price in `ends`."""
        ends = ends[~exempt[history.series[ends]]]
        starts = history.first[history.series[ends]]
        earlier = spans(starts, ends + 1 - starts)
        history.divide(earlier, np.full(len(earlier), factor))
        splices[earlier] /= factor

    for event in _changes_of_money(history, others, _lasting_falls(history, steps)):
        changed_over = _changeovers(event)
        restate(changed_over - 1, event.factor)
        restate(_paused(event, history.series[changed_over]) - 1, event.factor)
        if event.general:  # a market that is late to report must not be left in the old money
            silent = np.setdiff1d(event.series, history.series[np.append(event.crossings, changed_over)])
            restate(history.last[silent], event.factor)
    return splices


def _changes_of_money(history: History, others: Comparisons, falls: Integers) -> list[Event]:
    """Tries each month's falls, the busiest month first, with the like falls of the months around it."""
    if not len(falls):
        return []
    currency, day, size = others.currency.group[history.series[falls]], history.day[falls], _fall_sizes(history, falls)
    _, month, counts = np.unique(stamps(currency, MONTH.periods(day)), return_inverse=True, return_counts=True)
    events, unexplained = [], np.ones(len(falls), np.bool_)
    for each in np.argsort(-counts, kind="stable"):
        core = np.flatnonzero((month == each) & unexplained)
        if not len(core):
            continue
        middle = core[np.argsort(size[core])[len(core) // 2]]
        start = int(day[core].min())
        near = unexplained & (currency == currency[middle]) & (np.abs(day - start) <= CHANGEOVER)
        alike = near & (np.abs(size - size[middle]) < size[middle] / 2)
        event = Event(history, others, falls[alike], start)
        if all(rule(event) for rule in CHANGE_OF_MONEY) and event.factor > 1:
            events.append(event)
            unexplained &= ~alike
    return sorted(events, key=lambda event: event.day)


def _lasting_falls(history: History, leaps: Integers) -> Integers:
    """Those that neither undo a leap nor are undone by one."""
    moves = history.moves(leaps)
    cancel = (np.diff(history.series[leaps]) == 0) & (np.abs(moves[1:] + moves[:-1]) < LEAP)
    passing = np.zeros(len(leaps), np.bool_)
    passing[1:] |= cancel
    passing[:-1] |= cancel
    dated = history.day[leaps] - history.day[leaps - 1] <= LONG_GAP
    return np.asarray(leaps[(moves < 0) & ~passing & dated])


def _fall_sizes(history: History, at: Integers) -> Floats:
    """Money is redenominated when it is losing value fast. That goes on across the change, and hides part of it."""
    before, after = history.before(at, LASTING + 1), history.after(at - 1, LASTING)
    inflation = np.nan_to_num(quantile(np.hstack([-np.diff(before), np.diff(after)])))
    return np.asarray(before[:, 0] - after[:, 0] + np.maximum(inflation, 0))


def _changeovers(event: Event) -> Integers:
    """The first price in the new money, of each series that falls around the event and stays down."""
    history, half = event.history, np.log(event.factor) / 2
    at = history.positions(event.series)
    at = at[(np.abs(history.day[at] - event.day) <= CHANGEOVER) & (at > history.first[history.series[at]])]
    at = at[history.moves(at) < -half]
    stays_down = quantile(history.before(at, LASTING)) - quantile(history.after(at - 1, LASTING)) > half
    return _one_a_series(history, np.union1d(at[stays_down], event.at), event.day)


def _one_a_series(history: History, at: Integers, day: int) -> Integers:
    nearest_first = at[np.argsort(np.abs(history.day[at] - day), kind="stable")]
    return np.asarray(nearest_first[np.unique(history.series[nearest_first], return_index=True)[1]])


def _paused(event: Event, done: Integers) -> Integers:
    """The first price after a pause across the event, where it lags the restated series by most of the factor."""
    history = event.history
    at = event.crossings[~np.isin(history.series[event.crossings], done)]
    inflation = np.nan_to_num(event.others.currency.moves(at, at - 1).median)
    return np.asarray(at[history.moves(at) - inflation < -np.log(event.factor) / 2])
