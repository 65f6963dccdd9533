"""The options that every function of posts or articles takes."""

from collections.abc import Mapping
from datetime import date
from typing import TypedDict

from pricevane.api.loading import as_date
from pricevane.errors import InputError
from pricevane.tables.text import quoted
from pricevane.text.languages import PackFiles, currency_code


class TextOptions(TypedDict, total=False):
    """How to read posts or articles. Pass them on as `read_texts(data, **options)`."""

    timezone: str
    column: Mapping[str, str] | None
    date_order: str | None
    sheet: str | None
    encoding: str | None


def check_names(options: Mapping[str, object], known: type = TextOptions) -> None:
    if unknown := options.keys() - known.__annotations__.keys():
        raise InputError(f'There is no option "{min(unknown)}". help() on the function lists them.')


def as_start(option: str, value: object) -> date | None:
    """The date on which something begins. A month alone means its first day."""
    day = as_date(option, value)
    return day.replace(day=1) if day and str(value).count("-") == 1 else day


def as_currency(given: str | None, pack: PackFiles) -> str | None:
    if given is None:
        return None
    if (code := currency_code(str(given), pack)) is None:
        raise InputError(f"--currency is {quoted(given)}. Give a code of three letters, such as TZS.")
    return code
