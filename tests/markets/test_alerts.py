from datetime import date

import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.api as sm
from markets_data import country, months, series, walk

import pricevane
from pricevane import InputError


def alps_by_statsmodels(prices):
    """WFP's recipe, for the last of monthly `prices`: its fitted value and its ALPS."""
    time = np.flatnonzero(~np.isnan(prices))
    fit = sm.OLS(prices[time], np.column_stack([time, pd.get_dummies(time % 12, dtype=float)])).fit()
    return fit.fittedvalues[-1], fit.resid[-1] / fit.resid.std(ddof=1)


def now(data, **options):
    return pricevane.alerts(data, 0, **options)


def gappy(seed, count=70):
    return np.where(
        (np.random.default_rng(seed).random(count) < 0.1) & (np.arange(count) < count - 1), np.nan, walk(count, seed)
    )


@pytest.mark.parametrize("seed", range(5))
def test_alps_matches_a_regression(seed):
    row = now(series(gappy(seed))).row(0, named=True)
    assert (row["expected"], row["alps"]) == pytest.approx(alps_by_statsmodels(gappy(seed)))
    assert row["phase"] == ["normal", "stress", "alert", "crisis"][sum(row["alps"] >= level for level in (0.25, 1, 2))]


def test_alps_uses_more_history_than_a_model_sees():
    prices = walk(500, 1, step=0.01)
    assert pricevane.alerts(series(prices), 1, model="naive")["alps"][0] == pytest.approx(
        alps_by_statsmodels(prices)[1]
    )


@pytest.mark.parametrize("late", [0, 2])
def test_a_boundary_is_where_the_refitted_alps_reaches_the_phase(late):
    prices = gappy(7, 60)
    rows = pricevane.alerts(series(prices), 14, model="drift", as_of=months(60 + late)[-1])
    path = np.concatenate([prices, [np.nan] * late, rows["price"][1:]])
    for step, row in enumerate(rows.iter_rows(named=True)):
        before = path[: 59 + (step + late if step else 0)]
        assert row["alps"] == pytest.approx(alps_by_statsmodels(np.append(before, row["price"]))[1])
        for phase, level in (("stress", 0.25), ("alert", 1), ("crisis", 2)):
            assert alps_by_statsmodels(np.append(before, row[f"{phase}_price"]))[1] == pytest.approx(level)


def test_chances_come_from_the_forecast_that_forecast_gives():
    rows = pricevane.alerts(country(), 6).filter(pl.col("step") > 0)
    forecast = pricevane.forecast(country(), 6)
    assert rows["price"].to_list() == forecast["forecast"].to_list()
    assert (rows["p_crisis"] <= rows["p_alert"]).all()
    for bound, chance in (("lower_80", 0.9), ("forecast", 0.5), ("upper_80", 0.1), ("upper_95", 0.025)):
        assert ((rows["alert_price"] < forecast[bound]) == (rows["p_alert"] > chance)).all()


def test_daily_prices_are_judged_on_monthly_means():
    days = pl.date_range(date(2018, 1, 1), date(2021, 12, 31), eager=True)
    daily = series(walk(len(days), step=0.005), dates=days)
    means = daily.group_by(pl.col("date").dt.month_start(), maintain_order=True).agg(pl.mean("price"))["price"]
    assert now(daily)["alps"][0] == pytest.approx(alps_by_statsmodels(means.to_numpy())[1])


def test_too_little_history_says_so_at_every_step():
    rows = pricevane.alerts(series(walk(35)), 3, model="naive")
    assert set(rows["phase"]) == {"unknown"}
    assert rows["p_alert"].null_count() == 4
    assert "36" in rows["note"][0]
    assert now(series(walk(36)))["phase"][0] != "unknown"


def test_a_month_never_seen_before_is_not_normal():
    prices = np.where(np.arange(121) % 3 == 1, walk(121), np.nan)
    prices[-1] = prices[-3] * 1.3
    assert now(series(prices)).select("phase", "alps").row(0) == ("unknown", None)


def test_a_flat_price_is_normal():
    row = now(series([12.3] * 48)).row(0, named=True)
    assert (row["phase"], row["p_alert"]) == ("normal", 0)
    assert row["alps"] == pytest.approx(0, abs=1e-6)


def with_last_prices_raised(factor, markets, last=1, goods=""):
    raised = (pl.col("date") >= months(84)[-last]) & pl.col("market").is_in([f"Market {each}" for each in markets])
    raised &= pl.col("commodity").str.contains(goods)
    return country().with_columns(pl.col("price") * pl.when(raised).then(factor).otherwise(1))


def test_a_doubtful_price_raises_no_crisis_alone():
    alone = (
        now(with_last_prices_raised(2.5, [0], goods="Maize"))
        .filter(market="Market 0", commodity="Maize")
        .row(0, named=True)
    )
    assert alone["alps"] > 2
    assert (alone["phase"], alone["doubtful"], alone["p_crisis"]) == ("alert", True, None)
    for confirmed in (with_last_prices_raised(2.5, range(5)), with_last_prices_raised(2.5, [0], last=2, goods="Maize")):
        assert now(confirmed).filter(market="Market 0", commodity="Maize")["phase"][0] == "crisis"


def test_a_rising_wage_is_no_alert():
    rising = walk(60, step=0.01) * np.where(np.arange(60) > 56, 1.4, 1)
    rows = now(pl.concat([series(rising, commodity="Maize"), series(rising, commodity="Wage (casual labour)")]))
    assert rows.select("phase", "risk").rows() == [("crisis", 1), ("unknown", None)]


def test_steady_inflation_is_not_abnormal_and_ranks_below_a_spike():
    noise = np.random.default_rng(0).lognormal(0, 0.02, 96)
    inflating = series(100 * 1.03 ** np.arange(96) * noise, "Inflating")
    spiking = series(100 * noise * np.where(np.arange(96) > 93, 1.35, 1), "Spiking", "Sorghum")
    soap = series(100 * noise * np.where(np.arange(96) > 93, 1.6, 1), "Spiking", "Soap")
    watch = pricevane.alerts(pl.concat([inflating, spiking, soap]), 3, table="watch")
    assert watch["commodity"].to_list() == ["Sorghum", "Maize", "Soap"]
    assert watch["phase"][1] == "crisis"
    assert abs(watch["abnormal"][1]) < 1


def ifpa_by_hand(prices):
    score = 0
    for span, share in ((3, 0.4), (12, 0.6)):
        *earlier, latest = [
            (prices[at] / prices[at - span]) ** (1 / span) - 1 for at in range(len(prices) - 1, span - 1, -12)
        ][::-1]
        weights = np.arange(1, len(earlier) + 1)
        variance = np.cov(earlier, aweights=weights, ddof=0) * len(earlier) / (len(earlier) - 1)
        score += share * (latest - np.average(earlier, weights=weights)) / variance**0.5
    return score


def test_ifpa_with_and_without_a_cpi():
    real, cpi = walk(80), walk(80, seed=5, step=0.01, drift=0.01)
    assert now(series(real))["ifpa"][0] == pytest.approx(ifpa_by_hand(real))
    deflated = now(series(real * cpi), cpi=pl.DataFrame({"date": months(80), "price": cpi}))
    assert deflated["ifpa"][0] == pytest.approx(ifpa_by_hand(real))


def test_ifpa_needs_four_earlier_years_and_a_fresh_price():
    assert now(series(walk(60)))["ifpa"][0] is None
    assert now(series(walk(61)))["ifpa"][0] is not None
    assert now(series(walk(80)), as_of=months(83)[-1])["ifpa"][0] is None


def test_a_cpi_of_several_series_is_refused():
    with pytest.raises(InputError, match='has indices for "Market 0"'):
        now(country(), cpi=country())


@pytest.mark.parametrize(("factor", "phases"), [(1.6, {"crisis"}), (0.7, {"normal"})])
def test_a_short_series_gets_a_provisional_phase_from_its_commodity(factor, phases):
    prices = with_last_prices_raised(factor, range(5), last=2)
    rows = now(prices.filter((pl.col("market") != "Market 0") | (pl.col("date") >= months(84)[-6])))
    short = rows.filter(market="Market 0")
    assert set(short["phase"]) == {"unknown"}
    assert set(short["provisional_phase"]) == phases
    assert rows["provisional_phase"].count() == 3


def test_the_gap_to_peers_leaves_the_market_itself_out():
    rows = now(pl.concat(series([price], market) for market, price in (("A", 150), ("B", 80), ("C", 125))))
    assert rows["peer_gap"][0] == pytest.approx(50)
    assert now(series([150]))["peer_gap"][0] is None


def test_history_gives_each_month_as_it_was_known():
    prices = walk(50)
    rows = pricevane.alerts(series(prices), table="history", months=16)
    assert rows["phase"][0] == "unknown"
    assert rows["alps"][1:].to_list() == pytest.approx(
        [alps_by_statsmodels(prices[:count])[1] for count in range(36, 51)]
    )
