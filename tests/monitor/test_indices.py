"""Sources of a CPI, of covariates and of world prices."""

from datetime import date

import polars as pl
import pytest

import pricevane
from pricevane.forecasting.covariates import read_covariates
from pricevane.forecasting.world import PINK_SHEET, WorldPrices
from pricevane.monitor.intake.indices import stored_files
from pricevane.monitor.project import Project
from pricevane.options.prices import OutlookOptions
from pricevane.prices.cpi import read_cpi

SOURCE = '[[sources]]\nname = "cpi"\nkind = "files"\nholds = "cpi"\npaths = ["cpi"]\n'
MONTHS = pl.date_range(date(2023, 1, 1), date(2023, 12, 1), "1mo", eager=True)
LEVELS = [100.25 + month for month in range(12)]


def stored(monitor, holds="cpi", read=read_cpi):
    project = Project.open(monitor.folder)
    project.scratch.mkdir(exist_ok=True)
    with monitor.open() as store:
        return read(stored_files(project, store, holds))


def test_a_cpi_is_read_again_when_its_reading_changes(monitor):
    monitor.write(pl.DataFrame({"date": MONTHS.dt.strftime("%d/%m/%Y"), "All items": LEVELS, "Food": 120}), "cpi/a.csv")
    monitor.configure(more=f'{SOURCE}[reading.cpi]\ndate_order = "dmy"')
    assert "cpi" not in monitor.take()
    assert stored(monitor).filter(basket="headline").select("month", "index").rows() == list(
        zip(MONTHS, LEVELS, strict=True)
    )
    assert stored(monitor).filter(basket="food")["index"].to_list() == [120] * 12


def test_a_changed_layout_file_reads_a_cpi_again(monitor):
    monitor.write(pl.DataFrame({"When": MONTHS, "Old": 150, "New": LEVELS}), "cpi/a.csv")
    monitor.configure(more=f'{SOURCE}[reading.cpi]\nlayout = "cpi.toml"')
    for column, levels in (("B", [150] * 12), ("C", LEVELS)):
        (monitor.folder / "cpi.toml").write_text(f'date.column = "A"\nprice.column = "{column}"\n')
        assert "cpi" not in monitor.take()
        assert stored(monitor).select("basket", "index").rows() == [("headline", each) for each in levels]


def test_a_cpi_with_reading_options_keeps_every_basket(monitor):
    names = ["All items", "Food", "Fuel", "Clothing", "Housing", "Tobacco", "Miscellaneous"]
    path = monitor.write(
        pl.DataFrame({"date": MONTHS} | {name: 100 + at for at, name in enumerate(names)}), "cpi/a.csv"
    )
    monitor.configure(more=f'{SOURCE}[reading.cpi]\ndecimal = "."')
    monitor.take()
    assert stored(monitor).rows() == read_cpi(path).rows()


def test_half_a_number_from_a_resting_writer_is_not_stored(monitor, monkeypatch):
    monkeypatch.setattr("time.sleep", lambda _: None)
    monitor.configure(more=SOURCE)
    rows = pl.DataFrame({"date": MONTHS, "CPI": LEVELS})
    monitor.take(rows.head(11), "cpi/a.csv")
    (monitor.folder / "cpi/a.csv").write_text(rows.write_csv()[:-2])
    assert "half written" in monitor.take()["cpi"]
    assert stored(monitor)["index"].to_list() == pytest.approx(LEVELS[:11])


@pytest.mark.parametrize("names", [["Dollar"], ["Dollar", "Rainfall"]])
def test_covariates_are_read_by_their_own_section(monitor, names):
    columns = {name: [f"{at + 1},{month:03}" for month in range(1, 13)] for at, name in enumerate(names)}
    path = monitor.write(pl.DataFrame({"date": MONTHS.dt.strftime("%d/%m/%Y")} | columns), "cpi/a.csv")
    source = SOURCE.replace('holds = "cpi"', 'holds = "covariates"')
    monitor.configure(more=f'{source}[reading.cpi]\ndate_order = "dmy"\ndecimal = ","')
    assert "cpi" not in monitor.take()
    kept, direct = stored(monitor, "covariates", read_covariates), read_covariates(path, date_order="dmy", decimal=",")
    assert kept.series.equals(direct.series)
    assert kept.rows.select("series", "date", "price").equals(direct.rows.select("series", "date", "price"))
    assert kept.rows["price"][0] == 1.001


@pytest.mark.parametrize("reading", ["", '[reading.world]\nencoding = "utf-8"'])
def test_world_prices_reach_the_forecast_and_a_new_month_makes_a_round(monitor, prices, monkeypatch, reading):
    given, check = [], OutlookOptions.check
    monkeypatch.setattr(
        OutlookOptions, "check", lambda own: check(own) or given.append(own.world and own.world.read(WorldPrices.read))
    )
    monitor.configure(more=SOURCE.replace("cpi", "world") + reading)
    monitor.write(prices.filter(market="Gulu"))
    sheet = pl.DataFrame(
        {"date": MONTHS} | {name: pl.Series(LEVELS) + 9 * at for at, name in enumerate(PINK_SHEET.values())}
    )
    for months in (11, 12):
        direct = WorldPrices.read(monitor.write(sheet.head(months), "world/pink.csv"))
        assert monitor.run().ok
        assert (given[-1].first, given[-1].prices.tolist()) == (direct.first, direct.prices.tolist())
    assert monitor.export("rounds").height == 2
    assert pricevane.status(monitor.folder)["latest"][1] == MONTHS[-1]
    assert "has no prices of" in monitor.take(sheet.drop("Maize"), "world/pink.csv")["world"]
