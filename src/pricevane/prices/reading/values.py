"""Which columns of numbers are prices, and what their headers add to each row's labels."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from pricevane.errors import InputError
from pricevane.prices.reading.headings import Heading, describe
from pricevane.prices.reading.kinds import names_commodity
from pricevane.prices.reading.names import is_country, own_name
from pricevane.prices.reading.vocabulary import synonyms, word_list
from pricevane.prices.schema import SESSION
from pricevane.tables.headers import NoTableError
from pricevane.tables.spellings import is_date, month_number
from pricevane.tables.table import Table
from pricevane.tables.text import listed, words

_YEAR = r"Y?((?:19|20)\d\d)"


@dataclass(frozen=True)
class ValueColumn:
    """A column of prices. `period` is ("date", text), ("year", text) or ("month", text) where dates run across."""

    index: int
    labels: dict[str, str] = field(default_factory=dict)
    period: tuple[str, str] | None = None


def _pieces(table: Table, indices: list[int]) -> dict[int, list[str]]:
    """Each column's cell in each header row. A merged cell above holds for the columns to its right."""
    pieces: dict[int, list[str]] = {index: [] for index in indices}
    bottom = table.header.levels[-1]
    for level in table.header.levels:
        last = ""
        for index in indices:
            last = level[index] or (last if level is not bottom and bottom[index] else "")
            pieces[index].append(last)
    return pieces


def dated_columns(table: Table, numbers: list[int]) -> list[ValueColumn]:
    """The columns whose header is a date, a year or a month."""
    found = []
    for index, pieces in _pieces(table, numbers).items():
        periods: dict[str, str] = {}
        labels: dict[str, str] = {}
        for piece in filter(None, pieces):
            heading = describe(piece) if not is_date(piece) else None
            text = heading.name if heading else piece
            text = re.sub(r"(?i)^(average|mean|moyenne|promedio)\s+(of |de )?", "", text)
            if year := re.fullmatch(_YEAR, text):
                periods["year"] = year[1]
            elif is_date(text) or re.fullmatch(r"(19|20)\d\d(0[1-9]|1[0-2])([0-3]\d)?", text):
                periods["date"] = text
            elif month_number(text) or re.fullmatch(r"[QT][1-4]", text):
                periods["month"] = text
            elif heading and not heading.bare and not table.header.levels[-1][index].startswith(piece):
                labels["commodity" if names_commodity(text) else "market"] = text
            labels |= heading.labels if heading else {}
        if periods.keys() == {"year", "month"}:
            periods = {"date": f"{periods['month']} {periods['year']}"}
        if periods:
            part = "date" if "date" in periods else next(iter(periods))
            found.append(ValueColumn(index, labels, (part, periods[part])))
    # Yearly means stand beside months, and a market may be called Mai or Mayo.
    kinds = [each.period[0] for each in found if each.period]
    usual = max(sorted(set(kinds)), key=kinds.count, default=None)
    found = [each for each in found if each.period and each.period[0] == usual]
    return found if usual != "month" or len(found) > 2 else []


def price_columns(
    table: Table,
    free: list[int],
    numbers: list[int],
    labels: Mapping[str, int],
    given: int | None,
    across: str | None,
    every: bool,
) -> list[ValueColumn]:
    """The price column of a long table, one for each price type, or all those of a wide table.

    With `every`, columns whose headers sound like indices or counts are taken too.
    """
    header = table.header
    pieces = _pieces(table, free if given is None else [given])
    parts = {index: [describe(piece) for piece in each] for index, each in pieces.items()}
    headings = {index: describe(" ".join(filter(None, each))) for index, each in pieces.items()}
    if given is not None:
        is_item = not headings[given].bare and "commodity" not in labels and names_commodity(headings[given].name)
        return [ValueColumn(given, headings[given].labels | ({"commodity": headings[given].name} if is_item else {}))]
    matches = {index: synonyms().match(header.names[index], header.tags[index]) or ("", 0) for index in free}
    by_name = [index for index in numbers if matches[index][0] == "price" and len(header.levels) == 1]
    plain = [
        index
        for index in free
        if headings[index].bare and any(pieces[index]) and (index in numbers or headings[index].says_price)
    ]
    plain += [index for index in by_name if index not in plain]
    # The dollar column is of use only where it is the one price.
    plain = [index for index in plain if matches[index][0] != "ignore"] or plain
    others = [each for each in numbers if each not in plain and matches[each][0] not in ("price", "ignore")]
    named = [each for each in others if headings[each].name] if every else _named_columns(others, headings)
    complete = "market" in labels and "commodity" in labels and across is None
    summaries = all(headings[index].statistic for index in plain)
    if plain and across is None and (complete or not summaries or len(named) < 2):
        return _best_per_type(table, plain, headings)
    if not named:
        raise NoTableError(
            f"{table.name} is not a price table: none of {listed(header.names, 20)} holds prices. "
            "If one does, name it with --column price=HEADER."
        )
    if len(named) == 1 and "commodity" in labels and across is None:
        return [ValueColumn(named[0], headings[named[0]].labels)]
    if complete:
        raise _several(table, named)
    return _melted(table, {index: parts[index] for index in named}, labels, across)


def session_columns(table: Table, values: list[ValueColumn]) -> dict[str, int]:
    """The open, high and low that stand beside a table's one price column."""
    if len(values) != 1:
        return {}
    headings = {index: describe(name) for index, name in enumerate(table.header.names) if index != values[0].index}
    return {each.statistic: index for index, each in headings.items() if each.bare and each.statistic in SESSION}


def _named_columns(numbers: list[int], headings: Mapping[int, Heading]) -> list[int]:
    """The columns that may each hold one market's or one commodity's prices."""
    named = [index for index in numbers if headings[index].name and not headings[index].is_other]
    all_words = {words(headings[index].name) for index in named}
    derived = word_list("columns", "derived")
    named = [
        index
        for index in named
        if not ((own := words(headings[index].name)) and own[0] in derived and own[1:] in all_words)
    ]
    priced = {index for index in named if headings[index].says_price}
    return [index for index in named if not priced or index in priced or names_commodity(headings[index].name)]


def _best_per_type(table: Table, plain: list[int], headings: Mapping[int, Heading]) -> list[ValueColumn]:
    central = word_list("columns", "central")

    def rank(index: int) -> tuple[bool, bool, int, bool, int]:
        heading = headings[index]
        place = -1 if heading.statistic is None else central.get(heading.statistic, len(central))
        dollars = heading.currency in ("USD", "$", "US$", "dollar")
        return place == len(central), dollars, place, not heading.says_price, bool(heading.labels)

    types: dict[str | None, list[int]] = {}
    for index in sorted(plain, key=rank):
        types.setdefault(headings[index].price_type, []).append(index)
    if len(types) > 1 and None in types and rank(types[None][0])[:4] != (False, False, -1, False):
        del types[None]
    chosen = []
    for best, *others in types.values():
        ties = [index for index in others if rank(index) == rank(best)]
        # The same price in two units or currencies is two series; anything else leaves a doubt.
        distinct = len({tuple(headings[index].labels.items()) for index in [best, *ties]}) > len(ties)
        if rank(best)[0] or not distinct:
            raise _several(table, [best, *others])
        chosen += [best, *ties]
    return [ValueColumn(index, headings[index].labels) for index in sorted(chosen)]


def _several(table: Table, indices: list[int]) -> InputError:
    names = [table.header.names[index] for index in indices]
    return InputError(
        f"{table.name}: it is not clear which of {listed(names)} is the price. "
        f'Say which with, for example, --column "price={names[0]}".'
    )


def _melted(
    table: Table, parts: dict[int, list[Heading]], labels: Mapping[str, int], across: str | None
) -> list[ValueColumn]:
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
    title = own_name(table)
    levels.reverse()  # where nothing else decides, the lowest row holds the markets
    for names in sorted(levels, key=lambda names: not _are_commodities(names)):
        if across:
            role, across = across, None
        elif "commodity" in open_ and (_are_commodities(names) or "market" not in open_):
            role = "commodity"
        elif "country" not in labels and (len(names) > 1 or len(levels) > 2) and all(map(is_country, names)):
            role = "country"
        elif "commodity" in open_ and len(levels) == 1 and (len(names) == 1 or not names_commodity(title)):
            role = "commodity"
        elif open_:
            role = open_[0]
        else:
            raise _several(table, list(parts))
        open_ = [each for each in open_ if each != role]
        for index, name in zip(parts, names, strict=True):
            columns[index] |= {role: name} if name else {}
    keys = [tuple(each.items()) for each in columns.values()]
    if len(set(keys)) < len(keys):
        twice = next(index for index, key in zip(columns, keys, strict=True) if keys.count(key) > 1)
        raise InputError(f"{table.name} has two columns named {listed([table.header.names[twice]])}. Rename one.")
    return [ValueColumn(index, each) for index, each in columns.items()]


def _split_names(names: list[str]) -> list[list[str]]:
    """Headers such as "Kenya, Nairobi, Maize, white" as three rows: the countries, the markets and the rest."""
    parts = [[part.strip() for part in name.split(",", 2)] for name in names]
    if not all(len(each) == 3 and is_country(each[0]) for each in parts):
        return [names]
    countries, markets, rest = map(list, zip(*parts, strict=True))
    return [countries, markets, rest] if _are_commodities(rest) and not _are_commodities(markets) else [names]


def _are_commodities(names: list[str]) -> bool:
    return 3 * sum(map(names_commodity, names)) >= len(names)
