"""Commands that write the report."""

import shlex
from typing import Annotated, Any

from typer import Option

import pricevane
from pricevane.cli.app import Prices, app, price_command
from pricevane.cli.forecasts import MODELS, CovariateLag, Covariates, Holidays

ModelName = Annotated[str, Option(metavar="NAME", help=MODELS)]


@price_command
def report(
    prices: Prices,
    out: Annotated[str, Option(metavar="FILE", help="The .html file to write.")] = "report.html",
    horizon: Annotated[int, Option(metavar="H", help="How many months ahead.")] = 6,
    model: ModelName = "auto",
    cpi: Annotated[str | None, Option(metavar="FILE", help="A monthly price index, to deflate for IFPA.")] = None,
    covariates: Covariates = None,
    covariate_lag: CovariateLag = 0,
    holidays: Holidays = None,
    **options: Any,
) -> None:
    """Write one offline page: the markets at risk, and a chart for each series.

    Example: pricevane report wfp_food_prices_uga.csv --out report.html
    """
    options |= {"covariates": covariates or None, "covariate_lag": covariate_lag, "holidays": holidays}
    page = pricevane.report(prices, out, horizon=horizon, model=model, cpi=cpi, **options)
    print(f"Wrote {page}. Open it in a browser.")


@app.command()
def demo(
    out: Annotated[str, Option(metavar="DIR", help="The folder to write into.")] = "pricevane-demo",
    model: ModelName = "auto",
) -> None:
    """Do the whole job on simulated prices: forecasts, alerts and a report.

    Example: pricevane demo --out pricevane-demo
    """
    from pricevane.api.demo import CONTENTS, PRICES

    folder = pricevane.demo(out, model=model).parent
    print("\nThe demo is ready. All its prices are simulated.")
    for name, content in CONTENTS.items():
        print(f"  {folder / name!s:<{len(str(folder / PRICES))}}  {content}")
    prices = shlex.quote((folder / PRICES).as_posix())
    print(
        "\nNext, try:\n"
        f"  pricevane alerts {prices}\n"
        f"  pricevane clean {prices} --table flagged\n"
        "  pricevane report YOUR-PRICES.csv --out report.html"
    )
