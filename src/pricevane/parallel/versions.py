"""The versions that a worker must share with this machine, for results to be the same."""

import platform
from collections.abc import Mapping
from functools import cache
from importlib.metadata import distributions

from pricevane.errors import InputError

# Each of these can change a result. polars' hashes, which parts are compared by, hold only within one version.
PACKAGES = ("pricevane", "polars", "numpy", "numba", "scikit-learn", "scipy", "statsmodels")


@cache
def versions() -> dict[str, str]:
    """Of Python, and of those packages that are installed here."""
    found = {name: next(iter(distributions(name=name)), None) for name in PACKAGES}
    return {"Python": minor(platform.python_version())} | {name: each.version for name, each in found.items() if each}


def minor(python: str) -> str:
    return ".".join(python.split(".")[:2])


def require_same(wanted: Mapping[str, str], found: Mapping[str, object], worker: str) -> None:
    """What is `found` is a version, or the error from asking for it."""
    for name, own in wanted.items():
        if (theirs := found.get(name)) != own:
            has = f"{name} {theirs}" if isinstance(theirs, str) else f"no {name}"
            raise InputError(
                f"{worker} has {has}, and this machine has {name} {own}. "
                "Install the same version on both, and restart the workers."
            )
