"""What a column's header and cells show of whether it holds prices. docs/reference/price-columns.md lists the rules."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import pairwise
from statistics import median

import polars as pl

from pricevane.prices.reading.contents import Contents, as_number, number_in
from pricevane.prices.reading.headings import Heading, describe
from pricevane.prices.reading.kinds import names_commodity
from pricevane.prices.reading.measures import currency_of

_LONG_RUN = 5  # fewer numbers than this may count up, or follow the calendar, by chance
_FIRST_SERIAL = 100_000  # no price this high moves by one at a time
_NEGATIVE_SHARE = 0.2  # fewer may be slips
_ROWS_PER_PLACE = 3
_FIRST_TWO_DIGITS = 10
_WINDOWS = (2, 3, 4, 5, 6, 7, 12, 30)  # rows in a moving average
_NEARER, _DECIMALS = 10, 6


@dataclass(frozen=True, eq=False)
class Column:
    """A column that may hold prices. `pieces` are its cells in the header's rows, top first."""

    index: int
    pieces: list[str]
    contents: Contents

    @cached_property
    def header(self) -> str:
        return " ".join(filter(None, self.pieces))

    @cached_property
    def heading(self) -> Heading:
        return describe(self.header)

    @cached_property
    def names_goods(self) -> bool:
        return names_commodity(self.heading.name)

    @cached_property
    def numbers(self) -> list[float]:
        return self.contents.numbers(self.index)

    @cached_property
    def size(self) -> float | None:
        """Its usual number."""
        positive = [each for each in self.numbers if each > 0]
        return median(positive) if positive else None

    @cached_property
    def is_whole(self) -> bool:
        return bool(self.numbers) and all(each.is_integer() for each in self.numbers)

    @property
    def is_one_digit(self) -> bool:
        """As scores and coded answers are."""
        return self.is_whole and max(self.numbers) < _FIRST_TWO_DIGITS

    @cached_property
    def shows_money(self) -> bool:
        """Whether the header says price or names a currency, or the cells name one."""
        if self.heading.says_price or self.heading.currency:
            return True
        return any(currency_of(text) for text in self.contents.affixes(self.index))

    @property
    def is_only_a_name(self) -> bool:
        """A market's name looks like any other word, so nothing speaks for such a column but its place in the table."""
        return not self.shows_money and not self.names_goods

    @property
    def is_form_field(self) -> bool:
        return bool(re.fullmatch(r"\S*[_/]\S*", self.contents.table.header.names[self.index]))


def holds_answers(column: Column) -> bool:
    """Yes and no, as 1 and 0. A choice that all ticked is known by its form's way of naming it: question/choice."""
    found = set(column.numbers)
    return found in ({0}, {0, 1}) or (found == {1} and "/" in column.heading.name)


def holds_changes(column: Column) -> bool:
    """Percentages, or numbers below zero other than a code for no answer, such as -1 or -99."""
    negative = [each for each in column.numbers if each < 0 and not re.fullmatch(r"-(1|9*[89]|8+|7+)", f"{each:g}")]
    signed = len(negative) >= _NEGATIVE_SHARE * len(column.numbers) > 0
    return signed or "%" in column.contents.affixes(column.index)


def follows_calendar(column: Column, dates: int | None) -> bool:
    """The year, month, week or day of each row's own date, under whatever name."""
    if dates is None or not column.is_whole:
        return False
    fitting: set[int] | None = None
    for row, days in column.contents.dated_rows(dates):
        if days and (number := number_in(column.contents.table.sample[row, column.index])) is not None:
            parts = {part for day in days for part, fits in enumerate(_calendar(day)) if number in fits}
            if not (fitting := parts if fitting is None else fitting & parts):
                return False
    return fitting is not None and (0 in fitting or len(column.numbers) >= _LONG_RUN)


def _calendar(day: date) -> list[tuple[int, ...]]:
    """The numbers that may stand for each part of a date. Those with the year come first, as they are no chance."""
    year, week, _ = day.isocalendar()
    with_year = (day.year, 100 * day.year + day.month, 100 * year + week, int(day.isoformat().replace("-", "")))
    # A report is often for the week before, and publishers count weeks in several ways.
    weeks = (week - 1, week, week + 1) if 1 < week < 52 else (51, 52, 53, 0, 1, 2)
    return [with_year, weeks, (day.month,), (day.day,)]


def counts_up(column: Column) -> bool:
    """Numbers of rows, rounds or records."""
    numbers = sorted(column.numbers)
    in_order = column.numbers in (numbers, numbers[::-1])
    steady = len(numbers) >= _LONG_RUN and all(later - earlier == 1 for earlier, later in pairwise(numbers))
    return in_order and steady and not 1 < numbers[0] < _FIRST_SERIAL


def describes_place(column: Column, place: int | None) -> bool:
    """A code, a coordinate or a head count: each place has its own, and keeps it."""
    if place is None:
        return False
    rows = column.contents.table.sample.select(str(place), str(column.index)).drop_nulls()
    places = rows.to_series().n_unique()
    return rows.height >= _ROWS_PER_PLACE * places and rows.n_unique() == places > 1


def usual_move(column: Column, labels: Iterable[int]) -> float | None:
    """The median change from one row of a series to its next, as a logarithm."""
    number = as_number(column.index)
    move = _by_series(pl.when(number > 0).then(number.log()).diff().abs(), labels)
    moves = column.contents.table.sample.select(move).to_series().drop_nulls()
    return median(moves) if len(moves) >= _LONG_RUN else None


def smooths(column: Column, other: Column, labels: Iterable[int]) -> bool:
    """Whether it is far nearer to a moving average of the other column than to that column itself."""
    own, base = as_number(column.index), as_number(other.index)
    means = [base.rolling_mean(window, center=centred) for window in _WINDOWS for centred in (False, True)]
    errors = [(own - _by_series(mean, labels)).abs() for mean in means]
    fits = ((each.count() >= _LONG_RUN) & (_NEARER * each.mean() < (own - base).abs().mean()) for each in errors)
    uneven = base.diff().round(_DECIMALS).drop_nulls().n_unique() > 1  # along a straight line, any other is its mean
    return bool(column.contents.table.sample.select(pl.any_horizontal(fits) & uneven).item())


def _by_series(values: pl.Expr, labels: Iterable[int]) -> pl.Expr:
    return values.over(keys) if (keys := list(map(str, labels))) else values
