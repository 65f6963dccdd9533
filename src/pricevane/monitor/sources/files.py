"""Local files, folders and patterns."""

import glob
import os
from pathlib import Path

from pricevane.errors import InputError
from pricevane.monitor.sources.fetched import Cursor, Fetched, SourceError
from pricevane.monitor.sources.integrity import await_writer, check_file
from pricevane.monitor.sources.settings import FilesSource
from pricevane.tables.sources import list_files


def fetch_files(source: FilesSource, cursor: Cursor, root: Path) -> Fetched:
    """The files whose content is new. One that is missing or cut off holds up none of the others."""
    found, problems = find_files(source, root)
    cursor, files, whole = dict(cursor), list[Path](), list[Path]()
    for key, path in sorted(found.items(), key=lambda item: item[1].stat().st_mtime_ns):
        earlier = cursor.get(key, {})
        if _stamp(path) == earlier.get("stamp"):
            continue
        try:
            if not source.holds_texts:  # a text that was cut short is replaced later, and a stream never rests
                await_writer(path)
            stamp = _stamp(path)
            fetched = check_file(path, earlier, source.is_vintage)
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


def find_files(source: FilesSource, root: Path) -> tuple[dict[str, Path], list[str]]:
    """The source's files by `from_root`, and what is wrong with each of its paths that gives none."""
    found, problems = dict[str, Path](), list[str]()
    for pattern in source.paths:
        try:
            found |= {from_root(each.path, root): each.path for each in list_files([_rooted(pattern, root)])}
        except InputError as error:
            problems.append(str(error))
    return found, problems


def would_find(source: FilesSource, path: Path, root: Path) -> bool:
    """Whether a table written to `path` would be among the source's files. All below a ** is taken to be."""
    path = root / from_root(path, root)
    for pattern in (each for each in source.paths if "://" not in each):
        wanted = os.path.normpath(str(_rooted(pattern, root)).partition("**")[0])
        if any(each == Path(wanted) or each.match(wanted) for each in (path, *path.parents)):
            return True
    return False


def from_root(path: Path, root: Path) -> str:
    """Relative inside the project, so that it can be moved. Links are kept: one may point at the latest file."""
    path = Path(os.path.abspath(path.expanduser()))  # noqa: PTH100
    return (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()


def _stamp(path: Path) -> list[int]:
    status = path.stat()
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns]


def _rooted(pattern: str, root: Path) -> Path:
    if "://" in pattern:
        raise InputError('paths holds an address. Give it to a source with kind = "url".')
    path = Path(pattern).expanduser()
    literal = (root / path).exists() or not glob.has_magic(pattern)
    return (root if literal else Path(glob.escape(str(root)))) / path
