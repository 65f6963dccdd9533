"""Units and currencies."""

import re
from functools import cache

from pricevane.prices.reading.vocabulary import data_file, word_list
from pricevane.tables.text import fold

PER = r"/|\b(?:per|par|por|le|la|el)\b"
_AMOUNT = r"(\d+/[1-9]\d*|\d*[.,]?\d+)"


@cache
def _units() -> dict[str, tuple[str, float]]:
    bases = data_file("measures")["units"].items()
    return {
        name: (base, float(size)) for base, sizes in bases for size, names in sizes.items() for name in names.split()
    }


def _lookup(name: str) -> tuple[str, float] | None:
    name = name.replace(" ", "").rstrip(".")
    return _units().get(name) or _units().get(name.removesuffix("s"))


def base_measure(unit: str) -> tuple[str, float] | None:
    """The base unit (kg, l or piece) and how many of them a unit such as "90 KG" or "Tray(30)" holds."""
    text = fold(unit).replace("_", " ").replace("-", " ").strip()
    if (parts := split_measure(text)) and parts[0] and parts[1]:  # KES/kg
        text = parts[1]
    text = re.sub(rf"^(?:{PER})\s*", "", text)
    if whole := _lookup(text):
        return whole
    sizes = [(amount, _lookup(name)) for amount, name in re.findall(rf"{_AMOUNT}\s*([a-z]+)", text)]
    if (known := [(amount, found) for amount, found in sizes if found]) and len(known) == 1:
        amount, (base, size) = known[0]
        packs = re.match(r"(\d+)\s*[x*]\s*\d", text)
        total = size * _amount(amount) * (int(packs[1]) if packs else 1)
        alone = len(re.findall(_AMOUNT, text)) == 1 + bool(packs)  # not a range such as 5-10 kg
        return (base, total) if total and alone else None
    if count := re.fullmatch(r"(?:tray|plateau|crate|pack|packet)\s*(?:of|de|\()?\s*([1-9]\d*)\)?", text):
        return "piece", float(count[1])
    return None


def _amount(text: str) -> float:
    if "/" in text:
        top, bottom = text.split("/")
        return int(top) / int(bottom)
    return float(text.replace(",", "" if re.fullmatch(r"[1-9]\d*,\d{3}", text) else "."))


def is_unit(text: str) -> bool:
    name = re.sub(r"[\d\s._]", "", fold(text))
    containers = word_list("measures", "containers")
    if _lookup(name) and not re.search(r"[^\d\s._][\s._]*\d", text):
        return True
    return name in containers or name.removesuffix("s") in containers or _sized(text)


def _sized(text: str) -> bool:
    """Whether it is an amount in a container, such as "90 kg bag" or "sac de 50 kg"."""
    names = set(re.findall(r"[a-z]+", fold(text))) - {"de", "of", "x"}
    containers = word_list("measures", "containers")
    known = all(_lookup(name) or name in containers for name in names)
    return bool(names) and known and bool(re.search(r"\d", text))


def currency_of(text: str, *, sure: bool = True) -> str | None:
    """The currency that a text names, a code in capitals. `sure` admits codes that are also words."""
    text = text.strip(" .")
    name = fold(text).replace(" ", "")
    if name in word_list("measures", "codes") or (sure and name in word_list("measures", "unsure_codes")):
        return text.upper() if len(name) == 3 else text
    return text if name in word_list("measures", "names") else None


def split_measure(text: str) -> tuple[str | None, str | None] | None:
    """The currency and unit in a text such as "KES/kg", "MT" or "en FCFA par sac"; None if it says anything else."""
    text = re.sub(r"(?i)^(in|en|dalam)\s+", "", text.strip(" ()[]") if text.strip()[:1] in "([" else text.strip())
    first, *rest = (part.strip() for part in re.split(f"(?i){PER}", text, maxsplit=1))
    if rest and rest[0]:
        currency = currency_of(first)
        return (currency, rest[0]) if currency or not first else None
    if is_unit(first) and first != "KGS":  # the som
        return None, first
    return (currency, None) if (currency := currency_of(first)) else None


def read_affixes(before: str | None, after: str | None) -> tuple[str | None, str | None] | None:
    """The currency and unit written around a price; None if the text there could change its meaning, as "k" does."""
    currency = currency_of(before) if before else None
    if before and not currency:
        return None
    # Footnote marks, and the /= or ,- that closes an amount.
    after = re.sub(r"^(/[=-]|-$|-(?=\s*/))|[*†]+$|\([a-z]\)$", "", after or "").strip()
    if not after:
        return currency, None
    found = None if after.lower() == "k" else split_measure(after)
    counted = re.fullmatch(r"x\s*\d.*|[^\W\d]+\s+\d+", after) and not re.search(PER, after)  # 2 x 500g, 2 kg 500
    if not found or counted or _is_amount_of_money(found[1] or ""):
        return None
    return currency or found[0], found[1]


def _is_amount_of_money(unit: str) -> bool:
    """What follows the slash in an offer such as 2/$5 or 3/99c, or in two prices such as 50/60."""
    if not re.search(r"\d", unit) or base_measure(unit):
        return False
    names = re.findall(r"[^\d\s.,/()]+", unit)
    return all(len(name) == 1 for name in names) or any(currency_of(name, sure=False) for name in names)


def decimal_places(currency: str) -> int | None:
    """0 or 3, if prices in this currency are never or usually written with three decimals."""
    name = fold(currency).strip(" .")
    return 0 if name in word_list("measures", "whole") else 3 if name in word_list("measures", "thousandths") else None


def is_sign(currency: str) -> bool:
    return currency.lower() in data_file("measures")["signs"]


def cannot_stand_for(sign: str, code: str) -> bool:
    """As € cannot for KES."""
    codes = data_file("measures")["signs"].get(sign.lower(), "").split()
    return bool(codes and re.fullmatch("[A-Z]{3}", code)) and code.lower() not in codes
