"""CSV and its relatives."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from io import StringIO
from itertools import islice
from pathlib import Path

import polars as pl

from pricevane.errors import InputError, keyword
from pricevane.tables.headers import Knows, find_header
from pricevane.tables.table import FAULT, FAULTS, SAMPLE_ROWS, FileError, Table

_SEPARATORS = "\t;|,"
_HEAD_BYTES, _TAIL_BYTES = 1 << 20, 1 << 16
_BATCH_CELLS, _BATCH_BYTES = 1_500_000, 16 << 20
_SPARE = 2  # cells read past the header's width, to notice rows that have spilled over


def decode(content: bytes, name: str, encoding: str | None) -> str:
    try:
        return content.decode(encoding or "utf-8").removeprefix("\ufeff")
    except LookupError as error:
        raise InputError(f'`encoding` is "{encoding}", which is no text encoding. Try cp1252 or utf-16.') from error
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(
            f"{name}, line {line}: this is not {encoding or 'UTF-8'} text. If it is a table, save it as CSV UTF-8, or "
            f"name its encoding: {keyword(encoding='cp1252')} for Excel's CSV, "
            f"{keyword(encoding='utf-16')} for its Unicode text."
        ) from error


def open_delimited(source: Path | bytes, name: str, stem: str, knows: Knows, separator: str | None = None) -> Table:
    """Open UTF-8 text. Only its two ends are read here."""
    head, tail, complete = _ends(source)
    text = decode(head, name, None)
    if text.count("\0") > len(text) / 20:
        raise InputError(
            f"{name} is not a text table, a workbook or a Parquet file. "
            f"If it is Unicode text, add {keyword(encoding='utf-16')}."
        )
    separator = separator or _separator(text)
    records = list(islice(_records(text, separator, name), SAMPLE_ROWS))
    grid = [cells for cells, _ in records]
    header, start = find_header(name, grid, knows)
    width = len(header.names)
    body = [cells for cells in grid[start : None if complete else -1] if any(cells)]
    schema = {str(index): pl.String for index in range(width + _SPARE)}
    sample = _frame(body, schema).select(list(schema)[:width])
    row_bytes = 1 + sum(len(cell) for cells in body for cell in cells) // max(len(body), 1)
    cut = _is_cut(tail, separator, width, body)

    def marked(batches: Iterator[pl.DataFrame], columns: list[str]) -> Iterator[pl.DataFrame]:
        spare = list(schema)[width:]
        spilled = pl.any_horizontal(pl.col(spare).str.strip_chars() != "")
        fault = pl.when(spilled).then(pl.lit(FAULTS.categories[0], FAULTS))
        last = None
        for batch in batches:
            if last is not None:
                yield last
            sound = all(batch[each].null_count() == batch.height for each in spare)
            last = batch.select(*columns, (pl.lit(None, FAULTS) if sound else fault).alias(FAULT))
        if last is not None:
            if cut:
                final = pl.int_range(pl.len()) == pl.len() - 1
                why = pl.lit(FAULTS.categories[1], FAULTS)
                last = last.with_columns(pl.when(final).then(why).otherwise(FAULT).alias(FAULT))
            yield last

    def quickly(columns: list[str]) -> Iterator[pl.DataFrame]:
        if not body:
            return iter(())
        rows = pl.scan_csv(
            source,
            has_header=False,
            separator=separator,
            skip_lines=records[start - 1][1] if start else 0,
            schema=schema,
            missing_columns="insert",
            extra_columns="ignore",
            truncate_ragged_lines=True,
            raise_if_empty=False,
            glob=False,
        ).select(*columns, *list(schema)[width:])
        size = max(1000, min(_BATCH_CELLS // (len(columns) + _SPARE), _BATCH_BYTES // row_bytes))
        return marked(iter([rows.collect()] if complete else rows.collect_batches(chunk_size=size)), columns)

    def leniently(columns: list[str]) -> Iterator[pl.DataFrame]:
        whole = decode(source if isinstance(source, bytes) else source.read_bytes(), name, None)
        rows = islice(_records(whole, separator, name), start, None)
        size = max(1, _BATCH_CELLS // 10 // width)
        batches = iter(lambda: [cells for cells, _ in islice(rows, size)], [])
        return marked((_frame(batch, schema) for batch in batches), columns)

    # polars takes neither a space before a quote, a quote within a cell, nor old Macs' line ends.
    loose = re.search(rf'\r[^\r\n]|[^"\r\n{separator}]"[^"\r\n{separator}]', text[:100_000])
    readers = [leniently] if loose or (knows is None and complete) else [quickly, leniently]
    return Table(name, stem, header, sample, start + 1, readers, separator=separator)


def _ends(source: Path | bytes) -> tuple[bytes, bytes, bool]:
    """The whole lines at the start, the last bytes, and whether the start is all there is."""
    if isinstance(source, bytes):
        head, tail = source[:_HEAD_BYTES], source[-_TAIL_BYTES:]
    else:
        with source.open("rb") as file:
            head = file.read(_HEAD_BYTES)
            file.seek(max(0, source.stat().st_size - _TAIL_BYTES))
            tail = file.read()
    if len(head) < _HEAD_BYTES:
        return head, tail, True
    return head[: max(head.rfind(b"\n"), head.rfind(b"\r")) + 1 or None], tail, False


def _records(text: str, separator: str, name: str) -> Iterator[tuple[list[str], int]]:
    """Each record's cells, and the line on which it ends."""
    reader = csv.reader(StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    line = 0
    try:
        for cells in reader:
            # Text may run over lines, but not over lines that are rows like this one.
            if reader.line_num > line + 1 and any(_holds_rows(cell, separator, len(cells)) for cell in cells):
                raise csv.Error
            line = reader.line_num
            yield cells, line
    except csv.Error as error:
        raise FileError(
            f'{name}, line {line + 1}: a quotation mark (") is opened and not closed, or the cell is far too long. '
            "Correct that line."
        ) from error


def _holds_rows(cell: str, separator: str, width: int) -> bool:
    counts = [line.count(separator) - line.count(separator + " ") for line in cell.splitlines()[1:]]
    return bool(counts) and min(counts) >= max(width - 1, 1) and bool(re.search(rf"[{separator}]\d", cell))


def _frame(rows: list[list[str]], schema: dict[str, type[pl.String]]) -> pl.DataFrame:
    cells = [[cell or None for cell in row[: len(schema)]] + [None] * (len(schema) - len(row)) for row in rows]
    return pl.DataFrame(cells, schema=schema, orient="row")


def _separator(text: str) -> str:
    lines = [line for line in re.sub(r'"[^"]*"', "q", text[:200_000]).splitlines() if line.strip()][:100]
    counts = {mark: [line.count(mark) for line in lines] for mark in _SEPARATORS}
    usual = {mark: Counter(filter(None, each)).most_common(1) or [(0, 0)] for mark, each in counts.items()}
    lines_with = {mark: sum(map(bool, each)) for mark, each in counts.items()}
    for mark in _SEPARATORS[:-1]:
        if lines_with[mark] and lines_with[mark] >= 0.7 * max(lines_with.values()):
            # Commas win only if they also split a header above the first line that this mark splits.
            first = next(index for index, count in enumerate(counts[mark]) if count)
            if not (first and set(counts[","][first - 1 :]) == {usual[","][0][0]}):
                return mark
    return ","


def _is_cut(tail: bytes, separator: str, width: int, body: list[list[str]]) -> bool:
    """Whether the file stops within its last row, as an interrupted download does."""
    if tail.endswith((b"\n", b"\r")):
        return False
    line = tail.splitlines()[-1].decode(errors="replace")
    if line.count('"') % 2:
        return not line.endswith('"') or line.endswith(separator + '"')
    cells = next(csv.reader([line], delimiter=separator))
    shortest = min((len(row) for row in body[:-1] if len(row) > 1), default=width)
    return any(cells) and len(cells) < min(width, shortest)
