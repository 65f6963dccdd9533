"""The data quality index: how much a series can be relied on, from 0 to 1.

The parts and weights are those of the Sauti Africa market alerts. Each part is scaled by fixed marks and not across
series, so that a series' score does not move when another is added.
"""

import polars as pl

from pricevane.prices.calendar import FREQUENCIES
from pricevane.prices.schema import PriceTable

WEIGHTS = {"length": 0.6, "completeness": 0.3, "interval": 0.9, "freshness": 0.9, "duplicates": 0.3, "count": 0.9}
FULL_YEARS = 5
FULL_COUNT = 60  # prices
YEAR = 365.25
SHORTEST_HALF_LIFE = 14  # days, so that a daily series is not marked down by a holiday


def quality_index(table: PriceTable) -> pl.DataFrame:
    """One row per series: `dqi`, its six parts, and the facts behind them."""
    facts = table.prices.group_by("series", maintain_order=True).agg(
        prices=pl.len(), rows=pl.col("rows").sum(), first_date=pl.col("date").first()
    )
    series = table.series.hstack(facts.drop("series")).rename({"interval": "interval_days", "duplicates": "repeats"})

    days = {name: float(each.days) for name, each in FREQUENCIES.items()}
    period = pl.col("frequency").replace_strict(days)
    cadence = pl.col("cadence").replace_strict(days)
    interval = pl.col("interval_days")
    # A price is due once a period or, for a slower series, once in its usual interval.
    due = pl.max_horizontal(period, cadence, (interval / period).round() * period)
    span = (pl.col("last_date") - pl.col("first_date")).dt.total_days()
    overdue = (pl.col("as_of") - pl.col("last_seen")).dt.total_days() - (
        1.02 * pl.max_horizontal(interval, cadence)
    ).ceil()
    parts = {
        "length": (span + period) / (FULL_YEARS * YEAR),
        "completeness": pl.col("prices") / ((span / due).round() + 1),
        "interval": 1 - interval.log() / pl.lit(YEAR).log(),
        "freshness": 0.5 ** (overdue / pl.max_horizontal(interval, SHORTEST_HALF_LIFE)).clip(0),
        "duplicates": 1 - pl.col("repeats") / pl.col("rows"),
        "count": pl.col("prices") / FULL_COUNT,
    }
    scored = series.with_columns(**{name: part.clip(0, 1) for name, part in parts.items()})
    dqi = pl.sum_horizontal(pl.col(name) * weight for name, weight in WEIGHTS.items()) / sum(WEIGHTS.values())
    return scored.select(
        "series",
        dqi.clip(0, 1).alias("dqi"),
        *WEIGHTS,
        pl.col("cadence").alias("frequency"),
        "interval_days",
        "prices",
        "first_date",
        "last_date",
        "live",
    )
