"""Commands that look ahead, and that score how well that went."""

from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

import pricevane
from pricevane.cli.app import command
from pricevane.cli.options import MODELS, Out, Prices, Scheduler, covariate_options, news_options, price_options
from pricevane.cli.output import deliver, fewer_labels

if TYPE_CHECKING:
    import polars as pl

Horizon = Annotated[int, Option(metavar="H", help="How many periods ahead.")]


@command(covariate_options, news_options, price_options)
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
        _final_step if table == "forecasts" else fewer_labels,
    )


@command(covariate_options, news_options, price_options)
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
            help="scores (the default with --out), series, steps, overall or forecasts; for alerts, warnings, "
            "warning-steps, reliability or warning-cases; with --news, wins or moves.",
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
        options["model"] = model
    options["table"] = table or ("scores" if out else "overall")
    deliver(lambda: pricevane.backtest(prices, horizon, **options), out, fewer_labels)


def _final_step(table: "pl.DataFrame") -> "pl.DataFrame":
    shown = ("last_price", "date", "forecast", "lower_80", "upper_80", "model")
    return fewer_labels(table.filter(table["step"] == table["step"].max()), shown)
