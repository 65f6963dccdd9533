"""Where a monitor's data comes from. A fetch gives what is new since a cursor, and stores nothing."""

import tempfile
import zlib
from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name

from pricevane.monitor.sources.fetched import Cursor, Fetched, SourceError
from pricevane.monitor.sources.files import fetch_files
from pricevane.monitor.sources.settings import AddressedSource, FilesSource, HdxSource, Holds, Source, hdx_source

__all__ = ["Cursor", "Fetched", "FilesSource", "HdxSource", "Holds", "Source", "SourceError", "fetch", "hdx_source"]

# Each remote kind's module, imported when it is first needed, and the settings that say which data its cursor is in.
_KINDS = {
    "url": ("downloads", {"complete"}),
    "hdx": ("downloads", {"country", "dataset"}),
    "fred": ("downloads", {"series", "since"}),
    "fewsnet": ("fewsnet", {"country", "since"}),
    "feed": ("feeds", set()),
    "gdelt": ("gdelt", {"query"}),
    "mastodon": ("mastodon", {"base_url"}),
    "bluesky": ("bluesky", set()),
}


def fetch(source: Source, cursor: Cursor | None, folder: Path, *, root: Path = Path()) -> Fetched:
    """What is new since `cursor`, which is None at first. Raises `SourceError`.

    Downloads go into `folder`, a scratch folder that the caller removes once it has read them. Relative paths in
    the settings start from `root`, the project's folder.
    """
    identity = _identity(source)
    place = cursor["place"] if cursor and cursor.get("source") == identity else {}
    try:
        if isinstance(source, FilesSource):
            fetched = fetch_files(source, place, root)
        else:
            folder.mkdir(parents=True, exist_ok=True)
            fetch_kind = resolve_name(f"{__name__}.{_KINDS[source.kind][0]}:fetch_{source.kind}")
            fetched = fetch_kind(source, place, Path(tempfile.mkdtemp(dir=folder)))
    except OSError as error:
        raise SourceError(
            f"A file could not be read or written: {error.strerror}. Check that the disk has room."
        ) from None
    return replace(fetched, cursor={"source": identity, "place": fetched.cursor})


def _identity(source: Source) -> int:
    """Changes when the settings point at other data, which starts the cursor afresh. Too short to reveal a secret."""
    keys = {"complete"} if isinstance(source, FilesSource) else _KINDS[source.kind][1]
    address = source.address() if isinstance(source, AddressedSource) else ""
    return zlib.crc32((source.model_dump_json(include={"kind", "holds", *keys}) + address).encode()) >> 8
