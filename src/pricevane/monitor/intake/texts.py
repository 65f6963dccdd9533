"""Posts and articles into the store, each once however often it is delivered."""

import hashlib
import logging
from collections import Counter
from pathlib import Path

import polars as pl
from sqlalchemy import Select, select

from pricevane.errors import InputError
from pricevane.monitor.intake.arrival import Arrival
from pricevane.monitor.settings import fingerprint
from pricevane.monitor.store import Store, schema
from pricevane.monitor.store.ledger import Ledger
from pricevane.text.reading import read_texts

log = logging.getLogger(__name__)


def load(arrival: Arrival, ledger: Ledger) -> list[str]:
    """Returns why each refused file was."""
    store, holds, refusals = ledger.store, arrival.source.holds, []
    known = set(store.frame(_of(select(schema.texts.c.digest), holds))["digest"])
    # Times without a zone were placed by the setting of their day, and the same posts must be known under any.
    zones = {each.details["timezone"] for each in store.rows(select(schema.loads.c.details).filter_by(holds=holds))}
    for path in arrival.fetched.files:
        digest = fingerprint(path)
        if store.value(select(schema.loads.c.id).filter_by(holds=holds, digest=digest)):
            continue
        try:
            with store.transaction():
                known |= _enter(arrival, store, path, digest, known, zones)
        except InputError as error:
            refusals.append(str(error))
    return refusals


def stored_texts(store: Store, holds: str) -> pl.DataFrame:
    """As `read_texts` takes them, in the order of their times."""
    columns = select(*(schema.texts.c[name] for name in ("id", "time", "title", "text", "author", "followers")))
    rows = store.frame(_of(columns, holds).order_by(schema.texts.c.time, *schema.texts.primary_key))
    return rows.with_columns(pl.col("time").dt.replace_time_zone("UTC"))


def in_utc(times: pl.Series, zone: str) -> pl.Series:
    """Times on the clock of `zone`. One that the change to summer time skipped is taken an hour later."""

    def placed(clock: pl.Series) -> pl.Series:
        return clock.dt.replace_time_zone(zone, ambiguous="earliest", non_existent="null")

    return (
        placed(times).fill_null(placed(times.dt.offset_by("1h"))).dt.convert_time_zone("UTC").dt.replace_time_zone(None)
    )


def _of(query: Select, holds: str) -> Select:  # type: ignore[type-arg]
    return query.join(schema.loads, schema.loads.c.id == schema.texts.c.load_id).where(schema.loads.c.holds == holds)


def _enter(arrival: Arrival, store: Store, path: Path, digest: str, known: set[str], zones: set[str]) -> set[str]:
    """Returns the digests of the texts that were new."""
    holds, zone = arrival.source.holds, arrival.project.settings.timezone
    options = {name: value for name, value in arrival.options.items() if name != "decimal"}
    seen: dict[str, Counter[bytes]] = {each: Counter() for each in (zone, *zones)}
    number, added, latest = store.next_id(schema.loads), set[str](), []
    for batch in read_texts(path, timezone=zone, **options):
        digests = pl.DataFrame({each: _digests(batch, each, counts) for each, counts in seen.items()})
        new = batch.with_columns(time=in_utc(batch["time"], zone), digest=digests[zone])
        new = new.filter(pl.Series([known.isdisjoint(forms) for forms in digests.iter_rows()]))
        store.append(schema.texts, new.with_row_index("position", len(added)), load_id=number)
        added.update(new["digest"])
        latest.append(batch.select(pl.max("time").dt.date()).item())
    log.info("%s: %s new %s.", path.name, f"{len(added):,}", holds)
    if added:
        values = {"added": len(added), "latest": max(latest), "details": {"timezone": zone}}
        arrival.record(store, number, file=arrival.name(path), digest=digest, **values)
    return added


def _digests(batch: pl.DataFrame, zone: str, seen: Counter[bytes]) -> pl.Series:
    """Part of the store's format. The id is left out, since it may be only a row's number; repeats in a file count."""
    parts = (pl.lit(in_utc(batch["time"], zone)).dt.epoch("us"), pl.col("author", "title", "text").fill_null(""))
    digests = []
    for text in batch.select(pl.concat_str(*parts, separator="\x1f")).to_series():
        content = hashlib.blake2b(text.encode(), digest_size=12).digest()
        digests.append(f"{content.hex()}-{seen[content]}")
        seen[content] += 1
    return pl.Series(digests, dtype=pl.String)
