"""The network that ships with `auto`: what it may know, and what it does with it. All prices here are simulated."""

import logging
import subprocess
import sys
from dataclasses import replace
from datetime import date
from importlib.resources import files
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from markets_data import country, months, series, walk
from polars.testing import assert_frame_equal

import pricevane
from pricevane.forecasting.outside import Outside
from pricevane.forecasting.world import PINK_SHEET, DollarRates, WorldPrices
from pricevane.models.shipped import network
from pricevane.models.shipped.features import Economy
from pricevane.prices.calendar import MONTH
from pricevane.prices.cleaning import clean_prices
from pricevane.prices.holidays import moving_holidays
from pricevane.prices.reading import read_prices
from pricevane.prices.reading.kinds import good_of, kind_of

PUBLISHED = Path(__file__).parents[3] / "shared/data/prices/pinksheet/CMO-Historical-Data-Monthly.xlsx"


def pink_sheet(count=96, **prices):
    columns = {name: prices.get(good, walk(count, seed)) for seed, (good, name) in enumerate(PINK_SHEET.items())}
    return pl.DataFrame({"date": months(count), **columns})


def with_dollars(prices, rates):
    rates = pl.DataFrame({"date": months(len(rates)), "rate": rates})
    return prices.join(rates, on="date").with_columns(usdprice=pl.col("price") / pl.col("rate")).drop("rate")


def panel_of(prices, world=None, as_of=None):
    raw = read_prices(prices)
    outside = Outside(rates=DollarRates.of(raw), world=None if world is None else WorldPrices.read(world))
    (panel,) = outside.panels(clean_prices(raw, as_of=as_of, repair=False))
    return panel


def skill(prices, horizon, **options):
    return pricevane.backtest(prices, horizon, model="auto", table="overall", **options)["skill"][0]


def test_no_feature_depends_on_a_later_month():
    prices = pl.concat([country(84, 3), series(walk(84, 7), commodity="Exchange rate")])
    prices = with_dollars(prices.sample(fraction=0.85, seed=0), walk(84, 5))
    whole = panel_of(prices, pink_sheet())
    for month in (3, 20, 61):
        cut = panel_of(prices, pink_sheet(), MONTH.last_day(whole.periods()[month]))
        rows, times = np.searchsorted(whole.series, cut.series), np.full(len(cut), month)
        then, now = Economy(cut).describe(np.arange(len(cut)), times), Economy(whole).describe(rows, times)
        for name in ("inputs", "seasons", "scale"):
            assert getattr(then, name) == pytest.approx(getattr(now, name), abs=2e-3)


@pytest.mark.parametrize(
    ("as_of", "used"),
    [
        ("2019-12-31", set()),
        ("2020-01-01", {"2019-12"}),
        ("2020-12-31", {"2019-12"}),
        ("2021-01", {"2019-12", "2020-12"}),
    ],
)
def test_an_origin_uses_only_vintages_that_ended_before_it(as_of, used, monkeypatch):
    loaded, load = set(), network._load
    monkeypatch.setattr(network, "_load", lambda vintage: loaded.add(vintage) or load(vintage))
    pricevane.forecast(country(84, 2, ["Maize"]), as_of=as_of)
    assert loaded == used


def test_later_prices_rates_and_world_prices_change_nothing():
    def forecasts(seed):
        def future(values, known):
            return values * np.where(np.arange(len(values)) < known, 1, walk(len(values), seed, 0.2) / 50)

        prices = country(84, 2).with_columns(pl.col("price") * np.tile(future(np.ones(84), 75), 6))
        # March's world prices are published in April.
        world = pink_sheet(**{good: future(walk(96, 3), 74) for good in PINK_SHEET})
        options = {"world": world, "start": "2021-03", "origins": 1, "table": "forecasts"}
        return pricevane.backtest(with_dollars(prices, future(walk(84, 5), 75)), 3, model="auto", **options)

    first, second = forecasts(1), forecasts(2)
    assert not first["actual"].equals(second["actual"])
    assert_frame_equal(first.drop("actual"), second.drop("actual"), check_exact=True)


def test_the_weights_are_small_and_credited():
    folder = files("pricevane.models.shipped") / "weights"
    assert sum(len(each.read_bytes()) for each in folder.iterdir()) < 3_000_000
    assert all(name in (folder / "CREDITS.md").read_text("utf-8") for name in ("World Food Programme", "World Bank"))


def test_monthly_prices_need_no_scikit_learn(tmp_path):
    country(84, 2).write_csv(tmp_path / "prices.csv")
    code = "import sys, pricevane; pricevane.forecast('prices.csv'); sys.exit('sklearn' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)


def test_a_new_file_knows_that_a_lone_spike_passes():
    prices = country(84, 6, ["Maize"]).filter(pl.col("date") >= date(2021, 9, 1))
    spike = (pl.col("market") == "Market 0") & (pl.col("date") == date(2021, 12, 1))
    result = pricevane.forecast(prices.with_columns(pl.col("price") * pl.when(spike).then(1.5).otherwise(1)), 3)
    (row,) = result.filter(market="Market 0", step=3).rows(named=True)
    assert row["forecast"] < 0.9 * row["last_price"]


def test_a_rise_in_the_world_price_lifts_that_good():
    prices = pl.concat(series(walk(84, 0, 0.02), commodity=name) for name in ("Riz importé", "Tomates"))

    def forecast(rise):
        world = pink_sheet(rice=walk(96, 0, 0.01) * rise ** np.clip(np.arange(96) - 79, 0, 3))
        return pricevane.forecast(prices, 6, world=world).filter(step=6)["forecast"].to_numpy()

    rice, tomatoes = forecast(1.2) / forecast(1)
    assert rice - 1 > 2 * abs(tomatoes - 1)


def test_a_devaluation_lifts_prices_whichever_way_the_file_tells_of_it():
    prices, steady = country(84, 3, ["Rice"]), walk(84, 1, 0.005)
    devalued = steady * 1.2 ** np.clip(np.arange(84) - 81, 0, None)

    def forecast(table):
        return pricevane.forecast(table, 3).filter(commodity="Rice", step=3)["forecast"].mean()

    assert forecast(with_dollars(prices, devalued)) > 1.005 * forecast(with_dollars(prices, steady))
    listed = [panel_of(pl.concat([prices, series(devalued, commodity="Taux de change")]))]
    (dollar,), (implied,) = (Economy(each).dollar for each in (*listed, panel_of(with_dollars(prices, devalued))))
    assert dollar[1:] == pytest.approx(np.log(devalued / devalued[0])[1:], abs=1e-4)
    assert implied[1:] == pytest.approx(dollar[1:], abs=1e-4)


def test_a_covariate_that_leads_prices_is_used_and_noise_is_not():
    rate = walk(121, seed=4)
    prices = pl.concat(series(rate[:-1] * walk(120, seed, step=0.005), f"Market {seed}") for seed in range(4))
    prices = prices.with_columns(pl.col("date").dt.month_end())
    leading, noise = (pl.DataFrame({"date": months(120), "rate": each}) for each in (rate[1:], walk(120, seed=99)))
    assert skill(prices, 1, covariates=leading, origins=12) > 0.4
    assert_frame_equal(pricevane.forecast(prices, covariates=noise), pricevane.forecast(prices))


def test_a_rise_at_a_moving_holiday_is_foreseen():
    dates = months(232, date(2005, 1, 1))
    feast = np.isin(MONTH.periods(dates.to_numpy()), MONTH.periods(moving_holidays("ID")["Eid al-Fitr"]))
    prices = pl.concat(
        series(np.where(feast, 1.3, 1) * walk(232, seed, 0.01), f"Market {seed}", dates=dates) for seed in range(4)
    )
    april = [
        pricevane.forecast(prices, 1, as_of="2024-03", **options).select(pl.col("forecast") / pl.col("last_price"))
        for options in ({"holidays": "ID"}, {})
    ]
    assert april[0].mean().item() > april[1].mean().item() + 0.05


def test_a_price_that_mostly_rests_is_forecast_to_the_coin():
    result = pricevane.forecast(series(np.repeat([50, 55, 50, 55], [30, 20, 20, 14]), commodity="Salt"), 2)
    assert result["forecast"].to_list() == [55, 55]
    assert (result["upper_95"] > 56).all()


def test_only_a_price_that_has_just_risen_tenfold_may_do_so_again():
    def reach(prices):
        result = pricevane.forecast(series(prices), 6, frequency="month", repair=False)
        return (result["upper_95"] / result["last_price"]).max()

    wild = walk(84, seed=1, step=0.9)
    wild[-12:] = wild[-13] * np.tile([3, 9, 9, 1], 3)
    assert reach(wild) == pytest.approx(10, rel=0.01)
    assert reach(1.6 ** np.arange(84) * walk(84, step=0.2)) > 10


def test_the_season_goes_on_past_a_year():
    prices = series(100 + 20 * np.sin(np.arange(120) * np.pi / 6))
    forecast = pricevane.forecast(prices, 36)["forecast"].to_numpy()
    assert np.corrcoef(forecast[24:], prices["price"][:12])[0, 1] > 0.8


def test_intervals_widen_where_the_network_has_been_surprised():
    from pricevane.models.shipped.adaptation import Adaptation

    calm = panel_of(country(120, 8))
    jolts = np.random.default_rng(0).normal(0, 0.25, calm.prices.shape) * (np.arange(120) >= 116)
    surprised = replace(calm, prices=calm.prices * np.exp(jolts.cumsum(axis=1)))
    assert (Adaptation.learn(Economy(surprised)).factors > 1.1 * Adaptation.learn(Economy(calm)).factors).all()


@pytest.mark.parametrize(
    ("names", "good"),
    [
        (["Rice (imported)", "Riz local", "Arroz de primera"], "rice"),
        (["Wheat flour", "Farine de blé", "Harina", "Bread", "Pâtes"], "wheat"),
        (["Maize meal", "Farine de maïs", "Harina de maíz"], "maize"),
        (["Oil (maize)", "Groundnut oil", "Huile de palme", "Aceite de soja"], "oil"),
        (["Fuel (diesel)", "Essence", "Gasolina", "Crude oil"], "fuel"),
        (["Pommes de terre", "Cassava flour"], "tuber"),
        (["Maize seed", "Milling cost (wheat)"], "non-food"),
    ],
)
def test_goods_are_known_in_three_languages(names, good):
    assert {good_of(name, kind_of(name, None, None)) for name in names} == {good}


@pytest.mark.parametrize(
    ("options", "told"),
    [
        ({"model": "ets"}, "`world` is not used by ets"),
        ({"frequency": "quarter"}, "only monthly prices"),
        ({"as_of": "2019-06"}, "only forecasts made from 2020-01-01"),
        ({"world": pink_sheet(70)}, "its prices end in 2020-10"),
    ],
)
def test_unused_world_prices_are_named_and_change_nothing(options, told, caplog):
    prices = country(84, 2, ["Rice"])
    with caplog.at_level(logging.WARNING):
        given = pricevane.forecast(prices, **{"world": pink_sheet(), **options})
    assert told in caplog.text
    assert_frame_equal(given, pricevane.forecast(prices, **{**options, "world": None}))


def test_another_file_is_not_taken_for_the_pink_sheet():
    with pytest.raises(pricevane.InputError, match="Give the World Bank's Pink Sheet"):
        pricevane.forecast(country(84, 2), world=country(84, 1))


@pytest.mark.skipif(not PUBLISHED.exists(), reason="needs the Pink Sheet in ../shared/data")
def test_the_pink_sheet_is_read_as_published_and_a_month_late(caplog):
    prices = series(walk(30), dates=months(30, date(2023, 4, 1)))
    assert panel_of(prices, PUBLISHED).world["fuel"][-1] == pytest.approx(66.7177, abs=1e-3)  # August 2025's
    assert "left out" not in caplog.text
