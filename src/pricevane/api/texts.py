"""The options that every function of posts or articles takes."""

from collections.abc import Mapping
from typing import TypedDict


class TextOptions(TypedDict, total=False):
    """How to read posts or articles. Pass them on as `read_texts(data, **options)`."""

    timezone: str
    column: Mapping[str, str] | None
    date_order: str | None
    sheet: str | None
    encoding: str | None
