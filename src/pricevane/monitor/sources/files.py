"""Local files, folders and patterns."""

import glob
from pathlib import Path

from pricevane.errors import InputError
from pricevane.monitor.sources.fetched import Cursor, Fetched, SourceError
from pricevane.monitor.sources.settings import FilesSource
from pricevane.monitor.sources.vintages import judge
from pricevane.tables.sources import list_files


def fetch_files(source: FilesSource, cursor: Cursor, root: Path) -> Fetched:
    """The files whose content is new. One that is missing or cut off holds up none of the others."""
    problems, found = list[str](), dict[str, Path]()
    for pattern in source.paths:
        try:
            found |= {_key(each.path, root): each.path for each in list_files([_rooted(pattern, root)])}
        except InputError as error:
            problems.append(str(error))
    cursor, files, whole = dict(cursor), list[Path](), list[Path]()
    for key, path in sorted(found.items(), key=lambda item: item[1].stat().st_mtime_ns):
        status, earlier = path.stat(), cursor.get(key, {})
        stamp = [status.st_size, status.st_mtime_ns, status.st_ctime_ns]
        if stamp == earlier.get("stamp"):
            continue
        try:
            fetched = judge(path, earlier, source.is_vintage)
        except SourceError as error:
            problems.append(str(error))
        except OSError as error:
            problems.append(f"{path} cannot be read: {error.strerror}.")
        else:
            cursor[key] = fetched.cursor | {"stamp": stamp}
            files += fetched.files
            whole += fetched.whole
    if problems and not files:
        raise SourceError(" ".join(problems))
    return Fetched(tuple(files), cursor, tuple(whole), " ".join(problems) or None)


def _rooted(pattern: str, root: Path) -> Path:
    if "://" in pattern:
        raise InputError('paths holds an address. Give it to a source with kind = "url".')
    path = Path(pattern).expanduser()
    literal = (root / path).exists() or not glob.has_magic(pattern)
    return (root if literal else Path(glob.escape(str(root)))) / path


def _key(path: Path, root: Path) -> str:
    """The same wherever the project's folder is moved."""
    path, root = path.absolute(), root.absolute()
    return (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()
