"""Dates that run across a table's header."""

import re
from collections.abc import Collection
from dataclasses import replace

from pricevane.prices.reading.contents import Contents
from pricevane.prices.reading.headings import Heading, describe
from pricevane.prices.reading.kinds import names_commodity
from pricevane.prices.reading.values import ValueColumn, header_pieces
from pricevane.tables.headers import NUMBERED_WEEK
from pricevane.tables.spellings import is_date, is_split_year, month_number
from pricevane.tables.table import Table

WEEKS_IN_MONTH = 5
_FEWEST_MONTHS = 3


def period_of(text: str) -> tuple[str, str] | None:
    """The part of a date that a header gives, and its text."""
    if year := re.fullmatch(r"Y?((?:19|20)\d\d)", text):
        return "year", year[1]
    if is_date(text) or re.fullmatch(r"(19|20)\d\d(0[1-9]|1[0-2])([0-3]\d)?", text):
        return "date", text
    if week := re.fullmatch(NUMBERED_WEEK, text):
        return "week", str(int(week[1] or week[2]))
    if re.fullmatch(r"[QT][1-4]", text):
        return "quarter", text
    return ("month", text) if month_number(text) else None


def dates_across(roles: Collection[str], columns: Contents, free: list[int]) -> list[ValueColumn]:
    """Those of the `free` columns whose headers are dates, or parts of dates. Other columns have the `roles`."""
    names = columns.table.header.names
    # A unit and footnotes may outnumber the prices under the first date.
    numbers = [at for at in free if columns.holds_numbers(at) or (is_date(names[at]) and columns.numbers(at))]
    across = dated_columns(columns.table, numbers) or _parts_across(set(roles), columns.table, numbers)
    dates_down = columns.holds_dates(0, named=False) and len(set(columns.cells(0))) > 1
    if dates_down and all(names[each.index].isdecimal() for each in across):
        return []  # 2001 and 2002 are then numbered series
    if "month" in roles and all(each.period and is_split_year(each.period[1]) for each in across):
        return [replace(each, period=("year", each.period[1])) for each in across if each.period]
    return across


def dated_columns(table: Table, numbers: list[int]) -> list[ValueColumn]:
    """The columns of prices whose header is a date, a year or a month."""
    parts: dict[str, list[tuple[ValueColumn, Heading]]] = {}
    for index, pieces in header_pieces(table, numbers).items():
        period, labels, rest = _read_header(pieces)
        if period:
            parts.setdefault(period[0], []).append((ValueColumn(index, labels, period), describe(rest)))
    # Yearly means stand beside months, and a market may be called Mai or Mayo.
    usual = max(sorted(parts), key=lambda part: len(parts[part]), default=None)
    if not usual or (usual == "month" and len(parts[usual]) < _FEWEST_MONTHS):
        return []
    # Under or over each date there may be a volume or a change beside the price, or a low and a high beside the mean.
    found = [(column, rest) for column, rest in parts[usual] if not rest.is_other] or parts[usual]
    has_mean = any(rest.bare and not rest.is_extreme for _, rest in found)
    return [column for column, rest in found if not (has_mean and rest.bare and rest.is_extreme)]


def _read_header(pieces: list[str]) -> tuple[tuple[str, str] | None, dict[str, str], str]:
    """A column's period and labels, and the text of its header's other rows."""
    periods: dict[str, str] = {}
    labels: dict[str, str] = {}
    rest = []
    for piece in filter(None, pieces):
        heading = describe(piece) if not is_date(piece) else None
        text = re.sub(r"(?i)^(average|mean|moyenne|promedio)\s+(of |de )?", "", heading.name if heading else piece)
        if (period := period_of(text)) and period[0] != "week":
            periods["month" if period[0] == "quarter" else period[0]] = period[1]
        elif heading:
            rest.append(piece)
            if heading.is_extreme and heading.bare:
                labels["variety"] = text
            elif not heading.bare:
                labels["commodity" if names_commodity(text) else "market"] = text
        labels |= heading.labels if heading else {}
    if periods.keys() == {"year", "month"}:
        periods["date"] = f"{periods['month']} {periods['year']}"
    return min(periods.items(), default=None), labels, " ".join(rest)  # a whole date sorts before its parts


def _parts_across(roles: set[str], table: Table, numbers: list[int]) -> list[ValueColumn]:
    """Numbered weeks or months, or the year's first two months, where no column dates the rows more finely."""
    if len(table.header.levels) > 1 or roles & {"date", "week", "day"}:
        return []
    names = {index: table.header.names[index] for index in numbers}
    weeks = {at: int(each[1]) for at, name in names.items() if (each := period_of(name)) and each[0] == "week"}
    if len(set(weeks.values())) == len(weeks) > 1:
        if "month" not in roles:
            return [ValueColumn(index, {}, ("week", str(week))) for index, week in weeks.items()]
        if max(weeks.values()) <= WEEKS_IN_MONTH:
            return [ValueColumn(index, {}, ("day", str(7 * week - 6))) for index, week in weeks.items()]
    months = {index: month for index, name in names.items() if (month := month_of(name))}
    if "year" in roles and "month" not in roles and list(months.values()) == list(range(1, max(len(months), 2) + 1)):
        return [ValueColumn(index, {}, ("month", str(month))) for index, month in months.items()]
    return []


def month_of(text: str) -> int | None:
    """By its name, or by a code such as M01."""
    return int(text[1:]) if re.fullmatch(r"M(0[1-9]|1[0-2])", text) else month_number(text)
