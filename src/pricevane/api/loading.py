"""From a caller's data and options to clean prices, and from series numbers back to labels."""

import logging
from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any, TypedDict

import numpy as np
import polars as pl

from pricevane.api.options import PriceOptions, ReadOptions, among, as_date, check_names
from pricevane.errors import InputError, require_between, require_choice
from pricevane.prices.calendar import FREQUENCIES
from pricevane.prices.cleaning import clean_prices
from pricevane.prices.cleaning.corrections import apply_corrections, read_corrections
from pricevane.prices.cleaning.flags import BREAK, CONFIRMED, OUTLIER, REPAIRED, SPLICED, has_flag
from pricevane.prices.reading import PriceData, read_prices
from pricevane.prices.schema import ATTRIBUTES, KEY, PriceTable, RawPrices

LONGEST_MAX_AGE = 100_000  # days
log = logging.getLogger(__name__)


class Cleaning(TypedDict):
    """The keyword arguments of `clean_prices`."""

    as_of: date | None
    frequency: str | None
    max_age: int | None
    repair: bool


def read_raw(data: PriceData, options: PriceOptions) -> tuple[RawPrices, Cleaning]:
    """Check every option before any file is opened, then read."""
    given: Mapping[str, Any] = options
    check_names(given, PriceOptions)
    cleaning = Cleaning(
        as_of=as_date("--as-of", given.get("as_of")),
        frequency=given.get("frequency"),
        max_age=given.get("max_age"),
        repair=given.get("repair", True),
    )
    if cleaning["frequency"] is not None:
        require_choice("--frequency", cleaning["frequency"], list(FREQUENCIES))
    if cleaning["max_age"] is not None:
        require_between("--max-age", cleaning["max_age"], 0, LONGEST_MAX_AGE)
    if not isinstance(cleaning["repair"], bool | np.bool_):
        raise InputError(f"repair is {cleaning['repair']!r}. Give True or False.")
    corrections = [] if given.get("corrections") is None else read_corrections(given["corrections"])
    raw = read_prices(data, as_of=cleaning["as_of"], **among(given, ReadOptions))
    return apply_corrections(raw, corrections), cleaning


def load_prices(data: PriceData, options: PriceOptions) -> PriceTable:
    return clean_and_tell(*read_raw(data, options))


def clean_and_tell(raw: RawPrices, cleaning: Cleaning) -> PriceTable:
    """Clean, and say once what was left out or changed."""
    table = clean_prices(raw, **cleaning)
    if table.prices.is_empty():
        raise InputError(_why_empty(raw, cleaning["as_of"]))
    _tell(raw, table, cleaning["as_of"])
    return table


def with_key(table: PriceTable | pl.DataFrame, frame: pl.DataFrame, also: Sequence[str] = ()) -> pl.DataFrame:
    """`frame` with the labels of `table`, or of a series table, in front and in place of its `series` column.

    `also` names more columns of the series, which go last. A column that `frame` already has is not added again.
    """
    series = table.series if isinstance(table, PriceTable) else table
    labels = series.select(name for name in (*KEY, *ATTRIBUTES, *also) if name not in frame.columns)
    numbers = series["series"].to_numpy()
    place = np.zeros(int(numbers.max(initial=0)) + 1, np.uint32)
    place[numbers] = np.arange(len(numbers), dtype=np.uint32)
    places = pl.Series(place).gather(frame["series"])
    # polars keeps a literal as one value however long the frame, and most files leave several labels constant.
    known = places.null_count() == 0
    constant = [each for each in labels if each.n_unique() == 1 and (known or each[0] is None)]
    gathered = labels.drop(each.name for each in constant)
    last = [name for name in labels.columns if name in also]
    return (
        frame.with_columns(*(gathered[places] if gathered.width else []))
        .with_columns(pl.lit(each[0], each.dtype).alias(each.name) for each in constant)
        .select(*(name for name in labels.columns if name not in also), *frame.drop("series").columns, *last)
    )


def count_rows(raw: RawPrices, table: PriceTable) -> dict[str, int]:
    """What became of the input's rows, and how many of the clean prices carry each kind of flag."""
    read, used = raw.rows.height + raw.rejects.height, int(table.prices["rows"].sum())
    flags = {"repaired": REPAIRED, "spliced": SPLICED, "odd": OUTLIER | BREAK, "confirmed": CONFIRMED}
    flagged = table.prices.select("flag").drop_nulls()
    return {
        "read": read,
        "used": used,
        "rejected": table.rejects.height,
        "late": read - used - table.rejects.height,
        "merged": used - table.prices.height,
        **{name: flagged.filter(has_flag(flag)).height for name, flag in flags.items()},
        "doubtful": int(table.series["doubtful"].sum()),
    }


def _tell(raw: RawPrices, table: PriceTable, as_of: date | None) -> None:
    counts = count_rows(raw, table)
    phrases = {
        "rejected": "rejected",
        "late": f"dated after {as_of}",
        "merged": "merged",
        "confirmed": "kept or replaced by your corrections",
        "repaired": "repaired",
        "spliced": "spliced across a redenomination",
        "odd": "odd but left as found",
        "doubtful": "doubtful at the end of a series",
    }
    if said := ", ".join(f"{counts[name]:,} {phrase}" for name, phrase in phrases.items() if counts[name]):
        log.warning("Of %s rows: %s. pricevane clean lists them.", f"{counts['read']:,}", said)


def _why_empty(raw: RawPrices, as_of: date | None) -> str:
    if raw.rows.height:
        source, first = raw.rows.select("source", "date").row(raw.rows["date"].arg_min() or 0)
        return f"{source}: no price is dated {as_of} or earlier; the first is of {first}. Give a later --as-of."
    if raw.rejects.is_empty():
        return "The data has no rows. Give a table with a date and a price in each row."
    first = raw.rejects.row(0, named=True)
    return (
        f"{first['source']}: none of the {raw.rejects.height:,} rows has a usable date and price. Row {first['row']} "
        f'has the date "{first["date"] or ""}" and the price "{first["price"] or ""}": {first["reason"]}. '
        "If the wrong columns were read, name the right ones with --column price=HEADER or --column date=HEADER."
    )
