"""Where a table's dates are: in columns, across its header, or in its name."""

import re
from collections.abc import Mapping
from dataclasses import replace

from pricevane.errors import InputError, keyword
from pricevane.prices.reading.contents import Contents
from pricevane.prices.reading.kinds import names_commodity
from pricevane.prices.reading.names import date_in_name
from pricevane.prices.reading.values import ValueColumn, dated_columns
from pricevane.tables.calendars import refuse_other_calendars
from pricevane.tables.headers import NUMBERED_WEEK, NoTableError
from pricevane.tables.spellings import is_date, is_split_year, month_number
from pricevane.tables.table import Table
from pricevane.tables.text import as_text, listed, words

DATE_PARTS = ("year", "quarter", "month", "week", "day")
_WEEKS_IN_MONTH = 5
YEAR_AND_NUMBER = r"^(\d{4})\W?(\d\d?)$"


def find_dates(
    found: dict[str, list[int]], given: Mapping[str, int], columns: Contents, free: list[int]
) -> tuple[dict[str, int], list[ValueColumn], dict[str, str]]:
    """The columns of the date or its parts, the price columns whose headers give the rest, and what the name gives."""
    table = columns.table
    across = [] if "price" in given else dates_across(found, columns, free)
    dates = _date_columns(found, given, columns, free, across)
    roles = {*dates, *(each.period[0] for each in across if each.period)}
    named = {} if roles & {"date", "year"} else date_in_name(table)
    if "year" in named and not roles and "month" in found:
        dates = {role: found[role][0] for role in ("month", "day") if role in found}
        roles = set(dates)
    if across and roles.isdisjoint({"date", "year"}) and "year" not in named:
        raise InputError(f"{table.name} has months or weeks across but no year. Add a column named year.")
    if roles:
        return dates, across, named if "year" in named else {}
    # Many a file has a date in its name, so it must also name what it prices.
    priced = "commodity" in found or sum(map(names_commodity, table.header.names)) > 1
    # A column of days or weeks shows that the rows are not all of the name's date.
    several = any(len(set(columns.cells(index))) > 1 for role in ("date", *DATE_PARTS) for index in found.get(role, []))
    if "date" in named and priced and not several:
        return {}, [], named
    raise NoTableError(_no_dates(table, found))


def names_crop_year(header: str) -> bool:
    """Whether a column's years need not start in January."""
    return not {"crop", "marketing", "fiscal", "financial"}.isdisjoint(words(header))


def dates_across(found: dict[str, list[int]], columns: Contents, free: list[int]) -> list[ValueColumn]:
    """Those of the `free` columns whose headers are dates, or parts of dates."""
    names = columns.table.header.names
    numbers = [each for each in free if columns.holds_numbers(each) or _dated_with_numbers(columns, each)]
    across = dated_columns(columns.table, numbers) or _parts_across(found, columns.table, numbers)
    dates_down = columns.holds_dates(0, named=False) and len(set(columns.cells(0))) > 1
    if dates_down and all(names[each.index].isdecimal() for each in across):
        return []  # 2001 and 2002 are then numbered series
    if "month" in found and all(each.period and is_split_year(each.period[1]) for each in across):
        return [replace(each, period=("year", each.period[1])) for each in across if each.period]
    return across


def _parts_across(found: dict[str, list[int]], table: Table, numbers: list[int]) -> list[ValueColumn]:
    """Numbered weeks or months, or the year's first two months, where no column dates the rows more finely."""
    if len(table.header.levels) > 1 or found.keys() & {"date", "week", "day"}:
        return []
    names = {index: table.header.names[index] for index in numbers}
    weeks = {
        index: int(week[1] or week[2]) for index, name in names.items() if (week := re.fullmatch(NUMBERED_WEEK, name))
    }
    if len(set(weeks.values())) == len(weeks) > 1:
        if "month" not in found:
            return [ValueColumn(index, {}, ("week", str(week))) for index, week in weeks.items()]
        if max(weeks.values()) <= _WEEKS_IN_MONTH:
            return [ValueColumn(index, {}, ("day", str(7 * week - 6))) for index, week in weeks.items()]
    months = {index: month_number(name) or _numbered_month(name) for index, name in names.items()}
    months = {index: month for index, month in months.items() if month}
    if "year" in found and "month" not in found and list(months.values()) == list(range(1, max(len(months), 2) + 1)):
        return [ValueColumn(index, {}, ("month", str(month))) for index, month in months.items()]
    return []


def _numbered_month(name: str) -> int | None:
    return int(name[1:]) if re.fullmatch(r"M(0[1-9]|1[0-2])", name) else None


def _dated_with_numbers(columns: Contents, index: int) -> bool:
    """A unit and footnotes may outnumber the prices under the first date."""
    return is_date(columns.table.header.names[index]) and bool(columns.numbers(index))


def _date_columns(
    found: dict[str, list[int]], given: Mapping[str, int], columns: Contents, free: list[int], across: list[ValueColumn]
) -> dict[str, int]:
    parts = {role: found[role][0] for role in DATE_PARTS if role in found}
    if "date" in given:
        return {"date": given["date"]}
    periods = {each.period[0] for each in across if each.period}
    lone_year = periods == {"year"} and "month" in parts and not columns.holds_dates(parts["month"], named=True)
    if len(across) > 1 or (lone_year and not found.keys() & {"date", "year"}):
        if "date" in periods:
            return {}
        return {role: index for role, index in parts.items() if role not in periods}
    for role, most in (("week", 53), ("quarter", 4)):
        if role in parts and not found.keys() & {"date", "year"}:
            numbered = [re.match(YEAR_AND_NUMBER, cell) for cell in columns.cells(parts[role])]
            if numbered and all(each and int(each[2]) <= most for each in numbered):
                return {role: parts[role]}  # under this header, 2024-03 is not March
    if "year" not in given:
        for index in (index for role in ("date", "day", "week", "month", "quarter") for index in found.get(role, [])):
            if columns.holds_dates(index, named=True):
                return {"date": index}
    if "year" in parts and parts.keys() & {"month", "quarter", "week"}:
        finest = next(role for role in ("month", "week", "quarter") if role in parts)
        if finest == "month" and "week" in parts and "day" not in parts:
            weeks = [int(cell) for cell in columns.cells(parts["week"]) if cell.isdecimal()]
            finest = (
                "week" if max(weeks, default=0) > _WEEKS_IN_MONTH else finest
            )  # else it counts weeks within the month
        day = "day" in parts and finest == "month" and columns.holds_numbers(parts["day"])
        return {role: parts[role] for role in ("year", finest, *(["day"] if day else []))}
    for index in sorted(free, key=lambda index: index in found.get("ignore", [])):  # "Last updated" comes last
        if columns.holds_dates(index, named=False):
            return {"date": index}
    if "year" in parts:
        return {"year": parts["year"]}
    return {}


def _no_dates(table: Table, found: dict[str, list[int]]) -> str:
    for index in (index for role in ("date", *DATE_PARTS) for index in found.get(role, [])):
        cells = as_text(table.sample.to_series(index)).drop_nulls().head(3).to_list()
        if not table.sample.height:
            return f"{table.name} has a header but no rows."
        refuse_other_calendars(cells, 0, lambda _: table.name)
        return (
            f"{table.name}: the column {listed([table.header.names[index]])} holds {listed(cells) or 'nothing'}, not "
            f"dates. Write them like 2024-01-31, or name another column with {keyword(column={'date': 'HEADER'})}."
        )
    dated = [name for name in table.header.names if not name.isdecimal()]
    refuse_other_calendars(dated, len(dated), lambda _: table.name)
    return (
        f"{table.name} is not a price table: it has no dates in a column or in its header, "
        f"{listed(table.header.names)}. If it has, name the column with {keyword(column={'date': 'HEADER'})}."
    )
