"""Commands that say how prices, and the cost of living on them, have changed."""

from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

import pricevane
from pricevane.cli.app import command
from pricevane.cli.options import ModelName, Out, Prices, covariate_options, price_options
from pricevane.cli.output import deliver

if TYPE_CHECKING:
    import polars as pl

Level = Annotated[str | None, Option(metavar="NAME", help="country, region or market. Default: all three.")]
Items = Annotated[
    str | None, Option(metavar="FILE", help='The basket: item, quantity, unit and substitutes. Or the word "example".')
]
PriceType = Annotated[str | None, Option(metavar="NAME", help="The prices that cost the basket. Default: retail.")]


@command(price_options)
def changes(prices: Prices, level: Level = None, out: Out = None, **options: Any) -> None:
    """Price changes on earlier months, last year and the five-year average.

    Example: pricevane changes prices.csv --level region --out changes.xlsx
    """
    deliver(lambda: pricevane.changes(prices, level=level, **options), out, _at_a_glance)


@command(covariate_options, price_options)
def basket(
    prices: Prices,
    items: Items = None,
    horizon: Annotated[int, Option(metavar="H", help="How many months ahead; 0 for no forecast.")] = 6,
    model: ModelName = "auto",
    price_type: PriceType = None,
    level: Level = None,
    table: Annotated[str, Option(metavar="NAME", help="costs, history, items or terms (of trade).")] = "costs",
    out: Out = None,
    **options: Any,
) -> None:
    """The cost of a food basket, now and ahead; and terms of trade.

    Example: pricevane basket prices.csv --items example --out basket.xlsx
    """
    options |= {"model": model, "price_type": price_type, "level": level, "table": table}
    deliver(lambda: pricevane.basket(prices, items, horizon, **options), out, _at_a_glance)


def _at_a_glance(table: "pl.DataFrame") -> "pl.DataFrame":
    from pricevane.prices.schema import KINDS

    if "kind" in table:
        order = (
            table["level"].rle_id(),
            table["old"],
            table["kind"].replace_strict({kind: at for at, kind in enumerate(KINDS)}),
        )
        table = table.sort(*order, -table["markets"].cast(int), maintain_order=True)
    return table.drop("^markets_.*$", "^rise.*$", "^.*_95$", "kind", "district", "substituted", strict=False)
