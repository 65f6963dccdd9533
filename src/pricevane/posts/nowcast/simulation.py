"""Simulated posts with the paper's traits: a quarter of them credible, several modes, silent days and a spike."""

from collections.abc import Sequence
from datetime import date

import numpy as np
import polars as pl

from pricevane.prices.arrays import Floats, Integers

AUTHORS = 400
# What the other three quarters quote: the price of half a kilo, of 100 g or of two kilos, a dish, or anything.
MODES = {"half": 0.25, "tenth": 0.1, "double": 0.1, "dish": 0.3, "anything": 0.25}
OPENINGS = ("", "Just back from shopping. ", "Shopping done. ", "For the record, ", "Good morning all. ", "Well, ")
SENTENCES = (
    "{commodity} is selling at {amount} per kg",
    "paid {amount} a kg for {commodity} today",
    "the price of {commodity} is {amount} per kilo here",
    "{commodity} costs {amount}/kg at our stall",
    "bought {commodity} at {amount} per kg this morning",
)
CHATTER = ("Rain again today", "Stuck in traffic", "What a match that was", "Off to see my aunt", "Power is back")
_SYLLABLES = ("ba", "de", "fi", "go", "hu", "ja", "ke", "lo", "mu", "ne", "po", "ru", "sa", "ti", "vo", "zu")


def simulate_path(days: int = 480, *, seed: int = 0, start: float = 40.0, spike: float = 3.0) -> Floats:
    """A wandering daily price which, in its second half, rises `spike`-fold in 1 to 25 days and comes down slowly."""
    random = np.random.default_rng([seed, 0])
    onset = random.uniform(0.5, 0.7) * days
    corners = onset + np.cumsum([0, random.integers(1, 26), random.integers(5, 30), random.integers(20, 60)])
    walk = np.cumsum(np.append(0, random.normal(0, random.uniform(0.005, 0.02), days - 1)))
    return np.asarray(start * np.exp(walk + np.log(spike) * np.interp(np.arange(days), corners, [0, 1, 1, 0])))


def simulate_quotes(
    path: Sequence[float] | Floats,
    first: date,
    commodity: str = "onion",
    *,
    seed: int = 0,
    per_day: float = 10.0,
    credible: float = 0.25,
    noise: float = 0.06,
) -> pl.DataFrame:
    """Quotations of a daily price, as `quotes` would list them, with the truth about each in `credible`."""
    prices, random = np.asarray(path, float), np.random.default_rng([seed, 1])
    # Talk surges as prices rise, and a fifth of the days, some of them in long spells, have none.
    rise = np.log(prices) - np.log(prices[np.maximum(np.arange(len(prices)) - 7, 0)])
    rate = per_day * np.exp(np.clip(3 * rise, -1, 1.5)) * random.gamma(2, 0.5, len(prices))
    spells = np.convolve(random.random(len(prices)) < 0.008, np.ones(10))[: len(prices)]
    day = np.repeat(np.arange(len(prices)), random.poisson(rate * (spells == 0) * (random.random(len(prices)) > 0.12)))
    count = len(day)
    care = random.beta(1.2 * credible, 1.2 * (1 - credible), AUTHORS)
    followers = np.exp(random.normal(5 + 2 * care, 1.5)).astype(np.int64)
    activity = 1 / np.arange(10, AUTHORS + 10)
    author = random.choice(AUTHORS, count, p=activity / activity.sum())
    truthful = random.random(count) < care[author]
    price, dish = prices[day], prices[0] * random.uniform(0.3, 2.5)
    others = np.stack(
        [price / 2, price / 10, price * 2, np.full(count, dish), prices[0] * random.lognormal(0, 1, count)]
    )
    other = others[random.choice(len(MODES), count, p=list(MODES.values())), np.arange(count)]
    quoted = np.where(truthful, price, other) * random.lognormal(0, noise, count)
    step = 10 ** (np.floor(np.log10(quoted)) - 1)  # people give two figures
    return (
        pl.DataFrame(
            {
                "time": _waking_times(random, first, day),
                "author": pl.Series([f"simulated-{each}" for each in author], dtype=pl.String),
                "followers": followers[author],
                "price": (np.round(quoted / step) * step).round(4),
                "credible": truthful,
            }
        )
        .with_columns(commodity=pl.lit(commodity), unit=pl.lit("kg"), status=pl.lit("accepted"))
        .sort("time", "author")
    )


def simulate_posts(
    path: Sequence[float] | Floats,
    first: date,
    commodity: str = "onion",
    *,
    currency: str = "Rs",
    seed: int = 0,
    per_day: float = 10.0,
    credible: float = 0.25,
) -> pl.DataFrame:
    """Posts (`id time author followers text`) in English about a daily price, among about as many about nothing."""
    quotes = simulate_quotes(path, first, commodity, seed=seed, per_day=per_day, credible=credible)
    random = np.random.default_rng([seed, 2])

    def pick(choices: Sequence[str]) -> str:
        return choices[int(random.integers(len(choices)))]

    def signed(text: str) -> str:
        """Real posts seldom match word for word, and those that do are taken for copies."""
        return f"{text[0].upper()}{text[1:]}. Greetings to {''.join(pick(_SYLLABLES) for _ in range(4)).title()}"

    amounts = (f"{currency} {price:.2f}".removesuffix(".00") for price in quotes["price"].clip(0.01))
    texts = [signed(pick(OPENINGS) + pick(SENTENCES).format(commodity=commodity, amount=each)) for each in amounts]
    people = quotes.select("time", "author", "followers")
    # Other talk goes on when nobody quotes a price; days with no post at all would look like a collector's outage.
    day = np.repeat(np.arange(len(path)), random.poisson(per_day, len(path)))
    chatter = people[random.integers(people.height, size=len(day))].with_columns(
        time=_waking_times(random, first, day), text=pl.Series([signed(pick(CHATTER)) for _ in day], dtype=pl.String)
    )
    posts = pl.concat([people.with_columns(text=pl.Series(texts, dtype=pl.String)), chatter]).sort("time", "text")
    return posts.select(pl.format("simulated-{}-{}", pl.lit(commodity), pl.int_range(pl.len())).alias("id"), pl.all())


def _waking_times(random: np.random.Generator, first: date, day: Integers) -> pl.Series:
    seconds = day * 86_400 + random.integers(6 * 3600, 22 * 3600, len(day))
    return pl.Series((np.datetime64(first, "s") + seconds).astype("datetime64[us]"))
