"""The three models that the paper compares its own with."""

import logging
from collections.abc import Callable
from functools import partial

import numpy as np

from pricevane.models.arima import estimate
from pricevane.posts.nowcast.stream import Stream, Track
from pricevane.prices.arrays import Floats
from pricevane.prices.panel import carry_forward

BANDWIDTHS = np.geomspace(0.005, 0.5, 11)  # shares of the starting price
UNTRAINED_BANDWIDTH = 0.05
MOST_POINTS = 400  # a day's density is drawn from at most this many of its quantiles
ARIMA_MEMORY = 120  # days
log = logging.getLogger(__name__)


def iqr(stream: Stream) -> Track:
    """The mean of each day's quotations between its quartiles."""
    return Track(_daily(stream, _between_quartiles))


def kde(stream: Stream) -> Track:
    """The mean of each day's largest cluster, with the bandwidth that had the least MAPE in training."""

    def track(part: Stream, bandwidth: float) -> Floats:
        return _daily(part, partial(largest_cluster, bandwidth=bandwidth * stream.start_price))

    training, actual = stream.training()
    chosen = UNTRAINED_BANDWIDTH
    if stream.trained.any() and not np.isnan(actual).all():
        chosen = min(BANDWIDTHS, key=lambda each: round(np.nanmean(np.abs(track(training, each) / actual - 1)), 9))
    prices = np.where(stream.trained, track(stream, chosen), track(stream, UNTRAINED_BANDWIDTH))
    bandwidths = np.where(stream.trained, chosen, UNTRAINED_BANDWIDTH) * stream.start_price
    return Track(prices, columns={"bandwidth": bandwidths})


def arima(stream: Stream) -> Track:
    """Fitted to the training period's official prices, and run on from the newest that each day knows."""
    official, prices = stream.official, stream.official.price[stream.latest]
    fitted = estimate(np.log(stream.training()[1])) if stream.trained.any() else None
    if fitted is None:
        log.warning("%s: too few changing prices to train arima. It repeats the last official one.", stream.commodity)
        return Track(prices)
    for latest in np.unique(stream.latest[stream.trained]):
        rows = np.flatnonzero(stream.trained & (stream.latest == latest))
        steps = stream.days[rows] - official.day[latest]
        recent = np.log(official.on(official.day[latest] + np.arange(-ARIMA_MEMORY, 1)))
        if (~np.isnan(recent)).sum() > 1:
            prices[rows] = np.exp(fitted.forecast(recent, int(steps[-1]))[0][steps - 1])
    return Track(prices)


def largest_cluster(quoted: Floats, bandwidth: float) -> float:
    """Clusters part at the minima of a Gaussian kernel density. Of equally large ones, the densest wins."""
    quoted = np.sort(quoted)
    sample = quoted[:: -(-len(quoted) // MOST_POINTS)]
    knots = np.unique(sample)
    points = np.interp(np.arange(8 * len(knots) - 7) / 8, np.arange(len(knots)), knots)
    density = np.exp(-0.5 * ((points[:, None] - sample) / bandwidth) ** 2).sum(axis=1)
    slope = np.diff(density)
    cuts = points[1:-1][(slope[:-1] < 0) & (slope[1:] >= 0)]
    cluster = np.searchsorted(cuts, quoted)
    sizes = np.bincount(cluster)[cluster]
    best = np.lexsort((-np.interp(quoted, points, density).round(9), -sizes))[0]
    return float(quoted[cluster == cluster[best]].mean())


def _between_quartiles(quoted: Floats) -> float:
    low, high = np.quantile(quoted, [0.25, 0.75])
    inside = quoted[(quoted >= low) & (quoted <= high)]
    return float((inside if len(inside) else quoted).mean())  # two prices both lie outside their quartiles


def _daily(stream: Stream, summary: Callable[[Floats], float]) -> Floats:
    """A silent day repeats the day before."""
    prices = [stream.start_price, *(summary(quoted) if len(quoted) else np.nan for quoted in stream.daily_prices)]
    return carry_forward(np.array([prices]))[0, 1:]
