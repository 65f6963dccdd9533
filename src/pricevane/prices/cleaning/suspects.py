"""Runs of prices that leap away from their series, and the evidence on each. `rules` judges it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pricevane.prices.arrays import Floats, Integers, Mask, spans
from pricevane.prices.cleaning.comparisons import Comparisons, Moves
from pricevane.prices.cleaning.factors import Factors, best_factors
from pricevane.prices.cleaning.history import LEAP, ODD, WILD, WINDOW, History, known, quantile, times, usual_move

NEAREST = 5  # prices whose median stands in for a neighbour that is itself out of line
OUT_OF_LINE = times(2)
MOST_NOISE_FROM_A_STEP = 0.3  # where a series is at another level after a run than before it
NOISE_BETWEEN_MARKETS = 0.15
MOST_AGREE = 0.7  # the share of other markets that must agree, where they are the only evidence
NEW_SERIES = 2  # prices
FOLLOWING_SHARE = 0.4  # of a suspect's move in log price: a siege does not lift all goods alike


@dataclass(frozen=True)
class Runs:
    """Stretches of `series`, from `first` to `last`, that stand `deviation` off the level expected, in log price."""

    series: History
    first: Integers
    last: Integers
    deviation: Floats
    noise: Floats


def inner_runs(series: History) -> Runs:
    leaps = series.jumps(LEAP)
    paired = series.series[leaps[:-1]] == series.series[leaps[1:]]
    return _far_from_neighbours(series, leaps[:-1][paired], leaps[1:][paired] - 1)


def opening_runs(series: History) -> Runs:
    leaps = series.jumps(LEAP)
    earliest = leaps[np.diff(series.series[leaps], prepend=-1) > 0]
    return _far_from_neighbours(series, series.first[series.series[earliest]], earliest - 1)


def closing_runs(series: History) -> Runs:
    leaps = series.jumps(LEAP)
    latest = leaps[np.diff(series.series[leaps], append=len(series.count)) > 0]
    return _far_from_neighbours(series, latest, series.last[series.series[latest]])


RunFinder = Callable[[History], Runs]


def _far_from_neighbours(series: History, first: Integers, last: Integers) -> Runs:
    before, after = series.before(first, WINDOW), series.after(last, WINDOW)
    at_an_end = np.isnan(before[:, 0]) | np.isnan(after[:, 0])
    enter, leave = _departure(series.level[first], before, at_an_end), _departure(series.level[last], after, at_an_end)
    enter, leave = np.where(np.isnan(enter), leave, enter), np.where(np.isnan(leave), enter, leave)
    gap_before = np.maximum(series.day[first] - series.day.take(first - 1, mode="clip"), 1)
    gap_after = np.maximum(series.day.take(last + 1, mode="clip") - series.day[last], 1)
    interpolated = (enter * gap_after + leave * gap_before) / (gap_before + gap_after)
    # Where the two sides disagree, the smaller departure is all that is proven.
    smaller = _smaller(enter, leave)
    deviation = np.where(np.abs(enter - leave) < LEAP, interpolated, smaller)
    noise = np.maximum(usual_move(before, after), np.minimum(np.abs(enter - leave) / 2, MOST_NOISE_FROM_A_STEP))
    far = (enter * leave > 0) & (np.abs(smaller) >= ODD)
    return Runs(series, first[far], last[far], deviation[far], noise[far])


def _departure(level: Floats, side: Floats, only_side: Mask) -> Floats:
    """From the nearest price on one side or, if that looks like an error itself, from the median of a few."""
    nearest, median = side[:, 0], quantile(side[:, :NEAREST])
    steady = (np.abs(np.diff(side[:, : NEAREST - 1])) < LEAP).all(axis=1)
    too_few_to_tell = known(side) < 3
    sound = steady | too_few_to_tell | (np.abs(nearest - median) < OUT_OF_LINE)
    # With no other side to ask, a neighbour that is out of line may as well be the start of a trend.
    cautious = np.where(only_side, _smaller(level - nearest, level - median), level - median)
    return np.where(sound, level - nearest, cautious)


def _smaller(one: Floats, other: Floats) -> Floats:
    return np.where(np.abs(one) < np.abs(other), one, other)


@dataclass(frozen=True)
class Suspects:
    """The evidence on each run, worked out when a rule first asks for it.

    positions: where each price of `runs.series` lies in the whole history, which `others` looks into.
    packs: the kilos or litres in each series' unit.
    """

    runs: Runs
    positions: Integers
    others: Comparisons
    packs: Floats

    @cached_property
    def deviation(self) -> Floats:
        return self.runs.deviation

    @cached_property
    def size(self) -> Floats:
        return np.abs(self.deviation)

    @cached_property
    def high(self) -> Mask:
        return self.deviation > 0

    @cached_property
    def length(self) -> Integers:
        return self.runs.last - self.runs.first + 1

    @cached_property
    def prices(self) -> Integers:
        """The positions of all the runs' prices, one run after another."""
        return self.positions[spans(self.runs.first, self.length)]

    @cached_property
    def starts(self) -> Integers:
        """Where each run begins in `prices`."""
        return np.asarray(self.length.cumsum() - self.length)

    @cached_property
    def before(self) -> Floats:
        """The levels before each run, the nearest first."""
        return self.runs.series.before(self.runs.first, 2 * WINDOW)

    @cached_property
    def after(self) -> Floats:
        return self.runs.series.after(self.runs.last, 2 * WINDOW)

    @cached_property
    def opening(self) -> Mask:
        return np.asarray(np.isnan(self.before[:, 0]))

    @cached_property
    def latest(self) -> Mask:
        return np.asarray(np.isnan(self.after[:, 0]))

    @cached_property
    def came_back(self) -> Mask:
        return ~self.opening & ~self.latest

    @cached_property
    def share_of_series(self) -> Floats:
        series = self.runs.series
        return self.length / series.count[series.series[self.runs.first]]

    @cached_property
    def share_of_alike_neighbours(self) -> Floats:
        """Of the run and the prices around it, the share that lies nearer to the run than to the level expected."""
        around = np.hstack([self.before, self.after])
        toward_run = (around - self.runs.series.level[self.runs.first, None]) / self.deviation[:, None]
        own = np.minimum(self.length, WINDOW)
        return np.asarray((np.count_nonzero(toward_run > -0.5, axis=1) + own) / (known(around) + own))

    @cached_property
    def days_to_neighbour(self) -> Integers:
        return np.asarray(np.abs(self._day[self._inside] - self._day[self._outside]))

    @cached_property
    def days_away(self) -> Floats:
        """From the price before the run to the price after it, or infinity if either is lacking."""
        day = self.runs.series.day
        days = day.take(self.runs.last + 1, mode="clip") - day.take(self.runs.first - 1, mode="clip")
        return np.where(self.came_back, days, np.inf)

    @cached_property
    def factors(self) -> Factors:
        return best_factors(self.deviation, self.runs.noise, self.packs[self._history.series[self._inside]])

    @cached_property
    def premium(self) -> Floats:
        """Over the other markets: at the series' end for a run that reaches it."""
        return self.others.peers.premium(self.positions[np.where(self.latest, self.runs.last, self.runs.first)])

    @cached_property
    def peers(self) -> Moves:
        return self.others.peers.moves(self._inside, self._outside)

    @cached_property
    def market_goods(self) -> Moves:
        """Goods run out one after another, so each counts with its larger move: at the run's start or at its end."""
        market, way = self.others.market, np.sign(self.deviation)[:, None]
        returned = self.positions[np.where(self.came_back, self.runs.last + 1, 0)]
        since = np.append(self._outside, np.where(self.came_back, returned, self._outside))
        at_start, at_end = np.split(market.moves(np.append(self._inside, self._far_end), since).each, 2)
        moves = way * np.fmax(way * at_start, way * at_end)
        # A good may have no price to move from, or have risen earlier. Then it shows by being dear beside its peers.
        goods = market.beside(self._inside)
        asked = (np.isnan(moves) | self.latest[:, None]) & (goods >= 0) & self.high[:, None]
        distinct, each = np.unique(goods[asked], return_inverse=True)
        moves[asked] = np.fmax(moves[asked], self.others.peers.premium(distinct)[each])
        return Moves(moves)

    @cached_property
    def goods_following(self) -> Integers:
        return self._following(self.market_goods)

    @cached_property
    def peers_following(self) -> Integers:
        return self._following(self.peers)

    @cached_property
    def least_size(self) -> Floats:
        """Of the run's price that comes nearest to the level expected."""
        level = self._history.level
        expected = np.repeat(level[self._inside] - self.deviation, self.length)
        return np.asarray(np.minimum.reduceat(np.abs(level[self.prices] - expected), self.starts))

    def _following(self, others: Moves) -> Integers:
        """Those that went a good part of the way. One that went far beyond the run is an error of its own."""
        way, least = np.sign(self.deviation), np.minimum(FOLLOWING_SHARE * self.size, LEAP)
        return others.reaching(way * least) - others.reaching(way * (self.size + WILD))

    @property
    def _history(self) -> History:
        return self.others.peers.history

    @property
    def _day(self) -> Integers:
        return self._history.day

    @cached_property
    def _inside(self) -> Integers:
        """The run's price at its leap."""
        return self.positions[np.where(self.opening, self.runs.last, self.runs.first)]

    @cached_property
    def _far_end(self) -> Integers:
        return self.positions[np.where(self.opening, self.runs.first, self.runs.last)]

    @cached_property
    def _outside(self) -> Integers:
        """The price on the other side of that leap."""
        beyond = np.where(self.latest, self.runs.last, self.runs.last + 1)
        return self.positions[np.where(self.opening, beyond, self.runs.first - 1)]


def new_series(positions: Integers, others: Comparisons, packs: Floats) -> Suspects:
    """Prices of series too short to have a level of their own. Other markets give the level expected."""
    history = others.peers.history
    premium = others.peers.premium(positions, MOST_AGREE)
    far = np.abs(premium) >= ODD
    at, each = positions[far], np.arange(np.count_nonzero(far))
    alone = History(np.arange(len(at) + 1), history.day[at], history.price[at])
    return Suspects(Runs(alone, each, each, premium[far], np.full(len(at), NOISE_BETWEEN_MARKETS)), at, others, packs)
