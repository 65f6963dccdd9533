"""CPU time and test RMSPE of `tune` beside statsmodels, on Dar es Salaam's wholesale maize.

    python benchmarks/tune_speed.py RATIN_FILE [--windows 4]

`tune` is timed from the series' rows to its table, on all the windows. statsmodels takes minutes, so it is timed on
evenly spaced windows and scaled up. To be fair to it, it fits each distinct model once, on one BLAS thread.
"""

import argparse
import logging
import time
import warnings
from importlib.metadata import version
from itertools import product

import numpy as np
import polars as pl
from statsmodels.tsa.holtwinters import ExponentialSmoothing
from threadpoolctl import threadpool_limits

import pricevane
from pricevane.forecasting.tuning.grid import AXES
from pricevane.forecasting.tuning.search import charge_failures
from pricevane.prices.labels import with_key

TRAIN, TEST, WINDOW, STEP = 692, 1038, 30, 14
SPAN = TRAIN + TEST + WINDOW
WINDOWS = (TEST - WINDOW) // STEP + 1
TRENDS = [("none", False), *product(("add", "mul"), (False, True))]
SEASONS = [("none", 12), *product(("add", "mul"), (12, 365))]


def load(path):
    """The series' last 1,760 days: as rows, and as one price a day with NaN for none."""
    table = pricevane.load(path, frequency="day").cleaned
    rows = with_key(table, table.prices).filter(
        pl.col("market").str.to_lowercase() == "dar es salaam",
        pl.col("commodity").str.to_lowercase() == "maize",
        pl.col("price_type").str.to_lowercase() == "wholesale",
    )
    back = (rows["date"].max() - rows["date"]).dt.total_days()
    rows, back = rows.filter(back < SPAN), back.filter(back < SPAN)
    prices = np.full(SPAN, np.nan)
    prices[SPAN - 1 - back.to_numpy()] = rows["price"].to_numpy()
    return rows.select("date", "market", "commodity", "price"), prices


def statsmodels_window(prices, length):
    """The RMSPE of each distinct setting on the window after the first `length` days; NaN where it fails."""
    seen = np.flatnonzero(~np.isnan(prices[:length]))
    history = np.interp(np.arange(seen[0], seen[-1] + 1), seen, prices[seen])
    actual, scores = prices[length : length + WINDOW], {}
    for (trend, damped), (seasonal, period), boxcox in product(TRENDS, SEASONS, (False, True)):
        try:
            fit = ExponentialSmoothing(
                history,
                trend=None if trend == "none" else trend,
                damped_trend=damped,
                seasonal=None if seasonal == "none" else seasonal,
                seasonal_periods=period,
                use_boxcox=boxcox,
            ).fit()
            path, bias = fit.forecast(length - 1 - seen[-1] + WINDOW)[-WINDOW:], fit.resid.mean()
        except ValueError:
            path, bias = np.full(WINDOW, np.nan), 0
        for remove_bias in (False, True):
            misses = ((path + bias if remove_bias else path) / actual - 1)[~np.isnan(actual)]
            score = 100 * np.sqrt(np.mean(misses**2))
            scores[trend, damped, seasonal, period, boxcox, remove_bias] = score if np.isfinite(score) else np.nan
    return scores


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("ratin", help="RATIN's price file")
    parser.add_argument("--windows", type=int, default=4, choices=range(1, 19), metavar="N", help="how many to sample")
    arguments = parser.parse_args()
    logging.getLogger("pricevane").setLevel(logging.ERROR)
    rows, prices = load(arguments.ratin)

    def tune(train=TRAIN, step=STEP):
        # An earlier row keeps the span whole if its first day has no price. It lies outside every window's history.
        earlier = rows.head(1).with_columns(date=pl.lit(rows["date"].max()) - pl.duration(days=SPAN))
        split = {"train": train, "test": TRAIN + TEST - train, "step": step}
        return pricevane.tune(pl.concat([earlier, rows]), frequency="day", table="settings", **split)

    full, seconds = tune(), []  # the first call compiles
    for _ in range(3):
        started = time.process_time()
        tune()
        seconds.append(time.process_time() - started)
    own_seconds = float(np.median(seconds))

    apart = WINDOWS // arguments.windows
    lengths = range(TRAIN + apart // 2 * STEP, TRAIN + TEST - WINDOW + 1, apart * STEP)
    own = tune(lengths.start, lengths.step)
    assert own["windows"][0] == len(lengths), "the two must be scored on the same windows"
    started = time.process_time()
    with warnings.catch_warnings(), threadpool_limits(1):
        warnings.simplefilter("ignore")
        windows = [statsmodels_window(prices, length) for length in lengths]
    per_window = (time.process_time() - started) / len(lengths)

    settings, scores = list(windows[0]), np.array([list(each.values()) for each in windows])
    charged = charge_failures(scores, np.isnan(scores))
    best, own_best = int(charged.argmin()), own.filter(rank=1).row(0, named=True)
    by_setting = {row[:-1]: row[-1] for row in own.select(*AXES, "charged_score").iter_rows()}
    paired = np.array([by_setting[setting] for setting in settings])
    peer_seconds = per_window * full["windows"][0]
    print(f"statsmodels {version('statsmodels')}; {full['windows'][0]} windows, {len(lengths)} sampled")
    print(f"CPU seconds: tune {own_seconds:.2f}, statsmodels {peer_seconds:.0f} ({per_window:.1f} a window)")
    print(f"Ratio: 1/{peer_seconds / own_seconds:,.0f}")
    print(f"Test RMSPE on the sample; the last price has {own_best['naive_test_rmspe']:.3f}")
    print(f"  tune's best:        {own_best['test_rmspe']:.3f} {tuple(own_best[axis] for axis in AXES)}")
    print(f"  statsmodels' best:  {np.nanmean(scores[:, best]):.3f} {settings[best]}")
    print(f"  median setting:     tune {np.median(paired):.3f}, statsmodels {np.median(charged):.3f}")
    print(f"  tune is no worse in {(paired <= charged).sum()} of {len(settings)} distinct settings")
    print(f"  failed fits:        statsmodels {np.isnan(scores).sum()} of {scores.size}")


if __name__ == "__main__":
    main()
