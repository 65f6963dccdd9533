"""Which columns hold a text's id, time, words and author."""

import logging
import tomllib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from importlib.resources import files

import polars as pl

from pricevane.errors import keyword, require_choice
from pricevane.tables.columns import Synonyms, find_header
from pricevane.tables.headers import NoTableError
from pricevane.tables.table import Table
from pricevane.tables.text import as_text, listed, quoted

_NAMES = tomllib.loads(files(__package__).joinpath("columns.toml").read_text("utf-8"))
ROLES: tuple[str, ...] = tuple(_NAMES["roles"])
RARE_PATHS: dict[str, list[str]] = _NAMES["rare"]
SYNONYMS = Synonyms(_NAMES["roles"])
_CLOCK_ONLY = r"(?i)^\s*(?:1899-12-3[01] )?(\d{1,2}[:.]\d\d(?::\d\d(?:\.\d+)?)?\s*(?:[a-z.]{1,4}|[+-][\d:]+)?)\s*$"
_LONG, _ARTICLE = 80, 200  # mean letters: more than a label has, and more than an author's profile has
_SAMPLE_TEXTS = 300
Roles = dict[str, list[int]]  # the columns that may hold each role, the likeliest first
Reviser = Callable[[Table, Roles], Roles]
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Wanted:
    """What the caller needs of a file, the headers that the user named, and the caller's last word on the roles."""

    text: bool
    time: bool
    column: Mapping[str, str]
    revise: Reviser | None = None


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


def find_roles(table: Table, wanted: Wanted) -> Roles:
    """By the headers' usual names, or the user's. An empty header says that no column has that role."""
    column = {role.strip().lower(): header for role, header in wanted.column.items()}
    for role in column:
        require_choice("The role in `column`", role, ROLES)
    named = {role: [find_header(table, header)] if header else [] for role, header in column.items()}
    taken = {index for each in named.values() for index in each}
    found = {role: [i for i in each if i not in taken] for role, each in SYNONYMS.candidates(table).items()}
    found = {role: each for role, each in (found | named).items() if each}
    if wanted.revise:
        found = wanted.revise(table, found)
    if wanted.time and "time" not in found:
        raise _missing(table, "time")
    return with_text(table, found, column) if wanted.text else found


def with_text(table: Table, found: Roles, column: Mapping[str, str]) -> Roles:
    """Require words to read. Unless the user chose the text, a much longer column becomes the text or is named."""
    if not found.keys() & {"text", "title"}:
        raise _missing(table, "text")
    if "text" in column:
        return found
    lengths = _prose_lengths(table)
    read = [found[role][0] for role in ("text", "title") if role in found]
    # Empty columns pass their turn to the role's next.
    read += [index for index in found.get("text", [])[1:] if not table.sample[str(read[0])].count()]
    least = max([_ARTICLE if "text" in found else _LONG, *(2 * lengths.get(index, 0) for index in read)])
    longer = [index for index, length in lengths.items() if length >= least]
    names = [table.header.names[index] for index in longer]
    if len(longer) == 1 and "text" not in found and lengths[longer[0]] >= _ARTICLE:
        told = "%s: %s is read as the text. `column={'text': ''}` reads titles alone."
        log.warning(told, table.name, quoted(names[0]))
        return found | {"text": longer}
    if longer:
        told = "%s: the long text in %s is not read. If it should be, say `column={'text': 'HEADER'}`."
        log.warning(told, table.name, listed(names))
    return found


def _prose_lengths(table: Table) -> dict[int, float]:
    """The mean length of each column of sentences, as against links, codes and lists written as JSON."""
    lengths = {}
    for cells in table.sample.head(_SAMPLE_TEXTS).select(pl.col(pl.String, pl.Categorical)).cast(pl.String):
        texts = cells.filter(cells != "")
        prose = texts.str.contains(r"\pL \pL+ \pL") & ~texts.str.contains(r"""^\s*[\[{]+\s*["']""")
        if cells.name.isdigit() and prose.sum() > len(texts) / 2:
            lengths[int(cells.name)] = int(texts.str.len_chars().sum()) / len(texts)
    return lengths


def _missing(table: Table, role: str) -> NoTableError:
    return NoTableError(
        f"{table.name} has no {role} column among {listed(table.header.names)}. "
        f"Name it with {keyword(column={role: 'HEADER'})}."
    )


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
        else:
            columns.append(pl.repeat(None, cells.height, dtype=pl.String, eager=True).alias(role))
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
