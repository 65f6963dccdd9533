"""The command that says what things cost today."""

import math
import re
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

import pricevane
from pricevane.cli.app import command, pairs
from pricevane.cli.options import Out, Packs, Posts, text_options
from pricevane.cli.output import deliver
from pricevane.errors import InputError

if TYPE_CHECKING:
    import polars as pl

TABLES = "nowcasts, scores, delta, lags, volume, deletion, kinds, accounts or credibility."


@command(text_options)
def nowcast(
    posts: Posts,
    prices: Annotated[list[str] | None, Option(metavar="FILE", help="Official prices. Repeatable.")] = None,
    official_lag: Annotated[int, Option(metavar="DAYS", help="How long after its date a price is published.")] = 1,
    official_until: Annotated[
        str | None, Option(metavar="DATE", help="Use later official prices only to score the nowcast.")
    ] = None,
    start_price: Annotated[
        list[str] | None, Option(metavar="COMMODITY=PRICE", help="The price before the first quotation. Repeatable.")
    ] = None,
    model: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="auto (the default), paper, iqr, kde or arima. Repeat it or use commas."),
    ] = None,
    table: Annotated[str, Option(metavar="NAME", help=TABLES)] = "nowcasts",
    commodity: Annotated[list[str] | None, Option(metavar="NAME", help="Only this commodity. Repeatable.")] = None,
    market: Annotated[str | None, Option(metavar="NAME", help="Default: the median of the file's markets.")] = None,
    as_of: Annotated[str | None, Option(metavar="DATE", help="The last day. Default: that of the last post.")] = None,
    score_from: Annotated[str | None, Option(metavar="DATE", help="Default: the end of training.")] = None,
    train_days: Annotated[int, Option(metavar="DAYS", help="The training period of paper, kde and arima.")] = 90,
    delta: Annotated[
        float | None, Option(metavar="SHARE", help="paper: the largest change in a day. Default: trained.")
    ] = None,
    alpha: Annotated[
        float, Option(metavar="WEIGHT", help="paper: yesterday's weight. Default: log 21.", show_default=False)
    ] = math.log(21),
    silent_days: Annotated[int, Option(metavar="N", help="paper: restart after N days without a quotation.")] = 7,
    average_days: Annotated[int, Option(metavar="K", help="paper: restart from the mean of K days.")] = 60,
    repeats: Annotated[int, Option(metavar="N", help="Repeats of each step of the deletion experiment.")] = 50,
    seed: Annotated[int, Option(metavar="N", help="Decides the training sample and the deletions.")] = 0,
    rules: Annotated[str, Option(metavar="NAME", help="How posts are cleaned: auto or paper.")] = "auto",
    pack: Packs = None,
    currency: Annotated[
        str | None,
        Option(metavar="CODE", help="The posts' currency, where they leave doubt. Default: the price file's."),
    ] = None,
    decimal: Annotated[str | None, Option(metavar="MARK", help="The prices' decimal mark, if in doubt.")] = None,
    aliases: Annotated[str | None, Option(metavar="FILE", help="Spellings to merge in the price file.")] = None,
    out: Out = None,
    **options: Any,
) -> None:
    """Today's price, from posts (or the table that quotes wrote) and late official prices.

    Example: pricevane nowcast posts.jsonl --prices official.csv --official-lag 14
    """
    options |= {"official_lag": official_lag, "official_until": official_until, "start_price": _numbers(start_price)}
    options |= {"commodity": commodity, "market": market, "as_of": as_of, "score_from": score_from}
    options |= {"train_days": train_days, "delta": delta, "alpha": alpha, "silent_days": silent_days}
    options |= {"average_days": average_days, "repeats": repeats, "seed": seed, "rules": rules, "pack": pack}
    options |= {"currency": currency, "decimal": decimal, "aliases": aliases, "table": table}
    options["model"] = [name.strip() for names in model or [] for name in names.split(",")]
    summaries = {"nowcasts": _today, "delta": _allowable}
    deliver(lambda: pricevane.nowcast(posts, prices, **options), out, summaries.get(table))


def _numbers(texts: list[str] | None) -> float | dict[str, float] | None:
    def number(text: str) -> float:
        # 40.000 is forty thousand in Jakarta and forty in Delhi.
        if re.fullmatch(r"\d+(\.\d+)?", text.strip()) and not re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", text.strip()):
            return float(text)
        raise InputError(f'--start-price has "{text}". Write a plain number, such as 40000 or 39.5.')

    if texts and len(texts) == 1 and "=" not in texts[0]:
        return number(texts[0])
    return {word.strip(): number(text) for word, text in pairs("--start-price", texts).items()} or None


def _today(table: "pl.DataFrame") -> "pl.DataFrame":
    return table.filter(table["date"] == table["date"].max()).drop("lower_95", "upper_95", "training")


def _allowable(table: "pl.DataFrame") -> "pl.DataFrame":
    import polars as pl

    allowable = pl.col("delta").filter("allowable")
    return table.group_by("commodity", maintain_order=True).agg(
        pl.col("delta", "r", "rmse_percent").filter("chosen").first(),
        allowable_from=allowable.min(),
        allowable_to=allowable.max(),
    )
