"""Posts and articles into the store, each once however often it is delivered."""

import hashlib
import logging
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import polars as pl
from sqlalchemy import Select, select, tuple_

from pricevane.errors import InputError
from pricevane.monitor.environment import unlogged
from pricevane.monitor.intake.arrival import Arrival, Load
from pricevane.monitor.project import fingerprint
from pricevane.monitor.sources import file_digest
from pricevane.monitor.store import Store, schema
from pricevane.monitor.store.ledger import Ledger
from pricevane.text.reading import read_texts

Places = dict[str, tuple[int, int]]  # each digest's `load_id` and `position`
_DELETED_AT_ONCE = 5000  # a database limits the values in one statement
log = logging.getLogger(__name__)


def load(arrival: Arrival, ledger: Ledger) -> list[str]:
    """Returns why each refused file was."""
    store, holds, refusals = ledger.store, arrival.source.holds, []
    keys = store.frame(_of(select(schema.texts.c.digest, *schema.texts.primary_key), holds))
    known: Places = {digest: (number, position) for digest, number, position in keys.iter_rows()}
    holding = set(keys["load_id"].unique())
    loads = [each for each in store.rows(select(schema.loads).order_by("id")) if each.id in holding]
    for path in arrival.fetched.files:
        try:
            with store.transaction():
                removed, added = _enter(arrival, store, path, known, loads)
        except InputError as error:
            refusals.append(str(error))
        else:
            for digest in removed:
                del known[digest]
            known |= added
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


def _enter(arrival: Arrival, store: Store, path: Path, known: Places, loads: Sequence[Load]) -> tuple[set[str], Places]:
    """Returns the texts that it removed, and those that it added."""
    name, size, digest = arrival.name(path), path.stat().st_size, file_digest(path)
    reading = {"timezone": arrival.project.timezone, **arrival.options}
    related = [each for each in loads if each.source == arrival.source.name or each.file == name]
    removed = _misread(path, known, [each for each in related if each.details["reading"] != reading])
    before = next((each for each in reversed(related) if each.file == name), None)
    unmet = {before.details["final"]} & known.keys() if before else set()

    number, added, latest, final = store.next_id(schema.loads), Places(), [], None
    for batch in _read(path, reading):
        unmet.difference_update(batch["digest"])
        new = batch.filter(pl.Series([each not in known or each in removed for each in batch["digest"]]))
        new = new.with_columns(time=in_utc(new["time"], reading["timezone"])).with_row_index("position", len(added))
        store.append(schema.texts, new, load_id=number)
        added |= {each: (number, position) for each, position in new.select("digest", "position").iter_rows()}
        latest.append(batch.select(pl.max("time").dt.date()).item())
        final = batch["digest"][-1]
    if before and unmet and _begins_as(path, before):
        removed |= unmet  # the file was still being written then, and its last text was cut short
    _delete(store, [known[each] for each in removed])
    log.info("%s: %s new %s.", path.name, f"{len(added):,}", arrival.source.holds)
    if removed:
        log.warning("%s: %s stored text(s) now read otherwise, and are replaced.", path.name, f"{len(removed):,}")
    if added or removed:
        details = {"reading": reading, "size": size, "final": final}
        counts = {"added": len(added), "withdrawn": len(removed)}
        arrival.record(
            store, number, file=name, digest=digest, latest=max(latest, default=None), details=details, **counts
        )
    return removed, added


def _misread(path: Path, known: Places, loads: Sequence[Load]) -> set[str]:
    """The file's texts as these `loads` stored them, under settings that have since changed."""
    numbers, found = {each.id for each in loads}, set[str]()
    for reading in {fingerprint(each.details["reading"]): each.details["reading"] for each in loads}.values():
        with suppress(InputError), unlogged("pricevane.text.reading"):
            for batch in _read(path, reading):
                found.update(each for each in batch["digest"] if each in known and known[each][0] in numbers)
    return found


def _begins_as(path: Path, earlier: Load) -> bool:
    with path.open("rb") as file:
        return bool(hashlib.sha256(file.read(earlier.details["size"])).hexdigest() == earlier.digest)


def _delete(store: Store, places: Sequence[tuple[int, int]]) -> None:
    for start in range(0, len(places), _DELETED_AT_ONCE):
        part = places[start : start + _DELETED_AT_ONCE]
        store.execute(schema.texts.delete().where(tuple_(*schema.texts.primary_key).in_(part)))


def _read(path: Path, reading: Mapping[str, Any]) -> Iterator[pl.DataFrame]:
    seen = Counter[bytes]()
    for batch in read_texts(path, **reading):
        if batch.height:
            yield batch.with_columns(digest=_digests(batch, reading["timezone"], seen))


def _digests(batch: pl.DataFrame, zone: str, seen: Counter[bytes]) -> pl.Series:
    """Part of the store's format. The id is left out, since it may be only a row's number; repeats in a file count."""
    parts = (pl.lit(in_utc(batch["time"], zone)).dt.epoch("us"), pl.col("author", "title", "text").fill_null(""))
    digests = []
    for text in batch.select(pl.concat_str(*parts, separator="\x1f")).to_series():
        content = hashlib.blake2b(text.encode(), digest_size=12).digest()
        digests.append(f"{content.hex()}-{seen[content]}")
        seen[content] += 1
    return pl.Series(digests, dtype=pl.String)
