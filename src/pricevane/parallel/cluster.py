"""The map function's other engine: a Dask cluster that the user runs.

Every failure of the cluster is an InputError. Any other error would pass for a model's, and its series would quietly
get the last price.
"""

import asyncio
import logging
import os
import platform
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from importlib.metadata import version
from itertools import islice
from typing import Any

import distributed

from pricevane.errors import InputError
from pricevane.parallel import mapping
from pricevane.parallel.tasks import SharedFunction, dumps, dumps_with_code, loads, run_task
from pricevane.parallel.versions import PACKAGES, minor, require_same, versions

CONNECT_SECONDS = 5.0
FIRST_WORKER_SECONDS = 5.0
# If every worker is lost, this long for one to be restarted.
RESTART_SECONDS = 60.0
DOWNLOAD_SECONDS = 600.0
# How far a stream is read ahead of its results.
PARTS_PER_THREAD = 3
log = logging.getLogger(__name__)


async def _greet(address: str) -> None:
    """Dask's client would wait for ever on a port that is open but does not speak its protocol."""
    security = distributed.Security().get_connection_args("client")  # type: ignore[no-untyped-call]
    async with asyncio.timeout(CONNECT_SECONDS):
        await (await distributed.connect(address, **security)).close()  # type: ignore[no-untyped-call]


def _process_id() -> tuple[str, int]:
    return platform.node(), os.getpid()


class Cluster:
    """A connection to a scheduler whose workers can do this version's work."""

    def __init__(self, client: Any, address: str) -> None:
        self.client, self.address = client, address
        self.threads = 0
        self.parts_done = 0

    @classmethod
    @contextmanager
    def connect(cls, address: str) -> Iterator["Cluster"]:
        try:
            with ThreadPoolExecutor(1) as aside:  # a notebook's thread has an event loop already
                aside.submit(asyncio.run, _greet(address)).result()
            client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
        except Exception as error:
            raise InputError(
                f'`scheduler` is "{address}", but no Dask scheduler answers there ({str(error) or "timed out"}). '
                "Give the address that `dask scheduler` prints, such as tcp://127.0.0.1:8786."
            ) from error
        try:
            cluster = cls(client, address)
            cluster._check_workers()
            cluster._forward_logging()
            yield cluster
            log.info("The cluster ran %s part(s).", f"{cluster.parts_done:,}")
        finally:
            client.close()  # type: ignore[no-untyped-call]

    def map(self, function: Callable[[Any], Any], items: Iterable[Any], label: str) -> Iterator[Any]:
        """Results in order. A list is sent whole; a stream is drawn on as the workers get through it."""
        total = len(items) if isinstance(items, Sized) else None
        ahead, waiting = total or PARTS_PER_THREAD * self.threads, iter(items)
        # As a task's result it is made again if its worker dies, which scattered data is not.
        (shared,) = self._submit(SharedFunction, [dumps_with_code(function)], "shared", wanted=versions())
        running: deque[Any] = deque()
        done, reported = 0, time.monotonic()
        try:
            while True:
                parts = [dumps(item) for item in islice(waiting, ahead - len(running))]
                running += self._submit(run_task, parts, label.lower().replace(" ", "-"), shared=shared)
                if not running:
                    return
                if self._finishes(running[0]):
                    with self._failures():
                        pickled = running.popleft().result(DOWNLOAD_SECONDS)
                    done, self.parts_done = done + 1, self.parts_done + 1
                    result, error = loads(pickled)
                    if error is not None:
                        raise error
                    yield result
                if time.monotonic() - reported > mapping.PROGRESS_SECONDS:
                    count = done + sum(each.done() for each in running)
                    log.info("%s: %s parts done.", label, f"{count} of {total}" if total else count)
                    reported = time.monotonic()
        finally:
            # A kept traceback would keep these alive, and the workers busy with them.
            for future in (*running, shared):
                future.release()

    def _submit(self, task: Callable[..., Any], inputs: list[Any], name: str, **others: Any) -> list[Any]:
        if not inputs:
            return []
        with self._failures(), warnings.catch_warnings():
            # Dask advises reading the data on the workers, which do not have the files.
            warnings.filterwarnings("ignore", "Sending large graph")
            return list(self.client.map(task, inputs, key=f"pricevane-{name}", pure=False, **others))

    def _finishes(self, future: Any) -> bool:
        """Whether it ends before the next report of progress is due."""
        with self._failures():
            with suppress(TimeoutError):
                future.exception(mapping.PROGRESS_SECONDS)  # waits, and downloads no result
                return True
            if not self.client.nthreads():
                log.warning("The cluster has lost all its workers. Waiting %.0f seconds for one.", RESTART_SECONDS)
                self._await_worker(RESTART_SECONDS)
        return False

    def _await_worker(self, seconds: float) -> None:
        try:
            self.client.wait_for_workers(1, seconds)
        except TimeoutError as error:
            raise InputError(
                f"The cluster at {self.address} has no workers. Start one with: dask worker {self.address}"
            ) from error

    def _check_workers(self) -> None:
        with self._failures():
            self._await_worker(FIRST_WORKER_SECONDS)
            threads = self.client.nthreads()
            # Only the standard library's functions are sure to load on a worker that has something else installed.
            pythons = self.client.run(platform.python_version, on_error="ignore")
            found = {name: self.client.run(version, name, on_error="return") for name in PACKAGES}
        for worker, python in pythons.items():
            own = {name: answers.get(worker, OSError()) for name, answers in found.items()}
            if not any(isinstance(each, OSError) for each in own.values()):  # one that has just died is no obstacle
                require_same(versions(), {"Python": minor(python), **own}, f"The worker at {worker}")
        self.threads = max(sum(threads.values()), 1)
        log.info("Using %d worker(s) with %d thread(s) in all, at %s.", len(threads), self.threads, self.address)

    def _forward_logging(self) -> None:
        """Dask has one such setting for a whole cluster, so it is left on: another run may be under way."""
        with self._failures():
            processes = self.client.run(_process_id, on_error="ignore").values()
            if _process_id() not in processes:  # a worker in this process is heard already, and would echo for ever
                self.client.run(logging.getLogger("pricevane").setLevel, logging.INFO, on_error="ignore")
                self.client.run(logging.captureWarnings, True, on_error="ignore")
                self.client.forward_logging(level=log.getEffectiveLevel())

    @contextmanager
    def _failures(self) -> Iterator[None]:
        """Around calls of Dask alone."""
        try:
            yield
        except (InputError, MemoryError):
            raise
        except distributed.KilledWorker as error:
            raise InputError(
                f"The cluster at {self.address} gave up on a part, because each worker that took it died. "
                "See the workers' logs; the usual cure is a higher --memory-limit for `dask worker`."
            ) from error
        except Exception as error:
            raise InputError(
                f"The cluster at {self.address} failed during the run ({error!r}). "
                "Check that its scheduler is up and its workers have this version of pricevane, and run again."
            ) from error
