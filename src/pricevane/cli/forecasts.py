"""Commands that look ahead, and that score how well that went."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

import pricevane
from pricevane.cli.app import Out, Prices, Scheduler, pairs, price_command
from pricevane.cli.output import deliver

if TYPE_CHECKING:
    import polars as pl

MODELS = (
    "auto, pooled, mlp, ets, holt-winters, theta, arima, hgbr, svr, rf, bagging, naive, drift, seasonal-naive, "
    "or your own as module:Name."
)
Horizon = Annotated[int, Option(metavar="H", help="How many periods ahead.")]
Covariates = Annotated[
    list[str] | None, Option(metavar="FILE", help="Outside series, such as an exchange rate. Repeatable.")
]
CovariateLag = Annotated[int, Option(metavar="DAYS", help="How long after its period an outside value is known.")]
Holidays = Annotated[str | None, Option(metavar="COUNTRY", help="Use the moving holidays of this ISO country code.")]


def _outside_options(
    *,
    covariates: Covariates = None,
    covariate_lag: CovariateLag = 0,
    holidays: Holidays = None,
    news: Annotated[
        list[str] | None,
        Option(metavar="FILE", help="Dated articles, for auto, hgbr, svr, rf and bagging. Repeatable."),
    ] = None,
    features: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="ts (prices), tsed (prices and news; the default with --news) or dst (keywords alone). "
            "backtest takes several, with commas.",
        ),
    ] = None,
    keywords: Annotated[
        str | None, Option(metavar="WORDS", help="Words with commas between, or a file of them. Default: TSED's 33.")
    ] = None,
    news_window: Annotated[int, Option(metavar="N", help="Average the keywords' TF-IDF over N periods.")] = 1,
    news_column: Annotated[
        list[str] | None, Option(metavar="ROLE=HEADER", help="Name the news' time, text or title column. Repeatable.")
    ] = None,
    news_timezone: Annotated[str, Option(metavar="ZONE", help="Where the news' days end: the market's zone.")] = "UTC",
    news_date_order: Annotated[str | None, Option(metavar="ORDER", help="As --date-order, for the news.")] = None,
    news_sheet: Annotated[str | None, Option(metavar="NAME", help="As --sheet, for the news.")] = None,
    news_encoding: Annotated[str | None, Option(metavar="NAME", help="As --encoding, for the news.")] = None,
) -> None:
    """Only the signature is used: `_with_outside` appends it to a command's own."""


def _with_outside(command: Callable[..., None]) -> Callable[..., None]:
    @wraps(command)
    def run(
        *, covariates: list[str] | None, news: list[str] | None, news_column: list[str] | None, **rest: Any
    ) -> None:
        command(
            covariates=covariates or None, news=news or None, news_column=pairs("--news-column", news_column), **rest
        )

    *own, others = inspect.signature(command).parameters.values()
    shared = inspect.signature(_outside_options).parameters.values()
    run.__signature__ = inspect.Signature([*own, *shared, others])  # type: ignore[attr-defined]
    return run


@price_command
@_with_outside
def forecast(
    prices: Prices,
    horizon: Horizon = 6,
    model: Annotated[str | None, Option(metavar="NAME", help=f"{MODELS} Default: auto.")] = None,
    settings: Annotated[
        str | None, Option(metavar="FILE", help="The table that tune wrote. Implies --model holt-winters.")
    ] = None,
    table: Annotated[str, Option(metavar="NAME", help="forecasts, or stale for the series left out.")] = "forecasts",
    scheduler: Scheduler = None,
    out: Out = None,
    **options: Any,
) -> None:
    """Forecast every live series, with 80% and 95% intervals.

    Example: pricevane forecast prices.csv --horizon 6 --out forecast.csv
    """
    options["scheduler"] = scheduler
    deliver(
        lambda: pricevane.forecast(prices, horizon, model=model, settings=settings, table=table, **options),
        out,
        _final_step if table == "forecasts" else None,
    )


@price_command
@_with_outside
def backtest(
    prices: Prices,
    horizon: Horizon = 6,
    model: Annotated[
        list[str] | None, Option(metavar="NAME", help=f"{MODELS} Repeat it or use commas. Default: auto,naive.")
    ] = None,
    step: Annotated[int | None, Option(metavar="N", help="Periods between origins. Default: half the horizon.")] = None,
    origins: Annotated[
        int | None, Option(metavar="N", help="How many origins. Default: 12, or all from --start.")
    ] = None,
    start: Annotated[
        str | None, Option(metavar="DATE", help="The first origin: a date, or a share of the data such as 30%.")
    ] = None,
    window: Annotated[int | None, Option(metavar="N", help="Slide a window of N periods. Default: expand.")] = None,
    refit: Annotated[int, Option(metavar="N", help="Train at every Nth origin, and reuse the fit between.")] = 1,
    table: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="scores (the default with --out), series, steps, overall or forecasts; with --news, wins or moves.",
        ),
    ] = None,
    decimals: Annotated[int, Option(metavar="N", help="For wins: forecasts equal to N decimals tie.")] = 2,
    abrupt: Annotated[float, Option(metavar="TIMES", help="For moves: the least size, in usual changes.")] = 2.5,
    scheduler: Scheduler = None,
    out: Out = None,
    **options: Any,
) -> None:
    """Score models at past origins, beside the last price.

    Example: pricevane backtest prices.csv --model auto,ets,naive --table steps
    """
    options |= {"step": step, "origins": origins, "start": start, "window": window, "refit": refit}
    options |= {"decimals": decimals, "abrupt": abrupt, "scheduler": scheduler}
    if model:
        options["model"] = [name.strip() for names in model for name in names.split(",")]
    deliver(
        lambda: pricevane.backtest(prices, horizon, table=table or ("scores" if out else "overall"), **options), out
    )


def _final_step(table: "pl.DataFrame") -> "pl.DataFrame":
    shown = ("market", "commodity", "unit", "price_type", "currency", "last_price", "date", "forecast")
    return table.filter(table["step"] == table["step"].max()).select(*shown, "lower_80", "upper_80", "model")
