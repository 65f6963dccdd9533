"""pricevane.forecast"""

import logging
from typing import Unpack

import polars as pl

from pricevane.api.loading import clean_and_tell, read_raw, with_key
from pricevane.api.outside import ExogenousInputs, ForecastOptions
from pricevane.api.settings import Settings
from pricevane.errors import InputError, require_between, require_choice
from pricevane.forecasting.backtest import LONGEST_HORIZON
from pricevane.forecasting.catalogue import find_model
from pricevane.forecasting.running import run_model
from pricevane.models.base import Model, name_of
from pricevane.parallel.scheduling import uses_scheduler
from pricevane.prices.reading import PriceData
from pricevane.prices.schema import PriceTable

log = logging.getLogger(__name__)


@uses_scheduler
def forecast(
    data: PriceData,
    horizon: int = 6,
    *,
    model: str | Model | None = None,
    settings: "PriceData | None" = None,
    table: str = "forecasts",
    scheduler: str | None = None,
    **options: Unpack[ForecastOptions],
) -> pl.DataFrame:
    """Forecast every live series `horizon` periods past the as-of date: the median, and 80% and 95% intervals.

    The default `model` is auto. `settings` is `tune`'s table, as a path or a frame, and implies holt-winters.
    `table="stale"` lists the series that are too old to forecast instead. `options` also hold `covariates`,
    `holidays` and `news`: see OutsideOptions.
    """
    require_between("--horizon", horizon, 1, LONGEST_HORIZON)
    require_choice("--table", table, ("forecasts", "stale"))
    if settings is not None and model not in (None, "holt-winters"):
        raise InputError(f'--settings is for holt-winters, but --model is "{model}". Leave out one of the two.')
    tuned = None if settings is None else Settings.read(settings, options.get("date_order"))
    chosen = find_model("holt-winters" if tuned else "auto" if model is None else model)
    exogenous, reading = ExogenousInputs.split(options)
    chosen = exogenous.variant(chosen)
    raw, cleaning = read_raw(data, reading)
    prices = clean_and_tell(raw, cleaning)
    if table == "stale":
        return with_key(
            prices, prices.series.filter(~pl.col("live")).select("series", "frequency", "last_date", "as_of")
        )
    require_live(prices)
    chosen = tuned.model(prices) if tuned else chosen
    frames, declined, cut_short = [], 0, 0
    for panel in exogenous.load([chosen], raw, prices).panels(prices):
        result = run_model(chosen, panel, horizon)
        frames.append(result.frame(panel))
        declined += int(result.fell_back[:, 0].sum())
        cut_short += int((result.fell_back[:, -1] & ~result.fell_back[:, 0]).sum())
    name = name_of(chosen)
    if declined:
        log.warning("%s could not forecast %d series. They repeat the last price, as model naive.", name, declined)
    if cut_short:
        log.warning("%s could not forecast %d series so far ahead. Their last steps are model naive.", name, cut_short)
    rows = pl.concat(frames).sort("series", "step") if len(frames) > 1 else frames[0]
    details = prices.series.select("series", "last_date", "frequency", "doubtful")
    return with_key(prices, rows.join(details, on="series", how="left", maintain_order="left"))


def require_live(prices: PriceTable) -> None:
    """Say how many series are stale, and stop if that is all of them."""
    stale = prices.series.filter(~pl.col("live"))
    if stale.height == prices.series.height:
        raise InputError(
            f"No series is live on {stale['as_of'].max()!s}: the latest price is for {stale['last_date'].max()!s}. "
            "Give an earlier --as-of or a longer --max-age."
        )
    if stale.height:
        log.warning(
            "%d of %d series are stale and are left out; `forecast --table stale` lists them.",
            stale.height,
            prices.series.height,
        )
