"""What each signal rests on, so that it is worked out again only when that has changed."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version

from sqlalchemy import func, select

from pricevane.monitor.settings import Project, fingerprint
from pricevane.monitor.store import Store, now, schema

RELEASE = version("pricevane")
# The kinds of data, and the settings.
_NEEDS = {
    "prices": (
        ("prices", "cpi", "covariates"),
        ("horizon", "model", "max_age", "covariate_lag", "holidays", "aliases", "corrections"),
    ),
    "tuned": (("prices",), ("tune", "max_age", "aliases")),
    "quotes": (("posts", "prices"), ("timezone",)),
    "nowcasts": (("posts", "prices"), ("timezone", "aliases", "corrections", "official_lag")),
    "news": (("articles",), ("timezone",)),
    "inflation": (("articles", "cpi"), ("timezone",)),
}


@dataclass(frozen=True)
class Bases:
    """To be made once the sources are in."""

    project: Project
    store: Store

    @cached_property
    def _last_loads(self) -> dict[str, list[int]]:
        """For each kind of data, each source's last load. An index counts only while its source is in the settings."""
        loads, named = schema.loads.c, [each.name for each in self.project.settings.sources]
        counts = loads.holds.not_in(["cpi", "covariates"]) | loads.source.in_(named)
        query = select(loads.holds, func.max(loads.id)).where(
            counts, loads.added + loads.relabelled + loads.revised + loads.withdrawn > 0
        )
        found: dict[str, list[int]] = {}
        for holds, number in self.store.rows(query.group_by(loads.holds, loads.source).order_by(func.max(loads.id))):
            found.setdefault(holds, []).append(number)
        return found

    def has(self, holds: str) -> bool:
        return holds in self._last_loads

    def _settings(self, signal: str) -> dict[str, object]:
        return {name: getattr(self.project.settings, name) for name in _NEEDS[signal][1]}

    def of(self, signal: str) -> str:
        settings = self._settings(signal)
        files = [self.project.file("aliases"), self.project.file("corrections")] if "aliases" in settings else None
        return fingerprint(RELEASE, [self._last_loads.get(each) for each in _NEEDS[signal][0]], settings, files)

    def of_bulletin(self, notices: Sequence[str]) -> str:
        project = self.project
        return fingerprint([*map(self.of, _NEEDS)], project.file("basket"), project.settings.notifications, notices)

    def begin_round(self, signal: str) -> int | None:
        """The number of a new round, or None if the last one rests on the same data and settings."""
        rounds, basis = schema.rounds, self.of(signal)
        if basis == self.store.value(
            select(rounds.c.basis).filter_by(signal=signal).order_by(rounds.c.id.desc()).limit(1)
        ):
            return None
        last_load = self.store.next_id(schema.loads) - 1
        values = {"basis": basis, "release": RELEASE, "last_load": last_load, "settings": self._settings(signal)}
        return self.store.add(rounds, issued_at=now(), signal=signal, **values)
