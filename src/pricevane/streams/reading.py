"""From posts, timestamps or ready counts to a tally by time and group."""

import logging
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import polars as pl

from pricevane.errors import InputError, keyword
from pricevane.streams.mentions import Mentions
from pricevane.tables.columns import Synonyms, find_header
from pricevane.tables.sources import list_inputs
from pricevane.tables.table import Table
from pricevane.tables.text import as_text, fold, quoted
from pricevane.text.languages import PackFiles
from pricevane.text.pseudonyms import pseudonyms, salt
from pricevane.text.reading import TextData, read_texts
from pricevane.text.reading.roles import SYNONYMS, Roles, with_text
from pricevane.text.reading.values import whole_numbers

log = logging.getLogger(__name__)
_COUNTS = "count counts tweet_count post_count message_count n value volume total posts tweets messages mentions jumlah"
OWN_ROLES = Synonyms(
    {
        "count": [*_COUNTS.split(), "idadi", "news"],
        "time": ["start", "window_start", "window", "minute", "hour", "period"],
        "commodity": ["commodity", "komoditas", "bidhaa"],
    }
)
LARGEST_COUNT = 10**12
# What is the same in two exports of one post. A row without words may be any event, and always counts.
_POST = pl.when(pl.coalesce("text", "title").is_not_null()).then(pl.struct("id", "time", "author", "text").hash())
# How a header of handles ends, once it is in lower case and has only its letters.
_PERSON = "user|author|account|sender|poster|owner|creator|from|screen|display|nick"
_HANDLES = re.compile(rf"(?:(?:{_PERSON})(?:names?|id|idstr|url)|user|author|sender|handle|acct)$")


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
    """Memory grows with the minutes that hold a message; of several files, which may overlap, with the posts."""
    columns = _Columns(by, options.get("column") or {})
    mentions = Mentions(pack) if by == "commodity" else None
    reading: dict[str, Any] = {**options, "column": columns.of_texts}
    totals, groups, may_overlap = [], [], len(list_inputs(data)) > 1
    for batch in read_texts(data, need_text=False, revise=columns.revise, **reading):
        ready, second = "count" in batch, batch["time"].dt.epoch("s")
        rows = pl.select(second=second if ready else second // 60 * 60).with_columns(
            count=_counts(batch, columns.file) if ready else pl.lit(1, pl.Int64)
        )
        if may_overlap and not ready:
            rows = rows.with_columns(batch.select(post=_POST))
        totals.append(rows if ready else _summed(rows))
        if "group" in batch:
            part = _summed(rows.with_columns(batch["group"].str.strip_chars().replace("", None)))
            groups.append(part.with_columns(pseudonyms(part["group"], salt())) if columns.personal else part)
        elif mentions:
            groups.append(_summed(mentions.label(rows, batch)))
    if not totals:
        raise InputError("The data has no rows with a time. Give a table with a time in each row.")
    total = pl.concat(totals)
    if total["count"].null_count() == total.height:
        raise InputError(
            f"{columns.file}: the column {quoted(columns.counts)} holds no number. Name the counts with "
            "`column={'count': 'HEADER'}` or, if each row is one message, say `column={'count': ''}`."
        )
    if ready and not by and (repeats := total.height - total["second"].n_unique()):
        log.warning("%d row(s) repeat an earlier row's time, and their counts are added to it.", repeats)
    return Tally(_posts_once(total), _posts_once(pl.concat(groups)) if by else None, ready)


def _posts_once(rows: pl.DataFrame) -> pl.DataFrame:
    if "post" in rows:
        is_post = pl.col("post").is_not_null()
        rows = pl.concat([rows.filter(is_post).with_columns(count=pl.lit(1, pl.Int64)).unique(), rows.filter(~is_post)])
    return _summed(rows.drop("post", strict=False))


def _summed(rows: pl.DataFrame) -> pl.DataFrame:
    count = pl.col("count")
    return rows.group_by(pl.exclude("count")).agg(pl.when(count.count() > 0).then(count.sum()))


class _Columns:
    """Adds the roles `count` and `group` to each file's.

    `file` and `counts` name the latest file and its counts, and `personal` says whether its groups are authors.
    """

    def __init__(self, by: str | None, column: Mapping[str, str]) -> None:
        self.of_texts = {role.strip().lower(): header for role, header in column.items()}
        self._count, commodity = self.of_texts.pop("count", None), self.of_texts.pop("commodity", None)
        self._by, self._group = by, commodity if by == "commodity" else by
        self._files: dict[bool, str] = {}  # by whether they hold counts
        self.file = self.counts = ""
        self.personal = False

    def revise(self, table: Table, found: Roles) -> Roles:
        own = OWN_ROLES.candidates(table)
        if not (time := found.get("time") or own.get("time", [])[:1]):
            return found
        # A column of numbers is no text, though it be headed "news" or "tweet".
        numbers = {role for role in ("text", "title") if role in found and _holds_numbers(table, found[role][0])}
        found = {role: each for role, each in found.items() if role not in numbers - self.of_texts.keys()}
        found["time"] = time
        if self._group:
            by_role = self._group.strip().lower() == "author" and "author" in found
            found["group"] = found["author"] if by_role else [find_header(table, self._group)]
            self.personal = by_role or self._names_people(table, found)
        elif self._by:
            found = (
                found | {"group": own["commodity"][:1]}
                if "commodity" in own
                else with_text(table, found, self.of_texts)
            )
        if self._count is None:
            count = _count_column(table, found, own.get("count", []))
        else:
            count = find_header(table, self._count) if self._count else None
        self.file = self._files[count is not None] = table.name
        if len(self._files) > 1:
            counts, messages = self._files[True], self._files[False]
            raise InputError(f"{counts} holds counts, but {messages} holds messages. Give one kind at a time.")
        if count is None:
            return found
        self.counts = table.header.names[count]
        return found | {"count": [count]}

    def _names_people(self, table: Table, found: Roles) -> bool:
        """Whether the group's column could hold handles. A source is a newspaper or an app."""
        index, named = found["group"][0], self.of_texts.get("author")
        if named == "":
            return False
        header = re.sub("[^a-z]", "", fold(table.header.names[index]))
        usual = index in SYNONYMS.candidates(table).get("author", []) and header != "source"
        return usual or bool(_HANDLES.search(header)) or (named is not None and [index] == found["author"])


def _count_column(table: Table, found: Roles, named: list[int]) -> int | None:
    """The column of ready counts, or None if each row is one message. `named` are those with a count's name."""
    names, taken = table.header.names, {index for each in found.values() for index in each}
    named = [index for index in named if index not in taken]
    if found.keys() & {"text", "title"}:
        if numeric := [index for index in named if _holds_numbers(table, index)]:
            told = "%s has texts, so each row counts once. If %s holds counts, say %s."
            log.warning(told, table.name, quoted(names[numeric[0]]), keyword(column={"count": names[numeric[0]]}))
        return None
    numeric = [index for index in range(len(names)) if index not in taken and _holds_numbers(table, index)]
    # A column named as counts but without numbers is still taken, so that its rows are not counted as messages.
    if named:
        return min(named, key=lambda index: index not in numeric)
    if len(numeric) == 1 and len(names) <= 3 and found.keys() <= {"time", "group"}:
        raise InputError(
            f"{table.name}: the column {quoted(names[numeric[0]])} may hold counts. If it does, say "
            f"{keyword(column={'count': names[numeric[0]]})}. If each row is one message, say "
            "`column={'count': ''}`."
        )
    return None


def _holds_numbers(table: Table, index: int) -> bool:
    cells = table.sample[str(index)]
    if cells.dtype.is_nested():
        return False
    texts = as_text(cells).drop_nulls()
    return bool(texts.str.contains(r"^\s*[+-]?\d[\d.,'\s]*(?:[eE][+-]?\d+)?$").sum() > len(texts) / 2)


def _counts(batch: pl.DataFrame, name: str) -> pl.Series:
    """A cell without a digit, such as a blank or NA, is null, and so is a spreadsheet's error."""
    texts = batch["count"].str.normalize("NFKC").str.replace(r"^#.*", "")
    plain = texts.str.strip_chars().cast(pl.Float64, strict=False)
    counts = whole_numbers(texts).fill_null(
        pl.select(pl.when(plain % 1 == 0).then(plain)).to_series().cast(pl.Int64, strict=False)
    )
    wrong = texts.str.contains(r"\d") & ~counts.is_between(0, LARGEST_COUNT).fill_null(False)
    if wrong.any():
        time, text = batch.filter(wrong).select("time", "count").row(0)
        raise InputError(
            f"{name}: the count for {time} is {quoted(text)}. Give a whole number from 0 to {LARGEST_COUNT:,}, "
            "or leave it blank if nothing was collected."
        )
    return counts
