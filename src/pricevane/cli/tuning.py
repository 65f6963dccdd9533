"""The command that searches for Holt-Winters settings."""

from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

import pricevane
from pricevane.cli.app import command, pairs
from pricevane.cli.options import Out, Prices, Scheduler, price_options
from pricevane.cli.output import deliver, fewer_labels

if TYPE_CHECKING:
    import polars as pl

GRID = "Values to try for trend, damped, seasonal, period, boxcox or remove_bias, as in period=7,365. Repeatable."


@command(price_options)
def tune(
    prices: Prices,
    grid: Annotated[list[str] | None, Option(metavar="NAME=VALUES", help=GRID)] = None,
    random: Annotated[int | None, Option(metavar="N", help="Try N settings drawn from the grid, not all.")] = None,
    seed: Annotated[int, Option(metavar="N", help="The seed of --random.")] = 0,
    train: Annotated[int | None, Option(metavar="N", help="Periods before the first window. Default: 40%.")] = None,
    test: Annotated[int | None, Option(metavar="N", help="Periods that the windows slide over. Default: 60%.")] = None,
    validation: Annotated[
        int | None, Option(metavar="N", help="The last periods, held out. Default: one window.")
    ] = None,
    window: Annotated[
        int | None, Option(metavar="N", help="Periods in each test forecast. Default: 30 days, or 6 months.")
    ] = None,
    step: Annotated[
        int | None, Option(metavar="N", help="Periods between windows. Default: 14 days, or 3 months.")
    ] = None,
    metric: Annotated[str, Option(metavar="NAME", help="What chooses: rmspe, mape, smape or mase.")] = "rmspe",
    table: Annotated[
        str, Option(metavar="NAME", help="best, settings for all that were tried, or forecasts for the validation's.")
    ] = "best",
    scheduler: Scheduler = None,
    out: Out = None,
    **options: Any,
) -> None:
    """Find each series' best Holt-Winters setting, for forecast --settings.

    Example: pricevane tune prices.csv --out settings.csv
    """
    options |= {"grid": _axes(grid or []), "random": random, "seed": seed, "metric": metric}
    options |= {"train": train, "test": test, "validation": validation, "window": window, "step": step}
    deliver(lambda: pricevane.tune(prices, table=table, scheduler=scheduler, **options), out, _summary)


def _axes(texts: list[str]) -> dict[str, list[str]]:
    """An axis that is named twice gets the values of both."""
    axes: dict[str, list[str]] = {}
    for text in texts:
        for name, values in pairs("--grid", [text]).items():
            axes.setdefault(name, []).extend(values.split(","))
    return axes


def _summary(table: "pl.DataFrame") -> "pl.DataFrame":
    """The scored rows first, with only the labels that a reader needs."""
    order = ["rank"] if "rank" in table.columns else []
    shown = fewer_labels(table.drop("last_date"))
    return shown.sort(table["reason"].is_not_null(), *order, maintain_order=True)
