"""Keep native libraries' thread pools out of ours: their sums vary with the core count, and OpenMP's hangs a fork."""

import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache, wraps
from typing import Any, TypeVar, cast

from threadpoolctl import ThreadpoolController

Function = TypeVar("Function", bound=Callable[..., Any])

_lock = threading.Lock()
_blas_limit = ExitStack()
_users = 0


def one_thread_each() -> Callable[[Function], Function]:
    """A decorator. The context manager's own would hold a generator, which cannot be sent to a cluster."""

    def decorate(function: Function) -> Function:
        @wraps(function)
        def run(*arguments: Any, **options: Any) -> Any:
            with _limited():
                return function(*arguments, **options)

        return cast(Function, run)

    return decorate


@contextmanager
def _limited() -> Iterator[None]:
    """OpenMP's limit belongs to a thread. BLAS's belongs to the process, so the last thread out lifts it."""
    global _users
    with _lock:
        blas, openmp = _pools()
        if not _users:
            _blas_limit.enter_context(blas.limit(limits=1))
        _users += 1
    try:
        with openmp.limit(limits=1):
            yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _blas_limit.close()


@cache
def _pools() -> tuple[ThreadpoolController, ThreadpoolController]:
    import sklearn.ensemble  # noqa: F401  (only a library that is already loaded can be limited)

    pools = ThreadpoolController()
    return pools.select(user_api="blas"), pools.select(user_api="openmp")
