"""Which of several columns of dates says when the prices were seen, and not when a form was opened or sent."""

import re
from collections.abc import Mapping

from pricevane.errors import InputError, keyword
from pricevane.prices.reading.contents import Contents
from pricevane.prices.reading.vocabulary import mentions, synonyms
from pricevane.tables.spellings import readings
from pricevane.tables.text import listed

_DAY_NUMBER = r"\d{5}(\.\d+)?|\d{8}"
_TIME_OF_DAY = r"(?<![\d:+])(?!00:00)\d\d?:\d\d"


def numbered_dates(columns: Contents, free: list[int]) -> list[int]:
    """The columns that a header calls dates and that hold a spreadsheet's day counts, or numbers such as 20240131."""
    called = [index for index in free if mentions(columns.table.header.names[index], "date")]
    numbered = [index for index in called if all(re.fullmatch(_DAY_NUMBER, cell) for cell in columns.cells(index))]
    return [index for index in numbered if columns.holds_dates(index, named=True)]


def lesser_dates(found: Mapping[str, list[int]], columns: Contents, free: list[int]) -> set[int]:
    """The columns of dates that another column, or a year and a month, should date the prices before."""
    names = columns.table.header.names
    known = [index for index in found.get("date", []) if columns.holds_dates(index, named=True)]

    def is_stamp(index: int) -> bool:
        timed = any(re.search(_TIME_OF_DAY, cell) for cell in columns.cells(index))
        return mentions(names[index], "stamp") and (timed or index not in known)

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

    best = min(dated, key=rank, default=None)
    if best is None:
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
