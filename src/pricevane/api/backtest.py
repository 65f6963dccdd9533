"""pricevane.backtest"""

from collections.abc import Callable, Sequence
from datetime import date
from typing import Unpack

import polars as pl

from pricevane.api.loading import as_date, clean_and_tell, read_raw, with_key
from pricevane.api.options import PriceOptions
from pricevane.api.outside import load_outside
from pricevane.errors import InputError, require_choice
from pricevane.forecasting.backtest import Past, Schedule, Trial
from pricevane.forecasting.catalogue import find_model
from pricevane.forecasting.metrics import score
from pricevane.markets.record import reliability, score_warnings, warning_cases
from pricevane.models.base import Model, name_of
from pricevane.prices.reading import PriceData

GROUPINGS = {
    "scores": ("series", "model", "frequency", "step"),
    "series": ("series", "model"),
    "steps": ("model", "frequency", "step"),
    "overall": ("model",),
}
WARNING_TABLES: dict[str, Callable[[pl.DataFrame], pl.DataFrame]] = {
    "warnings": lambda cases: score_warnings(cases, ("model",)),
    "warning-steps": lambda cases: score_warnings(cases, ("model", "step")),
    "reliability": reliability,
    "warning-cases": lambda cases: cases,
}


def backtest(
    data: PriceData,
    horizon: int = 6,
    *,
    model: str | Model | Sequence[str | Model] = ("auto", "naive"),
    step: int | None = None,
    origins: int | None = None,
    start: date | str | None = None,
    window: int | None = None,
    refit: int = 1,
    covariates: "PriceData | None" = None,
    covariate_lag: int = 0,
    holidays: str | None = None,
    table: str = "scores",
    **options: Unpack[PriceOptions],
) -> pl.DataFrame:
    """Score one or more models at past origins, each of which sees only the rows up to it.

    Tables of forecasts: `scores` (by series and step), `series`, `steps`, `overall`, and `forecasts` (each beside its
    outcome). Tables of warnings, which are monthly: `warnings`, `warning-steps`, `reliability` and `warning-cases`.
    """
    require_choice("--table", table, (*GROUPINGS, "forecasts", *WARNING_TABLES))
    schedule = Schedule(horizon, step, origins, as_date("--start", start), window, refit)
    trial = Trial(_by_name(model), schedule, load_outside(covariates, covariate_lag, holidays))
    raw, cleaning = read_raw(data, options)
    if table in WARNING_TABLES:
        cleaning["frequency"] = "month"
    pasts = list(Past.of_each_country(raw, cleaning, clean_and_tell(raw, cleaning)))
    if table in WARNING_TABLES:
        result = WARNING_TABLES[table](warning_cases(pasts, trial))
    elif table == "forecasts":
        front = ("series", "model", "origin", "date", "step", "actual")
        result = trial.forecasts(pasts).select(*front, pl.exclude(*front, "usual_change"))
    else:
        result = score(trial.forecasts(pasts), GROUPINGS[table], schedule.stride)
    return with_key(raw.series, result) if "series" in result else result


def _by_name(given: str | Model | Sequence[str | Model]) -> dict[str, Model]:
    found = [
        find_model(each) for each in ([given] if isinstance(given, str) or not isinstance(given, Sequence) else given)
    ]
    models = {name_of(each): each for each in found}
    if len(models) != len(found) or not found:
        raise InputError(
            f"--model is {[name_of(each) for each in found]}. Give one or more models, each with its own name."
        )
    return models
