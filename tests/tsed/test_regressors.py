from datetime import date

import numpy as np
import polars as pl
import pytest
from markets_data import series, walk
from polars.testing import assert_frame_equal
from sklearn.ensemble import BaggingRegressor, HistGradientBoostingRegressor, RandomForestRegressor
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import SVR

import pricevane
from pricevane import Prediction
from pricevane.text.keywords import PAPER_KEYWORDS, Keywords

PEERS = {
    "hgbr": HistGradientBoostingRegressor(),
    "svr": SVR(kernel="rbf", gamma="auto"),
    "rf": RandomForestRegressor(max_depth=4, random_state=0),
    "bagging": BaggingRegressor(SVR(), n_estimators=10, random_state=0),
}
WORDS = ["rise", "fall", "crop", "traders"]


class Spy:
    def forecast(self, panel, horizon):
        self.panel = panel
        return Prediction(np.repeat(panel.last[:, None], horizon, axis=1))


def seen(prices, **options):
    pricevane.forecast(prices, 1, model=(spy := Spy()), **options)
    return spy.panel


@pytest.mark.parametrize(
    ("model", "features", "window"),
    [*((model, "tsed", 1) for model in PEERS), ("svr", "ts", 1), ("svr", "dst", 1), ("svr", "tsed", 3)],
)
def test_against_scikit_learn_alone(simulate, model, features, window):
    prices, news = simulate(70)
    daily = news.group_by(Date="date").agg(pl.col("text").str.join(" "))
    texts = prices.join(daily, on="Date", how="left", maintain_order="left")["text"].fill_null("nonews")
    vectors = pl.DataFrame(TfidfVectorizer(vocabulary=[*WORDS, "nonews"]).fit_transform(texts).toarray())
    vectors = vectors.select(pl.all().rolling_mean(window, min_samples=1)).to_numpy()
    levels = prices.select("Open", "Close", "High", "Low").to_numpy()
    inputs = {"ts": levels, "tsed": np.hstack([levels, vectors]), "dst": vectors}[features]
    expected = [PEERS[model].fit(inputs[:-step], levels[step:, 1]).predict(inputs[-1:])[0] for step in (1, 2)]
    found = pricevane.forecast(prices, 2, model=model, news=news, features=features, keywords=WORDS, news_window=window)
    assert found["forecast"].to_list() == pytest.approx(expected, rel=1e-3 if model == "rf" else 2e-4)


def test_keywords_match_their_forms_and_phrases_stay_within_a_text():
    keywords = Keywords.read("rains, Truck strike, raining, decrease, more, no news")
    assert keywords.names == ("rains", "Truck strike", "decrease", "more")
    batch = pl.DataFrame(
        {
            "time": pl.Series([date(2020, 1, 1)] * 2).cast(pl.Datetime),
            "title": ["RAIN stops the truck", None],
            "text": ["Strike! Trucks striking decreased grain; a truck on strike.", "It rained more, and more"],
        }
    )
    assert dict(keywords.count(batch).select("keyword", "count").rows()) == {0: 2, 1: 1, 2: 1, 3: 2}


def test_the_papers_keywords_and_a_file_of_ones_own(tmp_path):
    assert len(PAPER_KEYWORDS) == len(Keywords.read(None).names) + 1 == 33
    (path := tmp_path / "words.txt").write_text("\ufeffdrought\r\nexport ban\r\n\r\n", "utf-8")
    assert Keywords.read(str(path)).names == ("drought", "export ban")


def test_opens_highs_and_lows_as_files_hold_them(tmp_path):
    (path := tmp_path / "corn.csv").write_text(
        "Open;Close;High;Low;Date\n4,5;5,0;5,5;4,0;2021-01-06\n0;4,0;-;3,0;2021-01-05\n4,2;4,0;4,4;3,6;2021-01-04\n"
    )
    panel = seen(path)
    assert panel.prices.tolist() == [[4, 4, 5]]
    assert panel.sessions[0] * panel.prices.T == pytest.approx(np.array([[4.2, 4.4, 3.6], [4, 4, 3], [4.5, 5.5, 4]]))


def test_each_series_has_its_own_session_or_none(simulate, tmp_path):
    prices, _ = simulate(30)
    prices.write_csv(tmp_path / "maize.csv")
    prices.select("Date", Close=pl.col("Close") * 3).write_csv(tmp_path / "beans.csv")
    assert list(seen(tmp_path).sessions) == [1]


def test_news_falls_in_the_period_that_could_know_it():
    days = [date(2014, 12, 31), date(2015, 1, 10), date(2015, 1, 20), date(2015, 3, 15), date(2015, 3, 16)]
    news = pl.DataFrame({"date": days, "text": ["crop"] * 5})
    assert seen(series(walk(3)), news=news, as_of="2015-03").news.articles.tolist() == [2, 0, 2]
    assert seen(series(walk(3)), news=news, as_of="2015-03-15").news.articles.tolist() == [1, 1, 1]


def test_a_reused_fit_reads_new_prices_and_is_dropped_after_a_redenomination():
    prices = np.tile([1.0, 1.5], 30)
    options = {"model": "svr", "origins": 2, "step": 11, "refit": 2, "table": "forecasts"}
    rows = pricevane.backtest(series(prices), 1, **options)
    assert rows["forecast"].to_list() == pytest.approx(rows["actual"].to_list(), abs=0.11)
    markets = [series(walk(60, seed) / np.where(np.arange(60) > 50, 1000, 1), f"M{seed}") for seed in range(3)]
    reused, fresh = (pricevane.backtest(pl.concat(markets), 1, **options | {"refit": each}) for each in (2, 1))
    assert_frame_equal(reused, fresh)


def test_intervals_widen_with_a_forecast_far_from_the_last_price(simulate):
    prices, news = simulate(200)
    options = {"model": "svr", "features": "dst", "start": "30%", "step": 7, "refit": 5, "table": "overall"}
    assert pricevane.backtest(prices, 1, news=news, **options)["coverage_95"][0] >= 0.9
