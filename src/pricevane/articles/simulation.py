"""Simulated articles and a simulated CPI, for the demo and for tests. Nothing here is real."""

from datetime import date, timedelta
from random import Random

import numpy as np
import polars as pl

from pricevane.prices.calendar import MONTH

# Each basket's weight in the headline, its season and its surprises (in percent a month), and its goods.
_BASKETS = {
    "food": (0.5, 0.8, 0.9, ["Maize", "Rice", "Onion", "Tomato", "Sugar", "Milk", "Cooking oil", "Potato"]),
    "fuel": (0.2, 0.2, 1.2, ["Petrol", "Diesel", "Kerosene", "Charcoal"]),
    "clothing": (0.3, 0.3, 0.2, ["Clothing", "Footwear", "Fabric"]),
}
_HEADLINES = {
    1: ["{} prices climb in {}", "{} gets dearer in {}", "{} shortage worries {}", "{} hits a 3-month high in {}"],
    -1: ["{} prices ease in {}", "{} turns cheaper in {}", "{} supplies improve in {}", "{} erases gains in {}"],
}
_TOWNS = ["Northgate", "Eastmere", "Southfield", "Westbrook", "Midvale", "Lakeside", "Hillcrest"]
_TREND = 0.4


def simulate_news(
    months: int = 60, per_month: int = 90, *, end: date = date(2025, 6, 1), informative: bool = True, seed: int = 0
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Articles (`date`, `title`, `text`) to the 10th of month `end`, and the CPI as it stood then, a column a basket.

    Articles from the 20th to the 10th lean the way of that month's surprise, unless they are not `informative`.
    """
    random, draws = np.random.default_rng(seed), Random(seed)
    numbers = np.arange(-months - 59, 1) + MONTH.period(end)
    closes: list[date] = (MONTH.starts(numbers) + 9).tolist()
    rows, indices = [], {}
    for place, (basket, (_, season, spread, goods)) in enumerate(_BASKETS.items()):
        surprise = random.normal(size=len(numbers))
        changes = _TREND + season * np.sin(2 * np.pi * numbers / 12 + place) + spread * surprise
        indices[basket] = 100 * np.cumprod(1 + changes / 100)
        mood = 0.8 * (surprise if informative else random.normal(size=len(numbers)))
        mood += 0.6 * random.normal(size=len(numbers))
        for close, lean in zip(closes[-months:], mood[-months:], strict=True):
            for _ in range(per_month // len(_BASKETS)):
                sign = 1 if draws.random() < 1 / (1 + np.exp(-lean)) else -1
                good, town, headline = (draws.choice(each) for each in (goods, _TOWNS, _HEADLINES[sign]))
                percent, age = draws.randrange(2, 15), draws.randrange(19)
                text = f"The price of {good.lower()} {'rose' if sign > 0 else 'fell'} {percent}% in {town}. Simulated."
                rows.append((close - timedelta(age), headline.format(good, town), text))
    indices["headline"] = sum(weight * indices[basket] for basket, (weight, *_) in _BASKETS.items())
    cpi = pl.DataFrame({"date": MONTH.starts(numbers), **indices}).with_columns(pl.exclude("date").round(2))
    return pl.DataFrame(rows, ["date", "title", "text"], orient="row").sort(pl.all()), cpi.head(-2)
