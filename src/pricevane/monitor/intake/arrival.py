"""What one source brought in one run."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sqlalchemy import Row

from pricevane.monitor.settings import Project
from pricevane.monitor.sources import Fetched, FilesSource, Source, from_root
from pricevane.monitor.store import Store, now, schema

ACCEPT = "If it is right as it is, run once with --accept-shorter."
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

    @property
    def options(self) -> dict[str, Any]:
        return self.project.settings.options(self.source)

    def name(self, path: Path) -> str:
        """What tells this file from the others, from run to run and wherever the project is moved."""
        if not isinstance(self.source, FilesSource):
            return f"{self.source.name}/{path.name}"
        return from_root(path, self.project.folder)

    def record(self, store: Store, number: int, **values: object) -> None:
        """Add a row to `loads`."""
        usual = {"outcome": "addition", "lineage": number, "details": {}}
        usual |= dict.fromkeys(("added", "revised", "withdrawn", "relabelled", "rejected"), 0)
        origin = {"id": number, "seen_at": now(), "source": self.source.name, "holds": self.source.holds}
        store.execute(schema.loads.insert().values({**usual, **origin, **values}))
