"""pricevane.run"""

import logging
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl
from sqlalchemy import select

from pricevane.errors import InputError
from pricevane.monitor import outbox
from pricevane.monitor.intake import Intake
from pricevane.monitor.notifications import Digest
from pricevane.monitor.rounds import RELEASE, Bases
from pricevane.monitor.settings import Folder, Project, fingerprint
from pricevane.monitor.store import Store, now, open_store, schema
from pricevane.monitor.store.ledger import Ledger
from pricevane.monitor.store.opening import WAIT_SECONDS

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Run:
    """What a run did.

    bulletin: the page, if there is one; `updated` is whether anything had to be worked out.
    digest: what this run found changed. A dry run also gives what each target is `waiting` for, this included.
    stale, undelivered: what is wrong with each source and each target that failed.
    """

    bulletin: Path | None
    updated: bool
    digest: Digest | None
    stale: Mapping[str, str]
    undelivered: Mapping[str, str] = field(default_factory=dict)
    waiting: Mapping[str, Digest] = field(default_factory=dict)

    @property
    def ok(self) -> bool:
        return not (self.stale or self.undelivered)


def run(folder: Folder, *, dry_run: bool = False, wait: float = WAIT_SECONDS, accept_shorter: bool = False) -> Run:
    """Fetch what is new, store it, run every signal that has data, write the bulletin and notify.

    A `dry_run` keeps and sends nothing. Another run is waited for `wait` seconds. `accept_shorter` takes files that
    look cut off as they are.
    """
    if isinstance(wait, bool) or not isinstance(wait, int | float) or not wait >= 0:
        raise InputError(f"--wait is {wait!r}. Give a number of seconds, 0 or more.")
    project = Project.open(folder)
    targets = project.settings.notifications.targets
    with (
        open_store(project, write=True, keep=not dry_run, wait=wait) as store,
        _logged(store) as notes,
        _scratch(project),
    ):
        ledger = Ledger(store)
        stale = Intake(project, store, ledger, accept_shorter).take_all()
        updated, digest = _update(project, ledger, [_notice(store, name) for name in stale], dry_run)
        bulletin = project.bulletin if project.bulletin.exists() else None
        if dry_run:
            waiting = {target: due for target in targets if (due := outbox.waiting(store, target))}
            return Run(bulletin, updated, digest, stale, waiting=waiting)
        undelivered = outbox.send_waiting(store, targets)
        notes["outcome"] = "incomplete" if stale or undelivered else "updated" if updated else "nothing new"
        notes["note"] = (
            "; ".join([*(f"{each} is stale" for each in stale), *(f"{each} failed" for each in undelivered)]) or None
        )
        return Run(bulletin, updated, digest, stale, undelivered)


def _update(project: Project, ledger: Ledger, notices: list[str], dry_run: bool) -> tuple[bool, Digest | None]:
    """The page takes its place only after its figures are stored. If a kill comes between, the next run notices."""
    store, page, draft = ledger.store, project.bulletin, project.scratch / "report.html"
    bases = Bases(project, store)
    basis = bases.of_bulletin(notices)
    if store.recall("bulletin") == [basis, fingerprint(page) if page.is_file() and bases.has("prices") else None]:
        return False, None

    from pricevane.monitor.signals import Signals
    from pricevane.monitor.stored import StoredPrices, unannounced

    signals = Signals(project, store, StoredPrices(project, ledger), bases)
    with unannounced():
        report = signals.report(notices) if bases.has("prices") else None
    if report is None:
        log.warning("No price is stored yet, so there is no bulletin.")
        with store.transaction():
            signals.keep_others(None)
            store.remember("bulletin", [basis, None])
        return True, None
    report.write(draft)
    with draft.open("rb+") as file:
        os.fsync(file.fileno())
    silent = report.findings.prices.series.filter(~pl.col("live"))
    with store.transaction(), unannounced():
        signals.keep_prices(report.findings)
        signals.keep_others(report.findings)
        digest = outbox.queue_changes(store, report.outlook.watch, silent, project.settings.notifications)
        store.remember("bulletin", [basis, fingerprint(draft)])
    if not dry_run:
        if page.is_file():
            shutil.copymode(page, draft)
        draft.replace(page)
    return True, digest


def _notice(store: Store, name: str) -> str:
    """Without the reason: a bulletin is passed on, and a reason may name a path or a server."""
    last = store.value(select(schema.sources.c.succeeded_at).filter_by(name=name))
    since = f"It was last up to date on {last:%Y-%m-%d}." if last else "It has never been up to date."
    return f'The source "{name}" is stale: it could not be updated. {since}'


@contextmanager
def _logged(store: Store) -> Iterator[dict[str, str | None]]:
    """A row in `runs`, which the block gives its outcome and note."""
    runs = schema.runs
    with store.transaction():
        store.execute(runs.update().filter_by(outcome="running").values(outcome="interrupted"))
        own = runs.update().filter_by(id=store.add(runs, started_at=now(), outcome="running", release=RELEASE))
    notes: dict[str, str | None] = {}
    try:
        yield notes
    except Exception as error:
        note = str(error) if isinstance(error, InputError) else type(error).__name__
        with suppress(Exception):  # the store itself may be what failed
            store.execute(own.values(finished_at=now(), outcome="failed", note=note))
        raise
    store.execute(own.values(finished_at=now(), **notes))


@contextmanager
def _scratch(project: Project) -> Iterator[None]:
    shutil.rmtree(project.scratch, ignore_errors=True)  # a killed run's
    try:
        project.scratch.mkdir()
        yield
    except OSError as error:
        raise InputError(
            f"{project.folder} could not be written to: {error.strerror}. The last bulletin stands. "
            "Check that the disk has room and that no other program has report.html open."
        ) from error
    finally:
        shutil.rmtree(project.scratch, ignore_errors=True)
