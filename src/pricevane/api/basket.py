"""pricevane.basket"""

import logging
from typing import Unpack

import polars as pl

from pricevane.api.alerts import LONGEST_HORIZON, prepare
from pricevane.api.changes import at_level, check_level
from pricevane.api.outside import OutlookOptions
from pricevane.errors import InputError, require_between, require_choice
from pricevane.markets.basket.costs import Basket
from pricevane.markets.basket.items import Item, ItemData, UnpricedError, offers, read_items
from pricevane.markets.basket.outlook import basket_outlook
from pricevane.markets.outlook import as_forecasts
from pricevane.markets.terms import terms_of_trade
from pricevane.models.base import Model
from pricevane.prices.reading import PriceData
from pricevane.prices.schema import PriceTable

TABLES = ("costs", "history", "items", "terms")
log = logging.getLogger(__name__)


def basket(
    data: PriceData,
    items: ItemData = None,
    horizon: int = 6,
    *,
    model: str | Model = "auto",
    price_type: str | None = None,
    level: str | None = None,
    table: str = "costs",
    **options: Unpack[OutlookOptions],
) -> pl.DataFrame:
    """The cost of the basket in `items` by country, region and market: now (step 0) and for `horizon` months.

    `items` is a file or frame of `item`, `quantity`, `unit` and `substitutes`, or "example". The table `history` gives
    past months, `items` what stood for each item, and `terms` the terms of trade, which need no basket.
    """
    require_between("--horizon", horizon, 0, LONGEST_HORIZON)
    require_choice("--table", table, TABLES)
    check_level(level)
    if items is None and table != "terms":
        raise InputError("Give the basket with --items FILE, a table of item, quantity and unit; or --items example.")
    listed = [] if table == "terms" else read_items(items, options.get("decimal"))
    _, _, prices, outlook, _ = prepare(data, horizon, model, None, options)
    if table == "terms":
        if not (terms := terms_of_trade(prices)).height:
            raise InputError("No market has a live wage or livestock price beside a staple that is priced by weight.")
        return at_level(terms, level)
    costed = cost_basket(listed, prices, price_type)
    if table == "items":
        return costed.items
    return at_level(
        costed.history if table == "history" else basket_outlook(costed, as_forecasts(outlook.table(prices))), level
    )


def cost_basket(items: list[Item], prices: PriceTable, price_type: str | None) -> Basket:
    """Say once how many markets get no total."""
    costed = Basket(prices, offers(items, prices.series, price_type))
    markets = costed.latest.filter(level="market")
    if not markets.height:
        raise UnpricedError("No item of the basket has a live price. Give an earlier --as-of, or other items.")
    if refused := markets["note"].count():
        log.warning("%d of %d markets have too few of the basket's prices for a total.", refused, markets.height)
    return costed
