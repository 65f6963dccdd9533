"""Undoing what format 0001's release did wrong, as far as that needs no file. The files are then read again."""

import logging
from datetime import date
from itertools import pairwise

import polars as pl

from pricevane.monitor.intake.history import History
from pricevane.monitor.store import schema
from pricevane.monitor.store.ledger import DAY, PRICE_KEY, Ledger, off_days

log = logging.getLogger(__name__)


def repair(ledger: Ledger, today: date) -> None:
    history = History(ledger)
    lost = _withdrawn_by_other_files(history).filter(pl.col("date") <= today)
    history.restore(lost)
    ahead = ledger.standing.filter(pl.col("date") > today).sort("load_id")
    for (origin,), rows in ahead.partition_by("load_id", as_dict=True).items():
        history.amend(history.loads[origin], rows.clear(), rows)
    _forget_dates_ahead(history, today)
    if lost.height or ahead.height:
        log.warning(
            "The store is repaired: %s prices that another file had withdrawn stand again, and %s dated after today "
            "are withdrawn.",
            f"{lost.height:,}",
            f"{ahead.height:,}",
        )


def _withdrawn_by_other_files(history: History) -> pl.DataFrame:
    store, standing = history.ledger.store, history.ledger.standing
    loads = sorted(history.loads.values(), key=lambda each: (each.file, each.id))
    # What was withdrawn when a file was read again, under other settings, had been misread.
    rereadings = [new.id for old, new in pairwise(loads) if (old.file, old.digest) == (new.file, new.digest)]
    files = {each.id: each.file for each in loads}
    endings = off_days(store.frame(schema.endings), standing).filter(
        pl.col("ended_by") == pl.max("ended_by").over(DAY),
        ~pl.col("ended_by").is_in(rereadings),
        pl.col("ended_by").replace_strict(files) != pl.col("load_id").replace_strict(files),
    )
    return store.frame(schema.prices).join(endings, on=PRICE_KEY, how="semi") if endings.height else standing.clear()


def _forget_dates_ahead(history: History, today: date) -> None:
    """In what `status` shows, and in the date since which a market would be told as silent."""
    store = history.ledger.store
    for head in history.heads.values():
        if head.latest and head.latest > today:
            latest = history.held_by(head)["date"].max()
            store.execute(schema.loads.update().filter_by(id=head.id).values(latest=latest))
    if told := store.recall("notified"):
        latest_dates = {place: day for place, day in told["latest"].items() if day <= today.isoformat()}
        store.remember("notified", told | {"latest": latest_dates})
