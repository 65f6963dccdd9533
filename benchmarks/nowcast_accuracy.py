"""The nowcast's error on simulated streams and, if their folder is given, on Indian news with late official prices.

python benchmarks/nowcast_accuracy.py [--india FOLDER] [--seeds N]

The folder holds price_sentences.csv (date, source, text) and national_daily.csv (date, commodity, median price).
"""

import argparse
import logging
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import polars as pl

import pricevane
from pricevane.posts.nowcast.simulation import simulate_path, simulate_quotes

FIRST = date(2022, 1, 1)
FIRST_SEED = 10_000  # the model's constants were chosen on lower ones
LAG = 14
BLOCK_DAYS = 60
PLACEBO_DAYS = 45


def simulated(seeds: int) -> pl.DataFrame:
    """480 days, scored after the 90 of training. Official prices stop there, or there is only the first."""
    scores = []
    for per_day, official_days in ((10, 90), (3, 90), (40, 90), (10, 1)):
        for seed in range(FIRST_SEED, FIRST_SEED + seeds):
            path = simulate_path(seed=seed)
            dates = pl.date_range(FIRST, FIRST + timedelta(len(path) - 1), eager=True)
            table = pricevane.nowcast(
                simulate_quotes(path, FIRST, seed=seed, per_day=per_day),
                pl.DataFrame({"date": dates, "commodity": "onion", "price": path}),
                model=["auto", "paper", "iqr", "kde"] if (per_day, official_days) == (10, 90) else ["auto", "paper"],
                official_until=FIRST + timedelta(official_days - 1),
                table="scores",
            )
            scores.append(table.with_columns(per_day=per_day, official_days=official_days, seed=seed))
    paper = pl.col("mape").filter(model="paper").first().over("per_day", "official_days", "seed")
    return (
        pl.concat(scores)
        .filter(pl.col("model") != "without text")
        .with_columns(paper=paper)
        .group_by("per_day", "official_days", "model", maintain_order=True)
        .agg(
            pl.mean("mape", "coverage_80", "coverage_95"),
            worst=pl.max("mape"),
            of_paper=pl.mean("mape") / pl.mean("paper"),
            seeds_under_half=(pl.col("mape") <= pl.col("paper") / 2).mean(),
        )
    )


def india(folder: Path, start: str, end: str) -> None:
    posts, prices = folder / "price_sentences.csv", folder / "national_daily.csv"
    options = {"official_lag": LAG, "as_of": end, "commodity": ["onion", "tomato", "potato"]}
    models = ["auto", "paper", "iqr", "kde", "arima"]
    scores = pricevane.nowcast(posts, prices, model=models, score_from=start, table="scores", **options)
    last = pl.col("mape").filter(model="last official").first().over("commodity")
    shown = ("commodity", "model", "mape", "r", "coverage_80", "coverage_95", "days")
    print(scores.select(*shown, percent_below_last=100 * (1 - pl.col("mape") / last)))

    print("On every calendar day, with the day before's official price where a day has none")
    rows = pricevane.nowcast(posts, prices, **options).with_columns(pl.col("official").forward_fill().over("commodity"))
    errors = rows.filter(pl.col("date") >= date.fromisoformat(start)).select(
        "commodity",
        "date",
        (pl.col("nowcast", "without_text", "last_official") / pl.col("official") - 1).abs() * 100,
    )
    print(errors.drop("date").group_by("commodity", maintain_order=True).mean())
    print(errors.group_by("commodity", pl.col("date").dt.year().alias("year"), maintain_order=True).mean().drop("date"))
    for (commodity,), part in errors.group_by("commodity", maintain_order=True):
        for baseline in ("last_official", "without_text"):
            low, high = gain_interval(part, baseline)
            print(f"{commodity}: {low:.1f}% to {high:.1f}% below {baseline} (90% interval, {BLOCK_DAYS}-day blocks)")

    # A check for leaks: old news should add nothing.
    stale = pricevane.quotes(posts).with_columns(pl.col("time") + timedelta(days=PLACEBO_DAYS))
    placebo = pricevane.nowcast(stale, prices, score_from=start, table="scores", **options)
    print(f"With the news {PLACEBO_DAYS} days late", placebo.pivot("model", index="commodity", values="mape"), sep="\n")


def gain_interval(errors: pl.DataFrame, baseline: str) -> np.ndarray:
    """Errors come in runs, so the bootstrap draws whole blocks of days."""
    blocks = errors.group_by(pl.col("date").cast(pl.Int64) // BLOCK_DAYS, maintain_order=True)
    sums = blocks.agg(pl.sum("nowcast", baseline)).drop("date").to_numpy()
    drawn = sums[np.random.default_rng(0).integers(len(sums), size=(5000, len(sums)))].sum(axis=1)
    return np.percentile(100 * (1 - drawn[:, 0] / drawn[:, 1]), [5, 95])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--india", type=Path, metavar="FOLDER")
    parser.add_argument("--start", default="2017-01-01", help="the first day scored in India")
    parser.add_argument("--end", default="2019-12-31")
    parser.add_argument("--seeds", type=int, default=100, help="0 skips the simulated streams")
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    pl.Config(tbl_rows=-1, tbl_cols=-1, tbl_width_chars=200, float_precision=2, tbl_hide_column_data_types=True)
    if arguments.seeds:
        print("Simulated streams", simulated(arguments.seeds), sep="\n")
    if arguments.india:
        print(f"India, official prices {LAG} days late")
        india(arguments.india, arguments.start, arguments.end)


if __name__ == "__main__":
    main()
