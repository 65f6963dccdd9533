"""Each rule has a situation that it gets right, and that goes wrong without it."""

from datetime import date
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from cleaning.simulated import cleaned, country, days, market_prices, months, panel, series, walk

import pricevane
from pricevane.prices.cleaning import doubts, redenominations, rules

CASES = Path(__file__).parents[1] / "cases" / "cleaning"


def shocked(where, factor, markets=6, goods=4):
    prices = country(markets, goods)
    prices[where] *= factor
    return pl.concat(panel(prices[:, good], commodity=f"Food {good}") for good in range(goods))


def lone(*shape, calm=24, after=0):
    return series(walk(calm + len(shape) + after) * np.r_[np.ones(calm), shape, np.ones(after)])


def unaltered(frame):
    table = pricevane.clean(frame)
    return table["price"].equals(table["raw_price"])


def believed(frame):
    return unaltered(frame) and not pricevane.clean(frame)["flag"].str.contains("outlier").any()


def undoubted(frame):
    return pricevane.clean(frame, table="verify").is_empty()


def unspliced(frame):
    return not pricevane.clean(frame)["flag"].str.contains("spliced").any()


def one_region():
    prices = market_prices(12)
    prices[:3, -1] *= 2
    return panel(prices).with_columns(region=pl.col("market").is_in(["A", "B", "C"]).cast(pl.String))


SITUATIONS = {
    "other_markets_moved_too": (believed, shocked(np.s_[:, 0, -1], 10)),
    "whole_market_moved": (believed, shocked(np.s_[0, :, 20:23], 10)),
    "matches_other_markets": (unaltered, shocked(np.s_[0, 0, :-1], 1 / 7.7)),
    "usual_level_of_the_series": (lambda frame: cleaned(frame)["price"][15] > 100, lone(0.1, *[1] * 40, 0.1, calm=0)),
    "lasting_step": (believed, series(walk() * np.r_[np.ones(30), np.full(18, 100)])),
    "runaway_inflation": (believed, lone(1.5, 3, 30)),
    "within_what_markets_do": (unaltered, series([100, 200, 90, 210, 100, 190, 100, 1000, 100, 200, 95, 205, 100])),
    "several_goods_moved": (unaltered, shocked(np.s_[0, :3, 20:23], 10, goods=12)),
    "several_markets_moved": (unaltered, shocked(np.s_[:3, 0, 20:23], 10, markets=12)),
    "whole_market_was_cheaper": (unaltered, shocked(np.s_[0, :, 30:46], 12, markets=1)),
    "rise_across_a_long_gap": (unaltered, series([*walk(24), 10 * walk(24)[-1]], [*months(24), date(2022, 6, 15)])),
    "high_price_reported_twice": (unaltered, lone(10, 10)),
    "fixed_price_was_reset": (unaltered, series([5] * 24 + [50])),
    "finds_its_own_way_back": (unaltered, lone(0.1, 0.25, 0.6)),
    "is_no_slip": (unspliced, lone(0.001)),
    "reaches_the_currency": (unspliced, shocked(np.s_[0, :, :30], 1000)),
    "is_no_harvest": (unspliced, series(walk() * np.r_[np.full(30, 14), np.ones(18)])),
    "is_no_siege_lifted": (unspliced, pl.concat(
        series(walk(seed=good) * np.r_[np.ones(30), 2, 4, 8, [10] * 9, np.ones(6)], commodity=f"Food {good}")
        for good in range(3)
    )),
    "is_small": (undoubted, series([100] * 12 + [125])),
    "is_ordinary_for_the_series": (undoubted, series([100, 190, 110, 60, 120, 200, 90, 170, 100, 100, 165])),
    "returns_from_a_spike": (undoubted, series([100] * 12 + [250, 100])),
    "other_markets_share_it": (undoubted, panel(market_prices(9) * np.where(
        (np.arange(9) < 4)[:, None] & (np.arange(48) == 47), 2, 1
    )).with_columns(region="market")),
    "its_region_shares_it": (undoubted, one_region()),
    "whole_market_shares_it": (undoubted, shocked(np.s_[0, :, -1], 2)),
}  # fmt: skip
LISTS = [(rules, "REAL"), (rules, "UNPROVEN"), (redenominations, "CHANGE_OF_MONEY"), (doubts, "EXCUSES")]


@pytest.mark.parametrize(
    ("module", "listed", "rule"),
    [pytest.param(*each, rule, id=rule.__name__) for each in LISTS for rule in getattr(*each)],
)
def test_a_rule_is_right_and_is_needed(module, listed, rule, monkeypatch):
    is_right, frame = SITUATIONS[rule.__name__]
    assert is_right(frame)
    monkeypatch.setattr(module, listed, [each for each in getattr(module, listed) if each is not rule])
    assert not is_right(frame)


@pytest.mark.parametrize("stretch", [np.s_[-1:], np.s_[-3:], np.s_[20:21], np.s_[20:29], np.s_[-8:-1], np.s_[:4]])
@pytest.mark.parametrize("factor", [10, 25, 50])
@pytest.mark.parametrize("markets", [1, 6])
def test_a_siege_stays_whenever_it_falls(stretch, factor, markets):
    assert unaltered(shocked(np.s_[0, :, stretch], factor, markets))


def test_a_siege_of_foods_is_believed_though_wages_and_soap_stay():
    steady = ["Soap", "Wage (casual labour)", "Fuel (diesel)", "Charcoal", "Exchange rate"]
    frame = pl.concat([shocked(np.s_[0, :, -2:], 10), *(panel(market_prices(), commodity=each) for each in steady)])
    assert believed(frame)
    assert undoubted(frame)


def test_fuel_that_rises_with_a_markets_foods_stays():
    fuel = market_prices()
    fuel[0, 20:23] *= 10
    assert unaltered(pl.concat([shocked(np.s_[0, :, 20:23], 10), panel(fuel, commodity="Fuel (diesel)")]))


def test_slips_in_first_prices_are_no_change_of_money():
    assert unspliced(shocked(np.s_[:, :, 0], 1000))


def test_a_market_first_surveyed_under_siege_keeps_its_prices():
    frame = shocked(np.s_[0], 10)
    assert unaltered(frame.filter((pl.col("market") != "A") | (pl.col("date") == months(48)[-1])))


@pytest.mark.parametrize(("stretch", "factor"), [(20, 1000), (20, 0.1), (-1, 0.01)])
def test_a_whole_form_typed_in_other_money_is_repaired(stretch, factor):
    table = pricevane.clean(shocked(np.s_[0, :, stretch], factor))
    np.testing.assert_allclose(table["price"], pricevane.clean(shocked(0, 1))["price"])


def test_goods_that_run_out_one_after_another_all_stay():
    prices = country(4, 3)
    for good in range(3):
        prices[0, good, -1 - good :] *= 10
    assert unaltered(pl.concat(panel(prices[:, good], commodity=f"Food {good}") for good in range(3)))


@pytest.mark.parametrize(("length", "flag"), [(2, "slip"), (5, "break")])
def test_a_siege_lasts_more_than_two_days(length, flag):
    prices = country(1, 4)[0]
    prices[:, 20 : 20 + length] *= 10
    frame = pl.concat(series(row, days(48), commodity=f"Food {good}") for good, row in enumerate(prices))
    assert set(pricevane.clean(frame, table="flagged")["flag"]) == {flag}


@pytest.mark.parametrize(("goods", "altered"), [(1, False), (4, True)])
def test_a_rough_factor_needs_the_markets_other_goods_to_have_stayed(goods, altered):
    assert unaltered(shocked(np.s_[0, 0, 20:23], 7.6, goods=goods)) != altered


def test_a_junk_price_convicts_no_good_one():
    table = cleaned(series([110, 120, 125, 137, 2, 1100], [*months(5), date(2018, 12, 15)], commodity="Food 0"))
    assert table["price"][4] > 100
    prices = market_prices()
    prices[0, -2] /= 5
    assert cleaned(panel(prices))["price"][-1] == prices[0, -1]


def test_a_market_that_is_late_to_report_changes_money_too():
    frame = shocked(np.s_[:, :, :47], 1000).filter((pl.col("market") != "A") | (pl.col("date") < months(48)[-1]))
    assert cleaned(frame)["price"].max() < 1000


def test_the_first_markets_to_report_do_not_change_a_currency():
    frame = shocked(np.s_[0, :, -1], 0.001, markets=12)
    assert unspliced(frame.filter((pl.col("market") == "A") | (pl.col("date") < months(48)[-1])))


def test_a_good_left_in_the_old_money_in_every_market_is_spliced():
    table = pricevane.clean(shocked(np.s_[:, 0, :30], 1000))
    np.testing.assert_allclose(table["price"], pricevane.clean(shocked(0, 1))["price"])


def test_the_siege_case_reads_as_a_crisis():
    maize = pricevane.alerts(CASES / "siege.csv", 1, model="naive").filter(market="Echo", commodity="Maize")
    assert maize.select("price", "phase").row(0) == (3070, "crisis")


def test_the_lifted_siege_case_is_left_alone():
    assert unaltered(CASES / "siege-lifted.csv")
    phases = pricevane.alerts(CASES / "siege-lifted.csv", 1, model="naive").filter(market="Echo", step=0)["phase"]
    assert phases.to_list() == ["normal"] * 3


def test_fruit_out_of_season_takes_its_currencys_factor():
    spliced = pricevane.clean(CASES / "seasonal-redenomination.csv").filter(pl.col("date") < date(2021, 1, 1))
    np.testing.assert_allclose(spliced["raw_price"] / spliced["price"], 1000)


def test_a_code_for_no_answer_is_no_price():
    rejects = pricevane.clean(CASES / "code999.csv", table="rejects")
    assert rejects.select("market", "price", "reason").rows() == [("Echo", "999.0", "a code for no answer")] * 2


@pytest.mark.parametrize("prices", [[950, 1010, 980, 999, 1020], [399, 449, 399, 449, 999]])
def test_999_can_be_a_price(prices):
    assert cleaned(series(prices))["price"].to_list() == prices


def test_what_may_be_a_code_is_to_verify():
    assert pricevane.clean(series([300, 310, 305, 888, 888]), table="verify")["price"].to_list() == [888]
