"""A CPI, covariates or world prices: small files that are kept whole. Each delivery takes the last one's place."""

from datetime import date
from pathlib import Path

import polars as pl
from sqlalchemy import select

from pricevane.monitor.intake.arrival import ACCEPT, Arrival, Load
from pricevane.monitor.project import Project, fingerprint
from pricevane.monitor.sources import FilesSource, ends_its_line, is_fresh
from pricevane.monitor.store import Store, schema
from pricevane.monitor.store.ledger import Ledger
from pricevane.results.indices import Indices


def load(arrival: Arrival, ledger: Ledger) -> list[str]:
    """Returns why the files were refused, if they were."""
    store, source, paths = ledger.store, arrival.source, sorted(arrival.files)
    if arrival.fetched.problem:
        return ["Its other files wait for that."]
    options, before = arrival.options, _last_load(store, source.name, source.holds)
    digest, reading = fingerprint(*paths), fingerprint(options) if options else None
    if before and (before.digest, before.details.get("reading")) == (digest, reading):
        return []
    unclosed = [path for path in paths if not ends_its_line(path)]
    if before and before.details.get("closed") and isinstance(source, FilesSource) and any(map(is_fresh, unclosed)):
        return [f"{unclosed[0].name} may be half written. If it is whole, end it with a line break."]
    contents = [(path.name, path.read_bytes()) for path in paths]
    indices = Indices.read(source.holds, paths, **options)
    if options:  # an analysis reads every source's files together, and so without any one's options
        contents = [indices.plain]
    latest: date = pl.select(pl.lit(indices.dates).max()).item()
    names = ", ".join(path.name for path in paths)
    if before and before.digest != digest and latest < before.latest and not arrival.accept_shorter:
        return [f"{names} looks cut off: it ends on {latest}, and the stored one on {before.latest}. {ACCEPT}"]
    number = store.next_id(schema.loads)
    for position, (name, content) in enumerate(contents):
        store.execute(schema.files.insert().values(load_id=number, position=position, name=name, content=content))
    lineage = before.lineage if before else number
    values = {"outcome": "vintage", "lineage": lineage, "latest": latest, "added": len(indices.dates)}
    arrival.record(
        store, number, file=names, digest=digest, details={"reading": reading, "closed": not unclosed}, **values
    )
    return []


def stored_files(project: Project, store: Store, holds: str) -> list[Path] | None:
    """The last good files of the project's sources, written out for their reader."""
    paths = []
    for source in project.settings.sources:
        if source.holds == holds and (last := _last_load(store, source.name, holds)):
            for file in store.rows(select(schema.files).filter_by(load_id=last.id).order_by("position")):
                path = project.scratch / f"load-{last.id}-{file.position}" / Path(file.name).name
                path.parent.mkdir(exist_ok=True)
                path.write_bytes(file.content)
                paths.append(path)
    return paths or None


def _last_load(store: Store, source: str, holds: str) -> Load | None:
    query = select(schema.loads).filter_by(source=source, holds=holds).order_by(schema.loads.c.id.desc()).limit(1)
    return next(iter(store.rows(query)), None)
