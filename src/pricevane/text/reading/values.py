"""Cells as the one table of texts has them: local times, plain words and numbers."""

import html
import re

import polars as pl

from pricevane.errors import InputError
from pricevane.tables.dates import parse_times
from pricevane.tables.text import quoted

# What programs write, read without the general parser: a value's shape, its format, and whether it has a zone.
_ISO = r"^\d{4}-\d\d-\d\d"
_FORMATS = (
    (_ISO + r"T\d\d:\d\d:\d\dZ$", "%Y-%m-%dT%H:%M:%SZ", True),
    (_ISO + r"T\d\d:\d\d:\d\d\.\d{3}Z$", "%Y-%m-%dT%H:%M:%S%.3fZ", True),
    (_ISO + r"T\d\d:\d\d:\d\d$", "%Y-%m-%dT%H:%M:%S", False),
    (_ISO + r" \d\d:\d\d:\d\d$", "%Y-%m-%d %H:%M:%S", False),
    (_ISO + r"T\d\d:\d\d:\d\d(\.\d+)?$", "%Y-%m-%dT%H:%M:%S%.f", False),
    (_ISO + r"T\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:?\d\d)$", "%Y-%m-%dT%H:%M:%S%.f%#z", True),
    (_ISO + r" \d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:?\d\d)$", "%Y-%m-%d %H:%M:%S%.f%#z", True),
    (r"^\w{3} \w{3} \d\d \d\d:\d\d:\d\d [+-]\d{4} \d{4}$", "%a %b %d %H:%M:%S %z %Y", True),
    (r"^\d{8}T\d{6}Z$", "%Y%m%dT%H%M%SZ", True),
)
_UNIX = ((r"^1\d{9}$", 1_000_000), (r"^1\d{12}$", 1000), (r"^1\d{15}$", 1))
_BREAK = r"(?i)<br\s*/?>|</(?:p|div|li|h[1-6])>"
_TAG = r"(?i)</?(?:p|a|span|div|b|i|u|em|strong|ul|ol|li|img|blockquote|code|pre|h[1-6])(?:\s[^<>]*)?/?>"


def check_timezone(timezone: str) -> None:
    try:
        known = bool(timezone) and pl.Series([0], dtype=pl.Datetime("us", "UTC")).dt.convert_time_zone(timezone).len()
    except (pl.exceptions.PolarsError, TypeError):
        known = False
    if not known:
        raise InputError(f"`timezone` is {quoted(timezone)}. Give a name such as Asia/Jakarta, Africa/Nairobi or UTC.")


def local_times(values: pl.Series, timezone: str, name: str, order: str | None) -> pl.Series:
    """Each value on the user's clock, null if unreadable. A time that states no zone is on that clock already."""
    times = _quick_times(values, timezone) if values.dtype == pl.String or values.dtype.is_integer() else None
    if times is not None and times.null_count() == values.null_count():
        return times
    left = values.is_not_null() if times is None else times.is_null() & values.is_not_null()
    parsed = parse_times(values.filter(left), name=name, order=order)
    rest = _from_utc(parsed["time"] - parsed["offset"], timezone).fill_null(parsed["time"])
    times = pl.repeat(None, len(values), dtype=pl.Datetime("us"), eager=True) if times is None else times
    return times.scatter(left.arg_true(), rest)


def _quick_times(values: pl.Series, timezone: str) -> pl.Series | None:
    first = str(values.drop_nulls().first())
    for shape, form, zoned in _FORMATS:
        if re.match(shape, first):
            times = values.str.to_datetime(form, time_unit="us", strict=False, cache=False)
            return _from_utc(times, timezone) if zoned else times
    for shape, micros in _UNIX:
        if re.match(shape, first):
            count = pl.lit(values).cast(pl.Int64, strict=False)
            fitting = pl.when(count.is_between(10**15 // micros, 4 * 10**15 // micros)).then(count * micros)
            return _from_utc(pl.select(fitting.cast(pl.Datetime("us"))).to_series(), timezone)
    return None


def _from_utc(times: pl.Series, timezone: str) -> pl.Series:
    if timezone == "UTC" and times.dtype == pl.Datetime("us", None):
        return times
    return times.dt.convert_time_zone(timezone).dt.replace_time_zone(None)


def plain_text(texts: pl.Series) -> pl.Series:
    """Without HTML's tags and entities."""
    if texts.null_count() == len(texts):
        return texts
    marked = texts.str.contains(r"<[/a-zA-Z]|&#?\w+;").fill_null(False).arg_true()
    if marked.is_empty():
        return texts
    bare = texts.gather(marked).str.replace_all(_BREAK, "\n").str.replace_all(_TAG, "").str.strip_chars()
    return texts.clone().scatter(marked, pl.Series([html.unescape(each) for each in bare], dtype=pl.String))


def whole_numbers(values: pl.Series) -> pl.Series:
    """Counts, which have no decimals: so 1,200 and 1.200 are both twelve hundred."""
    if values.null_count() == len(values):
        return values.cast(pl.Int64)
    digits = (
        values.str.normalize("NFKC")
        .str.strip_chars()
        .str.replace(r"[.,]0{1,2}$", "")
        .str.replace_all(r"[.,'\s](\d{3})", "${1}")
    )
    floats = values.str.extract(r"^[0-9.]+[eE]\+?[0-9]+$", 0).cast(pl.Float64, strict=False)
    return digits.cast(pl.Int64, strict=False).fill_null(floats.cast(pl.Int64, strict=False))
