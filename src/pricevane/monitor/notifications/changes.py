"""What has changed since the last digest. A state rises at its threshold and falls only well below it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from pricevane.monitor.notifications.settings import NotificationSettings
from pricevane.prices.schema import KEY
from pricevane.results.levels import PHASES, RISK_LEVEL, THRESHOLDS
from pricevane.tables.text import folded

PLACE = ("country", "region", "district", "market")
Row = dict[str, Any]
State = dict[str, Any]
Labels = tuple[str | None, ...]  # a series' KEY
Renamed = Sequence[tuple[Labels, Labels]]


@dataclass
class Changes:
    """Rows of the watch list, in its order. A change of phase has `was` and `now`, and a silent market `date`."""

    worse: list[Row] = field(default_factory=list)
    at_risk: list[Row] = field(default_factory=list)
    silent: list[Row] = field(default_factory=list)
    better: list[Row] = field(default_factory=list)
    out_of_risk: list[Row] = field(default_factory=list)


def find_changes(
    state: State, watch: pl.DataFrame, silent: pl.DataFrame, settings: NotificationSettings
) -> tuple[Changes, State]:
    """A series that is absent or cannot be judged keeps its state, so that its return is no news."""
    changes = Changes()
    phases, at_risk = dict(state.get("phases", {})), set(state.get("at_risk", ()))
    latest, told_silent = dict(state.get("latest", {})), dict(state.get("silent", {}))
    reporting = set()
    for row, key, place in zip(watch.iter_rows(named=True), _keys(watch, KEY), _keys(watch, PLACE), strict=True):
        reporting.add(place)
        latest[place] = max(latest.get(place, ""), str(row["date"]))

        was = _counted(phases.pop(key, "normal"), settings)
        now = _counted(_phase(was, row, settings.alps_margin), settings)
        if now != "normal":
            phases[key] = now
        if now != was:
            rose = PHASES.index(now) > PHASES.index(was)
            (changes.worse if rose else changes.better).append(row | {"was": was, "now": now})

        if (risk := row["risk"]) is None:
            continue
        if key not in at_risk and risk >= RISK_LEVEL:
            at_risk.add(key)
            changes.at_risk.append(row)
        elif key in at_risk and risk < RISK_LEVEL - settings.risk_margin:
            at_risk.remove(key)
            changes.out_of_risk.append(row)

    for row, place in zip(silent.iter_rows(named=True), _keys(silent, PLACE), strict=True):
        # Only a market that was seen reporting can go silent, and only once for each latest price.
        if place in latest and place not in reporting and told_silent.get(place) != latest[place]:
            told_silent[place] = latest[place]
            changes.silent.append(row | {"date": latest[place]})
    return changes, {"phases": phases, "at_risk": sorted(at_risk), "latest": latest, "silent": told_silent}


def with_new_names(state: State, renamed: Renamed) -> State:
    """What was told of each series under its old labels holds for its new ones."""
    old, new = (
        pl.DataFrame([pair[side] for pair in renamed], dict.fromkeys(KEY, pl.String), orient="row") for side in (0, 1)
    )
    keys = dict(zip(_keys(old, KEY), _keys(new, KEY), strict=True))
    phases = {keys.get(key, key): phase for key, phase in state["phases"].items()}
    return state | {"phases": phases, "at_risk": [keys.get(key, key) for key in state["at_risk"]]}


def _keys(rows: pl.DataFrame, columns: tuple[str, ...]) -> pl.Series:
    """A new spelling is the same series, unless both spellings are here side by side."""
    labels = [pl.col(name).cast(pl.String).fill_null("") if name in rows else pl.lit("") for name in columns]
    keys = rows.with_columns(
        loose=pl.concat_str(map(folded, labels), separator="\x1f"), exact=pl.concat_str(labels, separator="\x1f")
    )
    return keys.select(pl.when(pl.n_unique("exact").over("loose") > 1).then("exact").otherwise("loose")).to_series()


def _counted(phase: str, settings: NotificationSettings) -> str:
    return phase if PHASES.index(phase) >= PHASES.index(settings.lowest_phase) else "normal"


def _phase(was: str, row: Row, margin: float) -> str:
    phase: str = row["phase"]
    if phase not in PHASES:
        return was
    held = PHASES[PHASES.index(phase) + 1 : PHASES.index(was) + 1]
    return next((each for each in reversed(held) if row["alps"] >= THRESHOLDS[each] - margin), phase)
