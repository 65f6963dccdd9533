"""Simulated prices for the tests of tuning and of the single-series models."""

from datetime import date

import numpy as np
import polars as pl

from pricevane.prices.calendar import MONTH
from pricevane.prices.panel import GROUPS, Panel


def seasonal_walk(length, seed, *, amplitude=0.2, period=12, drift=0.0, step=0.01, noise=0.01):
    random, times = np.random.default_rng(seed), np.arange(length)
    walk = np.cumsum(random.normal(drift, step, length)) + random.normal(0, noise, length)
    return 100 * np.exp(walk + amplitude * np.sin(2 * np.pi * times / period))


def panel_of(*rows, frequency=MONTH):
    return Panel(np.array(rows, dtype=float), frequency, 600, *[np.arange(len(rows))] * len(GROUPS))


def rows_of(frequency=MONTH, start=date(2010, 1, 1), **markets):
    """A long table of prices that all begin at `start`. NaN leaves a row out."""
    frames = [
        pl.DataFrame({"market": market, "commodity": "Maize", "price": np.asarray(prices, float)}).with_columns(
            frequency.dates(frequency.period(start) + np.arange(len(prices)))
        )
        for market, prices in markets.items()
    ]
    return pl.concat(frames).drop_nans("price")
