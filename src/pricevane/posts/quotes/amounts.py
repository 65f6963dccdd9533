"""Which numbers are money, and which two of them make one range."""

import polars as pl

from pricevane.posts.quotes.shapes import CODES, after, before, in_context, of_class, recode

_WIDEST_RANGE = 12  # its top over its bottom


def mark_money(tokens: pl.DataFrame) -> pl.DataFrame:
    """Turn amounts into `money` tokens. A range becomes one, with its ends in `low` and `value`."""
    numbers = _ranges(in_context(tokens, "number"))
    money = numbers.filter(~pl.col("opens"), pl.col("sign").is_not_null() | _is_bare_amount())
    at = money["at"]
    inside = money.filter(pl.col("start") < pl.col("at")).select(pl.int_ranges("start", "at").explode())
    nothing = pl.repeat(None, tokens.height, dtype=pl.Float64, eager=True)
    tokens = tokens.with_columns(
        code=tokens["code"].clone().scatter(at, CODES["money"]),
        sign=tokens["sign"].clone().scatter(at, money["sign"]),
        low=nothing.scatter(at, money["low"]),
    )
    tokens = tokens.filter(~pl.int_range(pl.len()).is_in(inside.to_series().implode()))
    return tokens.with_columns(
        recode((of_class("number"), "word"), (of_class("until"), "to"), (of_class("dash"), "is"))
    )


def _ranges(numbers: pl.DataFrame) -> pl.DataFrame:
    value, top, sign = pl.col("value"), pl.col("value").shift(-1), pl.col("sign")
    # "8-9 ribu" says its thousands once.
    low = pl.when(value < 1000, top > 1000 * value).then(value * 10 ** (top / value).log10().floor()).otherwise(value)
    low = pl.when(sign.is_null()).then(low * pl.col("fraction").shift(-1)).otherwise(low)  # 20 to 30 paise
    ordered = (low < top) & (top <= _WIDEST_RANGE * low)
    moved = before("move [^between number]* from [is about past weekday price]*")
    dash = after("UNIT? dash number | per number | UNIT? until about? number [^number]{0,6} become")
    dash |= after("UNIT? until about? number") & ~moved
    dash |= after("UNIT? and about? number") & before("between [^number]{0,4}")
    dash |= (
        (after("or number") | (after("number") & sign.shift(-1).is_not_null())) & sign.is_not_null() & (top <= 2 * low)
    )
    from_ = before("from [is about past weekday price a]{0,3} | from [is about a]? word")
    spread = before(
        "[between trade] [word about]? from about*",
        "is price from about*",
        "^ [^move rise_noun]* number [^move rise_noun]* food from about*",
        "[to become] about* number [^number food]{0,6} from about*",
        "number [^number food and]{0,5} comma move from about*",
        "number UNIT? [^number food and move]{0,3} from about*",
    )
    spread |= from_ & after("to number [^number comma]{1,6} to about* number")
    spread |= before("by about*") & ((top <= 1.5 * low) | sign.shift(-1).is_null())  # the size of a move
    to = after("UNIT? to about? number") & (spread | ~(from_ | before("[by move] about*")))
    backwards = (after("dash number") | (after("and number") & before("between"))) & (top / low).is_between(0.5, 1)
    numbers = numbers.with_columns(
        dash=((dash & ordered) | backwards).fill_null(False), to=(to & ordered).fill_null(False), low=low
    )
    dash = pl.col("dash")
    opens = dash | (pl.col("to") & ~dash.shift(fill_value=False) & ~dash.shift(-1, fill_value=False))
    numbers = numbers.with_columns(opens=opens).with_columns(
        opens=pl.col("opens") & ~pl.col("opens").shift(fill_value=False)
    )
    closes = pl.col("opens").shift(fill_value=False)
    return numbers.with_columns(
        start=pl.when(closes).then(pl.col("at").shift()).otherwise("at"),
        before=pl.when(closes).then(pl.col("before").shift()).otherwise("before"),
        sign=pl.when(closes).then(pl.coalesce(sign, sign.shift())).otherwise(sign),
        low=pl.when(closes).then(pl.col("low").shift()),
    )


def _is_bare_amount() -> pl.Expr:
    """A number without a currency is money if it is so much per unit, or is large and stands where a price does."""
    per_unit = after("mark? (?: per container? [unit quantity container] | per_unit | a unit )")
    lead = "[price food grade quantity per_unit unit container now become past trade]"
    led = before(f"{lead} (?: [is about reach move from between now not in to place weekday comma]{{0,4}} )")
    led |= before("price [^number comma]{0,6} [is reach about move become] | number UNIT? [to become comma]{1,2} from?")
    ends = after("$ | [^word quantity percent other_goods food of lot container kind subsidy]") | before(
        "[price food grade now]"
    )
    large = (pl.col("value") >= 1000) | (
        before("[per_unit unit quantity container] [is now]*", "price [is now]+")
        & ~before("number UNIT [is now]*")
        & (pl.col("value") >= 10)
    )
    return (per_unit & ~(pl.col("spelled") & (pl.col("value") < 10))) | (led & ends & large)
