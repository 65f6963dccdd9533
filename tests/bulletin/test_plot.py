from datetime import date

import polars as pl
import pytest
import vl_convert

import pricevane


@pytest.fixture(scope="module")
def prices(monthly):
    return pl.concat([monthly("Dear", last=(1.2, 1.4, 1.6)), monthly("Calm </script>")])


def located(prices):
    return prices.with_columns(latitude=1.5, longitude=33.0, market_id=7)


def drawn(chart):
    """The rows of each of a chart's panels."""
    return [pl.DataFrame(rows) for rows in chart.to_dict(validate=False)["datasets"].values()]


def test_a_forecast_is_drawn_with_its_range_for_each_series(prices):
    forecasts = pricevane.forecast(prices, model="naive")
    chart = pricevane.plot(forecasts.to_pandas())
    for panel, rows in zip(drawn(chart), forecasts.partition_by("market"), strict=True):
        assert panel.select("estimate", "low", "high").rows() == rows.select("forecast", "lower_80", "upper_80").rows()
    picture = vl_convert.vegalite_to_svg(chart.to_dict())
    assert "Calm &lt;/script&gt;, Maize" in picture.replace("\u200b", "")
    assert picture.count("mark-area") == 2
    assert "Calm </script>" not in chart.to_html()
    assert "Calm </script>" not in pricevane.plot(pricevane.quality(prices)).to_html()
    assert len(drawn(pricevane.plot(forecasts, most=1))) == 1


@pytest.mark.parametrize(
    ("make", "column", "part"),
    [
        (lambda prices: pricevane.clean(prices), "price", "observed"),
        (lambda prices: pricevane.alerts(prices, model="naive"), "alert_price", "reference"),
        (lambda prices: pricevane.alerts(prices, model="naive", table="watch"), "risk", "value"),
        (lambda prices: pricevane.forecast(located(prices), horizon=1, model="naive"), "forecast", "value"),
        (lambda _: pl.DataFrame({"date": [date(2026, 5, 1), date(2026, 5, 2)], "posts": [4, 2]}), "posts", "observed"),
        (lambda prices: pricevane.changes(prices), "change_3m", "value"),
        (lambda prices: pricevane.quality(prices), "dqi", "value"),
        (lambda prices: pricevane.backtest(prices, model="naive", origins=2, table="steps"), "mape", "value"),
        (
            lambda _: pl.DataFrame({"month": [date(2026, 5, 1), date(2026, 6, 1)], "predicted": [1, 2]}),
            "predicted",
            "observed",
        ),
        (lambda _: pl.DataFrame({"word": ["up", "up"], "idf": [1.5, 2]}), "idf", "value"),
    ],
)
def test_each_kind_of_table_shows_its_main_column(prices, make, column, part):
    table = make(prices)
    assert [value for panel in drawn(pricevane.plot(table)) for value in panel[part]] == table[column].to_list()


def test_a_list_with_no_measure_is_counted(prices, monthly):
    stale = pricevane.forecast(located(pl.concat([prices, monthly("Gone", ago=12)])), model="naive", table="stale")
    assert drawn(pricevane.plot(stale))[0].select("name", "value").rows() == [("2025-06-01", 1)]


def test_quotations_and_articles_are_summed_up():
    days = [date(2026, 1, 5)] * 4 + [date(2026, 6, 9)]
    quotes = pl.DataFrame(
        {"id": range(5), "time": days, "price": [1, 2, 9, 500, 4], "status": ["accepted"] * 3 + ["repeat", "accepted"]}
    )
    assert drawn(pricevane.plot(quotes))[0]["observed"].to_list() == [2, 4]
    (months,) = drawn(pricevane.plot(pl.DataFrame({"id": range(5), "date": days, "sentiment": [0.0, 1, 1, 1, 0.5]})))
    assert (months["observed"].to_list(), months["tip"][0][:10]) == ([0.75, 0.5], "2026-01-01")


@pytest.mark.parametrize(
    ("given", "message"),
    [("forecast.csv", "given a str"), (pl.DataFrame({"a": []}), "no rows"), (pl.DataFrame({"a": ["b"]}), "no numbers")],
)
def test_what_cannot_be_drawn_is_refused(given, message):
    with pytest.raises(pricevane.InputError, match=message):
        pricevane.plot(given)
