"""The map of markets by phase, as shapes for the template to draw."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from pricevane.bulletin.findings import Findings
from pricevane.bulletin.geography import LOCATED, countries, inside
from pricevane.bulletin.summary import SHOWN_PHASE
from pricevane.bulletin.words import inline
from pricevane.prices import simulation
from pricevane.prices.arrays import Floats

WIDTH, HEIGHTS, MARGIN = 480, (280, 500), 22
SMALLEST_SPAN = 1.0  # degrees
MOST_POINTS, MOST_LABELS, LABEL_LENGTH = 3000, 8, 22
# The later are drawn over the earlier.
ORDER = (
    "silent", "old", "unknown", "normal", "provisional stress", "stress", "provisional alert", "provisional crisis",
    "alert", "crisis",
)  # fmt: skip


def market_map(findings: Findings) -> dict[str, Any] | None:
    """None where no market with a live food price has a position."""
    place = ("place", "latitude", "longitude")
    live = findings.markets.select(*place, "why", shown=SHOWN_PHASE)
    if not live.filter(LOCATED).height:
        return None
    markets = pl.concat([live, findings.silent.select(*place, shown=pl.lit("silent"))], how="diagonal")
    located = markets.filter(LOCATED).head(MOST_POINTS).join(findings.places, on="place", maintain_order="left")
    points = located.select("longitude", "latitude").to_numpy()
    rings = [ring for country in countries() for ring in country.rings]
    if simulation.COUNTRY in findings.prices.series["country"]:
        rings.append(np.array(simulation.COAST)[:, ::-1])
    # Fiji lies on both sides of the 180th meridian, so all is drawn on the turn of the globe nearest the markets.
    middle = np.degrees(np.angle(np.exp(1j * np.radians(points[:, 0])).sum()))
    points = points + _turns(points[:, :1], middle)
    rings = [ring + _turns(ring[:, 0].mean(), middle) for ring in rings]
    held = np.array([inside(ring, points[:: -(-len(points) // 300)]).mean() for ring in rings])
    # A market just over a border does not bring the whole neighbour into view.
    home = held >= max(held.max() / 10, 1e-9)

    in_view = np.concatenate([points, *(ring for ring, is_home in zip(rings, home, strict=True) if is_home)])
    low, high = in_view.min(axis=0), in_view.max(axis=0)
    centre = (low + high) / 2
    stretch = np.array([np.cos(np.radians(centre[1])), -1])
    span = np.maximum(np.abs((high - low) * stretch), SMALLEST_SPAN)
    size = np.array([WIDTH, round(np.clip(WIDTH * span[1] / span[0], *HEIGHTS))])
    scale = stretch * ((size - 2 * MARGIN) / span).min()

    def project(degrees: Floats) -> Floats:
        return np.asarray((degrees - centre) * scale + size / 2)

    x, y = project(points).round(1).T
    located = located.with_columns(x=x, y=y)
    outlines = [(_path(project(ring), size), is_home) for ring, is_home in zip(rings, home, strict=True)]
    return {
        "width": WIDTH,
        "height": int(size[1]),
        "home": "".join(path for path, is_home in outlines if is_home),
        "abroad": "".join(path for path, is_home in outlines if not is_home),
        "points": located.reverse().sort(pl.col("shown").cast(pl.Enum(ORDER)), maintain_order=True).to_dicts(),
        "labels": list(_labels(located.drop_nulls("why").head(MOST_LABELS))),
        "keys": [each for each in reversed(ORDER) if each in located["shown"]],
        "left_out": markets.height - located.height,
    }


def _turns(longitude: Floats, middle: float) -> Floats:
    return np.asarray(np.round((middle - longitude) / 360) * np.array([360, 0]))


def _path(ring: Floats, size: Floats) -> str:
    """Whatever lies outside the picture is pressed against its edge, where it takes few points."""
    if (ring.max(axis=0) < 0).any() or (ring.min(axis=0) > size).any():
        return ""
    points = np.clip(ring, -40, size + 40).round().astype(int)
    points = points[np.append(True, np.diff(points, axis=0).any(axis=1))]
    return "M" + " ".join(f"{x},{y}" for x, y in points) + "Z" if len(points) > 2 else ""


def _labels(markets: pl.DataFrame) -> Iterator[dict[str, Any]]:
    """A name goes beside its market, or above or below it, and is left out where it would cover another."""
    taken = [(x - 6, x + 6, y) for x, y in markets.select("x", "y").rows()]
    for name, x, y in markets.select("short", "x", "y").rows():
        text = name if len(name) <= LABEL_LENGTH else f"{name[:LABEL_LENGTH]}…"
        length = 7.5 * len(text)
        sides = ((x + 10, y, "start"), (x - 10, y, "end"), (x, y - 15, "middle"), (x, y + 15, "middle"))
        for at, line, anchor in sides:
            start = at - length * {"start": 0, "middle": 0.5, "end": 1}[anchor]
            clear = all(start > right or start + length < left or abs(line - row) > 12 for left, right, row in taken)
            if clear and 0 < start < WIDTH - length:
                taken.append((start, start + length, line))
                yield {"text": inline(text), "x": round(at, 1), "y": round(line + 4, 1), "anchor": anchor}
                break
