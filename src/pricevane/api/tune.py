"""pricevane.tune"""

import logging
from collections.abc import Mapping
from typing import Unpack

import polars as pl

from pricevane.api.loading import clean_and_tell, read_raw, with_key
from pricevane.api.options import PriceOptions
from pricevane.errors import InputError, require_choice
from pricevane.forecasting.backtest import Past
from pricevane.forecasting.metrics import POINT_METRICS
from pricevane.forecasting.tuning.grid import Grid
from pricevane.forecasting.tuning.search import Search
from pricevane.forecasting.tuning.windows import Split
from pricevane.parallel.scheduling import uses_scheduler
from pricevane.prices.reading import PriceData

log = logging.getLogger(__name__)


@uses_scheduler
def tune(
    data: PriceData,
    *,
    grid: Mapping[str, object] | None = None,
    random: int | None = None,
    seed: int = 0,
    train: int | None = None,
    test: int | None = None,
    validation: int | None = None,
    window: int | None = None,
    step: int | None = None,
    metric: str | pl.Expr = "rmspe",
    table: str = "best",
    scheduler: str | None = None,
    **options: Unpack[PriceOptions],
) -> pl.DataFrame:
    """Find each series' best Holt-Winters setting on sliding test windows, and score it on a later validation period.

    Lengths are in periods, and `window` is how far each test forecast reaches. `metric` is a name, or a polars
    expression over `actual`, `forecast` and `last_price` for which lower is better.
    Tables: `best` (which `forecast` takes as `settings`), `settings` (all that were tried) and `forecasts` (the best
    setting's, for the validation period).
    """
    require_choice("--table", table, ("best", "settings", "forecasts"))
    search = Search(Grid.of(grid, random, seed), Split(train, test, validation, window, step), _metrics(metric))
    raw, cleaning = read_raw(data, options)
    prices = clean_and_tell(raw, cleaning)
    found = search.run(list(Past.of_each_country(raw, cleaning, prices)), prices)
    if found.untuned.height:
        log.warning(
            "%d of %d series could not be tuned; the `reason` column says why.",
            found.untuned.height,
            prices.series.height,
        )
    rows = found.forecasts if table == "forecasts" else found.settings
    if table == "best":
        rows = rows.filter(pl.col("rank") == 1).unique("series", keep="first").drop("rank", "charged_score")
    rows = pl.concat([rows, found.untuned], how="diagonal").sort("series", maintain_order=True)
    details = prices.series.select("series", "frequency", "last_date")
    return with_key(prices, rows.join(details, on="series", how="left", maintain_order="left"))


def _metrics(metric: str | pl.Expr) -> dict[str, pl.Expr]:
    """The metric that chooses, and then RMSPE, which is always reported."""
    if not isinstance(metric, pl.Expr):
        require_choice("--metric", metric, list(POINT_METRICS))
        return {name: POINT_METRICS[name] for name in (metric, "rmspe")}
    columns = dict.fromkeys(("actual", "forecast", "last_price", "usual_change"), pl.Float64)
    try:
        kind = (
            pl.LazyFrame(schema={"cell": pl.Int64, **columns}).group_by("cell").agg(own=metric).collect_schema()["own"]
        )
    except pl.exceptions.PolarsError:
        kind = pl.Null()
    if not kind.is_numeric():
        raise InputError(f"metric is {metric}. Give an expression that makes one number from {', '.join(columns)}.")
    return {"metric": metric, "rmspe": POINT_METRICS["rmspe"]}
