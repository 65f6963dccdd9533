"""The paper finds bots on the whole file, so a later flood would strike out an account's past. A nowcast cannot."""

import polars as pl

from pricevane.posts.quotes.repeats import is_bot

_POST = ("time", "id", "author", "text_hash")


def bots_so_far(quotes: pl.DataFrame) -> pl.DataFrame:
    """`quotes`, cleaned by the paper's rules, with each account judged on its posts up to the end of each day."""
    day = pl.col("time").dt.date()
    posts = quotes.select(_POST).unique(maintain_order=True).sort("time", maintain_order=True)
    posts = posts.with_columns(copy=pl.col("text_hash").is_not_null() & ~pl.col("text_hash").is_first_distinct())
    posts = posts.with_columns(
        count=pl.int_range(1, pl.len() + 1).over("author"), copies=pl.cum_sum("copy").over("author")
    )
    count, copies = (pl.max(name).over("author", day) for name in ("count", "copies"))
    bot = is_bot(count, copies)
    verdict = pl.when(bot).then(pl.lit("bot")).when("copy").then(pl.lit("duplicate")).otherwise(pl.lit("accepted"))
    judged = quotes.join(posts.select(*_POST, verdict=verdict), on=_POST, nulls_equal=True, maintain_order="left")
    open_ = pl.col("status").is_in(["accepted", "duplicate", "bot"])
    return judged.with_columns(status=pl.when(open_).then("verdict").otherwise("status")).drop("verdict")
