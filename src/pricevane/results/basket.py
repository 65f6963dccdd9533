"""What a food basket costs."""

import logging
from functools import cached_property
from typing import TYPE_CHECKING

import polars as pl

from pricevane.errors import InputError, keyword
from pricevane.markets.basket.costs import Costing
from pricevane.markets.basket.items import UnpricedError, offers, read_items
from pricevane.markets.basket.outlook import BasketPaths, basket_outlook, basket_paths
from pricevane.options.prices import BasketOptions
from pricevane.prices.labels import for_readers
from pricevane.results.result import Result, table

if TYPE_CHECKING:
    from pricevane.results.outlook import Outlook

__all__ = ["Basket", "UnpricedError"]

log = logging.getLogger(__name__)


class Basket(Result):
    """A food basket's cost by country, region and market. `Prices.basket` and `Outlook.basket` make it.

    Example:
        >>> basket = prices.basket("basket.csv", horizon=3, model="ets")
        >>> national = basket.costs.filter(level="country")
    """

    def __init__(self, outlook: "Outlook", options: BasketOptions) -> None:
        if not options.items:
            raise InputError(
                f"Give the basket with `items`, a table of item, quantity and unit; or {keyword(items='example')}."
            )
        self.outlook, self.options, self.listed = outlook, options, options.items.read(read_items)

    @table
    def costs(self) -> pl.DataFrame:
        """The cost now (step 0) and in each month ahead."""
        return for_readers(self.outlook.asked.only(self.cost_rows))

    @table
    def totals(self) -> pl.DataFrame:
        """The cost of buying the basket in each month ahead, added up, with its range."""
        if not self.outlook.horizon:
            raise InputError("There are no months to add up, since `horizon` is 0. Give 1 or more.")
        if not self.paths:
            raise UnpricedError('No market has enough of the basket\'s prices for a total. The table "costs" says why.')
        asked = self.outlook.asked
        return for_readers(asked.only(pl.concat(each.in_total(asked) for each in self.paths).sort("area")))

    @table
    def history(self) -> pl.DataFrame:
        """The cost in past months."""
        return for_readers(self.costing.history)

    @table
    def items(self) -> pl.DataFrame:
        """The price that stood for each item in each market."""
        return self.costing.items

    @cached_property
    def costing(self) -> Costing:
        prices = self.outlook.prices.monthly.current
        costing = Costing(prices, offers(self.listed, prices.series, self.options.price_type))
        markets = costing.latest.filter(level="market")
        if not markets.height:
            raise UnpricedError("No item of the basket has a live price. Give an earlier `as_of`, or other `items`.")
        if refused := markets["note"].count():
            log.warning("%d of %d markets have too few of the basket's prices for a total.", refused, markets.height)
        return costing

    @cached_property
    def cost_rows(self) -> pl.DataFrame:
        return basket_outlook(self.costing, self.paths, self.outlook.asked)

    @cached_property
    def paths(self) -> list[BasketPaths]:
        """The costs as arrays, for other results."""
        return basket_paths(self.costing, self.outlook.monthly_paths)

    def summary(self) -> str:
        return f"Basket: {len(self.listed)} items"
