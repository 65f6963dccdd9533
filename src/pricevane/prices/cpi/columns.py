"""Where a table of indices differs from one of prices: its columns' names, and blocks of rates beside the levels."""

import calendar
import difflib
import logging
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import polars as pl

from pricevane.prices.cpi.names import COLUMNS, basket_of, names_rate
from pricevane.prices.reading.across import dates_across
from pricevane.prices.reading.contents import Contents
from pricevane.prices.reading.dating import DATE_PARTS
from pricevane.prices.reading.layout import Layout, find_layout
from pricevane.prices.reading.values import ValueColumn
from pricevane.prices.reading.vocabulary import synonyms
from pricevane.prices.schema import HEADLINE
from pricevane.tables.headers import NoTableError
from pricevane.tables.spellings import month_number
from pricevane.tables.table import FAULT, ROW, Table
from pricevane.tables.text import as_text, listed, quoted

log = logging.getLogger(__name__)
_FIGURE = r"^\s*-?[\d., ]*\d\s*%?$"
HEADER = "kind"  # the label that carries a column's own header


def find_index_layout(declared: Mapping[str, Any], table: Table, chosen: Mapping[str, str]) -> Layout:
    """The price reader finds the dates. Every column of text is kept as a label."""
    table = _without_rates(table)
    contents, names = Contents(table), table.header.names
    found = synonyms().candidates(table)
    dates = {index for role in ("date", *DATE_PARTS) for index in found.get(role, [])}
    others = [index for index in range(len(names)) if index not in dates and contents.is_flat(index)]
    if "price" in chosen or len(dates_across(found, contents, others)) > 1:
        layout = find_layout(table, chosen)
        own = [each.index for each in layout.values]
    else:
        own = _index_columns(contents, others, declared)
        layout = find_layout(table, {**chosen, "price": f"column {own[0] + 1}"})
    if not layout.values[0].period:
        layout = replace(layout, values=[ValueColumn(index, {HEADER: names[index]}) for index in own])
    labels = {role: index for role, index in layout.labels.items() if index not in own}
    used = {*own, *labels.values(), *layout.dates.values()}
    spare = [index for index in others if index not in used and not contents.holds_numbers(index)]
    years = [at for role, at in layout.dates.items() if role == "year"]  # often beside the first month only
    filled = [index for index in layout.filled if index in used] + years
    sections = layout.sections if layout.sections in used.union(spare) else None
    table = _with_months_mended(layout)
    return replace(layout, table=table, labels=labels, spare=spare, filled=filled, sections=sections, session={})


def _index_columns(contents: Contents, others: list[int], declared: Mapping[str, Any]) -> list[int]:
    names = contents.table.header.names
    baskets = {index: basket_of(names[index], declared) for index in others if names[index].lower() != "t"}
    known = [index for index, basket in baskets.items() if basket and contents.holds_numbers(index)]
    if HEADLINE in {basket[0] for index in known if (basket := baskets[index])}:
        return known
    if not known and (values := COLUMNS.candidates(contents.table).get("value")):
        return values[:1]
    numbers = [index for index in others if contents.cells(index) and contents.holds_numbers(index)]
    if not numbers:
        raise NoTableError(f"{contents.table.name} has no number under {listed(names)}.")
    return [index for index in numbers if names[index]] or numbers  # an unnamed column is a frame's row number


def _without_rates(table: Table) -> Table:
    """Without the blocks that stand under a heading such as "Annual % change", up to the next heading."""
    rows = table.collect()
    cells = [as_text(each) for each in rows.drop(ROW, FAULT) if not each.dtype.is_nested()]
    has_number = pl.select(pl.any_horizontal(each.str.contains(_FIGURE) for each in cells)).to_series()
    titles = pl.DataFrame(cells).select(pl.concat_str(pl.all(), separator=" ", ignore_nulls=True)).to_series()
    # A series' own name, in a row that lacks its value, is no heading.
    own_texts = (each.str.contains(r"\p{L}") & ~each.is_in(each.filter(has_number).implode()) for each in cells)
    is_heading = (pl.select(pl.any_horizontal(own_texts)).to_series() & ~has_number.fill_null(False)).fill_null(False)
    rates = [title for title in titles.filter(is_heading).unique() if names_rate(title)]
    # A title and the header under it open one block.
    block = (is_heading & ~is_heading.shift(fill_value=False)).cum_sum()
    dropped = block.is_in(block.filter(is_heading & titles.is_in(rates)).implode())
    return table.holding(rows.filter(~dropped) if (has_number & ~dropped).any() else rows)


def _with_months_mended(layout: Layout) -> Table:
    """MoSPI's own file spells one month "Marcrh"."""
    table, column = layout.table, str(layout.dates.get("month"))
    rows, mended = table.collect(), {}
    if rows.schema.get(column) != pl.String:
        return table
    for month in rows[column].drop_nulls().unique(maintain_order=True):
        near = difflib.get_close_matches(month.strip().title(), calendar.month_name[1:], cutoff=0.85)
        if len(near) == 1 and not month_number(month):
            log.warning("%s: the month %s is read as %s.", table.name, quoted(month), near[0])
            mended[month] = near[0]
    return table.holding(rows.with_columns(pl.col(column).replace(mended)))
