"""Tables whose layout the user has written down. Each becomes a plain long table, in which nothing is left to guess."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import polars as pl

from pricevane.prices.reading.cells import check_size
from pricevane.prices.reading.declared.dates import plain_dates, within_title
from pricevane.prices.reading.declared.keys import DATES, Block, Declaration, as_list
from pricevane.prices.reading.declared.places import Places
from pricevane.prices.reading.headings import describe
from pricevane.prices.reading.layout import DITTO, LABELS, Layout
from pricevane.prices.reading.values import ValueColumn
from pricevane.tables.grids import Grid, column_letters
from pricevane.tables.table import FAULT, FAULTS, ROW, Header, Table
from pricevane.tables.text import fold, folded, listed, quoted

log = logging.getLogger(__name__)
_MEASURES = ("unit", "currency", "price_type")
_MANY_BLANKS = 0.2  # of a column's rows with prices: more suggests merged cells
_STORED = r"^(\d+)\.(\d\d?|\d{4,})$"  # a number that was no text has a point, whatever the mark of those that were
_COLUMN = "price column"


def declared_layouts(declared: Declaration, tables: list[Table]) -> Iterator[Layout]:
    """A layout for each block on each of its sheets. `tables` are one file's, opened without a header."""
    blocks = declared.blocks
    sheets = [_sheets(block, tables) for block in blocks]
    for number, table in enumerate(tables):
        if own := [block for block, numbers in zip(blocks, sheets, strict=True) if number in numbers]:
            grid = Grid.of(table)
            places = [Places(block, grid) for block in own]
            frames = [_long_table(each) for each in places]
            if declared.options.get("decimal") == "," and not table.separator:
                frames = [each.with_columns(pl.col("price").str.replace(_STORED, "${1},${2}")) for each in frames]
            _refuse_twins(places, frames)
            _tell_of_rows_below(places)
            yield from (_as_layout(table, each.drop(_COLUMN)) for each in frames)


def _sheets(block: Block, tables: list[Table]) -> list[int]:
    titles = [fold(each.sheet or "").strip() for each in tables]
    wanted = [fold(str(each)).strip() for each in as_list(block.keys.get("sheet", []))]
    if wanted == ["*"] or tables[0].sheet is None or (not wanted and len(tables) == 1):
        return list(range(len(tables)))
    if not wanted or not set(wanted) <= set(titles):
        sheets = [str(each.sheet) for each in tables]
        raise block.error(
            f"{tables[0].stem} has the sheets {listed(sheets, 30)}. Name one, as in sheet = {quoted(sheets[0])}, or "
            'write sheet = "*" for all.'
        )
    return [titles.index(each) for each in wanted]


def _long_table(places: Places) -> pl.DataFrame:
    """A row for each price cell, with a column for each role."""
    block, body = places.block, places.body()
    check_size(places.grid.table.name, body.height * len(places.prices))
    priced = body.select(pl.any_horizontal(pl.col(map(str, places.prices)).is_not_null())).to_series()
    down = body.select(ROW, _faults(places), *(_down(places, body, priced, role) for role in places.columns))
    across = pl.DataFrame(
        {role: _across(places, role) for role in block.roles if role != "price" and role not in places.columns}
    ).cast(pl.String)
    dated = [pl.col(str(index)).is_not_null() for role in DATES for index in places.columns.get(role, [])]
    kept = body.select(pl.any_horizontal(priced, *dated)).to_series()
    down, body = down.filter(kept), body.filter(kept)
    if not priced.any():
        raise block.error(f"price.column is empty in these rows of {places.grid.table.name}. Check it, and rows.")
    each_cell = pl.int_range(body.height * len(places.prices), dtype=pl.UInt32, eager=True)
    row, column = each_cell % body.height, each_cell // body.height
    rows = down[row].with_columns(
        *(each.gather(column) for each in across),
        pl.Series(_COLUMN, places.prices).gather(column),
        price=pl.concat([body[str(index)] for index in places.prices], rechunk=True),
    )
    rows = rows.filter(pl.col("price").is_not_null().any().over(_COLUMN))  # an empty column only keeps others apart
    for role, keys in block.roles.items():
        rows = _narrowed(block, rows, role, keys)
    return plain_dates(block, rows.with_columns(_without_codes(block.keys.get("missing", []))))


def _faults(places: Places) -> pl.Expr:
    """In a text file, a row that runs past its header has a stray separator, and its cells have moved."""
    grid, first = places.grid, min(places.ranges)[0]
    above = grid.cells.filter(pl.col(ROW) < first)
    width = max((index + 1 for index in range(grid.width) if above[str(index)].count()), default=0)
    if not grid.table.separator or not max(places.prices) < width < grid.width:
        return pl.col(FAULT)
    spilled = pl.any_horizontal(pl.col(map(str, range(width, grid.width))).is_not_null())
    return pl.when(spilled).then(pl.lit(FAULTS.categories[0], FAULTS)).otherwise(FAULT).alias(FAULT)


def _down(places: Places, body: pl.DataFrame, priced: pl.Series, role: str) -> pl.Series:
    """A role's text in each row."""
    keys, columns = places.block.roles[role], [pl.col(str(index)) for index in places.columns[role]]
    if "group" in keys:
        title = columns[0]
        # What has prices elsewhere is only missing them here.
        heads = ~pl.lit(priced) & ~title.is_in(title.filter(priced).drop_nulls().implode())
        if not (found := body.select(pl.when(heads).then(title).forward_fill().alias(role)).to_series()).count():
            raise places.block.error(f"{role}.group finds no row with a name and no prices. Check it, and rows.")
        return found
    if keys.get("fill"):
        columns = [pl.when(~each.str.contains(DITTO)).then(each).forward_fill() for each in columns]
    joined = pl.concat_str(columns, separator=" " if role in (*DATES, "unit") else ", ", ignore_nulls=True)
    found = body.select(joined.replace("", None).alias(role)).to_series()
    digits = body.select(pl.any_horizontal(pl.col(map(str, places.prices)).str.contains(r"\d"))).to_series()
    blanks = body[ROW].filter(digits & found.str.contains(DITTO).fill_null(True))
    is_needed = role in (*DATES, "market", "commodity")
    if is_needed and "fill" not in keys and len(blanks) > _MANY_BLANKS * int(priced.sum()):
        raise places.block.error(
            f"the {role} is empty in {len(blanks):,} rows of {places.grid.table.name}, first in row {blanks[0]}. "
            f"Add {role}.fill = true to repeat the cell above, or {role}.fill = false to leave them empty."
        )
    return found


def _across(places: Places, role: str) -> list[str | None]:
    """A role's text for each price column."""
    keys, table, count = places.block.roles[role], places.grid.table, len(places.prices)
    if "text" in keys:
        texts = [str(each) or None for each in as_list(keys["text"])]
        if len(texts) not in (1, count):
            raise places.block.error(f"{role}.text has {len(texts)} texts. Give one, or {count}: one for each column.")
        return texts * (count // len(texts))
    if "row" in keys:
        rows = [places.across(f"{role}.row", each, keys.get("fill", True)) for each in as_list(keys["row"])]
        found = [(" " if role in DATES else ", ").join(filter(None, cells)) for cells in zip(*rows, strict=True)]
    elif "cell" in keys:
        found = [places.cell(f"{role}.cell", keys["cell"])] * count
    else:
        found = [table.sheet or table.stem if keys["name"] == "sheet" else table.stem] * count
    if "split" in keys or (role == "date" and "date_format" in places.block.keys):
        return [text or None for text in found]
    sharing = {other for other, its in places.block.roles.items() if its == keys} - {role}
    return [_own_words(role, text, sharing) or None for text in found]


def _own_words(role: str, text: str, sharing: set[str]) -> str:
    """One role's part of a header such as "Maize, retail (KES/kg)", which the roles in `sharing` read too."""
    if role in DATES:
        return within_title(role, text)
    if role in _MEASURES:
        return describe(text).labels.get(role, "" if sharing else text)
    return describe(text).name if sharing.intersection(_MEASURES) else text


def _narrowed(block: Block, rows: pl.DataFrame, role: str, keys: dict[str, Any]) -> pl.DataFrame:
    if "split" in keys:
        part = pl.col(role).str.split(keys["split"]).list.get(keys["part"] - 1, null_on_oob=True)
        rows = rows.with_columns(part.str.strip_chars())
    if "only" not in keys:
        return rows
    written = rows.select(role).drop_nulls().unique(maintain_order=True).with_columns(key=folded(pl.col(role)))
    wanted = pl.DataFrame({role: list(map(str, as_list(keys["only"])))}).with_columns(key=folded(pl.col(role)))
    for absent in wanted.join(written, on="key", how="anti")[role]:
        raise block.error(f"{role}.only has {quoted(absent)}, but the table has {listed(written[role].to_list(), 20)}.")
    return rows.filter(pl.col(role).is_in(written.join(wanted, on="key")[role].implode()))


def _without_codes(missing: Any) -> pl.Expr:
    """The code 999 is also written 999.00 or 999,0."""
    codes = [str(each).strip().lower().removesuffix(".0") for each in as_list(missing)]
    text = pl.col("price").str.to_lowercase()
    return pl.when(~(text.is_in(codes) | text.str.replace(r"[.,]00?$", "").is_in(codes))).then("price")


def _refuse_twins(places: list[Places], frames: list[pl.DataFrame]) -> None:
    """Two columns or blocks that the layout does not tell apart would be averaged."""
    if len(places) == 1 and len(places[0].prices) == 1:
        return
    rows = pl.concat((each.with_columns(block=number) for number, each in enumerate(frames)), how="diagonal")
    key = pl.struct(pl.exclude(ROW, FAULT, _COLUMN, "block", "price")).hash()
    rows = rows.filter(pl.col("price").str.contains(r"\d")).with_columns(key=key)
    rows = rows.filter(pl.col("key").is_duplicated()).filter(pl.struct("key", "block", _COLUMN).is_first_distinct())
    if (twins := rows.filter(pl.col("price").n_unique().over("key") > 1)).height:
        twins = twins.filter(key=twins["key"][0])
        one, other = (f"{column_letters(column)}{row}" for column, row in twins.select(_COLUMN, ROW).head(2).rows())
        raise places[twins["block"][1]].block.error(
            f"the cells {one} and {other} of {places[0].grid.table.name} get the same labels and date. Take one out "
            "of price.column, or add a key that tells them apart, such as variety.row or variety.text."
        )


def _tell_of_rows_below(places: list[Places]) -> None:
    """A file grows from month to month, and a layout with a last row does not."""
    last = max(places, key=lambda each: max(end for _, end in each.ranges))
    below = last.grid.cells.filter(pl.col(ROW) > max(end for _, end in last.ranges))
    numbers = pl.any_horizontal(pl.col(map(str, last.prices)).str.contains(r"^[\d., ]*\d$"))
    for row in below.filter(numbers)[ROW].head(1):
        told = "%s: there are more numbers from row %d on. The layout's rows end before that, so they are not read."
        log.warning(told, last.grid.table.name, row)


def _as_layout(table: Table, rows: pl.DataFrame) -> Layout:
    names = [role for role in (*DATES, *LABELS, "price") if role in rows.columns]
    rows = rows.select(ROW, *(pl.col(role).alias(str(index)) for index, role in enumerate(names)), FAULT)
    return Layout(
        table=replace(table, header=Header.plain(names)).holding(rows),
        dates={role: index for index, role in enumerate(names) if role in DATES},
        labels={role: index for index, role in enumerate(names) if role in LABELS},
        values=[ValueColumn(len(names) - 1)],
    )
