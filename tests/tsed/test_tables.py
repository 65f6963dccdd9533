from datetime import date

import polars as pl
import pytest
from markets_data import series, walk
from typer.testing import CliRunner

import pricevane
from pricevane import InputError
from pricevane.cli import app
from pricevane.forecasting.news_tables import wins


def test_wins_are_counted_between_the_best_of_each_kind():
    forecasts = {
        "svr/ts": [4.001, 4.1, 4.2, 4.104],
        "rf/ts": [5.0] * 4,
        "svr/tsed": [5.0] * 4,
        "rf/tsed": [4.1, 4.2, 4.0, 4.096],
    }
    rows = pl.concat(
        pl.DataFrame({"model": model, "forecast": each, "origin": range(4)}) for model, each in forecasts.items()
    ).with_columns(series=0, step=1, actual=4.0, frequency=pl.lit("day"))
    found = wins(rows, 2)
    assert found.select("ts_model", "tsed_model").rows() == [("svr", "rf")]
    assert found.select("ts_better", "tsed_better", "equal", "ts_exact", "tsed_exact").rows() == [(2, 1, 1, 1, 1)]


def test_moves_show_the_news_of_the_period_before(simulate):
    prices, _ = simulate(40)
    row = pl.int_range(40)
    jumps = pl.when(row >= 37).then(1.08).when(row >= 35).then(1.2).otherwise(1)
    prices = prices.select("Date", Close=(5 + 0.01 * (row % 2)) * jumps, Open=5.0)
    friday, saturday, monday = date(2021, 2, 19), date(2021, 2, 20), date(2021, 2, 22)
    texts = ["Rain, and rains on crops", "More rain", "Exports"]
    news = pl.DataFrame({"date": [friday, saturday, monday], "headline": ["A", "B", "C"], "text": texts})
    found = pricevane.backtest(prices, 1, model="naive", news=news, table="moves")
    assert found.select("date", "news_date", "headlines", "keywords").rows() == [
        (monday, saturday, "A | B", "crop(1), more(1), rains(3)"),
        (date(2021, 2, 24), None, None, "no news"),
    ]
    assert found["change"].to_list() == pytest.approx([20.24, 100 * (5.01 * 1.08 / 6 - 1)])
    assert found["intraday"].to_list() == pytest.approx([20.24, 8.216])
    assert pricevane.backtest(prices, 1, model="naive", news=news, table="moves", abrupt=1e6).is_empty()


@pytest.mark.parametrize("start", ["30%", "0.3", 0.3, " 30 % "])
def test_a_start_as_a_share(start):
    rows = pricevane.backtest(series(walk(41)), 1, model="naive", start=start, origins=1, table="forecasts")
    assert rows["origin"].to_list() == [date(2016, 1, 31)]


def test_from_the_command_line(simulate, tmp_path):
    prices, news = simulate(60)
    prices.write_csv(tmp_path / "corn.csv")
    news.rename({"text": "Said"}).write_csv(tmp_path / "news.csv")
    command = ["backtest", str(tmp_path / "corn.csv"), "--news", str(tmp_path / "news.csv"), "--model", "svr"]
    command += ["--news-column", "text=Said", "--start", "90%", "--horizon", "1", "--table", "wins"]
    result = CliRunner().invoke(app, [*command, "--out", str(tmp_path / "wins.csv")], catch_exceptions=False)
    assert result.exit_code == 0
    found = pl.read_csv(tmp_path / "wins.csv")
    assert found.select(pl.sum_horizontal("ts_better", "tsed_better", "equal")).item() == 6


NEWS = pl.DataFrame({"date": [date(2015, 6, 1)], "text": ["Good rains"]})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"features": "tsed"}, "needs articles"),
        ({"keywords": "rain"}, "needs articles"),
        ({"table": "moves"}, "needs articles"),
        ({"news": NEWS, "features": "text"}, "ts, tsed, dst"),
        ({"news": NEWS, "features": "dst", "model": "auto"}, "is for hgbr"),
        ({"news": NEWS, "table": "wins", "model": "ets"}, "compares"),
        ({"news": NEWS, "keywords": "absent.txt"}, "cannot be read"),
        ({"news": NEWS, "keywords": ["?!"]}, "1 to 6 words"),
        ({"news": NEWS, "news_window": 0}, "`news_window`"),
        ({"news": NEWS.with_columns(date=date(2031, 1, 1))}, "from the time of the prices"),
        ({"news": NEWS.select("text")}, "`news_column="),
        ({"start": "130%"}, "share of the data"),
        ({"start": "2019"}, "share of the data"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(InputError, match=message):
        pricevane.backtest(series(walk(30)), 1, **{"model": "svr"} | options)


def test_news_that_is_unused_or_stale_is_said(caplog):
    pricevane.forecast(series(walk(30)), 1, model="naive", news=NEWS)
    assert "`news` is not used" in caplog.text
    pricevane.forecast(series(walk(30)), 1, model="svr", news=NEWS)
    assert "The last article is of 2015-06-01" in caplog.text
