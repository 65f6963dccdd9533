"""The one map function. It uses threads, which are safe where a forked process is not."""

import logging
import os
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from pricevane.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")

PROGRESS_SECONDS = 5.0
log = logging.getLogger(__name__)
_thread = threading.local()


def worker_count() -> int:
    """The cores this process may use, or PRICEVANE_THREADS."""
    if asked := os.environ.get("PRICEVANE_THREADS"):
        if not asked.isdecimal() or int(asked) < 1:
            raise InputError(f'PRICEVANE_THREADS is "{asked}". Give a whole number of 1 or more, or unset it.')
        return int(asked)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def parallel_map(function: Callable[[Item], Result], items: Sequence[Item], label: str = "Working") -> list[Result]:
    """Apply `function` to each item and keep their order. Long runs log their progress under `label`."""
    # Inside a worker the cores are already taken, and the outer map reports the progress.
    if len(items) < 2 or getattr(_thread, "is_worker", False):
        return [function(item) for item in items]
    pool = ThreadPoolExecutor(worker_count(), initializer=lambda: setattr(_thread, "is_worker", True))
    results: list[Result] = []
    reported = time.monotonic()
    try:
        for result in pool.map(function, items):
            results.append(result)
            if time.monotonic() - reported > PROGRESS_SECONDS:
                log.info("%s: %d of %d parts done.", label, len(results), len(items))
                reported = time.monotonic()
    finally:
        pool.shutdown(cancel_futures=True)
    return results


def chunks(count: int, size: int) -> list[slice]:
    """Cut `count` rows into parts that do not depend on the machine, so that results do not either."""
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]
