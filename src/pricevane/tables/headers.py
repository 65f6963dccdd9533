"""Finding the header among a sheet's first rows."""

import re
from collections import Counter
from collections.abc import Callable
from datetime import date
from functools import lru_cache
from itertools import pairwise

from pricevane.errors import InputError
from pricevane.tables.numbers import is_number
from pricevane.tables.spellings import is_date, readings
from pricevane.tables.table import Header, check_width
from pricevane.tables.text import MISSING, tidy_header, words

_ROWS, _COLUMNS = 100, 100  # how much of the sheet is looked at
_TEXT_ONLY_ROWS = 20
_FOOTNOTE = {0: "number", 1: "text"}
NUMBERED_WEEK = r"(?i)(?:w|wk|week|sem|semaine|semana|minggu)[ ._-]*(\d\d?)|(\d\d?)(?:st|nd|rd|th) (?:week|wk)"
_USUAL_STEPS = ({1}, {7}, {10, 11}, {14, 15, 16}, range(28, 32), range(89, 93), {365, 366})  # days between dates across
# Says whether a text is a column's usual name. With None, no header is looked for, and every row is data.
Knows = Callable[[str], bool] | None


class NoTableError(InputError):
    """The file or sheet is sound, but holds no table of the kind wanted."""


def find_header(name: str, grid: list[list[str]], knows: Knows) -> tuple[Header, int]:
    """The header, and the index of the first row of data."""
    filled = [index for index, row in enumerate(grid) if any(map(str.strip, row))][:_ROWS]
    if not filled:
        raise NoTableError(f"{name} is empty.")
    check_width(name, max(len(grid[index]) for index in filled))
    if knows is None:
        return Header.plain([""] * max(map(len, grid))), 0
    grid = _with_numbered_dates(grid, filled)
    kinds = {index: _kinds(grid[index][:_COLUMNS]) for index in filled}
    valued = [each for each in kinds.values() if set(each.values()) - {"text"}]
    valued = [each for each in valued if each != _FOOTNOTE] or valued
    # A lone date or number, as in a title, does not make a table of text one of numbers.
    typed = _typed_columns(valued[len(valued) // 2 :] if len(valued) >= len(filled) // 10 else [])

    def is_data(index: int) -> bool:
        found = [kinds[index][column] == kind for column, kind in typed.items() if column in kinds[index]]
        return 2 * sum(found) > len(found)

    def merit(index: int) -> tuple[bool, bool, int, int]:
        cells = [cell for cell in grid[index] if cell.strip()]
        wide = 2 * len(cells) > usual_width
        return not _is_tags(cells), wide, sum(map(knows, cells[:_COLUMNS])), len(cells)

    usual_width = sorted(sum(bool(cell.strip()) for cell in grid[index]) for index in filled)[len(filled) // 2]
    # A title such as "Year, 2024" can look like data, but no row as wide as a header stands above it.
    start = next((index for index in filled if merit(index)[1] and not is_data(index)), filled[0])
    if sum(is_data(index) and merit(index)[1] for index in filled if index < start) > 2:
        start = filled[0]
    first = next((index for index in filled if index >= start and is_data(index)), None)
    above = filled[:_TEXT_ONLY_ROWS] if first is None else [index for index in filled if index < first]
    if not above:
        raise NoTableError(f"{name} starts with data. Add a first row that names the columns.")
    main = max(above, key=merit)

    levels, tags, end = [main], None, main + 1
    merged: list[int] = []
    while levels[0] - 1 in kinds and _is_group_row(grid[levels[0] - 1], grid[main], typed):
        levels.insert(0, levels[0] - 1)
    for index in (index for index in above if index > main):
        if _is_tags(grid[index]):
            tags = index
        elif first is not None and grid[index] != grid[main] and _is_lower_level(kinds[index], typed):
            levels += [*merged, index]
            merged = []
        elif set(kinds[index].values()) == {"text"} and _is_group_row(grid[index], [], typed):
            merged.append(index)  # a level only if a fuller one follows
            continue
        else:
            break
        end = index + 1
    width = max(len(grid[index]) for index in levels)

    def cells(index: int | None) -> list[str]:
        row = [] if index is None else grid[index][:width]
        return [tidy_header(cell) for cell in row] + [""] * (width - len(row))

    naming = [main, *levels[::-1]]
    if len(levels) > 2 and _spells_out(cells(levels[-1]), list(map(cells, levels[:-1])), typed):
        naming.insert(0, levels.pop())
    names = [next(filter(None, column), "") for column in zip(*map(cells, naming), strict=True)]
    only_tags = _is_tags(grid[main])
    return Header(names, [cells(index) for index in levels], cells(main if only_tags else tags)), end


def _with_numbered_dates(grid: list[list[str]], filled: list[int]) -> list[list[str]]:
    """A header such as 45292, 45323, 45352 holds a spreadsheet's day counts, and 202401, 202402 holds months.

    It is the first row with numbers, has no header over it, and steps by a day, a week, a month or a quarter.
    """
    for place, index in enumerate(filled):
        cells = {column: cell.strip() for column, cell in enumerate(grid[index]) if re.match(r"\s*\d[\d.,]*\s*$", cell)}
        if len(cells) < 2:
            continue
        above = [cell for each in filled[:place][-1:] for column, cell in enumerate(grid[each]) if column in cells]
        if (above and all(above)) or any(map(is_date, grid[index])):
            break
        days = {at: day for at, cell in cells.items() if len(cell) > 4 and (day := readings(cell).get("any"))}
        if len(days) < len(cells) or not _are_regular(list(days.values())):
            break
        row = [str(days.get(column, cell)) for column, cell in enumerate(grid[index])]
        return [*grid[:index], row, *grid[index + 1 :]]
    return grid


def _are_regular(dates: list[date]) -> bool:
    steps = [abs((later - earlier).days) for earlier, later in pairwise(dates)]
    in_order = dates in (sorted(set(dates)), sorted(set(dates), reverse=True))
    return in_order and any(2 * sum(step in usual for step in steps) > len(steps) for usual in _USUAL_STEPS)


def _spells_out(row: list[str], above: list[list[str]], typed: dict[int, str]) -> bool:
    """Whether a row only joins the names over it, as "Retail, Rice, Low" does."""
    said = {word for level in above for cell in level for word in words(cell)}
    own = [words(cell) for column, cell in enumerate(row) if typed.get(column) == "number"]
    return all(len(each) > 1 and said.issuperset(each) for each in own)


@lru_cache(maxsize=4096)
def kind_of_cell(cell: str) -> str | None:
    """Whether it holds a "date", a "number" or "text"; None if it has no value."""
    if (cell := cell.strip()).lower() in MISSING:
        return None
    if is_date(cell):
        return "date"
    return "number" if is_number(cell) and not re.fullmatch(NUMBERED_WEEK, cell) else "text"


def _kinds(row: list[str]) -> dict[int, str]:
    """What each cell with a value holds."""
    kinds = {column: kind for column, cell in enumerate(row) if (kind := kind_of_cell(cell))}
    numbers = [row[column].strip() for column, kind in kinds.items() if kind == "number"]
    if len(numbers) > 1 and "date" not in kinds.values() and all(re.fullmatch(r"(19|20)\d\d", n) for n in numbers):
        steps = {int(later) - int(earlier) for earlier, later in pairwise(numbers)} - {0}
        if steps in ({1}, {-1}):  # years across
            return dict.fromkeys(kinds, "text")
    return kinds


def _typed_columns(rows: list[dict[int, str]]) -> dict[int, str]:
    """The columns that mostly hold numbers or dates."""
    counts: dict[int, Counter[str]] = {}
    for row in rows:
        for column, kind in row.items():
            counts.setdefault(column, Counter())[kind] += 1
    usual = {column: count.most_common(1)[0][0] for column, count in counts.items()}
    return {column: kind for column, kind in usual.items() if kind != "text"}


def _is_tags(row: list[str]) -> bool:
    cells = [cell.strip() for cell in row if cell.strip()]
    return len(cells) > 1 and all(re.fullmatch(r"#[A-Za-z]\w*(\s*\+\s*\w+)*", cell) for cell in cells)


def _is_group_row(row: list[str], header: list[str], typed: dict[int, str]) -> bool:
    """Whether a row above the header names groups of number columns, where a title would start at the left."""
    # The dates' own header may stand in this row, merged downwards.
    merged = [column for column, cell in enumerate(header) if typed.get(column) == "date" and not cell.strip()]
    filled = [column for column, cell in enumerate(row) if cell.strip() and column not in merged]
    numbers = sorted(column for column, kind in typed.items() if kind == "number")
    return len(set(filled) & set(numbers)) > 1 or (len(numbers) > 1 and filled == numbers[:1] and filled != [0])


def _is_lower_level(kinds: dict[int, str], typed: dict[int, str]) -> bool:
    """Whether a row under the header goes on with it, with units or names over most number columns."""
    numbers = [column for column, kind in typed.items() if kind == "number"]
    if any(kinds.get(column) == kind for column, kind in typed.items()):
        return False
    if len(numbers) == 1 and set(kinds) != set(numbers):  # more likely a row of data with two slips
        return False
    return 2 * sum(column in kinds for column in numbers) >= len(numbers) > 0
