"""A declared table's dates, brought to the forms that every table may have."""

import re

import polars as pl

from pricevane.prices.reading.across import month_of
from pricevane.prices.reading.declared.keys import DATES, FORMAT_CODES, Block
from pricevane.tables.spellings import is_split_year, month_number, readings

_YEAR = r"(?<![\d=])(?:19|20)\d\d(?:/\d\d(?:\d\d)?)?(?!\d|\s*=)"  # but not the base in 2018=100
_DAY_OR_MONTH = r"\d{4}[-./ ]\d\d?(?:[-./ ]\d\d?)?(?!\d)|\d\d?[-./]\d\d?[-./]\d{4}"
_DAY_OR_MONTH += r"|(?:\d\d? )?[^\W\d]{3,}[-., ]+(?:\d\d?, )?\d{4}"
_STORED_DATE = r"(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)( 00:00:00.*)?"  # a workbook's, however it is shown
_CODES = {"yyyy": r"(?P<year>\d{2,4})", "yy": r"(?P<year>\d\d)", "mmm": r"(?P<month>[^\W\d]+)\.?"}
_CODES |= {"mmmm": _CODES["mmm"]} | dict.fromkeys(("m", "mm"), r"(?P<month>\d\d?)")
_CODES |= dict.fromkeys(("d", "dd"), r"(?P<day>\d\d?)")
_ENOUGH = ("date", "year", "year quarter", "year month", "year week", "year month day")


def within_title(role: str, title: str) -> str:
    """The one year, month or date that a title or a name holds, or else the whole of it."""
    text = title.replace("_", " ")
    if role == "year":
        found = re.findall(_YEAR, text)
    elif role == "month":
        found = [word for word in re.findall(r"[^\W\d]+", text) if month_number(word)]
    elif role == "date" and not readings(text):
        found = [each for each in re.findall(_DAY_OR_MONTH, text) if readings(each)]
    else:
        found = []
    return found[0] if len(set(found)) == 1 else title


def plain_dates(block: Block, rows: pl.DataFrame) -> pl.DataFrame:
    """`rows` with a `date`, or with a calendar `year` and its parts."""
    if "date_format" in block.keys:
        if "date" not in rows.columns:
            raise block.error('date_format needs a date to apply to. Add one, as in date.column = "A".')
        rows = _by_format(block, rows)
    if {"month", "week"} <= set(rows.columns) and "day" not in rows.columns:
        day = 7 * pl.col("week").str.extract(r"(\d+)").cast(pl.Int32, strict=False) - 6
        rows = rows.with_columns(day=day.cast(pl.String)).drop("week")
    if (roles := " ".join(role for role in DATES if role in rows.columns)) not in _ENOUGH:
        raise block.error(
            f"the dates have {roles.replace(' ', ', ') or 'no key'}. Give date, or else year, alone or with month, "
            'quarter or week, as in date.column = "A", year.cell = "A1" or year.text = "2024".'
        )
    if block.keys.keys() & {"first_month", "add_years"}:
        return rows.with_columns(year=_calendar_years(block, rows))
    if roles not in ("date", "year") and any(map(is_split_year, rows["year"].drop_nulls().unique())):
        raise block.error("the years are crop or fiscal years. Say in which month they begin, as in first_month = 7.")
    return rows


def _by_format(block: Block, rows: pl.DataFrame) -> pl.DataFrame:
    pieces = re.split(FORMAT_CODES, block.keys["date_format"])
    pattern = re.compile(
        "".join(_CODES[each.lower()] if place % 2 else re.escape(each) for place, each in enumerate(pieces))
        + r"(?:[ T]\d\d?:\d\d.*)?",
        re.IGNORECASE,
    )
    written = rows["date"].drop_nulls().unique(maintain_order=True)
    found = {text: match for text in written if (match := pattern.fullmatch(text) or re.fullmatch(_STORED_DATE, text))}
    if not found:
        example = f'"{written[0]}"' if len(written) else "an empty column"
        raise block.error(f'date_format is "{block.keys["date_format"]}", which does not fit {example}.')
    # What does not fit stays whole, to be listed as an unreadable date.
    return rows.with_columns(
        pl.col("date").replace(list(found), [each[part] for each in found.values()]).alias(part)
        for part in pattern.groupindex
    ).drop("date")


def _calendar_years(block: Block, rows: pl.DataFrame) -> pl.Expr:
    if "year" not in rows.columns:
        raise block.error('first_month and add_years need the year apart. Add date_format, such as "yyyy/mm/dd".')
    added = block.keys.get("add_years", 0)
    year: pl.Expr = pl.col("year").str.extract(r"^\D{0,3}(\d{2,4})(?:\D|$)").cast(pl.Int32, strict=False) + added
    if "first_month" in block.keys:
        if "month" not in rows.columns:
            raise block.error('first_month needs the months. Add them, as in month.row = 1 or month.column = "B".')
        months, first = rows["month"].drop_nulls().unique(), block.keys["first_month"]
        early = [each for each in months if (int(each) if each.isdecimal() else month_of(each) or 0) < first]
        year += pl.col("month").is_in(early).cast(pl.Int32)
    return year.cast(pl.String).str.zfill(2).fill_null(pl.col("year"))
