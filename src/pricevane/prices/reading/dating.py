"""Where a table's dates are: in columns, across its header, or in its name."""

import re
from collections.abc import Mapping

from pricevane.errors import InputError, keyword
from pricevane.prices.reading.across import WEEKS_IN_MONTH, dates_across
from pricevane.prices.reading.contents import Contents
from pricevane.prices.reading.kinds import names_commodity
from pricevane.prices.reading.names import date_in_name
from pricevane.prices.reading.values import ValueColumn
from pricevane.prices.reading.vocabulary import mentions, synonyms
from pricevane.tables.calendars import refuse_other_calendars
from pricevane.tables.headers import NoTableError
from pricevane.tables.spellings import readings
from pricevane.tables.table import Table
from pricevane.tables.text import as_text, listed, words

DATE_PARTS = ("year", "quarter", "month", "week", "day")
_DAY_NUMBER = r"\d{5}(\.\d+)?|\d{8}"
_TIME_OF_DAY = r"(?<![\d:+])(?!00:00)\d\d?:\d\d"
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


def _date_columns(
    found: dict[str, list[int]], given: Mapping[str, int], columns: Contents, free: list[int], across: list[ValueColumn]
) -> dict[str, int]:
    parts = {role: found[role][0] for role in DATE_PARTS if role in found}
    if "date" in given:
        return {"date": given["date"]}
    periods = {each.period[0] for each in across if each.period}
    lone_year = periods == {"year"} and "month" in parts and not columns.holds_dates(parts["month"], named=True)
    if len(across) > 1 or (lone_year and not found.keys() & {"date", "year"}):
        return {role: index for role, index in parts.items() if periods.isdisjoint({"date", role})}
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
            if max(weeks, default=0) > WEEKS_IN_MONTH:  # else it counts weeks within the month
                finest = "week"
        day = "day" in parts and finest == "month" and columns.holds_numbers(parts["day"])
        return {role: parts[role] for role in ("year", finest, *(["day"] if day else []))}
    for index in sorted(free, key=lambda index: index in found.get("ignore", [])):  # "Last updated" comes last
        if columns.holds_dates(index, named=False):
            return {"date": index}
    return {"year": parts["year"]} if "year" in parts else {}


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


def numbered_dates(columns: Contents, free: list[int]) -> list[int]:
    """The columns that a header calls dates and that hold a spreadsheet's day counts, or numbers such as 20240131."""
    called = [index for index in free if mentions(columns.table.header.names[index], "date")]
    numbered = [index for index in called if all(re.fullmatch(_DAY_NUMBER, cell) for cell in columns.cells(index))]
    return [index for index in numbered if columns.holds_dates(index, named=True)]


def lesser_dates(found: Mapping[str, list[int]], columns: Contents, free: list[int]) -> set[int]:
    """The columns that say when a form was opened or sent, where others say when the prices were seen."""
    names = columns.table.header.names
    known = [index for index in found.get("date", []) if columns.holds_dates(index, named=True)]

    def is_stamp(index: int) -> bool:
        timed = any(re.search(_TIME_OF_DAY, cell) for cell in columns.cells(index))
        return (timed or index not in known) and mentions(names[index], "stamp")

    if known and not is_stamp(known[0]):
        return set()
    dated = known + [index for index in free if columns.holds_dates(index, named=False)]
    periods = [index for role in ("day", "week", "month") for index in found.get(role, [])]
    if any(columns.holds_dates(index, named=True) for index in periods) or ("year" in found and periods):
        return set(filter(is_stamp, dated))
    counts = {index: columns.table.sample.to_series(index).count() for index in dated}

    def rank(index: int) -> tuple[bool, ...]:
        name = names[index]
        return (
            2 * counts[index] < max(counts.values()),
            mentions(name, "other_event") or (index not in known and synonyms().knows(name)),
            is_stamp(index),
            index not in known,
            not mentions(name, "observed"),
        )

    if (best := min(dated, key=rank, default=None)) is None:
        return set()
    if best not in known and not is_stamp(best):
        rivals = [index for index in dated if rank(index) == rank(best) and _differ(columns, best, index)]
        if rivals:
            raise InputError(
                f"{columns.table.name}: which of {listed([names[each] for each in (best, *rivals)])} is the date of "
                f"the prices? Say which with, for example, {keyword(column={'date': columns.handle(best)})}."
            )
    return set(dated) - {best}


def _differ(columns: Contents, first: int, second: int) -> bool:
    """Whether they give other dates in most rows, and not the same ones spelled another way."""
    pairs = list(zip(columns.cells(first), columns.cells(second), strict=False))
    same = sum(not set(readings(one).values()).isdisjoint(readings(other).values()) for one, other in pairs)
    return 2 * same < len(pairs)
