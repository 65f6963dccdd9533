import numpy as np
import polars as pl
import pytest
from nowcast.made_up import FIRST, joined, official, quoted
from scipy.stats import pearsonr, spearmanr

import pricevane
from pricevane.posts.nowcast.simulation import simulate_path, simulate_quotes
from pricevane.text.pseudonyms import hashed

PATH = simulate_path(220, seed=7)
QUOTES, PRICES = simulate_quotes(PATH, FIRST, seed=7), official(PATH)


def run(**options):
    return pricevane.nowcast(QUOTES, PRICES, official_lag=7, **options)


def test_scores_agree_with_numpy():
    rows = run().filter(~pl.col("training"))
    actual = rows["official"].to_numpy()
    scores = run(table="scores")
    for model, column in {"auto": "nowcast", "without text": "without_text", "last official": "last_official"}.items():
        found, guess = scores.row(by_predicate=pl.col("model") == model, named=True), rows[column].to_numpy()
        errors = 100 * (actual - guess) / actual
        assert found["r"] == pytest.approx(pearsonr(actual, guess)[0])
        assert found["mape"] == pytest.approx(np.abs(errors).mean())
        assert found["rmse"] == pytest.approx(np.sqrt(np.mean((actual - guess) ** 2)))
        spread = [found[f"error_{name}"] for name in ("min", "25", "median", "75", "max")]
        assert spread == pytest.approx(np.percentile(errors, [0, 25, 50, 75, 100]))


def test_quotations_that_run_two_days_ahead_peak_at_lag_2():
    quotes = quoted({number: [price] for number, price in enumerate(PATH[2:])})
    best = pricevane.nowcast(quotes, PRICES, model="iqr", table="lags").filter("best")
    assert best.select("lag", "r").row(0) == pytest.approx((2, 1))


def test_volume_and_error_against_price_change():
    rows = run().with_columns(change=pl.col("official").log().diff()).filter(~pl.col("training"))
    change, count = rows["change"].to_numpy(), rows["quotes"].to_numpy()
    error = np.abs(rows["nowcast"] / rows["official"] - 1).to_numpy()
    left = [each - np.polyval(np.polyfit(count, each, 1), count) for each in (change, error)]
    found = run(table="volume").row(0, named=True)
    assert found["quotes_rising"] == pytest.approx(count[change > 0].mean())
    assert found["r_quotes_change"] == pytest.approx(pearsonr(count, change)[0])
    assert found["r_error_change"] == pytest.approx(pearsonr(error, change)[0])
    assert found["partial_r_error_change"] == pytest.approx(pearsonr(*left)[0])


def test_deleting_quotations_costs_accuracy():
    table = run(table="deletion", repeats=2)
    assert table["deleted"].to_list() == list(range(0, 81, 10))
    assert table["repeats"].to_list() == [1] + [2] * 8
    assert table["mape"][0] == pytest.approx(run(table="scores")["mape"][0])
    assert table["mape"][-1] > table["mape"][0]
    assert table["r_sd"][1:].min() > 0


def test_accounts_worked_out():
    quotes = joined(
        quoted({1: [100], 2: [101], 3: [300]}, author="a", status="accepted", followers=5),
        quoted({1: [100]}, author="b", status="accepted"),
        quoted({1: [22] * 4}, author="seller", status="duplicate"),
    )
    table = pricevane.nowcast(quotes, start_price=100, model="paper", delta=0.1, table="accounts")
    names = dict(zip(hashed(pl.Series(["seller", "a", "b"])), ["seller", "a", "b"], strict=True))
    assert table.select(
        pl.col("author").replace_strict(names), "quotes", "share", "copies", "credibility", "followers"
    ).rows() == [
        ("seller", 4, 50, 4, None, None),
        ("a", 3, 37.5, 0, pytest.approx(2 / 3), 5),
        ("b", 1, 12.5, 0, 1, None),
    ]


def test_credibility_against_counts_and_followers():
    authors, table = (run(table=name, delta=0.2) for name in ("accounts", "credibility"))
    authors = authors.drop_nulls("credibility")
    for name in ("quotes", "followers"):
        groups = table.filter(by=name)
        assert groups["authors"].sum() == authors.height
        assert groups["spearman_credibility"][0] == pytest.approx(spearmanr(authors[name], authors["credibility"])[0])
    assert table.filter(by="all")["credibility"][0] == pytest.approx(authors["credibility"].mean())
    assert table.filter(by="followers")["spearman_credibility"][0] > 0.1
