"""The command that counts messages."""

from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import pricevane
from pricevane.cli.app import command
from pricevane.cli.options import Out, text_options
from pricevane.cli.output import deliver

if TYPE_CHECKING:
    import polars as pl

SHOWN_AHEAD, SHOWN_BEHIND, SHOWN_BURSTS = 6, 6, 6


@command(text_options)
def volume(
    files: Annotated[list[str], Argument(metavar="FILE...", help="Posts, timestamps or ready counts.")],
    window: Annotated[
        str | None, Option(metavar="LENGTH", help="From 1m to 1d. Default: 1h, or the counts' own if longer.")
    ] = None,
    horizon: Annotated[
        int | None, Option(metavar="H", help="Add this many windows ahead. Default: none with --out, else 6.")
    ] = None,
    model: Annotated[str, Option(metavar="NAME", help="auto, or the paper's nar or ar.")] = "auto",
    lags: Annotated[str | None, Option(metavar="SET", help="For nar and ar: C1 to C8, or daily. Default: C3.")] = None,
    by: Annotated[
        str | None, Option(metavar="COLUMN", help="One stream for each value. commodity is also found in the text.")
    ] = None,
    rarity: Annotated[int, Option(metavar="DAYS", help="A burst is a surge seen on one day in this many.")] = 10,
    as_of: Annotated[
        str | None, Option(metavar="TIME", help="The stream is known up to this date or time. Default: its last row.")
    ] = None,
    pack: Annotated[list[str] | None, Option(metavar="FILE", help="Your own commodity words. Repeatable.")] = None,
    table: Annotated[str, Option(metavar="NAME", help="windows, bursts, outages, scores or dropped.")] = "windows",
    out: Out = None,
    **options: Any,
) -> None:
    """Count messages by window, forecast the counts, and mark bursts and outages.

    Name a column of ready counts with --column count=HEADER.

    Example: pricevane volume posts.jsonl --window 5m --horizon 12 --out volume.csv
    """
    ahead = horizon if horizon is not None else 0 if out else SHOWN_AHEAD
    options |= {"model": model, "lags": lags, "by": by, "rarity": rarity, "as_of": as_of, "pack": pack}
    deliver(
        lambda: pricevane.volume(files, window, horizon=ahead, table=table, **options),
        out,
        _latest if table == "windows" else None,
    )


def _latest(table: "pl.DataFrame") -> "pl.DataFrame":
    """The last bursts, the last windows and those ahead; of several streams, the last window of each."""
    past = table.filter(table["step"] == 0)
    if table.columns[0] != "time":
        return past.filter(past["time"] == past["time"].max()).sort("count", descending=True, maintain_order=True)
    bursts = past.head(-SHOWN_BEHIND).filter("burst").tail(SHOWN_BURSTS)
    return bursts.vstack(past.tail(SHOWN_BEHIND)).vstack(table.filter(table["step"] > 0))
