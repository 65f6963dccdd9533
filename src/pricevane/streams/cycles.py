"""The daily, weekly and hourly cycles of a stream, learnt afresh each day from the days before."""

from collections import deque
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d

from pricevane.prices.arrays import Floats
from pricevane.streams.stream import DAY, HOUR, WEEK, Stream, capped

CAP = 3.0  # a cell teaches at most this many times its due, so that a burst is not expected again tomorrow


class Cycles(NamedTuple):
    """Factors that average 1, for each past and future cell. `sharp` is what blurring took out of `daily`."""

    daily: Floats
    weekly: Floats
    hourly: Floats
    sharp: Floats


class _Cycle:
    """Messages seen over messages due in each slot of a period, both in units of the stream's level.

    `slot` and `blur` are minutes, and `memory` is a half-life in days. A slot starts at 1, with the weight of
    `periods` periods and of `messages` messages.
    """

    def __init__(self, cell: int, period: int, slot: int, blur: int, memory: int, periods: float, messages: int):
        self.period, self.slots = period, max(1, round(period / max(slot, cell)))
        self.blur, self.fade = blur * self.slots / period, 0.5 ** (1 / memory)
        self.cells = periods * period / self.slots / cell
        self.messages = messages / max(1, 3.5 * self.blur)  # blurring pools about that many slots
        self.sums = np.zeros((2, self.slots))

    def factors(self, minutes: Floats, level: float) -> Floats:
        seen, due = gaussian_filter1d(self.sums, self.blur, mode="wrap") if self.blur > 0.2 else self.sums
        prior = self.cells + self.messages / max(level, 1e-9)
        ratios = (seen + prior) / (due + prior)
        return np.asarray((ratios / ratios.mean())[self._slot(minutes)])

    def learn(self, minutes: Floats, seen: Floats, due: Floats) -> None:
        slots = self._slot(minutes)
        self.sums = self.fade * self.sums + [np.bincount(slots, each, self.slots) for each in (seen, due)]

    def _slot(self, minutes: Floats) -> np.ndarray:
        return (minutes % self.period * self.slots // self.period).astype(np.intp)


def learn_cycles(stream: Stream) -> Cycles:
    cell = stream.cell
    cycles = (
        _Cycle(cell, DAY, slot=5, blur=30, memory=14, periods=0.1, messages=1),
        _Cycle(cell, WEEK, slot=30, blur=120, memory=56, periods=1, messages=5),
        _Cycle(cell, HOUR, slot=1, blur=0, memory=14, periods=24, messages=5),
        _Cycle(cell, DAY, slot=5, blur=0, memory=14, periods=3, messages=5),
    )
    counts, watched = stream.cells.ravel(), stream.watched.ravel()
    factors = np.ones((len(cycles), stream.exposure.size))
    levels: deque[float] = deque(maxlen=7)
    usual, size = 0.0, stream.day * stream.cells.shape[1]
    for first in range(0, stream.exposure.size, size):
        day = slice(first, min(first + size, stream.exposure.size))
        minutes = stream.start + (np.arange(day.start, day.stop) + 0.5) * cell
        factors[:, day] = [cycle.factors(minutes, usual) for cycle in cycles]
        if day.stop > len(counts) or not watched[day].any():
            continue
        daily, weekly, hourly, _ = factors[:, day]
        due = daily * weekly * hourly * watched[day]
        seen = heard = counts[day] * (watched[day] > 0)
        for _ in range(3):
            seen = capped(heard, seen.sum() / due.sum() * np.maximum(due, 0.5), CAP)
        level = float(seen.sum() / due.sum())
        levels.append(level)
        usual = sum(levels) / len(levels)
        # The week is measured against the week's level, for one day's own level would hide it.
        week = max(usual, level / 2)
        for cycle, unit, own in zip(cycles, (level, week, level, level), (daily, weekly, hourly, 1), strict=True):
            if unit > 0:
                cycle.learn(minutes, seen / unit, due / own)
    return Cycles(*factors)
