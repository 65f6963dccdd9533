"""The command that finds prices in text."""

from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

import pricevane
import pricevane.options.articles
import pricevane.options.posts
from pricevane.cli.app import command
from pricevane.cli.options import Out, Packs, Posts, Scheduler, text_options
from pricevane.cli.output import deliver

if TYPE_CHECKING:
    import polars as pl


@command(text_options)
def quotes(
    posts: Posts,
    rules: Annotated[str, Option(metavar="NAME", help="auto, or paper for the published cleaning.")] = "auto",
    pack: Packs = None,
    currency: Annotated[
        str | None, Option(metavar="CODE", help="The currency meant by a shared sign such as Sh, or by none.")
    ] = None,
    table: Annotated[str, Option(metavar="NAME", help="quotes, or days or authors for counts of posts.")] = "quotes",
    scheduler: Scheduler = None,
    out: Out = None,
    **options: Any,
) -> None:
    """Find the food prices that posts or articles quote, and say why any is not today's market price.

    Example: pricevane quotes tweets.jsonl --timezone Asia/Jakarta --out quotes.csv
    """
    options["scheduler"] = scheduler
    deliver(
        lambda: pricevane.quotes(posts, rules=rules, pack=pack, currency=currency, table=table, **options),
        out,
        _by_commodity if table == "quotes" else None,
    )


def _by_commodity(table: "pl.DataFrame") -> "pl.DataFrame":
    import polars as pl

    key, day = ["commodity", "unit", "currency"], pl.col("time").dt.date()
    groups = table.filter(status="accepted").group_by(key)
    summary = groups.agg(accepted=pl.len(), median=pl.median("price"), first=day.min(), last=day.max())
    return summary.sort("accepted", *key, descending=[True, False, False, False])
