"""The language packs as one table of phrases, and the quick tests that spare most texts any further work."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import polars as pl

from pricevane.errors import InputError
from pricevane.posts.quotes.shapes import CODES, WORD_CLASSES
from pricevane.text.languages import Pack, PackSources, packs_from
from pricevane.text.reading.search import any_word

# Links, handles and dates stay whole, so that nothing inside them is read.
TOKEN = (
    r"https?://[^ \n]+|@[a-z_][a-z0-9_]*|[0-9]{1,4}[/-][0-9]{1,2}[/-](?:20)?[0-9]{2}(?-u:\b)|[0-9]+(?:[.,][0-9]+)*"
    r"|\pL[\pL\pM]*(?:'\pL+)?|\.\.\.|[-.!?,;:()/%=@&~|\n\p{Sc}]"
)
_SAME = {"\u2019": "'", "\u2013": "-", "\u2014": "-", "\u2212": "-", "\u2026": "...", "\\n": "\n", "\u20a8": "rs"}
_SAME |= {"½": " 1/2 ", "¼": " 1/4 ", "¾": " 3/4 "}
_MARKS = {"stop": ".!?", "comma": ",", "semicolon": ";|\n", "open": "(", "close": ")", "cut": ["..."], "dash": "-~"}
_PLAIN_TABLES = {"grades": "grade", "kinds": "kind", "containers": "container", "currencies": "currency"}
_NUMBER_TABLES = {"numbers": "numeral", "scales": "scale", "leading_scales": "leading_scale"}
# Roles that the rules see as another class. A token's `key` still tells them apart.
_SHARED_CLASSES = {"neutral": "word", "present": "is", "condition": "future"}
_KEYS = {
    *_PLAIN_TABLES,
    *_NUMBER_TABLES,
    *("commodities", "varieties", "cents", "units", "per_units", "months", "words", "places", "place_spellings"),
    *("usual_units", "usual_prices", "currency", "count_follows_unit", "raw_crops", "news"),
}


class _Entry(NamedTuple):
    """A phrase's class and meaning. A food's `detail` is its variety, and a place's is the currency used there."""

    phrase: str
    name: str
    key: str | None = None
    detail: str | None = None
    value: float | None = None


@dataclass(frozen=True)
class Lexicon:
    """Everything that the packs say about prices.

    entries: one row for each phrase, its tokens joined by "_".
    phrases: how to join the tokens of longer phrases, the longest first.
    numerals: each number word's class and value.
    usual_prices: by currency, then by commodity or "any", the lowest and highest price of one usual unit.
    food: words of which every text with a quotation has one.
    amount: a regular expression that every such text matches.
    """

    entries: pl.DataFrame
    phrases: dict[str, str]
    numerals: dict[str, tuple[str, float]]
    usual_prices: dict[str, dict[str, tuple[float, float]]]
    raw_crops: list[str]
    food: list[str]
    amount: str


def split(texts: pl.Series) -> pl.Series:
    plain = texts.str.to_lowercase().str.replace_many(_SAME).str.replace_all(r"'s(?-u:\b)", "")
    return plain.str.extract_all(TOKEN)


@lru_cache(maxsize=8)
def load_lexicon(sources: PackSources = ()) -> Lexicon:
    """`sources` is what `languages.pack_sources` gives for the user's own packs."""
    rows: list[tuple[Any, ...]] = []
    usual: dict[str, dict[str, tuple[float, float]]] = {}
    packs = packs_from(sources)
    for code, pack in packs.items():
        try:
            units = {food: unit for unit, foods in pack.get("usual_units", {}).items() for food in _texts(foods)}
            language = (str(pack.get("currency", "")), bool(pack.get("count_follows_unit")))
            rows += [(*each, CODES[each.name], units.get(each.key or "", "kg"), *language) for each in _entries(pack)]
            for currency, ranges in pack.get("usual_prices", {}).items():
                usual.setdefault(currency, {}).update({food: (float(a), float(b)) for food, (a, b) in ranges.items()})
        except (AttributeError, TypeError, ValueError) as error:
            files = ", ".join(name for name, _ in sources)
            raise InputError(
                f'{files}, language "{code}": {error}. docs/reference/quotes.md gives the format.'
            ) from error
    rows += [(mark, name, None, None, None, CODES[name], None, "", False) for name in _MARKS for mark in _MARKS[name]]
    schema: dict[str, Any] = dict.fromkeys(_Entry._fields, pl.String) | {"value": pl.Float64, "code": pl.UInt8}
    schema |= {"usual_unit": pl.String, "home": pl.String, "count_follows": pl.Boolean}
    entries = pl.DataFrame(rows, schema=schema, orient="row")
    entries = entries.with_columns(word=split(entries["phrase"]).list.join("_")).filter(pl.col("word") != "")
    # Where two tables claim a phrase, a food wins, so that a user can turn any other good into one.
    entries = entries.sort(pl.col("name") == "food", maintain_order=True).unique(
        "word", keep="last", maintain_order=True
    )

    long = sorted((word for word in entries["word"] if "_" in word), key=len, reverse=True)
    numerals = (
        entries.filter(pl.col("name").is_in(list(_NUMBER_TABLES.values()))).select("word", "name", "value").rows()
    )
    return Lexicon(
        entries,
        {f" {word.replace('_', '  ')} ": f" {word} " for word in long},
        {word: (name, value) for word, name, value in numerals},
        usual,
        [crop for pack in packs.values() for crop in pack.get("raw_crops", [])],
        _key_words(entries, "food"),
        _amount_pattern(entries),
    )


def _key_words(entries: pl.DataFrame, *names: str) -> list[str]:
    """As few words as will do, such that each phrase of these classes has one of them."""
    phrases = [phrase.split("_") for phrase in entries.filter(pl.col("name").is_in(names))["word"]]
    single = {words[0] for words in phrases if len(words) == 1}
    return sorted(single | {max(words, key=len) for words in phrases if not single.intersection(words)})


def _amount_pattern(entries: pl.DataFrame) -> str:
    def words(*names: str) -> str:
        return any_word(_key_words(entries, *names))

    scales = entries.filter((pl.col("word").str.len_chars() > 1) & (pl.col("value") >= 100))
    endings = "|".join(map(re.escape, _key_words(entries, "scale", "per", "a", "unit", "per_unit")))
    verb = rf" ?(?:{words('is', 'now')}|[:=])"
    choices = (
        any_word(word for word in _key_words(entries, "currency") if word != "/"),  # every link has a slash
        any_word(_key_words(scales, *_NUMBER_TABLES.values())),
        rf"[0-9] ?(?i:{endings})(?:[^a-z]|$)|[0-9] ?/",
        # A large number that is no year, or a small one just after a word such as "price" or "kilo".
        r"[0-9][.,][0-9]{3}|(?-u:\b)(?:[0-9]{5,7}|[3-9][0-9]{3}|1[0-8][0-9]{2}|2[1-9][0-9]{2}|[12][09][05]0)(?-u:\b)",
        rf"(?:{words('price')}{verb}|{words('unit', 'per_unit', 'container')})(?:{verb})* ?[0-9]{{2,3}}(?-u:\b)",
    )
    return "|".join(choices)


def _texts(given: object) -> list[str]:
    if not isinstance(given, list) or not all(isinstance(each, str) for each in given):
        raise ValueError(f"{given!r} is not a list of words in quotes")
    return given


def _entries(pack: Pack) -> Iterator[_Entry]:
    unknown = [*(pack.keys() - _KEYS), *(f"words.{name}" for name in pack.get("words", {}).keys() - set(WORD_CLASSES))]
    if unknown:
        raise ValueError(f"a pack has nothing named {min(unknown)}")

    def lists(table: Pack) -> Iterator[tuple[str, str]]:
        return ((key, phrase) for key, phrases in table.items() for phrase in _texts(phrases))

    for name, phrase in lists(pack.get("words", {})):
        yield _Entry(phrase, _SHARED_CLASSES.get(name, name), name)
    for table, name in _PLAIN_TABLES.items():
        yield from (_Entry(phrase, name, key, value=1) for key, phrase in lists(pack.get(table, {})))
    yield from (_Entry(phrase, "currency", key, value=0.01) for key, phrase in lists(pack.get("cents", {})))
    yield from (_Entry(phrase, "month", value=int(key)) for key, phrase in lists(pack.get("months", {})))
    for table, name in _NUMBER_TABLES.items():
        yield from (_Entry(phrase, name, value=float(value)) for phrase, value in pack.get(table, {}).items())
    for table, name in (("units", "unit"), ("per_units", "per_unit")):
        for unit, sizes in pack.get(table, {}).items():
            if not all(0 < float(size) < float("inf") for size in sizes):
                raise ValueError(f"each size in {table}.{unit} must be above 0")
            yield from (_Entry(phrase, name, unit, value=float(size)) for size, phrase in lists(sizes))
    for currency, place in lists(pack.get("places", {})):
        spellings = _texts(pack.get("place_spellings", {}).get(place, []))
        yield from (_Entry(phrase, "place", place, currency) for phrase in [place, *spellings])
    yield from (_Entry(phrase, "food", food) for food, phrase in lists(pack.get("commodities", {})))
    for food, varieties in pack.get("varieties", {}).items():
        yield from (_Entry(phrase, "food", food, variety) for variety, phrase in lists(varieties))
