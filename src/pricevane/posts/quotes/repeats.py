"""Duplicates, templates and bots, which only show across texts. Each is judged as of the end of its day."""

import polars as pl

BOT_POSTS, BOT_DUPLICATES = 100, 0.8
TEMPLATES_A_DAY, TEMPLATES_A_WEEK = 5, 15
COPY_DAYS = 30  # after this long, another author's same words are a coincidence


def judge(quotes: pl.DataFrame, rules: str = "auto") -> pl.DataFrame:
    """Update `status`. `quotes` is `extract`'s rows of all batches, with `post` numbered across them."""
    posts = quotes.unique("post", keep="first").select("post", "time", "author", "text_hash", "template")
    posts = posts.sort("time", "post").with_columns(day=pl.col("time").dt.date())
    verdicts = _by_the_paper(posts) if rules == "paper" else _as_known_each_day(posts)
    status = pl.when(pl.col("status") == "accepted").then(pl.coalesce("verdict", "status")).otherwise("status")
    return (
        quotes.join(verdicts, on="post", how="left", maintain_order="left").with_columns(status=status).drop("verdict")
    )


def is_bot(posts: pl.Expr, copies: pl.Expr) -> pl.Expr:
    return pl.col("author").is_not_null() & (posts > BOT_POSTS) & (copies > BOT_DUPLICATES * posts)


def _by_the_paper(posts: pl.DataFrame) -> pl.DataFrame:
    posts = posts.with_columns(copy=~pl.col("text_hash").is_first_distinct())
    bot = is_bot(pl.len().over("author"), pl.col("copy").sum().over("author"))
    return posts.select("post", verdict=pl.when(bot).then(pl.lit("bot")).when("copy").then(pl.lit("duplicate")))


def _as_known_each_day(posts: pl.DataFrame) -> pl.DataFrame:
    author, time = pl.col("author"), pl.col("time")
    by_text = posts.sort("text_hash", maintain_order=True)
    recent = (pl.col("text_hash") == pl.col("text_hash").shift()) & (time.diff() <= pl.duration(days=COPY_DAYS))
    own = author.is_not_null() & ~pl.struct("author", "text_hash").is_first_distinct()
    posts = by_text.with_columns(copy=recent.fill_null(False) | own)

    # Most authors write too little to be either.
    busy = posts.filter(author.is_not_null(), pl.len().over("author") >= TEMPLATES_A_DAY)
    days = busy.group_by("author", "day").agg(posts=pl.len(), copies=pl.sum("copy")).sort("day")
    bots = days.filter(is_bot(pl.col("posts").cum_sum().over("author"), pl.col("copies").cum_sum().over("author")))
    uses = (
        busy.filter(~pl.col("copy")).group_by("author", "template", "day").agg(uses=pl.len().cast(pl.Int64)).sort("day")
    )
    week = pl.col("uses").rolling_sum_by("day", "7d").over("author", "template")
    uses = uses.filter(
        pl.len().over("author", "template") * pl.col("uses").max().over("author", "template") >= TEMPLATES_A_DAY
    )
    templates = uses.filter((pl.col("uses") >= TEMPLATES_A_DAY) | (week >= TEMPLATES_A_WEEK))
    posts = posts.join(bots.select("author", "day", bot=pl.lit("bot")), on=["author", "day"], how="left")
    keys = ["author", "template", "day"]
    posts = posts.join(templates.select(*keys, templated=pl.lit("template")), on=keys, how="left")
    return posts.select("post", verdict=pl.coalesce("bot", pl.when("copy").then(pl.lit("duplicate")), "templated"))
