"""The live track record: what was said, beside what happened. Outcomes and scores are the backtest's."""

from typing import Any

import polars as pl

import pricevane
from pricevane.forecasting.backtest import Past
from pricevane.forecasting.metrics import METRICS
from pricevane.markets.alps import THRESHOLDS
from pricevane.markets.record import WARNING_LEVEL, phase_history
from pricevane.prices.calendar import MONTH
from pricevane.prices.schema import KEY, RawPrices

_SAID = ("forecast", "lower_80", "upper_80", "lower_95", "upper_95", "last_price", "phase", "p_alert", "p_crisis")
_HAPPENED = {"actual": pl.Float64, "actual_alps": pl.Float64, "actual_phase": pl.String}
_COLUMNS = (*KEY, "as_of", "date", "step", *_SAID, *_HAPPENED, "model", "round", "issued_at")


def live_record(alerts: pl.DataFrame, raw: RawPrices | None, options: dict[str, Any]) -> pl.DataFrame:
    """Each issued forecast whose month is over and has a price, which is judged as it stands now.

    `alerts` have the `series` of `raw` that each is now part of, and are given under its present labels.
    """
    last = {f"last_{name}": pl.first(name).over(pl.col("step").eq(0).cum_sum()) for name in ("price", "date")}
    said = alerts.with_columns(forecast="price", **last).filter(pl.col("step") > 0).with_row_index("number")
    found = [said.clear().with_columns(pl.lit(None, kind).alias(name) for name, kind in _HAPPENED.items())]
    if raw and said.height:
        prices = pricevane.load(raw, frequency="month", **options)
        now = prices.cleaned
        said = said.drop(KEY).join(now.series.select("series", *KEY), on="series")
        # Format 0001 took a mistyped year for the present.
        said = said.filter(pl.col("as_of") <= pl.col("issued_at").dt.date().dt.offset_by("1mo"))
        # Half a month of daily prices is not yet the month's mean.
        frequent = pl.col("cadence").is_in(["day", "weekday", "week"])
        open_months = now.series.filter(frequent, pl.col("as_of") < pl.col("as_of").dt.month_end())
        open_months = open_months.select("series", date=pl.col("as_of").dt.month_start())
        said = said.join(open_months, on=["series", "date"], how="anti")
        found += [_outcomes(past, said) for past in prices.pasts]
    return pl.concat(found, how="diagonal").sort("number").select(_COLUMNS)


def _outcomes(past: Past, said: pl.DataFrame) -> pl.DataFrame:
    scored = past.with_outcomes(said, "month")
    phases = phase_history(past, MONTH.periods(scored["date"].unique().sort().to_numpy()).tolist())
    if not phases.height:
        return scored
    phases = phases.select("series", "date", actual_alps="alps", actual_phase="phase")
    return scored.join(phases, on=["series", "date"], how="left")


def live_scores(record: pl.DataFrame) -> pl.DataFrame:
    """By step. Of a month's rounds only the last counts, so that a month of daily runs weighs no more than another."""
    cases = record.unique([*KEY, "date", "step"], keep="last")
    alert, warned = pl.col("actual_alps") >= THRESHOLDS["alert"], pl.col("p_alert") >= WARNING_LEVEL
    judged = alert.is_not_null() & warned.is_not_null()
    return (
        cases.group_by("step")
        .agg(
            outcomes=pl.len(),
            **{name: metric for name, metric in METRICS.items() if name != "mase"},
            hits=(judged & warned & alert).sum(),
            misses=(judged & ~warned & alert).sum(),
            false_alarms=(judged & warned & ~alert).sum(),
            brier=((pl.col("p_alert") - alert.cast(pl.Float64)) ** 2).mean(),
        )
        .sort("step")
    )
