import logging
from datetime import date

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from small_ensembles import small_ensembles  # noqa: F401  (a fixture)

import pricevane


def both(prices, news):
    options = {"model": "auto", "start": "90%", "step": 1, "refit": 100, "table": "overall"}
    return pricevane.backtest(prices, 1, news=news, features="ts,tsed", **options).rows(named=True)


def test_telling_news_moves_the_median(simulate):
    without, with_news = both(*simulate(250, pull=0.02))
    assert with_news["mape"] < 0.8 * without["mape"]


def test_busy_days_widen_the_intervals(simulate, caplog):
    prices, news = simulate(500, stir=0.04)
    counts = prices.join(news.group_by(Date="date").len(), on="Date").sort("Date")
    widths = []
    for busy in (False, True):
        day = counts.filter((pl.col("len") > 5) == busy)["Date"][-1]
        with caplog.at_level(logging.INFO):
            rows = [pricevane.forecast(prices, 1, as_of=day, news=each) for each in (None, news)]
        widths.append(np.divide(*((each["upper_80"] - each["lower_80"])[0] for each in rows[::-1])))
    assert widths[0] < 0.9
    assert widths[1] > 1.5
    assert "used for the intervals" in caplog.text


def test_alerts_rest_on_the_forecast_that_the_news_moved():
    random, months = np.random.default_rng(0), pl.date_range(date(1995, 1, 1), date(2024, 12, 1), "1mo", eager=True)
    ways = random.choice([-1, 1], len(months))
    changes = 0.05 * np.append(0, ways[:-1]) + random.normal(0, 0.01, len(months))
    prices = pl.DataFrame({"date": months, "commodity": "Maize", "price": 100 * np.exp(changes.cumsum())})
    texts = [f"Maize prices {'surge' if way > 0 else 'plunge'} in district {at}" for at, way in enumerate(ways)]
    news = pl.DataFrame({"date": months, "text": texts})
    with_news, without = (pricevane.alerts(prices, 1, news=each)["price"] for each in (news, None))
    assert with_news[1] == pytest.approx(pricevane.forecast(prices, 1, news=news)["forecast"].item())
    assert ways[-1] * np.log(with_news[1] / without[1]) > 0.02


def test_idle_news_changes_nothing_and_a_random_walk_keeps_its_last_price(simulate, caplog):
    prices, news = simulate(600)
    with caplog.at_level(logging.INFO):
        found = pricevane.forecast(prices, 3, news=news)
    assert_frame_equal(found, pricevane.forecast(prices, 3), check_exact=True)
    assert "not used" in caplog.text
    assert found["forecast"].to_numpy() == pytest.approx(prices["Close"][-1], rel=3e-4)


@pytest.mark.parametrize(
    ("model", "seed"), [("auto", 0), ("auto", 1), ("svr", 0), ("svr", 1), ("hgbr", 2), ("rf", 3), ("bagging", 4)]
)
def test_later_news_and_prices_change_nothing(simulate, model, seed):
    prices, news = simulate(160, seed, pull=0.03)
    origin = prices.filter(pl.col("Date").dt.weekday() == 1 + seed % 4)["Date"][-3 - seed]
    other_prices, other_news = simulate(160, seed + 9, stir=0.1)
    other_news = other_news.with_columns(pl.col("text") + " Record exports surge; prices soar.")

    def run(prices, news):
        options = {"start": origin - np.timedelta64(7, "D").item(), "origins": 2, "step": 5, "refit": 1 + seed % 2}
        options |= {"features": "ts,tsed,dst", "news_window": 1 + seed, "table": "forecasts"}
        return pricevane.backtest(prices, 3, model=model, news=news, **options).drop("actual")

    def spliced(past, future, day):
        return pl.concat([future.filter(pl.col(day) > origin), past.filter(pl.col(day) <= origin)])

    found = run(prices, news)
    assert found["origin"].max() == origin
    changed = run(spliced(prices, other_prices, "Date"), spliced(news, other_news, "date"))
    assert_frame_equal(found, changed, check_exact=True)
    # The news is in use, so a leak would have shown.
    assert not found.filter(model=f"{model}/ts")["forecast"].equals(found.filter(model=f"{model}/tsed")["forecast"])
