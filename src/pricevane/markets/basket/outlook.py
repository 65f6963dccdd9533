"""A basket's forecast, from those of its items, with intervals that allow for how far the items move together."""

import numpy as np
import polars as pl

from pricevane.markets.basket.costs import Costing
from pricevane.markets.changes import WHERE, month_number
from pricevane.models.base import BOUNDS

CHANGE_MONTHS, WINDOW_MONTHS = 3, 60
# Items are taken to move as one until their history says otherwise. That belief counts as this many months.
PRIOR_MONTHS = 6


def basket_outlook(basket: Costing, forecasts: pl.DataFrame) -> pl.DataFrame:
    """Step 0 is each area's latest month; the others follow the as-of month, for the areas that have a total."""
    parts = _parts(basket)
    # An item borrowed from a series that has since gone stale has no forecast, and follows the rest of the basket.
    ahead = (
        parts.join(forecasts, on="series")
        .sort("area", "step", "series")
        .group_by("area", "date", "step", maintain_order=True)
        .agg((pl.col("forecast", *BOUNDS) * pl.col("weight")).sum() / pl.sum("cost"))
        .join(_togetherness(parts, basket.table.prices, forecasts), on="area", how="left")
        .join(basket.latest.select("area", "level", *WHERE, "currency", "cost", "markets"), on="area")
    )
    # The sum of the bounds would be the bound only if all the items moved as one.
    together, median = pl.col("together").fill_null(1), pl.col("forecast")
    ratios = {name: ((pl.col(name) / median) ** together) for name in sorted(BOUNDS, key=_order)}
    # Each item's interval never narrows, but the basket's would where the season shifts weight to a steady item.
    widest = {name: each.cum_min() if BOUNDS[name] < 0.5 else each.cum_max() for name, each in ratios.items()}
    bounds = {name: pl.col("cost") * median * each.over("area", order_by="step") for name, each in widest.items()}
    ahead = ahead.select(
        "area", "level", *WHERE, "currency", "date", "step", "markets", cost=pl.col("cost") * median, **bounds
    )
    rows = pl.concat([basket.latest.with_columns(step=pl.lit(0, pl.Int32)), ahead], how="diagonal")
    front = ("area", "level", *WHERE, "currency", "date", "step", "cost", *bounds)
    return rows.select(*front, pl.exclude(front)).sort("area", "step")


def _order(bound: str) -> list[str]:
    return bound.split("_")[::-1]


def _parts(basket: Costing) -> pl.DataFrame:
    """For each area, the `weight` of each series in its markets' latest totals, and what that `cost`."""
    pool = ["source", "number", "item", "priced"]
    used = (
        basket.latest.drop_nulls("cost")
        .select("area", "date")
        .join(basket.members.select("area", "series"), on="area")
        .join(basket.totals.drop_nulls("price").select("series", "date"), on=["series", "date"])
        .join(basket.lines, left_on=["series", "date"], right_on=["outlet", "date"])
        .group_by("area", *pool)
        .len()
    )
    parts = used.join(basket.pools.select(*pool, "series", "weight", "cost"), on=pool).sort("area", "series", *pool)
    return parts.group_by("area", "series", maintain_order=True).agg((pl.col("weight", "cost") * pl.col("len")).sum())


def _togetherness(parts: pl.DataFrame, prices: pl.DataFrame, forecasts: pl.DataFrame) -> pl.DataFrame:
    """The deviation of each area's total over the sum of its items' deviations: 1 if they always moved as one.

    A month counts with the items that it has, which can only raise the figure.
    """
    from scipy.sparse import csr_array

    spreads = forecasts.filter(step=1).select("series", spread=pl.col("upper_80") - pl.col("lower_80"))
    parts = parts.join(spreads, on="series", maintain_order="left")
    month = month_number(pl.col("date"))
    rows = prices.join(parts, on="series", how="semi").select("series", "price", age=month.max() - month)
    rows = rows.filter(pl.col("age") < WINDOW_MONTHS + CHANGE_MONTHS)
    series, column = np.unique(parts["series"].to_numpy(), return_inverse=True)
    logs = np.full((len(series), WINDOW_MONTHS + CHANGE_MONTHS), np.nan)
    logs[np.searchsorted(series, rows["series"].to_numpy()), rows["age"].to_numpy()] = rows["price"].log().to_numpy()
    changes = logs[:, :-CHANGE_MONTHS] - logs[:, CHANGE_MONTHS:]
    area, row = np.unique(parts["area"].to_numpy(), return_inverse=True)
    stakes = csr_array(((parts["weight"] * parts["spread"]).to_numpy(), (row, column)), (len(area), len(series)))
    with np.errstate(all="ignore"):
        size = np.sqrt(np.nansum(changes**2, axis=1, keepdims=True) / np.isfinite(changes).sum(axis=1, keepdims=True))
        moves = changes / size
        joint = (stakes @ np.nan_to_num(moves)) / (stakes @ np.isfinite(moves).astype(float))
    variance = (np.nansum(joint**2, axis=1) + PRIOR_MONTHS) / (np.isfinite(joint).sum(axis=1) + PRIOR_MONTHS)
    return pl.DataFrame({"area": area, "together": np.sqrt(np.minimum(variance, 1))}).cast({"area": pl.UInt32})
