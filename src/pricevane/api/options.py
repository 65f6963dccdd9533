"""The options that every price function takes."""

from collections.abc import Mapping
from datetime import date
from os import PathLike
from typing import TypedDict


class ReadOptions(TypedDict, total=False):
    """How to read a file, where the file itself leaves a doubt."""

    column: Mapping[str, str] | None
    date_order: str | None
    decimal: str | None
    sheet: str | None
    encoding: str | None
    aliases: str | PathLike[str] | None


class CleanOptions(TypedDict, total=False):
    """Which rows count, and at what frequency."""

    as_of: date | str | None
    frequency: str | None
    max_age: int | None
    repair: bool


class PriceOptions(ReadOptions, CleanOptions, total=False):
    """Everything that `clean` takes, and so every function that starts from prices."""
