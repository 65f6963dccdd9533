"""The objects give what the functions give, and work each thing out once."""

import numpy as np
import polars as pl
import pytest
from markets_data import country
from polars.testing import assert_frame_equal

import pricevane

FRAME = country().with_columns(unit=pl.lit("kg"))
ITEMS = pl.DataFrame({"item": ["Maize"], "quantity": [10], "unit": ["kg"]})


class Counting:
    """Repeats the last price, and counts how often it is asked."""

    runs = 0

    def forecast(self, panel, horizon):
        self.runs += 1
        return pricevane.Prediction(np.repeat(panel.last[:, None], horizon, axis=1))


@pytest.fixture(scope="module")
def prices():
    return pricevane.load(FRAME)


@pytest.mark.parametrize(
    ("function", "method", "options"),
    [
        ("clean", None, {}),
        ("alerts", "outlook", {"horizon": 2, "model": "drift", "months": 3}),
        ("backtest", "backtest", {"horizon": 2, "model": "drift", "origins": 2}),
        ("basket", "basket", {"items": ITEMS, "horizon": 2, "model": "drift"}),
        ("tune", "tune", {"random": 2}),
    ],
)
def test_each_table_is_the_functions_and_is_kept(prices, function, method, options):
    result, function = getattr(prices, method)(**options) if method else prices, getattr(pricevane, function)
    for name in set(function.options["table"].choices) - {"wins", "moves", "terms"}:
        assert_frame_equal(result.table(name), function(FRAME, table=name, **options))
        assert result.table(name) is getattr(result, name.replace("-", "_"))


def test_one_run_of_the_model_serves_every_table_of_an_outlook(prices):
    outlook = prices.outlook(2, model=(model := Counting()))
    for name in outlook.TABLES:
        outlook.table(name)
    assert outlook.basket(ITEMS).costs.height
    assert model.runs == 1
    assert_frame_equal(outlook.forecasts, pricevane.forecast(FRAME, 2, model=model))


def test_one_pass_over_the_origins_serves_every_score(prices):
    record = prices.backtest(2, model=(model := Counting()), origins=3)
    assert all(table.height for table in (record.overall, record.steps, record.series, record.forecasts))
    assert model.runs == 3


def test_daily_prices_are_forecast_by_day_and_judged_by_month():
    days = pl.date_range(pl.date(2024, 1, 1), pl.date(2024, 3, 31), eager=True)
    outlook = pricevane.load(pl.DataFrame({"date": days, "price": 5.0})).outlook(1, model="naive")
    assert outlook.forecasts["frequency"].to_list() == ["day"]
    assert [str(day) for day in outlook.alerts["date"]] == ["2024-03-01", "2024-04-01"]


def test_loaded_prices_are_not_read_again(tmp_path):
    FRAME.write_csv(path := tmp_path / "prices.csv")
    prices = pricevane.load(path)
    path.unlink()
    assert prices.report(tmp_path / "report.html", model="naive").outlook.watch.height
    assert_frame_equal(pricevane.quality(prices), prices.quality)


def test_every_market_can_be_silent():
    assert pricevane.alerts(FRAME, as_of="2040-01", table="silent").height == FRAME["market"].n_unique()


def test_a_notebook_lists_the_tables_and_shows_those_that_are_ready():
    outlook = pricevane.load(FRAME.with_columns(commodity="<b>" + pl.col("commodity"))).outlook(1, model="naive")
    assert ".watch" in outlook._repr_html_()
    assert "<table" not in outlook._repr_html_()
    assert outlook.watch.height
    assert "<table" in outlook._repr_html_()
    assert "<b>Maize" not in outlook._repr_html_()
