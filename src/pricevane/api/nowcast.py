"""pricevane.nowcast"""

import logging
import math
from collections.abc import Callable, Mapping, Sequence
from datetime import date
from functools import cache, partial
from numbers import Real
from typing import Unpack, cast

import polars as pl

from pricevane.api.options import ReadOptions, TextOptions, among, as_date, as_start, check_names
from pricevane.api.quotes import RULES, as_currency, find_quotes
from pricevane.errors import InputError, require_between, require_choice
from pricevane.options.posts import LONGEST_OFFICIAL_LAG as LONGEST_LAG
from pricevane.posts.nowcast.accounts import accounts, credibility, judged
from pricevane.posts.nowcast.analyses import Study
from pricevane.posts.nowcast.auto import kinds
from pricevane.posts.nowcast.bots import bots_so_far
from pricevane.posts.nowcast.matching import Sources, accepted_quotes
from pricevane.posts.nowcast.official import first_currency, labelled_rows
from pricevane.posts.nowcast.paper import delta_table
from pricevane.posts.nowcast.reading import COLUMNS, open_quotes, read_quotes
from pricevane.posts.nowcast.running import MODELS
from pricevane.posts.nowcast.stream import Settings, Stream
from pricevane.prices.reading import PriceData, read_prices
from pricevane.tables.text import listed
from pricevane.text.languages import PackFiles, match_variety
from pricevane.text.reading import TextData, text_sources
from pricevane.text.reading.roles import ROLES
from pricevane.text.reading.values import check_timezone

STUDIES = {"scores": Study.scores, "lags": Study.lags, "volume": Study.volume, "deletion": Study.deletion}
PER_COMMODITY: dict[str, Callable[[Stream], pl.DataFrame]] = {"delta": delta_table, "kinds": kinds}
TABLES = ("nowcasts", *STUDIES, *PER_COMMODITY, "accounts", "credibility")
LONGEST_SPAN = 50 * 366  # days
_EPOCH = date(1970, 1, 1)
log = logging.getLogger(__name__)


def nowcast(
    data: TextData,
    prices: "PriceData | None" = None,
    *,
    model: str | Sequence[str] = "auto",
    table: str = "nowcasts",
    official_lag: int = 1,
    official_until: date | str | None = None,
    start_price: float | Mapping[str, float] | None = None,
    commodity: str | Sequence[str] | None = None,
    market: str | None = None,
    as_of: date | str | None = None,
    score_from: date | str | None = None,
    train_days: int = 90,
    delta: float | None = None,
    alpha: float = math.log(21),
    silent_days: int = 7,
    average_days: int = 60,
    repeats: int = 50,
    seed: int = 0,
    rules: str = "auto",
    pack: PackFiles = None,
    currency: str | None = None,
    timezone: str = "UTC",
    **options: Unpack[ReadOptions],
) -> pl.DataFrame:
    """Each day's price of each commodity, from the posts up to that day and the official prices known by then.

    `data` is posts, or the table that `quotes` made of them. An official price is known `official_lag` days after its
    date. Without `prices`, give `start_price`. docs/nowcast.md describes the models and the tables.
    """
    check_names(options, ReadOptions)
    models = list(dict.fromkeys(_as_list(model))) or ["auto"]
    for name in models:
        require_choice("--model", name, MODELS)
    require_choice("--table", table, TABLES)
    require_choice("--rules", rules, RULES)
    require_between("--repeats", repeats, 1, 1000)
    check_timezone(timezone)
    settings = _checked(Settings(official_lag, train_days, alpha, delta, silent_days, average_days, seed))
    until, as_of = _day(as_date("--official-until", official_until)), as_date("--as-of", as_of)
    first, end = _day(as_start("--score-from", score_from)), _day(as_of)
    if prices is None and start_price is None:
        raise InputError("A nowcast needs a price to start from. Give --prices FILE or --start-price COMMODITY=PRICE.")
    if prices is None and (table in STUDIES or table == "delta"):
        raise InputError(f"--table {table} compares with official prices. Give them with --prices FILE.")
    if len(models) > 1 and table in ("accounts", "credibility"):
        raise InputError(f"--table {table} takes one --model, not {listed(models)}.")

    column = options.get("column") or {}
    own = {role: header for role, header in column.items() if role.strip().lower() in ROLES}
    official, currency = None, as_currency(currency, pack)
    if prices is not None:
        others = ReadOptions(column={role: header for role, header in column.items() if role not in own})
        raw = read_prices(prices, as_of=as_of, **(options | others))
        official = labelled_rows(raw, market, end, pack)
    signs = currency or (None if official is None else first_currency(official))
    meaning = cache(partial(match_variety, pack=pack))
    reading = cast(TextOptions, among(options, TextOptions) | {"timezone": timezone, "column": own})
    quotes, end = _quotations(data, reading, rules, pack, signs, options.get("decimal"), end)
    quotes, end = _up_to(_canonical(quotes, meaning), end)
    if official is not None and official_lag == 1 and until is None:
        _tell_if_late(official, end)
    accepted, wanted = accepted_quotes(quotes), _as_list(commodity)
    named = wanted or accepted["commodity"].unique().sort().to_list()
    starts = _start_prices(start_price, named)
    if official is not None and official["label"].unique().to_list() == [""]:
        if len(named) != 1:
            raise InputError(f"--prices names no commodity. Say with --commodity which it is: {listed(named)}.")
        official = official.with_columns(label=pl.lit(named[0]))
    streams = Sources(accepted, official, starts, meaning, end, until, settings, currency).streams(wanted)

    if table in ("accounts", "credibility"):
        authors = accounts(quotes, pl.concat(judged(stream, models[0]) for stream in streams))
        if authors.is_empty():
            raise InputError(f"--table {table} needs authors, and no quotation has one. See --column author=HEADER.")
        return authors if table == "accounts" else credibility(authors)
    if table in PER_COMMODITY:
        return pl.concat(_labelled(PER_COMMODITY[table](stream), commodity=stream.commodity) for stream in streams)
    return _study([Study(stream, name, first, repeats) for stream in streams for name in models], table)


def _tell_if_late(official: pl.DataFrame, end: int) -> None:
    newest = official.select(pl.max("date").cast(pl.Int64)).item()
    if newest is not None and end - newest > 7:
        log.warning(
            "The newest official price is %d days old, yet scores and intervals assume a delay of %d day. "
            "Give the usual delay with --official-lag DAYS.",
            *(end - newest, 1),
        )


def _study(studies: list[Study], table: str) -> pl.DataFrame:
    parts = []
    for number, study in enumerate(studies, 1):
        log.info("Nowcasting %s with %s (%d of %d).", study.stream.commodity, study.model, number, len(studies))
        if table == "nowcasts":
            parts.append(study.rows)
        elif study.rows.filter(study.scored).height:
            parts.append(_labelled(STUDIES[table](study), commodity=study.stream.commodity, model=study.model))
        else:
            log.warning("%s has no official price to be scored against.", study.stream.commodity)
    if not parts:
        raise InputError(
            "No day has an official price after training. Give a smaller --train-days or an earlier --score-from."
        )
    result = pl.concat(parts, how="diagonal")
    return result.unique(["commodity", "model"], keep="last", maintain_order=True) if table == "scores" else result


def _labelled(rows: pl.DataFrame, **labels: str) -> pl.DataFrame:
    absent = {name: pl.lit(label) for name, label in labels.items() if name not in rows}
    return rows.with_columns(**absent).select(*labels, pl.exclude(*labels))


def _quotations(
    data: TextData,
    options: TextOptions,
    rules: str,
    pack: PackFiles,
    currency: str | None,
    decimal: str | None,
    end: int | None,
) -> tuple[pl.DataFrame, int | None]:
    """The quotations, accepted or not, and the last day: `end`, or else that of the last post if there are posts."""
    column, zone, order = options["column"] or {}, options["timezone"], options.get("date_order")
    tables = [
        open_quotes(each, column, options.get("sheet"), options.get("encoding")) for each, _ in text_sources(data)
    ]
    if any(tables):
        if not all(tables):
            raise InputError("The input mixes posts with tables of quotations. Give only one of the two.")
        quotes = pl.concat(read_quotes(each, column, zone, order, decimal) for each in tables if each)
    else:
        counted = ["days"] if end is None else []
        found = find_quotes(data, rules=rules, pack=pack, currency=currency, count=counted, **options)
        quotes = found.quotes.select(COLUMNS)
        end = found.days.select(pl.max("date").cast(pl.Int64)).item() if counted else end
    return bots_so_far(quotes) if rules == "paper" else quotes, end


def _canonical(quotes: pl.DataFrame, meaning: Callable[[str], tuple[str | None, str | None]]) -> pl.DataFrame:
    """A table of the user's own may name commodities in any way."""
    names = quotes["commodity"].drop_nulls().unique().to_list()
    commodity, variety = (
        pl.col("commodity").replace_strict(
            names, [meaning(name)[part] for name in names], default=None, return_dtype=pl.String
        )
        for part in (0, 1)
    )
    return quotes.with_columns(
        commodity=commodity.fill_null(pl.col("commodity")), variety=pl.coalesce("variety", variety)
    )


def _up_to(quotes: pl.DataFrame, end: int | None) -> tuple[pl.DataFrame, int]:
    """The quotations up to the last day, numbered in an order that does not depend on the file's."""
    quotes = quotes.with_columns(day=pl.col("time").dt.date().cast(pl.Int64))
    end = quotes.select(pl.max("day")).item() if end is None else end
    if end is None or (quotes := quotes.filter(pl.col("day") <= end)).is_empty():
        raise InputError("No price is quoted by the last day. See what pricevane quotes finds, and check --as-of.")
    quotes = quotes.sort(COLUMNS).with_row_index("number")
    if end - quotes["day"][0] > LONGEST_SPAN:
        raise InputError(
            f"The first quotation is of {quotes['time'][0]:%Y-%m-%d}, over 50 years before the last day. "
            "Correct the mistyped date, or give an earlier --as-of."
        )
    return quotes, end


def _start_prices(given: float | Mapping[str, float] | None, commodities: list[str]) -> dict[str, float]:
    if given is None:
        return {}
    if not isinstance(given, Mapping) and len(commodities) != 1:
        raise InputError(
            f"--start-price is one number, but the posts quote {listed(commodities) or 'nothing'}. "
            "Write it as COMMODITY=PRICE."
        )
    named = given if isinstance(given, Mapping) else {commodities[0]: given}
    return {word: _positive(f"--start-price for {word}", price) for word, price in named.items()}


def _checked(settings: Settings) -> Settings:
    require_between("--official-lag", settings.lag, 0, LONGEST_LAG)
    require_between("--train-days", settings.train_days, 1, LONGEST_SPAN)
    require_between("--silent-days", settings.silent_days, 1, LONGEST_SPAN)
    require_between("--average-days", settings.average_days, 1, LONGEST_SPAN)
    require_between("--seed", settings.seed, 0, 2**32 - 1)
    _positive("--alpha", settings.alpha)
    if settings.delta is not None and _positive("--delta", settings.delta) > 1:
        raise InputError(f"--delta is {settings.delta}. Give a share of at most 1, such as 0.15 for 15%.")
    return settings


def _positive(option: str, value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 < float(value) < math.inf:
        raise InputError(f"{option} is {value!r}. Give a number above 0.")
    return float(value)


def _day(day: date | None) -> int | None:
    return None if day is None else (day - _EPOCH).days


def _as_list(given: str | Sequence[str] | None) -> list[str]:
    return [given] if isinstance(given, str) else list(given or [])
