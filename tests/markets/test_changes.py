from datetime import date
from statistics import mean, median

import numpy as np
import polars as pl
import pytest
from typer.testing import CliRunner

import pricevane
from pricevane.cli import app

MONTHS = pl.date_range(date(2020, 1, 1), date(2026, 6, 1), "1mo", eager=True).to_list()
REGIONS = {"A": "North", "B": "North", "C": "North", "D": "South", "E": "South"}


def frame(prices, **labels):
    rows = [(market, REGIONS[market], month, price) for (market, month), price in prices.items()]
    table = pl.DataFrame(rows, ["market", "region", "date", "price"], orient="row")
    return table.with_columns(pl.lit(text).alias(name) for name, text in {"commodity": "Maize", **labels}.items())


@pytest.mark.parametrize("seed", range(3))
def test_every_level_agrees_with_plain_arithmetic_on_gappy_prices(seed):
    random = np.random.default_rng(seed)
    prices = {
        (market, month): level * random.uniform(0.9, 1.1)
        for market, level in zip(REGIONS, (80, 100, 120, 140, 160), strict=True)
        for month in MONTHS
        if month == MONTHS[-1] or random.random() > 0.3
    }
    rows = pricevane.changes(frame(prices)).to_dicts()
    assert [row["level"] for row in rows] == ["country"] + ["region"] * 2 + ["market"] * 5
    for row in rows:
        markets = [m for m in REGIONS if row["market"] in (None, m) and row["region"] in (None, REGIONS[m])]
        assert row["price"] == pytest.approx(median(prices[m, MONTHS[-1]] for m in markets))
        for span, lags in {"1m": [1], "3m": [3], "6m": [6], "12m": [12], "5y": [12, 24, 36, 48, 60]}.items():
            earlier = {m: [prices[key] for lag in lags if (key := (m, MONTHS[-1 - lag])) in prices] for m in markets}
            changes = [
                100 * (prices[m, MONTHS[-1]] / mean(then) - 1)
                for m, then in earlier.items()
                if len(then) >= min(len(lags), 3)
            ]
            assert row[f"markets_{span}"] == len(changes)
            assert row[f"change_{span}"] == (pytest.approx(median(changes)) if changes else None)


def test_a_dear_market_that_joins_is_no_rise():
    prices = {("A", month): 100.0 for month in MONTHS[-13:]} | {("B", MONTHS[-1]): 160.0}
    row = pricevane.changes(frame(prices), level="country").row(0, named=True)
    assert (row["markets"], row["price"], row["markets_1m"], row["change_1m"], row["rise"]) == (2, 130, 1, 0, None)


def test_one_early_market_does_not_speak_for_the_country():
    prices = {(market, month): 100.0 for market in REGIONS for month in MONTHS[-13:-1]} | {("A", MONTHS[-1]): 130.0}
    rows = pricevane.changes(frame(prices))
    assert rows.filter(level="country").select("date", "markets").row(0) == (MONTHS[-2], 5)
    assert rows.filter(market="A").select("date", "change_1m").row(0) == (MONTHS[-1], pytest.approx(30))


def test_the_rise_runs_from_the_low_of_six_months():
    prices = dict(zip([("A", month) for month in MONTHS[-8:]], [70.0, 110, 105, 80, 100, 110, 118, 120], strict=True))
    row = pricevane.changes(frame(prices), level="market").row(0, named=True)
    assert (row["rise"], row["rise_from"]) == (pytest.approx(50), date(2026, 2, 1))


def test_units_are_never_mixed_and_nothing_later_is_seen():
    prices = {("A", month): 100.0 + at for at, month in enumerate(MONTHS)}
    bags = frame({("B", month): 9000.0 for month in MONTHS}, unit="90 KG")
    both = pl.concat([frame(prices, unit="KG"), bags])
    rows = pricevane.changes(both, level="country", as_of="2025-06")
    assert dict(rows.select("unit", "price").rows()) == {"KG": 165, "90 KG": 9000}
    assert rows.equals(pricevane.changes(both.filter(pl.col("date") <= date(2025, 6, 1)), level="country"))


def test_the_command(tmp_path):
    frame({("A", MONTHS[-2]): 100.0, ("A", MONTHS[-1]): 112.5}).write_csv(tmp_path / "prices.csv")
    result = CliRunner().invoke(app, ["changes", str(tmp_path / "prices.csv")], catch_exceptions=False)
    assert result.output.count(" 12.5") == 3
    with pytest.raises(pricevane.InputError, match='`level` is "town"'):
        pricevane.changes(tmp_path / "prices.csv", level="town")
