"""What the name of a file or sheet says about its prices."""

import re
from functools import cache

from pricevane.prices.reading.kinds import names_commodity
from pricevane.prices.reading.vocabulary import word_list
from pricevane.tables.spellings import month_number
from pricevane.tables.table import Table
from pricevane.tables.text import fold, words

_GENERIC = r"data|export|table|sheet|feuil|hoja|copy|monthly|weekly|daily|q"


def plain_name(name: str) -> str:
    """The name without dates and generic words, so that "maize_prices_2023" and "maize 2024" agree."""
    tokens = re.findall(r"[^\W\d_]+", name)
    generic = word_list("columns", "price")
    kept = (
        token
        for token in tokens
        if fold(token) not in generic and not re.fullmatch(_GENERIC, fold(token)) and not month_number(token)
    )
    return " ".join(kept)


def own_name(table: Table) -> str:
    """The name that is likeliest to say what a table prices: its sheet's, or else its file's."""
    sheet, file = plain_name(table.sheet or ""), plain_name(table.stem)
    return sheet if names_commodity(sheet) or not file else file


@cache
def _countries() -> dict[str, str]:
    from holidays.registry import COUNTRIES

    return {"".join(words(spelling)): codes[2] for name, codes in COUNTRIES.items() for spelling in (name, *codes[2:])}


def is_country(text: str) -> bool:
    return "".join(words(text)) in _countries()


def country_in(stem: str) -> str | None:
    """The ISO code of the country in a file's name: spelled out anywhere, or as a code at the end."""
    tokens = [token for token in words(stem) if not token.isdigit()]
    for length in (4, 3, 2, 1):
        for start in range(len(tokens) - length + 1):
            name = "".join(tokens[start : start + length])
            is_code = len(name) == 3
            if name in _countries() and (not is_code or (start == len(tokens) - 1 and not month_number(name))):
                return _countries()[name]
    return None
