"""What one source brought in one run."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pricevane.monitor.settings import Project
from pricevane.monitor.sources import Fetched, FilesSource, Source
from pricevane.monitor.store import Store, now, schema

ACCEPT = "If it is right as it is, run once with --accept-shorter."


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
        path, root = Path(os.path.normpath(path)), self.project.folder
        return (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()

    def record(self, store: Store, number: int, **values: object) -> None:
        """Add a row to `loads`."""
        usual = {"outcome": "addition", "lineage": number, "details": {}}
        usual |= dict.fromkeys(("added", "revised", "withdrawn", "relabelled", "rejected"), 0)
        origin = {"id": number, "seen_at": now(), "source": self.source.name, "holds": self.source.holds}
        store.execute(schema.loads.insert().values({**usual, **origin, **values}))
