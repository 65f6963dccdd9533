"""Commands that look at the prices themselves."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

import pricevane
from pricevane.cli.app import command
from pricevane.cli.options import Out, Prices, price_options
from pricevane.cli.output import deliver, fewer_labels
from pricevane.errors import InputError

if TYPE_CHECKING:
    import polars as pl


@command(price_options)
def clean(
    prices: Prices,
    out: Out = None,
    table: Annotated[
        str, Option(metavar="NAME", help="prices, flagged, verify (doubtful latest prices), series or rejects.")
    ] = "prices",
    rejects: Annotated[str | None, Option(metavar="FILE", help="Also write each dropped row, with the reason.")] = None,
    **options: Any,
) -> None:
    """Read, standardise and repair prices: one row per series and period.

    Example: pricevane clean wfp_food_prices_uga.csv --out clean.csv --rejects rejects.csv
    """
    if out and rejects and Path(out).resolve() == Path(rejects).resolve():
        raise InputError(f'--out and --rejects are both "{out}". Give each table its own file.')
    make = partial(pricevane.clean, prices, table=table, rejects=rejects, **options)
    deliver(make, out, _by_commodity if table == "prices" else fewer_labels)


@command(price_options)
def quality(prices: Prices, out: Out = None, **options: Any) -> None:
    """Score each series' data from 0 to 1, and give the frequency it can support.

    Example: pricevane quality wfp_food_prices_uga.csv --out quality.csv
    """
    deliver(partial(pricevane.quality, prices, **options), out, _by_frequency)


def _by_commodity(prices: "pl.DataFrame") -> "pl.DataFrame":
    import polars as pl

    from pricevane.prices.schema import KEY

    return (
        prices.group_by("country", "commodity", maintain_order=True)
        .agg(
            series=pl.struct(KEY).n_unique(),
            prices=pl.len(),
            first=pl.col("date").min(),
            last=pl.col("date").max(),
            altered=(pl.col("price") != pl.col("raw_price")).sum(),
            flagged=pl.col("flag").count(),
        )
        .sort("prices", descending=True, maintain_order=True)
    )


def _by_frequency(scores: "pl.DataFrame") -> "pl.DataFrame":
    import polars as pl

    from pricevane.prices.quality import WEIGHTS

    return (
        scores.group_by("country", "frequency", "live", maintain_order=True)
        .agg(pl.len().alias("series"), pl.col("dqi", *WEIGHTS).median().round(2))
        .sort("country", "live", "series", descending=[False, True, True], maintain_order=True)
    )
