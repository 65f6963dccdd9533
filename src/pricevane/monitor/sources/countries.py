"""From a country as a user names it to its ISO codes, and to WFP's data set on HDX."""

import difflib

from pricevane.errors import InputError
from pricevane.prices import countries
from pricevane.tables.text import words


def find_country(name: str) -> countries.Country:
    """By its English name or ISO code, whatever the case and accents."""
    if country := countries.look_up(name):
        return country
    names = [each for each in countries.spellings() if len(each) > 3]
    close = difflib.get_close_matches("-".join(words(name)), names, 1, 0.75)
    example = close[0].replace("-", " ").title() if close else "Uganda or UGA"
    raise InputError(f'The country "{name}" is not known. Give its English name or ISO code, such as {example}.')


def wfp_dataset(name: str) -> str:
    return f"wfp-food-prices-for-{find_country(name).slug}"
