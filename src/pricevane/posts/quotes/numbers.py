"""The value of a number as people write it: 13.450, 1,20,000, 15,5 ribu, dua puluh ribu, elfu mbili na hamsini."""

import re
from collections.abc import Mapping

_GROUPED = re.compile(r"([1-9]\d{0,2}(?:[.,]\d{2,3})*[.,]\d{3})(?:[.,](\d{1,2}))?")
_DECIMAL = re.compile(r"\d+(?:[.,]\d+)?")
_LONGEST = 20  # digits; a longer run is some kind of code


def read_digits(text: str) -> float | None:
    """Three digits after a mark are thousands: no price of food is written to three decimals."""
    if len(text) > _LONGEST:
        return None
    if grouped := _GROUPED.fullmatch(text):
        return float(f"{grouped[1].replace('.', '').replace(',', '')}.{grouped[2] or 0}")
    return float(text.replace(",", ".")) if _DECIMAL.fullmatch(text) else None


def read_number(text: str, numerals: Mapping[str, tuple[str, float]]) -> float | None:
    """`text` is digits and number words with spaces between. `numerals` gives each word's class and value."""
    if " " not in text and text[0].isdigit() and text not in numerals:
        return read_digits(text)
    parts = []
    for word in text.split():
        name, value = numerals.get(word) or ("digits", read_digits(word))
        if value is None:
            return None
        parts.append((name, value))
    if parts[0][0] == "digits" and parts[0][1] >= 1000 and [value for _, value in parts[1:]] == [1000]:
        return parts[0][1]  # "Rp46.850 ribu" says the thousands twice
    return _scales_first(parts) if parts[0][0] == "leading_scale" else _scales_last(parts)


def _scales_last(parts: list[tuple[str, float]]) -> float:
    total = hundreds = small = 0.0
    for name, value in parts:
        if name == "scale" and value >= 1000:
            total, hundreds, small = total + (hundreds + small) * value if hundreds + small else total * value, 0, 0
        elif name == "scale":
            hundreds, small = hundreds + (small or 1) * value, 0
        elif name == "numeral" and value >= 1000:
            total += value
        elif name == "numeral" and value >= 100:
            hundreds += value
        else:
            small += value
    return total + hundreds + small


def _scales_first(parts: list[tuple[str, float]]) -> float:
    total = 0.0
    while parts:
        (name, value), *parts = parts
        if name == "leading_scale" and parts and parts[0][0] != "leading_scale":
            (_, count), *parts = parts
            if count >= 10 and parts and parts[0][1] < 10:  # elfu kumi na tano is 15,000
                count, parts = count + parts[0][1], parts[1:]
            if parts and parts[0][1] < 1:  # elfu moja na nusu is 1,500
                count, parts = count + parts[0][1], parts[1:]
            value *= count
        total += value
    return total
