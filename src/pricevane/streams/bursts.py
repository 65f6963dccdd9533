"""Bursts: surges that are beyond chance, large, and rare for this stream."""

import numpy as np
from scipy.special import xlogy

from pricevane.prices.arrays import Floats
from pricevane.streams.stream import HOUR, WEEK, Flags, Stream, earlier

SPANS = (1, 6, 36)  # windows, up to a week: a surge may be sharp or slow
SIGMAS, RATIO = 5.0, 1.5
RARITY = 10  # days
WARM_UP = 12  # windows
LULL = 2 * HOUR  # a burst is over after this long, or after three windows


def find_bursts(stream: Stream, usual: Floats, rarity: int = RARITY) -> Flags:
    """True where a burst begins, and again where it has doubled in strength."""
    usual = np.where(stream.watched.any(axis=1) | (stream.counts > 0), usual, 0)
    strength = np.zeros(len(stream))
    for span in (each for each in SPANS if each * stream.window <= WEEK):
        seen, due = _trailing(stream.counts, span), _trailing(usual, span)
        due = np.maximum(due, 0.1)
        # The root of the Poisson deviance, which reads as a number of standard deviations.
        surprise = np.sqrt(2 * np.maximum(xlogy(seen, seen / due) - seen + due, 0)) * (seen > due)
        surprise[: span + 1] = 0  # the first windows have no usual level to exceed
        bar = np.maximum(_past_peaks(surprise, stream.day, rarity), SIGMAS)
        strength = np.maximum(strength, surprise / bar * (seen >= RATIO * due) * (np.arange(len(bar)) > span + WARM_UP))
    marks = np.zeros(len(stream), np.bool_)
    last, marked, lull = -np.inf, 0.0, max(3, LULL // stream.window)
    for row in np.flatnonzero((strength > 1) & (stream.counts > usual)).tolist():
        if row - last > lull or strength[row] > 2 * marked:
            marks[row], marked = True, strength[row]
        last = row
    return marks


def _trailing(values: Floats, span: int) -> Floats:
    totals = np.cumsum(values)
    return totals - earlier(totals, span)


def _past_peaks(surprise: Floats, day: int, rarity: int) -> Floats:
    """What one earlier day in `rarity` has reached. On the first day, whose cycle is unknown, twice the record."""
    peaks = np.maximum.reduceat(surprise, np.arange(0, len(surprise), day))
    bars = [np.quantile(peaks[max(0, now - 3 * rarity) : now], 1 - 1 / rarity) for now in range(1, len(peaks))]
    return np.concatenate([2 * earlier(np.maximum.accumulate(surprise[:day])), np.repeat(bars, day)])[: len(surprise)]
