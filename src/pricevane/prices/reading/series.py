"""From the labels of all tables to numbered series."""

import logging
from collections.abc import Callable, Mapping
from datetime import date
from functools import cache

import polars as pl

from pricevane.prices.reading.kinds import kind_of
from pricevane.prices.reading.measures import base_measure
from pricevane.prices.reading.parts import Part
from pricevane.prices.schema import ATTRIBUTES, KEY, KINDS, SESSION, RawPrices
from pricevane.tables.text import folded, quoted

log = logging.getLogger(__name__)
_PRODUCT = ("country", "commodity", "variety", "grade")
_GROUPS = {
    "product": _PRODUCT,
    "peers": (*_PRODUCT, "unit", "price_type", "currency"),
    "place": ("country", "region", "district", "market"),
}


def combine(parts: list[Part], aliases: Mapping[str, Mapping[str, str]], as_of: date | None) -> RawPrices:
    """Rows after `as_of` are kept, but have no say in how a series is spelled or described."""
    labels = pl.concat([part.labels for part in parts], rechunk=True)
    row_frames, reject_frames, start = [], [], 0
    for part in parts:
        shared = {"label": pl.col("label") + start, "source": pl.lit(part.layout.table.name)}
        row_frames.append(part.rows.with_columns(**shared))
        reject_frames.append(part.rejects.with_columns(**shared))
        start += part.labels.height
    rows, rejects = pl.concat(row_frames, how="diagonal"), pl.concat(reject_frames)

    @cache
    def weights() -> pl.Series:
        counts = (rows.filter(pl.col("date") <= as_of) if as_of else rows)["label"].value_counts()
        return pl.zeros(labels.height, pl.UInt32, eager=True).scatter(counts["label"], counts["count"])

    spellings = {role: _spellings(labels[role], aliases.get(role, {}), weights) for role in KEY}
    ranks = pl.DataFrame({role: rank for role, (rank, _) in spellings.items()})
    labels = labels.with_columns(shown for _, shown in spellings.values())

    # A label that only rejected rows have is no series, but it may be a spelling of one.
    keys = _rank(ranks, KEY)
    used = keys.gather(rows["label"].unique()).unique().sort()
    numbers = keys.replace_strict(used, pl.int_range(len(used), dtype=pl.UInt32, eager=True), default=None)
    labels = labels.with_columns(series=numbers, **{name: _rank(ranks, roles) for name, roles in _GROUPS.items()})
    if as_of:
        labels = labels.with_columns(known=weights() > 0).filter(
            pl.col("known") == pl.col("known").any().over("series")
        )
    session = [role for role in SESSION if role in rows]
    return RawPrices(
        _describe(labels.drop_nulls("series")),
        rows.select(pl.lit(numbers).gather("label").alias("series"), "date", "price", "source", "row", *session),
        rejects.select("source", "row", "reason", pl.lit(numbers).gather("label").alias("series"), "date", "price"),
    )


def _rank(ranks: pl.DataFrame, roles: tuple[str, ...]) -> pl.Series:
    """One number that sorts as these columns do."""
    combined, room = pl.zeros(ranks.height, pl.UInt64, eager=True), 1
    for role in roles:
        if (size := int(ranks[role].max() or 0) + 1) > 1:  # type: ignore[arg-type]
            if room * size >= 2**63:
                combined, room = combined.rank("dense").cast(pl.UInt64), ranks.height + 1
            combined, room = combined * size + ranks[role], room * size
    return combined


def _spellings(
    written: pl.Series, aliases: Mapping[str, str], weights: Callable[[], pl.Series]
) -> tuple[pl.Series, pl.Series]:
    """Each label's place in folded order, 0 for none, and the spelling to show for it."""
    if written.null_count() == len(written):
        return pl.zeros(len(written), pl.UInt32, eager=True), written
    name = pl.col("name")
    names = pl.DataFrame({"written": written.drop_nulls().unique()}).with_columns(name="written", chosen=False)
    if aliases:
        alias = folded(name).replace_strict(aliases, default=None, return_dtype=pl.String)
        names = names.with_columns(name=pl.coalesce(alias, name), chosen=alias.is_not_null())
    names = names.with_columns(rank=folded(name).rank("dense"))
    rank = written.replace_strict(names["written"], names["rank"], default=0).fill_null(0).cast(pl.UInt32)
    if names["rank"].n_unique() == names.height and not aliases:
        return rank, written
    counts = pl.DataFrame({"written": written, "rows": weights()}).group_by("written").sum()
    # The commonest spelling; between equals, one in mixed case, with accents and without extra spaces.
    mixed = (name != name.str.to_lowercase()) & (name != name.str.to_uppercase())
    merit = ["chosen", "rows", mixed, name.str.len_bytes() - name.str.len_chars(), ~name.str.contains("  "), name]
    names = names.join(counts, on="written").sort(merit, descending=[True] * 5 + [False])
    names = names.with_columns(name.first().over("rank"))
    changed = names.filter(name != pl.col("written"), pl.col("rows") > 0).sort("written")
    if changed.height:
        before, after = quoted(changed["written"][0]), quoted(changed["name"][0])
        log.warning(
            "Merged %d other spellings of a %s, such as %s into %s.", changed.height, written.name, before, after
        )
    return rank, written.replace(names["written"], names["name"])


def _describe(labels: pl.DataFrame) -> pl.DataFrame:
    """One row per series, with what follows from its labels."""

    def degrees(role: str, limit: int) -> pl.Expr:
        text = pl.col(role).str.replace(",", ".", literal=True).str.replace("\u2212", "-")
        value = text.str.replace(r"\s*°?\s*[NSEW]?$", "").cast(pl.Float64, strict=False)
        value = pl.when(text.str.contains("[SW]$")).then(-value.abs()).otherwise(value)
        return pl.when(value.abs() <= limit).then(value).alias(role)

    labels = labels.with_columns(degrees("latitude", 90), degrees("longitude", 180))
    if labels["series"].n_unique() < labels.height:
        # Where rows disagree on an attribute, their order must not decide.
        labels = (
            labels.sort("latitude", "longitude", nulls_last=True)
            .group_by("series")
            .agg(
                pl.col(*KEY, *_GROUPS, "latitude", "longitude").first(),
                pl.col(each for each in ATTRIBUTES if each not in ("latitude", "longitude")).min(),
            )
        )
    series = labels.sort("series")

    units = series["unit"].drop_nulls().unique()
    measures = [base_measure(unit) or (None, None) for unit in units]
    # Numbers in a name say nothing of its kind, and numbered series may come by the hundred thousand.
    named = series.select(pl.col("commodity").str.replace_all(r"\d+", " "), "category", "unit")
    distinct = named.unique()
    distinct = distinct.with_columns(kind=pl.Series([kind_of(*row) for row in distinct.iter_rows()], dtype=pl.String))
    kinds = named.join(distinct, on=named.columns, how="left", nulls_equal=True, maintain_order="left")["kind"]
    stated = pl.col("kind").str.to_lowercase()

    def measure(place: int, dtype: type[pl.DataType]) -> pl.Expr:
        values = pl.Series([each[place] for each in measures], dtype=dtype)
        return pl.col("unit").replace_strict(units, values, default=None, return_dtype=dtype).cast(dtype)

    return series.with_columns(kind=pl.when(stated.is_in(KINDS)).then(stated).otherwise(kinds)).select(
        "series",
        *KEY,
        *ATTRIBUTES,
        measure(0, pl.String).alias("base_unit"),
        measure(1, pl.Float64).alias("base_amount"),
        *((pl.col(name).rank("dense") - 1).cast(pl.UInt32) for name in _GROUPS),
    )
