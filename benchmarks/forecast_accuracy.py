"""The headline forecast figure, from WFP's public price files.

    python benchmarks/forecast_accuracy.py wfp_food_prices_*.csv [--model ets] [--until 2023-06]

The files are on the Humanitarian Data Exchange, one for each country ("Djibouti - Food Prices"; WFP, CC BY-IGO).

Each file is cut 6, 11, 16, 21 and 26 months before its last month. pricevane gets all rows up to the cut, entry errors
included, and forecasts six months. Up to 100 series are scored at each cut, of those with 24 prices and a price in that
month. Outcomes are the file's own prices. One that is over five times from the last price is not scored.

error: the mean absolute log error, over that of repeating the last price. Below 1 is better than no change.
pinball: the mean quantile loss in log price, times 100, over the median and the four bounds.
cover_80, cover_95: the share of outcomes inside each interval.
"""

import argparse
import logging
import zlib
from datetime import date
from pathlib import Path

import polars as pl

import pricevane

SERIES = ["market", "commodity", "unit", "price_type", "currency"]
LEVELS = {"lower_95": 0.025, "lower_80": 0.1, "forecast": 0.5, "upper_80": 0.9, "upper_95": 0.975}
MONTHS_BACK = (6, 11, 16, 21, 26)
HORIZON, FEWEST_PRICES, MOST_SERIES, ENTRY_ERROR = 6, 24, 100, 5
ROUNDING = 1e-9  # a fixed price can lie exactly on its bound


def read_wfp(path, until):
    """Read without pricevane, so that its cleaning cannot choose the outcomes. The HXL tag row has no date."""
    rows = pl.read_csv(path, infer_schema=False).rename({"pricetype": "price_type"})
    return (
        rows.with_columns(
            pl.col("date").str.to_date("%Y-%m-%d", strict=False).dt.month_start(),
            pl.col("price").cast(pl.Float64, strict=False),
        )
        .filter(pl.col("date") <= until, pl.col("price") > 0, pl.col("priceflag") != "forecast")
        .group_by(*SERIES, "date")
        .agg(pl.median("price"), pl.first("admin1", "category", "latitude", "longitude"))
        .sort("date", *SERIES)
    )


def scored_series(history, cut):
    """With their last price. A checksum of the labels picks them, so that every run picks the same."""
    last = history.filter(pl.len().over(SERIES) >= FEWEST_PRICES, pl.col("date") == cut).select(*SERIES, last="price")
    checksums = [zlib.crc32("|".join(labels).encode()) for labels in last.select(SERIES).iter_rows()]
    return last.sort(pl.Series(checksums, dtype=pl.Int64)).head(MOST_SERIES)


def forecasts_beside_outcomes(prices, model):
    for back in MONTHS_BACK:
        cut = prices.select(pl.col("date").max().dt.offset_by(f"-{back}mo")).item()
        history = prices.filter(pl.col("date") <= cut)
        ahead = prices.filter(pl.col("date").is_between(cut, pl.lit(cut).dt.offset_by(f"{HORIZON}mo"), closed="right"))
        outcomes = ahead.join(scored_series(history, cut), on=SERIES)
        outcomes = outcomes.filter((pl.col("price") / pl.col("last")).is_between(1 / ENTRY_ERROR, ENTRY_ERROR))
        if outcomes.height:
            made = pricevane.forecast(history, horizon=HORIZON, model=model, frequency="month", as_of=cut)
            yield outcomes.join(made.select(*SERIES, "date", *LEVELS), on=[*SERIES, "date"], how="left")


def scores(rows):
    """A missing forecast is counted, and scored as the last price."""
    miss = {name: (pl.col("price") / pl.coalesce(name, "last")).log() for name in (*LEVELS, "last")}
    losses = [(miss[name] * (level - (miss[name] < 0))).mean() for name, level in LEVELS.items()]
    return rows.select(
        outcomes=pl.len(),
        missing=pl.col("forecast").null_count(),
        error=miss["forecast"].abs().mean() / miss["last"].abs().mean(),
        pinball=100 * pl.mean_horizontal(losses),
        **{
            f"cover_{size}": ((miss[f"lower_{size}"] > -ROUNDING) & (miss[f"upper_{size}"] < ROUNDING)).mean()
            for size in (80, 95)
        },
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--model", default="auto")
    parser.add_argument("--until", default="2100-01", metavar="YYYY-MM", help="Leave out the months after this one.")
    arguments = parser.parse_args()
    logging.getLogger("pricevane").setLevel(logging.ERROR)
    countries = []
    for path in arguments.files:
        prices = read_wfp(path, date.fromisoformat(f"{arguments.until}-01"))
        cuts = list(forecasts_beside_outcomes(prices, arguments.model)) if prices.height else []
        if not cuts:
            print(f"{path.name}: left out, since no series can be scored.")
            continue
        countries.append(scores(pl.concat(cuts)))
        print(f"{path.name}, to {prices['date'].max():%Y-%m}: {in_words(countries[-1])}", flush=True)
    if countries:
        overall = pl.concat(countries).select(
            pl.col("outcomes", "missing").sum(), pl.col("error").log().mean().exp(), pl.col("^cover_.*$").mean()
        )
        print(f"All {len(countries)}, with the geometric mean of the errors: {in_words(overall)}")


def in_words(figures):
    return ", ".join(f"{name} {round(value, 3)}" for name, value in figures.row(0, named=True).items())


if __name__ == "__main__":
    main()
