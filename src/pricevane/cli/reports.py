"""Commands that write the report."""

from typing import Annotated, Any

from typer import Option

import pricevane
from pricevane.cli.app import app, command
from pricevane.cli.costs import Items, PriceType
from pricevane.cli.options import ModelName, Packs, Prices, covariate_options, cpi_options, price_options
from pricevane.cli.output import as_typed


@command(cpi_options, covariate_options, price_options)
def report(
    prices: Prices,
    out: Annotated[str, Option(metavar="FILE", help="The .html page or .xlsx workbook to write.")] = "report.html",
    horizon: Annotated[int, Option(metavar="H", help="How many months ahead.")] = 6,
    model: ModelName = "auto",
    items: Items = None,
    price_type: PriceType = None,
    posts: Annotated[list[str] | None, Option(metavar="FILE", help="Posts, for a nowcast. Repeatable.")] = None,
    official_lag: Annotated[
        int | None,
        Option(metavar="DAYS", help="How late prices come out. Default: the newest one's age."),
    ] = None,
    news: Annotated[
        list[str] | None, Option(metavar="FILE", help="Articles, for inflation sentiment. Repeatable.")
    ] = None,
    cpi: Annotated[
        list[str] | None, Option(metavar="FILE", help="A monthly price index, for IFPA and inflation. Repeatable.")
    ] = None,
    notice: Annotated[
        list[str] | None, Option(metavar="TEXT", help="A sentence to show at the top. Repeatable.")
    ] = None,
    timezone: Annotated[str, Option(metavar="ZONE", help="Your time zone, for posts and articles.")] = "UTC",
    pack: Packs = None,
    **options: Any,
) -> None:
    """Write the market bulletin, as one offline page or a workbook.

    Example: pricevane report wfp_food_prices_uga.csv --out report.html
    """
    options |= {"posts": posts, "news": news, "cpi": cpi, "timezone": timezone, "pack": pack}
    options |= {"items": items, "price_type": price_type, "notices": notice or (), "official_lag": official_lag}
    print(f"Wrote {pricevane.report(prices, out, horizon=horizon, model=model, **options)}.")


@app.command()
def demo(
    out: Annotated[str, Option(metavar="DIR", help="The folder to write into.")] = "pricevane-demo",
    model: ModelName = "auto",
) -> None:
    """Do the whole job on simulated prices, posts and news: forecasts, alerts and a bulletin.

    Example: pricevane demo --out pricevane-demo
    """
    from pricevane.api.demo import CONTENTS, PRICES

    folder = pricevane.demo(out, model=model).parent
    print("\nThe demo is ready. All its data is simulated.")
    for name, content in CONTENTS.items():
        print(f"  {folder / name!s:<{len(str(folder / PRICES))}}  {content}")
    prices = as_typed(folder / PRICES)
    print(
        "\nNext, try:\n"
        f"  pricevane alerts {prices}\n"
        f"  pricevane clean {prices} --table flagged\n"
        "  pricevane report YOUR-PRICES.csv --out report.html"
    )
