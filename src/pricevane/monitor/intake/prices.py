"""Price files into the ledger."""

import logging
from dataclasses import dataclass, field
from datetime import date

import polars as pl
from sqlalchemy import select

from pricevane.errors import InputError
from pricevane.monitor.intake.arrival import ACCEPT, Arrival, Load
from pricevane.monitor.intake.price_files import PriceFile, read_files, subject
from pricevane.monitor.intake.vintages import Lineage, Relation, answerable, relate, span
from pricevane.monitor.store import now, schema
from pricevane.monitor.store.ledger import DAY, PRICE_KEY, Ledger
from pricevane.monitor.store.series import look_up, register
from pricevane.prices.schema import RawPrices
from pricevane.tables.table import FAULTS

DOUBTED = "doubted vintage"  # its source could not vouch that it is whole
OLDER = "older vintage"
log = logging.getLogger(__name__)


class _RefusedError(InputError):
    """Raised before anything of the file is stored."""


def load(arrival: Arrival, ledger: Ledger) -> list[str]:
    """Returns why each refused file was."""
    loader = _Loader(arrival, ledger)
    loader.refresh()
    files, refusals = read_files(arrival, loader.loads)
    loader.mend_readings(files)
    largest = max(each.prices.rows.height for each in files)
    for file in sorted(files, key=lambda each: _turn(each.prices.rows, largest)):
        try:
            loader.take(file)
        except _RefusedError as refusal:
            refusals.append(str(refusal))
    return refusals


def _turn(rows: pl.DataFrame, largest: int) -> tuple[bool, date]:
    """The oldest vintage first, whatever the files' own times, and a few corrections after what they correct."""
    past = rows.filter(pl.col("date") <= now().date())
    return 10 * rows.height < largest, span(past)[1] if past.height else date.max


@dataclass
class _Loader:
    """`loads` are all those of prices, in their order."""

    arrival: Arrival
    ledger: Ledger
    loads: list[Load] = field(default_factory=list)

    def refresh(self, start: int = 0) -> None:
        query = select(schema.loads).filter_by(holds="prices").where(schema.loads.c.id >= start).order_by("id")
        self.loads = [*(each for each in self.loads if each.id < start), *self.ledger.store.rows(query)]

    @property
    def heads(self) -> dict[int, Load]:
        """Each lineage's last load."""
        return {each.lineage: each for each in self.loads}

    def mend_readings(self, files: list[PriceFile]) -> None:
        """Where a stored file now reads otherwise, by its settings or its company, that replaces the old reading."""
        named, heads = {each.name: each for each in files}, self.heads
        for earlier in sorted({each.file: each for each in self.loads}.values(), key=lambda each: each.id):
            file = named.get(earlier.file)
            if not file or file.digest != earlier.digest or file.reading.items() <= earlier.details.items():
                continue
            old = self._looked_up(file.read_alone(earlier.details))
            misread = self._standing(earlier.lineage).join(old, on=[*DAY, "price"], how="semi")
            kept = file.prices.rows
            if heads[earlier.lineage] is not earlier or earlier.outcome == OLDER:  # only some of its rows still count
                counting = old.join(misread, on=[*DAY, "price"], how="semi")["row"]
                kept = kept.filter(pl.col("row").is_in(counting.implode()))
            withdrawable = pl.struct(PRICE_KEY).is_in(misread.select(PRICE_KEY).to_struct().implode())
            self._enter(file, file.prices.series, kept, withdrawable, earlier.outcome, earlier.lineage, relabel=False)

    def take(self, file: PriceFile) -> None:
        arrival, heads = self.arrival, self.heads
        own = next(
            (each for each in reversed(self.loads) if each.file == file.name and heads[each.lineage] is each), None
        )
        if own and own.digest == file.digest:
            if not (arrival.accept_shorter and own.outcome == DOUBTED):
                return
            whole = True
        elif file.path not in arrival.fetched.files or (own is None and self._is_copy(file)):
            return
        else:
            whole = file.path in arrival.fetched.whole

        rows = self._looked_up(file.prices)
        shared = self.ledger.standing.filter(pl.col("date").is_between(*span(rows))).join(rows, on=DAY, suffix="_new")
        self._require_told_apart(file, shared)
        lineages = {each.id: each.lineage for each in self.loads}
        kin = {lineages[each] for each in shared["load_id"].unique()} | ({own.lineage} if own else set())
        held = {each: self._standing(each) for each in sorted(kin)} if getattr(arrival.source, "complete", True) else {}
        relations = self._relations(file, rows, held, own)

        series, kept, withdrawable = file.prices.series, file.prices.rows, pl.lit(False)
        outcome, lineage = "addition", own.lineage if own else None
        if newer := [held[each] for each, relation in relations.items() if relation == "older"]:
            outcome, kept = OLDER, kept.filter(pl.col("date") < span(pl.concat(newer))[0])
            log.warning(
                "%s is an older vintage of stored prices. Only %d earlier rows count.", file.path.name, len(kept)
            )
        elif relations:
            outcome, lineage = "vintage" if whole else DOUBTED, min(relations)
            if len(arrival.files) > 1:
                series = file.series_as_written()
            if whole:
                withdrawable = answerable(rows, pl.concat(held[each] for each in relations))
            merged = schema.loads.c.lineage.in_([*relations, *([own.lineage] if own else [])])
            self.ledger.store.execute(schema.loads.update().where(merged).values(lineage=lineage))
            self.refresh()
        self._enter(file, series, kept, withdrawable, outcome, lineage, relabel=not newer)

    def _is_copy(self, file: PriceFile) -> bool:
        """Of a load with the same bytes. Rice after Maize is not, where only their names say which is which."""
        same = (each for each in self.loads if each.digest == file.digest)
        return any(each.file == file.name or each.details["labels"] == file.reading["labels"] for each in same)

    def _require_told_apart(self, file: PriceFile, shared: pl.DataFrame) -> None:
        """The reader keeps such files apart by their names, but only if it is given them together."""
        lacking = next((role for role in ("market", "commodity") if file.prices.series[role].is_null().all()), None)
        if lacking is None:
            return
        differs = (pl.col("price_new") / pl.col("price")).log().abs() > 0.01
        shares = shared.group_by("load_id").agg(differs=differs.mean(), size=pl.len())
        clashing = set(shares.filter(pl.col("differs") > 0.5, pl.col("size") > 1)["load_id"])
        for other in (each for each in self.loads if each.id in clashing and each.file != file.name):
            if subject(other.file) != subject(file.name) or other.source != self.arrival.source.name:
                raise _RefusedError(
                    f"{file.name} gives other prices than {other.file} for the same dates, and has no {lacking} column "
                    "to tell them apart. Nothing of it is stored. Add that column, or keep both files in one source."
                )

    def _relations(
        self, file: PriceFile, rows: pl.DataFrame, held: dict[int, pl.DataFrame], own: Load | None
    ) -> dict[int, Relation]:
        """What the file is to each lineage of which it is a vintage. `held` are their standing prices."""
        heads, relations = self.heads, dict[int, Relation]()
        for number, standing in held.items():
            final, day = heads[number].details["final"]
            earlier = Lineage(standing, (final, date.fromisoformat(day)), heads[number] is own)
            if standing.height and (relation := relate(rows, earlier, now().date())) != "unrelated":
                relations[number] = relation
        cut_line = relations and FAULTS.categories[1] in file.prices.rejects["reason"]
        if (cut_line or "shorter" in relations.values()) and not self.arrival.accept_shorter:
            raise _RefusedError(
                f"{file.path.name} looks cut off: it ends before the file that was stored on "
                f"{heads[min(relations)].seen_at:%Y-%m-%d} did, with {rows.height:,} prices up to {span(rows)[1]}. "
                f"Nothing of it is stored. {ACCEPT}"
            )
        return relations

    def _enter(
        self,
        file: PriceFile,
        series: pl.DataFrame,
        kept: pl.DataFrame,
        withdrawable: pl.Expr,
        outcome: str,
        lineage: int | None,
        *,
        relabel: bool,
    ) -> None:
        """One load: the `kept` rows of the file, its rejects, and its record. Without a `lineage` it starts one."""
        store = self.ledger.store
        number, known = store.next_id(schema.loads), store.frame(schema.series)
        series = series.filter(pl.col("series").is_in(kept["series"].unique().implode()))
        rows = _numbered(kept, series, register(store, series, relabel=relabel))
        counts = self.ledger.enter(number, rows, withdrawable)
        rejects = file.prices.rejects.sort("row", maintain_order=True)
        store.append(schema.rejects, rejects.with_row_index("position"), load_id=number)
        final, day = rows.select(DAY).row(-1) if rows.height else (0, date.max)
        self.arrival.record(
            store,
            number,
            **counts,
            file=file.name,
            digest=file.digest,
            outcome=outcome,
            lineage=lineage or number,
            latest=span(file.prices.rows)[1],
            relabelled=known.join(store.frame(schema.series), on=known.columns, how="anti", nulls_equal=True).height,
            rejected=rejects.height,
            details=file.reading | {"final": [final, day.isoformat()]},
        )
        self.refresh(number)
        level = logging.WARNING if counts["revised"] + counts["withdrawn"] else logging.INFO
        log.log(level, "%s: %s.", file.path.name, ", ".join(f"{count:,} {what}" for what, count in counts.items()))

    def _standing(self, lineage: int) -> pl.DataFrame:
        members = [each.id for each in self.loads if each.lineage == lineage]
        return self.ledger.standing.filter(pl.col("load_id").is_in(members))

    def _looked_up(self, prices: RawPrices) -> pl.DataFrame:
        """A series that the store does not know has no number."""
        known = self.ledger.store.frame(schema.series)
        return _numbered(prices.rows, prices.series, look_up(prices.series, known, "id"))


def _numbered(rows: pl.DataFrame, series: pl.DataFrame, numbers: pl.Series) -> pl.DataFrame:
    """In the file's order, under the store's numbers."""
    series_id = pl.col("series").replace_strict(series["series"], numbers, return_dtype=pl.Int64).alias("series_id")
    return rows.sort("row", "date", maintain_order=True).select(series_id.cast(pl.Int64), "date", "price", "row")
