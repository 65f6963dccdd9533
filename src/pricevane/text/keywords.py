"""Keywords, and how often each day's articles hold them."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from pricevane.errors import InputError
from pricevane.tables.text import quoted

NO_NEWS = "no news"
# Table 2 of the TSED paper.
PAPER_KEYWORDS = (
    *("crop", "safrinha", "losses", "yield", "estimate", "disappoint", "excellent", "good", "rains", "planting"),
    *("increase", "decrease", "price", "reduction", "sales", "additional", "complete", "lower", "low", "more"),
    *("progress", "high", "domestic", "harvest", "production", "decline", "cost", "export", "import", NO_NEWS),
    *("record", "large", "growing"),
)
MOST_KEYWORDS, LONGEST_PHRASE = 500, 6
HEADLINES_A_DAY = 3
_WORD = r"[\p{L}\p{M}\p{N}]+"
KeywordSource = str | os.PathLike[str] | Sequence[str] | None


@dataclass(frozen=True)
class Keywords:
    """Each keyword as written, and the stems of its words. "no news" is not among them: no text holds it."""

    names: tuple[str, ...]
    stems: tuple[tuple[str, ...], ...]

    @classmethod
    def read(cls, source: KeywordSource) -> "Keywords":
        """The paper's; a list; words between commas; or a .txt or .csv file of them. Forms of one word count once."""
        found: dict[tuple[str, ...], str] = {}
        for name in _written(source):
            stems = tuple(_stems(_words(pl.Series([name]))[0]))
            if not 1 <= len(stems) <= LONGEST_PHRASE:
                raise InputError(f"`keywords` holds {quoted(name)}. A keyword is 1 to {LONGEST_PHRASE} words.")
            found.setdefault(stems, name)
        return cls(tuple(found.values()), tuple(found))

    def count(self, batch: pl.DataFrame) -> pl.DataFrame:
        """`date`, `keyword` (its place in `names`) and `count`, over headlines and texts."""
        texts = pl.concat(batch.select(date=pl.col("time").dt.date(), text=each) for each in ("title", "text"))
        texts = texts.drop_nulls().with_row_index("number")
        words = texts.select("number", "date", word=_words(texts["text"])).explode("word").drop_nulls()
        distinct = words["word"].unique()
        wanted = pl.DataFrame({"word": distinct, "stem": _stems(distinct)})
        wanted = wanted.filter(pl.col("stem").is_in([stem for stems in self.stems for stem in stems]))
        hits = words.with_row_index("place").join(wanted, on="word", maintain_order="left")

        def starts(stems: tuple[str, ...]) -> Iterable[pl.Expr]:
            for ahead, stem in enumerate(stems):
                yield pl.col("stem").shift(-ahead) == stem
                if ahead:
                    yield pl.col("place").shift(-ahead) == pl.col("place") + ahead
                    yield pl.col("number").shift(-ahead) == pl.col("number")

        return pl.concat(
            hits.filter(*starts(stems)).group_by("date").agg(keyword=pl.lit(number, pl.Int32), count=pl.len())
            for number, stems in enumerate(self.stems)
        )


def _words(texts: pl.Series) -> pl.Series:
    return texts.str.normalize("NFKC").str.to_lowercase().str.extract_all(_WORD)


def _stems(words: pl.Series) -> pl.Series:
    from Stemmer import Stemmer

    return pl.Series(Stemmer("english").stemWords(words.to_list()), dtype=pl.String)


def _written(source: KeywordSource) -> list[str]:
    if isinstance(source, os.PathLike) or (isinstance(source, str) and _names_a_file(source)):
        try:
            source = Path(source).expanduser().read_text("utf-8-sig")
        except (OSError, UnicodeError) as error:
            raise InputError(f"`keywords`: {source} cannot be read ({error}). Give a UTF-8 text file.") from error
    given = PAPER_KEYWORDS if source is None else re.split(r"[,;\n]", source) if isinstance(source, str) else source
    if not isinstance(given, Iterable) or not all(isinstance(each, str) for each in given):
        raise InputError(f"keywords is {source!r}. Give a list of words, or a file of them.")
    names = [name for each in given if (name := each.strip(' \t\r"')) and name.lower() != NO_NEWS]
    if not 1 <= len(names) <= MOST_KEYWORDS:
        raise InputError(f"`keywords` holds {len(names):,} words. Give from 1 to {MOST_KEYWORDS}.")
    return names


def _names_a_file(text: str) -> bool:
    return bool(re.search(r"[/\\]|\.[A-Za-z]{2,4}$", text))
