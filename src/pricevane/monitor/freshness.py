"""How fresh each source is, and how the last runs went."""

import polars as pl
from sqlalchemy import func, select

from pricevane.monitor.commands import Folder
from pricevane.monitor.project import Project
from pricevane.monitor.store import Store, now, open_store, schema

LAST_RUNS = 10


def status_table(folder: Folder, table: str) -> pl.DataFrame:
    project = Project.open(folder)
    with open_store(project) as store, store.transaction():
        if table == "runs":
            last = select(schema.runs).order_by(schema.runs.c.id.desc()).limit(LAST_RUNS)
            return store.frame(last).rename({"id": "run"})
        return _sources(project, store)


def _sources(project: Project, store: Store) -> pl.DataFrame:
    named = [(each.name, each.kind, each.holds) for each in project.settings.sources]
    sources, loads = schema.sources.c, schema.loads.c
    checks = select(sources.name.label("source"), sources.checked_at, sources.succeeded_at, sources.problem)
    heads = select(func.max(loads.id)).where(loads.outcome != schema.RESTORED).group_by(loads.lineage, loads.source)
    news = select(loads.source, func.max(loads.latest).label("latest"), func.max(loads.seen_at).label("changed_at"))
    news = news.where(loads.id.in_(heads)).group_by(loads.source)
    unfetched = pl.when(pl.col("checked_at").is_null()).then(pl.lit("not fetched yet"))
    state = unfetched.when(pl.col("problem").is_null()).then(pl.lit("up to date")).otherwise(pl.lit("stale"))
    times = ("changed_at", "checked_at", "succeeded_at")
    return (
        pl.DataFrame(named, ["source", "kind", "holds"], orient="row")
        .join(store.frame(checks), on="source", how="left", maintain_order="left")
        .join(store.frame(news), on="source", how="left", maintain_order="left")
        .with_columns(state=state, days_old=(now().date() - pl.col("latest")).dt.total_days())
        .select("source", "kind", "holds", "state", "latest", "days_old", *times, "problem")
    )
