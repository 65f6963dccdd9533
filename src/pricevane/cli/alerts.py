"""The command that says where prices cross an alert line."""

from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

import pricevane
from pricevane.cli.app import command
from pricevane.cli.options import ModelName, Out, Prices, covariate_options, cpi_options, news_options, price_options
from pricevane.cli.output import deliver, fewer_labels

if TYPE_CHECKING:
    import polars as pl


@command(cpi_options, covariate_options, news_options, price_options)
def alerts(
    prices: Prices,
    horizon: Annotated[int, Option(metavar="H", help="How many months ahead.")] = 6,
    model: ModelName = "auto",
    cpi: Annotated[str | None, Option(metavar="FILE", help="A monthly price index, to deflate for IFPA.")] = None,
    months: Annotated[int, Option(metavar="N", help="How far back history, grid and prevalence reach.")] = 24,
    table: Annotated[
        str | None,
        Option(
            metavar="NAME", help="alerts (the default with --out), watch, markets, history, grid, prevalence or silent."
        ),
    ] = None,
    out: Out = None,
    **options: Any,
) -> None:
    """Alert phases now and ahead, with the chance of alert and crisis.

    Example: pricevane alerts prices.csv --horizon 3 --out alerts.xlsx
    """
    options |= {"model": model, "cpi": cpi, "months": months, "table": table or ("alerts" if out else "watch")}
    deliver(
        lambda: pricevane.alerts(prices, horizon, **options),
        out,
        _at_a_glance if table in (None, "alerts", "watch", "history") else fewer_labels,
    )


def _at_a_glance(table: "pl.DataFrame") -> "pl.DataFrame":
    shown = ("date", "price", "above_usual", "change_3m", "risk", "alps", "phase", "provisional_phase")
    return fewer_labels(table, (*shown, "p_alert", "p_crisis", "data"))
