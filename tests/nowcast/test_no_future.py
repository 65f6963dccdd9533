"""A day's row depends on nothing that came later."""

import numpy as np
import polars as pl
import pytest
from nowcast.made_up import FIRST, day, joined, noon, official
from polars.testing import assert_frame_equal

import pricevane
from pricevane.posts.nowcast.simulation import simulate_path, simulate_posts

DAYS, HISTORY = 110, 420
CASES = [*(("auto", seed) for seed in range(5)), *((model, 5) for model in ("paper", "iqr", "kde", "arima"))]


def posted(author, times, text):
    return pl.DataFrame({"time": [noon(each) for each in times], "author": author, "text": text})


@pytest.mark.parametrize(("model", "seed"), CASES)
def test_the_future_changes_nothing(model, seed):
    random = np.random.default_rng(seed)
    lag, cut = int(random.integers(0, 15)), int(random.integers(5 if seed % 2 == 0 else 60, 100))
    path = simulate_path(HISTORY + DAYS, seed=seed)
    prices = official(path, first=-HISTORY).filter(random.random(len(path)) < 0.8)
    posts = simulate_posts(path[HISTORY:], FIRST, seed=seed, per_day=4).drop("id")
    past = posts.filter(pl.col("time").dt.date() <= day(cut))

    # Later on, the busiest authors turn into bots, old posts are copied, and the official prices go wild.
    busiest = past["author"].value_counts().sort("count", "author")["author"][-3:]
    future = joined(
        posts.filter(pl.col("time").dt.date() > day(cut)),
        *(posted(author, [cut + 1] * 400, "Onion is selling at Rs 99 per kg, order now") for author in busiest),
        past.with_columns(time=pl.lit(noon(cut + 2)), author=pl.lit("copier")),
    )
    late = pl.col("date") > day(cut - lag)
    wild = prices.with_columns(
        pl.when(late).then(pl.col("price") * random.lognormal(1, 1, prices.height)).otherwise("price")
    )
    options = {"model": model, "official_lag": lag, "train_days": 30, "rules": "paper" if seed == 3 else "auto"}

    then = pricevane.nowcast(past, prices.filter(~late), as_of=day(cut), **options).drop("official")
    everything = joined(future, past).sample(fraction=1, shuffle=True, seed=seed)
    now = pricevane.nowcast(everything, wild, **options).drop("official")
    assert then["quotes"].sum() > 0
    assert now["date"].max() > day(cut)
    assert_frame_equal(now.filter(pl.col("date") <= day(cut)), then, rel_tol=1e-9)

    if model == "auto":
        table = pricevane.quotes(everything, rules=options["rules"])
        assert_frame_equal(
            pricevane.nowcast(table, wild, **options).drop("official").head(then.height), then, rel_tol=1e-9
        )


def test_an_official_price_counts_from_the_day_it_is_known():
    path = simulate_path(DAYS)
    posts, prices = simulate_posts(path, FIRST, per_day=2), official(path)
    raised = prices.with_columns(pl.col("price") * (1 + 0.2 * (pl.col("date") == day(50))))
    before, after = (pricevane.nowcast(posts, each, official_lag=14) for each in (prices, raised))
    assert before.filter(before["nowcast"] != after["nowcast"])["date"][0] == day(64)
