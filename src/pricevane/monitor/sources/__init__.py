"""Where a monitor's data comes from. A fetch gives what is new since a cursor, and stores nothing."""

from pathlib import Path

from pricevane.monitor.sources.countries import hdx_source
from pricevane.monitor.sources.fetched import Cursor, Fetched, SourceError
from pricevane.monitor.sources.files import fetch_files
from pricevane.monitor.sources.settings import FilesSource, HdxSource, Holds, Source

__all__ = ["Cursor", "Fetched", "FilesSource", "HdxSource", "Holds", "Source", "SourceError", "fetch", "hdx_source"]


def fetch(source: Source, cursor: Cursor | None, folder: Path, *, root: Path = Path()) -> Fetched:
    """What is new since `cursor`, which is None at first. Raises `SourceError`.

    Downloads go into `folder`, a scratch folder that the caller removes once it has read them. Relative paths in
    the settings start from `root`, the project's folder.
    """
    if isinstance(source, FilesSource):
        return fetch_files(source, cursor or {}, root)
    raise SourceError(f"Sources of kind {source.kind} cannot be fetched yet.")
