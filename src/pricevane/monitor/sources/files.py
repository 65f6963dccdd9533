"""Local files, folders and patterns."""

import glob
import hashlib
from pathlib import Path

from pricevane.errors import InputError
from pricevane.monitor.sources.fetched import Cursor, Fetched, SourceError
from pricevane.monitor.sources.settings import FilesSource
from pricevane.tables.sources import list_files


def fetch_files(source: FilesSource, cursor: Cursor, root: Path) -> Fetched:
    try:
        found = list_files(_pattern(each, root) for each in source.paths)
    except InputError as error:
        raise SourceError(str(error)) from None
    seen, new = {}, []
    for path in sorted((each.path for each in found), key=lambda path: path.stat().st_mtime_ns):
        with path.open("rb") as file:
            seen[str(path)] = hashlib.file_digest(file, "sha256").hexdigest()
        if seen[str(path)] != cursor.get(str(path)):
            new.append(path)
    return Fetched(tuple(new), seen, tuple(path for path in new if source.complete and path.stat().st_size))


def _pattern(text: str, root: Path) -> Path | str:
    path = Path(text).expanduser()
    if "://" in text:
        raise SourceError('paths holds an address. Give it to a source with kind = "url".')
    return root / path if (root / path).exists() or not glob.has_magic(text) else Path(glob.escape(str(root))) / path
