"""Which of a file's tables hold its prices."""

import logging
from collections.abc import Callable

from pricevane.errors import InputError
from pricevane.prices.reading.headings import describe
from pricevane.prices.reading.layout import Layout
from pricevane.tables.headers import NoTableError
from pricevane.tables.table import Table
from pricevane.tables.text import listed

log = logging.getLogger(__name__)


def choose_layouts(name: str, tables: list[Table], find: Callable[[Table], Layout]) -> list[Layout]:
    """The sheet that is plainly the prices, or all those that are laid out alike, such as one for each year."""
    if len(tables) == 1:
        return [find(tables[0])]
    layouts, refusals, doubts = [], [], []
    for table in tables:
        try:
            layouts.append(find(table))
        except InputError as refusal:
            refusals.append(refusal)
            if not isinstance(refusal, NoTableError) and not describe(table.sheet or "").is_other:
                doubts.append(refusal)
    # A sheet of prices that leaves a doubt must not be passed over for a lesser one.
    if not layouts or (doubts and not any(_merit(each)[0] for each in layouts)):
        raise (doubts or refusals)[0]
    top = max(map(_merit, layouts))
    shapes = {_shape(each) for each in layouts if _merit(each) == top}
    best = [each for each in layouts if _shape(each) in shapes and _merit(each)[:2] == top[:2]]
    sheets = [str(each.table.sheet) for each in best]
    if len(shapes) > 1:
        raise InputError(f"{name} has different price tables on the sheets {listed(sheets)}. Choose one with `sheet`.")
    if others := [str(table.sheet) for table in tables if str(table.sheet) not in sheets]:
        level = logging.WARNING if doubts or len(layouts) > len(best) else logging.INFO
        log.log(level, "%s: read %s and not %s. `sheet` chooses another.", name, listed(sheets), listed(others))
    return best


def _merit(layout: Layout) -> tuple[bool, bool, bool]:
    title = describe(layout.table.sheet or "")
    labelled = bool(layout.labels.keys() & {"market", "commodity"})
    return labelled, not title.is_other or title.says_price, title.says_price


def _shape(layout: Layout) -> tuple[frozenset[str], frozenset[str]]:
    across = {"period" if each.period else role for each in layout.values for role in ["", *each.labels]}
    return frozenset(layout.labels), frozenset(across)
