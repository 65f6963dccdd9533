import logging
from datetime import date

import polars as pl
import pytest
from cleaning.simulated import cleaned, days, market_prices, months, panel, series, walk

import pricevane
from pricevane import InputError
from pricevane.tables.writing import write_table

LAST = months(48)[-1]


def faulty():
    prices = market_prices()
    prices[0, -1] *= 100
    prices[1, -1] *= 2
    prices[2, -1] *= 3
    return panel(prices).with_columns(pl.col("market").replace("A", "=A"))


def said(**columns):
    return pl.DataFrame([columns])


@pytest.mark.parametrize("name", ["verify.csv", "verify.xlsx"])
def test_the_table_to_verify_is_filled_in_and_handed_back(tmp_path, name):
    listed = pricevane.clean(faulty(), table="verify").sort("market")
    write_table(listed, tmp_path / name)
    assert pricevane.clean(faulty(), corrections=tmp_path / name).equals(pricevane.clean(faulty()))

    filled = listed.with_columns(action=pl.Series(["Keep", None, "drop"]), new_price=pl.Series([None, 432.5, None]))
    write_table(filled, tmp_path / name)
    options = {"corrections": tmp_path / name}
    last = pricevane.clean(faulty(), **options).filter(date=LAST.replace(day=1)).sort("market")
    typed = listed["raw_price"]
    assert last.select("market", "price", "raw_price", "flag").rows()[:2] == [
        ("=A", typed[0], typed[0], "kept"),
        ("B", 432.5, typed[1], "corrected"),
    ]
    assert pricevane.clean(faulty(), table="rejects", **options).select("market", "reason").rows() == [
        ("C", "dropped by a correction")
    ]
    assert pricevane.clean(faulty(), table="verify", **options).is_empty()


@pytest.mark.parametrize("when", ["2021-12", "2021-12-01", "2021-12-15", "15/12/2021"])
@pytest.mark.parametrize("repair", [True, False])
def test_a_correction_reaches_forecasts_however_its_month_is_written(when, repair):
    corrections = said(market="b", date=when, action="replace", price=777)
    forecasts = pricevane.forecast(faulty(), 1, model="naive", corrections=corrections, repair=repair)
    assert forecasts.filter(market="B")["forecast"].item() == pytest.approx(777)


def test_a_correction_holds_in_a_backtest():
    frame = series([100] * 30 + [250] + [100] * 5)
    corrections = said(date=months(31)[-1], action="replace", new_price=100)
    errors = pricevane.backtest(frame, 1, model="naive", table="forecasts", corrections=corrections)
    assert errors["actual"].unique().to_list() == [100]


def test_a_later_correction_changes_nothing_before_it():
    corrections = said(market="B", date=LAST, action="drop")
    assert pricevane.clean(faulty(), as_of="2021-11", corrections=corrections).equals(
        pricevane.clean(faulty(), as_of="2021-11")
    )


def test_every_kind_of_repair_can_be_overruled():
    code = series([300, 310, 305, 999])
    assert cleaned(code, corrections=said(date=months(4)[-1], action="keep"))["price"][-1] == 999
    restated = series([*1000 * walk(30), *walk(48)[30:]])
    assert "spliced" in cleaned(restated)["flag"]
    table = cleaned(restated, corrections=said(date=months(1)[0], action="no-splice"))
    assert table["price"].equals(table["raw_price"])


def test_a_correction_that_names_no_price_is_pointed_out(caplog):
    with caplog.at_level(logging.WARNING, "pricevane"):
        pricevane.clean(faulty(), corrections=said(market="Z", date=LAST, action="drop"))
    assert "name no price" in caplog.text


@pytest.mark.parametrize(
    ("corrections", "message"),
    [
        (said(market="B", date=LAST), "date and action"),
        (said(market="B", date=LAST, action="mend"), '"mend"'),
        (said(market="B", date="soon", action="keep"), "no date"),
        (said(market="B", date=LAST, action="replace"), "new_price"),
        (said(market="B", date=LAST, action="keep", new_price=5), "says keep"),
        (said(date=LAST, action="replace", new_price=5), "6 series.*market"),
        (pl.concat([said(market="B", date=LAST, action=each) for each in ("keep", "drop")]), "disagree"),
    ],
)
def test_an_unclear_correction_is_refused(corrections, message):
    with pytest.raises(InputError, match=message):
        pricevane.clean(faulty(), corrections=corrections)


def test_a_missing_day_does_not_stand_for_its_month():
    frame = series(walk(20), days(20, date(2024, 1, 3)))
    with pytest.raises(InputError, match="2024-01-03"):
        pricevane.clean(frame, corrections=said(date="2024-01-01", action="drop"))
