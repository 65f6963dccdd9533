"""A CPI or covariates: small files that are kept whole, each delivery taking the place of the source's last."""

from datetime import date
from pathlib import Path

import polars as pl
from sqlalchemy import select

from pricevane.api.cpi import read_cpi
from pricevane.api.outside import read_covariates
from pricevane.monitor.intake.arrival import ACCEPT, Arrival, Load
from pricevane.monitor.settings import Project, fingerprint
from pricevane.monitor.store import Store, schema
from pricevane.monitor.store.ledger import Ledger


def load(arrival: Arrival, ledger: Ledger) -> list[str]:
    """Returns why the files were refused, if they were."""
    store, source, paths = ledger.store, arrival.source, sorted(arrival.files)
    if arrival.fetched.problem:
        return ["Its other files wait for that."]
    digest, before = fingerprint(*paths), _last_load(store, source.name, source.holds)
    if before and before.digest == digest:
        return []
    contents = [path.read_bytes() for path in paths]
    dates = read_cpi(paths)["month"] if source.holds == "cpi" else read_covariates(paths).rows["date"]
    latest: date = pl.select(pl.lit(dates).max()).item()
    names = ", ".join(path.name for path in paths)
    if before and latest < before.latest and not arrival.accept_shorter:
        return [f"{names} looks cut off: it ends on {latest}, and the stored one on {before.latest}. {ACCEPT}"]
    number = store.next_id(schema.loads)
    for position, (path, content) in enumerate(zip(paths, contents, strict=True)):
        store.execute(schema.files.insert().values(load_id=number, position=position, name=path.name, content=content))
    lineage = before.lineage if before else number
    values = {"outcome": "vintage", "lineage": lineage, "latest": latest, "added": len(dates)}
    arrival.record(store, number, file=names, digest=digest, **values)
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
