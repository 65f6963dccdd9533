"""What a page needs to draw charts offline. It takes seconds to make, so it is kept in the user's cache folder."""

import hashlib
import json
import logging
from contextlib import suppress
from importlib import resources
from importlib.metadata import version
from typing import NamedTuple

from platformdirs import user_cache_path

from pricevane.errors import InputError
from pricevane.tables.writing import atomic_path

log = logging.getLogger(__name__)


class Drawing(NamedTuple):
    """Vega, Vega-Lite and Vega-Embed as one script, and the charts' definitions as JSON."""

    library: str
    charts: str


def load_drawing() -> Drawing:
    """With the cache warm, neither Altair nor vl-convert is imported."""
    path = user_cache_path("pricevane", appauthor=False) / f"drawing-{_fingerprint()}.json"
    with suppress(OSError, ValueError, TypeError):  # absent or damaged
        return Drawing(**json.loads(path.read_bytes()))
    drawing = _make()
    with suppress(OSError, InputError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with atomic_path(path) as temporary:
            temporary.write_bytes(json.dumps(drawing._asdict()).encode())
    return drawing


def _fingerprint() -> str:
    source = resources.files("pricevane.bulletin").joinpath("chart.py").read_bytes()
    versions = f"{version('altair')} {version('vl-convert-python')}"
    return hashlib.sha256(source + versions.encode()).hexdigest()[:16]


def _make() -> Drawing:
    log.info("Preparing the report's charts. Later runs reuse the result.")
    import altair
    import vl_convert

    from pricevane.bulletin.chart import series_chart, timeline_chart

    # The snippet is the default one, less the globals that the page does not use.
    library = vl_convert.javascript_bundle("window.vegaEmbed = vegaEmbed;", altair.SCHEMA_VERSION.rpartition(".")[0])
    charts = {"series": series_chart(), "timeline": timeline_chart()}
    return Drawing(library.replace("</script", "<\\/script"), json.dumps(charts, separators=(",", ":")))
