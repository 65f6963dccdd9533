"""Numbers and dates as the page writes them."""

import math
import unicodedata
from collections.abc import Sequence
from datetime import date
from decimal import Decimal

NONE = "\u2013"
LONGEST_LABEL = 60
_RIGHT_TO_LEFT = {"R", "AL", "AN", "RLE", "RLO", "RLI"}
# Not strftime's, which follow the machine's locale.
MONTHS = (
    "January", "February", "March", "April", "May", "June", "July", "August", "September", "October", "November",
    "December",
)  # fmt: skip


def counted(count: int, one: str, many: str | None = None) -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def month(when: date) -> str:
    return f"{MONTHS[when.month - 1]} {when.year}"


def short_month(when: date) -> str:
    return f"{MONTHS[when.month - 1][:3]} {when.year}"


def day(when: date) -> str:
    return f"{when.day} {month(when)}"


def chance(share: float | None) -> str:
    """No forecast is certain, so none reads 0% or 100%."""
    if share is None:
        return NONE
    percent = math.floor(100 * share)
    return "<1%" if percent < 1 else ">99%" if percent >= 99 else f"{percent}%"


def signed(percent: float | None, digits: int = 0) -> str:
    if percent is None:
        return NONE
    return f"{percent:+,.{digits}f}%".replace("-", "\u2212") if round(percent, digits) else "0%"


def against(percent: float) -> str:
    """As in "12% above" last year."""
    return f"{abs(percent):,.0f}% {'above' if percent > 0 else 'below'}" if round(percent) else "level with"


def moved(percent: float) -> str:
    return f"{'rose' if percent > 0 else 'fell'} {abs(percent):,.0f}%" if round(percent) else "held steady"


def amount(value: float | None) -> str:
    if value is None:
        return NONE
    return f"{value:,.0f}" if abs(value) >= 100 else f"{Decimal(f'{value:.3g}'):f}"


def inline(label: str) -> str:
    """A user's label within a sentence: cut if very long, and fenced if it could reorder the words around it."""
    text = label if len(label) <= LONGEST_LABEL else f"{label[:LONGEST_LABEL]}…"
    return f"\u2068{text}\u2069" if _RIGHT_TO_LEFT & set(map(unicodedata.bidirectional, text)) else text


def together(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]
