"""One pass over a table, which leaves a number for each row's labels, a date and a price."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import partial

import polars as pl

from pricevane.errors import InputError
from pricevane.prices.reading.blocks import refuse_blocks
from pricevane.prices.reading.headings import describe
from pricevane.prices.reading.layout import DITTO, LABELS, SECTION, Layout
from pricevane.prices.reading.measures import cannot_stand_for, decimal_places, read_affixes
from pricevane.prices.reading.overruled import settle
from pricevane.prices.reading.periods import joined_dates, span_column, stated_spans
from pricevane.tables.dates import parse_dates
from pricevane.tables.numbers import MixedMarksError, parse_numbers
from pricevane.tables.table import FAULT, ROW, FileError
from pricevane.tables.text import MISSING, as_text, tidy
from pricevane.tables.writing import FORMULA_START

log = logging.getLogger(__name__)
MAX_CELLS = 100_000_000
_NO_LABEL = sorted(MISSING - {"x", "*", "nd", "nat", "none", "nil", "missing"})


@dataclass(frozen=True)
class Cells:
    """labels: each distinct set of LABELS and spare columns, as text; a spare column is named by its position.
    cells: one row per price cell. `label` (a row of `labels`), ROW, FAULT, `date`, `price`, and the two as written,
        `date_cell` and `price_cell`; the layout's session columns; and `span`, if a column gives periods' lengths.
    """

    labels: pl.DataFrame
    cells: pl.DataFrame


def read_cells(layout: Layout, date_order: str | None, decimal: str | None, as_of: date | None) -> Cells:
    table, span = layout.table, span_column(layout)
    label_columns = sorted({*layout.labels.values(), *layout.spare})
    other_columns = [*layout.dates.values(), *(each.index for each in layout.values), *layout.session.values()]
    other_columns += [] if span is None else [span]
    reduce = partial(_reduce, layout, label_columns, other_columns)
    distinct, rows = table.scan([*label_columns, *other_columns], reduce)
    labels = _tidy_labels(layout, distinct)
    positions = pl.int_range(distinct.height, dtype=pl.UInt32, eager=True)
    rows = rows.with_columns(rows["label"].replace_strict(distinct["label"], positions))
    refuse_blocks(layout, distinct, rows)

    variants = list(dict.fromkeys(tuple(each.labels.items()) for each in layout.values))
    numbering = {variant: number for number, variant in enumerate(variants)}
    cells = _stack(layout, rows, [numbering[tuple(each.labels.items())] * labels.height for each in layout.values])
    written = labels
    labels = pl.concat(_with_labels(labels, layout.constants | dict(variant)) for variant in variants)

    dated_rows = cells[ROW] if layout.dates else None
    dates = parse_dates(cells["date_cell"], name=table.name, rows=dated_rows, order=date_order)
    numbers = _prices(layout, cells, labels, decimal)
    cells = cells.select(pl.exclude("number"), date=dates, price=numbers["value"])
    cells = cells.with_columns(_session(layout, rows, decimal))
    if span is not None:
        spans = pl.concat([rows[str(span)]] * len(layout.values))
        cells = cells.with_columns(span=stated_spans(spans, dates))
    known = (pl.col("price") > 0) & (pl.col("date") <= (as_of or date.max))
    for role in ("currency", "unit", "price_type"):
        if role not in layout.labels:
            continue
        own = pl.concat([written[role]] * len(variants))
        if (own != labels[role]).any():
            alone = sum(each.bare and each.says_price for each in map(describe, table.header.names)) <= 1
            labels = settle(labels, own, cells.filter(known), alone=alone)
    if numbers["before"].null_count() + numbers["after"].null_count() < 2 * numbers.height:
        return _with_affixes(labels, cells, numbers, known)
    return Cells(labels, cells)


def check_size(name: str, cells: int) -> None:
    if cells > MAX_CELLS:
        raise FileError(f"{name} has more than {MAX_CELLS:,} prices. Split it into smaller files.")


def _session(layout: Layout, rows: pl.DataFrame, decimal: str | None) -> Iterator[pl.Series]:
    """Few models read these, so a column that cannot be read must not stop the prices."""
    for role, index in layout.session.items():
        try:
            numbers = parse_numbers(rows[str(index)], decimal=decimal, separator=layout.table.separator)
        except InputError:
            log.warning("%s: the %s column's decimal mark is in doubt, so it is not used.", layout.table.name, role)
        else:
            yield numbers["value"].alias(role)


def _reduce(
    layout: Layout, label_columns: list[int], other_columns: list[int], batches: Iterator[pl.DataFrame]
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Swap each row's labels for their hash while its batch is at hand, so that they are never all in memory."""
    names, others = [str(index) for index in label_columns], [str(index) for index in dict.fromkeys(other_columns)]
    if layout.filled or layout.sections is not None:
        batches = iter([_filled_down(layout, pl.concat(batches))])
        names += [SECTION] * (layout.sections is not None)
    seen = pl.Series(dtype=pl.UInt64)
    distinct, rows, count = [], [], 0
    for batch in batches:
        count += batch.height * len(layout.values)
        check_size(layout.table.name, count)
        hashes = batch.select(names).hash_rows() if names else pl.zeros(batch.height, pl.UInt64, eager=True)
        firsts = hashes.arg_unique()
        if len(seen) < 4 * batch.height:  # past that, looking up costs more than it saves
            firsts = firsts.filter(~hashes.gather(firsts).is_in(seen.implode()))
            seen.append(hashes.gather(firsts))
        batch = batch.with_columns(label=hashes)
        distinct.append(batch.select("label", *names)[firsts])
        rows.append(batch.select("label", ROW, FAULT, *others))
    return pl.concat(distinct).filter(pl.col("label").is_first_distinct()).rechunk(), pl.concat(rows)


def _filled_down(layout: Layout, rows: pl.DataFrame) -> pl.DataFrame:
    """Give each row the labels that are written once above it."""
    priced = pl.any_horizontal(pl.col(str(each.index)).is_not_null() for each in layout.values)
    if layout.sections is not None:
        title = pl.col(str(layout.sections)).cast(pl.String)
        alone = pl.sum_horizontal(pl.exclude(ROW, FAULT).is_not_null()) == 1
        # A market that has prices elsewhere is only missing them here.
        heads = alone & ~title.is_in(title.filter(priced).implode()) & title.str.contains(r"\p{L}")
        rows = rows.with_columns(pl.when(heads).then(title).forward_fill().alias(SECTION))
        rows = rows.with_columns(pl.when(priced).then(SECTION).alias(SECTION))
    names = [str(index) for index in dict.fromkeys(layout.filled)]
    texts = [name for name in names if rows[name].dtype == pl.String]
    rows = rows.with_columns(pl.when(~pl.col(name).str.contains(DITTO)).then(name) for name in texts)
    return rows.with_columns(pl.when(priced).then(pl.col(name).forward_fill()).otherwise(name) for name in names)


def _tidy_labels(layout: Layout, distinct: pl.DataFrame) -> pl.DataFrame:
    table = layout.table
    columns = {role: str(index) for role, index in layout.labels.items()}
    columns |= {each: each for each in layout.spare_columns}
    labels = dict.fromkeys(LABELS, pl.repeat(None, distinct.height, dtype=pl.String, eager=True))
    for role, column in columns.items():
        values = as_text(distinct[column])
        written = values.unique().drop_nulls()
        text = tidy(pl.lit(written)).str.normalize("NFC")
        if table.separator:
            if written.str.contains(rf"\n(.*[{table.separator}]){{{max(len(table.header.names) - 2, 2)}}}").any():
                raise FileError(
                    f'{table.name}: a quotation mark (") in a label is opened '
                    "and not closed, so that several rows run into one cell. Correct that line."
                )
            text = text.str.replace(f"^'({FORMULA_START})", "${1}")
        blank = text.str.to_lowercase().is_in(_NO_LABEL) & ((text != "NA") | (role != "country"))  # Namibia
        tidied = pl.select(pl.when(~blank).then(text)).to_series()
        labels[role] = values if tidied.equals(written) else values.replace(written, tidied)
    return pl.DataFrame(labels)


def _with_labels(labels: pl.DataFrame, constants: dict[str, str]) -> pl.DataFrame:
    """A header adds to the market or commodity of a row, and replaces its other labels until they are `settle`d."""
    for role, label in constants.items():
        own = [role] if role in ("market", "commodity") else []
        labels = labels.with_columns(pl.concat_str(*own, pl.lit(label), separator=", ", ignore_nulls=True).alias(role))
    return labels


def _stack(layout: Layout, rows: pl.DataFrame, offsets: list[int]) -> pl.DataFrame:
    """One row per price cell. `number` holds the cells of typed columns, whose marks are not in doubt."""
    names = [str(each.index) for each in layout.values]
    parts = {role: rows[str(index)] for role, index in layout.dates.items()}
    parts |= {role: pl.repeat(text, rows.height, eager=True) for role, text in layout.named_date.items()}
    if len(names) == 1 and "date" in parts:
        return rows.select("label", ROW, FAULT, date_cell=parts["date"], price_cell=names[0])
    typed = {name for name in names if rows[name].dtype.is_numeric() or rows[name].null_count() == rows.height}
    mixed = 0 < len(typed) < len(names)
    each_row = pl.int_range(rows.height * len(names), dtype=pl.UInt32, eager=True)
    row, column = each_row % rows.height, each_row // rows.height
    parts = {role: values.gather(row) for role, values in parts.items()}
    if period := layout.values[0].period:
        parts[period[0]] = pl.Series([each.period and each.period[1] for each in layout.values]).gather(column)
    texts = [rows[name].cast(pl.Float64 if len(typed) == len(names) else pl.String) for name in names]
    cells = rows.select("label", ROW, FAULT)[row].with_columns(
        pl.col("label") + pl.Series(offsets, dtype=pl.UInt32).gather(column),
        date_cell=parts["date"] if "date" in parts else joined_dates(layout, parts),
        price_cell=pl.concat(texts, rechunk=True),
    )
    if mixed:
        cells = cells.with_columns(number=pl.Series([name in typed for name in names]).gather(column))
    return cells


def _prices(layout: Layout, cells: pl.DataFrame, labels: pl.DataFrame, decimal: str | None) -> pl.DataFrame:
    def places(around: list[str]) -> set[int | None]:
        found = [affixes[0] for text in around if (affixes := read_affixes(None, text))]
        return set(map(decimal_places, filter(None, [*found, *labels["currency"].unique()])))

    def parse(part: pl.DataFrame) -> pl.DataFrame:
        table, written = layout.table, part["price_cell"]
        stored = pl.col("number") if "number" in part.columns else pl.lit(False)
        if table.sheet is not None and written.dtype == pl.String:
            # A workbook's numbers come as text, with a point, if their column also has text.
            stored |= pl.col("price_cell").str.contains(r"^\d+\.(\d\d?|\d{4,})$|^(0|\d{4,})\.\d+$")
        elif "number" not in part.columns:
            return parse_numbers(
                written, name=table.name, rows=part[ROW], decimal=decimal, separator=table.separator, places=places
            )
        text, number = part.select(text=pl.when(~stored).then("price_cell"), number=pl.when(stored).then("price_cell"))
        # Beside such numbers, a cell like 1.125 is one more of them, unless a comma shows otherwise.
        pointed = number.str.contains(".", literal=True).any() and not text.str.contains(r",\d\d?$").any()
        found = parse_numbers(text, name=table.name, rows=part[ROW], decimal="." if pointed else decimal, places=places)
        return found.with_columns(pl.col("value").fill_null(number.cast(pl.Float64, strict=False)))

    try:
        return parse(cells)
    except MixedMarksError:
        if len(layout.values) == 1:
            raise
    return pl.concat(map(parse, cells.iter_slices(cells.height // len(layout.values))))


def _with_affixes(labels: pl.DataFrame, cells: pl.DataFrame, numbers: pl.DataFrame, known: pl.Expr) -> Cells:
    """Move a currency or unit that is written in the price's cell to its labels. `known` cells have a say."""
    around = numbers.select("before", "after", label=cells["label"])
    pairs = around.select("before", "after").unique(maintain_order=True)
    found = [read_affixes(*pair) for pair in pairs.iter_rows()]
    pairs = pairs.with_columns(
        readable=pl.Series([each is not None for each in found]),
        own_currency=pl.Series([each and each[0] for each in found], dtype=pl.String),
        own_unit=pl.Series([each and each[1] for each in found], dtype=pl.String),
    )
    combinations = around.unique(maintain_order=True).with_row_index("new")
    combinations = combinations.join(pairs, on=["before", "after"], nulls_equal=True, maintain_order="left")
    labels = labels[combinations["label"]].with_columns(combinations["own_currency"], combinations["own_unit"])
    matched = around.join(combinations, on=around.columns, how="left", nulls_equal=True, maintain_order="left")
    cells = cells.with_columns(label=matched["new"], price=pl.when(matched["readable"]).then("price"))
    counts = cells.filter(known)["label"].value_counts()
    labels = labels.with_columns(cells=pl.zeros(labels.height, pl.UInt32, eager=True).scatter(*counts))
    return Cells(_with_own_measures(labels), cells)


def _with_own_measures(labels: pl.DataFrame) -> pl.DataFrame:
    """`labels` also have the `own_currency` and `own_unit` of their cells, and how many `cells` have a say."""

    def usual(own: str, or_first: bool = False) -> pl.Expr:
        """What most cells say holds for those that say nothing. Accounts give their currency in the first alone."""
        said = pl.col(own).filter(pl.col("cells") > 0)
        most = 2 * pl.col("cells").filter(pl.col(own).is_not_null()).sum() >= pl.col("cells").sum()
        agreed = (said.drop_nulls().n_unique() == 1) & (most | (said.first().is_not_null() & or_first))
        return pl.when(agreed).then(said.max())

    # A spreadsheet's money format puts its own sign in every cell, but a sign in a few cells is meant.
    signs = labels.select("own_currency", "currency").drop_nulls().unique().rows()
    foreign = [f"{sign} {currency}" for sign, currency in signs if cannot_stand_for(sign, currency)]
    own = pl.col("own_currency")
    is_foreign = pl.concat_str(own, "currency", separator=" ").is_in(foreign)
    few = 2 * pl.col("cells").filter(is_foreign).sum() < pl.col("cells").sum()
    outweighs = own.str.contains("^[A-Z]{3}$|(?i)^cents$") | (is_foreign & few)
    return labels.with_columns(
        currency=pl.coalesce(pl.when(outweighs).then(own), "currency", own, usual("own_currency", or_first=True)),
        unit=pl.coalesce("own_unit", "unit", usual("own_unit").over("commodity")),
    ).drop("own_currency", "own_unit", "cells")
