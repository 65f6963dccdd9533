"""Rebuild the map's outlines from Natural Earth's 1:50m countries, which are in the public domain.

    pip install pycountry
    npm pack world-atlas@2.0.2 && tar xzf world-atlas-2.0.2.tgz
    python tools/make_outlines.py package/countries-50m.json src/pricevane/bulletin/outlines.json.gz

Points are snapped to a grid, so that neighbours keep one shared border. A ring is x, y, and then the steps from there.
"""

import gzip
import json
import sys
from pathlib import Path

import numpy as np
import pycountry

STEPS_PER_DEGREE = 50
CREDIT = "Made with Natural Earth (public domain): 1:50m admin 0 countries, version 4.1.0, by way of world-atlas 2.0.2."
RENAMED = {"Macedonia": "North Macedonia", "eSwatini": "Eswatini", "Turkey": "Türkiye"}
SPELLED_OUT = {"Dem. Rep. Congo": "Democratic Republic of the Congo"}


def snapped(numbers, arcs):
    points = np.concatenate([arcs[each] if each >= 0 else arcs[~each][::-1] for each in numbers])
    points[:, 0] = np.unwrap(points[:, 0], period=360)  # a ring may cross the 180th meridian
    steps = np.diff(np.round(points * STEPS_PER_DEGREE).astype(int), axis=0, prepend=[[0, 0]])
    return steps[steps.any(axis=1)].ravel().tolist()


def main(source, out):
    topology = json.loads(Path(source).read_text(encoding="utf-8"))
    transform = topology["transform"]
    arcs = [np.cumsum(arc, axis=0) * transform["scale"] + transform["translate"] for arc in topology["arcs"]]
    countries = []
    for shape in topology["objects"]["countries"]["geometries"]:
        name, known = shape["properties"]["name"], pycountry.countries.get(numeric=shape.get("id", ""))
        polygons = shape["arcs"] if shape["type"] == "MultiPolygon" else [shape["arcs"]]
        rings = [ring for polygon in polygons for each in polygon if len(ring := snapped(each, arcs)) >= 8]
        if name != "Antarctica" and rings:
            name = (RENAMED | SPELLED_OUT).get(name, known.name if known and "." in name else name)
            countries.append({"name": name, "code": known and known.alpha_3, "rings": rings})
    content = {"credit": CREDIT, "steps_per_degree": STEPS_PER_DEGREE, "countries": countries}
    Path(out).write_bytes(gzip.compress(json.dumps(content, separators=(",", ":")).encode(), mtime=0))


if __name__ == "__main__":
    main(*sys.argv[1:])
