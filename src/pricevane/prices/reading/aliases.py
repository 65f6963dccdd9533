"""Spellings that the user says are one, and those that look as if they might be."""

import logging
from os import PathLike

import polars as pl

from pricevane.errors import InputError
from pricevane.prices.schema import KEY
from pricevane.tables.columns import Synonyms
from pricevane.tables.reading import read_table, side_file
from pricevane.tables.table import ROW
from pricevane.tables.text import as_text, folded, quoted, tidy

log = logging.getLogger(__name__)
_COLUMNS = {
    "from": ["from", "alias", "spelling", "variant", "old", "wrong", "original"],
    "to": ["to", "name", "canonical", "standard", "new", "right", "correct", "replacement"],
    "column": ["column", "role", "field"],
}
_SHORTEST, _MOST_NAMES, _MOST_PAIRS, _SHOWN = 4, 20_000, 200, 5


def read_aliases(path: str | PathLike[str]) -> dict[str, dict[str, str]]:
    """For each key role, the name that each folded spelling stands for."""
    synonyms = Synonyms(_COLUMNS)
    with side_file("--aliases"):
        table = read_table(path, synonyms)
    found = {role: indices[0] for role, indices in synonyms.candidates(table).items()}
    if not {"from", "to"} <= found.keys():
        raise InputError(f"{table.name}: an alias file needs the columns from and to. Add them as its first row.")
    cells = table.collect(found.values())
    cells = cells.select(ROW, **{role: tidy(pl.lit(as_text(cells[str(index)]))) for role, index in found.items()})
    cells = cells.with_columns(key=folded(pl.col("from")), target=folded(pl.col("to")))
    links: dict[str, dict[str, tuple[str, str]]] = {role: {} for role in KEY}
    for row in cells.iter_rows(named=True):
        where, role = f"{table.name}, row {row[ROW]}", (row.get("column") or "").lower().replace(" ", "_")
        if not row["key"] and not row["to"]:
            continue
        if not row["key"] or not row["to"]:
            raise InputError(f"{where}: from or to is empty. Fill in both.")
        if role and role not in KEY:
            raise InputError(f"{where}: the column {quoted(role)} is not one of {', '.join(KEY)}.")
        for each in [role] if role else KEY:
            if links[each].setdefault(row["key"], (row["target"], row["to"]))[0] != row["target"]:
                raise InputError(f"{where}: {quoted(row['from'])} already stands for another name. Keep one row.")
    return {role: {key: _follow(each, key, table.name) for key in each} for role, each in links.items() if each}


def _follow(links: dict[str, tuple[str, str]], key: str, file: str) -> str:
    seen = {key}
    target, name = links[key]
    while target in links and target != key:
        if target in seen:
            break
        seen.add(target)
        key, (target, name) = target, links[target]
    if target in links and target != key:
        raise InputError(f"{file}: the aliases of {quoted(name)} go round in a circle. Remove one of them.")
    return name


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
            log.warning("These may be one %s: %s. If so, list them in a file for --aliases.", role, shown)


def _near(names: pl.Series) -> list[tuple[str, str]]:
    """Pairs that agree once each loses at most a letter. Names with numbers are told apart by them on purpose."""
    names = names.filter(~names.str.contains(r"\d"))
    if len(names) > _MOST_NAMES:
        return []
    shortened: dict[str, set[str]] = {}
    for name, text in zip(names, pl.select(folded(pl.lit(names)).str.replace_all(r"\W", "")).to_series(), strict=True):
        if _SHORTEST <= len(text) <= 60:
            for form in {text, *(text[:place] + text[place + 1 :] for place in range(len(text)))}:
                shortened.setdefault(form, set()).add(name)
    groups = (group for group in shortened.values() if 1 < len(group) < 5)
    return sorted({(one, other) for group in groups for one in group for other in group if one < other})[:_MOST_PAIRS]
