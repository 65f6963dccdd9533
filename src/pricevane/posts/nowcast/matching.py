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

Meaning = tuple[str | None, str | None]  # a commodity and a variety, as `quotes` names them
_NO_PRICES = Official(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0))
_MEASURE = ("country", "unit", "price_type", "currency")
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Sources:
    """What a nowcast starts from.

    quotes: the accepted ones up to `end`, in order of time, with `day`.
    prices: official rows with their series' labels, if there are any. Models use none dated after `until`.
    """

    quotes: pl.DataFrame
    prices: pl.DataFrame | None
    start_prices: Mapping[str, float]
    meaning: Callable[[str], Meaning]
    end: int
    until: int | None
    settings: Settings

    def streams(self, wanted: list[str]) -> list[Stream]:
        labels = [] if self.prices is None else self.prices["label"].unique().sort().to_list()
        labels += [word for word in self.start_prices if not any(self._means(word, label) for label in labels)]
        for word in wanted:
            if not any(self._means(word, label) for label in labels):
                raise InputError(f'--commodity is "{word}", but there are prices only for {listed(labels, 30)}.')
        chosen = [label for label in labels if not wanted or any(self._means(word, label) for word in wanted)]
        streams = [stream for label in chosen for stream in self._stream(label)]
        quoted = self.quotes["commodity"].unique().sort().to_list()
        if not streams:
            raise InputError(
                f"Nothing can be nowcast: the posts quote {listed(quoted) or 'no price'}, and there are prices for "
                f"{listed(chosen)}. A commodity needs an accepted quotation, and a price known by the last day. "
                "See pricevane quotes, or give --start-price COMMODITY=PRICE."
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
        actual, usable, unit, currency = _NO_PRICES, _NO_PRICES, None, None
        if self.prices is not None and (rows := self.prices.filter(label=label)).height:
            rows = _one_measure(rows, quotes["day"][0] - self.settings.lag, label)
            unit, currency = rows["unit"][0], rows["currency"][0]
            quotes = _comparable(quotes, rows.row(0, named=True), label)
            actual = usable = without_slips(official_prices(rows, self.settings.lag), label)
            if self.until is not None:
                usable = actual.take(actual.known - self.settings.lag <= self.until)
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
        log.info("%s: the official price is each day's median of %d series; --market picks one.", label, count)
    return rows


def _comparable(quotes: pl.DataFrame, series: Mapping[str, object], label: str) -> pl.DataFrame:
    """Quotations per the official unit. Those per another base unit stay: a model finds them out, or their bias."""
    currency = str(series["currency"]).upper()
    if len(currency) == 3 and series["currency"] == currency:
        foreign = ((pl.col("currency").str.len_chars() == 3) & (pl.col("currency") != currency)).fill_null(False)
        if count := quotes.filter(foreign).height:
            log.warning("%s: left out %d quotation(s) in a currency other than %s.", label, count, currency)
        quotes = quotes.filter(~foreign)
    return quotes.with_columns(pl.col("price") * (series["base_amount"] or 1.0))


def _starting_from(official: Official, eve: int, price: float) -> Official:
    """The starting price stands for the eve of the first day, and outdates any earlier price that is still to come."""
    before, after = official.take(official.known < eve), official.take(official.day > eve)
    return Official(
        np.r_[before.day, eve, after.day],
        np.r_[before.known, eve, after.known],
        np.r_[before.price, price, after.price],
    )
