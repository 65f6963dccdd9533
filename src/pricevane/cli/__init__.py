"""The command line: options in, one call, output out."""

import atexit
import gc
import logging
import sys

import typer

from pricevane.cli import (  # noqa: F401  (importing a module registers its commands)
    monitor,
    prices,
    texts,
)
from pricevane.cli.app import SETTINGS, app
from pricevane.cli.commands import Messages, as_flag
from pricevane.cli.process import stop_at_ctrl_c, write_any_letter
from pricevane.errors import InputError
from pricevane.options.wording import reworded


def main() -> None:
    # Imports make a great many objects and no garbage: look for it less often, and not on the way out.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    if sys.argv[1:] in ([], ["--help"]):
        _overview()(prog_name="pricevane")
    write_any_letter()
    if "--help" not in sys.argv:
        stop_at_ctrl_c()
    log = logging.getLogger("pricevane")
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(Messages())
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        # Patterns stay as typed, since a monitor must match them again at each run.
        app(prog_name="pricevane", windows_expand_args=False)
    except InputError as error:
        print(reworded(str(error), as_flag), file=sys.stderr)
        sys.exit(2)


def _overview() -> typer.Typer:
    """The commands without their hundreds of options, which a list of them need not wait for. It always exits."""
    overview = typer.Typer(**SETTINGS)
    summaries = {
        each.name or each.callback.__name__.replace("_", "-"): (each.callback.__doc__ or "").splitlines()[0]
        for each in app.registered_commands
        if each.callback
    }
    for name in sorted(summaries):
        overview.command(name, short_help=summaries[name])(lambda: None)
    return overview
