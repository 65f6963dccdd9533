"""The one table reader. A file's content decides how it is read, since extensions often lie."""

import gzip
import os
import re
import zlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from typing import Any

import polars as pl

from pricevane.errors import InputError, require_extra
from pricevane.tables.columns import Synonyms
from pricevane.tables.delimited import decode, open_delimited
from pricevane.tables.frames import is_frame, open_frame
from pricevane.tables.headers import Knows
from pricevane.tables.table import FAULT, ROW, SAMPLE_ROWS, Table
from pricevane.tables.text import listed

MAX_FILE_BYTES = 4_000_000_000
MAX_GZIP_BYTES = 1_000_000_000  # unpacked, since that is held in memory
_START_BYTES = 4096
_MARKUP = rb"(\xef\xbb\xbf|\xff\xfe|\xfe\xff)?\s*(<[!?a-zA-Z]|MIME-Version:)"
_WHOLE_PARQUET_BYTES, _BATCH_BYTES = 8 << 20, 16 << 20


def read_table(source: Any, synonyms: Synonyms, *, sheet: str | None = None, encoding: str | None = None) -> Table:
    """Open a path or a frame. Of a workbook's sheets, take the one in which `synonyms` finds the most roles."""
    if is_frame(source):
        return open_frame(source)
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"A {type(source).__name__} is no table. Give a path or a frame.")
    tables = open_tables(source, synonyms.knows, sheet=sheet, encoding=encoding)
    roles = [len(synonyms.candidates(table)) for table in tables]
    best = [table for table, count in zip(tables, roles, strict=True) if count == max(roles)]
    if len(best) > 1:
        sheets = listed([str(table.sheet) for table in best])
        raise InputError(f"{Path(source).name} has tables on the sheets {sheets}. Choose one with `sheet`.")
    return best[0]


def read_roles(
    source: Any, synonyms: Synonyms, sheet: str | None = None, encoding: str | None = None
) -> tuple[Table, pl.DataFrame]:
    """A small table whole: ROW, and a column for each role that it has. A damaged row is refused."""
    table = read_table(source, synonyms, sheet=sheet, encoding=encoding)
    found = {role: str(columns[0]) for role, columns in synonyms.candidates(table).items()}
    if not table.sample.height:
        return table, pl.DataFrame(schema={ROW: pl.UInt32, **dict.fromkeys(found, pl.String)})
    cells = table.collect()
    for row, fault in cells.drop_nulls(FAULT).select(ROW, FAULT).head(1).iter_rows():
        raise InputError(f"{table.name}, row {row} is damaged: {fault}. Put any text that has a comma in quotes.")
    return table, cells.select(ROW, **found)


def open_tables(
    path: str | os.PathLike[str],
    knows: Knows,
    *,
    name: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    separator: str | None = None,
) -> list[Table]:
    """A file's tables: one, or one for each sheet."""
    file = Path(path).expanduser()
    name = name or file.name
    stem = Path(file.name.removesuffix(".gz")).stem
    try:
        source, start = _unpacked(file, name)

        def content() -> bytes:
            return source if isinstance(source, bytes) else source.read_bytes()

        if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            from pricevane.tables.workbooks import open_sheets

            return open_sheets(content(), name, stem, sheet, knows)
        if start.startswith(b"PAR1"):
            return [_open_parquet(source, name, stem)]
        if re.match(_MARKUP, start.replace(b"\0", b"")):
            raise InputError(
                f"{name} is a web page or XML, whatever its name says. Open it in a spreadsheet, and save it as .xlsx."
            )
        if encoding is not None:
            source = decode(content(), name, encoding).encode()
            start = source[:_START_BYTES]
        if re.match(rb'(\xef\xbb\xbf)?\s*(\[\s*[{\]]|\{\s*")', start):
            return [open_frame(_load(lambda: _json(content(), name), name, "JSON"), name, stem, 1)]
        return [open_delimited(source, name, stem, knows, separator)]
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror or error}. Check the name.") from error


def _open_parquet(source: Path | bytes, name: str, stem: str) -> Table:
    """A large file is read a batch at a time, since its text may not fit in memory."""
    if isinstance(source, bytes) or source.stat().st_size < _WHOLE_PARQUET_BYTES:
        return open_frame(_load(lambda: pl.read_parquet(source, glob=False), name, "Parquet"), name, stem, 1)
    head = next(_parquet_batches(source, name, SAMPLE_ROWS, None), pl.DataFrame())
    table, headers = open_frame(head, name, stem, 1), head.columns
    size = max(SAMPLE_ROWS, _BATCH_BYTES * head.height // (1 + int(head.estimated_size())))

    def read(columns: list[str]) -> Iterator[pl.DataFrame]:
        chosen = {each: headers[int(each)] for each in columns}
        for number, batch in enumerate(_parquet_batches(source, name, size, list(chosen.values()))):
            tag_rows = 0 if number else table.first_row - 1
            yield pl.DataFrame({each: batch.get_column(header) for each, header in chosen.items()}).slice(tag_rows)

    return replace(table, readers=[read])


def _parquet_batches(path: Path, name: str, size: int, columns: list[str] | None) -> Iterator[pl.DataFrame]:
    """Through pyarrow, since polars decodes a whole row group at once."""
    require_extra("parquet", "pyarrow", f"{name}, a Parquet file of {_WHOLE_PARQUET_BYTES >> 20} MB or more,")
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with pq.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False) as file:
            yield from map(pl.DataFrame, file.iter_batches(size, columns=columns))
    except (pa.ArrowException, OSError) as error:
        raise _damaged(name, "Parquet") from error


def _unpacked(file: Path, name: str) -> tuple[Path | bytes, bytes]:
    """The file, or its content where it cannot be read in place, and its first bytes."""
    if file.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{name} is larger than {MAX_FILE_BYTES / 1e9:g} GB. Split it into smaller files.")
    with file.open("rb") as stream:
        start = stream.read(_START_BYTES)
        if file.is_file() and not start.startswith(b"\x1f\x8b"):
            return file, start
        content = start + stream.read(MAX_GZIP_BYTES)  # a pipe can be read only once
    if start.startswith(b"\x1f\x8b"):
        try:
            with gzip.open(BytesIO(content)) as packed:
                content = packed.read(MAX_GZIP_BYTES + 1)
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise InputError(f"{name} is cut short or damaged. Download it again.") from error
    if len(content) > MAX_GZIP_BYTES:
        raise InputError(f"{name} unpacks to more than {MAX_GZIP_BYTES / 1e9:g} GB. Unpack it into a file first.")
    return content, content[:_START_BYTES]


def _json(content: bytes, name: str) -> pl.DataFrame:
    """A list of records, an object that wraps one, or one record a line."""
    text = decode(content, name, None).strip().replace("\r", "\n")
    text = re.sub(r'(?<!\\)":\s*(?:NaN|-?Infinity)(?=\s*[,}])', '":null', text)  # as Python writes them
    by_line = re.match(r"\{.*\}[ \t\r]*\n\s*\{", text)
    frame = (pl.read_ndjson if by_line else pl.read_json)(BytesIO(text.encode()), infer_schema_length=None)
    if frame.height == 1:
        lists = [each[0] for each in frame if isinstance(each.dtype, pl.List) and each.dtype.inner == pl.Struct]
        if lists:
            return pl.Series(max(lists, key=lambda records: len(records) * len(records.struct.fields))).struct.unnest()
    return frame


def _load(read: Callable[[], pl.DataFrame], name: str, kind: str) -> pl.DataFrame:
    try:
        return read()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise _damaged(name, kind) from error


def _damaged(name: str, kind: str) -> InputError:
    return InputError(f"{name} is not a whole {kind} table: it is cut short or damaged. Save it again.")
