"""Whether two spellings name the same series, where there are no prices to judge by."""

import re
import unicodedata
from collections.abc import Sequence

import polars as pl

from pricevane.prices.schema import KEY
from pricevane.tables.text import ACCENTS, folded_hash

_SYMBOLS = ("unit", "currency")  # mL and KSh are no codes


def same_form(one: str, other: str, role: str) -> bool:
    """Whether two labels that are equal once `folded` differ only as people's typing does.

    People leave out all accents, but do not swap one for another: Cá is fish and Cà aubergine. They change the case
    of a word, but aB3x and Ab3X are codes.
    """
    accents, others = _accents(one), _accents(other)
    if accents and others and accents != others:
        return False
    if role in _SYMBOLS or _letters(one) == _letters(other):
        return True
    odd = [_odd_words(one), _odd_words(other)]
    return not all(odd) and not re.search(r"\d", "".join(odd[0] + odd[1]))


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, unicodedata.normalize("NFKD", text)))


def _accents(text: str) -> list[tuple[int, str]]:
    """Each accent, and how many letters stand before it."""
    text = unicodedata.normalize("NFKD", text)
    return [(len(_letters(text[: found.start()])), found[0]) for found in re.finditer(ACCENTS, text)]


def _odd_words(text: str) -> list[str]:
    """The words that are neither in one case nor capitalised."""
    found = ((word, _letters(word)) for word in re.findall(r"[^\W_]+", unicodedata.normalize("NFC", text)))
    return [word for word, letters in found if letters not in (letters.lower(), letters.upper(), letters.capitalize())]


def match_series(labels: pl.DataFrame, known: pl.DataFrame, roles: Sequence[str] = KEY) -> pl.Series:
    """For each row of `labels`, the position of the same series in `known`, or null.

    The same spelling matches first. Another spelling matches a series that is still free, if they have the `same_form`
    and neither has a rival. So series that one reading kept apart never match the same one.
    """
    roles = list(roles)
    wanted, offered = (frame.select(pl.col(roles).cast(pl.String).fill_null("")) for frame in (labels, known))
    offered = offered.with_row_index("position").unique(roles, keep="first")
    exact = wanted.join(offered, on=roles, how="left", maintain_order="left")["position"]
    if not exact.has_nulls():
        return exact
    left = wanted.filter(exact.is_null()).unique().with_columns(folded=folded_hash(roles))
    free = offered.join(wanted, on=roles, how="anti").with_columns(folded=folded_hash(roles))
    pairs = left.join(free, on="folded", suffix=" known")
    distance = pl.lit(0)
    for role in roles:
        spellings = pairs.select(role, f"{role} known").unique()
        judged = [(same_form(one, other, role), _accents(one) != _accents(other)) for one, other in spellings.rows()]
        verdicts = pl.DataFrame(judged, schema={"same": pl.Boolean, f"{role} bare": pl.Boolean}, orient="row")
        pairs = pairs.join(spellings.hstack(verdicts), on=spellings.columns).filter("same").drop("same")
        distance += pl.col(f"{role} bare")
    # Between Bo and Bò, BO is the first.
    pairs = pairs.filter(distance == distance.min().over(roles)).filter(distance == distance.min().over("position"))
    pairs = pairs.filter(pl.struct(roles).is_unique(), pl.col("position").is_unique())
    return exact.fill_null(wanted.join(pairs, on=roles, how="left", maintain_order="left")["position"])
