"""pricevane.alerts"""

from typing import NamedTuple, Unpack

import polars as pl

from pricevane.api.forecast import require_live
from pricevane.api.loading import Cleaning, clean_and_tell, read_raw, with_key
from pricevane.api.outside import ExogenousInputs, ForecastOptions, OutlookOptions
from pricevane.errors import InputError, require_between, require_choice
from pricevane.forecasting.backtest import Past
from pricevane.forecasting.catalogue import find_model
from pricevane.markets.changes import price_changes
from pricevane.markets.outlook import Outlook
from pricevane.markets.record import recent_history
from pricevane.markets.spread import market_grid, prevalence, silent_markets
from pricevane.markets.watch import market_list, watch_list
from pricevane.models.base import Model
from pricevane.prices.cpi import CpiData, headline_of, read_cpi
from pricevane.prices.reading import PriceData
from pricevane.prices.reading.declared.keys import LayoutData
from pricevane.prices.schema import PriceTable, RawPrices

LONGEST_HORIZON = 36
TABLES = ("alerts", "watch", "markets", "history", "grid", "prevalence", "silent")
HISTORY_COLUMNS = ("series", "date", "price", "expected", "alps", "phase", "ifpa", "provisional_phase", "abnormal")


def alerts(
    data: PriceData,
    horizon: int = 6,
    *,
    model: str | Model = "auto",
    cpi: CpiData = None,
    cpi_layout: LayoutData = None,
    cpi_place: str | None = None,
    months: int = 24,
    table: str = "alerts",
    **options: Unpack[ForecastOptions],
) -> pl.DataFrame:
    """Each live series' alert phase now (step 0) and for `horizon` months, judged on monthly means.

    `cpi` deflates prices for IFPA; `cpi_layout` says how it is laid out, and `cpi_place` chooses a country or a city.

    The table `watch` ranks the series, and `markets` sums that up for each market's
    food. `history` gives the phases of the last `months` months as known in each, `grid` the same by market, and
    `prevalence` by country. `silent` lists the markets with no live series. `options` also hold `covariates`,
    `holidays` and `news`, as for `forecast`.
    """
    require_between("--horizon", horizon, 0, LONGEST_HORIZON)
    require_between("--months", months, 1, 1200)
    require_choice("--table", table, TABLES)
    raw, cleaning, prices, outlook, _ = prepare(data, horizon, model, cpi, options, cpi_layout, cpi_place)
    if table == "silent":
        return silent_markets(prices.series).drop("place")
    if table in ("history", "grid", "prevalence"):
        rows = recent_history(list(Past.of_each_country(raw, cleaning, prices)), months, outlook.cpi)
        if not rows.height:
            raise InputError(f"No series has a price in the last {months} months. Give a larger --months.")
        if table == "history":
            return with_key(raw.series, rows.select(HISTORY_COLUMNS).sort("series", "date"))
        grid = market_grid(rows, raw.series)
        return grid.drop("place") if table == "grid" else prevalence(grid)
    rows = outlook.table(prices)
    if table == "alerts":
        return with_key(prices, rows)
    watch = watch_list(rows, prices, price_changes(prices))
    return with_key(prices, watch) if table == "watch" else market_list(watch, prices.series).drop("place", "worst")


class Prepared(NamedTuple):
    raw: RawPrices
    cleaning: Cleaning
    prices: PriceTable
    outlook: Outlook
    indices: pl.DataFrame | None


def prepare(
    data: PriceData,
    horizon: int,
    model: str | Model,
    cpi: CpiData,
    options: ForecastOptions | OutlookOptions,
    cpi_layout: LayoutData = None,
    cpi_place: str | None = None,
) -> Prepared:
    """Read and clean to monthly means, and set up the outlook that will judge them."""
    exogenous, reading = ExogenousInputs.split(options)
    chosen = exogenous.variant(find_model(model))
    raw, cleaning = read_raw(data, reading)
    cleaning["frequency"] = "month"
    indices = None if cpi is None else read_cpi(cpi, layout=cpi_layout, place=cpi_place, as_of=cleaning["as_of"])
    headline = None if indices is None else headline_of(indices)
    prices = clean_and_tell(raw, cleaning)
    require_live(prices)
    outlook = Outlook(chosen, horizon, exogenous.load([chosen] if horizon else [], raw, prices), headline)
    return Prepared(raw, cleaning, prices, outlook, indices)
