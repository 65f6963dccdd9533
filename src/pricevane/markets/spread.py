"""How widely alerts have spread, how long they have lasted, and where nobody is looking any more."""

import polars as pl

from pricevane.markets.changes import WHERE, month_number
from pricevane.markets.watch import IS_FOOD, worst_phases

STAPLE_IN_ALERT = pl.col("staple_phase").is_in(["alert", "crisis"])


def market_grid(history: pl.DataFrame, series: pl.DataFrame) -> pl.DataFrame:
    """Each market's phase in each month of `history` in which it priced a food.

    `months_in_alert` counts the months in a row in alert or worse up to then. A month without a phase ends the run.
    """
    month = month_number(pl.col("date"))
    starts_run = ~(STAPLE_IN_ALERT.shift() & (month.diff() == 1)).fill_null(False)
    return (
        history.join(series.select("series", "place", *WHERE, "kind"), on="series")
        .filter(IS_FOOD)
        .group_by("place", "date")
        .agg(pl.first(*WHERE), **worst_phases())
        .sort("place", "date")
        .with_columns(run=starts_run.cum_sum().over("place"))
        .with_columns(
            months_in_alert=(STAPLE_IN_ALERT.cum_sum().over("place", "run") * STAPLE_IN_ALERT).cast(pl.UInt32)
        )
        .select("place", *WHERE, pl.exclude("place", "run", *WHERE))
    )


def prevalence(grid: pl.DataFrame) -> pl.DataFrame:
    """By country and month: the markets with a price, those `judged` by ALPS, and the percent of these in alert."""
    phase = pl.col("staple_phase")
    return (
        grid.group_by("country", "date")
        .agg(
            markets=pl.len(),
            judged=(phase != "unknown").sum(),
            in_alert=STAPLE_IN_ALERT.sum(),
            in_crisis=(phase == "crisis").sum(),
        )
        .with_columns(prevalence=pl.when(pl.col("judged") > 0).then(100 * pl.col("in_alert") / pl.col("judged")))
        .sort("country", "date")
    )


def silent_markets(series: pl.DataFrame) -> pl.DataFrame:
    """The markets with no live series, the latest to fall silent first."""
    return (
        series.group_by("place")
        .agg(pl.first(*WHERE, "latitude", "longitude"), pl.max("last_date"), pl.any("live"), stale_series=pl.len())
        .filter(~pl.col("live"))
        .sort("last_date", "place", descending=[True, False])
        .drop("live")
    )
