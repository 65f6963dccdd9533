"""What the name of a file or sheet says about its prices."""

import re

from pricevane.prices.countries import look_up
from pricevane.prices.reading.kinds import names_commodity
from pricevane.prices.reading.measures import is_unit
from pricevane.prices.reading.vocabulary import word_list
from pricevane.tables.spellings import month_number, readings
from pricevane.tables.table import Table
from pricevane.tables.text import fold, words

_LONGEST_COUNTRY = 8  # words
_WFP_NAME = r"\bwfp (?:food |market )*prices ([a-z]{3})\b"
_YEAR = r"(?<!\d)(?:19|20)\d\d(?!\d)"
_DATE = rf"(?:\d\d?[ .-])?[^\W\d]{{3,}}[ .,-]*{_YEAR}|{_YEAR}[ .-]\d\d(?:[ .-]\d\d)?(?!\d)"
_GENERIC = r"data|export|table|sheet|feuil|hoja|copy|monthly|weekly|daily|q"


def plain_name(name: str) -> str:
    """The name without dates and generic words, so that "maize_prices_2023" and "maize 2024" agree."""
    tokens = [each for each in re.findall(r"[^\W\d_]+", name) if fold(each) not in word_list("columns", "price")]
    return " ".join(each for each in tokens if not re.fullmatch(_GENERIC, fold(each)) and not month_number(each))


def own_name(table: Table) -> str:
    """The name that is likeliest to say what a table prices: its sheet's, or else its file's."""
    sheet, file = plain_name(table.sheet or ""), plain_name(table.stem)
    return sheet if names_commodity(sheet) or not file else file


def date_in_name(table: Table) -> dict[str, str]:
    """The date, or else the year, that the name of the table's sheet or file gives."""
    for name in (table.sheet or "", table.stem):
        dates = [text for text in re.findall(rf"(?=\b({_DATE}))", name.replace("_", " ")) if "any" in readings(text)]
        years = re.findall(rf"{_YEAR}(?:-\d\d(?!\d))?", name)
        if len(years) == 1:
            return {"date": dates[0]} if dates else {"year": years[0]}
    return {}


def is_country(text: str) -> bool:
    """Two letters do not count: they are as often a state or a province."""
    return len("".join(words(text))) > 2 and look_up(text) is not None


def country_in(stem: str) -> str | None:
    """The ISO code of the country in a file's name: spelled out anywhere, or as a code at the end or in WFP's place."""
    tokens = [token for token in words(stem) if not token.isdigit()]
    if (code := re.search(_WFP_NAME, " ".join(tokens))) and (country := look_up(code[1])):
        return country.iso3
    for length in range(min(len(tokens), _LONGEST_COUNTRY), 0, -1):
        for start in range(len(tokens) - length + 1):
            name = "".join(tokens[start : start + length])
            # "mar" is a month before it is Morocco, and "ton" a unit before it is Tonga.
            is_code = len(name) == 3 and start == len(tokens) - 1 and not month_number(name) and not is_unit(name)
            if (is_code or len(name) > 3) and (country := look_up(name)):
                return country.iso3
    return None


def countries_in(stems: list[str]) -> list[str | None]:
    """As `country_in`, but prices_ago beside prices_ken is Angola too: their names differ only by a country's code."""
    found = [country_in(stem) for stem in stems]
    tokens = [[token for token in words(stem) if not token.isdigit()] or [""] for stem in stems]
    frames = {tuple(each[:-1]) for each, code in zip(tokens, found, strict=True) if code == each[-1].upper()}
    for number, (*frame, last) in enumerate(tokens):
        if not found[number] and tuple(frame) in frames and is_country(last) and (country := look_up(last)):
            found[number] = country.iso3
    return found
