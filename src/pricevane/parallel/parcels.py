"""What travels to a worker and back: the work as bytes, and its result with all that it had to say."""

import logging
import platform
import sys
import threading
import traceback
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.metadata import version
from typing import Any
from uuid import uuid4

import cloudpickle

from pricevane.errors import InputError
from pricevane.parallel.mapping import as_worker

# Each of these can change a result. polars' hashes, which parts are compared by, hold only within one version.
PACKAGES = ("pricevane", "polars", "numpy", "numba", "scikit-learn", "scipy", "statsmodels")
_PROCESS = uuid4()
_thread = threading.local()
_lock = threading.Lock()


@cache
def versions() -> dict[str, str]:
    return {"Python": minor(platform.python_version()), **{name: version(name) for name in PACKAGES}}


def minor(python: str) -> str:
    return ".".join(python.split(".")[:2])


def require_same(wanted: Mapping[str, str], found: Mapping[str, object], worker: str) -> None:
    """What is `found` is a version, or the error from asking for it."""
    for name, own in wanted.items():
        if found[name] != own:
            has = f"{name} {found[name]}" if isinstance(found[name], str) else f"no {name}"
            raise InputError(
                f"{worker} has {has}, and this machine has {name} {own}. "
                "Install the same version on both, and restart the workers."
            )


def pack(value: object) -> bytes:
    try:
        return bytes(cloudpickle.dumps(value))
    except MemoryError:
        raise
    except Exception as error:
        raise InputError(
            f"The work cannot be sent between machines: {error}. "
            "Keep open files, locks and connections out of the model, or leave out --scheduler."
        ) from error


def pack_with_code(value: object) -> bytes:
    """With the code of the user's own modules too, since a worker has only what is installed."""
    with _lock:  # cloudpickle's list is the whole process's
        listed = cloudpickle.list_registry_pickle_by_value()
        own = [each for name, each in sys.modules.copy().items() if name not in listed and _is_users(name, each)]
        for module in own:
            cloudpickle.register_pickle_by_value(module)
        try:
            return pack(value)
        finally:
            for module in own:
                cloudpickle.unregister_pickle_by_value(module)


def _is_users(name: str, module: object) -> bool:
    package = name.partition(".")[0]
    if package == "pricevane" or package in sys.stdlib_module_names or type(module) is not type(sys):
        return False
    file = str(vars(module).get("__file__"))
    installed = "site-packages" in file or "dist-packages" in file
    return file.endswith(".py") and not installed and vars(module).get("__name__") == name


def _unpack(packed: bytes) -> Any:
    try:
        return cloudpickle.loads(packed)
    except MemoryError:
        raise
    except Exception as error:
        raise InputError(
            f"The work cannot be loaded on another machine: {error}. Install the same packages here and on the workers."
        ) from error


class Shared:
    """A map's function, with all the data that it holds. A worker gets it once and unpacks it once."""

    def __init__(self, packed: bytes, wanted: Mapping[str, str], sender: object = _PROCESS) -> None:
        self.packed, self.wanted, self.sender = packed, wanted, sender

    def __reduce__(self) -> tuple[Any, ...]:
        return Shared, (self.packed, self.wanted, self.sender)

    def __sizeof__(self) -> int:
        """The scheduler weighs this against the time that moving a task would save."""
        return len(self.packed)

    @cached_property
    def function(self) -> Any:
        require_same(self.wanted, versions(), "A worker")  # it may have joined since the start
        return _unpack(self.packed)


def hold(shared: Shared) -> Shared:
    """As a task's result it is made again if its worker dies, which scattered data is not."""
    return shared


@dataclass(frozen=True)
class _Logged:
    logger: str
    level: int
    text: str

    def repeat(self) -> None:
        logging.getLogger(self.logger).log(self.level, "%s", self.text)


@dataclass(frozen=True)
class _Warned:
    category: type[Warning]
    text: str

    def repeat(self) -> None:
        warnings.warn(self.text, self.category, stacklevel=1)


def run_part(item: bytes, shared: Shared) -> bytes:
    """On a worker. An error goes back as a value, so that Dask's own failures can be told from the work's."""
    with _listening(shared.sender != _PROCESS) as said, as_worker():
        try:
            return pack((shared.function(_unpack(item)), None, said))
        except Exception as error:
            return pack((None, _portable(error), said))


def open_result(packed: bytes) -> Any:
    """Back home: say what the worker said, and raise what it raised."""
    result, error, said = _unpack(packed)
    for each in said:
        each.repeat()
    if error is not None:
        raise error
    return result


def _portable(error: Exception) -> Exception:
    try:
        copy: Exception = _unpack(pack(error))
    except InputError:
        copy = RuntimeError(repr(error))
    if not isinstance(error, InputError):
        copy.add_note("On a worker:\n" + "".join(traceback.format_tb(error.__traceback__)))
    return copy


@contextmanager
def _listening(elsewhere: bool) -> Iterator[list[_Logged | _Warned]]:
    """Collect this thread's messages. A worker inside the user's own process is heard already."""
    said: list[_Logged | _Warned] = []
    if elsewhere:
        with _lock:
            _start_listening()
        _thread.said = said
    try:
        yield said
    finally:
        _thread.said = None


class _Listener(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        if (said := getattr(_thread, "said", None)) is not None:
            said.append(_Logged(record.name, record.levelno, record.getMessage()))


@cache
def _start_listening() -> None:
    logging.getLogger().addHandler(_Listener())
    logging.getLogger("pricevane").setLevel(logging.INFO)
    show = warnings.showwarning

    def keep(message: Warning | str, category: type[Warning], *where: Any) -> None:
        if (said := getattr(_thread, "said", None)) is None:
            show(message, category, *where)
        else:
            said.append(_Warned(category, str(message)))

    warnings.showwarning = keep  # type: ignore[assignment]
