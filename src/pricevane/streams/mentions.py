"""Which commodities a text names, with or without a price."""

import polars as pl

from pricevane.tables.text import words
from pricevane.text.languages import PackFiles, load_packs


class Mentions:
    """The names in the language packs, as whole words. The longest wins, so "bawang putih" is not an onion."""

    def __init__(self, pack: PackFiles) -> None:
        packs = load_packs(pack).values()
        meanings: dict[str, str | None] = {
            name: None for each in packs for name in each.get("words", {}).get("other_goods", [])
        }
        for each in packs:
            for commodity, names in each.get("commodities", {}).items():
                meanings |= dict.fromkeys(names, commodity)
            for commodity, varieties in each.get("varieties", {}).items():
                meanings |= {name: commodity for names in varieties.values() for name in names}
        # Each word has a space of its own on either side, so that neighbouring names do not share one.
        self._meanings = {f" {'  '.join(words(name))} ": meaning for name, meaning in meanings.items() if words(name)}

    def label(self, rows: pl.DataFrame, texts: pl.DataFrame) -> pl.DataFrame:
        """`rows`, once for each commodity that the same row of `texts` names, which goes in `group`."""
        text = pl.concat_str(pl.lit(""), "title", "text", pl.lit(""), separator=" ", ignore_nulls=True)
        spaced = text.str.to_lowercase().str.normalize("NFKD").str.replace_all(r"\p{M}", "")
        found = spaced.str.replace_all(r"[^\p{L}\p{N}]+", "  ").str.extract_many(
            sorted(self._meanings, key=len, reverse=True), leftmost=True
        )
        named = rows.with_columns(group=texts.select(found).to_series()).with_row_index().explode("group")
        named = named.with_columns(pl.col("group").replace_strict(self._meanings, default=None, return_dtype=pl.String))
        return named.drop_nulls("group").unique(["index", "group"]).drop("index")
