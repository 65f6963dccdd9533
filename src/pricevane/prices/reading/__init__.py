"""Files and frames in, `RawPrices` out.

Each table's columns get their roles from a sample (`layout`), its rows are read once (`cells`) and sorted into
usable and not (`parts`), and the labels of all tables become numbered series (`series`).
"""

import logging
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from io import IOBase
from os import PathLike
from typing import TYPE_CHECKING, TypeAlias

import polars as pl

from pricevane.errors import InputError, require_choice
from pricevane.prices.reading.aliases import read_aliases, suggest_aliases
from pricevane.prices.reading.blanks import fill_blanks
from pricevane.prices.reading.headings import is_known
from pricevane.prices.reading.layout import ACROSS, ROLES, Layout, find_layout
from pricevane.prices.reading.origins import add_origins
from pricevane.prices.reading.parts import read_part
from pricevane.prices.reading.series import combine
from pricevane.prices.reading.sheets import choose_layouts
from pricevane.prices.schema import KEY, RawPrices
from pricevane.tables.frames import is_frame, open_frame
from pricevane.tables.headers import NoTableError
from pricevane.tables.reading import open_tables
from pricevane.tables.sources import list_files
from pricevane.tables.spellings import ORDERS

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["PriceData", "read_prices"]
log = logging.getLogger(__name__)

PriceData: TypeAlias = (
    "str | PathLike[str] | Sequence[str | PathLike[str]] | pl.DataFrame | pl.LazyFrame | pd.DataFrame | RawPrices"
)


def read_prices(
    data: PriceData,
    *,
    column: Mapping[str, str] | None = None,
    date_order: str | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    aliases: str | PathLike[str] | None = None,
    as_of: date | None = None,
) -> RawPrices:
    """Read prices from files, folders, patterns or a frame. docs/price-files.md has the layouts and the options."""
    if isinstance(data, RawPrices):
        return data
    column = column or {}
    if not isinstance(column, Mapping) or not all(isinstance(each, str) for pair in column.items() for each in pair):
        raise InputError(
            f'column is {column!r}. Give roles and headers as text: {{"price": "Modal", "ignore": "A,B"}}.'
        )
    chosen = {role.strip().lower(): header for role, header in column.items()}
    for role, header in chosen.items():
        require_choice("The role in --column", role, (*KEY, "price") if header == ACROSS else ROLES)
    if date_order is not None:
        require_choice("--date-order", date_order := date_order.lower(), ORDERS)
    if decimal is not None:
        require_choice("--decimal", decimal, (".", ","))
    names = {} if aliases is None else read_aliases(aliases)
    layouts = [find_layout(open_frame(data), chosen)] if is_frame(data) else _layouts(data, chosen, sheet, encoding)
    parts = [fill_blanks(read_part(layout, date_order, decimal, as_of), as_of) for layout in layouts]
    prices = combine(add_origins(parts, as_of), names, as_of)
    suggest_aliases(prices.series, prices.rows)
    return prices


def _layouts(data: object, chosen: Mapping[str, str], sheet: str | None, encoding: str | None) -> Iterator[Layout]:
    paths = [data] if isinstance(data, str | PathLike) else data
    if not isinstance(paths, Sequence | Iterator | set) or isinstance(paths, IOBase):
        raise InputError(f"The prices are a {type(data).__name__}. Give a path, a list of paths or a frame.")
    paths = sorted(paths, key=str) if isinstance(paths, set) else list(paths)
    if not all(isinstance(each, str | PathLike) for each in paths):
        raise InputError("The list of prices holds something other than paths. Join frames into one first.")
    sources, passed = list_files(paths), []
    for source in sources:
        try:
            tables = open_tables(source.path, is_known, name=source.name, sheet=sheet, encoding=encoding)
            yield from choose_layouts(source.name, tables, chosen)
        except NoTableError as refusal:
            # A folder may hold other tables too, but a file that was named is meant.
            if source.named:
                raise
            passed.append(refusal)
    if len(passed) == len(sources):
        raise passed[0]
    for each in passed:
        log.warning("Skipped: %s", each)
