"""pricevane.init"""

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from pricevane.errors import InputError
from pricevane.monitor.settings import FILE_NAME, Folder, parse_settings
from pricevane.monitor.sources import from_root, hdx_source
from pricevane.tables.sources import list_files
from pricevane.tables.writing import atomic_path

Files = Folder | Sequence[Folder] | None

_TOP = """\
# A pricevane monitor. `pricevane run` on this folder fetches what is new and writes report.html.
# Paths start from this folder. Secrets never go here: a setting names the environment variable that holds one.

timezone = {timezone}  # where a day ends, for posts and news
horizon = {horizon}  # months ahead
{basket}  # the items of a food basket, to cost it in each market
# store_env = "PRICEVANE_STORE"  # holds a PostgreSQL URL; without it, the store is pricevane.db here
"""
_BOTTOM = """
# Other kinds of source: url, hdx, fewsnet, fred, feed, gdelt, mastodon and bluesky. For example:
# [[sources]]
# name = "news"
# kind = "feed"
# url = "https://example.org/rss"

[notifications]
# Each target is a variable that holds an Apprise URL, for email, chat or a webhook. `run --dry-run` shows the digest.
targets = []  # such as ["PRICEVANE_EMAIL"]
"""


def init(
    folder: Folder,
    prices: Files = None,
    *,
    country: str | Sequence[str] | None = None,
    posts: Files = None,
    news: Files = None,
    cpi: Files = None,
    basket: Folder | None = None,
    timezone: str = "UTC",
    horizon: int = 6,
) -> Path:
    """Write a monitor's settings file into `folder`, and return its path. `country` stands for WFP's prices on HDX."""
    root = Path(folder).expanduser().resolve()
    path = root / FILE_NAME
    if os.path.lexists(path):
        raise InputError(f"{path} exists already, and is left as it is. Edit it, or choose another folder.")
    sources: list[Mapping[str, object]] = []
    for name, holds, given in (
        ("prices", "prices", prices),
        ("posts", "posts", posts),
        ("news", "articles", news),
        ("cpi", "cpi", cpi),
    ):
        if files := _as_list(given):
            list_files(files)  # a slip in a name is cheaper to hear of now than from cron
            paths = [from_root(Path(each), root) for each in files]
            sources.append({"name": name, "kind": "files", "holds": holds, "paths": paths})
    for each in [country] if isinstance(country, str) else country or ():
        source = hdx_source(each)
        sources.append({"name": source.name, "kind": source.kind} | source.model_dump(exclude_defaults=True))
    if not sources:
        raise InputError("A monitor needs a source. Give --prices FILE or --country NAME.")
    if basket is not None:
        list_files([basket])

    basket_line = '# basket = "basket.csv"' if basket is None else f"basket = {_toml(from_root(Path(basket), root))}"
    text = _TOP.format(timezone=_toml(timezone), horizon=_toml(horizon), basket=basket_line)
    for keys in sources:
        text += "\n[[sources]]\n" + "".join(f"{key} = {_toml(value)}\n" for key, value in keys.items())
    text += _BOTTOM
    parse_settings(text, "The options")
    try:
        root.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"The folder {folder} cannot be made: {error.strerror}. Choose another.") from error
    with atomic_path(path) as temporary:
        temporary.write_text(text, "utf-8")
    return path


def _as_list(given: Files) -> list[Folder]:
    return [given] if isinstance(given, str | os.PathLike) else list(given or ())


def _toml(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)  # JSON's text, numbers and lists are TOML's too
