"""A user's labelled articles, as texts and one Boolean column for each label."""

import logging
from collections.abc import Mapping
from typing import Any

import polars as pl

from pricevane.articles.classifier import DIRECTIONS
from pricevane.articles.lexicon import BASKETS
from pricevane.errors import InputError
from pricevane.tables.columns import Synonyms, find_header
from pricevane.tables.reading import read_table
from pricevane.tables.sources import list_inputs
from pricevane.tables.table import FAULT, ROW, Table
from pricevane.tables.text import as_text, listed, quoted
from pricevane.text.reading.roles import SYNONYMS, Wanted, by_role, find_roles
from pricevane.text.reading.values import plain_text

FEWEST_EXAMPLES = 5
MOST_ROWS = 200_000
_LABELS = Synonyms({"baskets": ["baskets", "basket", "label", "labels"], "direction": ["direction"]})
_SPELLINGS = {"1": "up", "+1": "up", "-1": "down", "0": "neither", "flat": "neither", "none": "neither"}
log = logging.getLogger(__name__)


def read_labels(
    source: Any, column: Mapping[str, str], sheet: str | None, encoding: str | None
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Rows of `title` and `text`, and their labels. An empty cell is no label; "none" is no basket."""
    tables = [read_table(each, SYNONYMS, sheet=sheet, encoding=encoding) for each, _ in list_inputs(source)]
    parts = [_labelled(table, column) for table in tables]
    rows, name = pl.concat(parts, how="diagonal"), ", ".join(table.name for table in tables)
    if rows.height > MOST_ROWS:
        raise InputError(f"{name} has {rows.height:,} rows; the limit is {MOST_ROWS:,}. Train on a sample.")
    labels = rows.drop("title", "text").get_columns()
    enough = [each for each in labels if min(each.sum(), (~each).sum()) >= FEWEST_EXAMPLES]
    need = f"{FEWEST_EXAMPLES} rows with it and {FEWEST_EXAMPLES} without"
    if not enough:
        raise InputError(f"{name} has no label with {need}. Label more rows.")
    if few := [each.name for each in labels if each.any() and all(each is not kept for kept in enough)]:
        log.warning("%s: not learned, since a label needs %s: %s.", name, need, ", ".join(few))
    return rows.select("title", "text"), pl.DataFrame(enough)


def _labelled(table: Table, column: Mapping[str, str]) -> pl.DataFrame:
    named = {role: header for role, header in column.items() if role in ("baskets", "direction")}
    places = {role: each[0] for role, each in _LABELS.candidates(table).items()}
    places |= {role: find_header(table, header) for role, header in named.items()}
    if not places:
        raise InputError(
            f"{table.name} has no baskets or direction column among {listed(table.header.names)}. "
            "Name one with `column={'baskets': 'HEADER'}` or `column={'direction': 'HEADER'}`."
        )
    roles = find_roles(table, Wanted(True, False, {role: column[role] for role in column.keys() - named.keys()}))
    cells = table.collect()
    if damaged := cells.height - cells[FAULT].null_count():
        log.warning("%s: skipped %d broken row(s).", table.name, damaged)
        cells = cells.filter(pl.col(FAULT).is_null())
    found = by_role(cells, {role: roles[role] for role in ("title", "text") if role in roles})
    found = found.with_columns(pl.lit(None, pl.String).alias(role) for role in ("title", "text") if role not in found)
    labels = []
    for role, place in places.items():
        written = as_text(cells[str(place)]).str.to_lowercase().str.replace("\u2212", "-").str.strip_chars()
        given = written.replace("", None).str.extract_all(r"[^;,|\s]+")
        known = [*BASKETS, "none"] if role == "baskets" else list(DIRECTIONS)
        if role == "direction":
            given = given.list.eval(pl.element().str.strip_suffix(".0").replace(_SPELLINGS))
        if (wrong := given.list.eval(~pl.element().is_in(known)).list.any().arg_true()).len():
            choices = ", ".join(known if role == "baskets" else ["1", "0", "-1", *known])
            where = f"{table.name}, row {cells[ROW][wrong[0]]}"
            raise InputError(f"{where}: the {role} label {quoted(written[wrong[0]])} is not known. Use {choices}.")
        labels += [given.list.contains(name).alias(name) for name in known if name != "none"]
    return pl.DataFrame([*(plain_text(found[role]) for role in ("title", "text")), *labels])
