"""Pairs each commodity of the price file, or each starting price, with its quotations."""

import logging
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from pricevane.errors import InputError
from pricevane.posts.nowcast.official import official_prices, without_slips
from pricevane.posts.nowcast.stream import Official, Settings, Stream
from pricevane.tables.text import listed, words
from pricevane.text.languages import Meaning

_NO_PRICES = Official(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0))
_NEAR = 6  # times a known price, within which a quotation may be in the same currency
_MEASURE = ("country", "unit", "price_type", "currency")
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Sources:
    """What a nowcast starts from.

    quotes: the accepted ones up to `end`, in order of time, with `day`.
    prices: official rows with their series' labels, if there are any. Models use none dated after `until`.
    currency: the code of prices that state none.
    """

    quotes: pl.DataFrame
    prices: pl.DataFrame | None
    start_prices: Mapping[str, float]
    meaning: Callable[[str], Meaning]
    end: int
    until: int | None
    settings: Settings
    currency: str | None = None

    def streams(self, wanted: list[str]) -> list[Stream]:
        labels = [] if self.prices is None else self.prices["label"].unique().sort().to_list()
        labels += [word for word in self.start_prices if not any(self._means(word, label) for label in labels)]
        for word in wanted:
            if not any(self._means(word, label) for label in labels):
                raise InputError(f'`commodity` is "{word}", but there are prices only for {listed(labels, 30)}.')
        chosen = [label for label in labels if not wanted or any(self._means(word, label) for word in wanted)]
        streams = [stream for label in chosen for stream in self._stream(label)]
        quoted = self.quotes["commodity"].unique().sort().to_list()
        if not streams:
            raise InputError(
                f"Nothing can be nowcast: the posts quote {listed(quoted) or 'no price'}, and there are prices for "
                f"{listed(chosen)}. A commodity needs an accepted quotation, and a price known by the last day. "
                "See what pricevane quotes finds. You can give a first price with `start_price`."
            )
        if left := [label for label in chosen if label not in {each.commodity for each in streams}]:
            log.warning("Left out, with no quotation or no price known by the last day: %s.", listed(left))
        if unpriced := [name for name in quoted if not wanted and name not in {self._name(each) for each in labels}]:
            log.warning("Quoted, but with no official or starting price: %s.", listed(unpriced))
        return streams

    def _name(self, label: str) -> str:
        return self.meaning(label)[0] or label

    def _means(self, word: str, label: str) -> bool:
        """The word "cabe" means every chilli, and "cabe rawit" only that variety."""
        (name, variety), (other_name, other_variety) = self.meaning(word), self.meaning(label)
        return words(word) == words(label) or (bool(name) and name == other_name and variety in (None, other_variety))

    def _stream(self, label: str) -> Iterator[Stream]:
        quotes = self.quotes.filter(commodity=self._name(label))
        if variety := self.meaning(label)[1]:
            quotes = quotes.filter(pl.col("variety").fill_null(variety) == variety)
        if quotes.is_empty():
            return
        actual, usable, unit, currency, code = _NO_PRICES, _NO_PRICES, None, self.currency, self.currency
        if self.prices is not None and (rows := self.prices.filter(label=label)).height:
            rows = _one_measure(rows, quotes["day"][0] - self.settings.lag, label)
            unit, currency, code = rows["unit"][0], rows["currency"][0] or currency, rows["code"][0] or code
            # Quotations per another base unit stay: a model finds them out, or their bias.
            quotes = quotes.with_columns(pl.col("price") * (rows["base_amount"][0] or 1.0))
            actual = usable = without_slips(official_prices(rows, self.settings.lag), label)
            if self.until is not None:
                usable = actual.take(actual.known - self.settings.lag <= self.until)
        if code:
            quotes = _in_currency(quotes, pl.lit(code), label)
        if quotes.is_empty():
            return
        first = quotes["day"][0]
        given = [word for word in self.start_prices if self._means(word, label)]
        if given:
            word = max(given, key=lambda each: (words(each) == words(label), bool(self.meaning(each)[1])))
            usable = _starting_from(usable, first - 1, self.start_prices[word])
        if not len(usable) or (shown := max(first, usable.known[0], usable.day[0] + 1)) > self.end:
            return
        days = np.arange(max(first, usable.day[0] + 1), self.end + 1)
        quotes = quotes.filter(pl.col("day") >= days[0])
        if not code and quotes["currency"].drop_nulls().n_unique() > 1:
            known = usable.price[max(0, np.searchsorted(usable.known, first, side="right") - 1)]
            quotes = _in_currency(quotes, _leading_currency(quotes, known), label)
        yield Stream(label, days, int(shown), quotes, usable, actual, self.settings, unit, currency)


def accepted_quotes(quotes: pl.DataFrame) -> pl.DataFrame:
    """Each with its log `change` from the past prices in its own text, as in "from Rs 20 to Rs 30"."""
    level, past = pl.col("price").log(), (pl.col("status") == "past") & (pl.col("price") > 0)
    before = (
        pl.when(past).then(level).mean().over("time", "author", "text_hash", "commodity", "variety", "kind", "unit")
    )
    return quotes.with_columns(change=pl.when(pl.col("text_hash").is_not_null()).then(level - before)).filter(
        status="accepted"
    )


def _one_measure(rows: pl.DataFrame, known_by: int, label: str) -> pl.DataFrame:
    """The rows of one country, unit, price type and currency: of those known at the start, retail, then the fullest."""
    day = pl.col("date").cast(pl.Int64)
    measures = (
        rows.group_by(_MEASURE)
        .agg(count=(day <= known_by).sum(), first=day.min())
        .with_columns(other=pl.col("price_type").str.contains("(?i)retail|eceran|consumer").not_().fill_null(False))
        .sort(pl.col("first").clip(known_by), "other", pl.col("count").cast(pl.Int64).neg(), *_MEASURE, nulls_last=True)
        .select(_MEASURE)
    )
    if measures.height > 1:
        used = ", ".join(filter(None, measures.row(0)))
        log.warning("%s has official prices of %d sorts. Used: %s.", label, measures.height, used)
    rows = rows.join(measures.head(1), on=_MEASURE, how="semi", nulls_equal=True)
    if (count := rows["series"].n_unique()) > 1:
        log.info("%s: the official price is each day's median of %d series. `market` picks one.", label, count)
    return rows


def _in_currency(quotes: pl.DataFrame, code: pl.Expr, label: str) -> pl.DataFrame:
    foreign = ((pl.col("currency").str.len_chars() == 3) & (pl.col("currency") != code)).fill_null(False)
    if (others := quotes.filter(foreign)["currency"]).len():
        told = "%s: left out %d quotation(s) in another currency than the prices': %s."
        log.warning(told, label, len(others), listed(others.unique().sort().to_list()))
    return quotes.filter(~foreign)


def _leading_currency(quotes: pl.DataFrame, price: float) -> pl.Expr:
    """For prices that state none: by each day, the one that most authors have used for an amount near `price`."""
    near = quotes.drop_nulls("currency").filter(pl.col("price").is_between(price / _NEAR, price * _NEAR))
    voters = near.unique(
        ["currency", pl.col("author").fill_null(pl.col("number").cast(pl.String))], keep="first", maintain_order=True
    )
    votes = voters.with_columns(votes=pl.int_range(pl.len()).over("currency"))
    leaders = votes.filter(pl.col("votes") > pl.col("votes").cum_max().shift(fill_value=-1))
    days = quotes.select("day").join_asof(leaders.select("day", "currency"), on="day", check_sortedness=False)
    return pl.lit(days["currency"])


def _starting_from(official: Official, eve: int, price: float) -> Official:
    """The starting price stands for the eve of the first day, and outdates any earlier price that is still to come."""
    before, after = official.take(official.known < eve), official.take(official.day > eve)
    return Official(
        np.r_[before.day, eve, after.day],
        np.r_[before.known, eve, after.known],
        np.r_[before.price, price, after.price],
    )
