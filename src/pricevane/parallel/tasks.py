"""What a Dask worker runs: a pickled function on a pickled item."""

import sys
import threading
import traceback
from collections.abc import Mapping
from functools import cached_property
from types import ModuleType
from typing import Any

import cloudpickle

from pricevane.errors import InputError
from pricevane.parallel.mapping import as_worker
from pricevane.parallel.versions import require_same, versions

_registry_lock = threading.Lock()  # cloudpickle's registry is the whole process's


class SharedFunction:
    """A map's function, with all the data that it holds. A worker gets it once and unpickles it once."""

    def __init__(self, pickled: bytes, wanted: Mapping[str, str]) -> None:
        self.pickled, self.wanted = pickled, wanted

    def __reduce__(self) -> tuple[Any, ...]:
        return SharedFunction, (self.pickled, self.wanted)

    def __sizeof__(self) -> int:
        """The scheduler weighs this against the time that moving a task would save."""
        return len(self.pickled)

    @cached_property
    def function(self) -> Any:
        require_same(self.wanted, versions(), "A worker")  # it may have joined since the start
        return loads(self.pickled)


def run_task(item: bytes, shared: SharedFunction) -> bytes:
    """The result and the error. An error goes back as a value, so that Dask's own can be told from the work's."""
    with as_worker():
        try:
            return dumps((shared.function(loads(item)), None))
        except Exception as error:
            if not isinstance(error, InputError):
                error.add_note("On a worker:\n" + "".join(traceback.format_tb(error.__traceback__)))
            return dumps((None, error))


def dumps_with_code(value: object) -> bytes:
    """The user's own modules are pickled by value, since a worker has only what is installed."""
    with _registry_lock:
        listed = cloudpickle.list_registry_pickle_by_value()
        own = [each for name, each in sys.modules.copy().items() if name not in listed and _is_users(name, each)]
        for module in own:
            cloudpickle.register_pickle_by_value(module)
        try:
            return dumps(value)
        finally:
            for module in own:
                cloudpickle.unregister_pickle_by_value(module)


def _is_users(name: str, module: object) -> bool:
    package = name.partition(".")[0]
    if package == "pricevane" or package in sys.stdlib_module_names or type(module) is not ModuleType:
        return False
    file = str(vars(module).get("__file__"))
    installed = "site-packages" in file or "dist-packages" in file
    return file.endswith(".py") and not installed and vars(module).get("__name__") == name


def dumps(value: object) -> bytes:
    try:
        return bytes(cloudpickle.dumps(value))
    except MemoryError:
        raise
    except Exception as error:
        raise InputError(
            f"The work cannot be sent between machines: {error}. "
            "Keep open files, locks and connections out of the model, or leave out `scheduler`."
        ) from error


def loads(pickled: bytes) -> Any:
    try:
        return cloudpickle.loads(pickled)
    except MemoryError:
        raise
    except Exception as error:
        raise InputError(
            f"The work cannot be loaded on another machine: {error}. Install the same packages here and on the workers."
        ) from error
