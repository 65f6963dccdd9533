"""What one written date could mean."""

import re
import tomllib
from collections.abc import Callable
from datetime import date, timedelta
from functools import cache, lru_cache
from importlib.resources import files

from pricevane.tables.text import fold

ORDERS = ("dmy", "mdy", "ymd")
FIRST_YEAR, LAST_YEAR = 1800, 2100
CLOCK = (
    r"(?i)(?:t|\b)(?<hour>\d{1,2})[:h](?<minute>\d{2})(?::(?<second>\d{2})(?<fraction>[.,]\d+)?)?\s*"
    r"(?<half>[ap]\.?m\b\.?)?\s*(?<zone>(?:utc|gmt)?\s*[+-]\d{1,2}(?::?\d{2})?\b|[a-z]{1,4}\b)?"
)
_CLOCK = re.compile(CLOCK.replace("(?<", "(?P<"))
_QUARTER = {"q", "t", "qtr", "quarter", "trim", "trimestre", "triwulan", "tw", "kuartal"}
_WEEK = {"w", "wk", "week", "semaine", "semana"}
SPLIT_YEAR = "split year"
_LONGEST = 60  # characters
_SCIENTIFIC = r"\s*[-+]?\d+[.,]\d+[eE][-+]?\d+\s*|\s*\d[eE][-+]\d\d\s*"  # 4.8E+01 is not 4 August 2001
_CENTURY_TURN = 50  # 49 is 2049, and 50 is 1950
_EXCEL_EPOCH, _UNIX_EPOCH = date(1899, 12, 30), date(1970, 1, 1)


@cache
def _vocabulary() -> tuple[dict[str, int], frozenset[str]]:
    data = tomllib.loads(files(__package__).joinpath("months.toml").read_text("utf-8"))
    fits: dict[str, set[int]] = {}
    for number, names in enumerate(data["months"], start=1):
        for name in names.split():
            for length in range(3, len(name) + 1):
                fits.setdefault(name[:length], set()).add(number)
    return {name: min(each) for name, each in fits.items() if len(each) == 1}, frozenset(data["fillers"].split())


def month_number(text: str) -> int | None:
    """The month that a name such as "Sept." or "Août" stands for."""
    return _vocabulary()[0].get(fold(text).strip(" ."))


@lru_cache(maxsize=4096)
def is_date(text: str) -> bool:
    """Whether the text is a date that could not as well be an ordinary number."""
    return not re.fullmatch(r"\s*-?\d*[.,]?\d*\s*", text) and bool(readings(text))


def is_split_year(text: str) -> bool:
    return SPLIT_YEAR in readings(text)


def months_spanned(text: str) -> int | None:
    """12 for a date that names a whole year, and 3 for a quarter."""
    if re.fullmatch(r"\s*Y?\d{4}(\.0)?\s*", text):
        return 12
    letters = set(re.findall(r"[^\W\d_]+", fold(text)))
    return 3 if letters & _QUARTER and len(re.findall(r"\d+", text)) == 2 else None


def readings(text: str) -> dict[str, date]:
    """The date under each order that gives one. A spelling that leaves no doubt has the one key "any".

    A crop or fiscal year such as 2010/11 has the key SPLIT_YEAR too; only its column can say that it is no month.
    """
    if len(text) > _LONGEST or not re.search(r"\d", text) or re.fullmatch(_SCIENTIFIC, text):
        return {}
    text = fold(_CLOCK.sub(" ", text)).strip()
    years = re.fullmatch(r"(\d{4})\s*[/\u2013-]\s*(\d\d|\d{4})", text)
    if years and str(int(years[1]) + 1).endswith(years[2]):
        month = _all_digits([years[1], years[2]], marked=False)
        return month | _valid(**{SPLIT_YEAR: lambda: date(int(years[1]), 1, 1)})
    if re.fullmatch(r"\d{5}(\.\d+)?|\d+(\.0)?", text):
        return _valid(any=lambda: _from_number(text.split(".")[0]))
    months, fillers = _vocabulary()
    tokens = re.findall(r"[^\W\d_]+|\d+", text)
    digits = [token for token in tokens if token.isdecimal()]
    letters = {token for token in tokens if not token.isdecimal()}
    named = {months[token] for token in letters if token in months}
    if len(digits) == 2 and letters and letters - {"er", "e", "eme"} <= _QUARTER | _WEEK:
        # The year is the longer number, or else the second: 2024Q1, Q1 24, 2024-W05.
        year, part = digits if len(digits[0]) > len(digits[1]) else digits[::-1]
        if letters & _WEEK:
            return _valid(any=lambda: _monday(_year(year), int(part)))
        return _valid(any=lambda: date(_year(year), 3 * int(part) - 2, 1))
    if letters - fillers - months.keys() or len(named) > 1:
        return {}
    if named:
        return _with_month(named.pop(), digits, month_first=not tokens[0].isdecimal())
    return _all_digits(digits, marked=letters == {"y"})


def _monday(year: int, week: int) -> date:
    """Spreadsheets count a week 53 in every year, and some programs a week 0. These join the last and the first."""
    last = date(year, 12, 28).isocalendar().week
    return date.fromisocalendar(year, {0: 1, 53: last}.get(week, week), 1)


def _with_month(month: int, digits: list[str], month_first: bool) -> dict[str, date]:
    if len(digits) == 1:
        # Jan-24 is how spreadsheets show a month, and 24-Jan how they show a day without its year.
        key = "any" if month_first or len(digits[0]) == 4 else "ymd"
        return _valid(**{key: lambda: date(_year(digits[0]), month, 1)})
    if len(digits) == 2:
        year, day = digits if len(digits[0]) == 4 else digits[::-1]
        return _valid(any=lambda: date(_year(year), month, int(day)))
    return {}


def _all_digits(digits: list[str], marked: bool) -> dict[str, date]:
    lengths = [len(each) for each in digits]
    if lengths == [4] and marked:  # Y2024
        return _valid(any=lambda: date(int(digits[0]), 1, 1))
    if len(digits) == 2 and max(lengths) == 4 and min(lengths) <= 2:
        year, month = digits if lengths[0] == 4 else digits[::-1]
        return _valid(any=lambda: date(int(year), int(month), 1))
    if len(digits) != 3 or lengths[1] > 2:
        return {}
    first, second, third = digits
    if lengths[0] == 4:
        return _valid(any=lambda: date(int(first), int(second), int(third)))
    return _valid(
        dmy=lambda: date(_year(third), int(second), int(first)),
        mdy=lambda: date(_year(third), int(first), int(second)),
        ymd=lambda: date(_year(first), int(second), int(third)),
    )


def _from_number(digits: str) -> date:
    number = int(digits)
    match len(digits):
        case 4:
            return date(number, 1, 1)
        case 5 if number >= 18_264:  # a spreadsheet's day count, from 1950
            return _EXCEL_EPOCH + timedelta(number)
        case 6:
            return date(number // 100, number % 100, 1)
        case 8:
            return date(number // 10_000, number // 100 % 100, number % 100)
        case 10 | 13:  # Unix time, in seconds or milliseconds
            return _UNIX_EPOCH + timedelta(seconds=int(digits[:10]))
    raise ValueError(digits)


def _year(digits: str) -> int:
    if len(digits) == 2:
        return int(digits) + (2000 if int(digits) < _CENTURY_TURN else 1900)
    return int(digits)


def _valid(**makers: Callable[[], date]) -> dict[str, date]:
    found = {}
    for order, make in makers.items():
        try:
            day = make()
        except (ValueError, OverflowError):
            continue
        if FIRST_YEAR <= day.year <= LAST_YEAR:
            found[order] = day
    return found
