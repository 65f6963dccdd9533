from datetime import date

import numpy as np
import polars as pl
import pytest

PLACES = ["Arua", "Gulu", "Lira", "Mbale", "Jinja", "Soroti", "Kabale", "Hoima"]


def simulate(count=120, seed=0, pull=0.0, stir=0.0):
    """Simulated prices and news. A day's tone moves the next price by `pull`; a busy day adds `stir` to its spread."""
    rng = np.random.default_rng(seed)
    days = np.busday_offset(date(2021, 1, 4), np.arange(count))
    tone, busy = rng.choice([-1, 0, 1], count), rng.random(count) < 0.25
    changes = rng.normal(0, 0.01 + stir * np.roll(busy, 1)) + pull * np.roll(tone, 1)
    close = 5 * np.exp(changes.cumsum())
    opening = close * np.exp(rng.normal(0, 0.005, count))
    prices = pl.DataFrame({"Date": days, "Open": opening, "High": close * 1.02, "Low": close * 0.97, "Close": close})
    told = {1: "Maize prices rise in {} after crop losses", -1: "Maize prices fall in {} on good rains and more rain"}
    articles = [
        (day, told[each].format(f"{rng.choice(PLACES)} {day}")) for day, each in zip(days, tone, strict=True) if each
    ]
    articles += [(day, f"Traders meet in {place} on {day}") for day in days[busy] for place in PLACES]
    when, texts = zip(*articles, strict=True)
    return prices, pl.DataFrame({"date": np.array(when), "text": texts}).sort("date", maintain_order=True)


@pytest.fixture(name="simulate")
def simulate_fixture():
    return simulate
