import numpy as np
import polars as pl
import pytest
from cleaning.simulated import cleaned, days, flags, market_prices, months, panel, series, walk

import pricevane


@pytest.mark.parametrize("factor", [10, 100, 1000, 0.1, 0.01, 0.001])
@pytest.mark.parametrize("at", [0, 1, 20, 46, 47])
def test_a_slipped_decimal_is_put_back_wherever_it_falls(factor, at):
    truth, typed = walk(), walk()
    typed[at] *= factor
    table = cleaned(series(typed))
    np.testing.assert_allclose(table["price"], truth)
    np.testing.assert_array_equal(table["raw_price"], typed)
    assert flags(table) == {at: "slip;doubtful" if at == 47 else "slip"}


@pytest.mark.parametrize("factor", [10, 0.1, 100, 12, 1 / 12, 25, 1 / 50])
@pytest.mark.parametrize("length", [2, 5])
def test_a_run_of_errors_is_repaired_and_is_no_redenomination(factor, length):
    truth, typed = walk(), walk()
    typed[20 : 20 + length] *= factor
    table = cleaned(series(typed))
    np.testing.assert_allclose(table["price"], truth, rtol=0.25)
    assert list(flags(table)) == list(range(20, 20 + length))


def test_sound_prices_between_errors_stay():
    truth, typed = walk(120), walk(120)
    wrong = [20, 22, 23, 26, 50, 51, 80, 81, 118]
    typed[wrong] *= 100
    table = cleaned(series(typed))
    np.testing.assert_allclose(table["price"], truth)
    assert list(flags(table)) == wrong


def test_a_kilo_price_in_a_series_of_sacks_is_multiplied_by_the_sack():
    table = cleaned(series([4500] * 10 + [51] + [4500] * 10, unit="90 KG"))
    assert table.row(10, named=True).items() >= {"price": 4590, "raw_price": 51, "flag": "pack"}.items()


def test_a_wild_value_gives_way_to_its_neighbours():
    table = cleaned(series([1100, 1150, 1000, 1200, 2, 1200, 1250, 1100]))
    assert flags(table) == {4: "replaced"}
    assert table["price"][4] == pytest.approx(1200)


def test_without_repairs_errors_are_flagged_and_stay():
    typed = walk()
    typed[[20, 47]] *= 100
    table = cleaned(series(typed), repair=False)
    np.testing.assert_array_equal(table["price"], typed)
    assert flags(table) == {20: "outlier", 47: "outlier;doubtful"}


@pytest.mark.parametrize("stretch", [slice(0, 30), slice(18, 48)])
@pytest.mark.parametrize("factor", [0.01, 100])
def test_other_markets_tell_which_part_of_a_series_is_wrong(stretch, factor):
    prices = market_prices()
    prices[0, stretch] *= factor
    np.testing.assert_allclose(cleaned(panel(prices))["price"], market_prices()[0])


def test_other_markets_judge_a_series_of_one_price():
    newcomer = series([walk()[-1] * 100], months(48)[-1:], market="New")
    table = cleaned(pl.concat([panel(market_prices()), newcomer]), "New")
    assert table["price"][0] == pytest.approx(walk()[-1])


def test_two_prices_that_nothing_else_speaks_for_stay_in_doubt():
    table = cleaned(series([50, 5000]))
    assert table["price"].to_list() == [50, 5000]
    assert flags(table) == {1: "doubtful"}


@pytest.mark.parametrize(
    "shape",
    [
        [1, 1, 4, 1, 1, 1],  # a spike
        [1, 2, 5, 11, 14, 1.3],  # a siege and its end
        [1, 1, 1, 9, 9, 9.5],  # the end of a subsidy
        [1.5, 3, 9, 40, 300, 3000],  # runaway inflation
    ],
)
@pytest.mark.parametrize("after", [0, 12])
def test_real_shocks_stay(shape, after):
    prices = walk(30 + after) * np.r_[np.ones(24), shape, np.full(after, shape[-1])]
    np.testing.assert_array_equal(cleaned(series(prices))["price"], prices)


@pytest.mark.parametrize("at", [20, 47])
def test_a_tenfold_spike_in_every_market_stays(at):
    prices = market_prices()
    prices[:, at] *= 10
    table = pricevane.clean(panel(prices))
    assert table["price"].equals(table["raw_price"])
    assert not table["flag"].str.contains("doubtful").any()


def test_a_month_entered_ten_times_too_low_in_every_market_is_repaired():
    prices = market_prices()
    prices[:, 20] /= 10
    np.testing.assert_allclose(pricevane.clean(panel(prices))["price"], market_prices().ravel())


def test_inflation_across_a_long_gap_stays():
    prices = [*walk(24), 10 * walk(24)[-1]]
    assert cleaned(series(prices, [*months(24), *months(1, "2022-06")]))["price"].to_list() == prices


@pytest.mark.parametrize("markets", [1, 6])
@pytest.mark.parametrize("factor", [10, 1000, 100_000])
def test_a_redenomination_is_spliced(markets, factor):
    prices = market_prices(markets)
    prices[:, :30] *= factor
    table = cleaned(panel(prices))
    np.testing.assert_allclose(table["price"], market_prices(markets)[0])
    assert flags(table) == dict.fromkeys(range(30), "spliced") | {30: "break"}


def test_a_wild_value_does_not_set_the_factor_of_a_splice():
    assert cleaned(series([1300] * 7 + [1] + [130] * 20))["price"][0] in (130, 1300)


def test_a_splice_is_known_only_from_its_date():
    prices = market_prices()
    prices[:, :30] *= 1000
    np.testing.assert_array_equal(cleaned(panel(prices), as_of=months(48)[29])["price"], prices[0, :30])
    first_month = cleaned(panel(prices), as_of=months(48)[30])
    np.testing.assert_allclose(first_month["price"], market_prices()[0, :31])
    assert first_month["flag"][-1] == "doubtful"


def test_two_redenominations_in_hyperinflation():
    truth = walk() * 1.8 ** np.arange(48)
    typed = truth * np.r_[np.full(15, 1e8), np.full(20, 1e5), np.ones(13)]
    np.testing.assert_allclose(cleaned(series(typed))["price"], truth)


def test_markets_that_change_money_in_different_months():
    prices = market_prices()
    prices[0, :29] *= 1000
    prices[1:, :30] *= 1000
    np.testing.assert_allclose(pricevane.clean(panel(prices))["price"], market_prices().ravel())


def test_a_series_that_paused_takes_its_currencys_factor():
    prices = market_prices()
    prices[:, :30] *= 1000
    wage = series([60_000] * 6 + [300] * 6, months(6) + months(6, "2021-06"), commodity="Wage", market="W")
    assert cleaned(pl.concat([panel(prices), wage]), "W")["price"].to_list() == [60] * 6 + [300] * 6


@pytest.mark.parametrize("markets", [1, 6])
@pytest.mark.parametrize("jump", [1.5, 3, 0.5])
def test_one_markets_last_jump_stays_and_is_listed(markets, jump):
    prices = market_prices(markets)
    prices[0, -1] = jump * prices[0, -2]
    listed = pricevane.clean(panel(prices), table="verify")
    assert listed.select("market", "price", "previous_price", "flag").rows() == [
        ("A", prices[0, -1], prices[0, -2], "doubtful")
    ]


def test_a_jump_that_a_region_shares_is_not_doubtful():
    prices = market_prices(12)
    prices[:3, -1] *= 2
    frame = panel(prices).with_columns(region=pl.col("market").is_in(["A", "B", "C"]).cast(pl.String))
    assert pricevane.clean(frame, table="verify").is_empty()


def test_a_jump_of_everything_in_one_market_is_not_doubtful():
    frame = pl.concat(series([*walk(seed=n), 2 * walk(seed=n)[-1]], commodity=f"Food {n}") for n in range(4))
    assert pricevane.clean(frame, table="verify").is_empty()


@pytest.mark.parametrize("prices", [[100, 190, 110, 60, 120, 200, 90, 170, 100, 175], [100] * 12 + [250, 100]])
def test_an_ordinary_move_or_a_return_is_not_doubtful(prices):
    assert flags(cleaned(series(prices))) == {}


def test_days_are_repaired_before_they_are_averaged():
    typed = np.full(31, 200.0)
    typed[10] = 20_000
    table = cleaned(series(typed, days(31)), frequency="month")
    assert table.select("price", "flag", "rows").rows() == [(200, "slip", 31)]
