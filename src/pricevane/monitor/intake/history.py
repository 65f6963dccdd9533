"""The loads of price files so far. A lineage is one file through its versions and names."""

from dataclasses import dataclass, field
from typing import Any

import polars as pl
from sqlalchemy import select

from pricevane.monitor.intake.arrival import Load, record_load
from pricevane.monitor.store import schema
from pricevane.monitor.store.ledger import DAY, Ledger, off_days
from pricevane.monitor.store.schema import RESTORED


@dataclass
class History:
    """`loads` are by their ids, and `heads` each lineage's last reading of its file."""

    ledger: Ledger
    loads: dict[int, Load] = field(default_factory=dict)
    heads: dict[int, Load] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._read_from(0)

    def _read_from(self, start: int) -> None:
        query = select(schema.loads).filter_by(holds="prices").where(schema.loads.c.id >= start).order_by("id")
        for load in self.ledger.store.rows(query):
            self.loads[load.id] = load
            if load.outcome != RESTORED:
                self.heads[load.lineage] = load

    def head_named(self, name: str) -> Load | None:
        return max((each for each in self.heads.values() if each.file == name), key=lambda each: each.id, default=None)

    def held_by(self, head: Load) -> pl.DataFrame:
        return self.ledger.held_by([each.id for each in self.loads.values() if each.lineage == head.lineage])

    def above(self, rank: int) -> list[int]:
        return [each.id for each in self.loads.values() if rank_of(each) > rank]

    def record(self, number: int, **values: Any) -> None:
        record_load(self.ledger.store, number, holds="prices", **values)
        self._read_from(number)

    def fall_back(self, days: pl.DataFrame) -> None:
        """On those of these days that are left without a price, the file next in rank gives its own."""
        waiting = self.ledger.reserves_on(off_days(days, self.ledger.standing))
        order = sorted(self.loads.values(), key=lambda each: (rank_of(each), each.id))
        place = pl.col("load_id").replace_strict([each.id for each in order], range(len(order)), return_dtype=pl.Int64)
        self.restore(waiting.filter(place == place.max().over(DAY)))

    def restore(self, prices: pl.DataFrame) -> None:
        """Make earlier loads' prices stand, each under its own file's name."""
        for (origin,), rows in prices.sort("load_id").partition_by("load_id", as_dict=True).items():
            self.amend(self.loads[origin], rows, rows)

    def amend(self, load: Load, rows: pl.DataFrame, ended: pl.DataFrame) -> None:
        """A change to the prices of `load` for which its file is not read."""
        number = self.ledger.store.next_id(schema.loads)
        origin = {name: getattr(load, name) for name in ("source", "file", "digest", "lineage")}
        counts = self.ledger.enter(number, rows, ended)
        self.record(number, **origin, **counts, outcome=RESTORED, details={"rank": rank_of(load)})


def rank_of(load: Load) -> int:
    """Where files disagree the highest stands: the latest to arrive. Reading a file again does not raise it."""
    return int(load.details.get("rank", load.id))
