"""The options that functions share, and how a caller's values for them are read."""

import calendar
import difflib
import re
from collections.abc import Iterable, Mapping
from datetime import date, datetime
from os import PathLike
from typing import Any, TypedDict

from pricevane.errors import InputError


class ReadOptions(TypedDict, total=False):
    """How to read a file, where the file itself leaves a doubt."""

    layout: str | PathLike[str] | Mapping[str, Any] | None
    column: Mapping[str, str] | None
    date_order: str | None
    decimal: str | None
    sheet: str | None
    encoding: str | None
    aliases: str | PathLike[str] | None


class CleanOptions(TypedDict, total=False):
    """Which rows count, and at what frequency."""

    as_of: date | str | None
    frequency: str | None
    max_age: int | None
    repair: bool
    corrections: Any


class PriceOptions(ReadOptions, CleanOptions, total=False):
    """Everything that `clean` takes, and so every function that starts from prices."""


class TextOptions(TypedDict, total=False):
    """How to read posts or articles. Pass them on as `read_texts(data, **options)`."""

    timezone: str
    column: Mapping[str, str] | None
    date_order: str | None
    sheet: str | None
    encoding: str | None


def check_names(options: Iterable[str], group: type) -> None:
    """Refuse a keyword that is not in `group`, as Python would if it were spelled out in a signature."""
    for name in options:
        if name not in group.__annotations__:
            near = difflib.get_close_matches(name, group.__annotations__, n=1)
            fix = f'Did you mean "{near[0]}"?' if near else "help() on the function lists them."
            raise InputError(f'There is no option "{name}". {fix}')


def among(options: Mapping[str, Any], group: type) -> dict[str, Any]:
    """Those of `options` that belong to `group`."""
    return {name: value for name, value in options.items() if name in group.__annotations__}


def as_date(option: str, value: object) -> date | None:
    """A date, a datetime or ISO text as a date. A month alone means its last day."""
    if value is None or type(value) is date:
        return value
    text = str(value).strip()  # a datetime, pandas' and NumPy's included, prints as ISO text in its own time zone
    try:
        if month := re.fullmatch(r"(\d{4})-(\d\d?)", text):
            year, number = map(int, month.groups())
            return date(year, number, calendar.monthrange(year, number)[1])
        return datetime.fromisoformat(text).date()
    except ValueError:
        fix = "Write a real date as 2024-03-31, or as 2024-03 for the end of that month."
        raise InputError(f'{option} is "{value}". {fix}') from None


def as_start(option: str, value: object) -> date | None:
    """The date on which something begins. A month alone means its first day."""
    day = as_date(option, value)
    return day.replace(day=1) if day and str(value).count("-") == 1 else day
