"""What the headers of price columns add to each row's labels."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from pricevane.errors import InputError, keyword
from pricevane.prices.reading.contents import Contents
from pricevane.prices.reading.headings import Heading, describe
from pricevane.prices.reading.kinds import names_commodity
from pricevane.prices.reading.names import is_country, own_name
from pricevane.prices.schema import SESSION
from pricevane.tables.table import Table
from pricevane.tables.text import listed

_KNOWN_GOODS = 1 / 3  # the word lists know at least this share of a list of commodities


@dataclass(frozen=True)
class ValueColumn:
    """A column of prices. `period` is ("date", text), ("year", text) or ("month", text) where dates run across."""

    index: int
    labels: dict[str, str] = field(default_factory=dict)
    period: tuple[str, str] | None = None


def header_pieces(table: Table, indices: list[int]) -> dict[int, list[str]]:
    """Each column's cell in each header row. A merged cell above holds for the columns to its right."""
    pieces: dict[int, list[str]] = {index: [] for index in indices}
    bottom = table.header.levels[-1]
    for level in table.header.levels:
        last = ""
        for index in indices:
            last = level[index] or (last if level is not bottom and bottom[index] else "")
            pieces[index].append(last)
    return pieces


def session_columns(table: Table, values: list[ValueColumn]) -> dict[str, int]:
    """The open, high and low that stand beside a table's one price column."""
    if len(values) != 1:
        return {}
    headings = {index: describe(name) for index, name in enumerate(table.header.names) if index != values[0].index}
    return {each.statistic: index for index, each in headings.items() if each.bare and each.statistic in SESSION}


def several(contents: Contents, indices: list[int]) -> InputError:
    names = [contents.table.header.names[index] for index in indices]
    return InputError(
        f"{contents.table.name}: it is not clear which of {listed(names)} is the price. "
        f"Say which with, for example, {keyword(column={'price': contents.handle(indices[0])})}."
    )


def labelled_columns(
    contents: Contents, pieces: Mapping[int, list[str]], labels: Mapping[str, int], across: str | None, *, whole: bool
) -> list[ValueColumn]:
    """The columns of a wide table, each with what its header says. With `whole`, a price index keeps its name."""
    table = contents.table
    parts = {index: [describe(piece) for piece in each] for index, each in pieces.items()}
    for index, each in pieces.items():
        if whole and parts[index][-1].is_price_index:
            parts[index][-1] = replace(parts[index][-1], name=each[-1])
    columns = _with_roles(contents, parts, labels, across)
    # Headers such as cost_water and price_water differ only in words that a name does without.
    for index in _alike(columns):
        role = next((role for role in ("commodity", "market") if role in columns[index]), "variety")
        role = role if len(pieces[index]) == 1 else "variety"
        columns[index][role] = pieces[index][-1]
    if twice := _alike(columns):
        raise InputError(f"{table.name} has two columns named {listed([table.header.names[twice[0]]])}. Rename one.")
    return [ValueColumn(index, each) for index, each in columns.items()]


def _alike(columns: Mapping[int, dict[str, str]]) -> list[int]:
    counts = Counter(frozenset(each.items()) for each in columns.values())
    return [index for index, each in columns.items() if counts[frozenset(each.items())] > 1]


def _with_roles(
    contents: Contents, parts: dict[int, list[Heading]], labels: Mapping[str, int], across: str | None
) -> dict[int, dict[str, str]]:
    """Give each header row that holds names the role that fits it."""
    columns = {index: {k: v for part in each for k, v in part.labels.items()} for index, each in parts.items()}
    levels = [[part.name for part in level] for level in zip(*parts.values(), strict=True)]
    # A row of units may have an odd one, such as (2010=100).
    measures = [sum(part.bare for part in level) for level in zip(*parts.values(), strict=True)]
    levels = [names for names, bare in zip(levels, measures, strict=True) if 2 * bare <= len(names) and any(names)]
    # One name over all the columns is a title, unless it says what they price.
    levels = [each for each in levels if each is levels[-1] or len(set(each)) > 1 or names_commodity(each[0])]
    if not across and not labels.keys() & {"country", "market", "commodity"}:
        levels = [split for names in levels for split in _split_names(names)]
    open_ = [role for role in ("market", "commodity", "variety", "region", "grade") if role not in labels]
    title = own_name(contents.table)
    levels.reverse()  # where nothing else decides, the lowest row holds the markets
    goods_first = across in (None, "commodity")
    for names in sorted(levels, key=lambda names: are_commodities(names) != goods_first):
        if across:
            role, across = across, None
        elif "commodity" in open_ and (are_commodities(names) or "market" not in open_):
            role = "commodity"
        elif "country" not in labels and (len(names) > 1 or len(levels) > 2) and all(map(is_country, names)):
            role = "country"
        elif "commodity" in open_ and len(levels) == 1 and (len(names) == 1 or not names_commodity(title)):
            role = "commodity"
        elif open_:
            role = open_[0]
        else:
            raise several(contents, list(parts))
        open_ = [each for each in open_ if each != role]
        for index, name in zip(parts, names, strict=True):
            columns[index] |= {role: name} if name else {}
    return columns


def _split_names(names: list[str]) -> list[list[str]]:
    """Headers such as "Kenya, Nairobi, Maize, white" as three rows: the countries, the markets and the rest."""
    parts = [[part.strip() for part in name.split(",", 2)] for name in names]
    if not all(len(each) == 3 and is_country(each[0]) for each in parts):
        return [names]
    countries, markets, rest = map(list, zip(*parts, strict=True))
    return [countries, markets, rest] if are_commodities(rest) and not are_commodities(markets) else [names]


def are_commodities(names: list[str]) -> bool:
    return sum(map(names_commodity, names)) >= _KNOWN_GOODS * len(names) > 0
