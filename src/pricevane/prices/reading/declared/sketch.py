"""A layout to start from, for a table that was refused. Its guesses are shown to the user, and never acted on."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from pricevane.prices.reading.across import period_of
from pricevane.prices.reading.contents import are_numbers
from pricevane.prices.reading.declared.dates import within_title
from pricevane.prices.reading.declared.keys import DATES, ROLES
from pricevane.prices.reading.headings import describe, is_known
from pricevane.prices.reading.kinds import names_commodity
from pricevane.prices.reading.vocabulary import synonyms
from pricevane.tables.grids import Grid, column_letters
from pricevane.tables.headers import NoTableError, find_header
from pricevane.tables.numbers import is_number
from pricevane.tables.spellings import is_date, is_split_year, month_number, readings
from pricevane.tables.text import MISSING, quoted, words

_MOST_BLOCKS, _LOOKED_AT = 12, 50
_FREE_ROLES = ("market", "commodity", "variety", "grade", "district", "region")
_OTHER_YEARS = {
    "Minguo": (r"1[0-3]\d([-./])\d\d?\1\d\d?", "yyyy/mm/dd", 1911),
    "Buddhist": (r"\d\d?([-./])\d\d?[-./]25\d\d", "dd/mm/yyyy", -543),
}
# A line's key, its value and a remark. A key that starts with # is for the user to fill in.
Line = tuple[str, Any, str]
# The header row of each part of the date that runs across, and the columns in which it is written.
Periods = dict[str, tuple[int, list[int]]]


@dataclass(frozen=True)
class Area:
    """One table's part of a sheet: rows by their numbers, and columns by position."""

    rows: Mapping[int, list[str]]
    titles: list[int]
    header: list[int]
    body: list[int]
    columns: range

    def name(self, column: int) -> str:
        return next(filter(None, (self.rows[row][column] for row in reversed(self.header))), "")

    def cells(self, column: int) -> list[str]:
        written = (self.rows[row][column] for row in self.body)
        return [cell for cell in written if cell.lower() not in MISSING][:_LOOKED_AT]


def sketch(grid: Grid, options: Mapping[str, Any]) -> str:
    """The text of a layout file, or nothing if the sheet has no numbers."""
    rows = {number: grid.row(number) for number in range(1, grid.cells.height + 1)}
    areas = list(_areas(rows, grid.width))[:_MOST_BLOCKS]
    blocks = [lines for area in areas if (lines := _describe(area, grid, areas))]
    if not blocks:
        return ""
    parts = [_written([(key, value, "") for key, value in options.items()])]
    parts += [("[[block]]\n" if len(blocks) > 1 else "") + _written(lines) for lines in blocks]
    return ("\n\n" if len(blocks) > 1 else "\n").join(filter(None, parts))


def _written(lines: list[Line]) -> str:
    texts = [(f"{key} = {json.dumps(value, ensure_ascii=False)}", remark) for key, value, remark in lines]
    return "\n".join(f"{text:<26}  # {remark}" if remark else text for text, remark in texts)


def _areas(rows: dict[int, list[str]], width: int) -> Iterator[Area]:
    """The sheet, cut wherever its header comes again, below or to the right."""
    filled = [number for number, cells in rows.items() if any(cells)]
    try:
        found, end = find_header("", list(rows.values()), is_known)
        above = [number for number in filled if number <= end]
        top = max((each for each in above if rows[each] == found.levels[0]), default=above[-1])
        header = [number for number in above if number >= top]
    except NoTableError:  # no header, unless the first row has dates that look like numbers
        numbered = [bool(readings(cell)) for cell in rows[filled[0]] if is_number(cell)]
        header = filled[:1] if len(numbered) > 1 and all(numbered) else []
    if not header:
        yield Area(rows, [], [], filled, range(width))
        return
    names = rows[header[-1]]
    first = next(index for index, name in enumerate(names) if name)
    lefts = [index for index, name in enumerate(names) if name == names[first] and index > first and is_known(name)]
    dated = [index for index, name in enumerate(names) if is_date(name)]

    def is_header(row: int) -> bool:
        return rows[row][first] == names[first] or (len(dated) > 1 and all(is_date(rows[row][at]) for at in dated))

    repeats = [[each - header[-1] + row for each in header] for row in filled if row > header[-1] and is_header(row)]
    for own, below in pairwise([header, *repeats, [len(rows) + 1]]):
        body = [row for row in filled if own[-1] < row < below[0]]
        while body and sum(map(bool, rows[body[-1]])) == 1 and len(body) > 1 and width > 1:
            body.pop()  # a footer, or the next block's title
        above = [row for row in filled if row < own[0]]
        titles = above if own is header else [row for row in above[-1:] if sum(map(bool, rows[row])) == 1]
        for left, right in pairwise([0, *lefts, width]):
            if body:
                yield Area(rows, titles, own, body, range(left, right))


def _describe(area: Area, grid: Grid, areas: list[Area]) -> list[Line]:
    periods = _periods(area)
    down, numbers = _roles_down(area, periods)
    prices = _prices(area, numbers, periods, down)
    if not prices:
        return []
    more_below = any(other.body[0] > area.body[-1] for other in areas)
    lines: list[Line] = [
        ("rows", f"{area.body[0]}-{area.body[-1] if more_below else ''}", ""),
        ("price.column", _ranges(prices), _seen([area.name(each) for each in prices])),
    ]
    for role, column in down.items():
        shown = [area.name(column)] if area.name(column) else area.cells(column)
        lines.append((f"{role}.column", column_letters(column), _seen(shown)))
        has_blanks = not all(area.rows[row][column] for row in area.body[:_LOOKED_AT])
        if has_blanks and role in (*DATES, "market", "commodity"):
            lines.append((f"{role}.fill", True, "an empty cell repeats the one above"))
    dated_rows = {role: row for role, (row, _) in periods.items() if role not in down}
    lines += _roles_across(area, prices, dated_rows, _roles(lines))
    if len(area.header) < 2 and len(set(map(area.name, prices))) < len(prices) and not periods:
        letters = [f"column {column_letters(each)}" for each in prices]
        lines.append((f"{_free_role([], _roles(lines), lesser=True)}.text", letters, "give each column its name"))
    above = {f"{column_letters(at)}{row}": area.rows[row][at] for row in area.titles for at in area.columns}
    titles = {address: text for address, text in above.items() if text}
    lines += _missing_dates(area, grid, titles, down, _roles(lines))
    if len(areas) > 1 and titles and (free := _free_role(list(titles.values())[-1:], _roles(lines))):
        lines.append((f"{free}.cell", list(titles)[-1], _seen(list(titles.values())[-1:])))
    return lines


def _roles(lines: list[Line]) -> set[str]:
    return {key.split(".")[0] for key, _, _ in lines}


def _period(text: str) -> str | None:
    if is_split_year(text) and "/" in text:
        return "year"
    if period := period_of(text):
        return period[0]
    return "date" if len(text) > 4 and readings(text) else None


def _periods(area: Area) -> Periods:
    found: Periods = {}
    for row in area.header:
        parts = {column: _period(area.rows[row][column]) for column in area.columns}
        kinds = [each for each in parts.values() if each]
        if len(kinds) > 1 or (kinds and kinds[0] != "month"):
            usual = max(kinds, key=kinds.count)
            found[usual] = row, [column for column, kind in parts.items() if kind == usual]
    return found


def _roles_down(area: Area, periods: Periods) -> tuple[dict[str, int], list[int]]:
    """The columns of dates and labels by role, and the other columns of numbers."""
    roles: dict[str, int] = {}
    numbers, texts = [], []
    for column in area.columns:
        cells, role = area.cells(column), (synonyms().match(area.name(column)) or ("",))[0]
        if not cells:
            continue
        if 2 * sum(map(is_date, cells)) > len(cells) and role != "year":
            role = "date"
        elif not role and all(map(month_number, cells)):
            role = "month"
        if role in ROLES and role != "price" and role not in roles:
            roles[role] = column
        elif are_numbers(cells):
            numbers.append(column)
        elif role not in ("ignore", "flag", *DATES):
            texts.append(column)
    if "date" in periods or ("date" in roles and any(map(readings, area.cells(roles["date"])))):
        kept = None if "date" in periods else "date"
        roles = {role: column for role, column in roles.items() if role not in DATES or role == kept}
    for column in texts:
        if free := _free_role(area.cells(column), set(roles)):
            roles[free] = column
    return roles, numbers


def _prices(area: Area, numbers: list[int], periods: Periods, down: Mapping[str, int]) -> list[int]:
    if periods and "date" not in down:
        row, dated = list(periods.values())[-1]
        return [each for each in numbers if each in dated or (each > dated[0] and not area.rows[row][each])]
    likely = [each for each in numbers if not describe(area.name(each)).is_other] or numbers
    return [each for each in likely if describe(area.name(each)).says_price] or likely


def _roles_across(area: Area, prices: list[int], periods: dict[str, int], taken: set[str]) -> list[Line]:
    """A role for each header row that tells the price columns apart."""
    lines: list[Line] = []
    rows = {row: role for role, row in periods.items() if "date" not in taken}
    for row in area.header:
        cells = [area.rows[row][column] for column in prices]
        written = [cell for cell in cells if cell and not cell.startswith("#")]
        # A row that only spells out those above it adds nothing.
        above = {word for each in area.header if each < row for cell in area.rows[each] for word in words(cell)}
        if not written or {word for cell in written for word in words(cell)} <= above:
            continue
        if row in rows:
            lines.append((f"{rows[row]}.row", row, _seen(written)))
            continue
        headings = [describe(cell) for cell in written]
        roles = [role for role in ("price_type", "unit", "currency") if any(role in each.labels for each in headings)]
        types = all(each.says_price for each in headings) and any(each.price_type and each.bare for each in headings)
        if not types and (len({each.name for each in headings}) > 1 or names_commodity(headings[0].name)):
            goods_below = any(names_commodity(area.rows[each][prices[0]]) for each in area.header if each > row)
            kept = {"commodity"} if goods_below and not any(map(names_commodity, written)) else set()
            roles += filter(None, [_free_role(written, taken | kept | _roles(lines), headings[0].bare)])
        lines += [(f"{role}.row", row, _seen(written)) for role in roles if role not in taken | _roles(lines)]
    return lines


def _missing_dates(
    area: Area, grid: Grid, titles: dict[str, str], down: Mapping[str, int], taken: set[str]
) -> list[Line]:
    years = area.cells(down["year"]) if "year" in down else [cell for row in area.header for cell in area.rows[row]]
    if "year" in taken and "month" in taken and any(map(is_split_year, years)):
        return [("# first_month", 7, "remove the first #, and give the month in which the year begins")]
    for calendar, (pattern, form, added) in _OTHER_YEARS.items():
        found = [re.fullmatch(pattern, cell) for cell in area.cells(down["date"])] if "date" in down else []
        if all(found) and found and found[0]:
            return [("date_format", form.replace("/", found[0][1]), ""), ("add_years", added, f"{calendar} years")]
    if taken & {"date", "year"}:
        return []
    role = "year" if taken.intersection(DATES) else "date"
    places = [("cell", address, text) for address, text in reversed(titles.items())]
    places += [("name", "sheet", grid.table.sheet or ""), ("name", "file", grid.table.stem)]
    for key, value, text in places:
        if readings(within_title(role, text)):
            return [(f"{role}.{key}", value, _seen([text]))]
    return [(f"# {role}.text", "2024" if role == "year" else "2024-01-31", f"remove the first #, and give the {role}")]


def _free_role(names: list[str], taken: set[str], lesser: bool = False) -> str | None:
    first = ("variety", "grade") if lesser else ("commodity", "variety") if any(map(names_commodity, names)) else ()
    return next((role for role in (*first, *_FREE_ROLES) if role not in taken), None)


def _ranges(columns: list[int]) -> str | list[str]:
    starts = [each for each in columns if each - 1 not in columns]
    ends = [each for each in columns if each + 1 not in columns]
    texts = ["-".join(map(column_letters, sorted({first, last}))) for first, last in zip(starts, ends, strict=True)]
    return texts[0] if len(texts) == 1 else texts


def _seen(cells: list[str]) -> str:
    distinct = list(dict.fromkeys(filter(None, cells)))
    shown = [quoted(each.removesuffix(" 00:00:00")) for each in distinct[:3]]
    return ", ".join(shown) + (", ..." if len(distinct) > len(shown) else "")
