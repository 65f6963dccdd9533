"""Secrets: the settings name a variable, and only the environment holds its value."""

import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

from pydantic import AfterValidator


def _check_name(name: str) -> str:
    # The value is left out of the message: it may be the secret itself, pasted in by mistake.
    if not re.fullmatch(r"[A-Z_][A-Z0-9_]*", name):
        raise ValueError("give the name of an environment variable, in capitals, and put the secret in that variable")
    return name


Variable = Annotated[str, AfterValidator(_check_name)]


def secret(variable: str, error: type[Exception]) -> str:
    if value := os.environ.get(variable, "").strip():
        return value
    raise error(f"The environment variable {variable} is not set. Set it where pricevane runs, as in the crontab.")


@contextmanager
def unlogged(*libraries: str) -> Iterator[None]:
    """Silence libraries that log the addresses and headers they are given."""
    levels = {logger: logger.level for logger in map(logging.getLogger, libraries)}
    for logger in levels:
        logger.setLevel(logging.CRITICAL + 1)
    try:
        yield
    finally:
        for logger, level in levels.items():
            logger.setLevel(level)
