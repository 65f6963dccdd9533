"""Texts as one long table of tokens, in which a phrase, a number or a quantity is one row."""

import polars as pl

from pricevane.posts.quotes.lexicon import Lexicon, split
from pricevane.posts.quotes.numbers import read_number
from pricevane.posts.quotes.shapes import CODES, of_class, recode

_EDGE = "\x01"
_FRESH_DAYS = 5  # a date this recent is still news
LARGEST_PACK = 120  # kg or litres; a larger quantity is a whole load, and its price a total
_PHONE = r"^(?:0|62|91|234|25[456])[0-9]{9,11}$"  # beside a price, a seller's
# What typing and scraping do to text: each fault, and its mending.
_MENDS = {
    r"([a-z]{2})([A-Z][a-z])": "${1} ${2}",  # a headline glued to the body
    r"((?:^|[^0-9.,])[1-9])(?:½| 1/2(?-u:\b))": "${1}.5",
    r"([0-9])[oO](?-u:\b)": "${1}0",
    r"([0-9])(?:,00)?[,.] ?-([^0-9rR]|$)": "${1} ${2}",  # Rp12.000,-
    r"((?:^|[^0-9.,])[0-9]{1,3})[.,]? (000)(?-u:\b)": "${1}.${2}",  # 10. 000
    r"((?i-u:\b(?:rp|rs|k?sh)\.? ?)[0-9]{1,3})[.,]? ([0-9]{2}0)( ?/| per|$)": "${1}.${2}${3}",
    r"((?-u:\b)[0-9]{1,2}) ([0-9] ?(?i-u:ribu|rb)(?-u:\b))": "${1},${2}",  # an exporter that strips commas
}


def tokenise(texts: pl.Series, times: pl.Series, lexicon: Lexicon, look_alikes: bool = True) -> pl.DataFrame:
    """Each token's `post`, class `code`, `entry` in the lexicon and `value`. An edge stands before and after each text.

    A number also has its `sign`, the entry of the currency beside it, and whether it is `spelled` in words.
    """
    tokens = _numbers(_words(texts, lexicon), lexicon)
    tokens = _times(_signs(tokens), times)
    tokens = _bare_counts(_quantities(tokens, lexicon), lexicon)
    if look_alikes:
        dish = of_class("food") & (of_class("before_name", at=-1) | of_class("after_name", at=1))
        tokens = tokens.with_columns(recode((dish, "other_goods")))
    idle = of_class("dash", "until", "or") & ~of_class("number", "about", "percent", at=1)
    plain = of_class("before_name", "after_name", "currency")
    arrives = of_class("up_to") & (of_class("move", at=-1) | (of_class("about", at=-1) & of_class("move", at=-2)))
    return tokens.filter(~idle).with_columns(recode((plain, "word"), (arrives, "become"), (of_class("up_to"), "about")))


def meaning(lexicon: Lexicon, column: str, entry: pl.Expr | None = None) -> pl.Expr:
    """What the lexicon says of each token."""
    return pl.lit(lexicon.entries[column]).gather(pl.col("entry") if entry is None else entry)


def _words(texts: pl.Series, lexicon: Lexicon) -> pl.DataFrame:
    for fault, mended in _MENDS.items():
        texts = texts.str.replace_all(fault, mended)
    spaced = f"{_EDGE}  " + split(texts).list.join("  ") + f"  {_EDGE}"
    joined = spaced.str.replace_many(lexicon.phrases, leftmost=True).str.split("  ")
    tokens = joined.to_frame("word").with_row_index("post").explode("word")
    known = lexicon.entries.select("word", "code", "value").with_row_index("entry")
    tokens = tokens.join(known, on="word", how="left", maintain_order="left")
    word = pl.col("word")
    digits = pl.col("code").is_null() & (word >= "0") & (word < ":")
    tokens = tokens.with_columns(pl.col("code").fill_null(CODES["word"]), digits=digits)
    changes = (word == _EDGE, "edge"), (word.str.contains(_PHONE), "advert"), (pl.col("digits"), "digits")
    tokens = tokens.with_columns(recode(*changes)).drop("digits")
    # The full stop of "Rs.", "Sept." or an initial ends no sentence.
    short = of_class("currency", "month", at=-1) & of_class("digits", "numeral", "comma", at=1)
    initial = of_class("word", "a", at=-1) & (word.str.len_bytes().shift() == 1)
    hyphen = of_class("dash") & of_class("scale", "numeral", at=1) & ~of_class("scale", at=-1)  # 10-lakh, twenty-five
    return tokens.filter(~(of_class("stop", "is", "dash") & short), ~(of_class("stop") & initial), ~hyphen)


def _numbers(tokens: pl.DataFrame, lexicon: Lexicon) -> pl.DataFrame:
    ranged = pl.any_horizontal(of_class("between", at=-back) for back in range(2, 7))
    inside = of_class("numeral", "leading_scale", at=-1) & of_class("numeral", "leading_scale", at=1)
    tokens = tokens.filter(~(of_class("and") & inside & meaning(lexicon, "count_follows") & ~ranged))
    goes_on = (
        (of_class("scale") & of_class("digits", "numeral", "scale", at=-1))
        | (of_class("numeral") & of_class("numeral", "leading_scale", at=-1))
        | (of_class("numeral") & of_class("scale", at=-1) & ~of_class("digits", at=-2))
        | (of_class("digits") & of_class("leading_scale", at=-1))
        | (of_class("leading_scale") & of_class("numeral", at=-1) & of_class("numeral", "leading_scale", at=-2))
    )
    tokens = tokens.with_columns(goes_on=goes_on).with_columns(
        starts=of_class("digits", "numeral", "leading_scale") & ~pl.col("goes_on")
    )
    parts = tokens.filter(pl.col("starts") | pl.col("goes_on")).select("word", run=pl.col("starts").cum_sum())
    runs = parts.filter(pl.col("run") > 0).group_by("run", maintain_order=True).agg("word")["word"].list.join(" ")
    distinct = runs.unique()
    values = pl.Series([read_number(each, lexicon.numerals) for each in distinct.to_list()], dtype=pl.Float64)
    tokens = tokens.filter(~pl.col("goes_on"))
    if len(runs):
        at = tokens["starts"].arg_true()
        value = tokens["value"].clone().scatter(at, runs.replace_strict(distinct, values))
        tokens = tokens.with_columns(value=value)
    readable = pl.col("starts") & pl.col("value").is_not_null()
    return tokens.select(
        "post",
        "entry",
        "value",
        recode((readable, "number"), (of_class("digits", "numeral", "scale", "leading_scale"), "word")),
        spelled=of_class("numeral", "leading_scale"),
        yearlike=of_class("digits") & (pl.col("word").str.len_bytes() == 4) & pl.col("value").is_between(1950, 2099),
    )


def _signs(tokens: pl.DataFrame) -> pl.DataFrame:
    """A currency joins the number after it, or else the one before it."""
    leads = of_class("currency") & of_class("number", at=1)
    # In "80 rupees 5 kg", the sign belongs to the first number.
    leads &= ~(of_class("number", at=-1) & ~of_class("currency", at=-2) & of_class("unit", "span", at=2))
    tokens = tokens.with_columns(leads=leads).with_columns(
        trails=of_class("currency") & of_class("number", at=-1) & ~pl.col("leads")
    )
    entry, value, led, trailed = pl.col("entry"), pl.col("value"), pl.col("leads").shift(), pl.col("trails").shift(-1)
    return (
        tokens.with_columns(
            sign=pl.when(led).then(entry.shift()).when(trailed).then(entry.shift(-1)),
            fraction=pl.when(trailed).then(value.shift(-1)).otherwise(1.0),
        )
        .with_columns(value * pl.col("fraction"))
        .filter(~pl.col("leads"), ~pl.col("trails"))
        .drop("leads", "trails")
    )


def _times(tokens: pl.DataFrame, times: pl.Series) -> pl.DataFrame:
    """Dates are past unless they are about the post's own. A time that is only compared with is no tense."""
    post, value = pl.col("post"), pl.col("value")
    bare = of_class("number") & pl.col("sign").is_null()
    year = bare & pl.col("yearlike") & ~of_class("per", "per_unit", "unit", at=1)
    year &= ~(of_class("dash", at=1) & (value.shift(-2) > 2099))
    year &= ~of_class("price", "food", "become", "now", at=-1)
    day = bare & (value <= 31) & (of_class("month", at=1) | of_class("month", at=-1))
    tokens = tokens.with_columns(day=pl.when(day).then(value))
    day_named = pl.coalesce(pl.col("day").shift(-1), pl.col("day").shift())
    month, day_of_month, this_year = (
        pl.lit(each).gather(post) for each in (times.dt.month(), times.dt.day(), times.dt.year())
    )
    months_ago = (month - value) % 12
    fresh = (30 * months_ago + day_of_month - day_named <= _FRESH_DAYS).fill_null(months_ago == 0)
    tokens = tokens.with_columns(
        recode(
            (of_class("month") & ~fresh, "past"),
            (year & (value < this_year), "past"),
            (of_class("month") | year | day, "weekday"),
            (bare & of_class("percent", at=1), "percent"),
            (bare & of_class("span", "counted", "other_unit", at=1), "word"),
        )
    )
    bases = ("since", "against", "from", "above")
    based = of_class(*bases, "by", at=-1) | (of_class(*bases, at=-2) & ~of_class("number", at=-1))
    based |= (
        of_class(*bases, at=-3)
        & of_class("word", "span", "a", "weekday", "past", "is", at=-2)
        & ~of_class("number", at=-1)
    )
    return tokens.with_columns(recode((of_class("past") & based, "weekday"))).drop("yearlike", "day")


def _quantities(tokens: pl.DataFrame, lexicon: Lexicon) -> pl.DataFrame:
    """ "5 kg" and Swahili's "kilo mbili" become one quantity, and "40 bags" a lot."""
    value, entry = pl.col("value"), pl.col("entry")
    bare = of_class("number") & pl.col("sign").is_null()
    tokens = tokens.filter(~(of_class("dash") & bare.shift() & of_class("unit", at=1)))  # a 2-kg packet
    slangy = (value >= 1000) & (value.shift(-1) == 1) & of_class("price", "now", at=-1)  # harga 50 ribu kilo
    slangy |= (
        of_class("dash", "to", at=-1) & pl.col("sign").shift(2).is_not_null() & (value > value.shift(2))
    )  # Rs 8-9 kg
    language = pl.when(of_class("food")).then(meaning(lexicon, "count_follows"))
    swahili = pl.coalesce(language.forward_fill(), False) & (
        pl.when(of_class("food")).then("post").forward_fill() == pl.col("post")
    )
    swahili |= language.backward_fill() & (pl.when(of_class("food")).then("post").backward_fill() == pl.col("post"))
    amount = pl.when(of_class("number") & ~(bare & (value <= LARGEST_PACK))).then("post")
    priced = (amount.forward_fill() == pl.col("post")) | (amount.backward_fill() == pl.col("post"))
    counts_back = bare & of_class("unit", at=-1) & swahili & (value <= LARGEST_PACK) & (priced | (value <= 2))
    tokens = tokens.with_columns(
        ahead=bare & of_class("unit", at=1) & ~slangy.fill_null(False), back=counts_back.fill_null(False)
    )
    tokens = tokens.with_columns(back=pl.col("back") & ~pl.col("ahead") & ~pl.col("ahead").shift(2, fill_value=False))
    ahead, back = pl.col("ahead"), pl.col("back")
    tokens = tokens.with_columns(
        recode((ahead | back, "quantity"), (bare & of_class("container", at=1) & (value != 1), "lot")),
        value=pl.when(ahead).then(value * value.shift(-1)).when(back).then(value * value.shift()).otherwise(value),
        entry=pl.when(ahead).then(entry.shift(-1)).when(back).then(entry.shift()).otherwise(entry),
    )
    used = ahead.shift(fill_value=False) | back.shift(-1, fill_value=False)
    tokens = tokens.filter(~used).drop("ahead", "back")
    one = bare & (value == 1) & of_class("container", at=1) & of_class("food", at=-1)  # telur satu papan
    # A quantity's unit is not said again by "5 kilogram (kg)" or "5 kg/pcs".
    again = of_class("unit") & of_class("open", "per", at=-1) & of_class("quantity", at=-2)
    tokens = tokens.with_columns(recode((one.shift(), "per_unit"), (again, "word")), one=one)
    return tokens.filter(~pl.col("one")).drop("one")


def _bare_counts(tokens: pl.DataFrame, lexicon: Lexicon) -> pl.DataFrame:
    """ "3 onions" are pieces, and "sukari robo" is a quarter of the food's usual unit."""
    value, bare = pl.col("value"), of_class("number") & pl.col("sign").is_null()
    count = bare & value.is_in([float(each) for each in range(1, 61)])
    pieces = count & of_class("food", at=1)
    pieces &= of_class("edge", "stop", "comma", "trade", "of", "for", "about", "and", "but", "now", at=-1)
    pieces &= ~of_class("word", "kind", "quantity", "unit", "per_unit", "per", at=2)  # two onion traders
    trails = of_class("food", at=-1) & of_class("number", "is", "by", "price", at=1)
    pieces |= count & trails & meaning(lexicon, "count_follows").shift()  # nyanya tatu
    part = bare & value.is_in([0.25, 0.5, 0.75]) & trails
    units = dict(lexicon.entries.with_row_index().filter(name="unit", value=1).select("key", "index").rows())
    usual = meaning(lexicon, "usual_unit").shift().replace_strict(units, default=None, return_dtype=pl.UInt32)
    entry = pl.when(pieces).then(pl.lit(units["piece"], pl.UInt32)).when(part).then(usual).otherwise("entry")
    return tokens.with_columns(recode((pieces | part, "quantity")), entry=entry)
