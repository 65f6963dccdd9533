"""Finding the few texts that use certain words, at the speed of one scan."""

import re
from collections.abc import Iterable

import polars as pl

_LONG = 5  # letters; a shorter word is too often the end of another, as rice is of price


def any_word(words: Iterable[str]) -> str:
    """A regular expression that matches wherever one of the words stands, in any case, and in few other places.

    Without Unicode's rules for words, it is far faster.
    """
    lower = {word.lower() for word in words}
    plain = sorted(word for word in lower if re.fullmatch("[a-z]+", word))
    others = lower.difference(plain)
    forms = [word if len(word) >= _LONG else rf"(?:\b|[0-9_]){word}" for word in plain]
    choices = [rf"(?i-u:(?:{'|'.join(forms)})(?:\b|[0-9_]))"] if forms else []
    return "(?:" + "|".join([*choices, *(f"(?i:{re.escape(word)})" for word in sorted(others))]) + ")"


def mentioning(texts: pl.DataFrame, pattern: str) -> pl.Series:
    """Whether each row's text or title matches a regular expression."""
    found = texts["text"].str.contains(pattern)
    if texts["title"].null_count() < texts.height:
        found |= texts["title"].str.contains(pattern)
    return found.fill_null(False)
