"""Two views of a backtest with news: TSED's Tables 5 and 6."""

from datetime import date

import numpy as np
import polars as pl

from pricevane.forecasting.outside import DailyNews
from pricevane.prices.calendar import FREQUENCIES
from pricevane.text.keywords import NO_NEWS

# What the authors' analysis counts as an error of 0%.
EXACT = 0.001
COMPARED = ("ts", "tsed")
MOST_HEADLINES = 5
_miss = (pl.col("forecast") / pl.col("actual") - 1).abs()


def wins(forecasts: pl.DataFrame, decimals: int) -> pl.DataFrame:
    """For each series and step, how often the best model on prices alone and the best with news beat each other.

    Forecasts are first rounded to `decimals`, so that those a trader could not tell apart are equal.
    """
    by = ("series", "frequency", "step")

    def best(features: str) -> pl.DataFrame:
        rows = forecasts.filter(pl.col("model").str.ends_with(f"/{features}")).with_columns(mape=100 * _miss)
        ranked = rows.group_by(*by, "model").agg(pl.mean("mape")).sort("mape", "model")
        chosen = rows.drop("mape").join(ranked.unique(by, keep="first"), on=[*by, "model"])
        return chosen.with_columns(pl.col("forecast").round(decimals)).select(
            *by,
            "origin",
            pl.col("model").str.strip_suffix(f"/{features}").alias(f"{features}_model"),
            pl.col("mape").alias(f"{features}_mape"),
            _miss.alias(features),
        )

    ts, tsed = pl.col("ts"), pl.col("tsed")
    pairs = best("ts").join(best("tsed"), on=[*by, "origin"])
    counts = pairs.group_by(*by, "ts_model", "tsed_model", "ts_mape", "tsed_mape").agg(
        ts_better=(ts < tsed).sum(),
        tsed_better=(tsed < ts).sum(),
        equal=(ts == tsed).sum(),
        ts_exact=((ts < EXACT) & (ts < tsed)).sum(),
        tsed_exact=((tsed < EXACT) & (tsed < ts)).sum(),
    )
    return counts.sort(by)


def moves(forecasts: pl.DataFrame, rows: pl.DataFrame, news: DailyNews, abrupt: float) -> pl.DataFrame:
    """Each next-period change of `abrupt` usual changes or more, beside the news before it and each model's forecast.

    `rows` are the raw prices, for the day's open.
    """
    size = (pl.col("actual") - pl.col("last_price")).abs()
    found = forecasts.filter(pl.col("step") == 1, size > 0, size >= abrupt * pl.col("usual_change"))
    opening = pl.col("open") if "open" in rows else pl.lit(None, pl.Float64)
    intraday = pl.when(opening > 0).then(100 * (pl.col("price") / opening - 1)).mean()
    days = rows.group_by("series", "date").agg(intraday=intraday)
    origins = found.select("frequency", "origin").unique()
    said = pl.DataFrame(
        [(*each, *_said(news, *each)) for each in origins.iter_rows()],
        schema={**origins.schema, "news_date": pl.Date, "headlines": pl.String, "keywords": pl.String},
        orient="row",
    )
    return (
        found.join(said, on=origins.columns)
        .join(days, on=["series", "date"], how="left")
        .select(
            "series",
            "news_date",
            "headlines",
            "date",
            (100 * (pl.col("actual") / pl.col("last_price") - 1)).alias("change"),
            pl.when(pl.col("frequency").is_in(["day", "weekday"])).then("intraday"),
            "keywords",
            *("model", "origin", "last_price", "actual", "forecast"),
            (100 * _miss).alias("error"),
        )
        .sort("series", "date", "model")
    )


def _said(news: DailyNews, frequency: str, origin: date) -> tuple[date | None, str | None, str]:
    """The last day with news in an origin's period, that period's headlines, and its keywords as `rains(3)`."""
    assert news.totals.keywords is not None
    assert news.headlines is not None
    calendar, day = FREQUENCIES[frequency], np.datetime64(origin)
    start, stop = np.searchsorted(news.days, np.append(calendar.starts(calendar.periods([day])), day + 1))
    if start == stop:
        return None, None, NO_NEWS
    counts = sorted(zip(news.keywords, news.totals.keywords[start:stop].sum(axis=0), strict=True))
    headlines = " | ".join(news.headlines[int(start) : int(stop)].explode().drop_nulls().tail(MOST_HEADLINES))
    return news.days[stop - 1].item(), headlines, ", ".join(f"{name}({count:.0f})" for name, count in counts if count)
