"""Compile numerical loops once, into a cache, and say so while it happens."""

import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])

# Fused multiply-adds only. With freedom to reorder sums, a cached kernel can round differently from a fresh one.
_FAST_MATH = {"contract"}
log = logging.getLogger(__name__)


class _CompileNotice(event.Listener):  # type: ignore[misc]
    given = False

    def on_start(self, started: Any) -> None:
        if not self.given and started.data["dispatcher"].py_func.__module__.startswith("pricevane."):
            self.given = True
            log.warning("Compiling for this machine. This takes some seconds, and later runs reuse the result.")

    def on_end(self, ended: Any) -> None:
        """Nothing to add: the next message shows that work has moved on."""


event.register("numba:compile", _CompileNotice())


def kernel(function: Function) -> Function:
    """numba keeps its cache beside the source or, for a read-only install, in the user's cache folder."""
    options = {"nogil": True, "fastmath": _FAST_MATH, "error_model": "numpy"}
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # no folder at all can be written
        return cast(Function, numba.njit(**options)(function))
