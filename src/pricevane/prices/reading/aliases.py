"""Spellings that the user says are one, and those that look as if they might be."""

import logging
from dataclasses import dataclass
from typing import Any

import polars as pl

from pricevane.errors import InputError
from pricevane.prices.reading.identity import same_form
from pricevane.prices.schema import KEY
from pricevane.tables.columns import Synonyms
from pricevane.tables.reading import read_roles
from pricevane.tables.table import ROW
from pricevane.tables.text import folded, quoted, words
from pricevane.tables.writing import as_written

log = logging.getLogger(__name__)
_COLUMNS = {
    "from": ["from", "alias", "spelling", "variant", "old", "wrong", "original"],
    "to": ["to", "name", "canonical", "standard", "new", "right", "correct", "replacement"],
    "column": ["column", "role", "field"],
}
_SHORTEST, _LONGEST = 4, 60  # letters in a name that may hold a slip
_MOST_ALIKE = 4  # more names that are one slip apart were made so on purpose
_MOST_NAMES, _MOST_PAIRS, _SHOWN = 20_000, 200, 5


@dataclass(frozen=True)
class Aliases:
    """One role's aliases. `links` has, under each folded spelling, the name that each exact spelling stands for."""

    role: str
    links: dict[str, dict[str, str]]

    def source(self, spelling: str, key: str) -> str | None:
        """The `from` that covers a spelling, whose folded form is `key`: itself, or else its only look-alike."""
        listed = self.links.get(key, {})
        alike = [each for each in listed if same_form(each, spelling, self.role)]
        if spelling in listed:
            return spelling
        return alike[0] if len({listed[each] for each in alike}) == 1 else None


def read_aliases(source: Any, **reading: Any) -> dict[str, Aliases]:
    """The aliases of each key role that has any."""
    table, cells = read_roles(source, Synonyms(_COLUMNS), **reading)
    if not {"from", "to"} <= set(cells.columns):
        raise InputError(f"{table.name}: an alias file needs the columns from and to. Add them as its first row.")
    cells = cells.with_columns(as_written(each) for each in cells.drop(ROW))
    cells = cells.with_columns(key=folded(pl.col("from")), target=folded(pl.col("to")))
    keys = dict(cells.select("to", "target").iter_rows())
    links: dict[str, dict[str, dict[str, str]]] = {role: {} for role in KEY}
    for row in cells.iter_rows(named=True):
        where, role = f"{table.name}, row {row[ROW]}", "_".join(words(row.get("column") or ""))
        if not row["key"] and not row["to"]:
            continue
        if not row["key"] or not row["to"]:
            raise InputError(f"{where}: from or to is empty. Fill in both.")
        if role and role not in KEY:
            raise InputError(f"{where}: the column {quoted(role)} is not one of {', '.join(KEY)}.")
        for each in [role] if role else KEY:
            if keys[links[each].setdefault(row["key"], {}).setdefault(row["from"], row["to"])] != row["target"]:
                raise InputError(f"{where}: {quoted(row['from'])} already stands for another name. Keep one row.")
    return {role: _followed(Aliases(role, each), keys, table.name) for role, each in links.items() if each}


def _followed(aliases: Aliases, keys: dict[str, str], file: str) -> Aliases:
    """With each name that is itself an alias replaced by the last of its chain. `keys` has the folded names."""

    def last(name: str) -> str:
        seen = set()
        while (source := aliases.source(name, keys[name])) and (further := aliases.links[keys[name]][source]) != name:
            if name in seen:
                raise InputError(f"{file}: the aliases of {quoted(name)} go round in a circle. Remove one of them.")
            seen.add(name)
            name = further
        return name

    links = {key: {source: last(name) for source, name in each.items()} for key, each in aliases.links.items()}
    return Aliases(aliases.role, links)


def suggest_aliases(series: pl.DataFrame, rows: pl.DataFrame) -> None:
    """Point out names one slip apart that never have a price on the same date, as two real markets would."""
    for role in ("market", "commodity"):
        pairs = _near(series[role].drop_nulls().unique().sort())
        if not pairs:
            continue
        others = pl.struct(each for each in KEY if each != role).hash()
        named = series.select("series", name=role, others=others).filter(pl.col("name").is_in({*sum(pairs, ())}))
        near = pl.DataFrame(pairs, schema=["name", "like"], orient="row")
        twins = near.join(named, on="name").join(named, left_on=["like", "others"], right_on=["name", "others"])
        if not twins.height:
            continue
        dates = rows.filter(pl.col("series").is_in(named["series"].implode())).select("series", "date")
        both = twins.join(dates, on="series").join(dates, left_on=["series_right", "date"], right_on=["series", "date"])
        likely = twins.select("name", "like").unique().join(both, on=["name", "like"], how="anti").sort("name", "like")
        if likely.height:
            shown = "; ".join(f"{quoted(one)} and {quoted(other)}" for one, other in likely.head(_SHOWN).iter_rows())
            log.warning("These may be one %s: %s. If so, list them in a file for `aliases`.", role, shown)


def _near(names: pl.Series) -> list[tuple[str, str]]:
    """Pairs that agree once each loses at most a letter. Names with numbers are told apart by them on purpose."""
    names = names.filter(~names.str.contains(r"\d"))
    if len(names) > _MOST_NAMES:
        return []
    shortened: dict[str, set[str]] = {}
    for name, text in zip(names, pl.select(folded(pl.lit(names)).str.replace_all(r"\W", "")).to_series(), strict=True):
        if _SHORTEST <= len(text) <= _LONGEST:
            for form in {text, *(text[:place] + text[place + 1 :] for place in range(len(text)))}:
                shortened.setdefault(form, set()).add(name)
    groups = (group for group in shortened.values() if 1 < len(group) <= _MOST_ALIKE)
    return sorted({(one, other) for group in groups for one in group for other in group if one < other})[:_MOST_PAIRS]
