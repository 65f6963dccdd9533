"""The commands of a standing monitor."""

import sys
import traceback
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

import pricevane
from pricevane.cli.app import app
from pricevane.cli.commands import OUT, as_word
from pricevane.cli.output import deliver
from pricevane.errors import InputError

if TYPE_CHECKING:
    import polars as pl

INCOMPLETE, FAILED, BUSY = 1, 2, 3  # exit statuses
Folder = Annotated[str, Argument(metavar="DIR", help="The project's folder.")]
Out = Annotated[str | None, Option(metavar="FILE", help=OUT)]
Files = list[str] | None


@app.command()
def init(
    folder: Folder,
    more: Annotated[Files, Argument(metavar="[FILE]...", help="More price files, as after --prices a.csv.")] = None,
    prices: Annotated[Files, Option(metavar="FILE...", help="Price files, folders or quoted patterns.")] = None,
    country: Annotated[Files, Option(metavar="NAME", help="Fetch WFP's prices for a country. Repeatable.")] = None,
    posts: Annotated[Files, Option(metavar="FILE", help="Posts: a file, folder or quoted pattern. Repeatable.")] = None,
    news: Annotated[Files, Option(metavar="FILE", help="Articles, in the same way.")] = None,
    cpi: Annotated[Files, Option(metavar="FILE", help="A monthly consumer price index.")] = None,
    basket: Annotated[str | None, Option(metavar="FILE", help="The items of a food basket.")] = None,
    timezone: Annotated[str, Option(metavar="ZONE", help="Your time zone, such as Africa/Kampala.")] = "UTC",
    horizon: Annotated[int, Option(metavar="H", help="How many months ahead.")] = 6,
) -> None:
    """Set up a monitor: write DIR/pricevane.toml.

    Example: pricevane init uganda --prices wfp_food_prices_uga.csv
    """
    if more and (posts or news or cpi):
        raise InputError(
            f'"{more[0]}" follows no option of its own. Repeat the option before each file, or quote a pattern.'
        )
    texts: dict[str, Any] = {"posts": posts, "news": news, "cpi": cpi, "basket": basket, "timezone": timezone}
    path = pricevane.init(folder, [*(prices or ()), *(more or ())], country=country, horizon=horizon, **texts)
    print(f"Wrote {path}. Next: pricevane run {as_word(str(Path(folder).expanduser()))}")


@app.command()
def run(
    folder: Folder,
    dry_run: Annotated[bool, Option("--dry-run", help="Show the digest; store, write and send nothing.")] = False,
    wait: Annotated[float, Option(metavar="SECONDS", help="How long to wait for another run to end.")] = 5,
    accept_shorter: Annotated[
        bool, Option("--accept-shorter", help="Take files that look cut off as they are, this once.")
    ] = False,
) -> None:
    """Fetch what is new, store it, write the bulletin and notify.

    Exits 1 if a source is stale or a digest undelivered, 2 if the run failed, and 3 if another is under way.

    Example: pricevane run uganda
    """
    from pricevane.monitor.store import BusyError

    try:
        done = pricevane.run(folder, dry_run=dry_run, wait=wait, accept_shorter=accept_shorter)
    except BusyError as error:
        print(error, file=sys.stderr)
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
    if dry_run:
        print(f"{'' if done.digest or done.waiting else 'No digest is due. '}A dry run: nothing was stored or sent.")
    elif not done.updated:
        print("Nothing is new.")
    elif done.bulletin:
        print(f"Wrote {done.bulletin}.")
    if not done.ok:
        raise Exit(INCOMPLETE)


@app.command()
def status(
    folder: Folder,
    table: Annotated[str | None, Option(metavar="NAME", help="sources (the default with --out) or runs.")] = None,
    out: Out = None,
) -> None:
    """Each source's freshness, and the last runs. Times are UTC.

    Example: pricevane status uganda
    """
    _spare_sources(folder, out)
    deliver(partial(pricevane.status, folder, table=table or "sources"), out)
    if table is None and out is None:
        print()
        runs = pricevane.status(folder, table="runs")
        deliver(lambda: runs, None) if runs.height else print("No run yet.")


@app.command()
def export(
    folder: Folder,
    table: Annotated[
        str,
        Argument(
            metavar="TABLE",
            help="prices, revisions, rejects, series, posts, articles, forecasts, alerts, quality, tuned, quotes, "
            "news, nowcasts, inflation, record, scores, digests, loads, rounds or runs.",
        ),
    ],
    latest: Annotated[bool, Option("--latest", help="Only the last round, not every one as issued.")] = False,
    out: Out = None,
) -> None:
    """Write a stored table, or the live track record.

    Example: pricevane export uganda forecasts --latest --out forecasts.csv
    """
    _spare_sources(folder, out)
    deliver(lambda: pricevane.export(folder, table, latest=latest), out, None if table == "series" else _at_a_glance)


def _spare_sources(folder: str, out: str | None) -> None:
    from pricevane.monitor.settings import Project

    if out and out != "-":
        Project.open(folder).require_unread(out)


def _at_a_glance(table: "pl.DataFrame") -> "pl.DataFrame":
    asides = ("region", "district", "category", "latitude", "longitude", "market_id", "commodity_id", "digest", "body")
    return table.drop(*asides, strict=False)
