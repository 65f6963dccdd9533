"""Posts and articles as a service sends them, gathered into one file for `read_texts`."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import IO

from pricevane.monitor.sources.fetched import Cursor, Fetched, SourceError


class Texts:
    """Services are asked again for their latest records, since some arrive late. `seen` keeps those from repeating."""

    def __init__(self, path: Path, file: IO[str], cursor: Cursor) -> None:
        self._path, self._file, self._count = path, file, 0
        self.seen: dict[str, int] = dict(cursor.get("seen", {}))
        self.problem: SourceError | None = None

    def add(self, key: str, position: int, time: datetime, **fields: str | int | None) -> None:
        """`position` is the record's place in the service's own order."""
        known = mark(key) in self.seen
        self.seen[mark(key)] = position
        if not known:
            self._file.write(json.dumps({"id": key, "time": time.isoformat(timespec="microseconds"), **fields}) + "\n")
            self._count += 1

    @contextmanager
    def keeping_progress(self) -> Iterator[None]:
        try:
            yield
        except SourceError as error:
            self.problem = error

    def fetched(self, cursor: Cursor, *, forget_before: int, moved: bool = False) -> Fetched:
        """A failure is raised only if it came before any record, and before the cursor had `moved`."""
        if self.problem and not (self._count or moved):
            raise self.problem
        seen = {key: position for key, position in self.seen.items() if position >= forget_before}
        problem = str(self.problem) if self.problem else None
        return Fetched((self._path,) if self._count else (), cursor | {"seen": seen}, problem=problem)


@contextmanager
def gather(folder: Path, kind: str, cursor: Cursor) -> Iterator[Texts]:
    path = folder / f"{kind}.jsonl"
    with path.open("w", encoding="utf-8") as file:
        yield Texts(path, file, cursor)


def mark(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
