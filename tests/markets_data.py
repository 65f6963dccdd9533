"""Simulated price tables for tests."""

from datetime import date

import numpy as np
import polars as pl


def months(count, start=date(2015, 1, 1)):
    return pl.date_range(start, pl.Series([start]).dt.offset_by(f"{count - 1}mo")[0], "1mo", eager=True)


def series(prices, market="Alpha", commodity="Maize", dates=None, **labels):
    """One series. NaN is a gap."""
    prices = np.asarray(prices, dtype=float)
    frame = pl.DataFrame({"date": months(len(prices)) if dates is None else dates, "price": prices})
    named = {"market": market, "commodity": commodity, **labels}
    return frame.drop_nans("price").with_columns(pl.lit(value).alias(name) for name, value in named.items())


def walk(count, seed=0, step=0.04, drift=0.0):
    return 100 * np.exp(np.cumsum(np.random.default_rng(seed).normal(drift, step, count)))


def country(count=84, markets=5, commodities=("Maize", "Beans", "Rice"), seed=0, **labels):
    """Markets that share each commodity's season and shocks, and stray from them for a few months at a time."""
    rng = np.random.default_rng(seed)
    frames = []
    for number, commodity in enumerate(commodities):
        common = np.cumsum(rng.normal(0.003, 0.025, count)) + 0.12 * np.sin(2 * np.pi * np.arange(count) / 12 + number)
        for market in range(markets):
            stray = np.convolve(rng.normal(0, 0.04, count), 0.5 ** np.arange(8))[:count]
            prices = rng.uniform(80, 120) * np.exp(common + stray)
            frames.append(series(prices, f"Market {market}", commodity, **labels))
    return pl.concat(frames)
