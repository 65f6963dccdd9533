"""What sort of thing a series prices."""

from functools import cache

from pricevane.prices.reading.vocabulary import data_file
from pricevane.tables.text import words

_LONGEST = 3  # words in an entry


@cache
def _entries(section: str) -> dict[tuple[str, ...], str]:
    found: dict[tuple[str, ...], str] = {}
    for kind, names in data_file("kinds")[section].items():
        for name in names.split(","):
            *first, last = name.split()
            found |= {(*first, last + plural): kind for plural in ("", "s", "es")}
    return found


def _kinds_in(text: str | None, section: str) -> list[str]:
    tokens, entries, found, start = words((text or "").replace("œ", "oe")), _entries(section), [], 0
    while start < len(tokens):
        length = next((n for n in range(_LONGEST, 0, -1) if tokens[start : start + n] in entries), 0)
        if length:
            found.append(entries[tokens[start : start + length]])
        start += length or 1
    return found


def names_commodity(text: str) -> bool:
    return bool(_kinds_in(text, "names"))


def is_terms_of_sale(text: str) -> bool:
    """Whether a header says only how a thing is paid for, as "À vista" does."""
    return " ".join(words(text)) in data_file("kinds")["headers"]["terms of sale"]


def kind_of(commodity: str | None, category: str | None, unit: str | None) -> str:
    """One of KINDS. What is not recognised counts as other food, so that it is still watched."""
    by_name = _kinds_in(commodity, "names")
    # Publishers file these two under non-food, and wages under the crop that is worked on.
    if "wage" in by_name:
        return "wage"
    if "exchange rate" in by_name or (unit or "").upper() in ("USD/LCU", "LCU/USD"):
        return "exchange rate"
    by_category = _kinds_in(category, "categories")
    if by_category and (by_category[0] != "other food" or by_name[:1] != ["staple"]):
        return by_category[0]
    if by_name[:1] == ["non-food"] and len(set(by_name)) > 1 and words(commodity or "")[0] in ("gold", "silver", "tin"):
        return by_name[1]  # silver fish, Gold rice
    return by_name[0] if by_name else "other food"


def good_of(commodity: str | None, kind: str) -> str:
    """One of the goods in kinds.toml, or else the `kind`."""
    # Maize seed is no maize, and a wage for weeding rice is no rice.
    named = [good for good in _kinds_in(commodity, "goods") if (good == "fuel") == (kind == "non-food")]
    if not named or kind in ("wage", "exchange rate"):
        return kind
    return next((good for good in named if good != "flour"), "wheat")
