"""What the name of an index says."""

import re
import tomllib
from collections.abc import Mapping
from importlib.resources import files
from typing import Any

from pricevane.prices.schema import HEADLINE
from pricevane.tables.columns import Synonyms
from pricevane.tables.text import words

NAMES = tomllib.loads(files(__package__).joinpath("names.toml").read_text("utf-8"))
COLUMNS = Synonyms(NAMES["baskets"] | NAMES["roles"])
# The IMF's code for all items is a label only: a column named "t" is something else.
_BASKETS = Synonyms(NAMES["baskets"] | {HEADLINE: [*NAMES["baskets"][HEADLINE], "_T"]})
_INDEX = r"ind(?:ex|ices?|eks)|índice|=\s*100"
_CHANGE = r"%|percent|change|variation|variaci[oó]n|\byoy\b|\bmom\b|\bRCH_"
UNNAMED = 1000  # ranks from here on are of indices without a known name of their own


def basket_of(name: str, declared: Mapping[str, Any]) -> tuple[str, int] | None:
    """A name's basket, and its rank among that basket's names. A layout's word comes first."""
    for basket in (HEADLINE, "food"):
        if basket in declared and words(declared[basket]) == words(name):
            return basket, -1
    return _BASKETS.match(name) or _BASKETS.match(re.sub(r"^\d+\W+", "", name))


def basket_of_only_index(titles: list[str]) -> tuple[str, int]:
    """A table's only index is the headline, unless what is written around it speaks of food alone.

    The last of `titles` is the file's name.
    """
    said = {word for title in titles for word in words(title)}
    of_food = said.intersection(NAMES["words"]["food"]) and said.isdisjoint(NAMES["words"]["not_only_food"])
    basket, rank = ("food", UNNAMED) if of_food else _BASKETS.match(titles[-1]) or (HEADLINE, UNNAMED)
    return basket, UNNAMED + rank


def names_rate(name: str) -> bool:
    """An "Inflation index" is an index, but "Index, % change" is not."""
    changes = re.search(r"(?i)(?:%|percent\w*)\W+change", name)
    return bool(changes or (re.search(rf"(?i){_CHANGE}|inflation|inflasi|inflaci", name) and not names_index(name)))


def names_index(name: str) -> bool:
    return bool(re.search(f"(?i){_INDEX}", name))
