"""Price files into the ledger."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

import polars as pl
from sqlalchemy import Row, select

from pricevane.errors import InputError
from pricevane.monitor.intake.arrival import ACCEPT, Arrival
from pricevane.monitor.intake.vintages import Lineage, Relation, answerable, relate, span
from pricevane.monitor.settings import fingerprint
from pricevane.monitor.sources.environment import unlogged
from pricevane.monitor.store import Store, now, schema
from pricevane.monitor.store.ledger import DAY, Ledger
from pricevane.monitor.store.series import LABELS, look_up, register
from pricevane.prices.reading import read_prices
from pricevane.prices.reading.names import country_in
from pricevane.prices.schema import RawPrices
from pricevane.tables.headers import NoTableError
from pricevane.tables.sources import list_files
from pricevane.tables.table import FAULTS

# The labels that a file's name may give, depending on which files it is read with.
_FROM_NAMES = ("country", "market", "commodity", "price_type")
PARTIAL = "doubted vintage"  # its source could not vouch that it is whole
Load = Row[*tuple[Any, ...]]
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _File:
    path: Path
    digest: str
    prices: RawPrices


def load(arrival: Arrival, ledger: Ledger) -> list[str]:
    """Returns why each refused file was."""
    refusals: list[str] = []
    loads = _loads(ledger.store)
    files = _read(arrival, {each.file for each in loads}, refusals)
    largest = max(each.prices.rows.height for each in files)
    for file in sorted(files, key=lambda each: _turn(each.prices.rows, largest)):
        if refusal := _enter(arrival, ledger, file, loads):
            refusals.append(refusal)
    return refusals


def _turn(rows: pl.DataFrame, largest: int) -> tuple[bool, date]:
    """The oldest vintage first, whatever the files' own times, and a few corrections after what they correct."""
    past = rows.filter(pl.col("date") <= now().date())
    return 10 * rows.height < largest, span(past)[1] if past.height else date.max


def _read(arrival: Arrival, known: set[str], refusals: list[str]) -> list[_File]:
    paths = list(arrival.files)
    digests = {path: fingerprint(path) for path in paths}  # before reading, in case a file is still being written
    try:
        raw = read_prices(paths, **arrival.options)
    except InputError:
        if len(paths) == 1:
            raise
        failures = {path: error for path in paths if (error := _failure(path, arrival.options))}
        if not (paths := [path for path in paths if path not in failures]):
            raise
        for path, error in failures.items():
            if isinstance(error, NoTableError) and path.stat().st_size and arrival.name(path) not in known:
                log.warning("Skipped: %s", error)  # a folder may hold other tables too
            else:
                refusals.append(str(error))
        raw = read_prices(paths, **arrival.options)
    return [_File(path, digests[path], prices) for path, prices in _split(raw, paths)]


def _failure(path: Path, options: dict[str, Any]) -> InputError | None:
    try:
        read_prices(path, **options)
    except InputError as error:
        return error
    return None


def _split(raw: RawPrices, paths: list[Path]) -> Iterator[tuple[Path, RawPrices]]:
    """A row's `source` is its file's name, and then perhaps its sheet's."""
    files = {each.name: each.path for each in list_files(paths)}
    owners = {
        table: max((name for name in files if table.startswith(name)), key=len) for table in raw.rows["source"].unique()
    }
    rows = raw.rows.with_columns(pl.col("source").replace(owners)).partition_by("source", as_dict=True)
    for name, path in files.items():
        own = rows[name,]
        series = raw.series.filter(pl.col("series").is_in(own["series"].unique().implode()))
        yield path, RawPrices(series, own, raw.rejects.filter(pl.col("source").replace(owners) == name))


def _loads(store: Store, **only: int) -> list[Load]:
    return list(store.rows(select(schema.loads).filter_by(holds="prices", **only).order_by("id")))


def _enter(arrival: Arrival, ledger: Ledger, file: _File, loads: list[Load]) -> str | None:
    """Keeps `loads` up to date. Returns why the file is refused, if it is."""
    store, name = ledger.store, arrival.name(file.path)
    heads = {each.lineage: each for each in loads}
    own = next((each for each in reversed(loads) if each.file == name and heads[each.lineage] is each), None)
    series, labels = _with_labels(arrival, file, own.details["labels"] if own else {})
    details = {"options": arrival.options, "labels": labels}
    whole = file.path in arrival.fetched.whole
    if own and own.digest == file.digest:
        released = arrival.accept_shorter and own.outcome == PARTIAL
        if all(own.details[key] == value for key, value in details.items()) and not released:
            return None
        whole = released or own.outcome != PARTIAL  # the same file, read in another way
    elif file.path not in arrival.fetched.files or any(
        each.digest == file.digest and _is_copy(each, name, own, labels) for each in loads
    ):
        return None

    known = store.frame(schema.series)
    rows = _numbered(file.prices.rows, series, look_up(series, known, "id"))
    relations: dict[int, Relation] = {}
    held = _kin(ledger, loads, rows, own) if getattr(arrival.source, "complete", True) else {}
    for number, standing in held.items():
        final, day = heads[number].details["final"]
        earlier = Lineage(standing, (final, date.fromisoformat(day)), heads[number] is own)
        if (relation := relate(rows, earlier, now().date())) != "unrelated":
            relations[number] = relation
    cut_line = relations and FAULTS.categories[1] in file.prices.rejects["reason"]
    if (cut_line or "shorter" in relations.values()) and not arrival.accept_shorter:
        before = heads[min(relations)]
        return (
            f"{file.path.name} looks cut off: it ends before the file that was stored on {before.seen_at:%Y-%m-%d} "
            f"did, with {rows.height:,} prices up to {span(rows)[1]}. Nothing of it is stored. {ACCEPT}"
        )

    number, kept, withdrawable = store.next_id(schema.loads), file.prices.rows, pl.lit(False)
    outcome, lineage = "addition", own.lineage if own else number
    if newer := [held[each] for each, relation in relations.items() if relation == "older"]:
        outcome, kept = "older vintage", kept.filter(pl.col("date") < span(pl.concat(newer))[0])
        series = series.filter(pl.col("series").is_in(kept["series"].implode()))
        log.warning("%s is an older vintage of stored prices. Only %d earlier rows count.", file.path.name, kept.height)
    elif relations:
        outcome, lineage = "vintage" if whole else PARTIAL, min(relations)
        if len(arrival.files) > 1:
            series = _as_written(series, file.path, arrival.options, labels)
        if whole:
            withdrawable = answerable(rows, pl.concat(held[each] for each in relations))
        merged = [*relations, *([own.lineage] if own else [])]
        store.execute(schema.loads.update().where(schema.loads.c.lineage.in_(merged)).values(lineage=lineage))
    rows = _numbered(kept, series, register(store, series, relabel=not newer))
    counts = ledger.enter(number, rows, withdrawable)
    rejects = file.prices.rejects.sort("row", maintain_order=True)
    store.append(schema.rejects, rejects.with_row_index("position"), load_id=number)
    final, day = rows.select("series_id", "date").row(-1) if rows.height else (0, date.max)
    arrival.record(
        store,
        number,
        **counts,
        file=name,
        digest=file.digest,
        outcome=outcome,
        lineage=lineage,
        latest=span(file.prices.rows)[1],
        relabelled=known.join(store.frame(schema.series), on=known.columns, how="anti", nulls_equal=True).height,
        rejected=rejects.height,
        details=details | {"final": [final, day.isoformat()]},
    )
    loads[:] = _loads(store) if relations else [*loads, *_loads(store, id=number)]
    said = ", ".join(f"{count:,} {what}" for what, count in counts.items())
    log.log(
        logging.WARNING if counts["revised"] + counts["withdrawn"] else logging.INFO, "%s: %s.", file.path.name, said
    )
    return None


def _is_copy(load: Load, name: str, own: Load | None, labels: dict[str, str]) -> bool:
    """Of a load with the same bytes. A file's return to an earlier content is news; so is Rice after Maize."""
    return own is None and (load.file == name or load.details["labels"] == labels)


def _with_labels(arrival: Arrival, file: _File, before: dict[str, str]) -> tuple[pl.DataFrame, dict[str, str]]:
    """A label that the name once gave stays, even when the files that made it necessary are gone."""
    series = file.prices.series
    if arrival.by_country and (country := country_in(getattr(arrival.source, "country", None) or file.path.stem)):
        before = {"country": country} | before
    series = _filled(series, before)
    return series, {role: series[role][0] for role in _FROM_NAMES if series[role].n_unique() == 1 and series[role][0]}


def _filled(series: pl.DataFrame, labels: dict[str, str]) -> pl.DataFrame:
    absent = {role: pl.lit(label) for role, label in labels.items() if series[role].null_count() == series.height}
    return series.with_columns(**absent)


def _as_written(series: pl.DataFrame, path: Path, options: dict[str, Any], labels: dict[str, str]) -> pl.DataFrame:
    """Files that are read together share spellings, categories and coordinates, but a vintage's own must stand."""
    with unlogged("pricevane.prices.reading"):
        own = _filled(read_prices(path, **options).series, labels)
    own = own.with_columns(look_up(own, series, "series")).drop_nulls("series")
    return series.update(own.select("series", *LABELS), on="series", include_nulls=True)


def _numbered(rows: pl.DataFrame, series: pl.DataFrame, numbers: pl.Series) -> pl.DataFrame:
    """In the file's order, under the store's numbers."""
    series_id = pl.col("series").replace_strict(series["series"], numbers, return_dtype=pl.Int64).alias("series_id")
    return rows.sort("row", "date", maintain_order=True).select(series_id.cast(pl.Int64), "date", "price", "row")


def _kin(ledger: Ledger, loads: list[Load], rows: pl.DataFrame, own: Load | None) -> dict[int, pl.DataFrame]:
    """The standing prices of the file's own lineage, and of each that has a series and date in common with it."""
    lineages = {each.id: each.lineage for each in loads}
    shared = ledger.standing.filter(pl.col("date").is_between(*span(rows))).join(rows, on=DAY, how="semi")
    wanted = {lineages[each] for each in shared["load_id"].unique()} | ({own.lineage} if own else set())
    found = {}
    for number in sorted(wanted):
        members = [load for load, lineage in lineages.items() if lineage == number]
        if (standing := ledger.standing.filter(pl.col("load_id").is_in(members))).height:
            found[number] = standing
    return found
