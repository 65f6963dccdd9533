from datetime import date

import numpy as np
import polars as pl
import pytest

import pricevane
from pricevane.bulletin import words

RISE = (1.2, 1.4, 1.6)


@pytest.fixture
def priced(monthly):
    """A series that ends in June 2026 with these prices."""

    def series(market, prices, commodity="Maize"):
        rows = monthly(market, commodity, months=len(prices))
        return rows.with_columns(price=pl.Series(prices, dtype=pl.Float64)).drop_nulls("price")

    return series


def test_a_price_that_stays_dear_is_no_all_clear(page_of, priced):
    first = page_of(pl.concat(priced(name, [100] * 50 + [115, 130] + [150] * 8) for name in "ABC")).messages[0]
    assert first.startswith("In June 2026, Maize stood 50% above a year before. That is the median of 3 markets.")
    assert first.endswith("In three months it held steady.")


def test_a_rise_counts_where_most_markets_are_new(page_of, priced):
    old = [priced(name, [100] * 20 + [110, 125, 140]) for name in "ABC"]
    first = page_of(pl.concat([*old, *(priced(name, [140]) for name in "DEFG")])).messages[0]
    assert first.startswith("Maize rose 40% from March to June 2026. That is the median of 3 markets.")


def test_a_doubtful_jump_in_the_staple_is_no_all_clear(page_of, monthly):
    first = page_of(pl.concat([monthly("A", last=(4,)), monthly("A", "Beans")])).messages[0]
    assert first.startswith("Maize showed a rise of")
    assert "needs verifying" in first


def test_a_signal_on_an_earlier_price_gives_its_month(page_of, monthly):
    messages = page_of(pl.concat([monthly("Late", ago=2, last=RISE), monthly("Calm")])).messages
    assert messages[1].startswith("Look first at Late.")
    assert messages[1].endswith("Its last price is from April 2026.")


def test_a_market_with_no_staple_is_not_said_to_have_one_in_alert(page_of, monthly):
    page = page_of(pl.concat([monthly("A", "Tomatoes", last=RISE), monthly("B", last=(0.9,))]))
    assert "A food is in alert or crisis in 1 of the 2 markets with enough history." in page.text
    assert "Markets by worst staple 1 0 0 1 0" in page.text


def test_the_count_of_alerts_is_squared_with_the_last_month_of_the_grid(page_of, monthly):
    markets = [monthly("A", last=RISE), monthly("Late", ago=2, last=RISE), monthly("Calm", last=(0.9,))]
    text = page_of(pl.concat(markets)).text
    assert "in 2 of the 3 markets with enough history." in text
    assert "On June 2026 prices alone, it is 1 of 2." in text


def test_a_lone_market_is_told_by_its_foods(page_of, monthly):
    foods = [monthly("A", "Sugar", last=RISE), monthly("A", "Beans", last=RISE), monthly("A", last=(0.9,))]
    page = page_of(pl.concat(foods).drop("market"))
    assert "2 of the 3 food prices with enough history are in alert or crisis. That includes no staple." in page.text
    assert "2 foods are much dearer than usual" in page.text
    assert "Unnamed market" not in " ".join(page.messages)


def test_the_outlook_leaves_out_old_prices_and_quotes_the_miss_of_its_own_step(page_of, monthly):
    climb = pl.col("price") * np.exp(0.02 * np.arange(60))
    prices = pl.concat([monthly("Fresh").with_columns(climb), monthly("Old", ago=10).with_columns(climb)])
    options = {"model": "drift", "max_age": 999}
    (message,) = (each for each in page_of(prices, **options).messages if "is forecast to" in each)
    (ahead,) = pricevane.forecast(prices, **options).filter(market="Fresh", step=3).to_dicts()
    steps = pricevane.backtest(prices, table="steps", step=3, origins=6, refit=6, **options)
    assert (
        f"By September 2026 the price is forecast to rise {ahead['forecast'] / ahead['last_price'] - 1:.0%}." in message
    )
    assert f"3 months ahead missed by {steps['mape'][2]:.1f}%" in message


def test_only_recent_silence_is_a_key_message(page_of, monthly):
    ages = {"Live": 0, "A": 5, "B": 8, "C": 8, "D": 40}
    prices = pl.concat(monthly(name, ago=ago) for name, ago in ages.items())
    assert page_of(prices).messages[-1] == (
        "3 markets have gone silent in the past year. Of these, 2 were last priced in October 2025. "
        "Another 1 fell silent before."
    )
    assert "silent" not in " ".join(page_of(prices.filter(pl.col("market").is_in(["Live", "D"]))).messages)


def test_terms_of_trade_are_told_beside_the_basket(page_of, monthly):
    wage = monthly("A", "Wage (casual)", unit="Day").with_columns(pl.col("price") * 5)
    items = pl.DataFrame({"item": ["Maize"], "quantity": [10], "unit": ["kg"]})
    prices = pl.concat([monthly("A", unit="KG"), wage, monthly("B", unit="KG", ago=6)])
    said = " ".join(page_of(prices, items=items).messages)
    assert "Wage (casual), per day, bought 5 kg of Maize in June 2026." in said
    assert (
        f"basket cost {10 * prices.filter(commodity='Maize', date=date(2026, 6, 15))['price'].item():,.0f} in" in said
    )


def test_a_basket_or_wage_on_a_doubtful_price_says_so(page_of, monthly):
    prices = pl.concat([monthly("A", unit="KG", last=(4,)), monthly("A", "Wage (casual)", unit="Day")])
    assert pricevane.basket(prices, table="terms")["doubtful"].to_list() == [1, 1]
    assert pricevane.basket(prices, table="terms", as_of="2026-05")["doubtful"].to_list() == [0, 0]
    page = page_of(prices, items=pl.DataFrame({"item": ["Maize"], "quantity": [10], "unit": ["kg"]}))
    assert all("It rests on prices that need verifying." in message for message in page.messages[-2:])
    assert page.text.partition("Food basket")[2].count("Jun 2026 verify") == 3


def test_a_basket_names_its_substitutes_and_their_share(page_of, priced):
    prices = pl.concat(
        [priced("A", [30] * 6, "Sorghum"), priced("A", [10] * 6, "Beans"), priced("A", [50] + [None] * 5)]
    )
    items = pl.DataFrame({"item": ["Maize", "Beans"], "quantity": 1, "unit": "kg", "substitutes": ["Sorghum", ""]})
    page = page_of(prices, items=items)
    assert "Maize 1 kg (or else Sorghum); Beans 1 kg. An item" in page.text
    assert "The food basket cost 40 in June 2026. Of the cost, 75% comes from substitutes." in page.text


def test_a_label_cannot_swamp_or_reorder_a_sentence(page_of, monthly):
    prices = pl.concat([monthly("سوق 7", last=(1.3, 1.6, 1.9)), monthly("x" * 500, last=RISE)])
    assert page_of(prices).messages[1].startswith(f"Look first at \u2068سوق 7\u2069 and {'x' * 60}….")


@pytest.mark.parametrize(
    ("value", "text"), [(0.00001234, "0.0000123"), (99.96, "100"), (1234.5, "1,234"), (7.6, "7.6")]
)
def test_amounts_are_plain_numbers(value, text):
    assert words.amount(value) == text


def test_an_example_basket_that_does_not_suit_says_what_to_do(monthly, caplog):
    prices = pl.concat([monthly("A", "Maize (white)", unit="KG"), monthly("A", "Sorghum", unit="Heap")])
    with pytest.raises(pricevane.InputError, match=r'example basket \(give `items` .* row 3: "Beans" has no price'):
        pricevane.basket(prices, "example", model="naive")
    assert '"Sorghum" has no price in a unit that fits kg.' in caplog.text
    assert '"Cassava flour" has no price.' in caplog.text
