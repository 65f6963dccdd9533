"""The key messages. Each is a lead, the figures behind it, and the section that shows them."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import polars as pl

from pricevane.bulletin.findings import Findings
from pricevane.bulletin.geography import country_name
from pricevane.bulletin.summary import Row
from pricevane.bulletin.words import against, amount, capital, counted, day, inline, month, moved, signed, together
from pricevane.markets.alps import FEWEST_PRICES
from pricevane.markets.changes import is_old
from pricevane.markets.signal import LEAD_MONTHS
from pricevane.markets.spread import STAPLE_IN_ALERT
from pricevane.markets.track import HISTORY_MONTHS
from pricevane.markets.watch import FAST_RISE

FEWEST_MESSAGES, MOST_MESSAGES = 3, 6
# A rise seen in fewer markets is local news, unless the country has no more.
FEWEST_MARKETS = 3
YARDSTICKS = {"1m": "the month before", "12m": "a year before", "5y": "the five-year average for that month"}
Sections = Mapping[str, Any]


class Message(NamedTuple):
    """A `spare` message is shown only where the others leave room."""

    lead: str
    detail: str
    section: str
    spare: bool = False


def key_messages(findings: Findings, sections: Sections) -> list[Message]:
    kinds = (_prices, _markets, _other_food, _alerts, _outlook, _basket, _nowcast, _terms, _inflation, _silence)
    found = [message for kind in kinds for message in kind(findings, sections)]
    kept = sorted(range(len(found)), key=lambda at: found[at].spare)[:MOST_MESSAGES]
    chosen = [found[at] for at in sorted(kept)]
    if len(chosen) < FEWEST_MESSAGES:
        used, read = sections["cleaning"]["used"], sections["cleaning"]["read"]
        chosen.append(Message(f"This rests on {used:,} of the {counted(read, 'row')} read.", "", "cleaning"))
    return [message._replace(lead=capital(message.lead)) for message in chosen]


def _prices(findings: Findings, sections: Sections) -> Iterator[Message]:
    """Of the staples, the fastest wide rises; or else the dearest against earlier years; or else the widest priced."""
    recent = sections["changes"].filter(~is_old(pl.lit(sections["as_of"])))
    recent = recent.filter(kind=recent["kind"][0]) if recent.height else recent
    rows = recent.filter(2 * pl.col("doubtful") < pl.col("markets"))
    rising = _widely_up(rows, "rise", "markets_rise").unique(
        ["country", "commodity"], maintain_order=True, keep="first"
    )
    for turn, row in enumerate(rising.head(2).to_dicts()):
        since = row["rise_from"]
        start = month(since).removesuffix(f" {row['date'].year}")
        lead = f"{_goods(row, sections)} rose {row['rise']:,.0f}% from {start} to {month(row['date'])}."
        spans = ("12m", "5y") if row["rise"] == row["change_1m"] else YARDSTICKS
        yield Message(lead, _basis(findings, row, "markets_rise", *spans), "changes", spare=turn > 0)
    if rising.height:
        return
    for row in _widely_up(recent, "rise", "markets_rise").head(1).to_dicts():
        lead = f"{_goods(row, sections)} showed a rise of {row['rise']:,.0f}% that needs verifying."
        yield Message(lead, f"Half or more of its prices for {month(row['date'])} are doubtful.", "changes")
        return
    for span, other in (("12m", "5y"), ("5y", "12m")):
        for row in _widely_up(rows, f"change_{span}", f"markets_{span}").head(1).to_dicts():
            level = f"{against(row[f'change_{span}'])} {YARDSTICKS[span]}"
            lately = "" if row["change_3m"] is None else f" In three months it {moved(row['change_3m'])}."
            detail = _basis(findings, row, f"markets_{span}", other) + lately
            yield Message(f"In {month(row['date'])}, {_goods(row, sections)} stood {level}.", detail.strip(), "changes")
            return
    compared = rows.drop_nulls("change_3m").sort(-pl.col("markets_3m").cast(int), -pl.col("change_3m").abs(), "area")
    if not compared.height:
        yield Message("Recent changes are not known.", "No market has sure prices three months apart.", "changes")
        return
    row = compared.row(0, named=True)
    lead = f"{_goods(row, sections)} {moved(row['change_3m'])} in the three months to {month(row['date'])}."
    calm = row["kind"] == "staple" and compared.height > 1 and _widely_up(rows, "change_3m", "markets_3m").is_empty()
    others = f" No recently priced staple is widely up {FAST_RISE}% or more in six months." * calm
    yield Message(lead, (_basis(findings, row, "markets_3m", "12m", "5y") + others).strip(), "changes")


def _widely_up(rows: pl.DataFrame, change: str, markets: str) -> pl.DataFrame:
    wide = pl.col(markets) >= pl.max("markets").over("country").clip(upper_bound=FEWEST_MARKETS)
    return rows.filter(pl.col(change) >= FAST_RISE, wide).sort(-pl.col(change) * pl.col(markets).sqrt(), "area")


def _goods(row: Row, sections: Sections) -> str:
    return f"{inline(row['goods'])}{_at_wholesale(row)}{_in_country(row, sections)}"


def _at_wholesale(row: Row) -> str:
    return " at wholesale" * ("wholesale" in (row["price_type"] or "").lower())


def _in_country(row: Row, sections: Sections) -> str:
    return f" in {inline(country_name(row['country']))}" if row["country"] and len(sections["coverage"]) > 1 else ""


def _basis(findings: Findings, row: Row, markets: str, *spans: str) -> str:
    """How many markets a figure rests on, and how it stands against the YARDSTICKS of `spans`."""
    sample = "one market's price" if row[markets] == 1 else f"the median of {row[markets]:,} markets"
    said = [f"{against(change)} {YARDSTICKS[span]}" for span in spans if (change := row[f"change_{span}"]) is not None]
    sentences = (
        findings.places.height > 1 and f"That is {sample}.",
        2 * row["doubtful"] >= row["markets"] and "It rests on prices that need verifying.",
        said and f"It stands {together(said)}.",
    )
    return " ".join(str(each) for each in sentences if each)


def _markets(findings: Findings, sections: Sections) -> Iterator[Message]:
    flagged = sections["markets"]
    sure = flagged.filter(~pl.col("data").is_in(["doubtful", "old"])).head(3).to_dicts()
    if sure:
        first, by_food = sure[0], findings.markets.height == 1
        names = [
            inline(each["goods"]) if by_food else inline(each["short"]) + _in_country(each, sections) for each in sure
        ]
        what = f"In {inline(first['short'])}, " * (not by_food) + f"the price of {inline(first['goods'])}"
        late = f" Its last price is from {month(first['date'])}." * (month(first["date"]) != month(sections["as_of"]))
        detail = f"{capital(what)} is {together(first['why'].split('; '))}.{late}"
        yield Message(f"Look first at {together(list(dict.fromkeys(names)))}.", detail, "markets")
    elif flagged.height:
        yield Message("Verify prices before acting.", "Every signal rests on a doubtful or old price.", "markets")
    elif findings.listing.filter(pl.col("data") != "old", group="food")["risk"].count():
        lead = "No food gives a warning."
        yield Message(lead, "None that can be judged is much dearer than usual, or likely to be soon.", "markets")


def _other_food(findings: Findings, sections: Sections) -> Iterator[Message]:
    others = findings.listing.filter(kind="other food", live=True).group_by("goods", maintain_order=True)
    counts = others.agg(hit=pl.col("place").filter("at_risk").n_unique(), markets=pl.n_unique("place"))
    widespread = counts.filter(pl.col("hit") >= FEWEST_MARKETS, 3 * pl.col("hit") >= pl.col("markets"))
    for goods, hit, markets in widespread.sort("hit", descending=True, maintain_order=True).head(1).rows():
        detail = f"Its price is likely to be abnormally high in {hit:,} of {markets:,} markets."
        yield Message(f"Beyond staples, keep an eye on {inline(goods)}.", detail, "series", spare=True)


def _alerts(findings: Findings, sections: Sections) -> Iterator[Message]:
    markets, foods = findings.markets, findings.listing.filter(pl.col("data") != "old", group="food")
    judged, hit = markets.filter(pl.col("staple_phase") != "unknown"), markets.filter(STAPLE_IN_ALERT)
    if not judged.height:
        if markets.height:
            detail = f"That needs {FEWEST_PRICES} monthly prices, one of them recent. This is no all-clear."
            yield Message("No market has enough history for an alert phase.", detail, "phases")
        return
    if markets.height == 1:
        lead, *details = _foods_in_alert(foods.filter(~pl.col("without_alps")))
    else:
        lead, *details = _markets_in_alert(judged, hit, foods.filter(kind="staple"))
        details += _in_the_last_month(sections["grid"], judged.height, hit.height)
    spells = (sections["grid"] or {}).get("rows", ())
    if longest := next((row for row in spells if row["run"] > 1 and row["place"] in hit["place"]), None):
        run = f"{'at least ' * (longest['run'] == HISTORY_MONTHS)}{longest['run']} months in a row"
        who = inline(longest["short"]) if findings.places.height > 1 else "The market"
        details.append(f"{who} has been in alert {'longest:' if hit.height > 1 else 'for'} {run}.")
    if short := markets.height - judged.height:
        others = counted(short, "more market has", "more markets have")
        details.append(f"{others} too little history, or only old prices.")
    yield Message(lead, " ".join(details), "phases")


def _foods_in_alert(foods: pl.DataFrame) -> Iterator[str]:
    if foods.height == 1:
        yield f"The alert phase of {inline(foods['goods'][0])} is {foods['phase'][0]}."
        return
    hit = foods.filter("in_alert")
    among = f"of the {foods.height:,} food prices with enough history"
    yield f"{f'{hit.height:,}' if hit.height else 'None'} {among} {_are(hit.height)} in alert or crisis."
    if hit.height and "staple" in foods["kind"]:
        staples = hit.filter(kind="staple").height
        yield f"That includes {counted(staples, 'staple') if staples else 'no staple'}."


def _markets_in_alert(judged: pl.DataFrame, hit: pl.DataFrame, staples: pl.DataFrame) -> Iterator[str]:
    # A market with no staple is judged on its other food.
    on_staples = (hit if hit.height else judged)["place"].is_in(staples["place"].implode())
    what = "staple" if (on_staples.all() if hit.height else on_staples.any()) else "food"
    count = f"{hit.height:,}" if hit.height else "any"
    among = "the one market" if judged.height == 1 else f"{count} of the {judged.height:,} markets"
    yield f"{'A' if hit.height else 'No'} {what} is in alert or crisis in {among} with enough history."
    if crisis := hit.filter(staple_phase="crisis").height:
        yield f"{counted(crisis, 'market is', 'markets are')} in crisis."


def _in_the_last_month(grid: Row | None, judged: int, hit: int) -> Iterator[str]:
    """The lead counts each market's latest prices, and the grid one month's, so the two can differ."""
    last = grid and grid["prevalence"].get(grid["months"][-1])
    if grid and last and last["judged"] and hit and (last["judged"], last["in_alert"]) != (judged, hit):
        yield f"On {month(grid['months'][-1])} prices alone, it is {last['in_alert']:,} of {last['judged']:,}."


def _are(count: int) -> str:
    return "are" if count > 1 else "is"


def _outlook(findings: Findings, sections: Sections) -> Iterator[Message]:
    outlook, record = sections["outlook"], sections["record"]
    row = outlook["steps"][:LEAD_MONTHS][-1]
    when = f"By {month(row['date'])}" if row["date"] else f"In {counted(row['step'], 'month')}"
    what = "the price" if outlook["series"] == 1 else f"the typical {'staple ' * outlook['staples']}price"
    move = f"{'rise' if row['change'] > 0 else 'fall'} {abs(row['change']):,.0f}%"
    details = []
    if outlook["heading"]:
        heading = f"{outlook['heading']:,} of {outlook['series']:,} series {_are(outlook['heading'])}"
        within = counted(findings.outlook.horizon, "month")
        details.append(f"{heading if outlook['series'] > 1 else 'It is'} heading for alert within {within}.")
    if tested := next((each for each in (record["steps"] if record else ()) if each["step"] == row["step"]), None):
        details.append(
            f"In tests on this data, forecasts {counted(row['step'], 'month')} ahead missed by {tested['mape']:.1f}% "
            f"on average, and repeating the last price by {tested['mape_last_price']:.1f}%."
        )
    else:
        details.append("The data is too short to test this forecast on.")
    lead = f"{when} {what} is forecast to {move if round(row['change']) else 'hold steady'}."
    yield Message(lead, " ".join(details), "record")


def _basket(findings: Findings, sections: Sections) -> Iterator[Message]:
    for row in sections["basket"]["countries"][:1] if sections["basket"] else ():
        cost = f"{amount(row['cost'])} {inline(row['currency'] or '')}".strip()
        lead = f"The food basket cost {cost}{_in_country(row, sections)} in {month(row['date'])}."
        sources = {"substituted": "substitutes", "filled": "filled-in prices"}
        shares = [f"{row[share]:.0f}% comes from {words}" for share, words in sources.items() if round(row[share])]
        borrowed = f" Of the cost, {together(shares)}." if shares else ""
        yield Message(lead, (_basis(findings, row, "markets", "12m", "5y") + borrowed).strip(), "basket")


def _terms(findings: Findings, sections: Sections) -> Iterator[Message]:
    for row in sections["terms"].head(1).to_dicts():
        per = f", per {inline(row['per'].lower())}," if row["per"] else ""
        bought = f"{amount(row['kg'])} kg of {inline(row['staple'])}{_at_wholesale(row)}{_in_country(row, sections)}"
        lead = f"{inline(row['income'])}{per} bought {bought} in {month(row['date'])}."
        yield Message(lead, _basis(findings, row, "markets", "12m", "5y"), "terms")


def _nowcast(findings: Findings, sections: Sections) -> Iterator[Message]:
    """An estimate that official prices have overtaken is no news."""
    for row in [each for each in sections["nowcasts"] if each["date"] >= sections["as_of"]][:1]:
        level = f"{against(row['change'])} the last official one"
        lead = f"The price of {inline(row['commodity'])} is now estimated to be {level}."
        price = f"{amount(row['nowcast'])} {inline('/'.join(filter(None, [row['currency'], row['unit']])))}".strip()
        detail = (
            f"The estimate for {day(row['date'])} is {price}, and likely between "
            f"{amount(row['lower_80'])} and {amount(row['upper_80'])}. "
            f"Posts quoted {counted(row['week'], 'price')} that week."
        )
        yield Message(lead, detail, "posts")


def _inflation(findings: Findings, sections: Sections) -> Iterator[Message]:
    if sections["inflation"] and (row := sections["inflation"]["lead"])["predicted"] is not None:
        rate = signed(row["predicted"], 1)
        lead = f"{inline(row['basket'])} inflation for {month(row['month'])} is put at {rate} on the month."
        yield Message(lead, f"That rests on the CPI and {counted(row['articles'], 'article')}.", "news")


def _silence(findings: Findings, sections: Sections) -> Iterator[Message]:
    """A market that fell silent years ago is no news."""
    recent = findings.silent.filter(
        pl.col("last_date") >= pl.lit(sections["as_of"]).dt.month_start().dt.offset_by("-1y")
    )
    for last, count in recent["last_date"].value_counts().sort("count", "last_date").tail(1).rows():
        who = (
            f"Of these, {counted(count, 'was', 'were')}"
            if count < recent.height
            else "All were"
            if count > 1
            else "It was"
        )
        earlier = findings.silent.height - recent.height
        detail = f"{who} last priced in {month(last)}." + f" Another {earlier:,} fell silent before." * bool(earlier)
        yield Message(
            f"{counted(recent.height, 'market has', 'markets have')} gone silent in the past year.", detail, "silent"
        )
