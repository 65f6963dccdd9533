"""The word lists in this folder's data files."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

from pricevane.tables.columns import Synonyms
from pricevane.tables.text import words


@cache
def data_file(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath(f"{name}.toml").read_text("utf-8"))


@cache
def word_list(file: str, name: str) -> dict[str, int]:
    """The words of one list, each with its place in it."""
    return {word: place for place, word in enumerate(data_file(file)["words"][name].split())}


def role_names(section: str) -> dict[str, list[str]]:
    return {role: list(map(str.strip, names.split(","))) for role, names in data_file("columns")[section].items()}


@cache
def synonyms(section: str = "roles") -> Synonyms:
    return Synonyms(role_names(section))


@cache
def phrases(name: str) -> re.Pattern[str]:
    """Finds the phrases of one list in a text's `words`, joined by spaces."""
    each = (" ".join(words(phrase)) for phrase in data_file("columns")["phrases"][name].split(","))
    return re.compile(rf"(?<!\S)(?:{'|'.join(sorted(each, key=len, reverse=True))})(?!\S)")


def mentions(text: str, name: str) -> bool:
    return bool(phrases(name).search(spaced(text)))


def spaced(text: str) -> str:
    """A header's words, also where only capitals part them, as in SubmissionDate."""
    return " ".join(words(re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", text)))
