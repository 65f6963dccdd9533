"""The command line: options in, one call, output out."""

import logging
import sys

from pricevane.cli import alerts, costs, forecasts, monitor, news, nowcast, prices, quotes, reports, tuning, volume  # noqa: F401  (importing a module registers its commands)
from pricevane.cli.app import app
from pricevane.errors import InputError


def main() -> None:
    log = logging.getLogger("pricevane")
    log.addHandler(logging.StreamHandler(sys.stderr))
    log.setLevel(logging.INFO)
    try:
        app(prog_name="pricevane")
    except InputError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
