"""TSED's Table 4 on its authors' files, beside no change and the default model.

    python benchmarks/tsed.py FOLDER [--parts authors default table] [--refit N] [--step N]

FOLDER holds corn.csv, soybean.csv and news.xlsx from github.com/ivanfilhoreis/tsed_commodities.

authors: SVR one row ahead on their uncleaned arrays, refitted daily, and no change by their rows.
default: auto with and without news, at every weekday from 30% of the data on.
table: the four regressors with each set of features, at every `--step`th of those weekdays.
"""

import argparse
import logging
from pathlib import Path

import numpy as np
import polars as pl

import pricevane
from pricevane.forecasting.news_tables import wins
from pricevane.models.tsed import Svr

HORIZON, START = 5, 0.3
PAPER_SVR = {"corn": 1.145, "soybean": 1.022}
# The least of each column of Table 4.
PAPER_BEST = {"corn": [1.145, 1.566, 1.888, 2.168, 2.407], "soybean": [0.982, 1.352, 1.646, 1.886, 2.072]}
ERROR = 100 * (pl.col("forecast") / pl.col("actual") - 1).abs()


def show(label, values, digits=3):
    print(f"  {label:<28}", *(f"{value:7.{digits}f}" for value in values), flush=True)


def authors(folder, commodity):
    rows = pl.read_csv(folder / f"{commodity}.csv").sort(pl.col("Date").str.to_date("%m/%d/%y"))
    inputs, close = rows.select("Open", "Close", "High", "Low").to_numpy(), rows["Close"].to_numpy()
    first = int(START * len(close))
    forecasts = [
        Svr().estimator().fit(inputs[:origin], close[1 : origin + 1]).predict(inputs[[origin]])[0]
        for origin in range(first, len(close) - 1)
    ]
    show("SVR, ours and the paper's", [100 * np.abs(forecasts / close[first + 1 :] - 1).mean(), PAPER_SVR[commodity]])
    origins = {step: np.arange(first, len(close) - 2 * step + 1) for step in range(1, HORIZON + 1)}
    show("no change, by rows", [100 * np.abs(close[at] / close[at + step] - 1).mean() for step, at in origins.items()])


def backtest(folder, commodity, **options):
    news = {"news": folder / "news.xlsx", "news_column": {"text": "News"}}
    return pricevane.backtest(folder / f"{commodity}.csv", HORIZON, start=START, table="forecasts", **news, **options)


def by_step(rows, value):
    return rows.group_by("step").agg(value.mean().alias("mean")).sort("step")["mean"].to_numpy()


def show_errors(rows):
    """MAPE of each model and of no change, which is returned."""
    for (model,), own in rows.sort("model").group_by("model", maintain_order=True):
        show(model, by_step(own, ERROR))
    unchanged = by_step(own.with_columns(forecast="last_price"), ERROR)
    show(f"no change, {own['origin'].n_unique()} origins", unchanged)
    return unchanged


def default(folder, commodity, refit, features):
    rows = backtest(folder, commodity, model="auto", features=features, step=1, refit=refit)
    unchanged = show_errors(rows)
    show("best in the paper", PAPER_BEST[commodity])
    rows = rows.filter(pl.col("model") != "auto/ts")
    show("auto over no change", by_step(rows, ERROR) / unchanged, 4)
    for level in (80, 95):
        show(f"coverage of {level}%", by_step(rows, pl.col("actual").is_between(f"lower_{level}", f"upper_{level}")))


def table(folder, commodity, models, refit, step):
    rows = backtest(folder, commodity, model=models, features="ts,tsed,dst", step=step, refit=refit)
    show_errors(rows)
    with pl.Config(tbl_cols=-1, tbl_width_chars=200):
        print(wins(rows.with_columns(series=0), 2).drop("series", "frequency"))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--parts", nargs="+", default=["authors", "default", "table"])
    parser.add_argument("--models", nargs="+", default=["hgbr", "svr", "rf", "bagging"], help="For the table.")
    parser.add_argument("--features", default="ts,tsed", help="For the default model.")
    parser.add_argument("--refit", type=int, default=20, help="Origins between fits. The paper's is 1.")
    parser.add_argument("--step", type=int, default=1, help="Weekdays between the table's origins.")
    given = parser.parse_args()
    logging.disable()
    for commodity in PAPER_SVR:
        if "authors" in given.parts:
            print(f"{commodity}: the authors' arrays")
            authors(given.folder, commodity)
        if "default" in given.parts:
            print(f"{commodity}: MAPE of the default at steps 1 to {HORIZON}, refitted every {given.refit} weekdays")
            default(given.folder, commodity, given.refit, given.features)
        if "table" in given.parts:
            print(f"{commodity}: MAPE at steps 1 to {HORIZON}, refitted every {given.refit * given.step} weekdays")
            table(given.folder, commodity, given.models, given.refit, given.step)


if __name__ == "__main__":
    main()
