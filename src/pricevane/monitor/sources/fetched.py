"""What a fetch gives."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

Cursor = dict[str, Any]


class SourceError(Exception):
    """A source could not be fetched. The message holds no secret, and the saved cursor is still right."""


@dataclass(frozen=True)
class Fetched:
    """What is new in a source.

    files: for `read_prices` or `read_texts`, the oldest first; empty when nothing is new.
    cursor: JSON-able. Save it together with the files' rows, and pass it to the next fetch.
    whole: those of `files` that are each a publisher's complete vintage, as an empty or cut-off file never is.
    problem: why the source is still not up to date, though `files` and `cursor` are good. Treat it as stale.
    """

    files: tuple[Path, ...]
    cursor: Cursor
    whole: tuple[Path, ...] = ()
    problem: str | None = None
