"""Dates that are written in parts, and figures for a year or a quarter that stand among those of its months."""

import re
from datetime import date
from itertools import pairwise

import polars as pl

from pricevane.errors import InputError
from pricevane.prices.reading.dating import DATE_PARTS, YEAR_AND_NUMBER, names_crop_year
from pricevane.prices.reading.layout import Layout
from pricevane.prices.schema import KEY
from pricevane.tables.dates import parse_dates
from pricevane.tables.spellings import is_split_year, month_number, months_spanned
from pricevane.tables.text import as_text, folded_hash, quoted, words

_WHOLE_YEAR = r"(?i)^\s*(annual|annuel|anual|tahunan)"
_SPANS = {
    12: rf"{_WHOLE_YEAR}|^\s*(a|y|m13|year|yearly|année|año|tahun)\s*$",
    3: r"(?i)^\s*(quarter|trimest|triwulan|kuartal|(q|[qt][1-4])\s*$)",
}
_SPAN_HEADERS = (
    r"months?|mois|mes|bulan|period[eo]?(type|name)?|freq(uency|uence)?|frecuencia|periodicit[ye]|timeformat"
)
_END_HEADERS = r"(reference)?(period)?end(date)?|date(end|to|defin|fin)|todate|to|fechafin(al)?"
_FEWEST_DAYS = {12: 360, 3: 88}


def joined_dates(layout: Layout, parts: dict[str, pl.Series]) -> pl.Series:
    """A date's parts as one text, the year first."""
    frame = pl.DataFrame({role: as_text(values) for role, values in parts.items()})
    distinct = frame.unique(maintain_order=True)
    ordered = [role for role in DATE_PARTS if role in parts]
    if ordered == ["year", "month"] and distinct["month"].str.contains(_WHOLE_YEAR).all():
        ordered = ["year"]
    if "year" in layout.named_date and "month" in layout.dates:
        _refuse_second_year(layout, frame["month"])

    def part(role: str) -> pl.Expr:
        text = pl.col(role).str.strip_chars().str.replace(r"\.0$", "")
        if role == "year":
            text = text.str.replace(r"^([0-4]\d)$", "20${1}").str.replace(r"^(\d\d)$", "19${1}")
            return _calendar_year(layout, distinct, text) if len(ordered) > 1 else text
        prefix = {"quarter": "Q", "week": "W"}.get(role, "")
        if "year" not in ordered:
            return text.str.replace(YEAR_AND_NUMBER, f"${{1}}-{prefix}${{2}}")
        return text.str.replace(r"^\d+\W+(\p{L}{3,})", "${1}").str.replace(r"^(\d+)$", prefix + "${1}")

    # A missing part must not leave a shorter date that is valid.
    text = pl.concat_str((part(role).fill_null("none") for role in ordered), separator="-")
    distinct = distinct.with_columns(text=pl.when(pl.any_horizontal(pl.all().is_not_null())).then(text))
    return frame.join(distinct, on=frame.columns, how="left", nulls_equal=True, maintain_order="left")["text"]


def _refuse_second_year(layout: Layout, names: pl.Series) -> None:
    """The year in a file's name cannot serve months that run from July to June."""
    written = names.drop_nulls().rle().struct.field("value")
    months = [number for name in written if (number := month_number(name))]
    if _wraps(list(dict.fromkeys(months))) and months[-1] < months[0]:
        raise InputError(f"{layout.table.name} has months that run into another year. Add a column named year.")


def _wraps(months: list[int]) -> bool:
    turns = sum(later < earlier for earlier, later in pairwise(months))
    return len(months) > 2 and turns == 1 and months[-1] < months[0]


def _calendar_year(layout: Layout, parts: pl.DataFrame, year: pl.Expr) -> pl.Expr:
    """In a crop or fiscal year such as 2020/21, only a table of years by months shows where it starts."""
    period = layout.values[0].period
    names = parts["month"].drop_nulls() if period and "month" in parts else pl.Series([])
    numbers = {name: number for name in names if (number := month_number(name))}
    months = list(dict.fromkeys(numbers.values()))
    wraps = _wraps(months)
    years = parts["year"].drop_nulls().unique(maintain_order=True)
    split = [each for each in years if is_split_year(each)]
    if period:
        doubtful = wraps and period[0] == "month"
    else:
        doubtful = "year" in layout.dates and names_crop_year(layout.table.header.names[layout.dates["year"]])
    if not split and not doubtful:
        return year
    if not split or not wraps:
        raise InputError(
            f"{layout.table.name}: {quoted((split or [*years, ''])[0])} is a crop or fiscal year, so the calendar year "
            "of each month is in doubt. Give each row its calendar year, or write the year like 2020/21 with its "
            "months across the top in their order."
        )
    later = pl.col("month").is_in([name for name, month in numbers.items() if month < months[0]])
    return (year.str.head(4).cast(pl.Int32, strict=False) + later.cast(pl.Int32)).cast(pl.String)


def span_column(layout: Layout) -> int | None:
    """The unused column that may say how long each row's period is: in words, or else by its end date."""
    table = layout.table
    used = {*layout.dates.values(), *layout.labels.values(), *(each.index for each in layout.values)}
    if "date" not in layout.dates or layout.values[0].period:
        return None
    for headers, kinds in ((_SPAN_HEADERS, (pl.String,)), (_END_HEADERS, (pl.String, pl.Date, pl.Datetime))):
        for index, name in enumerate(table.header.names):
            if index not in used and re.fullmatch(headers, "".join(words(name))):
                values = table.sample.to_series(index)
                if values.dtype in kinds and as_text(values).str.contains(r"\D").any():
                    return index
    return None


def stated_spans(written: pl.Series, dates: pl.Series) -> pl.Series:
    """12 for a row that its cell in the `span_column` shows to be for a year, 3 for a quarter, and else null."""
    distinct = written.drop_nulls().unique()
    texts = as_text(distinct)
    if not texts.str.contains(r"\d{4}|\d\d\W\d\d").any():
        spans = pl.select(pl.coalesce(pl.when(texts.str.contains(each)).then(n) for n, each in _SPANS.items()))
        return written.replace_strict(distinct, spans.to_series(), default=None, return_dtype=pl.Int8).cast(pl.Int8)
    try:
        ends = written.replace_strict(distinct, parse_dates(distinct), default=None)
    except InputError:  # no month's last day leaves a doubt
        return pl.repeat(None, len(written), dtype=pl.Int8, eager=True)
    days = (ends - dates).dt.total_days()
    spans = pl.select(
        pl.coalesce(pl.when(days.is_between(n, 31 * months)).then(months) for months, n in _FEWEST_DAYS.items())
    )
    return spans.to_series().cast(pl.Int8)


def are_summaries(cells: pl.DataFrame, labels: pl.DataFrame, as_of: date) -> pl.Series:
    """Whether each cell is for a year or a quarter within which its series has finer prices.

    Taken as a price of its first day, a year's mean would show the months to come. Prices after `as_of` have no say,
    so a period that is still under way then goes by its series' earlier ones.
    """
    written = as_text(cells["date_cell"].filter(cells["date"].dt.day() == 1).unique())
    spans = {text: span for text in written if (span := months_spanned(text))}
    found = pl.repeat(False, cells.height, eager=True)
    stated = cells["span"] if "span" in cells else found.cast(pl.Int8).clear(cells.height)
    if not spans and stated.null_count() == cells.height:
        return found
    lengths = stated.fill_null(as_text(cells["date_cell"]).replace_strict(spans, default=1, return_dtype=pl.Int8))
    series = labels.select(folded_hash(KEY)).to_series().gather(cells["label"])
    rows = cells.select("date", series=series, span=lengths)
    shortest = pl.col("span").filter(pl.col("date") <= as_of).min()
    for months in (3, 12):
        start = pl.col("date").dt.truncate(f"{months}mo")
        over = start.dt.offset_by(f"{months}mo") <= as_of
        finest = pl.when(over).then(shortest.over("series", start)).otherwise(shortest.over("series"))
        found |= rows.select((pl.col("span") == months) & (finest < months)).to_series().fill_null(False)
    return found
