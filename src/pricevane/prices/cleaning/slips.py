"""Entry errors: runs of prices that leap away from their series by more than any market does."""

from dataclasses import dataclass, fields

import numpy as np

from pricevane.prices.arrays import Floats, Integers, Mask, spans
from pricevane.prices.cleaning.factors import explain
from pricevane.prices.cleaning.flags import OUTLIER, REPLACED, Flags
from pricevane.prices.cleaning.history import History, known, quantile, times, usual_move
from pricevane.prices.cleaning.witnesses import Markets

LEAP = times(3)  # a move this large ends a run; only series that have one are looked at
ODD = times(4)  # flagged
WRONG = times(6)  # repaired, if a known factor explains it
WILD = times(8)  # a single price is replaced even if none does
IMPOSSIBLE = times(30)  # no market goes there and back, not even all of them together
NOISE_MULTIPLE = 4
WINDOW = 9
SHORT_RUN = 3
LONG_GAP = 370  # days, after which inflation can explain any rise
PASSES = 4  # a repair can uncover the error beside it


@dataclass(frozen=True)
class Runs:
    """Stretches of one series between leaps. `deviation` is from the prices around, in log price."""

    first: Integers
    last: Integers
    deviation: Floats
    noise: Floats

    @property
    def length(self) -> Integers:
        return self.last - self.first + 1

    def take(self, which: Mask) -> "Runs":
        return Runs(*(getattr(self, each.name)[which] for each in fields(self)))


@dataclass(frozen=True)
class Slips:
    """Repairs `history` in place and marks `flags`. `packs` holds the kilos or litres in each series' unit."""

    history: History
    markets: Markets
    packs: Floats
    flags: Flags

    def repair(self, leaps: Integers) -> Integers:
        """Returns the leaps that are left."""
        # Inner runs go first: they have a witness on each side, and a sound last price may follow a slip.
        series, open_cases = self.history.series, leaps
        for _ in range(PASSES):
            if len(open_cases):
                self._inner(open_cases)
                left = self._left(open_cases)
                open_cases = left[np.isin(series[left], series[np.setdiff1d(open_cases, left, assume_unique=True)])]
        leaps = self._left(leaps)
        self._outer(leaps)
        return self._left(leaps)

    def repair_newcomers(self) -> None:
        """A series of one or two prices has only the other markets to go by."""
        history = self.history
        short = np.flatnonzero(history.count <= 2)
        at = spans(history.first[short], history.count[short])
        peers = self.markets.peers.ask(at, at)
        deviation = np.where(peers.agreed > 0, history.level[at] - peers.level, 0)
        far = np.abs(deviation) >= ODD
        runs = Runs(at, at, deviation, np.full(len(at), 0.15)).take(far)
        size = np.abs(runs.deviation)
        self._settle(runs, size >= WILD, size >= IMPOSSIBLE, size >= IMPOSSIBLE)

    def _left(self, leaps: Integers) -> Integers:
        return leaps[np.abs(self.history.level[leaps] - self.history.level[leaps - 1]) >= LEAP]

    def _inner(self, leaps: Integers) -> None:
        history = self.history
        paired = history.series[leaps[:-1]] == history.series[leaps[1:]]
        first, last = leaps[:-1][paired], leaps[1:][paired] - 1
        before, after = history.before(first, WINDOW), history.after(last, WINDOW)
        enter, leave = history.level[first] - _anchor(before), history.level[last] - _anchor(after)
        gaps = history.day[first] - history.day[first - 1], history.day[last + 1] - history.day[last]
        between = (enter * gaps[1] + leave * gaps[0]) / (gaps[0] + gaps[1])
        # Where the two sides disagree, the smaller departure is all that is proven.
        nearer = np.where(np.abs(enter) < np.abs(leave), enter, leave)
        deviation = np.where(np.abs(enter - leave) < LEAP, between, nearer)
        noise = np.maximum(usual_move(before, after), np.minimum(np.abs(enter - leave) / 2, 0.3))
        runs = Runs(first, last, deviation, noise)
        runs = runs.take((enter * leave > 0) & (np.abs(nearer) >= LEAP) & (np.abs(deviation) >= ODD))
        if not len(runs.first):
            return

        size, length, level = np.abs(runs.deviation), runs.length, history.level[runs.first]
        # Sound prices between two errors look like a run too, but they are the majority.
        wide = np.hstack([history.before(runs.first, 2 * WINDOW), history.after(runs.last, 2 * WINDOW)])
        alike = np.count_nonzero(
            (wide - level[:, None]) * np.sign(runs.deviation)[:, None] > -size[:, None] / 2, axis=1
        )
        minority = 2 * alike + np.minimum(length, WINDOW) < known(wide)
        minority &= 2 * length < history.count[history.series[runs.first]]
        peers = self.markets.peers.ask(runs.first, runs.first - 1)
        off = np.where(peers.agreed > 0, (level - peers.level) / runs.deviation, np.nan)
        moved = peers.move / runs.deviation > 0.5
        # A spike in every market may be a panic, but a collapse in all of them that heals at once is a clerk's work.
        shared = moved & (size < np.where(runs.deviation > 0, IMPOSSIBLE, WILD))
        in_line = (off < 0.5) & ~moved & ((known(wide) < 2 * WINDOW) | (length > 1))
        odd = (minority | (off > 0.7)) & ~in_line & ~(shared & (size < WRONG))
        self._judge(runs.take(odd), ~shared[odd], length[odd] <= WINDOW)

    def _outer(self, leaps: Integers) -> None:
        """Runs at either end of a series, which nothing follows or nothing precedes."""
        history = self.history
        series = history.series[leaps]
        opening, closing = leaps[np.diff(series, prepend=-1) > 0], leaps[np.diff(series, append=len(history.count)) > 0]
        # Where both ends accuse each other, the later prices are judged after the earlier ones are settled.
        self._edge(history.first[history.series[opening]], opening - 1, -1)
        self._edge(history.last[history.series[closing]], closing, 1)

    def _edge(self, end: Integers, inner: Integers, direction: int) -> None:
        """Each run reaches from `inner` to its series' `end`, which lies in `direction`."""
        history = self.history
        rest = history.before(inner, WINDOW) if direction > 0 else history.after(inner, WINDOW)
        deviation = history.level[inner] - _anchor(rest)
        far = (np.abs(deviation) >= ODD) & (np.abs(history.level[inner] - rest[:, 0]) >= LEAP)
        if not far.any():
            return
        end, inner, rest, deviation = end[far], inner[far], rest[far], deviation[far]
        runs = Runs(np.minimum(end, inner), np.maximum(end, inner), deviation, usual_move(rest))
        length, rising = runs.length, deviation * direction > 0

        peers = self.markets.peers.ask(inner, inner - direction)
        move = np.where(peers.count > 0, peers.move, self.markets.currency.ask(inner, inner - direction).move)
        at_end = self.markets.peers.ask(end, end)
        off = history.level[end] - at_end.level
        confirmed = np.abs(off - deviation) < times(2.5)
        long_gap = np.abs(history.day[inner] - history.day[inner - direction]) > LONG_GAP
        in_line = (at_end.agreed > 0) & (off / deviation < 0.5) & ((length > 1) | (known(rest) < 4) | long_gap)
        # In runaway inflation the next leap is no surprise.
        runaway = rising & (direction * (rest[:, 0] - rest[:, 1]) > times(1.4))
        runaway &= direction * (rest[:, 1] - rest[:, 2]) > times(1.25)
        # A fall that lasts is a redenomination.
        short = length <= (np.where(rising, SHORT_RUN, 2) if direction > 0 else SHORT_RUN)
        odd = ~(move / deviation > 0.5) & ~in_line & (confirmed | (short & (known(rest) > length) & ~runaway))
        proven = confirmed | ~(rising & long_gap)
        if direction > 0:
            # A rise that a second price repeats may be a siege or the end of a subsidy, if nobody says otherwise.
            proven &= confirmed | ~rising | (length == 1) | (deviation >= IMPOSSIBLE)
        self._judge(runs.take(odd), proven[odd], short[odd])

    def _judge(self, runs: Runs, proven: Mask, short: Mask) -> None:
        """The longer the run, the more it takes to alter it."""
        size = np.abs(runs.deviation)
        wrong = proven & (size >= np.clip(NOISE_MULTIPLE * runs.noise, WRONG, times(100)))
        wild = short & (size >= np.where(runs.length == 1, WILD, IMPOSSIBLE))
        # Prices do soar and stay there, but they do not sink so far, nor come back to the very level they left.
        closed = (runs.last < self.history.last[self.history.series[runs.last]]) | (runs.deviation < 0)
        self._settle(runs, wrong, wild | (short & (closed | (runs.length == 1))), wild)

    def _settle(self, runs: Runs, wrong: Mask, brief: Mask, wild: Mask) -> None:
        """Divide `wrong` runs by a factor that fits exactly; if `brief`, roughly; if `wild`, by whatever it takes."""
        history, length = self.history, runs.length
        factor, flag, exact = explain(runs.deviation, runs.noise, self.packs[history.series[runs.first]])
        explained = wrong & (flag > 0) & (exact | brief)
        replaced = wrong & wild & ~explained
        factor = np.where(explained, factor, np.where(replaced, np.exp(runs.deviation), 1))
        flag = np.where(explained, flag, np.where(replaced, REPLACED, OUTLIER * (length <= WINDOW)))
        at = spans(runs.first, length)
        history.divide(at, np.repeat(factor, length))
        self.flags[at] = self.flags[at] & ~OUTLIER | np.repeat(flag, length)


def _anchor(side: Floats) -> Floats:
    """The level next to a run: the nearest price, unless that looks like an error itself."""
    median = quantile(side[:, :5])
    steady = (np.abs(np.diff(side[:, :4])) < LEAP).all(axis=1)
    return np.where(steady | (np.abs(side[:, 0] - median) < times(2)) | np.isnan(side[:, 2]), side[:, 0], median)
