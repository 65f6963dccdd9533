"""From a country as a user names it to its ISO codes, and to WFP's data set on HDX."""

import difflib

from pricevane.errors import InputError
from pricevane.prices import countries
from pricevane.tables.text import words


class Country(countries.Country):
    @property
    def dataset(self) -> str:
        return f"wfp-food-prices-for-{self.slug}"


def find_country(name: str) -> Country:
    """By its English name or ISO code, whatever the case and accents."""
    if country := countries.look_up(name):
        return Country(country.iso2, country.iso3, country.slug)
    names = [each for each in countries.spellings() if len(each) > 3]
    close = difflib.get_close_matches("-".join(words(name)), names, 1, 0.75)
    example = close[0].replace("-", " ").title() if close else "Uganda or UGA"
    raise InputError(f'The country "{name}" is not known. Give its English name or ISO code, such as {example}.')
