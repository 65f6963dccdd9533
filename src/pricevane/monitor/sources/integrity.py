"""Whether a table's file is new, and whether it is whole. A file that only may be whole must withdraw nothing."""

import hashlib
import time
import zlib
from pathlib import Path

from pricevane.monitor.sources.fetched import Cursor, Fetched, SourceError

_END_BYTES, _LAST_LINES = 1 << 16, 3
_PAUSE_SECONDS, _MOST_PAUSES = 2, 15
_REST_SECONDS = 3600
# Zip, old Excel, Parquet and gzip: their readers notice a cut.
_SEALED = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1", b"\x1f\x8b")


def check_file(path: Path, cursor: Cursor, complete: bool) -> Fetched:
    """The file if it differs from the one at `cursor`. `complete` says that it should be a whole vintage."""
    size, start, end = _ends(path)
    if (digest := file_digest(path)) == cursor.get("sha256"):
        return Fetched((), cursor)
    if not start.removeprefix(b"\xef\xbb\xbf").strip():
        raise SourceError(f"{path.name} is empty.")
    if start.lstrip().lower().startswith((b"<!doctype html", b"<html")):
        raise SourceError(f"{path.name} is a web page, not a table. It may be a login page, or a link to the file.")
    if not complete or start.startswith(_SEALED):
        return Fetched((path,), {"sha256": digest}, (path,) if complete else ())

    lines = [line for line in end.splitlines() if line.strip()]
    closed = _is_closed(end)
    # What is known of the last version that was not under suspicion.
    known = cursor.get("known", {"size": 0, "closed": True})
    lost_its_end = size < known["size"] and not _has_any(path, known["last_lines"])
    if lost_its_end and known["closed"] and not closed:
        raise SourceError(
            f"{path.name} is cut off: it has shrunk, and stops within a line. Fetch it again or, if it is whole, "
            "end it with a line break."
        )
    header_only = len(lines) == 1 and not start.lstrip().startswith((b"[", b"{"))
    whole = not lost_its_end and not header_only and (closed or not known["closed"])
    if not lost_its_end:
        known = {"size": size, "closed": closed, "last_lines": [_mark(line) for line in lines[-_LAST_LINES:]]}
    return Fetched((path,), {"sha256": digest, "known": known}, (path,) if whole else ())


def await_writer(path: Path) -> None:
    """A fresh file that stops within a line may be growing still, and its last price be half a number."""
    for _ in range(_MOST_PAUSES):
        size = path.stat().st_size
        if ends_its_line(path) or time.time() - path.stat().st_mtime > _PAUSE_SECONDS:
            return
        time.sleep(_PAUSE_SECONDS)
        if path.stat().st_size == size:
            return
    raise SourceError(f"{path.name} is still being written. The next run will read it.")


def ends_its_line(path: Path) -> bool:
    """True as well of a file that has no lines."""
    _, start, end = _ends(path)
    return start.startswith(_SEALED) or _is_closed(end)


def is_fresh(path: Path) -> bool:
    """A writer that has rested for longer has finished."""
    return time.time() - path.stat().st_mtime < _REST_SECONDS


def _ends(path: Path) -> tuple[int, bytes, bytes]:
    """The file's size, and its first and last bytes."""
    size = path.stat().st_size
    with path.open("rb") as file:
        start = file.read(_END_BYTES)
        file.seek(max(size - _END_BYTES, 0))
        return size, start, file.read()


def _is_closed(end: bytes) -> bool:
    return end.rstrip(b"\0").endswith((b"\n", b"\r", b"]", b"}"))


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _mark(line: bytes) -> int:
    return zlib.crc32(line.strip())


def _has_any(path: Path, marks: list[int]) -> bool:
    with path.open("rb") as file:
        return any(_mark(line) in marks for line in file)
