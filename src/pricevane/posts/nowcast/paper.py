"""The paper's model: its equation 3, its restart rule and the training of delta."""

import numpy as np
import polars as pl

from pricevane.posts.nowcast.scores import FIT_METRICS
from pricevane.posts.nowcast.stream import Stream, Track
from pricevane.prices.arrays import Floats, Mask

DELTAS = np.arange(1, 101) / 100
UNTRAINED_DELTA = 0.2
LOWEST_R = 0.8
HIGHEST_RMSE = 10  # percent of the mean official price


def paper(stream: Stream) -> Track:
    """Until the training period is over, delta cannot be known, and a fixed one stands in."""
    given = stream.settings.delta
    learned = None if given or not stream.trained.any() else delta_table(stream).filter("chosen")["delta"]
    first = given or UNTRAINED_DELTA
    deltas = np.array([first, learned[0] if learned is not None and len(learned) else first])
    prices, before = follow(stream, deltas)
    rows, used = np.arange(len(stream.days)), stream.trained.astype(int)
    credible = within(stream, before[rows, used], deltas[used])
    return Track(prices[rows, used], credible=credible, columns={"delta": deltas[used]})


def within(stream: Stream, before: Floats, deltas: Floats) -> Mask:
    """Whether each quotation lies within its day's delta of the price of the day before."""
    day = stream.quotes["day"].to_numpy() - stream.days[0]
    return np.asarray(np.abs(stream.quotes["price"].to_numpy() / before[day] - 1) <= deltas[day] + 1e-12)


def follow(stream: Stream, deltas: Floats) -> tuple[Floats, Floats]:
    """P(t) and the P(t-1) that it started from, day by delta."""
    settings = stream.settings
    prices = np.full((len(stream.days) + 1, len(deltas)), stream.start_price)
    before = np.empty_like(prices[1:])
    silent = 0
    for day, quoted in enumerate(stream.daily_prices):
        restart = silent >= settings.silent_days
        last = prices[max(day + 1 - settings.average_days, 0) : day + 1].mean(axis=0) if restart else prices[day]
        before[day] = prices[day + 1] = last
        silent = 0 if len(quoted) else silent + 1
        if len(quoted):
            weights = np.maximum(1 - np.abs(quoted / last[:, None] - 1) / deltas[:, None], 0)
            total = weights.sum(axis=1)
            posted = np.divide(weights @ quoted, total, out=last.copy(), where=total > 1e-12)
            beta = np.log(len(quoted) + 1)
            prices[day + 1] = (settings.alpha * last + beta * posted) / (settings.alpha + beta)
    return prices[1:], before


def delta_table(stream: Stream) -> pl.DataFrame:
    """Each delta's fit to the training period. The `chosen` one has the least RMSE, among the `allowable` if any."""
    training, actual = stream.training()
    seen = ~np.isnan(actual)
    rows = pl.DataFrame(
        {
            "delta": np.tile(DELTAS, seen.sum()),
            "actual": np.repeat(actual[seen], len(DELTAS)),
            "forecast": follow(training, DELTAS)[0][seen].ravel(),
        }
    )
    fits = rows.group_by("delta", maintain_order=True).agg(**FIT_METRICS)
    allowable = ((pl.col("r") > LOWEST_R) & (pl.col("rmse_percent") <= HIGHEST_RMSE)).fill_null(False)
    best = pl.col("delta").sort_by(~allowable, pl.col("rmse_percent").round(9), "delta").first()
    return fits.with_columns(allowable=allowable, chosen=pl.col("delta") == best)
