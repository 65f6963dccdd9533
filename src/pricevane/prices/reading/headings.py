"""What the header of a column of numbers says, as in "Retail price (KES/kg)" or "Maize, wholesale"."""

import re
from dataclasses import dataclass, replace

from pricevane.prices.reading.kinds import names_commodity
from pricevane.prices.reading.measures import currency_of, is_unit, split_measure
from pricevane.prices.reading.vocabulary import synonyms, word_list
from pricevane.tables.text import fold, words

_THOUSANDS = r"(?<!\d )['\u2019]?000s?|thousands?|milliers?|miles|ribu(?:an)?"
_SCALE = rf"(?i)(?<![\w.,])(?:({_THOUSANDS})|millions?|millones|juta)\b(?: (?:of|de)\b)?"
_GRADE = r"(?i)\d\s*%|\bno\b\W*\d"  # Milk 2%, Rice No. 1


@dataclass(frozen=True)
class Heading:
    """`name` is what is left once the other fields are taken out; `bare` says that it names no market or commodity."""

    name: str
    bare: bool
    says_price: bool
    statistic: str | None
    price_type: str | None
    currency: str | None
    unit: str | None

    @property
    def labels(self) -> dict[str, str]:
        found = {"price_type": self.price_type, "currency": self.currency, "unit": self.unit}
        return {role: label for role, label in found.items() if label}

    @property
    def is_other(self) -> bool:
        """Whether the column holds a count, a code, an index or the like."""
        name = re.sub(_GRADE, " ", self.name) if names_commodity(self.name) else self.name
        return not self.currency and any(word in word_list("columns", "other") for word in words(name))


def is_known(header: str) -> bool:
    """Whether a cell reads like a price table's header."""
    return synonyms().knows(header) or (len(header) < 60 and (found := describe(header)).bare and found.says_price)


def describe(header: str) -> Heading:
    if scale := re.search(_SCALE, header):
        # Prices stay as written, so the scale belongs to the currency: 1.2 thousand UGX is not 1.2 UGX.
        plain = _describe(header[: scale.start()] + header[scale.end() :])
        if plain.currency:
            return replace(plain, currency=f"{'thousand' if scale[1] else 'million'} {plain.currency}")
    return _describe(header)


def _describe(header: str) -> Heading:
    found: dict[str, str] = {}

    def take_measure(match: re.Match[str]) -> str:
        measure = split_measure(match[1])
        if measure is None or (not measure[0] and not is_unit(measure[1] or "")):
            return match[0]
        found.update({role: label for role, label in zip(("currency", "unit"), measure, strict=True) if label})
        return " "

    def take_word(match: re.Match[str]) -> str:
        word = fold(match[0])
        if word in word_list("columns", "price") and not re.search("(?i)exchange|wage|milling|transport", header):
            found["price"] = word
        elif word in word_list("columns", "price_type"):
            found["price_type"] = match[0].capitalize()
        elif currency := currency_of(match[0], sure=False):
            found["currency"] = currency
        else:
            return match[0]
        return " "

    text = re.sub(r"(?i)(?<=[a-z])(?=price)|(?<=price)(?=[a-rt-z])", " ", header.replace("_", " "))
    text = re.sub(r"(?i)farm[ -]gate", "farmgate", text)
    text = re.sub(r"[(\[]([^()\[\]]+)[)\]]", take_measure, text)
    text = re.sub(r"(?i)((?:/|\b(?:per|par|por)\b)[^/,()]+)$", take_measure, text)
    text = re.sub(r"(?i)us dollars?|[^\W\d_]+\$?|[$€£₹₦]", take_word, text)
    if found.keys() & {"price", "currency"} and "unit" not in found:
        text = re.sub(r"(?i)\b(\d*\s*(?:kg|mt|litre|liter|quintal|tonne))\s*$", take_measure, text)

    fillers, central, extreme = (word_list("columns", each) for each in ("filler", "central", "extreme"))
    left = [word for word in words(text) if word not in fillers or not found]
    statistic = next((word for word in left if word in central or word in extreme), None)
    name = " ".join(re.sub(r"\(\s*\)|\[\s*\]", "", text).split()) if found else header
    if found:
        name = re.sub(r"(\s*,)+", ",", name)
        name = re.sub(r"(?i)^((of|de|du|des|del)\s+)+|(\s+(in|en|au|al|de|unit))+$", "", name.strip(" ,-:/"))
    return Heading(
        name=name.strip(" *"),
        bare=all(word in central or word in extreme for word in left),
        says_price=bool(found.keys() & {"price", "price_type"}),
        statistic=statistic,
        price_type=found.get("price_type"),
        currency=found.get("currency"),
        unit=found.get("unit"),
    )
