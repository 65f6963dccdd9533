"""Each commodity's mean price over an area's markets, period by period and over the horizon, with its range."""

from functools import partial

import numpy as np
import polars as pl

from pricevane.forecasting.distribution import Asked
from pricevane.forecasting.paths import Paths, bounds_of, crossed, weighted_sums
from pricevane.markets.changes import GOODS, LEVELS, WHERE, areas
from pricevane.parallel.mapping import parallel_map

# Whole commodities are drawn together until they hold about this many prices.
PRICES_IN_BATCH = 2_000_000


def mean_prices(paths: Paths, asked: Asked) -> pl.DataFrame:
    """A row for each area and span of `periods`: each single one, and then all of them."""
    series = paths.series.with_row_index("panel_row").sort("peers", "series")
    drawn_before = pl.col("peers").rank("min").cast(pl.Int64) - 1
    batches = series.with_columns(batch=drawn_before * paths.horizon * paths.count // PRICES_IN_BATCH)
    frames = parallel_map(partial(_means, paths, asked), batches.partition_by("batch"), "Drawing paths")
    widest_first = pl.col("level").cast(pl.Enum(list(LEVELS)))
    return pl.concat(frames).drop("area").sort(widest_first, *WHERE, "peers", maintain_order=True)


def _means(paths: Paths, asked: Asked, series: pl.DataFrame) -> pl.DataFrame:
    rows = series["panel_row"].to_numpy().astype(np.intp)
    members = areas(series.with_row_index("row"))
    terms = members.select("row", total=pl.col("area") - 1, weight=1 / pl.len().over("area"))
    forecast, outcomes = (weighted_sums(each, terms) for each in (paths.forecast.median[rows], paths.draw(rows)))
    first = last = np.arange(1, paths.horizon + 1, dtype=np.int32)
    if paths.horizon > 1:
        forecast, outcomes = (np.hstack([each, each.mean(axis=1, keepdims=True)]) for each in (forecast, outcomes))
        first, last = np.append(first, first[0]), np.append(last, last[-1])
    dates = paths.panel.frequency.dates
    spans = {"start": dates(paths.panel.end + first), "end": dates(paths.panel.end + last), "periods": last - first + 1}
    names = members.group_by("area", maintain_order=True).agg(
        pl.first("level", *WHERE, *GOODS, "kind", "peers", "frequency"), markets=pl.len()
    )
    return crossed(names, pl.DataFrame(spans), {"forecast": forecast, **bounds_of(outcomes, forecast, asked)})
