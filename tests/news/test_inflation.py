import subprocess
import sys
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from sklearn.linear_model import LinearRegression

import pricevane
from pricevane.articles.simulation import simulate_news

ARTICLES, CPI = simulate_news(60)
FOOD = CPI.select("date", "food")


def monthly(table, basket="food"):
    return table.filter(basket=basket, measure="mom").row(0, named=True)


def test_news_helps_when_it_knows_and_does_little_harm_when_it_does_not():
    helped = monthly(pricevane.inflation(*simulate_news(120), table="scores"))
    assert helped["ratio_lower_95"] < helped["ratio"] < helped["ratio_upper_95"] < 0.95
    assert 0.7 < helped["coverage_80"] < 0.92
    noise = pricevane.inflation(*simulate_news(120, informative=False), table="scores")
    assert noise["ratio"].is_between(0.97, 1.03).all()


def market_prices():
    """Weekly prices that show each month's food index from its first day."""
    weeks = [FOOD.select(pl.col("date") + timedelta(day), price="food") for day in (2, 9, 16, 23)]
    return pl.concat(weeks).sort("date").with_columns(commodity=pl.lit("Maize"))


@pytest.mark.parametrize(("model", "seed"), [("auto", 0), ("auto", 1), ("auto", 2), ("paper", 3)])
def test_nothing_after_a_windows_close_changes_its_prediction(model, seed):
    random = np.random.default_rng(seed)
    close = date(2022 + seed % 3, int(random.integers(3, 13)), 10)
    unreleased = pl.col("date") >= date(close.year, close.month - 1, 1)
    prices = market_prices()
    other_news = simulate_news(60, seed=99)[0].filter(pl.col("date") > close)
    noise = pl.Series(random.uniform(0.9, 1.1, CPI.height))
    changed = (
        pl.concat([other_news, ARTICLES.filter(pl.col("date") <= close)]),
        CPI.with_columns(pl.exclude("date") * pl.when(unreleased).then(noise).otherwise(1)),
        prices.with_columns(pl.col("price") * pl.when(pl.col("date") > close).then(3).otherwise(1)),
    )

    def run(articles, cpi, prices, **options):
        options |= {"model": model, "shock": ["2021-03-08", "2025-01-01"], "prices": prices if seed == 1 else None}
        return pricevane.inflation(articles, cpi, **options).drop("actual", "actual_yoy")

    whole, altered = run(ARTICLES, CPI, prices), run(*changed)
    past = pl.col("window_end") <= close
    assert whole.filter(window_end=close)["predicted"].count() == 4
    assert not whole.equals(altered)
    assert_frame_equal(whole.filter(past), altered.filter(past), rel_tol=1e-9)
    assert_frame_equal(whole.filter(past), run(ARTICLES, CPI, prices, as_of=close), rel_tol=1e-9)


def test_the_window_and_a_month_without_articles():
    days = ["2024-01-19", "2024-01-20", "2024-02-10", "2024-02-11", "2024-04-01"]
    titles = ["Rice falls", "Rice rises", "Milk rises", "Milk falls", "Rice festival"]
    articles = pl.DataFrame({"date": days, "title": titles})
    rows = pricevane.inflation(articles, FOOD, idf={"rise": 2}).filter(basket="food")
    assert rows.select("month", "sentiment", "articles", "model").rows() == [
        (date(2024, 2, 1), pytest.approx(0.75), 2, "auto"),
        (date(2024, 3, 1), None, 0, "without news"),
        (date(2024, 4, 1), 0.5, 1, "auto"),
    ]
    wide = pricevane.inflation(articles, FOOD, window_start=1, window_end=31, table="counts").filter(basket="food")
    assert wide["articles"].to_list() == [2, 2, 0, 1]


def test_a_steady_index_is_predicted_exactly():
    cpi = CPI.select("date", food=100 * 1.01 ** pl.int_range(pl.len()))
    last = pricevane.inflation(ARTICLES, cpi).filter(basket="food").row(-1, named=True)
    assert (last["month"], last["actual"]) == (date(2025, 6, 1), None)
    assert (last["predicted"], last["predicted_yoy"]) == pytest.approx((1, 100 * (1.01**12 - 1)))


@pytest.mark.parametrize(("delay", "unknown"), [(12, 2), (0, 1)])
def test_the_paper_model_is_least_squares_on_the_months_before(delay, unknown):
    options = {"model": "paper", "shock": "2022-11-08", "cpi_delay": delay}
    rows = pricevane.inflation(ARTICLES, CPI, **options)
    headline = rows.filter(basket="headline")
    inputs = rows.pivot("basket", index="month", values="sentiment")
    inputs = inputs.select("food", "fuel", "clothing", pl.col("month") >= date(2022, 11, 1)).to_numpy()
    fit = LinearRegression().fit(inputs[: 51 - unknown], headline["actual"][: 51 - unknown])
    assert headline["predicted"][50] == pytest.approx(fit.predict(inputs[[50]])[0])
    fit = LinearRegression().fit(inputs[:-2], headline["actual_yoy"][:-2])
    table = pricevane.inflation(ARTICLES, CPI, table="multivariate", **options).filter(measure="yoy")
    assert table["term"].to_list() == ["constant", "food", "fuel", "clothing", "after 2022-11-08"]
    assert table["coefficient"].to_list() == pytest.approx([fit.intercept_, *fit.coef_])


def test_the_univariate_table_holds_each_baskets_correlation():
    rows = pricevane.inflation(ARTICLES, FOOD).filter(basket="food").drop_nulls("actual")
    found = monthly(pricevane.inflation(ARTICLES, FOOD, table="univariate"))
    assert found["correlation"] == pytest.approx(np.corrcoef(rows["sentiment"], rows["actual"])[0, 1])


def test_weekly_prices_help_at_once_and_monthly_ones_only_when_their_month_is_over():
    def error(prices):
        return monthly(pricevane.inflation(ARTICLES, FOOD, prices=prices, table="scores"))["rmse_without_news"]

    plain = error(None)
    assert error(market_prices()) < 0.5 * plain
    assert error(FOOD.rename({"food": "price"})) > 0.9 * plain


def test_a_survey_is_scored_on_the_same_months():
    survey = CPI.select("date", expected=100 * pl.col("headline").pct_change(12) + 0.5).tail(20)
    rows = pricevane.inflation(ARTICLES, CPI, compare=survey, table="scores").filter(basket="headline", measure="yoy")
    assert rows.select("model", "months").rows() == [("auto", 58), ("auto, in the survey's months", 20), ("survey", 20)]
    assert rows["rmse"][2] == pytest.approx(0.5)


def test_the_sentences_behind_a_month():
    rows = pricevane.inflation(ARTICLES, FOOD, table="sentences").filter(month=date(2025, 6, 1), basket="fuel")
    assert rows.height == 5
    assert rows["date"].is_between(date(2025, 5, 20), date(2025, 6, 10)).all()
    assert rows["sentence"].str.contains("(?i)petrol|diesel|kerosene|charcoal").all()


def test_the_command_prints_its_error_even_when_it_writes_a_file(tmp_path):
    ARTICLES.write_csv(tmp_path / "news.csv")
    FOOD.write_csv(tmp_path / "cpi.csv")
    command = [sys.executable, "-m", "pricevane", "inflation", "news.csv", "--cpi", "cpi.csv", "--out", "out.csv"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert "without news (ratio" in done.stderr
    assert pl.read_csv(tmp_path / "out.csv").columns[:5] == ["month", "basket", "sentiment", "actual", "predicted"]


def test_a_shock_given_as_a_month_starts_with_it():
    terms = pricevane.inflation(ARTICLES, CPI, shock="2022-11", table="multivariate")["term"]
    assert terms[-1] == "after 2022-11-01"
