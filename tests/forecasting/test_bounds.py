"""Bounds on hard series, whatever the model says."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest
from markets_data import country, months, series, walk

import pricevane
from pricevane import Prediction

CASES = Path(__file__).parents[1] / "cases" / "forecasts"
VENEZUELA = Path(__file__).parents[3] / "shared/data/prices/wfp-hxl/wfp_food_prices_ven.csv"


class Offsets:
    """The last price, with these four offsets at each step."""

    def __init__(self, *steps):
        self.steps = np.array(steps, float)

    def forecast(self, panel, horizon):
        return Prediction(np.repeat(panel.last[:, None], horizon, axis=1), np.tile(self.steps, (len(panel), 1, 1)))


WILD = (-30, -20, 20, 30)


def test_bread_that_steps_by_half_may_do_so_again_and_no_more():
    assert 35 < pricevane.forecast(CASES / "bread.csv")["upper_95"][0] <= 45


def test_one_fall_does_not_take_the_lower_bound_to_nothing():
    assert pricevane.forecast(CASES / "euro-changeover.csv", 12)["lower_95"].min() > 0.2


@pytest.mark.skipif(not VENEZUELA.exists(), reason="needs WFP's file for Venezuela in ../shared/data")
def test_venezuelas_next_month_is_no_worse_than_its_worst():
    (row,) = pricevane.forecast(VENEZUELA, 1).rows(named=True)
    assert 1.5 < row["upper_95"] / row["last_price"] < 2132.1 / 614.2 * 1.001


def test_a_bound_stops_at_the_largest_move_of_the_commodity_within_as_many_periods():
    doubles_twice = series([10] * 9 + [20] + [40] * 10, "Steps")
    twin = doubles_twice.with_columns(market=pl.lit("Twin"))
    tables = [doubles_twice, twin, series([7] * 20, "Peer"), series([7] * 20, "Other", "Salt")]
    result = pricevane.forecast(pl.concat(tables), 3, model=Offsets(*[WILD] * 3), repair=False)
    assert result.filter(market="Steps")["upper_95"].to_list() == pytest.approx([80, 160, 160])
    assert result.filter(market="Peer")["lower_95"].to_list() == pytest.approx([3.5, 1.75, 1.75])
    # Salt has shown nothing, and gets four deviations of a market that moves by a tenth in a month.
    assert result.filter(market="Other")["upper_95"][0] == pytest.approx(7 * np.exp(0.4), rel=0.01)
    assert (result["upper_80"] < result["upper_95"]).all()


def test_one_peers_extreme_move_loosens_no_other_bound():
    prices = pl.concat([series([10] * 10 + [600] * 10, "Wild"), series([10] * 10 + [20] * 10, "Steps")])
    result = pricevane.forecast(prices, 1, model=Offsets(WILD), repair=False)
    assert result.filter(market="Steps")["upper_95"].item() == pytest.approx(40)


def test_a_move_across_a_gap_is_spread_over_it():
    prices = series([10] * 9 + [np.nan] * 2 + [80] * 9)
    assert pricevane.forecast(prices, 1, model=Offsets(WILD), repair=False)["upper_95"].item() == pytest.approx(160)


def test_a_bound_goes_on_growing_past_the_length_of_the_history():
    result = pricevane.forecast(series([10, 20, 40, 80]), 12, model=Offsets(*[WILD] * 12), repair=False)
    assert result["upper_95"].gather([2, 11]).to_list() == pytest.approx([80 * 8, 80 * 8**2], rel=1e-5)


def test_crossed_and_narrowing_bounds_are_put_in_order():
    model = Offsets((-0.1, -0.2, 0.1, 0.2), (-0.3, -0.1, 0.05, 0.1))
    result = pricevane.forecast(series([1.0] * 12), 2, model=model)
    offsets = np.log(result.select("lower_95", "lower_80", "upper_80", "upper_95").to_numpy())
    assert offsets == pytest.approx(np.array([[-0.2, -0.2, 0.1, 0.2], [-0.3, -0.2, 0.1, 0.2]]))


@pytest.mark.parametrize("model", ["auto", "naive", "ets"])
def test_chances_agree_with_the_bounds_of_moving_stepped_and_fixed_prices(model):
    stepped = [series(np.repeat([10, 11, 13], [10, 20, 18]) + at, f"Market {at}", "Bread") for at in range(2)]
    prices = pl.concat([country(48, 3), *stepped, series([5] * 48, commodity="Salt")])
    ahead = pricevane.alerts(prices, 6, model=model).filter(pl.col("step") > 0)
    for phase in ("alert", "crisis"):
        chance, boundary = pl.col(f"p_{phase}"), pl.col(f"{phase}_price")
        for bound, above in {"lower_95": 0.975, "lower_80": 0.9, "upper_80": 0.1, "upper_95": 0.025}.items():
            assert ahead.filter(boundary < pl.col(bound) * 0.9999, chance < above).is_empty()
            assert ahead.filter(boundary > pl.col(bound) * 1.0001, chance > above).is_empty()
    assert ahead.filter(commodity="Salt", step=1)["p_crisis"].item() < 0.025


def test_a_baskets_range_neither_narrows_nor_depends_on_the_horizon():
    class GreensGetCheap:
        def forecast(self, panel, horizon):
            return Prediction(panel.last[:, None] * np.array([[0.2], [1.0]]) ** (np.arange(horizon) > 0))

    prices = pl.concat(
        series(walk(60, seed, step), commodity=name, unit="kg")
        for seed, (name, step) in enumerate({"Greens": 0.3, "Salt": 0.01}.items())
    )
    items = pl.DataFrame({"item": ["Greens", "Salt"], "quantity": [1, 1], "unit": "kg"})
    short, long = (
        pricevane.basket(prices, items, horizon, model=GreensGetCheap(), level="market", repair=False)[1:]
        for horizon in (1, 6)
    )
    assert (np.diff(long["upper_95"] / long["cost"]) > -1e-9).all()
    assert (np.diff(long["lower_80"] / long["cost"]) < 1e-9).all()
    assert short["upper_95"][0] == pytest.approx(long["upper_95"][0])


def test_mangoes_open_each_season_dear():
    result = pricevane.forecast(CASES / "three-month-season.csv", 24)
    in_season = result.filter(pl.col("date").dt.month().is_in([12, 1, 2]))
    assert in_season["forecast"].to_list() == pytest.approx([90, 60, 45] * 2, rel=0.15)
    assert set(result["model"]) == {"in-season"}


@pytest.mark.parametrize("last", [54, 55, 57])
def test_a_season_is_followed_from_any_month_under_inflation_among_other_goods(last):
    shape = np.array([np.nan] * 5 + [200, 120, 90, 140] + [np.nan] * 3)
    true = np.tile(shape, 6) * 1.02 ** np.arange(72)
    noise = np.exp(np.random.default_rng(0).normal(0, 0.03, last))
    prices = pl.concat([series(true[:last] * noise, commodity="Plums"), country(last, 2)])
    result = pricevane.forecast(prices, 12)
    sold = ~np.isnan(true[last : last + 12])
    assert result.filter(commodity="Plums")["forecast"].to_numpy()[sold] == pytest.approx(
        true[last : last + 12][sold], rel=0.15
    )
    assert set(result.filter(pl.col("commodity") != "Plums")["model"]) == {"auto"}


def test_seasons_that_do_not_repeat_are_not_followed():
    prices = series(walk(69)).filter(pl.col("date").dt.month().is_between(4, 9))
    assert prices["date"].max() == months(69)[-1]
    assert set(pricevane.forecast(prices)["model"]) == {"auto"}
