"""What has changed since the last digest. A warning rises at once, and falls only when the fall is clear."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Any

import polars as pl

from pricevane.monitor.notifications.settings import NotificationSettings
from pricevane.prices.schema import KEY
from pricevane.tables.text import folded

PLACE = ("country", "region", "district", "market")
# A fall is clear when it is this many levels deep, or has lasted for three monthly prices.
CLEAR_FALL, LASTING_FALL = 2, timedelta(days=85)
Row = dict[str, Any]
# "signals" has, for each series under a warning, the `signal` and the last `date` on which it was that high.
State = dict[str, Any]
Labels = tuple[str | None, ...]  # a series' KEY
Renamed = Sequence[tuple[Labels, Labels]]
_BETWEEN_LABELS = "\x1f"


@dataclass
class Changes:
    """Rows of the watch list, in its order. `was` is the signal that was last told, and a silent market has `date`."""

    new: list[Row] = field(default_factory=list)
    worse: list[Row] = field(default_factory=list)
    silent: list[Row] = field(default_factory=list)
    over: list[Row] = field(default_factory=list)


def find_changes(
    state: State, watch: pl.DataFrame, silent: pl.DataFrame, settings: NotificationSettings
) -> tuple[Changes, State]:
    """A series that is absent or cannot be judged keeps its state, so that its return is no news."""
    changes, rows, lowest = Changes(), watch.to_dicts(), _rank(settings.lowest_signal)
    keys = [_key(map(row.get, KEY)) for row in rows]
    warnings = _moved(_warnings(state), keys, keys)
    for row, key in zip(rows, keys, strict=True):
        if row["signal"] == "unknown":
            continue
        level, was = _rank(row["signal"]), warnings.pop(key, None)
        if was and was["date"] is None:  # told by its phase, so it is neither new nor over
            was = {"signal": min(was["signal"], row["signal"], key=_rank), "date": str(row["date"])}
        if was and _rank(was["signal"]) < lowest:
            was = None
        if was and level < _rank(was["signal"]) and not _has_clearly_fallen(was, row):
            warnings[key] = was
        elif level >= lowest:
            warnings[key] = {"signal": row["signal"], "date": str(row["date"])}
            if was is None:
                changes.new.append(row)
            elif level > _rank(was["signal"]):
                changes.worse.append(row | {"was": was["signal"]})
        elif was:
            changes.over.append(row | {"was": was["signal"]})

    latest, told_silent, reporting = dict(state.get("latest", {})), dict(state.get("silent", {})), set()
    for row, place in zip(rows, _places(watch), strict=True):
        reporting.add(place)
        latest[place] = max(latest.get(place, ""), str(row["date"]))
    for row, place in zip(silent.iter_rows(named=True), _places(silent), strict=True):
        # Only a market that was seen reporting can go silent, and only once for each latest price.
        if place in latest and place not in reporting and told_silent.get(place) != latest[place]:
            told_silent[place] = latest[place]
            changes.silent.append(row | {"date": latest[place]})
    return changes, {"signals": warnings, "latest": latest, "silent": told_silent}


def with_new_names(state: State, renamed: Renamed) -> State:
    """What was told of each series under its old labels holds for its new ones."""
    old, new = [_key(labels) for labels, _ in renamed], [_key(labels) for _, labels in renamed]
    return state | {"signals": _moved(_warnings(state), old, new)}


def _rank(signal: str) -> int:
    from pricevane.results.levels import LEVELS  # late, as below: a run with nothing new loads no analysis

    return LEVELS.index(signal)


def _has_clearly_fallen(was: Row, row: Row) -> bool:
    lasted = date.fromisoformat(str(row["date"])) - date.fromisoformat(was["date"])
    return _rank(was["signal"]) - _rank(row["signal"]) >= CLEAR_FALL or lasted >= LASTING_FALL


def _warnings(state: State) -> dict[str, Row]:
    if "signals" in state:
        return dict(state["signals"])
    # Up to format 0002, digests went by the ALPS phase and the risk.
    phases = dict.fromkeys(state.get("at_risk", ())) | state.get("phases", {})
    return {key: {"signal": "severe" if phase == "crisis" else "high", "date": None} for key, phase in phases.items()}


def _moved(warnings: dict[str, Row], old: Sequence[str], new: Sequence[str]) -> dict[str, Row]:
    """The warning of each `old` series, however it was spelled, under its `new` key."""
    from pricevane.prices.reading.identity import match_series

    told = list(warnings)
    if not (told and old):
        return warnings
    found = match_series(_labels(old), _labels(told))
    moves = {told[at]: key for at, key in zip(found, new, strict=True) if at is not None}
    return {moves.get(key, key): warning for key, warning in warnings.items()}


def _key(labels: Iterable[object]) -> str:
    return _BETWEEN_LABELS.join(str(each or "").replace(_BETWEEN_LABELS, " ") for each in labels)


def _labels(keys: Sequence[str]) -> pl.DataFrame:
    return pl.DataFrame([key.split(_BETWEEN_LABELS, len(KEY) - 1) for key in keys], list(KEY), orient="row")


def _places(rows: pl.DataFrame) -> pl.Series:
    """A new spelling is the same market, unless both spellings are here side by side."""
    labels = [pl.col(name).cast(pl.String).fill_null("") if name in rows else pl.lit("") for name in PLACE]
    keys = rows.with_columns(
        loose=pl.concat_str(map(folded, labels), separator=_BETWEEN_LABELS),
        exact=pl.concat_str(labels, separator=_BETWEEN_LABELS),
    )
    return keys.select(pl.when(pl.n_unique("exact").over("loose") > 1).then("exact").otherwise("loose")).to_series()
