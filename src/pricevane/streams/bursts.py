"""Bursts: surges that are beyond chance, large, and rare for this stream."""

import numpy as np
from scipy.special import xlogy
from scipy.stats import nbinom

from pricevane.prices.arrays import Floats, Mask
from pricevane.streams.intervals import dispersions
from pricevane.streams.stream import HOUR, WEEK, Stream, earlier

SPANS = (1, 6, 36)  # windows, up to a week: a surge may be sharp or slow
SIGMAS, RATIO = 5.0, 1.5
CHANCE = 1000  # days, in which the stream's own noise reaches a burst's height once
LEAST_DUE = 0.1  # messages
WARM_UP = 12  # windows
OVER_MINUTES, OVER_WINDOWS = 2 * HOUR, 3  # a burst is over after both


def find_bursts(stream: Stream, usual: Floats, rarity: int) -> Mask:
    """True where a burst begins, and again where it has doubled in strength."""
    usual = np.where(stream.watched.any(axis=1) | (stream.counts > 0), usual, 0)
    noise = _noise(stream, usual)
    strength = np.zeros(len(stream))
    for span in (each for each in SPANS if each * stream.window <= WEEK):
        seen, due = _trailing(stream.counts, span), _trailing(usual, span)
        due = np.maximum(due, LEAST_DUE)
        # The root of the Poisson deviance, which reads as a number of standard deviations.
        surprise = np.sqrt(2 * np.maximum(xlogy(seen, seen / due) - seen + due, 0)) * (seen > due)
        surprise[: span + 1] = 0  # the first windows have no usual level to exceed
        bar = np.maximum(_past_peaks(surprise, stream.day, rarity), SIGMAS)
        warmed_up = np.arange(len(bar)) > span + WARM_UP
        rows = np.flatnonzero(warmed_up & (surprise > bar) & (seen >= RATIO * due))
        # A span's sum is nearly negative binomial too, with the noise that was known before it began.
        spread = noise[rows + 1 - span] * _trailing(usual**2, span)[rows] / due[rows] ** 2
        rows = rows[_beyond_noise(seen[rows], due[rows], spread, stream.day)]
        strength[rows] = np.maximum(strength[rows], surprise[rows] / bar[rows])
    return _onsets(np.where(stream.counts > usual, strength, 0), max(OVER_WINDOWS, OVER_MINUTES // stream.window))


def _onsets(strength: Floats, lull: int) -> Mask:
    marks = np.zeros(len(strength), np.bool_)
    last, marked = -np.inf, 0.0
    for row in np.flatnonzero(strength > 1).tolist():
        if row - last > lull or strength[row] > 2 * marked:
            marks[row], marked = True, strength[row]
        last = row
    return marks


def _noise(stream: Stream, usual: Floats) -> Floats:
    """The dispersion about `usual` before each window. Refitted without the bursts, lest one hide the next."""
    training, memory = np.where(stream.whole, stream.counts, np.nan), max(200, 7 * stream.day)
    training[: stream.day] = np.nan  # the first day misses by its unknown cycle
    rough, high = dispersions(training, usual, memory), np.flatnonzero(training > RATIO * usual + 1)
    training[high[_beyond_noise(training[high], np.maximum(usual[high], LEAST_DUE), rough[high], stream.day)]] = np.nan
    return dispersions(training, usual, memory)


def _beyond_noise(seen: Floats, due: Floats, dispersion: Floats, day: int) -> Mask:
    size = 1 / np.maximum(dispersion, 1e-9)
    return np.asarray(nbinom.sf(seen - 1, size, size / (size + due)) < 1 / (CHANCE * day))


def _trailing(values: Floats, span: int) -> Floats:
    totals = np.cumsum(values)
    return totals - earlier(totals, span)


def _past_peaks(surprise: Floats, day: int, rarity: int) -> Floats:
    """What one earlier day in `rarity` has reached. On the first day, whose cycle is unknown, twice the record."""
    peaks = np.maximum.reduceat(surprise, np.arange(0, len(surprise), day))
    bars = [np.quantile(peaks[max(0, now - 3 * rarity) : now], 1 - 1 / rarity) for now in range(1, len(peaks))]
    return np.concatenate([2 * earlier(np.maximum.accumulate(surprise[:day])), np.repeat(bars, day)])[: len(surprise)]
