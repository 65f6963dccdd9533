"""Several tables on one sheet. Read as one, their prices would get each other's labels or dates."""

import polars as pl

from pricevane.errors import InputError
from pricevane.prices.reading.headings import describe
from pricevane.prices.reading.layout import Layout
from pricevane.tables.spellings import is_date, readings
from pricevane.tables.table import ROW
from pricevane.tables.text import as_text, quoted, words

_FIX = "Put each table on a sheet or in a file of its own, named for its market or commodity, or join them into one."
_LOOKED_AT = 100  # repeats of the header


def refuse_blocks(layout: Layout, labels: pl.DataFrame, rows: pl.DataFrame) -> None:
    """A header may come again, as on each page of a printout, if the same table goes on under it.

    `rows` has each row's `label`, a row of `labels`, and both have the table's columns by position.
    """
    table = layout.table
    for index in layout.dates.values():
        name, dates = table.header.names[index], table.sample.to_series(index)
        twins = (at for at, other in enumerate(table.header.names) if name and other == name and at != index)
        if any(not table.sample.to_series(at).equals(dates) for at in twins):
            raise InputError(
                f"{table.name} has two columns {quoted(name)} that differ, as tables side by side do. {_FIX}"
            )

    is_header = _repeats_header(layout, rows, list(layout.dates.values()))
    is_header |= _repeats_header(layout, labels, [*layout.labels.values(), *layout.spare]).gather(rows["label"])
    is_header |= _holds_dates_across(layout, rows)
    if not is_header.any():
        return
    columns = [str(each.index) for each in layout.values]
    for row in rows.filter(is_header).head(_LOOKED_AT).iter_rows(named=True):
        for column in columns:
            above = [level[int(column)] for level in table.header.levels]
            cell = "" if row[column] is None else str(row[column]).removesuffix(".0")
            if words(cell) and not any(_same(cell, each) for each in above):
                raise InputError(
                    f"{table.name}, row {row[ROW]} starts another table: it has {quoted(cell)} under "
                    f"{quoted(table.header.names[int(column)])}. {_FIX}"
                )

    priced = rows.select(
        ROW,
        block=is_header.cum_sum(),
        key=pl.struct("label", *map(str, layout.dates.values())),
        prices=pl.struct(columns),
    ).filter(~is_header & rows.select(pl.any_horizontal(pl.col(columns).is_not_null())).to_series())
    first = pl.col("block", "prices").first().over("key").name.prefix("first_")
    clashes = (pl.col("block") != pl.col("first_block")) & (pl.col("prices") != pl.col("first_prices"))
    shares = priced.with_columns(first).group_by("block").agg(pl.col(ROW).min(), share=clashes.mean())
    for row in shares.filter(pl.col("share") > 0.5).sort(ROW)[ROW].head(1):
        raise InputError(
            f"{table.name}, row {row} is in another table, with other prices for the same series and dates. {_FIX}"
        )


def _repeats_header(layout: Layout, frame: pl.DataFrame, indices: list[int]) -> pl.Series:
    """Whether the first of these columns that has a header holds that header again."""
    names = layout.table.header.names
    for index in sorted(index for index in indices if names[index])[:1]:
        if frame[str(index)].dtype == pl.String and layout.table.stem:
            return as_text(frame[str(index)]).eq_missing(names[index])
    return pl.repeat(False, frame.height, eager=True)


def _holds_dates_across(layout: Layout, rows: pl.DataFrame) -> pl.Series:
    """Whether a row has dates where the first prices belong, whatever stands to their left."""
    columns = [rows[str(each.index)] for each in layout.values[:2] if each.period]
    found = pl.repeat(len(columns) > 1, rows.height, eager=True)
    for cells in columns:
        texts = cells.drop_nulls().unique() if cells.dtype == pl.String else pl.Series([], dtype=pl.String)
        dates = list(filter(is_date, texts.filter(texts.str.contains(r"[^\d., ]"))))
        found &= cells.is_in(dates).fill_null(False) if dates else False
    return found


def _same(cell: str, header: str) -> bool:
    """A repeat may leave out the unit, or spell a date another way."""
    again, first = describe(cell), describe(header)
    alike = words(again.name) == words(first.name) and again.labels.items() <= first.labels.items()
    return alike or words(cell) == words(header) or readings(cell) == readings(header) != {}
