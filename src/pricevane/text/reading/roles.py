"""Which columns hold a text's id, time, words and author."""

import tomllib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from importlib.resources import files

import polars as pl

from pricevane.errors import require_choice
from pricevane.tables.columns import Synonyms, find_header
from pricevane.tables.headers import NoTableError
from pricevane.tables.table import Table
from pricevane.tables.text import as_text, listed

_NAMES = tomllib.loads(files(__package__).joinpath("columns.toml").read_text("utf-8"))
ROLES: tuple[str, ...] = tuple(_NAMES["roles"])
RARE_PATHS: dict[str, list[str]] = _NAMES["rare"]
SYNONYMS = Synonyms(_NAMES["roles"])
_CLOCK_ONLY = r"(?i)^\s*(?:1899-12-3[01] )?(\d{1,2}[:.]\d\d(?::\d\d(?:\.\d+)?)?\s*(?:[a-z.]{1,4}|[+-][\d:]+)?)\s*$"


@dataclass(frozen=True)
class Wanted:
    """What the caller needs of a file, and the headers that the user named."""

    text: bool
    time: bool
    column: Mapping[str, str]


@dataclass(frozen=True)
class Part:
    """Some of a file's records, with one column for each role found.

    rows: those columns, and `row`, the record's place in this part.
    size: how many records there were, the broken ones included.
    broken: the places of those that could not be read.
    """

    rows: pl.DataFrame
    size: int
    broken: list[int]


@dataclass(frozen=True)
class Opened:
    """A file whose parts can be loaded side by side. `unit` and `first` number its records in messages."""

    name: str
    parts: Iterable[Callable[[], Part]]
    unit: str = "row"
    first: int = 1


def find_roles(table: Table, wanted: Wanted) -> dict[str, list[int]]:
    """The columns that may hold each role, the likeliest first."""
    for role in wanted.column:
        require_choice("The role in --column", role, ROLES)
    named = {role: [find_header(table, header)] for role, header in wanted.column.items()}
    taken = {index for (index,) in named.values()}
    found = {role: [i for i in each if i not in taken] for role, each in SYNONYMS.candidates(table).items()}
    found = {role: each for role, each in (found | named).items() if each}
    for role, needed in (("time", wanted.time), ("text", wanted.text and "title" not in found)):
        if needed and role not in found:
            raise NoTableError(
                f"{table.name} has no {role} column among {listed(table.header.names)}. "
                f"Name it with --column {role}=HEADER."
            )
    return found


def by_role(cells: pl.DataFrame, roles: Mapping[str, list[int]]) -> pl.DataFrame:
    """One column for each role, from columns named by position: the likeliest that has a value."""
    columns = [cells["row"]]
    for role, indices in roles.items():
        sources = [cells[str(index)] for index in indices if not cells[str(index)].dtype.is_nested()]
        sources = [each for each in sources if each.null_count() < len(each)]
        if role == "time" and sources:
            columns.append(_time(sources).alias(role))
        elif sources:
            texts = [as_text(each) for each in sources]
            columns.append((texts[0] if len(texts) == 1 else pl.select(pl.coalesce(texts)).to_series()).alias(role))
    return pl.DataFrame(columns)


def _time(sources: list[pl.Series]) -> pl.Series:
    """Some tables give the day in one column and the hour in another."""
    if len(sources) == 1:
        return sources[0]
    clocks = [as_text(each.drop_nulls().head(20)).str.contains(_CLOCK_ONLY).all() for each in sources]
    if any(clocks) and not all(clocks):
        day = as_text(sources[clocks.index(False)]).str.replace(r"[ T]00:00:00(\.0+)?$", "")
        clock = as_text(sources[clocks.index(True)]).str.extract(_CLOCK_ONLY).str.replace(r"^(\d+)\.", "${1}:")
        return pl.select(pl.concat_str(day, clock, separator=" ", ignore_nulls=True)).to_series()
    return pl.select(pl.coalesce(each for each in sources if each.dtype == sources[0].dtype)).to_series()
