"""The one map function. It uses threads, which are safe where a forked process is not, or a cluster if one is given."""

import logging
import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import islice
from typing import Any, TypeVar

from pricevane.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")
ClusterMap = Callable[[Callable[[Any], Any], Iterable[Any], str], Iterator[Any]]  # function, items and label

PROGRESS_SECONDS = 5.0
log = logging.getLogger(__name__)
cluster_map: ContextVar[ClusterMap | None] = ContextVar("cluster_map", default=None)
_thread = threading.local()


def worker_count() -> int:
    """The cores this process may use, or PRICEVANE_THREADS."""
    if asked := os.environ.get("PRICEVANE_THREADS"):
        if not asked.isdecimal() or int(asked) < 1:
            raise InputError(f'PRICEVANE_THREADS is "{asked}". Give a whole number of 1 or more, or unset it.')
        return int(asked)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def parallel_map(
    function: Callable[[Item], Result], items: Sequence[Item], label: str = "Working", *, anywhere: bool = False
) -> list[Result]:
    """Apply `function` to each item and keep their order. Long runs log their progress under `label`.

    `anywhere` lets a cluster do it: a promise that `function` opens no file, changes nothing outside itself, and may
    run twice. What it holds is sent to each worker once, so large shared data belongs in it and not in the items.
    """
    if anywhere and items and (remote := _remote_map()):
        return list(remote(function, items, label))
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


def parallel_stream(
    function: Callable[[Item], Result], items: Iterable[Item], label: str, wave: int = 1
) -> Iterator[Result]:
    """`parallel_map`, anywhere, of more items than fit in memory. This machine holds `wave` of them at a time."""
    if remote := _remote_map():
        yield from remote(function, items, label)
        return
    waiting = iter(items)
    while some := list(islice(waiting, wave)):
        yield from parallel_map(function, some, label)


@contextmanager
def as_worker() -> Iterator[None]:
    """Maps within this run in order on this thread, which is only borrowed."""
    before, _thread.is_worker = getattr(_thread, "is_worker", False), True
    try:
        yield
    finally:
        _thread.is_worker = before


def _remote_map() -> ClusterMap | None:
    return None if getattr(_thread, "is_worker", False) else cluster_map.get()


def chunks(count: int, size: int) -> list[slice]:
    """Cut `count` rows into parts that do not depend on the machine, so that results do not either."""
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]
