"""A basket's forecast. Its ranges come from costing the basket on each of its items' joint paths."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from pricevane.forecasting.distribution import Asked
from pricevane.forecasting.paths import Paths, bounds_of, crossed, weighted_sums
from pricevane.markets.basket.costs import Costing
from pricevane.markets.changes import WHERE
from pricevane.prices.arrays import Floats, Integers

LABELS = ("area", "level", *WHERE, "currency")
POOL = ("source", "number", "item", "priced")
# A market's basket as it was costed in one month. A region's latest month need not be each of its markets' latest.
BILL = ("outlet", "date")


@dataclass(frozen=True)
class BasketPaths:
    """The basket's future cost in those areas of one country that have a total now.

    areas: their labels and their lists of `bill` numbers, in the order of the arrays.
    lines: the `weight` of each `pool` in each `bill`.
    pools: the `weight` of each live `series` in each `pool`.
    """

    paths: Paths
    areas: pl.DataFrame
    lines: pl.DataFrame
    pools: pl.DataFrame

    @cached_property
    def forecast(self) -> Floats:
        """Area by step: the cost at the items' forecasts."""
        return self._cost_at(self.paths.forecast.median[self._rows])

    @cached_property
    def outcomes(self) -> Floats:
        """Area by step by path."""
        return self._cost_at(self.paths.draw(self._rows))

    def by_month(self, asked: Asked) -> pl.DataFrame:
        bounds = bounds_of(self.outcomes, self.forecast, asked)
        # Each item's interval never narrows, but the basket's would where the season shifts weight to a steady item.
        for name, bound in bounds.items():
            widest = np.minimum if name.startswith("lower") else np.maximum
            bounds[name] = self.forecast * widest.accumulate(bound / self.forecast, axis=1)
        return self._table(self.paths.steps, {"cost": self.forecast, **bounds})

    def in_total(self, asked: Asked) -> pl.DataFrame:
        span = self.paths.steps.select(start=pl.first("date"), end=pl.last("date"), months=pl.last("step"))
        cost = self.forecast.sum(axis=1)
        return self._table(span, {"cost": cost, **bounds_of(self.outcomes.sum(axis=1), cost, asked)})

    def _table(self, times: pl.DataFrame, numbers: dict[str, Floats]) -> pl.DataFrame:
        return crossed(self.areas.select(*LABELS, "markets"), times, numbers)

    def _cost_at(self, prices: Floats) -> Floats:
        """Each area's cost, given the prices of `_rows`. As in past months, it is the median of its markets' bills."""
        pools = weighted_sums(prices, self.pools.select("weight", total="pool", row=_number("series")))
        bills = weighted_sums(pools, self.lines.select("weight", total="bill", row="pool"))
        costs = np.empty((self.areas.height, *prices.shape[1:]))
        for area, own in enumerate(self.areas["bill"].to_list()):
            costs[area] = np.median(bills[own], axis=0) if len(own) > 1 else bills[own[0]]
        return costs

    @cached_property
    def _rows(self) -> Integers:
        return self.paths.rows_of(self.pools["series"].unique().sort().to_numpy())


def basket_paths(costing: Costing, countries: Sequence[Paths]) -> list[BasketPaths]:
    """For each country in which an area has a total."""
    if not countries:
        return []
    latest = costing.latest.drop_nulls("cost").select(*LABELS, "date", "markets")
    totals = costing.totals.drop_nulls("price").select("date", "price", outlet="series")
    counted = latest.join(costing.members.select("area", outlet="series"), on="area").join(totals, on=BILL)
    bought = counted.select("country", *BILL, "price").unique(BILL).join(costing.lines.select(*BILL, *POOL), on=BILL)
    pools = (
        costing.pools.join(costing.table.series.filter("live"), on="series", how="semi")
        .join(bought.select("country", *POOL).unique(), on=POOL)
        .with_columns(pool=_number(*POOL).over("country"))
        .sort("pool", "series")
    )
    # An item that was borrowed from a series that has since gone stale has no forecast, and follows the rest.
    lines = (
        bought.join(pools.group_by(*POOL, "pool").agg(pl.sum("cost")), on=POOL)
        .sort(*BILL, "pool")
        .with_columns(bill=_number(*BILL).over("country"), weight=pl.col("price") / pl.sum("cost").over(BILL))
    )
    members = counted.join(lines.select(*BILL, "bill").unique(), on=BILL).sort("area", "bill")
    areas = members.group_by(*LABELS, "markets", maintain_order=True).agg("bill")
    parts = [each.partition_by("country", as_dict=True) for each in (areas, lines, pools)]
    return [
        BasketPaths(paths, *(part[paths.country,] for part in parts))
        for paths in countries
        if (paths.country,) in parts[0]
    ]


def basket_outlook(costing: Costing, countries: Sequence[BasketPaths], asked: Asked) -> pl.DataFrame:
    """Step 0 is each area's latest month; the others follow the as-of month, for the areas that have a total."""
    now = costing.latest.with_columns(
        *(pl.lit(None, pl.Float64).alias(name) for name in asked.bounds), step=pl.lit(0, pl.Int32)
    )
    rows = pl.concat([now, *(each.by_month(asked) for each in countries)], how="diagonal")
    front = (*LABELS, "date", "step", "cost", *asked.bounds)
    return rows.select(*front, pl.exclude(front)).sort("area", "step")


def _number(*columns: str) -> pl.Expr:
    """From 0, in the order of `columns`."""
    return pl.struct(columns).rank("dense") - 1
