"""From posts, timestamps or ready counts to a tally by time and group."""

import logging
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from pricevane.errors import InputError
from pricevane.streams.mentions import Mentions
from pricevane.tables.columns import Synonyms, find_header
from pricevane.tables.frames import is_frame
from pricevane.tables.reading import read_table
from pricevane.tables.sources import list_files
from pricevane.tables.table import Table
from pricevane.tables.text import as_text, quoted
from pricevane.text.languages import PackFiles
from pricevane.text.reading import TextData, read_texts
from pricevane.text.reading.roles import SYNONYMS
from pricevane.text.reading.values import whole_numbers

log = logging.getLogger(__name__)
_COUNTS = "count counts tweet_count post_count message_count n value volume total posts tweets messages mentions jumlah"
OWN_ROLES = Synonyms(
    {
        "count": [*_COUNTS.split(), "idadi"],
        "time": ["start", "window_start", "window", "minute", "hour", "period"],
        "commodity": ["commodity", "komoditas", "bidhaa"],
    }
)
LARGEST_JSON_COUNTS = 100_000_000  # bytes; a larger JSON file is streamed as posts, since its keys are costly to list
LARGEST_COUNT = 10**12


@dataclass(frozen=True)
class Tally:
    """Frames of `second` (on the local clock, from 1970) and `count`, which is null where a file left it blank.

    total: the whole stream.
    groups: the same by `group`, if it is to be split.
    ready: whether the files held counts rather than messages.
    """

    total: pl.DataFrame
    groups: pl.DataFrame | None
    ready: bool


def read_tally(data: TextData, by: str | None, pack: PackFiles, options: Mapping[str, Any]) -> Tally:
    """Memory grows with the minutes that hold a message, not with the messages."""
    totals, groups, kinds = [], [], {}
    for source, name in _sources(data):
        column = _columns(source, by, options)
        ready = bool(column.get("count"))
        kinds[ready] = name
        if len(kinds) > 1:
            raise InputError(f"{kinds[True]} holds counts, but {kinds[False]} holds messages. Give one kind at a time.")
        mentions = Mentions(pack) if by and "group" not in column else None
        # The text reader has no role for a count or a group, so they travel as the title and the author.
        carriers = {"count": "title", "group": "author"}
        carried = {carriers.get(role, role): header for role, header in column.items() if header}
        for batch in read_texts(source, need_text=mentions is not None, **{**options, "column": carried}):
            second = batch["time"].dt.epoch("s")
            rows = pl.select(second=second if ready else second // 60 * 60).with_columns(
                count=_counts(batch, name) if ready else pl.lit(1, pl.Int64)
            )
            totals.append(rows if ready else _summed(rows))
            if by:
                named = rows.with_columns(group=batch["author"]) if mentions is None else mentions.label(rows, batch)
                groups.append(_summed(named))
    if not totals:
        raise InputError("The data has no rows with a time. Give a table with a time in each row.")
    total = pl.concat(totals)
    if total["count"].null_count() == total.height:
        raise InputError(
            f"{name}: the column {quoted(column['count'])} holds no number. Name the counts with --column count=HEADER "
            "or, if each row is one message, say --column count=."
        )
    if ready and not by and (repeats := total.height - total["second"].n_unique()):
        log.warning("%d row(s) repeat an earlier row's time, and their counts are added to it.", repeats)
    return Tally(_summed(total), _summed(pl.concat(groups)) if by else None, ready)


def _summed(rows: pl.DataFrame) -> pl.DataFrame:
    count = pl.col("count")
    return rows.group_by(pl.exclude("count")).agg(pl.when(count.count() > 0).then(count.sum()))


def _sources(data: TextData) -> Iterator[tuple[Any, str]]:
    given = list(data) if isinstance(data, list | tuple) else [data]
    paths = [each for each in given if not is_frame(each)]
    if odd := [each for each in paths if not isinstance(each, str | os.PathLike)]:
        raise InputError(f"The data is of type {type(odd[0]).__name__}. Give a path, a frame or a list of them.")
    yield from ((each, "the frame") for each in given if is_frame(each))
    yield from ((each.path, each.name) for each in (list_files(paths) if paths or not given else []))


def _columns(source: Any, by: str | None, options: Mapping[str, Any]) -> dict[str, str]:
    """The header of each role that the text reader would not find by itself."""
    column = dict(options.get("column") or {})
    if by and by != "commodity":
        column["group"] = by
    elif "commodity" in column:
        header = column.pop("commodity")
        column |= {"group": header} if by else {}
    table = _peek(source, options)
    if table is None:
        return column
    names, usual, own = table.header.names, SYNONYMS.candidates(table), OWN_ROLES.candidates(table)
    if "time" not in usual and "time" in own:
        column.setdefault("time", names[own["time"][0]])
    if by and "commodity" in own:
        column.setdefault("group", names[own["commodity"][0]])
    if "count" in column or {"text", "title"} & {*usual, *column}:
        return column
    taken = {find_header(table, each) for each in column.values()} | {i for each in usual.values() for i in each}
    numeric = [index for index in range(len(names)) if index not in taken and _holds_numbers(table, index)]
    # A column named as counts but without numbers is still taken, so that its rows are not counted as messages.
    if counts := sorted((i for i in own.get("count", []) if i not in taken), key=lambda index: index not in numeric):
        return column | {"count": names[counts[0]]}
    if len(numeric) == 1 and len(names) <= 3 and usual.keys() <= {"time"} and "time" in {*usual, *column}:
        raise InputError(
            f"{table.name}: the column {quoted(names[numeric[0]])} may hold counts. If it does, say "
            f'--column "count={names[numeric[0]]}". If each row is one message, say --column count=.'
        )
    return column


def _peek(source: Any, options: Mapping[str, Any]) -> Table | None:
    if isinstance(source, Path):
        if not source.is_file():  # a pipe can be read only once
            return None
        if "json" in "".join(source.suffixes).lower() and source.stat().st_size > LARGEST_JSON_COUNTS:
            return None
    try:
        return read_table(source, SYNONYMS, sheet=options.get("sheet"), encoding=options.get("encoding"))
    except InputError:
        return None  # the text reader knows more formats, and explains the rest


def _holds_numbers(table: Table, index: int) -> bool:
    cells = table.sample[str(index)]
    if cells.dtype.is_nested():
        return False
    texts = as_text(cells).drop_nulls()
    return bool(texts.str.contains(r"^\s*[+-]?\d[\d.,'\s]*(?:[eE][+-]?\d+)?$").sum() > len(texts) / 2)


def _counts(batch: pl.DataFrame, name: str) -> pl.Series:
    """A cell without a digit, such as a blank or NA, is null, and so is a spreadsheet's error."""
    texts = batch["title"].str.normalize("NFKC").str.replace(r"^#.*", "")
    plain = texts.str.strip_chars().cast(pl.Float64, strict=False)
    counts = whole_numbers(texts).fill_null(
        pl.select(pl.when(plain % 1 == 0).then(plain)).to_series().cast(pl.Int64, strict=False)
    )
    wrong = texts.str.contains(r"\d") & ~counts.is_between(0, LARGEST_COUNT).fill_null(False)
    if wrong.any():
        time, text = batch.filter(wrong).select("time", "title").row(0)
        raise InputError(
            f"{name}: the count for {time} is {quoted(text)}. Give a whole number from 0 to {LARGEST_COUNT:,}, "
            "or leave it blank if nothing was collected."
        )
    return counts
