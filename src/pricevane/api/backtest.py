"""pricevane.backtest"""

import re
from collections.abc import Callable, Sequence
from datetime import date
from typing import Unpack

import polars as pl

from pricevane.api.loading import clean_and_tell, read_raw, with_key
from pricevane.api.news_tables import moves, wins
from pricevane.api.options import as_date
from pricevane.api.outside import ExogenousInputs, ForecastOptions
from pricevane.errors import InputError, require_between, require_choice
from pricevane.forecasting.backtest import Past, Schedule, Trial
from pricevane.forecasting.catalogue import find_model
from pricevane.forecasting.metrics import score
from pricevane.markets.record import reliability, score_warnings, warning_cases
from pricevane.models.base import Model, ReadsNews, name_of
from pricevane.parallel.scheduling import uses_scheduler
from pricevane.prices.reading import PriceData

GROUPINGS = {
    "scores": ("series", "model", "frequency", "step"),
    "series": ("series", "model"),
    "steps": ("model", "frequency", "step"),
    "overall": ("model",),
}
COMPARED = ("ts", "tsed")
WARNING_TABLES: dict[str, Callable[[pl.DataFrame], pl.DataFrame]] = {
    "warnings": lambda cases: score_warnings(cases, ("model",)),
    "warning-steps": lambda cases: score_warnings(cases, ("model", "step")),
    "reliability": reliability,
    "warning-cases": lambda cases: cases,
}


@uses_scheduler
def backtest(
    data: PriceData,
    horizon: int = 6,
    *,
    model: str | Model | Sequence[str | Model] = ("auto", "naive"),
    step: int | None = None,
    origins: int | None = None,
    start: date | str | float | None = None,
    window: int | None = None,
    refit: int = 1,
    decimals: int = 2,
    abrupt: float = 2.5,
    table: str = "scores",
    scheduler: str | None = None,
    **options: Unpack[ForecastOptions],
) -> pl.DataFrame:
    """Score one or more models at past origins, each of which sees only the rows up to it.

    Tables of forecasts: `scores` (by series and step), `series`, `steps`, `overall`, and `forecasts` (each beside its
    outcome). Tables of warnings, which are monthly: `warnings`, `warning-steps`, `reliability` and `warning-cases`.
    With `news`: `wins` counts the forecasts, rounded to `decimals`, that news made better or worse, and `moves` shows
    the keywords before each change of `abrupt` usual changes. `start` is a date or a share of the data, as "30%".
    """
    require_choice("--table", table, (*GROUPINGS, "forecasts", *WARNING_TABLES, "wins", "moves"))
    schedule = Schedule(horizon, step, origins, _start(start), window, refit)
    if table in ("wins", "moves") and options.get("news") is None:
        raise InputError(f"--table {table} needs articles. Give --news FILE.")
    require_between("--decimals", decimals, 0, 12)
    if not isinstance(abrupt, int | float) or not abrupt > 0:
        raise InputError(f"--abrupt is {abrupt!r}. Give a number of usual changes above 0, such as 2.5.")
    exogenous, reading = ExogenousInputs.split(options, COMPARED if table == "wins" else ())
    named = _by_name(model)
    reads_news = any(isinstance(each, ReadsNews) for each in named.values())
    if table == "wins" and not (reads_news and set(COMPARED) <= set(exogenous.features)):
        raise InputError("--table wins compares --features ts,tsed, of --model auto, hgbr, svr, rf or bagging.")
    models = {name_of(variant): variant for each in named.values() for variant in exogenous.variants(each)}
    raw, cleaning = read_raw(data, reading)
    if table in WARNING_TABLES:
        cleaning["frequency"] = "month"
    prices = clean_and_tell(raw, cleaning)
    trial = Trial(models, schedule, exogenous.load(list(models.values()), raw, prices, keywords=table == "moves"))
    pasts = list(Past.of_each_country(raw, cleaning, prices))
    if table in WARNING_TABLES:
        result = WARNING_TABLES[table](warning_cases(pasts, trial))
    elif table == "wins":
        result = wins(trial.forecasts(pasts), decimals)
    elif table == "moves":
        assert trial.outside.news
        result = moves(trial.forecasts(pasts), raw.rows, trial.outside.news, abrupt)
    elif table == "forecasts":
        front = ("series", "model", "origin", "date", "step", "actual")
        result = trial.forecasts(pasts).select(*front, pl.exclude(*front, "usual_change"))
    else:
        result = score(trial.forecasts(pasts), GROUPINGS[table], schedule.stride)
    return with_key(raw.series, result) if "series" in result else result


def _start(given: date | str | float | None) -> date | float | None:
    """A date, or a share written as 30% or 0.3."""
    written = re.fullmatch(r"(-?\d*[.,]?\d+)\s*(%?)", str(given).strip())
    if not written or (not written[2] and len(written[1]) == 8 and written[1].isdecimal()):
        return as_date("--start", given)
    share = float(written[1].replace(",", ".")) / (100 if written[2] else 1)
    if not 0 < share < 1:
        raise InputError(f'--start is "{given}". Give a date, as 2024-03-31, or a share of the data, as 30%.')
    return share


def _by_name(given: str | Model | Sequence[str | Model]) -> dict[str, Model]:
    found: list[Model] = []
    for each in [given] if isinstance(given, str) or not isinstance(given, Sequence) else given:
        found += map(find_model, map(str.strip, each.split(","))) if isinstance(each, str) else [find_model(each)]
    models = {name_of(each): each for each in found}
    if len(models) != len(found) or not found:
        raise InputError(
            f"--model is {[name_of(each) for each in found]}. Give one or more models, each with its own name."
        )
    return models
