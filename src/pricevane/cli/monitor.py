"""The commands of a standing monitor."""

import sys
import traceback
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from typer import Exit

import pricevane
from pricevane.cli.commands import Files, as_flag, as_word, command
from pricevane.cli.output import deliver
from pricevane.errors import InputError
from pricevane.options.monitor import STORED_TABLES
from pricevane.options.wording import reworded

if TYPE_CHECKING:
    import polars as pl

INCOMPLETE, FAILED, BUSY = 1, 2, 3  # exit statuses
FOLDER = Files("DIR", "The project's folder.", several=False)


@command(pricevane.init, Files("DIR [FILE]...", "The project's folder, and more files for --prices."), out=None)
def init(words: list[str], **options: Any) -> None:
    """Set up a monitor: write DIR/pricevane.toml.

    Example: pricevane init uganda --prices wfp_food_prices_uga.csv
    """
    folder, *more = words
    if more and options.keys() & {"posts", "news", "cpi", "world"}:
        raise InputError(
            f'"{more[0]}" follows no option of its own. Repeat the option before each file, or quote a pattern.'
        )
    path = pricevane.init(folder, [*options.pop("prices", ()), *more], **options)
    print(f"Wrote {path}. Next: pricevane run {as_word(str(Path(folder).expanduser()))}")


@command(pricevane.run, FOLDER, out=None)
def run(folder: str, **options: Any) -> None:
    """Fetch what is new, store it, write the bulletin and notify.

    Exits 1 if a source is stale or a digest undelivered, 2 if the run failed, and 3 if another is under way.

    Example: pricevane run uganda
    """
    from pricevane.monitor.store import BusyError

    try:
        done = pricevane.run(folder, **options)
    except BusyError as error:
        print(reworded(str(error), as_flag), file=sys.stderr)
        raise Exit(BUSY) from None
    except InputError:
        raise
    except Exception:  # Python's own status would be 1, which tells cron that the run finished
        traceback.print_exc()
        raise Exit(FAILED) from None
    for target, digest in done.waiting.items():
        print(f"To {target}:\n{digest}\n")
    if done.digest and not done.waiting:
        print(f"{done.digest}\n")
    if options.get("dry_run"):
        print(f"{'' if done.digest or done.waiting else 'No digest is due. '}A dry run: nothing was stored or sent.")
    elif not done.updated:
        print("Nothing is new.")
    elif done.bulletin:
        print(f"Wrote {done.bulletin}.")
    if not done.ok:
        raise Exit(INCOMPLETE)


@command(pricevane.status, FOLDER)
def status(folder: str, out: str | None, **options: Any) -> None:
    """Each source's freshness, and the last runs. Times are UTC.

    Example: pricevane status uganda
    """
    _spare_sources(folder, out)
    deliver(lambda: _with_flags(pricevane.status(folder, **options)), out)
    if not options and out is None:
        print()
        runs = _with_flags(pricevane.status(folder, table="runs"))
        deliver(lambda: runs, None) if runs.height else print("No run yet.")


@command(pricevane.export, Files("DIR TABLE", f"The project's folder, and one of: {', '.join(STORED_TABLES)}."))
def export(words: list[str], out: str | None, **options: Any) -> None:
    """Write a stored table, or the live track record.

    Example: pricevane export uganda forecasts --latest --out forecasts.csv
    """
    if len(words) != 2:
        raise InputError(f"Give the project's folder, and then one of: {', '.join(STORED_TABLES)}.")
    folder, table = words
    _spare_sources(folder, out)
    deliver(partial(pricevane.export, folder, table, **options), out, None if table == "series" else _at_a_glance)


def _spare_sources(folder: str, out: str | None) -> None:
    from pricevane.monitor.project import Project

    if out and out != "-":
        Project.open(folder).require_unread(out)


def _with_flags(table: "pl.DataFrame") -> "pl.DataFrame":
    import polars as pl

    said = table[:, -1]  # a source's problem, or a run's note
    return table.with_columns(pl.Series(said.name, [each and reworded(each, as_flag) for each in said], pl.String))


def _at_a_glance(table: "pl.DataFrame") -> "pl.DataFrame":
    asides = ("region", "district", "category", "latitude", "longitude", "market_id", "commodity_id", "digest", "body")
    return table.drop(*asides, strict=False)
