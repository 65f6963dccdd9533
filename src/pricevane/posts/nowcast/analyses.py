"""The paper's analyses of one model on one commodity. Each scores the days from `first` that have an official price."""

import logging
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from pricevane.forecasting.metrics import correlation
from pricevane.posts.nowcast.running import MODELS, nowcast_rows
from pricevane.posts.nowcast.scores import FIT_METRICS, score
from pricevane.posts.nowcast.stream import Stream

LAGS = range(-7, 8)
DELETED_PERCENT = range(10, 81, 10)
RUNS_A_NOTE = 10
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Study:
    """`first` is a day, or None for the end of training."""

    stream: Stream
    model: str
    first: int | None
    repeats: int

    @cached_property
    def rows(self) -> pl.DataFrame:
        return nowcast_rows(self.stream, self.model)

    @property
    def scored(self) -> pl.Expr:
        late_enough = ~pl.col("training") if self.first is None else pl.col("date").cast(pl.Int64) >= self.first
        return late_enough & pl.col("official").is_not_null()

    def scores(self) -> pl.DataFrame:
        return score(self.rows.filter(self.scored))

    def lags(self) -> pl.DataFrame:
        """At lag 1, a day's nowcast is set against the next day's official price."""
        official = pl.when(self.scored).then("official")
        return pl.concat(
            self.rows.select(lag=lag, r=correlation(pl.col("nowcast"), official.shift(-lag))) for lag in LAGS
        ).with_columns(best=(pl.col("r") == pl.max("r")).fill_null(False))

    def volume(self) -> pl.DataFrame:
        """Quotations and errors against the official price's change a day."""
        official, quotes, change, error = (pl.col(name) for name in ("official", "quotes", "change", "error"))
        days = (
            self.rows.drop_nulls("official")
            .with_columns(
                change=official.log().diff() / pl.col("date").diff().dt.total_days(),
                error=(pl.col("nowcast") / official - 1).abs(),
            )
            .filter(self.scored, change.is_not_null())
        )
        trends = {"rising": change > 0, "steady": change == 0, "falling": change < 0}
        change_error, change_quotes, error_quotes = (
            correlation(*pair) for pair in ((change, error), (change, quotes), (error, quotes))
        )
        partial = (change_error - change_quotes * error_quotes) / (
            (1 - change_quotes**2) * (1 - error_quotes**2)
        ).sqrt()
        return days.select(
            **{f"quotes_{name}": quotes.filter(trend).mean() for name, trend in trends.items()},
            **{f"mape_{name}": 100 * error.filter(trend).mean() for name, trend in trends.items()},
            r_quotes_change=change_quotes,
            r_quotes_size=correlation(quotes, change.abs()),
            r_error_change=change_error,
            partial_r_error_change=pl.when(partial.is_finite()).then(partial),
            days=pl.len(),
        )

    def deletion(self) -> pl.DataFrame:
        """The fit with a random share of the quotations deleted, beside the fit with all. Each repeat trains afresh."""
        stream, rows = self.stream, self.rows.with_columns(actual="official")

        def fit(deleted: int, repeat: int) -> pl.DataFrame:
            order = np.random.default_rng([stream.settings.seed, deleted, repeat]).permutation(stream.quotes.height)
            thinned = replace(stream, quotes=stream.quotes[np.sort(order[round(len(order) * deleted / 100) :])])
            prices = pl.Series(MODELS[self.model](thinned).price[-rows.height :])
            return rows.with_columns(forecast=prices).filter(self.scored).select(deleted=deleted, **FIT_METRICS)

        # One after another: the models' small steps hold the interpreter lock, so threads would gain nothing.
        fits = [fit(0, 0)]
        for deleted in DELETED_PERCENT:
            for repeat in range(self.repeats):
                if repeat % RUNS_A_NOTE == 0:
                    told = "%s: deleting %d%% of the quotations (run %d of %d)."
                    log.info(told, stream.commodity, deleted, len(fits), self.repeats * len(DELETED_PERCENT))
                fits.append(fit(deleted, repeat))
        return (
            pl.concat(fits)
            .group_by("deleted", maintain_order=True)
            .agg(pl.mean(*FIT_METRICS), r_sd=pl.std("r"), mape_sd=pl.std("mape"), repeats=pl.len())
        )
