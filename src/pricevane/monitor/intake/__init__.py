"""From each source into the store. A source's rows and its cursor are committed together."""

import logging
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from pathlib import Path

from sqlalchemy import select
from sqlalchemy.exc import SQLAlchemyError

from pricevane.errors import InputError
from pricevane.monitor.intake.arrival import Arrival
from pricevane.monitor.settings import Project, fingerprint
from pricevane.monitor.sources import FilesSource, Source, SourceError, countries_of, fetch
from pricevane.monitor.store import Store, now, schema
from pricevane.monitor.store.ledger import Ledger

# Imported when something has arrived.
_LOADERS = {"prices": "prices", "posts": "texts", "articles": "texts", "cpi": "indices", "covariates": "indices"}
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Intake:
    project: Project
    store: Store
    ledger: Ledger
    accept_shorter: bool

    def take_all(self) -> dict[str, str]:
        """Returns what is wrong with each source that is not up to date."""
        stale = {}
        faults = (SQLAlchemyError, self.store.connection.dialect.loaded_dbapi.Error)
        for number, source in enumerate(self.project.settings.sources):
            try:
                problem = self._take(source, self.project.scratch / f"source-{number}")
            except faults:
                raise
            except Exception as error:
                self.ledger.forget()
                # Only our own messages are sure to hold no secret.
                expected = isinstance(error, SourceError | InputError)
                problem = str(error) if expected else getattr(error, "strerror", None) or type(error).__name__
                self.store.put(schema.sources, source.name, checked_at=now(), problem=problem)
            if problem:
                log.warning('The source "%s" is stale: %s', source.name, problem)
                stale[source.name] = problem
        return stale

    def _take(self, source: Source, folder: Path) -> str | None:
        settings, root = self.project.settings, self.project.folder
        by_country = source.holds == "prices" and self._several_countries
        loader = _LOADERS[source.holds]
        # Files are read again when what they are read with changes. The services' own times carry their zone.
        zone = settings.timezone if loader == "texts" and source.kind in ("files", "url") else None
        mark = fingerprint(settings.options(source), by_country, zone)
        cursor = self.store.value(select(schema.sources.c.cursor).filter_by(name=source.name, settings=mark))
        if self.accept_shorter and loader != "texts":
            cursor = None
        fetched = fetch(source, cursor, folder, root=root)
        files = fetched.files
        if files and cursor and isinstance(source, FilesSource) and loader != "texts":
            files = fetch(source, None, folder, root=root).files
        with self.store.transaction():
            refusals: list[str] = []
            if fetched.files:
                arrival = Arrival(self.project, source, fetched, files, by_country, self.accept_shorter)
                refusals = import_module(f"{__name__}.{loader}").load(arrival, self.ledger)
            problem = " ".join(filter(None, [*refusals, fetched.problem])) or None
            values: dict[str, object] = {"checked_at": now(), "problem": problem}
            if not refusals:  # a refused file must come again
                values |= {"cursor": fetched.cursor, "settings": mark}
            if not problem:
                values |= {"succeeded_at": now()}
            self.store.put(schema.sources, source.name, **values)
        return problem

    @cached_property
    def _several_countries(self) -> bool:
        """Whether files without a country column need the country in their name, to be kept apart."""
        sources = [each for each in self.project.settings.sources if each.holds == "prices"]
        if len(sources) < 2:
            return False  # the reader sees to one source's files
        return len({code for each in sources for code in countries_of(each, self.project.folder)}) > 1
