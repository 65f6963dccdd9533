"""What an amount says: whether it is a price at all, of what kind, of when and of where."""

import polars as pl

from pricevane.posts.quotes.lexicon import Lexicon
from pricevane.posts.quotes.shapes import after, before, first_after, last_before, of_class, value_at
from pricevane.posts.quotes.tokens import meaning

# What may stand between an amount and a remark that is still about it.
_OWN = "[^BREAK money move become against from food other_goods since]"


def with_setting(amounts: pl.DataFrame, tokens: pl.DataFrame, lexicon: Lexicon) -> pl.DataFrame:
    """Add the `place` with its `place_currency`, and the `kind` of market, as the nearest words name them."""

    def nearest(name: str, following: str) -> pl.Expr:
        # A remark that trails an earlier amount belongs to that amount.
        spent = before(f"money {_OWN}{{0,8}} {name} {_OWN}* [BREAK] [^{name}]*")
        return pl.coalesce(
            first_after(f"{following} {name}"),
            pl.when(~spent).then(last_before(f"{name} [^{name}]*")),
            last_before(f"{name} [^{name} money]* money .*"),
        )

    first_places = tokens.filter(of_class("place")).unique("post", keep="none").select("post", only_place="entry")
    amounts = amounts.join(first_places, on="post", how="left", maintain_order="left").with_columns(
        place_at=nearest("place", f"{_OWN}{{0,8}}?"), kind_at=nearest("kind", f"{_OWN}{{0,8}}?")
    )
    place = pl.coalesce(value_at(tokens, "entry", pl.col("place_at")), "only_place")
    return amounts.with_columns(
        place=meaning(lexicon, "key", place),
        place_currency=meaning(lexicon, "detail", place),
        kind=meaning(lexicon, "key", value_at(tokens, "entry", pl.col("kind_at"))),
    )


def kind() -> pl.Expr:
    in_bulk = (pl.col("size") >= 100) & (pl.col("unit") == "kg")
    named = pl.col("kind")
    return (
        pl.when(in_bulk & named.ne_missing("farm gate")).then(pl.lit("wholesale")).otherwise(named.fill_null("unknown"))
    )


def tense() -> pl.Expr:
    origin = before("from [^money become to comma move food but]{0,6} | against [^money become to comma move but]{0,8}")
    origin &= ~before(
        "from [^money]* kind [^money]* | from [place word]+ [is trade price]+ about* | between from about*"
    )
    origin &= ~before("from [^money]* [trade reach now] [is about for]*") | before("from [^money]* weekday [^money]*")
    origin |= before("from [^money]{1,10}") & after("UNIT? [^money comma]{0,5} become about* money")
    said_now = before("now [^money past comma]{0,8}") & ~before(
        f"money {_OWN}* now [^money]* [BREAK from against] [^money]*"
    )
    said_now |= after(f"{_OWN}{{0,6}} now (?: $ | [^money move become is trade reach] )") & ~after(
        f"{_OWN}{{0,6}} past"
    )
    # "Rs 40 last week, Rs 60 in Pune": the remark is spent on the first amount.
    spent = before(f"money {_OWN}* past [^money]*")
    arrived = before("money .* (?: move [^money]{0,5} to | become ) about*")
    said_past = (
        before("past [^now money but]*")
        & ~spent
        & ~before("past [^money]* comma [^money]* move [^money]* [to become] about*")
    )
    said_past |= before("^ [^money]* past [^now but]*") & ~arrived & ~before("past [^money]* money [^money]* comma .*")
    said_past |= before("^ [word in is weekday]{0,3} past [^now but]*") & ~arrived
    said_past |= before("past [^now money but]* from [^money]* money [^money now but]*")
    trailing = after(
        f"{_OWN}{{0,10}} past (?: $ | [^money is price about] | [is price about]+ (?: $ | [^money is price about] ) )"
    )
    overtaken = after(
        "[^money food other_goods BREAK]{0,10} [^money food other_goods kind place]{0,14} (?: move [^money food other_goods]{0,4} to | become | now [^money food other_goods future]{0,5} ) about* money"
    )
    overtaken &= ~after("[^money]* [future past] [^money]* money")
    coming = before("future [^but now]{0,20}") & ~before("future .* money .* [comma semicolon] [^future]*")
    coming &= ~before("future [^money]* word [^money]* price is+ [^future]*")
    said_past |= before("past [is about trade reach price for of a]*")
    return (
        pl.when(origin & ~said_now & ~coming)
        .then(pl.lit("past"))
        .when(coming & ~(origin & arrived.not_() & before("from about*")) | after(f"{_OWN}{{0,4}} future $"))
        .then(pl.lit("future"))
        .when(trailing | ((said_past | overtaken) & ~said_now))
        .then(pl.lit("past"))
        .otherwise(pl.lit("present"))
    )


def status(tokens: pl.DataFrame, lexicon: Lexicon) -> pl.Expr:
    """The first reason that applies, or "accepted"."""

    def anywhere(name: str) -> pl.Expr:
        return pl.col("post").is_in(tokens.filter(of_class(name))["post"].implode())

    reasons = {
        "no commodity": pl.col("named").is_null(),
        "other goods": ~pl.col("is_food"),
        "cut off": after("cut (?: $ | word $ )") & ~pl.col("unit_beside") & (pl.col("amount") < pl.col("least") * 2),
        "conversion": before("money UNIT? open [is about]*") & (pl.col("signs") != pl.col("signs").shift()),
        "change": _is_change(),
        "not a price": pl.col("total") | _is_other_money(),
        "no unit": pl.col("unit").is_null(),
        "implausible": ~pl.col("plausible"),
        "advert": anywhere("advert"),
        "denied": before("denial [^but]{0,14} | not [reach trade is price to become about above]{0,3}")
        | after("[^but money]{0,6} denial"),
        "capped": _is_capped(),
        "subsidised": _is_subsidised() | (anywhere("cheap_sale") & ~before("kind [^money cheap_sale]{0,8}")),
        "wished": before("wish [^but now]{0,16}") & ~before("wish .* comma [^wish]* price .*"),
        "predicted": pl.col("tense") == "future",
        "past": pl.col("tense") == "past",
        "raw crop": pl.col("commodity").is_in(lexicon.raw_crops),
        "abroad": (pl.col("place_currency") != pl.col("currency"))
        & (before("in place [^money place]*") | after(f"{_OWN}{{0,4}} in place")),
    }
    return first_reason(reasons)


def first_reason(reasons: dict[str, pl.Expr]) -> pl.Expr:
    return pl.coalesce(
        *(pl.when(applies).then(pl.lit(reason)) for reason, applies in reasons.items()), pl.lit("accepted")
    )


def _is_change() -> pl.Expr:
    step = before(
        "move (?: [about percent or open comma]* | [about percent or word]{0,3} by [is about]* ) | move [^money]{0,10} by [about a word is]{0,2} about*"
    )
    step &= ~before("move [about percent]* comma about*")
    step |= before(
        "move of about* | a move between about* | difference [^money comma]{0,6} | rise_noun [about between of]*"
    )
    step |= before("rise_noun [^money become comma]{0,8} [by reach] about*")
    step |= before("[move rise_noun] about* between about*") & after("[^money]{0,6} become")
    return step | after("UNIT? (?: more | difference | move (?: $ | [against in from comma] ) )") & ~after(
        "UNIT? more against money | UNIT? move from"
    )


def _is_other_money() -> pl.Expr:
    near = before(
        "not_price [^money price trade comma move reach]{0,6} | not_price [^money comma]{0,3} price [is about by of]*"
    )
    near |= after("UNIT? [a is]? not_price (?: $ | [^money about of] )")
    # Without a unit, only the words around it make an amount a price.
    priced = before(
        "[price trade reach move now past] [^not_price]* | [food grade] [^money]{0,3} | money [^money]{0,6}"
    ) | after("[^money]{0,3} [for of]? food")
    distance = pl.col("at") - pl.col("named")
    priced &= distance.is_between(-4, 12) | before("[price trade] .*") | pl.col("unit_stated")
    far = before("not_price [^price trade move]*") | (pl.col("amount") > 1000 * pl.col("most")).fill_null(False)
    return near | (~pl.col("unit_beside") & (~priced | far))


def _is_capped() -> pl.Expr:
    # In "above the ceiling, at Rp15.000" the amount is the market's; in "above the ceiling of Rp13.100" it is not.
    compared = before("[above from against] [word price is]? cap [^money cap]*")
    compared &= ~before("cap [is by of price open close word food grade for]{0,6}")
    own = (
        before("cap [^money but]{0,20}")
        & ~compared
        & ~before("cap [^money]* comma [^money cap]* food [^money cap]* [trade reach move] [^money cap]*")
    )
    listed = before("^ [^money above from against]* cap [^but move reach now trade]*")
    return own | listed | after("UNIT? open cap close")


def _is_subsidised() -> pl.Expr:
    scheme = "(?: subsidy | official [^but comma money]{0,12} trade )"
    left = before(
        f"{scheme} .* (?: [but against above] | money .* (?: grade | in is? kind | kind [trade price is] ) ) [^subsidy]*"
    )
    left |= before("subsidy .* money .* [BREAK] food [^subsidy]*") & ~before("official .*")
    left |= before(f"{scheme} [^money]* kind price [^subsidy]*")
    return (before(f"{scheme} [^money]{{0,24}} (?: money .* )?") & ~left) | after(f"{_OWN}{{0,8}} subsidy")
