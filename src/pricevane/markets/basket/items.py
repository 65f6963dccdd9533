"""The user's basket, and the series that can stand for each of its items."""

import difflib
import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from pricevane.errors import InputError
from pricevane.markets.terms import GOODS_NAME
from pricevane.prices.reading.measures import base_measure
from pricevane.tables.columns import Synonyms
from pricevane.tables.numbers import parse_numbers
from pricevane.tables.reading import read_roles
from pricevane.tables.table import ROW
from pricevane.tables.text import listed, quoted, words
from pricevane.tables.writing import as_written

EXAMPLE = Path(__file__).with_name("example.csv")
MOST_ITEMS = 500
_COLUMNS = Synonyms(
    {
        "item": ("item", "items", "commodity", "product", "food", "name"),
        "quantity": ("quantity", "qty", "amount"),
        "unit": ("unit", "units"),
        "substitutes": ("substitutes", "substitute", "alternatives", "alternative"),
    }
)
log = logging.getLogger(__name__)


class UnpricedError(InputError):
    """The basket is well written, but these prices do not fit it."""


@dataclass(frozen=True)
class Item:
    """`names` are the item and then its substitutes, in order. `where` is its file and row."""

    names: tuple[str, ...]
    quantity: float
    unit: str
    where: str


def read_items(data: Any, *, decimal: str | None = None, **reading: Any) -> list[Item]:
    is_example = isinstance(data, str) and data == "example"
    table, cells = read_roles(EXAMPLE if is_example else data, _COLUMNS, **reading)
    source = "The example basket (give `items` that suit these prices)" if is_example else table.name
    if not {"item", "quantity"} <= set(cells.columns):
        raise InputError(
            f"{table.name} has the columns {listed(table.header.names)}. "
            "A basket needs item, quantity and unit, and may have substitutes."
        )
    amounts = parse_numbers(
        cells["quantity"], name=table.name, rows=cells[ROW], decimal=decimal, separator=table.separator
    )
    texts = cells.select(as_written(each).fill_null("") for each in cells.drop(ROW))
    items: list[Item] = []
    for row, text, amount in zip(cells[ROW], texts.to_dicts(), amounts.to_dicts(), strict=True):
        if not any(text.values()):
            continue
        where, unit = f"{source}, row {row}", text.get("unit") or amount["after"]
        if not text["item"] or not unit:
            raise InputError(f"{where} has no {'unit' if text['item'] else 'item'}. Write a row as Beans,7.5,kg.")
        if not 0 < (amount["value"] or 0) < float("inf"):
            raise InputError(f"{where}: the quantity is {quoted(text['quantity'])}. Give a number above 0.")
        if amount["before"] or not _same_unit(amount["after"] or unit, unit):
            raise InputError(f"{where}: the quantity is {quoted(text['quantity'])}. Give it as a number of {unit}.")
        if any(words(text["item"]) == words(each.names[0]) for each in items):
            raise InputError(f"{where}: {quoted(text['item'])} is listed twice. Keep one row, with the whole quantity.")
        substitutes = (each.strip() for each in text.get("substitutes", "").split(";"))
        items.append(Item((text["item"], *filter(None, substitutes)), amount["value"], unit, where))
        if len(items) > MOST_ITEMS:
            raise InputError(f"{table.name} has more than {MOST_ITEMS} items. Is it the basket, and not the prices?")
    if not items:
        raise InputError(f"{table.name} lists no item. Write a row as Beans,7.5,kg.")
    return items


def _same_unit(one: str, other: str) -> bool:
    return words(one) == words(other) or (base_measure(one) or one) == base_measure(other)


def offers(items: Sequence[Item], series: pl.DataFrame, price_type: str | None) -> pl.DataFrame:
    """`series`, the `item` that it can stand for, as which `choice`, and the `weight` of its units that are needed."""
    series = _of_price_type(series, price_type).with_columns(name=GOODS_NAME)
    labels = series.select("commodity", "name").drop_nulls().unique().sort("name").rows()
    frames = []
    for item in items:
        named = [series.filter(pl.col("name").is_in(_meant(name, labels, item))) for name in item.names]
        found = [
            each.select("series", item=pl.lit(item.names[0]), choice=choice, weight=_weight(item, each)).drop_nulls()
            for choice, each in enumerate(named)
        ]
        if not any(each.height for each in found):
            raise UnpricedError(_unpriced(item, pl.concat(named), [name for _, name in labels]))
        for name, priced, fitting in zip(item.names, named, found, strict=True):
            if not fitting.height:
                unit = f" in a unit that fits {item.unit}" if priced.height else ""
                log.warning("%s: %s has no price%s.", item.where, quoted(name), unit)
        frames += found
    return pl.concat(frames)


def _of_price_type(series: pl.DataFrame, asked: str | None) -> pl.DataFrame:
    """Households pay retail prices. Wholesale ones are never mixed in with them."""
    types = series["price_type"].drop_nulls().unique().sort().to_list()
    if asked is None and len(types) < 2:
        return series
    chosen = [each for each in types if set(words(asked or "")) <= set(words(each)) and (asked or _is_retail(each))]
    if not chosen:
        raise UnpricedError(f"The prices are {listed(types) or 'of no stated type'}. Choose one with `price_type`.")
    return series.filter(pl.col("price_type").is_in(chosen))


def _is_retail(price_type: str) -> bool:
    return bool({"retail", "detail", "minorista", "menudeo", "eceran", "consumer"} & set(words(price_type)))


def _meant(name: str, labels: list[tuple[str, str]], item: Item) -> list[str]:
    """The goods with this full name; or else the only ones that it begins, as Oil does "Oil (vegetable)"."""
    wanted = words(name)
    exact = [full for _, full in labels if words(full) == wanted]
    near = [full for commodity, full in labels if wanted in (words(commodity), words(commodity.partition("(")[0]))]
    if not exact and len(near) > 1:
        raise UnpricedError(
            f"{item.where}: {quoted(name)} could be {listed(near)}. Name one, and the rest as substitutes."
        )
    return exact or near


def _weight(item: Item, series: pl.DataFrame) -> pl.Expr:
    same = [unit for unit in series["unit"].drop_nulls().unique() if words(unit) == words(item.unit)]
    # Where the price file states no unit, the basket's is taken to be it.
    weight = pl.when(pl.col("unit").is_in(same) | pl.col("unit").is_null()).then(pl.lit(item.quantity, pl.Float64))
    if (measure := base_measure(item.unit)) is None:
        return weight
    return weight.when(pl.col("base_unit") == measure[0]).then(item.quantity * measure[1] / pl.col("base_amount"))


def _unpriced(item: Item, named: pl.DataFrame, names: list[str]) -> str:
    start = f"{item.where}: {quoted(item.names[0])}"
    if named.height:
        units = listed(named["unit"].unique().sort().to_list())
        return f"{start} is in {quoted(item.unit)}, but is priced per {units}. Give its quantity in such a unit."
    near = difflib.get_close_matches(item.names[0], names, cutoff=0.5) or names
    return f"{start} has no price. Spell it as the price file does" + (f", as in {listed(near)}." if near else ".")
