"""What one source brought in one run."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

from sqlalchemy import Row

from pricevane.monitor.project import Project
from pricevane.monitor.sources import Fetched, FilesSource, Source, from_root
from pricevane.monitor.store import Store, now, schema

ACCEPT = "If it is right as it is, run once with `accept_shorter=True`."
Load = Row[*tuple[Any, ...]]  # of the table `loads`


@dataclass(frozen=True)
class Arrival:
    """`files` are the new ones and the source's others. Tables are read together, since names may label series."""

    project: Project
    source: Source
    fetched: Fetched
    files: tuple[Path, ...]
    by_country: bool
    accept_shorter: bool
    today: date

    @property
    def options(self) -> dict[str, Any]:
        return self.project.reading(self.source)

    def name(self, path: Path) -> str:
        """What tells this file from the others, from run to run and wherever the project is moved."""
        if not isinstance(self.source, FilesSource):
            return f"{self.source.name}/{path.name}"
        return from_root(path, self.project.folder)

    def record(self, store: Store, number: int, **values: object) -> None:
        record_load(store, number, source=self.source.name, holds=self.source.holds, **values)

    def expect(self, store: Store, day: str | None) -> None:
        """Have the source's files read again on this day, even if none has changed."""
        due = store.recall("due") or {}
        if due.get(self.source.name) != day:
            store.remember("due", due | {self.source.name: day})


def record_load(store: Store, number: int, **values: object) -> None:
    """Add a row to `loads`."""
    usual = {"id": number, "seen_at": now(), "outcome": "addition", "lineage": number, "details": {}}
    usual |= dict.fromkeys(("added", "revised", "withdrawn", "relabelled", "rejected"), 0)
    store.execute(schema.loads.insert().values(usual | values))
