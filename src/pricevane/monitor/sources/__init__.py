"""Where a monitor's data comes from. A fetch gives what is new since a cursor, and stores nothing."""

import tempfile
import zlib
from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name
from urllib.parse import urlsplit

from pricevane.monitor.sources.countries import find_country
from pricevane.monitor.sources.fetched import Cursor, Fetched, SourceError
from pricevane.monitor.sources.files import fetch_files, find_files, from_root, would_find
from pricevane.monitor.sources.integrity import ends_its_line, file_digest, is_fresh
from pricevane.monitor.sources.settings import (
    AddressedSource,
    FewsNetSource,
    FilesSource,
    HdxSource,
    Source,
    hdx_source,
)

__all__ = [
    "Cursor",
    "Fetched",
    "FilesSource",
    "Source",
    "SourceError",
    "countries_of",
    "country_of",
    "ends_its_line",
    "fetch",
    "file_digest",
    "from_root",
    "hdx_source",
    "is_fresh",
    "would_find",
]

# Each remote kind's module, imported when it is first needed, and the settings that say which data its cursor is in.
_KINDS = {
    "url": ("downloads", {"complete"}),
    "hdx": ("downloads", {"country", "dataset"}),
    "fred": ("downloads", {"series", "since"}),
    "pinksheet": ("downloads", set()),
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


def country_of(source: Source, path: Path) -> str | None:
    """The ISO code of the country that a source's settings name, or else the name of its file."""
    if isinstance(source, HdxSource | FewsNetSource):
        return find_country(source.country).iso3
    from pricevane.prices.reading.names import country_in

    return country_in(path.stem)


def countries_of(source: Source, root: Path) -> set[str]:
    """`country_of` each of its files, before any is fetched."""
    if isinstance(source, FilesSource):
        paths = list(find_files(source, root)[0].values())
    else:
        paths = [Path(urlsplit(getattr(source, "url", None) or "").path)]
    return {country for path in paths if (country := country_of(source, path))}


def _identity(source: Source) -> int:
    """Changes when the settings point at other data, which starts the cursor afresh. Too short to reveal a secret."""
    keys = {"complete"} if isinstance(source, FilesSource) else _KINDS[source.kind][1]
    address = source.address() if isinstance(source, AddressedSource) else ""
    return zlib.crc32((source.model_dump_json(include={"kind", "holds", *keys}) + address).encode()) >> 8
