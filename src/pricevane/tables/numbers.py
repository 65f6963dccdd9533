"""Columns of numbers. The decimal mark is decided once for the whole column."""

import logging
import re
from collections.abc import Callable

import polars as pl

from pricevane.errors import InputError, keyword
from pricevane.tables.table import locator
from pricevane.tables.text import quoted

log = logging.getLogger(__name__)
_SPACES = " '\u2019\u00a0\u202f\u2009"
_CELL = (
    r"^\s*(?<open>[-\u2212(+])?\s*(?<before>[^0-9\s.,+\-\u2212(][^0-9+\-\u2212(]{0,11}?)??\s*(?<sign>[-\u2212])?"
    rf"(?<digits>[0-9](?:[0-9.,]|[{_SPACES}][0-9]{{3}})*|[.,][0-9]+)(?<power>[eE][+-]?[0-9]+)?\s*(?<after>.*?)\s*$"
)
_NUMBER = re.compile(rf"\s*[-(]?(?:\D{{0,3}}[$€£₹₦]|[A-Za-z]{{1,4}}\.? |Rp\.?|Rs\.?)?\s*[-+]?\.?\d[\d.,{_SPACES}]*")
# Arabic, Persian, Devanagari, Bengali, Burmese and full-width digits, and their marks.
_ZEROS = (0x660, 0x6F0, 0x966, 0x9E6, 0x1040, 0xFF10)
_DIGITS = {chr(zero + digit): str(digit) for zero in _ZEROS for digit in range(10)}
_DIGITS |= {"\u066b": ".", "\u066c": " ", "\uff0e": ".", "\uff0c": ","}
_SLIPS = 0.1  # up to this share of the telling cells may use the other mark; they are left unread
_HUNDREDS = 100  # a number without a mark shows the others to be thousands only from here up
_MANY = 5  # so many numbers with free decimals would not all have three
# Statistics offices mark a figure as provisional, estimated, revised and so on. 85p, without a space, is pence.
_STATUS = r"([0-9])(?:\s+(?:b?d?e?p?s?u?|r|P)|\s*(?:E|[(\[][bdeprsuEPR][)\]]|[ᵉᵖʳᴱ]))\s*$"


class MixedMarksError(InputError):
    """Both decimal marks are in wide use."""


def is_number(text: str) -> bool:
    """Whether a cell holds a number, perhaps with a currency or a unit."""
    found = _NUMBER.match(text)
    return bool(
        found and re.fullmatch(r"[eE][+-]?\d+|\D{0,12}|(\D{0,5}/\s*\d*\s*[^\d\s/]|per ).*", text[found.end() :])
    )


def parse_numbers(
    values: pl.Series,
    *,
    name: str = "the table",
    rows: pl.Series | None = None,
    decimal: str | None = None,
    separator: str | None = None,
    places: Callable[[list[str]], set[int | None]] | None = None,
) -> pl.DataFrame:
    """Each cell's `value`, null where there is none, and the text `before` and `after` it, as in "KES 80/kg".

    `decimal` settles what the column leaves open. Failing that, the file's `separator` is a clue, and so is `places`,
    which is given the texts around the numbers and gives their currencies' usual decimals: 0, 3 or None.
    """
    nothing = pl.lit(None, pl.String)
    if values.dtype.is_numeric():
        return pl.select(value=values.cast(pl.Float64).fill_nan(None), before=nothing, after=nothing)
    texts = values.cast(pl.String)
    plain = texts.cast(pl.Float64, strict=False)
    head = texts.head(10_000).filter(plain.head(10_000).is_not_null())
    # The usual column is settled by its first cells, and only its few odd cells need a closer look.
    settled = decimal != "," and (_fits(head, ".") & ~_fits(head, ",")).any()
    odd = texts.filter(plain.is_null()).drop_nulls()
    if not odd.str.contains(r"\d").any() and (settled or not texts.str.contains(".", literal=True).any()):
        return pl.select(value=plain.fill_nan(None), before=nothing, after=nothing)

    distinct = texts.unique().drop_nulls().sort()
    # Rs.50 is not half a rupee.
    spaced = distinct.str.replace_many(_DIGITS).str.replace(r"(\p{L}\.)([0-9])", "${1} ${2}")
    if not distinct.str.contains("£", literal=True).any():
        spaced = spaced.str.replace(_STATUS, "${1}")
    cells = spaced.str.extract_groups(_CELL).struct.unnest().with_columns(cell=distinct)
    cells = cells.with_columns(pl.col("digits").str.strip_chars_end(".,"), pl.col("after").replace("", None))
    ranges = pl.col("after").str.contains(r"^([-\u2013.,:/]|to|à)?\s*[0-9][^\p{L}]*$").fill_null(False)
    cells = cells.with_columns(digits=pl.when(~ranges).then("digits"))
    around = pl.concat([cells["before"], cells["after"]]).drop_nulls().unique().to_list()
    locate = locator(name, texts, rows)
    mark = _choose_mark(
        cells.drop_nulls("digits"), decimal, separator, lambda: places(around) if places else set(), locate
    )
    digits = cells["digits"].str.replace_all(f"[{_SPACES}{',' if mark == '.' else '.'}]", "").str.replace(",", ".")
    negative = pl.col("sign").is_not_null() | pl.col("open").is_in(["-", "\u2212", "("]).fill_null(False)
    size = (pl.lit(digits) + pl.col("power").fill_null("")).cast(pl.Float64, strict=False)
    parsed = cells.select(
        "before",
        value=pl.when(_fits(cells["digits"], mark)).then(pl.when(negative).then(-size).otherwise(size)),
        after=pl.when(pl.col("open").ne_missing("(") | (pl.col("after") != ")")).then("after"),
    )
    positions = texts.replace_strict(distinct, pl.int_range(len(distinct), dtype=pl.UInt32, eager=True), default=None)
    return parsed.select(pl.col("value", "before", "after").gather(positions))


def _fits(digits: pl.Series, mark: str) -> pl.Series:
    """Whether each is a number with this decimal mark. Groups of two are India's lakhs and crores."""
    grouped = "|".join(
        rf"[1-9][0-9]{{0,2}}(?:[{group}][0-9]{{3}})+|[1-9][0-9]?(?:[{group}][0-9]{{2}})+[{group}][0-9]{{3}}"
        for group in (_SPACES, "," if mark == "." else ".")
    )
    return digits.str.contains(rf"^(?:[0-9]*|{grouped})(?:[{mark}][0-9]+)?$")


def _choose_mark(
    cells: pl.DataFrame,
    given: str | None,
    separator: str | None,
    places: Callable[[], set[int | None]],
    locate: Callable[[str], str],
) -> str:
    point, comma = _fits(cells["digits"], "."), _fits(cells["digits"], ",")
    telling = {".": cells["cell"].filter(point & ~comma), ",": cells["cell"].filter(comma & ~point)}
    best, rival = sorted(telling, key=lambda mark: -len(telling[mark]))
    either = cells.filter(point & comma)
    doubtful = either.filter(pl.col("digits").str.contains("[.,]"))
    if len(telling[best]):
        mixed = len(telling[rival]) > max(_SLIPS * len(telling[best]), len(telling[best]) > 3)
        if given and (mixed or given == best):
            return given
        if mixed:
            one, other = telling[rival][0], telling[best][0]
            raise MixedMarksError(
                f'{locate(one)}: {quoted(one)} has "{rival}" as its decimal mark, but {quoted(other)} has "{best}". '
                "Write them all one way, or keep one kind with `decimal`."
            )
        # One stray 12.5 among many like 12.500 proves nothing.
        padded = doubtful["digits"].str.contains(f"[{best}]..0$").sum()
        if padded <= 10 * len(telling[best]):
            if given:
                cell = telling[best][0]
                log.warning('%s: %s shows that the decimal mark is "%s" here.', locate(cell), quoted(cell), best)
            return best
    if given or not doubtful.height:
        return given or "."
    bare = either.filter(~pl.col("digits").str.contains("[.,]"))["digits"].str.replace_all(r"\D", "").cast(pl.Float64)
    return _weigh(doubtful, bare.filter(bare > 0), separator, places(), locate)


def _weigh(
    doubtful: pl.DataFrame,
    bare: pl.Series,
    separator: str | None,
    places: set[int | None],
    locate: Callable[[str], str],
) -> str:
    """The decimal mark of a column whose every mark is followed by three digits; `bare` values have no mark."""
    cell, digits = doubtful["cell"][0], doubtful["digits"]
    seen, other = (".", ",") if "." in digits[0] else (",", ".")
    rounded = digits.str.ends_with("0").sum() / len(digits)
    if digits.str.contains(seen, literal=True).all():
        # 950 belongs beside 1250, but 1 or 2 may as well belong beside 1.25.
        as_decimals = digits.str.replace(seen, ".", literal=True).cast(pl.Float64).sort()
        hundreds = (bare >= max(_HUNDREDS, 2 * as_decimals[len(digits) // 2])).any()
        if places == {0} or (3 not in places and hundreds and rounded):  # free decimals would not end in zero
            return other
        many_bare = len(bare) > 0 and len(digits) >= _MANY
        mark = None
        if 3 in places:
            # Beside 950, dinars may be counted in thousandths.
            if places == {3} and not hundreds and (seen == "." or separator == ";"):
                return seen
        elif seen == "." and separator != ";" and rounded < 0.5 and not many_bare:
            mark = "."
        elif (seen == "," and separator == ",") or (many_bare and hundreds):
            mark = other
        if mark:
            number = digits[0].replace(seen, "." if mark == seen else "")
            log.warning("%s: %s is read as %s. `decimal` changes that.", locate(cell), quoted(cell), number)
            return mark
    raise InputError(
        f"{locate(cell)}: {quoted(cell)} could be {digits[0].replace(seen, '')} or {digits[0].replace(seen, '.')}, "
        f"and no other row settles it. "
        f"Say which is the decimal mark with {keyword(decimal='.')} or {keyword(decimal=',')}"
    )
