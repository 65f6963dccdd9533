"""Monthly indices as their publishers lay them out: a column or a label for each basket, or months across."""

import calendar
import difflib
import logging
import re
import tomllib
from dataclasses import dataclass, replace
from importlib.resources import files
from typing import Any

import polars as pl

from pricevane.articles.inflation.windows import HEADLINE
from pricevane.errors import InputError
from pricevane.tables.columns import Synonyms
from pricevane.tables.dates import parse_dates
from pricevane.tables.frames import is_frame
from pricevane.tables.numbers import parse_numbers
from pricevane.tables.reading import read_table
from pricevane.tables.sources import list_files
from pricevane.tables.spellings import is_date
from pricevane.tables.table import FAULT, ROW, Header, Table
from pricevane.tables.text import MISSING, as_text, listed, quoted, words

CpiData = Any  # a path, folder, pattern or frame, or a list of them
SECTORS = {"both": ("rural urban", "combined", "both"), "rural": ("rural",), "urban": ("urban",)}
_NAMES = tomllib.loads(files(__package__).joinpath("names.toml").read_text("utf-8"))
_COLUMNS = Synonyms(_NAMES["baskets"] | _NAMES["roles"])
# The IMF's code for all items is a label only: a column named "t" is something else.
_BASKETS = Synonyms(_NAMES["baskets"] | {HEADLINE: [*_NAMES["baskets"][HEADLINE], "_T"]})
_RATE = re.compile(r"(?i)(?!.*ind(?:ex|ices|eks))(?:.*(?:%|percent|inflation|inflasi|change|\byoy\b|\bmom\b))")
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Index:
    """One column of one file. `rank` is its name's place among its basket's; `values` are `month` and `value`."""

    basket: str
    rank: int
    label: str
    is_rate: bool
    values: pl.DataFrame


def read_indices(data: CpiData, sector: str | None, options: dict[str, Any]) -> list[Index]:
    given = list(data) if isinstance(data, list | tuple) else [data]
    paths = [each for each in given if not is_frame(each)]
    sources = [*filter(is_frame, given), *(each.path for each in (list_files(paths) if paths or not given else []))]
    opening = {name: options.get(name) for name in ("sheet", "encoding")}
    return [each for source in sources for each in _read(read_table(source, _COLUMNS, **opening), sector, options)]


def _read(table: Table, sector: str | None, options: dict[str, Any]) -> list[Index]:
    cells = table.collect()
    if (damaged := cells.drop_nulls(FAULT)).height:
        raise InputError(f"{table.name}, row {damaged[ROW][0]}: {damaged[FAULT][0]}. Mend the row, or remove it.")
    table, cells = _months_down(table, cells)
    roles = {role: places[0] for role, places in _COLUMNS.candidates(table).items()}
    if not roles.keys() & {"date", "month"} and not table.header.names[0]:  # a pandas index
        roles["date"] = 0
    if "year" in roles:  # often written beside its first month only
        cells = cells.with_columns(pl.col(str(roles["year"])).forward_fill())
    columns = _index_columns(table, roles, cells)
    cells = _in_sector(table, cells, roles.get("sector"), sector)
    numbers = {}
    for place in columns:
        written = cells[str(place)]
        parsed = parse_numbers(
            written, name=table.name, rows=cells[ROW], decimal=options.get("decimal"), separator=table.separator
        ).select(pl.when(~pl.col("before").fill_null("").str.starts_with("#")).then("value"))["value"]  # "#DIV/0!"
        odd = parsed.is_null() & ~as_text(written).str.strip_chars().str.to_lowercase().is_in(MISSING)
        if odd.any():
            first = odd.arg_true()[0]
            where = f"{table.name}, row {cells[ROW][first]}"
            log.warning(
                "%s: %s is no number. %d such cell(s) count as missing.", where, quoted(written[first]), odd.sum()
            )
        numbers[str(place)] = parsed
    cells = cells.with_columns(**numbers).filter(pl.any_horizontal(pl.col(*numbers).is_not_null()))
    if not cells.height:
        raise InputError(f"{table.name} has no number under {listed([table.header.names[n] for n in columns])}.")
    cells = cells.with_columns(month=_months(table, cells, roles, options.get("date_order")))
    if "basket" in roles and len(columns) == 1:
        groups = list(cells.group_by(str(roles["basket"]), maintain_order=True))
        named = [
            (str(name), rows, columns[0]) for (name,), rows in groups if len(groups) == 1 or _BASKETS.knows(str(name))
        ]
    else:
        named = [(table.header.names[place], cells, place) for place in columns]
    found = [_index(table, name, rows.rename({str(place): "value"})) for name, rows, place in named]
    if not (found := [each for each in found if each.values.height]):
        raise InputError(f"{table.name} names no known basket. Use some of: {', '.join(_NAMES['baskets'])}.")
    return found


def _months_down(table: Table, cells: pl.DataFrame) -> tuple[Table, pl.DataFrame]:
    """A table with a column for each month, as one with a row for each. Its rows are years, or else baskets."""
    names, roles = table.header.names, _COLUMNS.candidates(table)
    yearly = "year" in roles
    across = [n for n, name in enumerate(names) if is_date(f"2000-{name}" if yearly else name) and not name.isdigit()]
    if len(across) < 2:
        return table, cells
    kept = [n for n in range(len(names)) if n not in across and not _BASKETS.knows(names[n])]
    labels = {n: as_text(cells[str(n)]).drop_nulls().unique() for n in kept}
    basket = max(kept, key=lambda n: sum(map(_BASKETS.knows, labels[n])), default=None)
    header = ["month" if yearly else "date", "index"]
    header += ["basket" if n == basket and not yearly else names[n] for n in kept]
    rest = [pl.col(str(n)).alias(str(place)) for place, n in enumerate(kept, 2)]
    months = [cells.select(ROW, pl.lit(names[n]).alias("0"), as_text(cells[str(n)]).alias("1"), *rest) for n in across]
    return replace(table, header=Header.plain(header)), pl.concat(months)


def _index_columns(table: Table, roles: dict[str, int], cells: pl.DataFrame) -> list[int]:
    if named := [roles[basket] for basket in _NAMES["baskets"] if basket in roles]:
        return named
    if "value" in roles:
        return [roles["value"]]
    rest = [n for n in range(len(table.header.names)) if n not in roles.values() and cells[str(n)].count()]
    rest = [n for n in rest if table.header.names[n]] or rest  # an unnamed column is a frame's row number
    if len(rest) != 1:
        raise InputError(
            f"{table.name}: which of {listed(table.header.names)} hold the values? Keep a date and one more column, "
            f"or name the columns from: {', '.join(_NAMES['baskets'])}."
        )
    return rest


def _in_sector(table: Table, cells: pl.DataFrame, place: int | None, sector: str | None) -> pl.DataFrame:
    if place is None or sector is None:
        if sector not in (None, "both"):
            raise InputError(f"--sector is {sector}, but {table.name} has no sector column. Leave the option out.")
        return cells
    written = as_text(cells[str(place)])
    names = written.drop_nulls().unique().sort().to_list()
    wanted = [name for name in names if " ".join(words(name)) in SECTORS[sector]]
    if not wanted:
        raise InputError(f"{table.name} has the sectors {listed(names)}, but not {sector}. Choose with --sector.")
    return cells.filter(written.is_in(wanted))


def _months(table: Table, cells: pl.DataFrame, roles: dict[str, int], order: str | None) -> pl.Series:
    if "year" in roles and "month" in roles and "date" not in roles:
        month = as_text(cells[str(roles["month"])]).str.strip_chars().str.strip_suffix(".0")
        month = month.replace(_mended(table.name, month.drop_nulls().unique().sort().to_list()))
        written = as_text(cells[str(roles["year"])]).str.strip_chars().str.strip_suffix(".0") + "-" + month
    elif (place := roles.get("date", roles.get("month"))) is not None:
        written = cells[str(place)]
    else:
        raise InputError(f'{table.name} has no "date" column, nor "year" and "month", in {listed(table.header.names)}.')
    days = parse_dates(written, name=table.name, rows=cells[ROW], order=order)
    if days.has_nulls():
        first = days.is_null().arg_true()[0]
        where = f"{table.name}, row {cells[ROW][first]}"
        raise InputError(f"{where}: {quoted(written[first] or '')} is not a month. Write it as in 2024-03.")
    return days.dt.month_start()


def _mended(name: str, months: list[str]) -> dict[str, str]:
    """MoSPI's own file spells one month "Marcrh"."""
    unknown = parse_dates(pl.Series([f"2000-{each}" for each in months], dtype=pl.String)).is_null()
    mended = {}
    for month in (each for each, odd in zip(months, unknown, strict=True) if odd):
        if len(near := difflib.get_close_matches(month.title(), calendar.month_name[1:], cutoff=0.85)) == 1:
            log.warning("%s: the month %s is read as %s.", name, quoted(month), near[0])
            mended[month] = near[0]
    return mended


def _index(table: Table, name: str, rows: pl.DataFrame) -> Index:
    label = f"{quoted(name)} in {table.name}"
    rows = rows.filter(pl.col("value").is_finite()).unique(["month", "value"], keep="first", maintain_order=True)
    if (clash := rows.filter(pl.col("month").is_duplicated()).sort("month", ROW)).height:
        (row, month, one), (other_row, _, other) = clash.select(ROW, "month", "value").head(2).rows()
        labels = [
            n for n in clash.columns if n.isdigit() and clash[n].dtype == pl.String and clash[n][0] != clash[n][1]
        ]
        apart = f" Those rows differ in {listed([table.header.names[int(n)] for n in labels])}." if labels else ""
        raise InputError(
            f"{label} has two values for {month:%Y-%m}: {one:g} in row {row} and {other:g} in row {other_row}."
            f"{apart} Give one value a month."
        )
    basket, rank = _BASKETS.match(name) or _BASKETS.match(table.stem) or (HEADLINE, 1000)
    return Index(basket, rank, label, bool(_RATE.match(name)), rows.select("month", "value").sort("month"))
