"""Small simulated price tables."""

from datetime import date, timedelta

import numpy as np
import polars as pl

import pricevane


def months(count, start="2018-01", step=1):
    return ((np.datetime64(start) + step * np.arange(count)).astype("M8[D]") + 14).tolist()


def days(count, start=date(2024, 1, 1), step=1):
    return [start + timedelta(step * each) for each in range(count)]


def walk(count=48, seed=0, level=500.0, noise=0.03):
    return level * np.exp(np.random.default_rng(seed).normal(0, noise, count).cumsum())


def series(prices, dates=None, **labels):
    labels = {"country": "Aland", "market": "A", "commodity": "Maize", "unit": "KG", "currency": "ALD"} | labels
    frame = pl.DataFrame({"date": dates or months(len(prices)), "price": np.asarray(prices, float)})
    return frame.with_columns(**{name: pl.lit(value) for name, value in labels.items()})


def market_prices(markets=6, count=48):
    """One row for each market: a shared walk, and a little noise of its own."""
    return walk(count) * np.exp(np.random.default_rng(1).normal(0, 0.02, (markets, count)))


def country(markets, goods, count=48):
    """Prices by market, good and month."""
    shared = np.array([walk(count, seed=good) for good in range(goods)])
    return shared * np.exp(np.random.default_rng(1).normal(0, 0.02, (markets, goods, count)))


def panel(prices, **labels):
    return pl.concat(series(row, market="ABCDEFGHIJKL"[number], **labels) for number, row in enumerate(prices))


def cleaned(frame, market="A", **options):
    return pricevane.clean(frame, **options).filter(pl.col("market") == market)


def flags(table):
    return {number: flag for number, flag in enumerate(table["flag"]) if flag}
