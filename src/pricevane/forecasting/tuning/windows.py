"""How a series is split into train, test and validation, and the forecast windows that follow from it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from pricevane.errors import InputError
from pricevane.forecasting.backtest import Past, Schedule, origin_units
from pricevane.prices.arrays import Floats, Integers, spans, stamps
from pricevane.prices.calendar import Frequency
from pricevane.prices.cleaning.flags import REPLACED, has_flag
from pricevane.prices.panel import GROUPS, Panel

TRAIN_SHARE = 0.4  # of what precedes validation: the paper's 692 of 1,730 days


@dataclass(frozen=True)
class Usual:
    """The defaults of one frequency, in its periods."""

    span: int
    shortest_train: int
    window: int
    step: int


USUAL = {
    "day": Usual(1760, 60, 30, 14),
    "weekday": Usual(1257, 43, 22, 10),
    "week": Usual(364, 26, 8, 4),
    "month": Usual(240, 24, 6, 3),
    "quarter": Usual(120, 8, 4, 2),
}


@dataclass(frozen=True)
class Window:
    """A forecast from the prices of `first` to `origin`, and the real prices that followed, NaN where none did."""

    series: int
    first: int
    origin: int
    actual: Floats
    validates: bool


@dataclass(frozen=True)
class Split:
    """The caller's lengths, in periods. None takes the frequency's default."""

    train: int | None = None
    test: int | None = None
    validation: int | None = None
    window: int | None = None
    step: int | None = None

    def windows(self, series: int, periods: Integers, prices: Floats, frequency: Frequency) -> list[Window] | str:
        """One series' test windows and then its validation window, or the reason why it has none."""
        usual, end = USUAL[frequency.name], int(periods[-1])
        window = self.window or usual.window
        validation = self.validation or window
        if self.test and self.test < window:
            raise InputError(f"`test` is {self.test}, less than one window of {window}. Give a shorter `window`.")
        needed = (self.train or usual.shortest_train) + (self.test or window) + validation
        fixed = bool(self.train and self.test)
        reach = needed if fixed else max(needed, usual.span)
        # Where the span would open in a gap, it opens at the next price, unless that leaves too little.
        later = int(periods[np.searchsorted(periods, end - reach, side="right")])
        first = max(min(later, end - needed + 1), int(periods[0]))
        if end - first + 1 < needed:
            return f"too short: it spans {end - first + 1} {frequency.name}s, and the split needs {needed}"
        rest = end - validation - first + 1
        usual_train = min(max(round(TRAIN_SHARE * rest), usual.shortest_train), rest - window)
        train = self.train or (rest - self.test if self.test else usual_train)
        schedule = Schedule(window, self.step or min(usual.step, window), start=frequency.last_day(first + train - 1))
        actual = np.full(end - first + 1, np.nan)
        actual[periods[periods >= first] - first] = prices[periods >= first]

        def at(origin: int, length: int, validates: bool) -> Window:
            return Window(series, first, origin, actual[origin - first + 1 :][:length], validates)

        tests = (
            at(origin, window, False) for origin in schedule.periods(frequency, first, end - validation - window + 1)
        )
        scored = [each for each in tests if each.origin >= later and not np.isnan(each.actual).all()]
        if not scored:
            return "no test window has prices both before it and in it"
        return [*scored, at(end - validation, validation, True)]


@dataclass(frozen=True)
class Source:
    """One country's series of one frequency. `past` cleans at that frequency, whatever the origin."""

    past: Past
    frequency: Frequency
    prices: pl.DataFrame  # as known now

    def real_prices(self) -> Iterator[tuple[int, Integers, Floats]]:
        """Each series' number, periods and prices, without those that cleaning had to make up."""
        real = self.prices.filter(~has_flag(REPLACED))
        numbers, starts = np.unique(real["series"].to_numpy(), return_index=True)
        periods, prices = self.frequency.periods(real["date"].to_numpy()), real["price"].to_numpy()
        return zip(numbers.tolist(), np.split(periods, starts[1:]), np.split(prices, starts[1:]), strict=False)

    def stack(self, windows: Sequence[Window]) -> tuple[Panel, Floats, Integers]:
        """Histories as rows that end at their origins; their outcomes; and the windows that they stand for.

        Each origin is cleaned anew from the raw rows up to it, as in a backtest.
        """
        width = max(each.origin - each.first + 1 for each in windows)
        prices = np.full((len(windows), width), np.nan)
        actual = np.array([each.actual for each in windows])
        by_origin = defaultdict(list)
        for row, window in enumerate(windows):
            by_origin[window.origin].append(row)
        now_series, now_days, now_prices = _columns(self.prices)
        splices = self.prices["splice"].to_numpy()
        spliced = set(now_series[splices != 1].tolist())
        for origin, rows in by_origin.items():
            series, days, known = _columns(self.past.at(self.frequency.last_day(origin)).prices)
            periods = self.frequency.periods(days)
            numbers, firsts = np.array([(windows[row].series, windows[row].first) for row in rows]).T
            order = stamps(series, periods)
            starts, stops = (np.searchsorted(order, stamps(numbers, each)) for each in (firsts, origin + 1))
            cells = spans(starts, stops - starts)
            prices[np.repeat(rows, stops - starts), periods[cells] - origin - 1] = known[cells]
            for row, start, stop in zip(rows, starts, stops, strict=True):
                if windows[row].series in spliced and stop > start:
                    now = _rows_of(now_series, windows[row].series)
                    same_day = max(int(np.searchsorted(now_days[now], days[stop - 1], side="right")) - 1, 0)
                    actual[row] /= origin_units(splices[now], now_prices[now][[same_day]] / known[stop - 1])
        found = np.flatnonzero(~np.isnan(prices).all(axis=1))
        groups: dict[str, Any] = dict.fromkeys(GROUPS, found)
        return Panel(prices[found], self.frequency, windows[-1].origin, **groups), actual[found], found


def _columns(prices: pl.DataFrame) -> tuple[Integers, np.ndarray, Floats]:
    return prices["series"].to_numpy(), prices["date"].to_numpy(), prices["price"].to_numpy()


def _rows_of(numbers: Integers, series: int) -> slice:
    return slice(*np.searchsorted(numbers, np.array([series, series + 1], numbers.dtype)))
