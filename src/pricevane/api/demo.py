"""pricevane.demo"""

import hashlib
import logging
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

from pricevane.api.alerts import prepare
from pricevane.api.forecast import forecast
from pricevane.api.loading import with_key
from pricevane.bulletin.findings import Findings
from pricevane.bulletin.page import render_page
from pricevane.errors import InputError
from pricevane.models.base import Model
from pricevane.prices.simulation import simulate_prices
from pricevane.tables.writing import atomic_path, write_table

HORIZON = 6
REPORT, PRICES, FORECASTS, ALERTS = "report.html", "simulated-prices.csv", "forecasts.csv", "alerts.csv"
CONTENTS = {
    REPORT: "open this in a browser",
    PRICES: "the input, laid out like a WFP file",
    FORECASTS: f"{HORIZON} months ahead, with intervals",
    ALERTS: "phases, boundaries and chances",
}
# The checksum of each file that the demo has written here. Any other content is the user's.
RECEIPT = ".pricevane-demo"
log = logging.getLogger(__name__)


def demo(out: str | PathLike[str] = "pricevane-demo", *, model: str | Model = "auto") -> Path:
    """Write simulated prices, their forecasts, alerts and report into the folder `out`. Returns the report's path."""
    folder = Path(out).expanduser()
    receipt = _claim(folder)
    with TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        write_table(simulate_prices(), scratch / PRICES)
        log.info("Forecasting the simulated prices.")
        write_table(forecast(scratch / PRICES, HORIZON, model=model), scratch / FORECASTS)
        log.info("Judging alerts, and writing the report.")
        raw, _, prices, outlook = prepare(scratch / PRICES, HORIZON, model, None, None, 0, None, {})
        findings = Findings(raw, prices, outlook)
        write_table(with_key(prices, findings.alerts), scratch / ALERTS)
        (scratch / REPORT).write_bytes(render_page(findings).encode())
        files = {name: (scratch / name).read_bytes() for name in CONTENTS}
    # The receipt goes first, so that the next run can take over from one that was cut short.
    receipt |= {_checksum(content) for content in files.values()}
    for name, content in {RECEIPT: b"\n".join(sorted(receipt)), **files}.items():
        with atomic_path(folder / name) as path:
            path.write_bytes(content)
    return folder / REPORT


def _claim(folder: Path) -> set[bytes]:
    """Make the folder, refuse it if the demo would overwrite something of the user's, and return its receipt."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        receipt = set((folder / RECEIPT).read_bytes().split()) if (folder / RECEIPT).exists() else set()
        present = [path for name in CONTENTS if (path := folder / name).exists()]
        theirs = [path.name for path in present if not path.is_file() or _checksum(path.read_bytes()) not in receipt]
    except OSError as error:
        raise InputError(f"{folder} cannot be used as a folder: {error.strerror}. Choose another --out.") from error
    if theirs:
        raise InputError(
            f"{folder} already holds {', '.join(theirs)}, which the demo did not write or which changed since. "
            "Nothing was overwritten. Move what you want to keep, or choose another --out."
        )
    return receipt


def _checksum(content: bytes) -> bytes:
    return hashlib.sha256(content).hexdigest().encode()
