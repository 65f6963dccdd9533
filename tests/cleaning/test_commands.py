import logging
from datetime import date, datetime
from pathlib import Path

import polars as pl
import pytest
from cleaning.simulated import cleaned, days, market_prices, months, panel, series, walk
from typer.testing import CliRunner

import pricevane
from pricevane import InputError
from pricevane.cli import app

SHARED = Path(__file__).parents[3] / "shared" / "data" / "prices"
PARTS = ("length", "completeness", "interval", "freshness", "duplicates", "count")


def faulty():
    prices = market_prices(3)
    prices[0, 10] *= 100
    prices[1, 5] = 0
    prices[2, -1] *= 2
    return pl.concat([panel(prices), panel(prices).head(1)])


def test_one_warning_gives_the_counts(caplog):
    with caplog.at_level(logging.WARNING, "pricevane.prices.cleaning.summary"):
        pricevane.clean(faulty())
    (message,) = [each.message for each in caplog.records if each.name == "pricevane.prices.cleaning.summary"]
    assert "Of 145 rows: 1 rejected, 1 merged, 1 repaired, 1 doubtful" in message


def test_the_command_accounts_for_every_row(tmp_path):
    source, out, rejects = (str(tmp_path / name) for name in ("in.csv", "out.csv", "rejects.csv"))
    faulty().write_csv(source)
    result = CliRunner().invoke(app, ["clean", source, "--out", out, "--rejects", rejects, "--as-of", "2021-11"])
    assert result.exit_code == 0
    assert pl.read_csv(out)["rows"].sum() == 141
    assert pl.read_csv(rejects).select("market", "reason").rows()[0] == ("A", "after the as-of date")
    assert pl.read_csv(rejects).height == 4


@pytest.mark.parametrize(
    ("words", "shown"),
    [
        (["clean"], "altered"),
        (["clean", "--table", "flagged"], "slip"),
        (["clean", "--table", "verify"], "doubtful"),
        (["clean", "--table", "series"], "last_price"),
        (["clean", "--table", "rejects"], "in.csv"),
        (["quality"], "dqi"),
    ],
)
def test_each_table_has_a_summary(tmp_path, words, shown):
    faulty().write_csv(tmp_path / "in.csv")
    assert shown in CliRunner().invoke(app, [*words, str(tmp_path / "in.csv")]).stdout


def test_prices_come_per_kilo_too():
    table = cleaned(series([4500, 5400], unit="90 KG"))
    assert table.select("unit", "base_price", "base_unit").rows() == [("90 KG", 50, "kg"), ("90 KG", 60, "kg")]
    assert table.schema["market"] == table.schema["variety"] == pl.String


@pytest.mark.parametrize("as_of", [date(2018, 2, 28), datetime(2018, 2, 28, 9), "2018-02-28", "2018-02"])
def test_as_of_takes_dates_and_text(as_of):
    assert cleaned(series(walk()), as_of=as_of, table="series")["as_of"].to_list() == [date(2018, 2, 28)]


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"asof": "2020-01"}, 'Did you mean "as_of"'),
        ({"as_of": "03/04/2020"}, "03/04/2020"),
        ({"as_of": "2020-13"}, "2020-13"),
        ({"as_of": "2001-01-01"}, "the first is of 2018-01-15"),
        ({"frequency": "yearly"}, "quarter"),
        ({"max_age": -1}, "`max_age`"),
        ({"repair": "no"}, "True or False"),
        ({"table": "all"}, "verify"),
    ],
)
def test_a_bad_option_is_named(options, said):
    with pytest.raises(InputError, match=said):
        pricevane.clean(series(walk()), **options)


def test_rejects_are_written_even_when_no_price_is_left(tmp_path):
    with pytest.raises(InputError, match="`as_of"):
        pricevane.clean(series(walk()), as_of="2001-01", rejects=tmp_path / "rejects.csv")
    assert pl.read_csv(tmp_path / "rejects.csv").height == 48


def test_quality_of_a_worked_example():
    dates = months(30)
    del dates[10:16]
    frame = series([100] * 30, dates + dates[:6])
    row = pricevane.quality(frame, as_of="2020-08-16").row(0, named=True)
    # 30 months of 60; 24 prices of 30; 1 - ln 30.4 / ln 365; a month overdue; 6 rows of 30 repeat; 24 prices of 60.
    expected = [0.5, 0.8, 0.421, 0.5, 0.8, 0.4]
    assert [row[name] for name in PARTS] == pytest.approx(expected, abs=0.02)
    assert row["dqi"] == pytest.approx((0.3 + 0.24 + 0.379 + 0.45 + 0.24 + 0.36) / 3.9, abs=0.01)


@pytest.mark.parametrize("forced", [None, "month"])
def test_a_quarterly_series_is_complete_and_fresh_by_its_own_cadence(forced):
    row = pricevane.quality(series(walk(12), months(12, step=3)), as_of="2021-01-10", frequency=forced)
    assert row.select("frequency", "completeness", "freshness").rows() == [("quarter", 1, 1)]


def test_a_score_does_not_move_when_a_series_is_added():
    alone = series(walk(12), months(12, "2023-04"))
    both = pl.concat([alone, series(walk(75), days(75), market="B")])
    assert pricevane.quality(both)["dqi"][0] == pricevane.quality(alone)["dqi"][0]


@pytest.mark.skipif(not SHARED.is_dir(), reason="the real price files in ../shared are absent")
def test_real_files():
    gulu = cleaned(SHARED / "wfp-2026" / "wfp_food_prices_uga.csv", "Gulu", frequency="month").filter(raw_price=2)
    assert 1086 < gulu["price"].item() < 1222
    diesel = cleaned(SHARED / "wfp-hxl" / "wfp_food_prices_afg.csv", "Kabul").filter(commodity="Fuel (diesel)")
    assert diesel.filter(date=date(2002, 12, 1))["price"].item() == pytest.approx(14.8)
    (zimbabwe,) = (SHARED / "wfp-world").glob("*zwe*")
    assert cleaned(zimbabwe, "Siabuwa").filter(commodity="Rice")["price"][-1] == 1106.67
    assert pricevane.clean(SHARED / "wfp-hxl" / "wfp_food_prices_ven.csv", table="flagged").is_empty()


@pytest.mark.parametrize("given", ["in.csv", ".", "*.csv"])
@pytest.mark.parametrize(("command", "option"), [("clean", "--out"), ("clean", "--rejects"), ("forecast", "--out")])
def test_an_input_is_never_written_over(tmp_path, given, command, option):
    source, text = tmp_path / "in.csv", "date,price\n2024-01-01,5\n"
    source.write_text(text)
    result = CliRunner().invoke(app, [command, f"{tmp_path}/{given}", option, f"{tmp_path}/./in.csv"])
    assert "also an input" in str(result.exception) + result.output
    assert source.read_text() == text


def test_a_report_is_not_written_over_its_workbook(tmp_path):
    faulty().write_excel(source := tmp_path / "in.xlsx")
    before = source.read_bytes()
    with pytest.raises(InputError, match="also an input"):
        pricevane.report(source, source, model="naive")
    assert source.read_bytes() == before


def test_an_earlier_output_is_replaced_whatever_the_other_options_look_like(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in.csv").write_text("date,price\n2024-01-01,5\n")
    Path("out.csv").write_text("old")
    CliRunner().invoke(app, ["clean", "in.csv", "--decimal", ".", "--out", "out.csv"], catch_exceptions=False)
    assert pl.read_csv("out.csv")["price"].to_list() == [5]
