"""The report as one HTML page."""

import math
from datetime import date
from importlib import resources

from jinja2 import Environment, PackageLoader, StrictUndefined

from pricevane.bulletin import summary
from pricevane.bulletin.drawing import load_drawing
from pricevane.bulletin.findings import GROUPS, Findings
from pricevane.bulletin.payload import page_data
from pricevane.markets import alps, watch
from pricevane.prices.simulation import COUNTRY

# One scope, in this order.
SCRIPTS = ("data.js", "words.js", "chart.js", "detail.js", "list.js")
MOST_MARKETS = 200
# Not strftime's, which follow the machine's locale.
MONTHS = (
    "January", "February", "March", "April", "May", "June", "July", "August", "September", "October", "November",
    "December",
)  # fmt: skip


def render_page(findings: Findings) -> str:
    coverage, markets = summary.coverage(findings), summary.markets(findings)
    countries = [each["country"] for each in coverage if each["country"]]
    present = set(findings.listing["group"].unique())
    static = resources.files("pricevane.bulletin") / "static"
    return (
        _environment()
        .get_template("page.html")
        .render(
            countries=countries,
            simulated=COUNTRY in countries,
            as_of=max(each["as_of"] for each in coverage),
            horizon=findings.outlook.horizon,
            notices=findings.notices,
            coverage=coverage,
            tallies=summary.tallies(findings),
            markets=markets.head(MOST_MARKETS).to_dicts(),
            market_count=markets.height,
            cleaning=summary.cleaning(findings),
            models=summary.models(findings),
            groups={group: title for group, title in GROUPS.items() if group in present},
            alps=alps,
            watch=watch,
            data=page_data(findings),
            drawing=load_drawing(),
            style=(static / "page.css").read_text(encoding="utf-8"),
            script="\n".join((static / name).read_text(encoding="utf-8") for name in SCRIPTS),
        )
    )


def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("pricevane.bulletin"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(number="{:,}".format, counted=_counted, month=_month, chance=_chance)
    return environment


def _counted(count: int, one: str, many: str | None = None) -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def _month(day: date) -> str:
    return f"{MONTHS[day.month - 1]} {day.year}"


def _chance(share: float) -> str:
    """No forecast is certain, so none reads 0% or 100%."""
    percent = math.floor(100 * share)
    return "<1%" if percent < 1 else ">99%" if percent >= 99 else f"{percent}%"
