"""Telling a collector's outage from silence, by what the same hours held on earlier days."""

from statistics import median_low

import numpy as np

from pricevane.prices.arrays import Floats, Integers, Mask
from pricevane.streams.stream import DAY, earlier

MISSED = 20  # messages: a Poisson stream misses so many once in 500 million times
BEYOND = 3  # times the stream's own lulls
DOUBT = 8  # with the lulls of only n days to go by, the bar is 1 + DOUBT / n^2 times as high
FIRST_DAY = 2  # to be judged. Day 0 shows what is due, and day 1 the lulls.
REMEMBERED_CELLS, FEWEST_DAYS, MOST_DAYS = 4000, 60, 365


def find_outages(counts: Floats, cell: int, listening: Mask) -> Mask:
    """The empty cells that lie deep enough in a silence to make it an outage. Each is judged from earlier cells."""
    silent, now, day = (counts == 0) & listening, np.arange(len(counts)), -(-DAY // cell)
    if not silent.any() or len(counts) <= FIRST_DAY * day:
        return np.zeros_like(listening)
    still_silent = silent & (earlier(silent) > 0)
    began = np.maximum.accumulate(np.where(still_silent, 0, now))
    missed = _due(counts, cell, began)
    # A lull is the messages that were due between two that came: over a whole silence, or within a thin cell.
    ended = listening & ~np.append(still_silent[1:], False)
    lulls = np.maximum.reduceat(ended * missed / np.maximum(counts, 1), now[::day])
    memory = min(max(REMEMBERED_CELLS // day, FEWEST_DAYS), MOST_DAYS)
    bar = _bars(lulls, memory)[np.maximum(began // day, FIRST_DAY)]
    return np.asarray(silent & (missed >= bar) & (now >= FIRST_DAY * day))


def _due(counts: Floats, cell: int, began: Integers) -> Floats:
    """What the hours from `began` to each cell have held on most of the last seven days."""
    now, totals = np.arange(len(counts)), np.append(0, np.cumsum(counts))
    shifts = [round(days * DAY / cell) for days in range(1, 8)]
    held = np.array([totals[np.maximum(now + 1 - each, 0)] - totals[np.maximum(began - each, 0)] for each in shifts])
    days = np.clip(np.searchsorted(shifts, began, side="right"), 1, 7)
    typical = np.sort(held, axis=0)[7 - days + (days - 1) // 2, now]
    # A stream that was as silent a week ago is closed at weekends.
    return np.asarray(np.where(days == 7, np.minimum(typical, held[-1]), typical))


def _bars(lulls: Floats, memory: int) -> Floats:
    """For each day, what a silence must miss, given each day's longest lull.

    An outage is no precedent for the next one, unless most days have one: then the messages come in batches.
    """
    bars = np.full(len(lulls), float(MISSED))
    for today in range(1, len(lulls)):
        past = slice(max(0, today - memory), today)
        known = lulls[past][lulls[past] > 0]
        ordinary = lulls[past][lulls[past] < bars[past]].max(initial=0)
        longest = max(ordinary, median_low(known.tolist() or [0]))
        bars[today] = max(MISSED, BEYOND * longest * (1 + DOUBT / max(len(known), 1) ** 2))
    return bars
