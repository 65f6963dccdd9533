"""pricevane.quotes"""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Unpack

import polars as pl

from pricevane.api.options import TextOptions, check_names
from pricevane.errors import InputError, require_choice
from pricevane.parallel.mapping import parallel_stream
from pricevane.parallel.scheduling import uses_scheduler
from pricevane.posts.quotes.extraction import COLUMNS, extract
from pricevane.posts.quotes.lexicon import load_lexicon
from pricevane.posts.quotes.repeats import judge
from pricevane.tables.text import quoted
from pricevane.text.languages import PackFiles, currency_code, pack_sources
from pricevane.text.pseudonyms import ACCOUNT, hashed, salt
from pricevane.text.reading import SCHEMA, TextData, read_texts
from pricevane.text.reading.search import any_word, mentioning

RULES = ("auto", "paper")
TABLES = ("quotes", "days", "authors")
_BATCH_BYTES = 4_000_000  # of text, read at once
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Found:
    """The quotations and, if they were counted, all `posts` by `date`, by minute of `time` and by `author`."""

    quotes: pl.DataFrame
    days: pl.DataFrame
    minutes: pl.DataFrame
    authors: pl.DataFrame


@uses_scheduler
def quotes(
    data: TextData,
    *,
    rules: str = "auto",
    pack: PackFiles = None,
    currency: str | None = None,
    table: str = "quotes",
    scheduler: str | None = None,
    **options: Unpack[TextOptions],
) -> pl.DataFrame:
    """Every price quoted in posts or articles, per kilogram, litre or piece. `status` says why any is refused.

    `currency` settles signs such as "Sh" and amounts without one. `table="days"` and `table="authors"` count all posts,
    and the quotations among them, instead.
    """
    require_choice("--table", table, TABLES)
    found = find_quotes(
        data, rules=rules, pack=pack, currency=currency, count=() if table == "quotes" else [table], **options
    )
    if table == "quotes":
        return found.quotes
    key, posts = ("date", found.days) if table == "days" else ("author", found.authors)
    rows = found.quotes.with_columns(date=pl.col("time").dt.date())
    counts = rows.group_by(key).agg(quotes=pl.len(), accepted=(pl.col("status") == "accepted").sum())
    joined = posts.join(counts, on=key, how="left", maintain_order="left")
    return joined.with_columns(pl.col("posts", "quotes", "accepted").fill_null(0).cast(pl.Int64))


def find_quotes(
    data: TextData,
    *,
    rules: str = "auto",
    pack: PackFiles = None,
    currency: str | None = None,
    count: Iterable[str] = (),
    **options: Unpack[TextOptions],
) -> Found:
    """`quotes` with the counts named in `count`, "days", "minutes" or "authors", all from one pass over the data."""
    require_choice("--rules", rules, RULES)
    check_names(options, TextOptions)
    sources, counted = pack_sources(pack), set(count)
    lexicon = load_lexicon(sources)
    food = any_word(lexicon.food)
    key = salt()
    tallies = {
        "days": _Tally("date", pl.col("time").dt.date()),
        "minutes": _Tally("time", pl.col("time").dt.truncate("1m")),
        "authors": _Tally("author", ACCOUNT),
    }

    def about_food() -> Iterator[pl.DataFrame]:
        for batch in read_texts(data, containing=None if counted else lexicon.food, **options):
            for name in counted:
                tallies[name].add(batch)
            yield batch.filter(mentioning(batch, food)) if counted else batch

    read = partial(extract, sources=sources, rules=rules, currency=as_currency(currency, pack), key=key)
    parts, posts = [], 0
    batches = _resized(each.filter(mentioning(each, lexicon.amount)) for each in _resized(about_food()))
    for part, size in parallel_stream(lambda batch: (read(batch), batch.height), batches, "Finding prices"):
        parts.append(part.with_columns(pl.col("post").cast(pl.Int64) + posts))
        posts += size
    rows = judge(pl.concat(parts), rules).select(COLUMNS)
    _report(rows)
    authors = tallies["authors"].total().drop_nulls()
    authors = authors.with_columns(hashed(authors["author"], key)).sort("posts", "author", descending=[True, False])
    return Found(rows, tallies["days"].total().sort("date"), tallies["minutes"].total().sort("time"), authors)


def as_currency(given: str | None, pack: PackFiles) -> str | None:
    if given is None:
        return None
    if (code := currency_code(str(given), pack)) is None:
        raise InputError(f"--currency is {quoted(given)}. Give a code of three letters, such as TZS.")
    return code


class _Tally:
    """Posts by one key, in memory that grows with the keys and not with the posts."""

    def __init__(self, name: str, key: pl.Expr) -> None:
        self.name, self.key = name, key.alias(name)
        self.parts: list[pl.DataFrame] = []
        self.add(SCHEMA.to_frame())

    def add(self, batch: pl.DataFrame) -> None:
        self.parts.append(batch.group_by(self.key).agg(posts=pl.len().cast(pl.Int64)))
        if sum(part.height for part in self.parts[1:]) > max(self.parts[0].height, 500_000):
            self.parts = [self.total()]

    def total(self) -> pl.DataFrame:
        return pl.concat(self.parts).group_by(self.name).sum()


def _resized(batches: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """At least one batch, each of about the same length of text: a batch costs a fixed time, and its tokens memory."""
    waiting, size, given = [SCHEMA.to_frame()], 0, False
    length = pl.sum_horizontal(pl.col("title", "text").str.len_bytes().cast(pl.Int64))
    for batch in batches:
        # Filtered strings are views that keep their whole batch in memory, until they are copied.
        numbered = batch.with_columns(pl.col(pl.String) + "", part=length.cum_sum() // _BATCH_BYTES)
        for part in numbered.partition_by("part", include_key=False):
            waiting.append(part)
            size += part.select(length.sum()).item()
            if size >= _BATCH_BYTES * 0.9:
                yield pl.concat(waiting, rechunk=True)
                waiting, size, given = [SCHEMA.to_frame()], 0, True
    if len(waiting) > 1 or not given:
        yield pl.concat(waiting, rechunk=True)


def _report(rows: pl.DataFrame) -> None:
    if not rows.height:
        log.info("No post names both a food and an amount. If some should, check --column text=HEADER and --pack.")
        return
    counts = dict(rows.group_by("status").len().sort("len", "status", descending=[True, False]).rows())
    accepted = counts.pop("accepted", 0)
    reasons = ", ".join(f"{count:,} {reason}" for reason, count in counts.items())
    log.info(
        "%s of %s quotations accepted.%s", f"{accepted:,}", f"{rows.height:,}", reasons and f" The others: {reasons}."
    )
