"""From a country as a user names it to its ISO codes, and to WFP's data set on HDX."""

import difflib
import re
import unicodedata
from dataclasses import dataclass
from functools import cache

from pricevane.errors import InputError

# Where ISO's names are not enough: HDX's name for the country, which is the UN's, and then others in use.
_NAMES = {
    "CAF": ["central-african-republic", "car"],
    "CIV": ["cote-d-ivoire", "cote-divoire", "ivory-coast"],
    "COD": ["democratic-republic-of-the-congo", "democratic-republic-of-congo", "dr-congo", "drc", "congo-kinshasa"],
    "COG": ["congo", "republic-of-congo", "congo-brazzaville"],
    "CPV": ["cabo-verde", "cape-verde"],
    "GMB": ["gambia", "the-gambia"],
    "LAO": ["lao-people-s-democratic-republic", "lao-pdr"],
    "MDA": ["republic-of-moldova"],
    "MMR": ["myanmar", "burma"],
    "PSE": ["state-of-palestine", "palestine"],
    "RUS": ["russian-federation", "russia"],
    "SWZ": ["eswatini", "swaziland"],
    "TLS": ["timor-leste", "east-timor"],
    "TUR": ["turkiye", "turkey"],
    "TZA": ["united-republic-of-tanzania"],
}


@dataclass(frozen=True)
class Country:
    iso2: str
    iso3: str
    slug: str

    @property
    def dataset(self) -> str:
        return f"wfp-food-prices-for-{self.slug}"


def find_country(name: str) -> Country:
    """By its English name or ISO code, whatever the case and accents."""
    if country := _countries().get(_slug(name)):
        return country
    close = difflib.get_close_matches(_slug(name), [each for each in _countries() if len(each) > 3], 1, 0.75)
    example = close[0].replace("-", " ").title() if close else "Uganda or UGA"
    raise InputError(f'The country "{name}" is not known. Give its English name or ISO code, such as {example}.')


def _slug(name: str) -> str:
    plain = "".join(each for each in unicodedata.normalize("NFKD", name) if not unicodedata.combining(each))
    return "-".join(re.findall(r"[a-z]+", plain.lower()))


@cache
def _countries() -> dict[str, Country]:
    import pycountry

    countries: dict[str, Country] = {}
    for each in pycountry.countries:
        listed = (getattr(each, field, "") for field in ("name", "common_name", "official_name", "alpha_2", "alpha_3"))
        names = [*_NAMES.get(each.alpha_3, []), *map(_slug, filter(None, listed))]
        countries |= dict.fromkeys(names, Country(each.alpha_2, each.alpha_3, names[0]))
    return countries
