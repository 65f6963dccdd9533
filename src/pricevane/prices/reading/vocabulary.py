"""The word lists in this folder's data files."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

from pricevane.tables.columns import Synonyms


@cache
def data_file(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath(f"{name}.toml").read_text("utf-8"))


@cache
def word_list(file: str, name: str) -> dict[str, int]:
    """The words of one list, each with its place in it."""
    return {word: place for place, word in enumerate(data_file(file)["words"][name].split())}


@cache
def synonyms(section: str = "roles") -> Synonyms:
    return Synonyms({role: map(str.strip, names.split(",")) for role, names in data_file("columns")[section].items()})
