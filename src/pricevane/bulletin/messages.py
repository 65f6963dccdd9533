"""The key messages. Each is a lead, the figures behind it, and the section that shows them."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import polars as pl

from pricevane.bulletin.findings import Findings
from pricevane.bulletin.geography import country_name
from pricevane.bulletin.summary import Row
from pricevane.bulletin.words import MONTHS, against, amount, capital, counted, day, month, moved, signed, together
from pricevane.markets.alps import FEWEST_PRICES
from pricevane.markets.changes import is_old
from pricevane.markets.track import HISTORY_MONTHS
from pricevane.markets.watch import FAST_RISE, LEAD_MONTHS

FEWEST_MESSAGES, MOST_MESSAGES = 3, 6
# A rise seen in fewer markets is local news, unless the country has no more.
FEWEST_MARKETS = 3
Sections = Mapping[str, Any]


class Message(NamedTuple):
    lead: str
    detail: str
    section: str


def key_messages(findings: Findings, sections: Sections) -> list[Message]:
    """The first message of each kind, in this order; then second ones, as room allows."""
    kinds = (_prices, _markets, _alerts, _outlook, _purchasing_power, _texts, _silence)
    found = [
        (turn, order, message)
        for order, kind in enumerate(kinds)
        for turn, message in enumerate(kind(findings, sections))
    ]
    chosen = [message for _, _, message in sorted(sorted(found)[:MOST_MESSAGES], key=lambda each: each[1])]
    if len(chosen) < FEWEST_MESSAGES:
        used, read = sections["cleaning"]["used"], sections["cleaning"]["read"]
        chosen.append(Message(f"This rests on {used:,} of the {counted(read, 'row')} read.", "", "cleaning"))
    return [message._replace(lead=capital(message.lead)) for message in chosen]


def _prices(findings: Findings, sections: Sections) -> Iterator[Message]:
    """The fastest and widest rises among staples or, if there is none, how the most widely priced one stands."""
    rows = sections["changes"].filter(2 * pl.col("doubtful") < pl.col("markets"), ~is_old(pl.lit(sections["as_of"])))
    rows = rows.filter(kind=rows["kind"][0]) if rows.height else rows
    wide = pl.col("markets_rise") >= pl.max("markets").over("country").clip(upper_bound=FEWEST_MARKETS)
    rising = rows.filter(pl.col("rise") >= FAST_RISE, wide).sort(
        -pl.col("rise") * pl.col("markets_rise").sqrt(), "area"
    )
    for row in rising.unique(["country", "commodity"], keep="first", maintain_order=True).head(2).to_dicts():
        since = row["rise_from"]
        start = MONTHS[since.month - 1] if since.year == row["date"].year else month(since)
        lead = f"{_goods(row, sections)} rose {row['rise']:,.0f}% from {start} to {month(row['date'])}."
        yield Message(lead, f"That is {_sample(row['markets_rise'])}. {_context(row)}", "changes")
    compared = rows.drop_nulls("change_3m").sort("markets_3m", descending=True, maintain_order=True)
    if rising.height:
        return
    if not compared.height:
        yield Message("Recent changes are not known.", "No market has sure prices three months apart.", "changes")
        return
    row, what = compared.row(0, named=True), "staple" if rows["kind"][0] == "staple" else "price"
    yield Message(
        f"No {what} shows a widespread rise of {FAST_RISE}% or more in six months.",
        f"{_goods(row, sections)} {moved(row['change_3m'])} in the three months to {month(row['date'])}. "
        f"That is {_sample(row['markets_3m'])}. {_context(row)}",
        "changes",
    )


def _goods(row: Row, sections: Sections) -> str:
    wholesale = "wholesale" in (row["price_type"] or "").lower()
    return f"{row['goods']}{' at wholesale' * wholesale}{_in_country(row, sections)}"


def _in_country(row: Row, sections: Sections) -> str:
    return f" in {country_name(row['country'])}" if row["country"] and len(sections["coverage"]) > 1 else ""


def _sample(markets: int) -> str:
    return "one market's price" if markets == 1 else f"the median of {markets:,} markets"


def _context(row: Row) -> str:
    yardsticks = {"change_12m": "a year before", "change_5y": "the five-year average for that month"}
    said = [f"{against(row[column])} {words}" for column, words in yardsticks.items() if row[column] is not None]
    return f"It stands {together(said)}." if said else ""


def _markets(findings: Findings, sections: Sections) -> Iterator[Message]:
    if "food" not in sections["tallies"]:
        return
    flagged = sections["markets"]
    sure = flagged.filter(~pl.col("data").is_in(["doubtful", "old"])).head(3).to_dicts()
    if sure and findings.markets.height == 1:
        yield Message(f"Look first at {sure[0]['goods']}.", f"It is {together(sure[0]['why'].split('; '))}.", "markets")
    elif sure:
        first = sure[0]
        detail = f"In {first['short']}, {first['goods']} is {together(first['why'].split('; '))}."
        yield Message(f"Look first at {together([each['short'] for each in sure])}.", detail, "markets")
    elif flagged.height:
        detail = f"Every signal, in {counted(flagged.height, 'market')}, rests on a doubtful or old price."
        yield Message("Verify prices before acting.", detail, "markets")
    elif findings.listing.filter(pl.col("data") != "old", group="food")["risk"].count():
        yield Message(
            "No market gives a signal.", "No food that can be judged is at risk, rising fast or in alert.", "markets"
        )
    others = findings.listing.filter(kind="other food", live=True).group_by("goods", maintain_order=True)
    counts = others.agg(hit=pl.col("place").filter("at_risk").n_unique(), markets=pl.n_unique("place"))
    widespread = counts.filter(pl.col("hit") >= 3, 3 * pl.col("hit") >= pl.col("markets"))
    for goods, hit, markets in widespread.sort("hit", descending=True, maintain_order=True).head(1).rows():
        yield Message(
            f"Beyond staples, {goods} stands out.",
            f"It is likely to be abnormally high in {hit} of {markets} markets.",
            "series",
        )


def _alerts(findings: Findings, sections: Sections) -> Iterator[Message]:
    if not findings.markets.height:
        return
    judged = findings.markets.filter(pl.col("staple_phase") != "unknown")
    if not judged.height:
        detail = f"It needs {FEWEST_PRICES} monthly prices, one of them recent. The lack of an alert is no all-clear."
        yield Message("ALPS can judge no market.", detail, "phases")
        return
    hit = judged.filter(pl.col("staple_phase").is_in(["alert", "crisis"]))
    what = "staple" if "staple" in findings.listing.filter("live")["kind"] else "food"
    count = f"{hit.height:,}" if hit.height else "any"
    among = "the one market" if judged.height == 1 else f"{count} of the {judged.height:,} markets"
    lead = f"{'A' if hit.height else 'No'} {what} is in alert or worse in {among} that ALPS can judge."
    crisis = hit.filter(staple_phase="crisis").height
    details = [f"{counted(crisis, 'market is', 'markets are')} in crisis."] if crisis else []
    spells = (
        row for row in (sections["grid"] or {}).get("rows", ()) if row["run"] > 1 and row["place"] in hit["place"]
    )
    if longest := next(spells, None):
        run = f"{'at least ' * (longest['run'] == HISTORY_MONTHS)}{longest['run']} months in a row"
        details.append(f"{longest['short']} has been in alert longest: {run}.")
    if short := findings.markets.height - judged.height:
        details.append(f"Another {counted(short, 'has', 'have')} too little history, or only old prices.")
    yield Message(lead, " ".join(details), "phases")


def _outlook(findings: Findings, sections: Sections) -> Iterator[Message]:
    staples = findings.listing.filter(kind="staple", live=True)
    rows, what = (staples, "staple ") if staples.height else (findings.listing.filter("live"), "")
    step = min(findings.outlook.horizon, LEAD_MONTHS)
    ends = findings.forecasts.filter(step=step).join(rows.select("series"), on="series")
    change = ends.select(100 * (pl.col("forecast") / pl.col("last_price") - 1).median()).item()
    when = f"By {month(ends['date'][0])}" if ends["date"].n_unique() == 1 else f"In {counted(step, 'month')}"
    move = f"{'rise' if change > 0 else 'fall'} {abs(change):,.0f}%" if round(change) else "hold steady"
    lead = f"{when} the typical {what}price is forecast to {move}."
    heading, record = int(rows["heading_for_alert"].sum()), sections["record"]
    detail = f"{counted(heading, what + 'series is', what + 'series are')} heading for alert. " if heading else ""
    if record:
        detail += (
            f"In tests on this data, forecasts missed by {record['mape']:.1f}% on average, "
            f"and repeating the last price by {record['mape_last_price']:.1f}%."
        )
    yield Message(lead, detail if record else detail + "The data is too short to test the forecasts on.", "record")


def _purchasing_power(findings: Findings, sections: Sections) -> Iterator[Message]:
    for row in sections["basket"]["countries"][:1] if sections["basket"] else ():
        cost = " ".join(filter(None, [amount(row["cost"]), row["currency"]]))
        lead = f"The basket cost {cost}{_in_country(row, sections)} in {month(row['date'])}."
        yield Message(lead, f"That is {_sample(row['markets'])}. {_context(row)}", "basket")
    for row in sections["terms"].head(1).to_dicts():
        per = f", per {row['per'].lower()}," if row["per"] else ""
        bought = f"{amount(row['kg'])} kg of {row['staple']}{_in_country(row, sections)}"
        lead = f"{row['income']}{per} bought {bought} in {month(row['date'])}."
        yield Message(lead, f"That is {_sample(row['markets'])}. {_context(row)}", "basket")


def _texts(findings: Findings, sections: Sections) -> Iterator[Message]:
    for row in sections["nowcasts"][:1]:
        lead = f"The nowcast puts {row['commodity']} {against(row['change'])} its last official price."
        detail = (
            f"For {day(row['date'])} it is {amount(row['nowcast'])}, and likely between "
            f"{amount(row['lower_80'])} and {amount(row['upper_80'])}. "
            f"Posts quoted {counted(row['week'], 'price')} that week."
        )
        yield Message(lead, detail, "posts")
    if sections["inflation"] and (row := sections["inflation"]["lead"])["predicted"] is not None:
        rate = signed(row["predicted"], 1)
        lead = f"{capital(row['basket'])} inflation for {month(row['month'])} is put at {rate} on the month."
        yield Message(lead, f"That rests on the CPI and {counted(row['articles'], 'article')}.", "news")


def _silence(findings: Findings, sections: Sections) -> Iterator[Message]:
    for latest in sections["silent"][:1]:
        lead = f"{counted(findings.silent.height, 'market has', 'markets have')} gone silent."
        yield Message(
            lead,
            f"Of these, {counted(latest['count'], 'was', 'were')} last priced in {month(latest['last'])}.",
            "silent",
        )
