"""A forked process inherits polars' thread pools without their threads, and would wait on them for ever."""

import os
from functools import cache

from pricevane.errors import InputError


def refuse_fork() -> None:
    """Call this before any work. A process forked before the first call starts threads of its own, and may go on."""
    if _first_process() != os.getpid():
        raise InputError(
            "This process was forked after pricevane had run, and polars cannot work in such a process. "
            'Start it with multiprocessing.get_context("spawn"), or use threads.'
        )


@cache
def _first_process() -> int:
    return os.getpid()
