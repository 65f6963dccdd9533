"""What the header of a column of numbers says, as in "Retail price (KES/kg)" or "Maize, wholesale"."""

import re
from dataclasses import dataclass, replace

from pricevane.prices.reading.kinds import names_commodity
from pricevane.prices.reading.measures import currency_of, is_unit, split_measure
from pricevane.prices.reading.vocabulary import mentions, phrases, spaced, synonyms, word_list
from pricevane.tables.text import fold, words

_THOUSANDS = r"(?<!\d )['\u2019]?000s?|thousands?|milliers?|miles|ribu(?:an)?"
_SCALE = rf"(?i)(?<![\w.,])(?:({_THOUSANDS})|millions?|millones|juta)\b(?: (?:of|de)\b)?"
_THIS_PERIOD = r"(?i)\b(?:this|current) (?:week|month|year)\b(?:'s)?"
_IN_A_NAME = re.compile(r"[A-Z][a-z]+-[a-z]")  # Sar-e Pul is not in riyals
_MOVING_AVERAGE = r"\b(?:[ew]?ma \d\d?|\d\d? (?:[dwm] ?)?ma)\b"  # MA3, 3MA and 4w MA, in `words`
_GRADE = r"(?i)\b\d\d?(?:[.,]\d)?\s*%|\bno\b\W*\d"  # Milk 2%, Rice No. 1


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
        """Whether the column holds a change, a count, a code or the like. A price for 100 g is for no count."""
        name = _telling(self.name)
        packed = self.unit and re.search(r"\d", self.unit) and names_commodity(self.name)
        derived = mentions(name, "derived") or bool(re.search(_MOVING_AVERAGE, name))
        return derived or (mentions(name, "measure") and not self.currency and not packed)

    @property
    def may_count(self) -> bool:
        """Whether it names what goods are counted in, as "Maize bags" does and "Maize, 90 kg bags" does not."""
        return mentions(_telling(self.name), "counted") and not self.unit and not re.search(r"\d", self.name)

    @property
    def is_circumstance(self) -> bool:
        """Whether it seems to say when, where or from how many the prices were taken."""
        return mentions(_telling(self.name), "circumstance")

    @property
    def is_price_index(self) -> bool:
        """Whether it is a publisher's index of some goods' prices, which a consumer price index is not."""
        name = _telling(self.name)
        rest = phrases("index").sub("", name)
        of_prices = (self.says_price or "food" in name.split()) and not self.price_type
        return of_prices and rest != name and not replace(self, name=rest).is_other

    @property
    def has_own_name(self) -> bool:
        """Whether it has a word beyond those for figures that are no prices."""
        name = spaced(self.name)
        for each in ("derived", "measure", "circumstance"):
            name = phrases(each).sub("", name)
        return any(word.isalpha() and word not in word_list("columns", "filler") for word in name.split())

    @property
    def subject(self) -> tuple[str, ...]:
        """The words of the name without its statistic."""
        return tuple(word for word in words(self.name) if word != self.statistic)

    @property
    def is_extreme(self) -> bool:
        return self.statistic in word_list("columns", "extreme")

    @property
    def statistic_rank(self) -> int:
        """The lower, the better it stands for the price."""
        central = word_list("columns", "central")
        return -1 if self.statistic is None else central.get(self.statistic, len(central))


def _telling(name: str) -> str:
    """A name's words without those that only seem to name a figure, as in "Free range eggs"."""
    return phrases("harmless").sub("", spaced(re.sub(_GRADE, " ", name)))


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
        elif (currency := currency_of(match[0], sure=False)) and not _IN_A_NAME.match(match.string, match.start()):
            found["currency"] = currency
        else:
            return match[0]
        return " "

    text = re.sub(r"(?i)(?<=[a-z])(?=price)|(?<=price)(?=[a-rt-z])", " ", header.replace("_", " "))
    text = re.sub(r"(?i)farm[ -]gate", "farmgate", text)
    text = re.sub(_THIS_PERIOD, "current", text) if "price" in text.lower() else text
    text = re.sub(r"[(\[]([^()\[\]]+)[)\]]", take_measure, text)
    text = re.sub(r"(?i)((?:/|\b(?:per|par|por)\b)[^/,()]+)$", take_measure, text)
    text = re.sub(r"(?i)us dollars?|[^\W\d_]+\$?|[$€£₹₦]", take_word, text)
    if found.keys() & {"price", "currency"} and "unit" not in found:
        text = re.sub(r"(?i)\b(\d*\s*(?:kg|mt|litre|liter|quintal|tonne))\s*$", take_measure, text)

    fillers, central, extreme = (word_list("columns", each) for each in ("filler", "central", "extreme"))
    left = [word for word in words(text) if word not in fillers or not found]
    statistic = next((word for word in left if word in central or word in extreme), None)
    if statistic and statistic not in words(_telling(text)):
        statistic = None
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
