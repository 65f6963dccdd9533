"""Which columns of numbers are prices: those with evidence for them. Where it leaves a doubt, the user is asked."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from pricevane.errors import InputError, keyword
from pricevane.prices.reading import evidence
from pricevane.prices.reading.contents import Contents
from pricevane.prices.reading.evidence import Column
from pricevane.prices.reading.headings import describe
from pricevane.prices.reading.kinds import kind_of
from pricevane.prices.reading.names import is_country
from pricevane.prices.reading.values import ValueColumn, header_pieces, labelled_columns, several
from pricevane.prices.reading.vocabulary import mentions, synonyms, word_list
from pricevane.tables.headers import NoTableError
from pricevane.tables.text import listed, quoted, words

_LIKE_SIZE = 3  # times: a column this near to a price may well be another
_UNLIKE_SIZE = 10  # times: one commodity's price differs less between markets
_RESTLESS = 0.25  # a usual move from one date to the next, as a logarithm, that few prices make
_STEADIER = 3  # times
_MOST_COMPARED = 24  # in a larger table, some series is always the odd one
_FEWEST_STATES = 3
_DOLLARS = ("USD", "$", "US$", "dollar")


@dataclass(frozen=True)
class Choice:
    """What is known of a table when its prices are chosen.

    labels, date: the columns that have these roles.
    given, ignored: the columns that the user named as prices, and as none.
    across: the role that the user gave to the headers. every: whether she asked for all columns of numbers.
    """

    contents: Contents
    labels: Mapping[str, int]
    date: int | None
    given: list[int]
    ignored: list[int]
    across: str | None
    every: bool

    @property
    def has_both_labels(self) -> bool:
        return "market" in self.labels and "commodity" in self.labels


def price_columns(choice: Choice, free: list[int]) -> tuple[list[ValueColumn], list[int]]:
    """The columns of prices, and those that were left out on less than proof."""
    contents, table = choice.contents, choice.contents.table
    pieces = header_pieces(table, sorted({*free, *choice.given, *choice.ignored}))
    if choice.given:
        return _as_given(choice, [Column(index, pieces[index], contents) for index in sorted(choice.given)]), []
    columns = [Column(index, pieces[index], contents) for index in free]
    plain = [each for each in columns if _is_plain_price(each)]
    others = [each for each in columns if contents.holds_numbers(each.index) and each not in plain]
    others = [each for each in others if _role(each) != "ignore"]
    # The dollar column is of use only where it is the one price.
    plain = [each for each in plain if _role(each) != "ignore"] or plain
    if not choice.labels.keys() & {"market", "commodity"} and any(map(contents.holds_prose, free)):
        others = [each for each in others if not each.is_only_a_name]  # beside posts, numbers count likes
    named = [each for each in others if each.heading.name] if choice.every else _without_other_figures(choice, others)

    if _is_long(choice, plain, named):
        _refuse_takings(choice, plain)
        return _best_per_type(choice, plain), [each.index for each in named if _rivals(choice, each, plain)]
    if not choice.every:
        named = _price_indices(others, named) or _one_per_subject(choice, _with_evidence(choice, named))
    if not named:
        raise NoTableError(
            f"{table.name} is not a price table: none of {listed(table.header.names, 20)} holds prices. "
            f"If one does, name it with {keyword(column={'price': 'HEADER'})}."
        )
    taken = set(named)
    unsure = [each.index for each in others if each not in taken and _may_be_price(choice, each, named)]
    if len(named) == 1 and "commodity" in choice.labels and choice.across is None:
        return [ValueColumn(named[0].index, named[0].heading.labels)], unsure
    if choice.has_both_labels:
        raise several(contents, [each.index for each in named])
    return _labelled(choice, named), unsure


def _labelled(choice: Choice, columns: list[Column]) -> list[ValueColumn]:
    pieces = {each.index: each.pieces for each in columns}
    return labelled_columns(choice.contents, pieces, choice.labels, choice.across, whole=not choice.every)


def _as_given(choice: Choice, columns: list[Column]) -> list[ValueColumn]:
    if len(columns) > 1:
        return _labelled(choice, columns)
    only = columns[0]
    is_item = not only.heading.bare and "commodity" not in choice.labels and only.names_goods
    return [ValueColumn(only.index, only.heading.labels | ({"commodity": only.heading.name} if is_item else {}))]


def _role(column: Column) -> str | None:
    header = column.contents.table.header
    found = synonyms().match(header.names[column.index], header.tags[column.index])
    return found[0] if found else None


def _is_plain_price(column: Column) -> bool:
    """Whether its header names no market or commodity, as "Retail price", "Mean" and "Value" do not."""
    if column.heading.bare and column.heading.says_price:
        return True
    if _role(column) == "price" and len(column.pieces) == 1:
        return column.contents.holds_numbers(column.index)
    bare = bool(column.header) and column.heading.bare
    return bare and column.contents.holds_numbers(column.index) and not _is_no_amount(column)


def _is_long(choice: Choice, plain: list[Column], named: list[Column]) -> bool:
    """Whether the plain columns are the prices, and not a mean or a dollar rate beside those of a wide table."""
    if not plain or choice.across:
        return False
    if choice.has_both_labels or len(named) < 2:
        return True
    if all(each.heading.statistic for each in plain):
        # A mean lies among the columns that it is the mean of.
        return not any(_are_alike(each, named, _LIKE_SIZE) for each in plain)
    goods = [each for each in named if each.names_goods]
    if len(goods) < 2 or "commodity" in choice.labels:
        return True
    if any(each.heading.says_price or _role(each) for each in plain) and not choice.every:
        raise InputError(
            f"{choice.contents.table.name}: is {quoted(plain[0].header)} the price, or are {_headers(goods)}? "
            f"Say which with {_answer(plain[:1])} or {keyword(column={'commodity': '*'})}."
        )
    return False


def _refuse_takings(choice: Choice, plain: list[Column]) -> None:
    """In a table of trade, the value beside a quantity is what all of it fetched."""
    table = choice.contents.table
    amounts = [name for name in table.header.names if mentions(name, "amount_traded")]
    if amounts and all(mentions(each.header, "takings") and not each.heading.says_price for each in plain):
        raise InputError(
            f"{table.name}: is {quoted(plain[0].header)} a price, or the worth of all of {quoted(amounts[0])}? "
            f"If it is a price, add {_answer(plain[:1])}. If not, add a column named price: the one over the other."
        )


def _rivals(choice: Choice, column: Column, plain: list[Column]) -> bool:
    """Whether a column beside the price of a long table may hold other prices."""
    if column.shows_money or (column.names_goods and "commodity" not in choice.labels):
        return True
    return not choice.has_both_labels and bool(column.size) and _are_alike(column, plain, _LIKE_SIZE)


def _best_per_type(choice: Choice, plain: list[Column]) -> list[ValueColumn]:
    def rank(column: Column) -> tuple[bool, bool, int, bool, bool]:
        heading = column.heading
        dollars = heading.currency in _DOLLARS
        return heading.is_extreme, dollars, heading.statistic_rank, not heading.says_price, bool(heading.labels)

    types: dict[str | None, list[Column]] = {}
    for column in sorted(plain, key=rank):
        types.setdefault(column.heading.price_type, []).append(column)
    if len(types) > 1 and None in types and rank(types[None][0])[:4] != (False, False, -1, False):
        del types[None]
    chosen = []
    for best, *others in types.values():
        ties = [each for each in others if rank(each) == rank(best)]
        # The same price in two units or currencies is two series; anything else leaves a doubt.
        distinct = len({tuple(each.heading.labels.items()) for each in [best, *ties]}) > len(ties)
        if best.heading.is_extreme or not distinct:
            raise several(choice.contents, [each.index for each in [best, *others]])
        chosen += [best, *ties]
    return [ValueColumn(each.index, each.heading.labels) for each in plain if each in chosen]


def _without_other_figures(choice: Choice, columns: list[Column]) -> list[Column]:
    """The columns that neither their headers nor their cells show to be something else."""
    all_words = {words(each.heading.name) for each in columns}
    prefixes = word_list("columns", "session_prefix")
    place = next((choice.labels[role] for role in ("market", "district", "region") if role in choice.labels), None)

    codes = {each for each in columns if re.fullmatch("[A-Z]{2}", each.header)}
    states = codes if len(codes) >= _FEWEST_STATES else set()  # among them, ID is Idaho and NO is Norway

    def by_header(column: Column) -> bool:
        own = words(column.heading.name)
        if not own or (own[0] in prefixes and own[1:] in all_words):
            return True
        return column.heading.is_other or (column.is_only_a_name and column.heading.is_circumstance)

    def by_pattern(column: Column) -> bool:
        return column.is_only_a_name and (
            evidence.follows_calendar(column, choice.date)
            or evidence.counts_up(column)
            or evidence.describes_place(column, place)
        )

    left = [each for each in columns if (each in states or not by_header(each)) and not _is_no_amount(each)]
    return [each for each in left if not by_pattern(each)] or left


def _is_no_amount(column: Column) -> bool:
    return evidence.holds_answers(column) or evidence.holds_changes(column)


def _price_indices(columns: list[Column], named: list[Column]) -> list[Column]:
    """A table of price indices, or one whose headline index stands before parts of its size that name no money."""
    indices = [each for each in columns if each.heading.is_price_index and not _is_no_amount(each)]
    if not indices or any(each.shows_money or each.heading.unit for each in named):
        return []
    if not named:
        return [each for each in indices if each.heading.says_price]
    is_headline = indices[0].index < named[0].index and all(_are_alike(each, indices, _LIKE_SIZE) for each in named)
    return [each for each in columns if each in indices or each in named] if is_headline else []


def _with_evidence(choice: Choice, named: list[Column]) -> list[Column]:
    """Where a table marks its prices, an unmarked column needs evidence of its own. Else they stand together."""
    marked = [each for each in named if each.shows_money]
    unmarked = [each for each in named if not each.shows_money]
    if any(each.heading.says_price for each in marked) or 2 * len(marked) >= len(named) > 0:
        taken = marked + [each for each in unmarked if _is_other_goods(each, marked)]
        from_form = all(each.is_form_field for each in marked)
        unknown = [] if from_form else [each for each in unmarked if not each.names_goods]
        doubts = [each for each in unknown if _are_alike(each, taken, _LIKE_SIZE)]
    else:
        doubts = _odd_ones(choice, named)
        taken = [each for each in named if each not in doubts]
    both = sorted([*taken, *doubts], key=lambda each: each.index)
    if doubts and choice.across is None:
        raise _question(choice, doubts, both)
    return both


def _is_other_goods(column: Column, marked: list[Column]) -> bool:
    """Beside "Rice price", "Beans" is a price, and "Rice sold" or fuel_source is not. A rate cannot say price."""
    if kind_of(column.heading.name, None, None) in ("wage", "exchange rate"):
        return True
    one_name = not column.is_form_field or not any(each.is_form_field for each in marked)
    return column.names_goods and one_name and not column.heading.may_count and not _is_about(column, marked)


def _is_about(column: Column, prices: list[Column]) -> bool:
    own = set(words(column.heading.name))
    return any(each is not column and set() < set(each.heading.subject) <= own for each in prices)


def _odd_ones(choice: Choice, named: list[Column]) -> list[Column]:
    """The columns with nothing of their own to show, for which the others do not vouch either."""
    unknown = [each for each in named if each.is_only_a_name]
    if len(named) == 1:
        title = describe(f"{choice.contents.table.stem} {choice.contents.table.sheet}")
        priced = title.says_price or choice.labels.keys() & {"currency", "price_type"}
        return unknown if "commodity" in choice.labels and not priced else []
    unknown = [each for each in unknown if not is_country(each.heading.name)]  # each has its own currency
    odd = _of_other_size(unknown, named) if "commodity" in choice.labels else []
    if len(named) <= _MOST_COMPARED:
        longer = [each for each in named if not each.shows_money and _is_about(each, named)]
        odd += [each for each in unknown + longer if _seems_a_count(choice, each, named)]
        odd += [each for each in longer if _seems_smoothed(choice, each, named)]
    counts = [each for each in named if each.heading.may_count and not each.shows_money]
    odd += counts if len(counts) < len(named) else []
    return [each for each in named if each in odd]


def _seems_smoothed(choice: Choice, column: Column, named: list[Column]) -> bool:
    return any(evidence.smooths(column, each, choice.labels.values()) for each in named if _is_about(column, [each]))


def _of_other_size(columns: list[Column], markets: list[Column]) -> list[Column]:
    """Markets price the same goods alike."""
    sized = sorted((each for each in markets if each.size), key=lambda each: each.size or 0)
    middle = sized[len(sized) // 2 :][:1]
    return [each for each in columns if middle and not _are_alike(each, middle, _UNLIKE_SIZE)]


def _seems_a_count(choice: Choice, column: Column, named: list[Column]) -> bool:
    """Whole numbers that are far smaller than the rest, far from those with decimals, or far less steady."""
    if not column.is_whole:
        return False
    others = [each for each in named if each is not column and each.size]
    finer = [each for each in others if not (each.is_one_digit if column.is_one_digit else each.is_whole)]
    if finer and not _are_alike(column, finer, _UNLIKE_SIZE):
        return True
    own = evidence.usual_move(column, choice.labels.values()) or 0
    moves = (evidence.usual_move(each, choice.labels.values()) for each in others)
    return own > _RESTLESS and any(move and own > _STEADIER * move for move in moves)


def _are_alike(column: Column, others: list[Column], times: float) -> bool:
    """Whether its numbers are within so many times of another column's. Without numbers, they may be."""
    size = column.size
    return size is None or any(each.size is None or 1 / times < size / each.size < times for each in others)


def _one_per_subject(choice: Choice, named: list[Column]) -> list[Column]:
    """Of a commodity's low, mean and high, the mean."""
    subjects: dict[tuple[object, ...], list[Column]] = {}
    for each in named:
        subjects.setdefault((each.heading.subject, *each.heading.labels.items()), []).append(each)
    passed: set[int] = set()
    for group in subjects.values():
        best = min(group, key=lambda each: each.heading.statistic_rank).heading
        if best.is_extreme and len(group) > 1:
            ends = [[each for each in named if each.heading.statistic == end.heading.statistic] for end in group[:2]]
            keep = [_ignoring(choice, end) for end in ends[::-1]]
            raise InputError(
                f"{choice.contents.table.name}: it is not clear which of {_headers(group)} is the price. "
                f"Say which with {keep[0]} or {keep[1]}."
            )
        passed |= {each.index for each in group if each.heading.statistic_rank > best.statistic_rank}
    return [each for each in named if each.index not in passed]


def _may_be_price(choice: Choice, column: Column, prices: list[Column]) -> bool:
    """Whether a column was left out on less than proof."""
    if not column.numbers or _is_no_amount(column) or evidence.follows_calendar(column, choice.date):
        return False
    if not column.header:
        return not evidence.counts_up(column)
    if column.is_form_field and any(each.shows_money for each in prices):
        return column.shows_money or (column.names_goods and not column.heading.is_other)
    return column.heading.has_own_name and not mentions(column.header, "index") and not _is_about(column, prices)


def _question(choice: Choice, doubts: list[Column], all_: list[Column]) -> InputError:
    table = choice.contents.table
    if choice.has_both_labels and len(all_) > 1:
        return several(choice.contents, [each.index for each in all_])
    if len(all_) == 1:
        answers = f"If so, add {_answer(all_)}."
    else:
        roles = _labelled(choice, all_)[all_.index(doubts[0])].labels
        role = next((each for each in ("market", "country", "commodity", "variety") if each in roles), "commodity")
        answers = f"If so, add {keyword(column={role: '*'})}. If not, add {_ignoring(choice, doubts)}."
    return InputError(f"{table.name}: are there prices under {_headers(doubts)}? {answers}")


def _headers(columns: list[Column]) -> str:
    return listed([each.header or f"column {each.index + 1}" for each in columns])


def _answer(columns: list[Column]) -> str:
    return keyword(column={"price": ",".join(each.contents.handle(each.index) for each in columns)})


def _ignoring(choice: Choice, columns: list[Column]) -> str:
    """The option replaces an earlier one, so it names those columns again."""
    handles = (choice.contents.handle(index) for index in [*choice.ignored, *(each.index for each in columns)])
    return keyword(column={"ignore": ",".join(dict.fromkeys(handles))})
