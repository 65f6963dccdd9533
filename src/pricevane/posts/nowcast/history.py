"""Where the price has probably gone since the last official one, by the official prices alone."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from pricevane.posts.nowcast.learning import learn
from pricevane.posts.nowcast.stream import Official, Stream
from pricevane.prices.arrays import Floats, Integers

YEARS = 8
LONGEST_REACH = 90  # days; a season is followed no further
PULL = 5.0
LARGEST_FEATURE = 1.0  # in log price, so that a redenomination is not taken for momentum
# Official prices stick, so a predicted move under this share of the usual one is more often wrong than right.
DEAD_ZONE = 0.2
USUAL_VOLATILITY = 0.02  # a day, in log price, until the series shows its own
VOLATILITY_SPAN = 14  # days
LEAST_VOLATILITY = 0.002


@dataclass(frozen=True)
class Expectation:
    """For each day: the log price without text, and how far it moves in a day."""

    level: Floats
    volatility: Floats


def expect(stream: Stream) -> Expectation:
    official = stream.official
    # Each past price is a training example: what was known on its day, and what it turned out to be.
    origin = official.latest(official.day)
    examples, origin = official.take(origin >= 0), origin[origin >= 0]
    features = _features(official, np.append(origin, stream.latest), np.append(examples.day, stream.days))
    past, present = features[: len(examples)], features[len(examples) :]
    moves = examples.level - official.level[origin]
    fits = learn(past, moves, examples.usable, stream.days, np.zeros(past.shape[1]), PULL)
    move = (present * fits[:, :-1]).sum(axis=1)
    move *= move**2 / (move**2 + (DEAD_ZONE * fits[:, -1]) ** 2 + 1e-18)
    volatility, relative_volatility = (each[stream.latest] for each in _volatility(official))
    # A market that has gone quiet tends to stay so, whatever the season.
    return Expectation(official.level[stream.latest] + move * np.minimum(relative_volatility, 1) ** 2, volatility)


def _features(official: Official, origins: Integers, days: Integers) -> Floats:
    """The last price's noise, two momenta, the height above the half-year's level, and the season's move."""
    first = official.day[0]
    daily = pl.Series(
        official.level[np.searchsorted(official.day, np.arange(first, official.day[-1] + 1), "right") - 1]
    )
    at = official.day[origins] - first
    last, median = daily.to_numpy()[at], daily.rolling_median(7, min_samples=1).to_numpy()[at]
    mean = {life: daily.ewm_mean(half_life=life).to_numpy()[at] for life in (1, 2, 3, 7, 180)}
    reach = np.minimum(days - official.day[origins], LONGEST_REACH)
    season = _seasonal_move(daily.rolling_mean(15, min_samples=1, center=True).to_numpy(), at, reach)
    columns = [mean[1] - last, median - last, mean[1] - mean[3], mean[2] - mean[7], mean[7] - mean[180], season]
    return np.clip(np.stack(columns, axis=1), -LARGEST_FEATURE, LARGEST_FEATURE)


def _seasonal_move(smooth: Floats, at: Integers, reach: Integers) -> Floats:
    """The median move over the same days of earlier years, and of a fortnight either side."""
    back = (np.round(365.25 * np.arange(1, YEARS + 1)).astype(int)[:, None] + [-14, 0, 14]).ravel()
    starts = at[:, None] - back
    moves = smooth[np.maximum(starts + reach[:, None], 0)] - smooth[np.maximum(starts, 0)]
    return np.asarray(np.nanmedian(np.c_[np.where(starts >= 0, moves, np.nan), np.zeros(len(at))], axis=1))


def _volatility(official: Official) -> tuple[Floats, Floats]:
    """After each price: the daily volatility, and the recent as a share of the long run's.

    Moves over two weeks show the market's own, and moves over a day mostly the survey's noise.
    """
    earlier = np.maximum(np.searchsorted(official.day, official.day - VOLATILITY_SPAN, side="right") - 1, 0)
    span = np.maximum(official.day - official.day[earlier], 1)
    sizes = np.sqrt(np.pi / 2 / span) * np.abs(official.level - official.level[earlier])
    sizes[0] = USUAL_VOLATILITY
    recent, usual, long_run = (pl.Series(sizes).ewm_mean(half_life=life).to_numpy() for life in (15, 180, 700))
    return np.maximum((recent + usual) / 2, LEAST_VOLATILITY), recent / (long_run + 1e-6)
