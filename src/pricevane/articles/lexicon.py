"""The words of the language packs, and finding them in sentences. The longest phrase at each place wins."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import product
from math import prod
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from pricevane.articles.tokens import KIND_BITS, MARK, MIXER, NUMBER, WORD, Hashes, Indices, Tokens, tokenize
from pricevane.errors import InputError
from pricevane.parallel.kernels import kernel
from pricevane.prices.arrays import Mask
from pricevane.tables.text import quoted

BASKETS = ("food", "fuel", "clothing", "housing", "intoxicants", "miscellaneous", "general")
MOST_FORMS = 10_000  # of one entry
_PREFIX, _EMPTY = -1, -2


class Role(IntEnum):
    """What a phrase does in a sentence. Nouns come first, then moves, then marks that may end a clause."""

    PRICE, GOODS, SUPPLY, SHOCK, TRADE, OTHER = range(6)
    MOVE, EASE, CAUSE, LEVEL, DEAR = range(6, 11)
    COMMA, CONTRAST, REASON, STOP = range(11, 15)
    HARM, UNDO, FADE, HALT, NEGATION, DOUBT, PAST, FUTURE = range(15, 23)
    LINK, ORIGIN, PREPOSITION, MONEY, UNIT, QUESTION, COMPANY, NONE = range(23, 31)


# Each list in a pack. A noun's sign is what more of it does to prices; a move's is its direction; a negation's is
# what it multiplies the move by.
LISTS = {
    "prices": (Role.PRICE, 1),
    "commodities": (Role.GOODS, 1),
    "supply": (Role.SUPPLY, -1),
    "shortage": (Role.SHOCK, 1),
    "glut": (Role.SHOCK, -1),
    "demand": (Role.TRADE, 1),
    "inflows": (Role.TRADE, -1),
    "other_subjects": (Role.OTHER, 0),
    "rise": (Role.MOVE, 1),
    "fall": (Role.MOVE, -1),
    "flat": (Role.MOVE, 0),
    "ease": (Role.EASE, -1),
    "raise": (Role.CAUSE, 1),
    "cut": (Role.CAUSE, -1),
    "high": (Role.LEVEL, 1),
    "low": (Role.LEVEL, -1),
    "dear": (Role.DEAR, 1),
    "cheap": (Role.DEAR, -1),
    "harm": (Role.HARM, -1),
    "undo": (Role.UNDO, 0),
    "fade": (Role.FADE, 0),
    "halt": (Role.HALT, -1),
    "negations": (Role.NEGATION, -1),
    "denials": (Role.NEGATION, 0),
    "doubts": (Role.DOUBT, -1),
    "cancellations": (Role.DOUBT, 0),
    "past": (Role.PAST, 0),
    "future": (Role.FUTURE, 0),
    "joins": (Role.COMMA, 0),
    "contrasts": (Role.CONTRAST, 0),
    "reasons": (Role.REASON, 0),
    "links": (Role.LINK, 0),
    "origins": (Role.ORIGIN, 0),
    "prepositions": (Role.PREPOSITION, 0),
    "money": (Role.MONEY, 0),
    "units": (Role.UNIT, 0),
    "companies": (Role.COMPANY, 0),
    "ignore": (Role.NONE, 0),
}
_MARKS = {",": Role.COMMA, ";": Role.STOP, ":": Role.STOP, "?": Role.QUESTION} | dict.fromkeys("%$£€₹₦", Role.MONEY)
# A basket's lists: the role that a phrase gets unless another list gives it one, and its weight as evidence.
BASKET_LISTS = {"goods": (Role.GOODS, 1.0), "topics": (Role.NONE, 1.0), "hints": (Role.NONE, 0.35)}


@dataclass(frozen=True)
class Hits:
    """Phrases found, in reading order. `first` and `past` count the batch's words before its start and its end.

    `runs_on` is 1 where the next word is of no list in the packs, or is only evidence for a basket.
    """

    term: Indices
    sentence: Indices
    first: Indices
    past: Indices
    runs_on: Indices

    def where(self, keep: Mask) -> "Hits":
        return Hits(self.term[keep], self.sentence[keep], self.first[keep], self.past[keep], self.runs_on[keep])


@dataclass(frozen=True)
class Lexicon:
    """Arrays by term, which is one form of a phrase. Forms of one entry share a `word`, named by the first of them."""

    role: NDArray[np.int8]
    sign: NDArray[np.int8]
    basket: NDArray[np.int8]  # a place in BASKETS, or -1
    evidence: NDArray[np.float64]
    word: Indices
    words: list[str]
    abbreviations: Hashes
    keys: Hashes
    terms: Indices

    @classmethod
    def build(cls, packs: Sequence[tuple[str, Mapping[str, Any]]]) -> "Lexicon":
        """From each pack's name and its news section. A later pack overrules an earlier one."""
        entries = [(mark, role, 0, -1, 0.0) for mark, role in _MARKS.items()]
        entries += [entry for name, pack in packs for entry in _entries(name, pack)]
        forms = [_forms(entry[0]) for entry in entries]
        names = [each[0] for each in forms]
        words = {name: number for number, name in enumerate(dict.fromkeys(names))}
        spelled = iter(_spell([form.replace("#", " 0 ") for each in forms for form in each]))
        found: dict[tuple[int, ...], list[Any]] = {}
        for (_, role, sign, basket, evidence), each in zip(entries, forms, strict=True):
            for _ in each:
                term = found.setdefault(next(spelled), [role, sign, -1, 0.0, words[each[0]]])
                if basket >= 0:
                    term[2:4] = basket, evidence
                if basket < 0 or term[0] == Role.NONE:
                    term[0], term[1], term[4] = role, sign, words[each[0]]
        found.pop((), None)
        short = [each for name, pack in packs for each in _phrases(name, "abbreviations", pack)]
        roles, signs, baskets, weights, word = zip(*found.values(), strict=True)
        return cls(
            np.array(roles, np.int8),
            np.array(signs, np.int8),
            np.array(baskets, np.int8),
            np.array(weights),
            np.array(word, np.int32),
            list(words),
            np.array([each[-1] for each in _spell(short) if each], np.uint64),
            *_table(list(found)),
        )

    def find(self, tokens: Tokens) -> Hits:
        topics = (self.role == Role.NONE) & (self.basket >= 0)
        found = np.empty((len(tokens.hashes), 5), np.int32)
        return Hits(*found[: _match(tokens.hashes, tokens.bounds, self.keys, self.terms, topics, found)].T.copy())


def _entries(name: str, pack: Mapping[str, Any]) -> Iterator[tuple[str, Role, int, int, float]]:
    _check_keys(name, pack, [*LISTS, "abbreviations", "baskets"])
    for basket, lists in _check_keys(name, pack.get("baskets", {}), BASKETS).items():
        for key in _check_keys(name, lists, list(BASKET_LISTS)):
            role, evidence = BASKET_LISTS[key]
            yield from ((each, role, 1, BASKETS.index(basket), evidence) for each in _phrases(name, key, lists))
    for key, (role, sign) in LISTS.items():
        yield from ((each, role, sign, -1, 0.0) for each in _phrases(name, key, pack))


def _check_keys(name: str, table: object, known: Sequence[str]) -> Mapping[str, Any]:
    for key in table if isinstance(table, Mapping) else [table]:
        if key not in known or not isinstance(table, Mapping):
            raise InputError(f"{name}: {quoted(key)} has no place there. Use a table with: {', '.join(known)}.")
    return table  # type: ignore[return-value]


def _phrases(name: str, key: str, table: Mapping[str, Any]) -> list[str]:
    phrases = table.get(key, [])
    if not isinstance(phrases, list) or not all(isinstance(each, str) for each in phrases):
        raise InputError(f'{name}: {key} is {quoted(phrases)}. Write it as a list, such as ["one", "another"].')
    return phrases


def _forms(entry: str) -> list[str]:
    """Braces hold alternatives: "dip{,s,ped}" is dip, dips and dipped."""
    parts = [part.split(",") if place % 2 else [part] for place, part in enumerate(re.split(r"[{}]", entry))]
    if prod(map(len, parts)) > MOST_FORMS:
        raise InputError(f"The pack's entry {quoted(entry)} has over {MOST_FORMS:,} forms. Split it.")
    return ["".join(form) for form in product(*parts)]


def _spell(phrases: list[str]) -> list[tuple[int, ...]]:
    """Each phrase's tokens, with every number alike."""
    tokens = tokenize(pl.Series(phrases, dtype=pl.String), np.ones(len(phrases), bool), np.empty(0, np.uint64))
    codes = np.where(tokens.hashes & KIND_BITS == NUMBER, NUMBER, tokens.hashes).tolist()
    spelled: list[tuple[int, ...]] = [()] * len(phrases)
    for text, start, end in zip(tokens.text.tolist(), tokens.bounds.tolist(), tokens.bounds[1:].tolist(), strict=False):
        spelled[text] = tuple(codes[start:end])
    return spelled


def _table(phrases: list[tuple[int, ...]]) -> tuple[Hashes, Indices]:
    """An open-addressed table of the phrases and their beginnings, which lets `_match` stop early."""
    known: dict[int, int] = {}
    mixer = int(MIXER)
    for term, phrase in enumerate(phrases):
        key = 0
        for code in phrase:
            key = (key + code) * mixer % 2**64
            known.setdefault(key, _PREFIX)
        known[key] = term
    size = 4 << len(known).bit_length()
    keys, terms = [0] * size, [_EMPTY] * size
    for key, term in known.items():
        slot = (key >> 32) % size
        while terms[slot] != _EMPTY:
            slot = (slot + 1) % size
        keys[slot], terms[slot] = key, term
    return np.array(keys, np.uint64), np.array(terms, np.int32)


@kernel
def _match(hashes: Hashes, bounds: Indices, keys: Hashes, terms: Indices, topics: Mask, found: Indices) -> int:
    count = words = 0
    mask = len(keys) - 1
    for sentence in range(len(bounds) - 1):
        at, known_to = bounds[sentence], -1
        while at < bounds[sentence + 1]:
            key, term, end = np.uint64(0), -1, at + 1
            for ahead in range(at, bounds[sentence + 1]):
                key = (key + (NUMBER if hashes[ahead] & KIND_BITS == NUMBER else hashes[ahead])) * MIXER
                slot = np.int64(key >> np.uint64(32)) & mask
                while terms[slot] != _EMPTY and keys[slot] != key:
                    slot = (slot + 1) & mask
                if terms[slot] == _EMPTY:
                    break
                if terms[slot] != _PREFIX:
                    term, end = terms[slot], ahead + 1
            first = words
            for place in range(at, end):
                words += hashes[place] & KIND_BITS != MARK
            if at == known_to and hashes[at] & KIND_BITS == WORD and (term < 0 or topics[term]):
                found[count - 1, 4] = 1
            if term >= 0:
                found[count, 0], found[count, 1], found[count, 2], found[count, 3] = term, sentence, first, words
                found[count, 4] = 0
                count, known_to = count + 1, end
            at = end
    return count
