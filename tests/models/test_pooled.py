"""The pooled models find patterns that are planted, and which the last price cannot know."""

from datetime import date

import numpy as np
import polars as pl
import pytest
from markets_data import country, months, series, walk

import pricevane
from pricevane.prices.holidays import moving_holidays


def skill(prices, horizon, **options):
    return pricevane.backtest(prices, horizon, table="overall", **options)["skill"][0]


@pytest.mark.parametrize("model", ["auto", "pooled", "mlp"])
def test_a_short_series_borrows_its_commoditys_season(model):
    prices = country(96, commodities=["Maize"])
    short = prices.filter((pl.col("market") != "Market 0") | (pl.col("date") >= months(96)[-16]))
    scores = pricevane.backtest(short, 3, model=model, step=1, origins=10, refit=10, table="series")
    assert scores.filter(market="Market 0")["skill"][0] > 0.2


def test_a_covariate_that_leads_prices_is_used():
    rate = walk(121, seed=4)
    prices = pl.concat(series(rate[:-1] * walk(120, seed, step=0.005), f"Market {seed}") for seed in range(12))
    prices = prices.with_columns(pl.col("date").dt.month_end())
    options = {"model": "pooled", "origins": 20, "refit": 20}
    assert skill(prices, 1, covariates=pl.DataFrame({"date": months(120), "rate": rate[1:]}), **options) > 0.4
    assert skill(prices, 1, **options) < 0.15


def test_a_rise_before_a_moving_holiday_is_foreseen():
    weeks = pl.date_range(date(2015, 1, 5), date(2024, 5, 27), "1w", eager=True)
    days_to = (moving_holidays("ID")["Eid al-Fitr"][:, None] - weeks.to_numpy()).astype(int)
    feast = np.where(((days_to >= 0) & (days_to < 21)).any(axis=0), 1.25, 1)
    prices = pl.concat(
        series(feast * walk(len(weeks), seed, 0.005), f"Market {seed}", dates=weeks) for seed in range(4)
    )
    options = {"model": "pooled", "start": "2024-02-25", "step": 1, "refit": 20}
    assert skill(prices, 2, holidays="ID", **options) > skill(prices, 2, **options) + 0.15


def test_one_currencys_inflation_is_not_passed_on_to_another():
    runaway = np.exp(0.3 * np.maximum(np.arange(84) - 80, 0))
    local = country(commodities=["Maize"], currency="ZWL").with_columns(pl.col("price") * np.tile(runaway, 5))
    dollars = country(81, 4, ["Maize"], seed=1, currency="USD")

    def forecast(*tables):
        return pricevane.forecast(pl.concat(tables), 1, as_of="2021-12").filter(currency="USD")["forecast"].to_list()

    assert forecast(local, dollars) == pytest.approx(forecast(dollars), rel=0.06)
