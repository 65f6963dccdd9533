"""The one error that users are meant to see, and how a message names an option.

A message names an option as Python spells it, in backticks: `as_of`, or `encoding='cp1252'`. Each other front end
words that its own way, with `options.wording`.
"""

import re
from collections.abc import Collection
from importlib.util import find_spec

MENTION = re.compile(r"`([a-z][a-z0-9_]*)(?:=([^`]+))?`")


class InputError(ValueError):
    """Bad input. The message names the file, the row or series, the value and the fix."""

    @property
    def fields(self) -> tuple[str, ...]:
        """The options that the message names, in its order."""
        return tuple(dict.fromkeys(found[1] for found in MENTION.finditer(str(self))))


def keyword(**option: object) -> str:
    """An option with a value, for a message."""
    return " ".join(f"`{name}={value!r}`" for name, value in option.items())


def require_choice(option: str, value: object, choices: Collection[str]) -> None:
    if value not in choices:
        raise InputError(f'{option} is "{value}". Choose one of: {", ".join(choices)}.')


def require_between(option: str, value: object, lowest: int, highest: int) -> None:
    if isinstance(value, bool) or not hasattr(value, "__index__") or not lowest <= value.__index__() <= highest:
        raise InputError(f"{option} is {value!r}. Give a whole number from {lowest:,} to {highest:,}.")


def require_extra(extra: str, package: str, purpose: str) -> None:
    """Name the optional part of the install that brings `package`. Double quotes work in every shell."""
    if find_spec(package) is None:
        raise InputError(
            f"{purpose} needs {package}, which is not installed. "
            f'In your clone of pricevane, with its environment active, run: pip install ".[{extra}]"'
        )
